"""The score table."""

from collections.abc import Sequence
from dataclasses import replace

from ..rubric import Exercise
from ..score.evidence import Predicted
from ..score.prediction.points import worth_of
from ..score.scoring import GroupScore, Result, RowScore, tally
from ..score.speed import full_points_ms
from .results import Report
from .terminal import Terminal

_NO_VALUE = "-"


def print_report(report: Report, terminal: Terminal) -> None:
    """What went wrong first, then the times, and the points last, where the eye ends up."""
    for result in report.results:
        terminal.print_findings(result.findings, result.exercise.directory)
    for result in report.results:
        if label := prediction_label(result):
            print_grid(predicted_lines(result), terminal)
            terminal.print(label)
        elif result.status != "todo" and any(row.status != "pending" for row in result.rows):
            print_grid(speed_lines(result), terminal)
    print_grid(score_lines(report), terminal)
    if notes := report_notes(report):
        terminal.print("\n" + "\n".join(notes))


def score_lines(report: Report) -> list[list[str]]:
    heading = ["exercise", "status", "correctness", "speed", "points"]
    return [heading, *map(_result_cells, report.results), *_total_cells(report)]


def show_points(points: float) -> str:
    return f"{points:.2f}".rstrip("0").rstrip(".")


def show_fraction(earned: float, out_of: float) -> str:
    # Only full points may read as full.
    shown = min(earned, out_of - 0.01) if earned < out_of - 1e-6 else earned
    return f"{show_points(max(shown, 0))} / {show_points(out_of)}"


def parts_cell(parts: Sequence[GroupScore | RowScore]) -> str:
    if not parts:
        return _NO_VALUE
    return "pending" if all(part.points is None for part in parts) else show_fraction(*tally(parts))


def milliseconds(value: float | None) -> str:
    return _NO_VALUE if value is None else f"{value:.3f}"


def speed_lines(result: Result) -> list[list[str]]:
    heading = [result.exercise.name, "reference ms", "full up to ms", "your ms", "points"]
    lines = [heading, *map(_row_cells, result.rows)]
    for title, ratios in (
        ("vs tuned", [row.times_tuned for row in result.rows]),
        ("vs copy", [row.times_ceiling for row in result.rows]),
    ):
        if any(ratios):
            cells = [title, *(f"{ratio:.1f}x" if ratio else _NO_VALUE for ratio in ratios)]
            lines = [[*line, cell] for line, cell in zip(lines, cells, strict=True)]
    return lines


def _row_cells(row: RowScore) -> list[str]:
    own = "(F)" if row.status == "failed" else milliseconds(row.student_ms)
    times = [milliseconds(row.reference_ms), milliseconds(row.full_points_ms), own]
    return [row.label, *times, parts_cell([row])]


def prediction_label(result: Result) -> str:
    """Empty unless predicted times are to be shown, as they are where none was measured."""
    predictions = [one for one in result.evidence.predictions if one.status != "reference"]
    if result.evidence.timings or not predictions:
        return ""
    return f"These times are {predictions[0].label}."


def predicted_cells(predicted: Predicted, exercise: Exercise) -> list[str]:
    """The reference's time, the most that earns full points, and the student's."""
    reference_ms = predicted.reference_ms or None
    full_ms = reference_ms and full_points_ms(exercise.speed_rule, reference_ms)
    own = {
        "ok": milliseconds(predicted.student_ms),
        "far past": f"over {predicted.student_ms:.1f}",
    }.get(predicted.status, "(F)" if predicted.is_wrong else _NO_VALUE)
    return [milliseconds(reference_ms), milliseconds(full_ms), own]


def predicted_lines(result: Result) -> list[list[str]]:
    exercise, is_estimate = result.exercise, all(row.points is None for row in result.rows)
    titles = ["reference ms", "full up to ms", "your ms", "estimate" if is_estimate else "points"]
    lines = [[f"{exercise.name}, predicted", *titles]]
    for row in result.rows:
        if predicted := result.evidence.prediction_at(exercise.rows[row.label]):
            points = row.predicted_points if row.points is None else row.points
            worth = "pending" if points is None else show_fraction(points, row.max_points)
            lines.append([row.label, *predicted_cells(predicted, exercise), worth])
    return lines


def _estimate(rows: Sequence[RowScore]) -> tuple[float, float]:
    """What the pending rows that have an estimate would earn, and out of how much."""
    pending = (row for row in rows if row.points is None)
    return tally(replace(row, points=row.predicted_points) for row in pending)


def _speed_cell(rows: Sequence[RowScore]) -> str:
    earned, out_of = _estimate(rows)
    if out_of:
        return f"{parts_cell(rows)}, estimate {show_fraction(earned, out_of)}"
    return parts_cell(rows) + (", predicted" if any(r.status == "predicted" for r in rows) else "")


