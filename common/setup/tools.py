"""Python itself, the grader's libraries, and the tools that test and lint the workbook."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from setup.machine import find_python
from setup.registries import conda_create, pip_install
from setup.system import (
    DEPS,
    HERE,
    ROOT,
    Command,
    SetupError,
    attempt,
    claim,
    publish,
    remove,
    run,
    say,
)

PYTHON_VERSION = "3.11"  # the oldest that the workbook runs on, so that the tests hold it to that
OWN_PYTHON = DEPS / "python" / "bin" / "python3"
VENV = DEPS / "venv"
VENV_PYTHON = VENV / "bin" / "python"
VENV_RECORD = VENV / "installed.txt"
CLANG_VERSION = 14  # other versions format and warn differently
WEB_BIN = DEPS / "web" / "bin"
WEB_PACKAGES = ("typescript=5.9", "biome=2.4")

# The grader's libraries can be fetched without the tools. Each part has pyproject.toml's extras.
LIBRARY_PARTS = {"libraries": [], "class": ["class"]}

# Run by the Python that was found, since this one may be too old to read TOML.
LIST_LIBRARIES_PROGRAM = """
import sys, tomllib
with open(sys.argv[1], "rb") as file:
    project = tomllib.load(file).get("project", {})
print(*project.get("dependencies", []), sep="\\n")
for extra, group in project.get("optional-dependencies", {}).items():
    if {extra, "*"} & {*sys.argv[2:]}:
        print(*group, sep="\\n")
"""
FIND_LIBRARIES_PROGRAM = "import importlib.metadata as m, sys; [*map(m.version, sys.argv[1:])]"


def fetch_python() -> None:
    say(f"fetching Python {PYTHON_VERSION} from conda-forge into .deps/python")
    prefix = claim("python")
    try:
        conda_create(prefix, [f"python={PYTHON_VERSION}"])
    except SetupError:
        remove(prefix)
        raise
    publish(prefix, "python")


def fetch_python_if_possible() -> None:
    """For the tests: a Python that was compiled on this machine can take 40% longer."""
    try:
        fetch_python()
    except SetupError as error:
        say(f"{error}\n    going on with this machine's Python")


def libraries(extras: Sequence[str]) -> list[str]:
    """What the grader requires, with these extras; `*` is all of them."""
    project = ROOT / "grader" / "pyproject.toml"
    if not project.exists():
        return []
    command: Command = [find_python(), "-Ic", LIST_LIBRARIES_PROGRAM, project, *extras]
    return [line for line in run(command, f"could not read {project}").splitlines() if line]


def requirements() -> list[str]:
    """The pinned tools, and whatever the grader can make use of."""
    lines = (HERE / "requirements.txt").read_text().splitlines() + libraries(["*"])
    return sorted({line for line in lines if line and not line.startswith("#")})


def names_in(wanted: Sequence[str]) -> list[str]:
    return [re.split(r"[^\w.-]", requirement)[0] for requirement in wanted]


def have_libraries(part: str) -> bool:
    """Those that the system's Python has will do."""
    python = find_python()
    names = names_in(libraries(LIBRARY_PARTS[part])) if python else []
    return bool(python) and attempt([python, "-Ic", FIND_LIBRARIES_PROGRAM, *names])[0]


def fetch_libraries(part: str) -> None:
    """Adds to the environment, and so keeps the tools if it has them."""
    wanted = libraries(LIBRARY_PARTS[part])
    say(f"fetching {', '.join(names_in(wanted))} into .deps/venv")
    if not attempt([VENV_PYTHON, "-Ic", ""])[0]:
        create_venv()
    pip_install(wanted, python=VENV_PYTHON)


def create_venv() -> None:
    remove(VENV)
    run([find_python(), "-m", "venv", "--without-pip", VENV], "could not create .deps/venv")


def venv_identity() -> str:
    """An environment survives neither a move nor an upgrade of its Python, but may be linked to."""
    python = OWN_PYTHON if OWN_PYTHON.exists() else VENV_PYTHON
    return f"{VENV.resolve()} {python.resolve()}\n"


def venv_record() -> str:
    """What a finished environment records."""
    return venv_identity() + "\n".join([*requirements(), ""])


def venv_is_current() -> bool:
    return (
        VENV_PYTHON.exists() and VENV_RECORD.exists() and VENV_RECORD.read_text() == venv_record()
    )


def fetch_venv() -> None:
    """The record is written last, so an interrupted install is begun again."""
    wanted = requirements()
    say(f"fetching {', '.join(names_in(wanted))} into .deps/venv")
    reusable = VENV_RECORD.exists() and VENV_RECORD.read_text().startswith(venv_identity())
    if reusable and VENV_PYTHON.exists():
        VENV_RECORD.write_text(venv_identity())
    else:
        create_venv()
    pip_install(wanted, python=VENV_PYTHON)
    VENV_RECORD.write_text(venv_record())


def find_clang_tool(name: str) -> Path | None:
    for candidate in (str(DEPS / "clang" / "bin" / name), f"{name}-{CLANG_VERSION}", name):
        path = shutil.which(candidate)
        if path and f"version {CLANG_VERSION}." in attempt([path, "--version"])[1]:
            return Path(path)
    return None


def have_clang_tools() -> bool:
    return all(find_clang_tool(name) for name in ("clang-format", "clang-tidy"))


def fetch_clang_tools() -> None:
    say(f"fetching clang-format and clang-tidy {CLANG_VERSION} from conda-forge into .deps/clang")
    prefix = claim("clang")
    # clang-tidy reads the compiler's own headers, such as stddef.h, which clang-14 holds.
    conda_create(prefix, [f"clang-tools={CLANG_VERSION}", f"clang-{CLANG_VERSION}"])
    publish(prefix, "clang")


def have_web_tools() -> bool:
    return all((WEB_BIN / name).exists() for name in ("node", "tsc", "biome"))


def fetch_web_tools() -> None:
    say("fetching TypeScript and Biome from conda-forge into .deps/web")
    prefix = claim("web")
    conda_create(prefix, WEB_PACKAGES)
    publish(prefix, "web")
