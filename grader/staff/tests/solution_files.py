"""Finds the staff's solutions, and lays one out as a submission."""

import contextlib
import functools
import hashlib
import os
import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from solution_text import text_of

from workbook.build.machine import open_machine
from workbook.build.sources import stage
from workbook.layout import exercise_directories, open_workbook
from workbook.sandbox.process import Runner
from workbook.score.grading import Plan, grade

ROOT = Path(__file__).resolve().parents[3]
SOLUTIONS = ROOT / "solutions"
BUILD = Path(os.environ.get("BUILD", ROOT / ".build"))

# Each exercise's directory, from the root. It is named after the last part.
DIRECTORIES = exercise_directories(ROOT)


def reference_of(directory):
    return SOLUTIONS / directory / f"{directory.name}.cu"


def directory_of(solution):
    """The exercise's, from the root."""
    return next(d for d in solution.relative_to(SOLUTIONS).parents if d in DIRECTORIES)


@functools.cache
def _references():
    return {f"{one}/{one.name}.cu": reference_of(one).read_text() for one in DIRECTORIES}


def submission_with(tree, directory, source):
    """Fills `tree` with the references, and `source` as the exercise in `directory`."""
    stage(_references() | {f"{directory}/{directory.name}.cu": source}, tree)
    return tree


def kept_submission(directory, source):
    """The same at a path that the contents decide, so that the compiler cache serves it."""
    texts = [str(directory), source, *_references().values()]
    tree = BUILD / "trusted" / hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
    if not tree.exists():
        tree.parent.mkdir(parents=True, exist_ok=True)
        draft = submission_with(Path(tempfile.mkdtemp(dir=tree.parent)), Path(directory), source)
        with contextlib.suppress(OSError):  # Another test was quicker.
            draft.rename(tree)
    return tree


@functools.cache
def _machine():
    return open_machine(open_workbook(ROOT), Runner(), "emu")


def grade_tree(name, tree, groups=None):
    """As workbook.grade_exercise, but the machine is examined and the judges are built once."""
    machine = replace(_machine(), runner=Runner())
    rubric = machine.workbook.rubric
    plan = Plan(rubric.seed, tree, groups, trusted=True)
    return grade(machine, [rubric.exercises[name]], plan)[0]


def described(result):
    return "\n".join(
        f"{f.file}:{f.line}: {f.severity}: {f.kind}: {f.message}\n{f.detail}{f.fix}"
        for f in result.findings
    )


@dataclass(frozen=True)
class WrongSolution:
    """A patch against a reference. handouts/architecture.md describes its header."""

    path: Path

    @property
    def directory(self):
        return self.path.parents[1].relative_to(SOLUTIONS)

    @property
    def header(self):
        return dict(re.findall(r"^# (\w+): (.*)$", self.path.read_text(), re.MULTILINE))

    @property
    def source(self):
        return text_of(self.path)

    def __str__(self):
        return f"{self.directory.name}-{self.path.stem}"


WRONG = [WrongSolution(path) for path in sorted(SOLUTIONS.rglob("wrong/*.patch"))]
CORRECT = sorted(SOLUTIONS.rglob("correct/*.cu"))
RUNGS = [path for directory in DIRECTORIES for path in (SOLUTIONS / directory).glob("rungs/*.cu")]
TUNED = [path for directory in DIRECTORIES for path in (SOLUTIONS / directory).glob("*_tuned.cu")]
