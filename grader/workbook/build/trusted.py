"""Where a tree of the user's own is staged and built, so that the next grading finds it built.

An object holds its source's path, which findings name. The compiler cache therefore keys on the
path, and hits only if equal sources are staged at equal paths. common/make/exercise.mk caches what
lies under `trusted/`, and never a submission that is staged anywhere else.
"""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..rubric import Exercise
from .machine import Machine
from .sources import read_sources

KEPT_BUILDS = 400  # Of some 7 MB each. The workbook's tests use over 300.


@contextlib.contextmanager
def trusted_build(
    machine: Machine, exercise: Exercise, submission: Path
) -> Iterator[tuple[Path, Path]]:
    """A tree and Make's OBJ, which are named after the sources and are the caller's alone."""
    workbook = machine.workbook
    digest = read_sources(submission, exercise, workbook.rubric.limits.source_bytes).digest()
    name, top = f"{exercise.name}-{digest[:16]}", workbook.build / "trusted"
    output = top / "built" / name
    output.parent.mkdir(parents=True, exist_ok=True)
    with machine.runner.lock(top / f"{name}.lock"):
        if not output.exists():
            _make_room(top)
            output.mkdir()
        os.utime(output)
        yield top / name, output / "obj"


def _make_room(top: Path) -> None:
    """Removes the builds that were used longest ago, but none that is in use."""
    used = {}
    for output in (top / "built").iterdir():
        with contextlib.suppress(FileNotFoundError):  # Another grader is making room too.
            used[output] = output.stat().st_mtime
    for output in sorted(used, key=used.__getitem__, reverse=True)[KEPT_BUILDS - 1 :]:
        with (top / f"{output.name}.lock").open("a") as lock, contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            for directory in (top / output.name, output):
                shutil.rmtree(directory, ignore_errors=True)