def _result_cells(result: Result) -> list[str]:
    lost_groups = result.status != "todo" and any(
        group.points is not None and group.points < group.max_points for group in result.groups
    )
    return [
        result.exercise.name,
        result.status,
        ("(F) " if lost_groups else "") + parts_cell(result.groups),
        _speed_cell(result.rows),
        "pending" if result.points is None else show_fraction(result.earned, result.out_of),
    ]


def _total_cells(report: Report) -> list[list[str]]:
    """One total for each section of the rubric, out of what was measured."""
    if len(report.results) == 1:
        return []
    sections = list(dict.fromkeys(result.exercise.section for result in report.results))
    lines = []
    for section in sections:
        counted = [
            r for r in report.results if r.exercise.section == section and r.points is not None
        ]
        total = show_fraction(sum(r.earned for r in counted), sum(r.out_of for r in counted))
        lines.append(["total" if len(sections) == 1 else f"total, {section}", "", "", "", total])
    return lines


def report_notes(report: Report) -> list[str]:
    notes = [f"{r.exercise.name}: {note}" for r in report.results for note in result_notes(r)]
    waiting: dict[str, float] = {}
    for result in report.results:
        for row in result.rows:
            if row.status == "pending":
                waiting[result.speed_note] = waiting.get(result.speed_note, 0) + row.max_points
    notes += [
        f"{show_points(points)} speed points are pending: {why}." for why, points in waiting.items()
    ]
    earned, out_of = _estimate([row for result in report.results for row in result.rows])
    if out_of:
        label = next(one.label for r in report.results for one in r.evidence.predictions)
        notes.append(f"The estimate for them is {show_fraction(earned, out_of)}, {label}.")
    reasons = dict.fromkeys(
        r.evidence.unpredicted for r in report.results if not r.evidence.timings
    )
    notes += [f"There is no estimate of speed: {why}." for why in reasons if why]
    if report.rubric.writeup_points and len(report.results) == len(report.rubric.exercises):
        notes.append(
            f"Staff add up to {show_points(report.rubric.writeup_points)} for the write-up."
        )
    return notes


def result_notes(result: Result) -> list[str]:
    if result.status == "todo":
        return [f"{result.evidence.todo}."]
    notes = [f"{f.message}." for f in result.evidence.findings if f.kind == "supplied"]
    if failed := [g.name for g in result.groups if g.status == "fail" and not g.points]:
        notes.append(f"failed {', '.join(failed)}.")
    notes += [
        f"{show_points(points)} off for {kind}." for kind, points in result.deductions.items()
    ]
    if any(row.status == "failed" for row in result.rows):
        notes.append(f"{result.speed_note}.")
    notes += _prediction_notes(result) if prediction_label(result) else []
    if result.exercise.extra_credit:
        earned, offered = result.extra_credit, result.exercise.extra_credit
        notes.append(
            f"extra credit {'pending' if earned is None else show_fraction(earned, offered)}."
        )
    if result.is_held:
        notes.append(
            "held for staff, for want of a sound prediction: see the finding."
            if prediction_label(result)
            else "held for staff, for what the card showed: see the finding."
        )
    elif result.status == "unchecked":
        notes.append("the emulator lacks something that this code uses, so staff must look at it.")
    if result.status == "error":
        notes.append("the grading machine failed, which costs no points: grade it again.")
    return notes


def _prediction_notes(result: Result) -> list[str]:
    """The rows that were stopped early, scaled or left without a prediction, by the reason."""
    labels: dict[str, list[str]] = {}
    for label, flags in result.exercise.rows.items():
        if predicted := result.evidence.prediction_at(flags):
            why_not = worth_of(predicted, result.exercise).why_not
            if why_not or predicted.status == "far past" or predicted.how.startswith("scaled"):
                note = f"no prediction, since {why_not}" if why_not else predicted.how
                labels.setdefault(note, []).append(label)
    return [f"{', '.join(rows)}: {note}." for note, rows in labels.items()]


def print_grid(lines: list[list[str]], terminal: Terminal) -> None:
    """The first line is the heading. The first column is set left, and so is a status."""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    terminal.print()
    for index, line in enumerate(lines):
        cells: list[str] = []
        for title, cell, width in zip(lines[0], line, widths, strict=True):
            text = cell.ljust(width) if title == "status" or not cells else cell.rjust(width)
            meaning = "heading" if index == 0 else "fail" if "(F)" in cell else cell
            cells.append(terminal.paint(text, meaning))
        terminal.print("   ".join(cells))
