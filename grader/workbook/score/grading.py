"""Grades one submission, or the checkout."""

import contextlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..build.machine import Machine, open_machine
from ..errors import InputError, suggestion
from ..layout import open_workbook
from ..rubric import Exercise
from ..sandbox.process import Runner
from .attempt import Attempt, Plan, open_attempt
from .scoring import Result

__all__ = ["Plan", "Result", "grade", "grade_exercise"]


def grade(machine: Machine, exercises: Sequence[Exercise], plan: Plan) -> list[Result]:
    """Checks all the exercises side by side, and times them once the machine is quiet again."""
    with contextlib.ExitStack() as cleanup, ThreadPoolExecutor(len(exercises)) as pool:
        attempts = [cleanup.enter_context(open_attempt(machine, e, plan)) for e in exercises]
        try:
            list(pool.map(Attempt.check, attempts))
            for attempt in attempts:
                attempt.time()
        except BaseException:
            machine.runner.stop()
            raise
    return [attempt.result for attempt in attempts]


def grade_exercise(
    root: Path,
    name: str,
    tree: Path | None = None,
    groups: Sequence[str] | None = None,
    device: str = "emu",
) -> Result:
    """Grades one exercise of a trusted tree, or of the checkout, with no sandbox and no output."""
    workbook = open_workbook(root)
    (exercise,) = workbook.rubric.select([name])
    for group in groups or ():
        if group not in exercise.groups:
            raise InputError(f"{name} has no group {group!r}: {suggestion(group, exercise.groups)}")
    machine = open_machine(workbook, Runner(), device)
    return grade(machine, [exercise], Plan(workbook.rubric.seed, tree, groups, trusted=True))[0]
