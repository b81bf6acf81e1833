"""The compilers that Make will use, as the probe that Make also asks reports them."""

import contextlib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from ..errors import MachineError
from ..layout import Workbook
from ..sandbox.process import Runner, plain_environment


@dataclass(frozen=True)
class Toolchain:
    nvcc: Path
    version: str
    architectures: str  # As ARCH takes them.
    header_directories: tuple[Path, ...]  # The toolkit's and the system's.
    runtime_library: Path
    probed: str  # All of the probe's answers, so that Make need not ask again.

    def environment(self) -> dict[str, str]:
        """Makes a build come out the same in a sandbox, from which no card can be seen."""
        pinned = {"NVCC": str(self.nvcc), "ARCH": self.architectures, "LC_ALL": "C"}
        return plain_environment() | pinned | {"LAB_PROBED": self.probed}

    def sanitizer(self) -> Path | None:
        beside_nvcc = shutil.which("compute-sanitizer", path=self.nvcc.parent)
        found = beside_nvcc or shutil.which("compute-sanitizer")
        return Path(found).resolve() if found else None

    def linked_header_prefixes(self, workbook: Workbook) -> tuple[str, ...]:
        """A header directory may hold links to what is installed elsewhere, such as a toolkit.

        With a slash added, the real path of any such header starts with one of these.
        """
        links = (link for top in self.header_directories for link in _links_in(top))
        targets = {Path(os.path.realpath(link)) for link in links}
        outside = (target for target in targets if not workbook.root.is_relative_to(target))
        return tuple(f"{path}/" for path in outside)

    def installations(self) -> set[Path]:
        """The directories that hold the tools, such as /usr/local/cuda-13.0."""
        names = [_compiler("CC", "gcc")[-1], _compiler("CXX", "g++")[-1], "make"]
        programs = [self.nvcc, self.sanitizer(), *map(shutil.which, names)]
        prefixes = {Path(program).resolve().parent.parent for program in programs if program}
        return prefixes - {Path("/"), Path.home()} | set(self.header_directories)


def find_toolchain(workbook: Workbook, runner: Runner) -> Toolchain:
    probe = [workbook.root / "common/setup/probe.sh", workbook.root, workbook.build]
    output = runner.output_of(["env", f"ARCH={os.environ.get('ARCH', '')}", "sh", *probe])
    found = dict(re.findall(r"^(\w+)=(.*)$", output, re.MULTILINE))
    if not all(found.get(key) for key in ("NVCC", "CUDA_INCLUDE", "CUDA_LIB")):
        raise MachineError(f"nvcc was not found: run `make setup` in {workbook.root}")
    if not found.get("CRITERION"):
        raise MachineError(f"Criterion was not found: run `make setup` in {workbook.root}")
    return Toolchain(
        nvcc=Path(found["NVCC"]),
        version=found.get("NVCC_VERSION", ""),
        architectures=found.get("ARCHITECTURES") or "none",
        header_directories=(Path(found["CUDA_INCLUDE"]), *_system_header_directories(runner)),
        runtime_library=Path(found["CUDA_LIB"]) / "libcudart_static.a",
        probed=" ".join(f"{key}={answer}" for key, answer in found.items()),
    )


def _links_in(directory: Path) -> list[str]:
    """A directory's entries tell their types, which saves a system call for each header."""
    with contextlib.suppress(OSError), os.scandir(directory) as entries:
        return [entry.path for entry in entries if entry.is_symlink()]
    return []


def _compiler(variable: str, default: str) -> list[str]:
    return os.environ.get(variable, "").split() or [default]


def _system_header_directories(runner: Runner) -> list[Path]:
    listing = runner.output_of([*_compiler("CXX", "g++"), "-E", "-v", "-x", "c++", os.devnull])
    searched = re.findall(r"^ (/\S+)$", listing, re.MULTILINE)
    # Debian's nvcc uses an older g++ than the default, whose headers lie beside the default's.
    return [Path(path).resolve() for path in [*searched, "/usr/include", "/usr/lib/gcc"]]
