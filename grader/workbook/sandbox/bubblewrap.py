"""What a submission may see while it compiles and while it runs, as bubblewrap commands.

Each view starts empty and has no network. The system's programs and the toolkit are added, and
then only the files that the step needs.
"""

import shlex
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from .. import libraries
from ..build.toolchain import Toolchain
from ..layout import Job, Workbook
from ..score.evidence import Device
from .obstacles import name_obstacle
from .process import Runner
from .quota import can_measure

_ISOLATION = ("--unshare-all", "--cap-drop", "ALL", "--die-with-parent", "--new-session")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives")
_LOADER = ("/etc/ld.so.cache", "/etc/ld.so.conf", "/etc/ld.so.conf.d")
_GPU_NODES = ("nvidia*", "dxg")

# The workbook's own tests and benchmarks hold answers too.
_STAFF_DIRECTORIES = ("common/**/tests", "common/**/bench*")
_STAFF_BUILDS = ("emu/tests", "emu/bench*", "emu/*.cu", "common/tests")


@dataclass(frozen=True)
class Sandbox:
    bwrap: str
    workbook: Workbook
    toolchain: Toolchain
    private: tuple[Path, ...] = ()  # Hidden even if they lie inside something that is shown.

    def for_compiler(self, job: Job) -> list[str]:
        root, build = self.workbook.root, self.workbook.build
        exercises = self.workbook.rubric.exercises.values()
        directories = ["common", *(exercise.directory for exercise in exercises)]
        shown = [top / name for top in (root, build) for name in directories]
        shown += [root / ".deps", build / "toolchain", build / "emu", job.tree]
        hidden = [path for pattern in _STAFF_DIRECTORIES for path in root.glob(pattern)]
        hidden += [path for pattern in _STAFF_BUILDS for path in build.glob(pattern)]
        # On the staff's solutions branch, the files at the stubs' paths are the answers.
        hidden += [root / name for exercise in exercises for name in exercise.files]
        words = [*self._base(), *_bind("--ro-bind-try", shown), *_bind("--bind", [job.output])]
        if job.is_trusted:  # ccache refuses to start without a home.
            words += [*_bind("--bind-try", [build / "cache"]), "--setenv", "HOME", "/tmp"]
        return [*words, *_hide([*hidden, *self._private_within(shown)])]

    def for_driver(self, on_gpu: bool, writable: Sequence[Path] = ()) -> list[str]:
        """The caller adds the program itself, with --ro-bind."""
        words = [*self._base(), *_bind("--bind", writable)]
        if on_gpu:
            nodes = [node for pattern in _GPU_NODES for node in Path("/dev").glob(pattern)]
            words += [*_bind("--dev-bind", nodes), *_bind("--ro-bind", [Path("/sys")])]
        return words

    def for_tool(self, shown: Sequence[Path], writable: Path) -> list[str]:
        """For a program of the workbook's that reads what a submission has made."""
        return [*self._base(), *_bind("--ro-bind", shown), *_bind("--bind", [writable])]

    def for_emulator(self, job: Job) -> list[str]:
        """It reads source lines to name variables and to see whether a result is checked.

        Without them, its findings would differ from those that the student gets at home.
        """
        own = self.workbook.root / job.exercise.directory
        sources = [job.tree / name for name in job.exercise.all_files]
        sources += [*own.glob("*.c"), *own.glob("*/*.c")]
        sources += self.workbook.public_headers(job.exercise)
        return [*self.for_driver(on_gpu=False), *_bind("--ro-bind-try", sources)]

    def why_unusable(self, runner: Runner, device: Device) -> str:
        """Tries the compiler and the device, so that a fault here is never a student's."""
        if not can_measure():
            return "this kernel does not list a process's children, so the limits cannot hold"
        compiler = [str(self.toolchain.nvcc), "-E", "-x", "cu", "/dev/null", "-o", "/dev/null"]
        asker = str(self.workbook.device_program)
        environment = self.toolchain.environment() | {"LAB_DEVICE": device.kind}
        for command in (
            [*self._base(), *compiler],
            [*self.for_driver(device.is_gpu), "--ro-bind", asker, asker, asker],
        ):
            outcome = runner.run(command, 120, environment)
            if not outcome.ok:
                return name_obstacle(outcome.tail(1))
        return ""

    def _private_within(self, shown: Sequence[Path]) -> list[Path]:
        return [path for path in self.private if any(map(path.is_relative_to, shown))]

    def _base(self) -> list[str]:
        tools = sorted(self.toolchain.installations())
        shown = [*map(Path, _SYSTEM + _LOADER), *tools]
        own = [self.workbook.root, self.workbook.build]
        fetched = [path for path in tools if path.is_relative_to(self.workbook.root / ".deps")]
        return [
            *(self.bwrap, *_ISOLATION, "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
            *("--setenv", "TMPDIR", "/tmp", "--chdir", "/"),
            *_bind("--ro-bind-try", _outermost(shown)),
            *_hide(self._private_within(shown)),
            *_hide(own),  # In case they lie inside one of those.
            *_bind("--ro-bind", _outermost(fetched)),
            *_hide(self._private_within(fetched)),
        ]


def find_sandboxes(workbook: Workbook, toolchain: Toolchain) -> list[Sandbox]:
    """The system's bubblewrap comes first, since AppArmor grants namespaces by a program's path."""
    found = [shutil.which("bwrap"), _fetched(workbook)]
    return [Sandbox(bwrap, workbook, toolchain) for bwrap in found if bwrap]


def fetch_bubblewrap(workbook: Workbook) -> None:
    """Into the workbook, unless it is there. If that fails, set-up says why."""
    if not _fetched(workbook) and libraries.has_setup(workbook.root):
        libraries.fetch(workbook.root, "bubblewrap")


def _fetched(workbook: Workbook) -> str | None:
    return shutil.which("bwrap", path=workbook.root / ".deps/bubblewrap")


def write_launcher(script: Path, sandbox_words: Sequence[str], tool: str = "") -> str:
    """Returns the value for LAB_LAUNCHER. `tool` is shell text to put just before the driver.

    A sandbox shows each driver only itself, which keeps the reference's from the student's.
    """
    sandbox = f'{shlex.join(sandbox_words)} --ro-bind "$1" "$1"' if sandbox_words else ""
    script.write_text(f'exec {sandbox} {tool} "$@"\n')
    return f"/bin/sh {script}"


def _outermost(paths: Sequence[Path]) -> list[Path]:
    """A bind shows all below it, and bubblewrap's time grows with the square of their number."""
    every = set(paths)
    return [path for path in paths if every.isdisjoint(path.parents)]


def _bind(option: str, paths: Iterable[Path]) -> list[str]:
    return [word for path in paths for word in (option, str(path), str(path))]


def _hide(paths: Iterable[Path]) -> list[str]:
    words = []
    for path in paths:
        if path.is_dir():
            words += ["--tmpfs", str(path)]
        elif path.exists():
            words += ["--ro-bind", "/dev/null", str(path)]
    return words
