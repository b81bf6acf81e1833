"""What a rubric says, in the form in which the rest of the grader uses it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Any, Literal

from ..errors import InputError, suggestion
from ..sandbox.quota import Quota

Cost = float | Literal["group", "exercise"]

# Code for this one is also built for the cards before it.
OLDEST_ARCHITECTURE = 75


def card_key(name: str) -> str:
    """What results and releases call a card, whether it was given by name or by path."""
    return PurePath(name).stem.lower()


@dataclass(frozen=True)
class SpeedRule:
    slack: float
    grace_ms: float
    zero_at: float
    rounds: int
    remeasure_within: float
    predict: str = ""  # The card whose predictions count where there is no GPU: a name or a path.

    @property
    def card_key(self) -> str:
        return card_key(self.predict)


@dataclass(frozen=True)
class Limits:
    source_bytes: int
    compile_seconds: int
    case_seconds: int
    group_seconds: int
    quota: Quota


@dataclass(frozen=True)
class Exercise:
    """One rubric entry, with the rubric-wide settings folded in. Paths start at the root."""

    name: str
    section: str
    directory: str
    program: str  # Empty until a Workbook has read it from the Makefile.
    files: tuple[str, ...]
    uses: tuple[str, ...]
    borrowed_files: tuple[str, ...]  # Graded files of the exercises that this one uses.
    headers: tuple[str, ...]  # Glob patterns.
    correctness: float
    groups: dict[str, float]  # Points, which add up to `correctness`.
    speed: float
    rows: dict[str, str]  # The driver's flags, by label.
    speed_rule: SpeedRule
    extra_credit: float  # For nearing the tuned solution. No part of max_points.
    costs: dict[str, Cost]
    allow_libraries: bool
    strict_fences: bool
    architecture: int = OLDEST_ARCHITECTURE  # That it needs; a Workbook reads it from the Makefile.

    @property
    def all_files(self) -> tuple[str, ...]:
        return self.files + self.borrowed_files

    @property
    def max_points(self) -> float:
        return self.correctness + self.speed

    @property
    def scored_rows(self) -> dict[str, str]:
        """Rows that carry no points are there to be predicted, and are no part of a grade."""
        return self.rows if self.speed or self.extra_credit else {}


@dataclass(frozen=True)
class Assignment:
    """What has a total of its own: a declared assignment, or the rest of a section."""

    name: str
    title: str  # Of its column on a platform.
    exercises: tuple[str, ...]
    writeup_points: float = 0.0
    writeup_column: str = "writeup"
    due: datetime | None = None  # In the late policy's time zone, unless it has an offset.
    is_declared: bool = False

    def column(self, kind: str) -> str:
        """In the marks and the gradebook, for a `kind` such as adjustment or due."""
        return f"{kind}_{self.name}" if self.is_declared else kind


@dataclass(frozen=True)
class LatePolicy:
    timezone: str = ""  # Of every time that has no offset.
    grace_minutes: int = 0
    per_day: float = 0.0  # A share of the points earned, as is `cap`.
    cap: float = 1.0
    free_days: int = 0  # For each student, over the whole term.


@dataclass(frozen=True)
class Rubric:
    seed: int
    limits: Limits
    exercises: dict[str, Exercise]
    assignments: dict[str, Assignment]  # Every exercise is in one.
    writeup_shares: dict[str, float]  # The write-up's points by exercise, if the rubric says.
    late: LatePolicy | None
    document: dict[str, Any]  # As parsed, for the record that results keep.

    @property
    def writeup_points(self) -> float:
        return sum(assignment.writeup_points for assignment in self.assignments.values())

    @property
    def declared(self) -> list[Assignment]:
        return [assignment for assignment in self.assignments.values() if assignment.is_declared]

    def select(self, names: Sequence[str]) -> list[Exercise]:
        """Those named, in the rubric's order."""
        for name in names:
            if name not in self.exercises:
                raise InputError(
                    f"there is no exercise {name!r}: {suggestion(name, self.exercises)}"
                )
        return [exercise for exercise in self.exercises.values() if exercise.name in names]
