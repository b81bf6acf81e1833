"""How the emulator's tests run emurun and read what it says."""

import functools
import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from emu.launcher import command
from emu.tests.in_process import run_main

TESTS = Path(__file__).resolve().parent
EMURUN = TESTS.parents[1] / "emurun"
BUILD = Path(os.environ.get("BUILD", TESTS.parents[2] / ".build"))
FINDING = re.compile(r"^(\S+):(\d+): (error|warning): ([a-z-]+): (.*)$", re.MULTILINE)


class Finding(NamedTuple):
    file: str
    line: int
    severity: str
    kind: str
    message: str


_one_toolchain = functools.cache(command.Toolchain)


def emurun(*arguments, cwd=TESTS, **environment):
    """In this process, which asks make for the settings only once."""

    def main():
        return command.main(sys.argv[1:])

    with mock.patch.object(command, "Toolchain", _one_toolchain):
        return run_main(main, [EMURUN, *arguments], cwd, os.environ | environment)


def start_emurun(*arguments, cwd=TESTS, typed="", **environment):
    return subprocess.run(
        [EMURUN, *arguments],
        cwd=cwd,
        env={**os.environ, **environment},
        input=typed,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


def kept_source(name, text):
    """A file at a path that its text decides, so that emurun keeps its objects for next time."""
    path = BUILD / "emu/tests/sources" / hashlib.sha256(text.encode()).hexdigest()[:16] / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(f".{os.getpid()}")
        draft.write_text(text)
        draft.replace(path)
    return path


def without_expected_warning(program, said):
    """runtime_api.cu shows that a fill keeps only the low byte of its value, and is told so."""
    rest, count = re.subn(r".*: warning: .* of the value 427\n.*: note: .*\n\n?", "", said)
    assert count == int(program.stem == "runtime_api"), said
    return rest


def architecture_of(source):
    return "90a" if source.read_text().startswith("// Needs sm_90") else "75"


def findings_in(text):
    """The errors and warnings that name a line."""
    return [Finding(file, int(line), *rest) for file, line, *rest in FINDING.findall(text)]
