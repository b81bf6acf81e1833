"""Where a tree of the user's own is staged and built, so that the next grading finds it built.

An object holds its source's path, which findings name. The compiler cache therefore keys on the
path, and hits only if equal sources are staged at equal paths. common/make/exercise.mk caches what
lies under `trusted/`, and never a submission that is staged anywhere else.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ..rubric import Exercise
from .kept import kept_folder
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
    with kept_folder(machine.runner, output, KEPT_BUILDS, top):
        yield top / name, output / "obj"
