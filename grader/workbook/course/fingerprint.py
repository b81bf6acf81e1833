"""A digest of all that decides what a run will see, apart from the submission and the machine.

Points, weights and costs are no part of it: they change only how the same evidence is scored.
"""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from ..build.sources import DIGEST_FILE
from ..layout import Workbook
from ..rubric import Exercise

_SUFFIXES = (".c", ".h", ".cu", ".cuh", ".def", ".inc", ".mk", ".awk", ".blif")
_NAMES = ("Makefile", DIGEST_FILE)
_PASSED_OVER = ("tests", "bench", "setup", "__pycache__")
_JUDGING_MODULES = (
    *("build/compiler", "build/inspection", "build/sources", "sandbox/bubblewrap"),
    *("score/attempt", "score/holds", "score/sanitizer", "score/stopwatch", "score/suite"),
    *("score/prediction/rows", "score/prediction/runs"),
)


def fingerprint(workbook: Workbook, exercise: Exercise, seed: int) -> str:
    rubric = workbook.rubric
    judged = [exercise, *(rubric.exercises[name] for name in exercise.uses)]
    rules = [(e.all_files, e.headers, e.allow_libraries, e.strict_fences) for e in judged]
    paths = [Path(__file__).parents[1] / f"{name}.py" for name in _JUDGING_MODULES]
    for directory in ("common", *(e.directory for e in judged)):
        paths += _judging_files(workbook, workbook.root / directory)
    needed = exercise.all_files if exercise.scored_rows else exercise.borrowed_files
    paths += [workbook.solutions / name for name in needed]
    digest = hashlib.sha256(repr((seed, rubric.limits, rules)).encode())
    for path in filter(Path.is_file, paths):
        digest.update(os.fsencode(path.name) + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()


def _judging_files(workbook: Workbook, directory: Path) -> Iterator[Path]:
    """Its sources, less the graded files and the exercises that are nested in it."""
    graded = {workbook.root / name for e in workbook.rubric.exercises.values() for name in e.files}
    for path in sorted(directory.iterdir()):
        if path.is_dir():
            if path.name not in _PASSED_OVER and not (path / DIGEST_FILE).exists():
                yield from _judging_files(workbook, path)
        elif path not in graded and (path.suffix in _SUFFIXES or path.name in _NAMES):
            yield path
