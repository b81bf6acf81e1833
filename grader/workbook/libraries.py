"""Finds the libraries that a command needs, and has set-up fetch them if they are nowhere.

They live in .deps/venv of the checkout that holds this grader, whichever Python started it.
`make check` and the tools around it need none, so nothing imports one before it is required.
"""

import importlib
import os
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from .errors import MachineError


@dataclass(frozen=True)
class Libraries:
    """A part of common/setup, which reads what to fetch from pyproject.toml."""

    part: str
    modules: tuple[str, ...]
    extra: str = ""  # As pip takes it.


CORE = Libraries("libraries", ("fastjsonschema", "jinja2", "PIL"))
CLASS = Libraries(
    "class",
    (
        *CORE.modules,
        *("chardet", "dateparser", "openpyxl", "rich", "submitit", "yaml"),
        *("copydetect", "numpy", "scipy"),
    ),
    "[class]",
)


def require(libraries: Libraries, root: Path) -> None:
    """Returns if this Python has them; or else starts the command again under one that has.

    An installed grader has no checkout of its own, and hands over to the workbook at `root`.
    """
    if not _missing(libraries):
        return
    own = Path(__file__).resolve().parents[2]
    home, script = (own, sys.argv[0]) if has_setup(own) else (root, f"{root}/grader/run_all.py")
    if has_setup(home):
        _restart(home, script)
        fetch(home, libraries.part)
        _restart(home, script)
        importlib.invalidate_caches()
    if missing := _missing(libraries):
        raise MachineError(
            f"this needs {', '.join(missing)}, which could not be fetched: run it again where "
            f"there is a network, or `pip install '{home}/grader{libraries.extra}'`"
        )


def restart_if_lacking(libraries: Libraries, root: Path) -> None:
    """For a script to call before it imports the grader, which it would otherwise do twice."""
    if _missing(libraries):
        _restart(root, sys.argv[0])


def has_setup(root: Path) -> bool:
    return (root / "common/setup/__main__.py").exists()


def fetch(root: Path, part: str) -> None:
    """Set-up says on standard error what it does, or why it cannot."""
    command = [sys.executable, str(root / "common/setup"), "install", part, f"--fetch={part}"]
    subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False)


def _restart(home: Path, script: str) -> None:
    """Returns only if that checkout has no environment, or this is it."""
    environment = home / ".deps/venv"
    python = environment / "bin/python"
    if python.exists() and Path(sys.prefix).resolve() != environment.resolve():
        os.execv(python, [str(python), script, *sys.argv[1:]])


def _missing(libraries: Libraries) -> list[str]:
    return [name for name in libraries.modules if not find_spec(name)]
