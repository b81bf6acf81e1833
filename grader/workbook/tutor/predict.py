"""`make predict`: each timed row beside the reference and the floor, and where the time goes."""

import math
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..build.machine import Machine
from ..build.sources import read_sources
from ..errors import InputError, suggestion
from ..findings import printable
from ..layout import Job
from ..report.table import milliseconds, predicted_cells, print_grid, show_fraction
from ..report.terminal import Terminal
from ..rubric import Exercise
from ..score.evidence import Predicted
from ..score.prediction.card import Card
from ..score.prediction.points import worth_of
from ..score.prediction.rows import (
    Forecast,
    as_evidence,
    budget_beside,
    each_row,
    forecast,
    reference_times,
    rows_of,
    submission_program,
)
from ..score.prediction.runs import Budget


@dataclass(frozen=True)
class Row:
    label: str
    own: Forecast
    predicted: Predicted  # Its reference's time is 0 if there is none.


@dataclass(frozen=True)
class Outlook:
    """One exercise's rows."""

    exercise: Exercise
    texts: Mapping[str, str]
    rows: list[Row]

    @property
    def telling_row(self) -> Row | None:
        """The one with the most to gain: furthest behind the reference, or else the longest."""

        def gain(row: Row) -> tuple[int, float]:
            ratio = row.own.ms / (row.predicted.reference_ms or math.inf)
            return round(10 * math.log2(max(ratio, 1))), row.own.ms

        return max((row for row in self.rows if row.own.calls), key=gain, default=None)

    def lines(self) -> list[list[str]]:
        exercise, name = self.exercise, f"{self.exercise.name}, predicted"
        lines = [[name, "floor ms", "reference ms", "full up to ms", "your ms", "estimate"]]
        for row in self.rows:
            share = worth_of(row.predicted, exercise).share
            is_scored = exercise.speed and row.label in exercise.rows and row.predicted.reference_ms
            worth = exercise.speed / len(exercise.rows) if is_scored else 0
            points = show_fraction(share * worth, worth) if worth and share is not None else "-"
            floor = milliseconds(row.own.floor_ms or None)
            lines.append([row.label, floor, *predicted_cells(row.predicted, exercise), points])
        return lines

    def notes(self) -> list[str]:
        labels: dict[str, list[str]] = {}
        for row in self.rows:
            why_not = worth_of(row.predicted, self.exercise).why_not
            if row.own.status == "unsound" or (why_not and row.predicted.reference_ms):
                labels.setdefault(f"no sound prediction, since {why_not}", []).append(row.label)
            elif row.own.how:
                labels.setdefault(row.own.how, []).append(row.label)
        notes = [printable(f"{', '.join(rows)}: {note}.") for note, rows in labels.items()]
        if not all(row.predicted.reference_ms for row in self.rows):
            notes.append("This checkout has no prediction of the reference for that card and case.")
        return notes


def chosen_rows(exercise: Exercise, label: str, case: str) -> dict[str, str]:
    """Flags, by label."""
    rows = rows_of(exercise)
    if label and case:
        raise InputError("give ROW= or CASE=, and not both")
    if label and label not in rows:
        raise InputError(f"{exercise.name} has no row {label!r}: {suggestion(label, rows)}")
    flags = " ".join(case.split())
    return {flags: flags} if flags else {label: rows[label]} if label else rows


def predict_rows(
    machine: Machine, card: Card, exercise: Exercise, rows: Mapping[str, str]
) -> Outlook:
    """Of the checkout's own files. `rows` are flags, by label."""
    workbook = machine.workbook
    sources = read_sources(workbook.root, exercise, workbook.rubric.limits.source_bytes)
    references = reference_times(machine, exercise, card, list(rows.values()))
    machine.make_once(exercise, "judges")
    with tempfile.TemporaryDirectory(dir=workbook.build) as scratch:
        pictures = workbook.build / "pictures/student"
        job = Job(
            workbook, exercise, workbook.root, workbook.build / "student", Path(scratch), pictures
        )
        program = submission_program(machine, job, card, sources.digest(), {})

        def predict(flags: str) -> Forecast:
            known = flags in references
            budget = budget_beside(references[flags], exercise, card) if known else Budget()
            return forecast(machine, program, card, flags, budget)

        own = each_row(machine.runner, list(rows.values()), predict)
    found = [
        Row(label, own[flags], as_evidence(flags, card, own[flags], references.get(flags, 0)))
        for label, flags in rows.items()
    ]
    return Outlook(exercise, sources.texts, found)


def print_outlook(outlook: Outlook, card: Card, terminal: Terminal) -> None:
    findings = [finding for row in outlook.rows for finding in row.own.findings]
    terminal.print_findings(findings, outlook.exercise.directory)
    print_grid(outlook.lines(), terminal)
    terminal.print("\n".join([f"These times are {card.label}.", *outlook.notes()]))
    if row := outlook.telling_row:
        others = " (ROW= picks another)" if len(outlook.rows) > 1 else ""
        terminal.print(
            "\n" + terminal.paint(f"Where the time goes in {row.label}", "heading") + others
        )
        terminal.print(printable(row.own.calls[-1]["text"].rstrip()))
