"""Where each exercise stands: its files as they are now, beside its last saved result."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..build.sources import open_todos, read_sources, why_todo
from ..errors import InputError
from ..layout import Workbook
from ..report.results import Report, rescore
from ..rubric import Exercise
from ..score.scoring import Result, RowScore
from .given import given_changed_at


@dataclass(frozen=True)
class Todo:
    file: str
    line: int
    text: str

    @property
    def label(self) -> str:
        return self.text[len("TODO(") : self.text.index(")")]


@dataclass(frozen=True)
class Standing:
    exercise: Exercise
    texts: dict[str, str]
    started: bool
    edited_at: float
    saved: Report | None
    stale: str  # What has changed since the saved result; empty if that still holds.

    @property
    def result(self) -> Result | None:
        """The saved result, if it still holds."""
        return self.saved.results[0] if self.saved and not self.stale else None

    @property
    def status(self) -> str:
        """A result's status; or `stale`, or `untested` for an attempt that was never checked."""
        if not self.started:
            return "todo"
        if self.result:
            return self.result.status
        return "stale" if self.stale else "untested"

    @property
    def needs_check(self) -> bool:
        return self.status in ("stale", "untested")

    @property
    def missing(self) -> list[str]:
        return [name for name in self.exercise.files if name not in self.texts]

    @property
    def todos(self) -> list[Todo]:
        return [
            Todo(name, line, text)
            for name in self.exercise.files
            for line, text in open_todos(self.texts.get(name, ""))
        ]

    @property
    def slow_rows(self) -> list[RowScore]:
        """Those that lost speed points, the worst first."""
        rows = self.result.rows if self.result and self.status == "pass" else ()
        slow = [row for row in rows if row.points is not None and row.points < row.max_points]
        return sorted(slow, key=lambda row: row.points or 0.0)


def standing_of(workbook: Workbook, exercise: Exercise) -> Standing:
    root = workbook.root
    sources = read_sources(root, exercise, workbook.rubric.limits.source_bytes)

    given_at = given_changed_at(workbook, exercise)

    def why_stale(report: Report, saved_at: float) -> str:
        if report.results[0].evidence.source_hash != sources.digest():
            return "edited"
        return "headers or tests changed" if saved_at < given_at else ""

    def worth(report: Report, stale: str) -> tuple[bool, bool, str]:
        """A later check that passes leaves the times of the same code standing."""
        result = report.results[0]
        has_times = result.evidence.timings or result.evidence.predictions
        telling = bool(has_times) or result.status == "fail"
        return not stale, telling and not stale, report.conditions.graded_at

    reports = [(report, why_stale(report, at)) for report, at in _saved_reports(workbook, exercise)]
    saved, stale = max(reports, key=lambda pair: worth(*pair)) if reports else (None, "")
    present = [root / name for name in exercise.files if name in sources.texts]
    return Standing(
        exercise=exercise,
        texts=sources.texts,
        started=not why_todo(root, root, exercise, sources),
        edited_at=max((path.stat().st_mtime for path in present), default=0.0),
        saved=saved,
        stale=stale,
    )


def _saved_reports(workbook: Workbook, exercise: Exercise) -> Iterator[tuple[Report, float]]:
    """Of the last check and the last grading, with its date. An unreadable one counts as none."""
    for suffix in (".json", ".graded.json"):
        with contextlib.suppress(InputError, FileNotFoundError):
            path = workbook.build / "results" / (exercise.name + suffix)
            yield rescore(path, workbook.rubric, [exercise.name]), path.stat().st_mtime


def in_hand(standings: Sequence[Standing]) -> Standing | None:
    """The unfinished one that was edited last; or else the first that has points left to earn."""
    unfinished = [s for s in standings if s.started and s.status != "pass"]
    if unfinished:
        return max(unfinished, key=lambda standing: standing.edited_at)
    return next((s for s in standings if not s.started or s.slow_rows), None)


def path_from_here(workbook: Workbook, name: str) -> str:
    return os.path.relpath(workbook.root / name)


def make_command(workbook: Workbook, exercise: Exercise, target: str) -> str:
    """As it must be typed in the current directory."""
    way = path_from_here(workbook, exercise.directory)
    return f"make {target}" if way == "." else f"make -C {way} {target}"


def handout_of(exercise: Exercise) -> str:
    return f"handouts/{exercise.name}.md"


def how_to_restore(workbook: Workbook, name: str) -> str:
    place = path_from_here(workbook, name)
    return (
        f"{place} is missing. If you renamed it, give it that name again; "
        f"or `git restore {place}` brings back its last commit."
    )
