#!/usr/bin/env python3
"""Grades this checkout or a submission. See --help, and handouts/grading.md."""

# Old Pythons must get as far as use_recent_python, so this file keeps to what they can parse.
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
OLDEST_PYTHON = (3, 11)


def use_recent_python() -> None:
    """Starts again under the Python that set-up found or fetched, if this one is too old."""
    if sys.version_info >= OLDEST_PYTHON:
        return
    finder = ["sh", str(ROOT / "common/setup/find_python.sh"), str(ROOT)]
    python = os.fsdecode(subprocess.run(finder, stdout=subprocess.PIPE, check=False).stdout).strip()
    if not python:
        sys.exit(f"the grader needs Python 3.11 or later: run `make setup` in {ROOT}")
    os.execv(python, [python, *sys.argv])


def main(directory: Path) -> int:
    """Runs the command line; by default on the exercise in `directory`, if it holds one."""
    use_recent_python()
    from workbook import libraries

    libraries.restart_if_lacking(libraries.CORE, ROOT)
    from workbook import cli

    return cli.main(root=ROOT, directory=directory)


if __name__ == "__main__":
    sys.exit(main(ROOT))
