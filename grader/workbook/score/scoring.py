"""Turns evidence into points. Nothing here runs a program or reads a file.

Every point is earned, lost or pending. Pending points are those that this machine could not
judge, and they count on neither side of a total.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from ..findings import Finding, fold
from ..rubric import Cost, Exercise
from .evidence import Device, Evidence, GroupRun, Predicted, Timing, median_of
from .holds import HELD
from .prediction import points as predicted_points
from .speed import full_points_ms, speed_share

_BLAMELESS_KINDS = ("unsupported", "machine", HELD)


@dataclass(frozen=True)
class GroupScore:
    name: str
    status: str  # pass, fail, unchecked, error, or skipped if it did not run.
    points: float | None  # None while pending.
    max_points: float


@dataclass(frozen=True)
class RowScore:
    label: str
    status: str  # ok, predicted (in place of a measurement), failed or pending.
    points: float | None
    max_points: float
    student_ms: float | None = None
    reference_ms: float | None = None
    full_points_ms: float | None = None
    tuned_ms: float | None = None
    ceiling_ms: float | None = None
    times_tuned: float | None = None  # The student's time over that one.
    times_ceiling: float | None = None
    predicted_points: float | None = None  # Only an estimate while the row is pending.


@dataclass(frozen=True)
class Result:
    exercise: Exercise
    evidence: Evidence
    status: str  # pass, fail, todo, unchecked or error.
    groups: tuple[GroupScore, ...]
    rows: tuple[RowScore, ...]
    deducted_shares: dict[str, float]  # By kind of finding.
    extra_credit: float | None  # On top of `points`. None while pending.
    speed_note: str  # Why speed is pending or lost.
    speed_findings: tuple[Finding, ...] = ()  # What predictions show, as this rubric weighs them.

    @property
    def findings(self) -> tuple[Finding, ...]:
        return fold([*self.evidence.all_findings(), *self.speed_findings])

    @property
    def is_held(self) -> bool:
        """It showed something that no honest program would, or that no prediction can judge."""
        return self.status == "unchecked" and _is_held(self.findings)

    @property
    def out_of(self) -> float:
        return tally([*self.groups, *self.rows])[1]

    @property
    def deductions(self) -> dict[str, float]:
        return {kind: share * self.out_of for kind, share in self.deducted_shares.items()}

    @property
    def earned(self) -> float:
        """Out of `out_of`."""
        return max(0.0, tally([*self.groups, *self.rows])[0] - sum(self.deductions.values()))

    @property
    def points(self) -> float | None:
        """What a gradebook may take: None while staff or a second run must decide."""
        undecided = self.is_held or any(group.points is None for group in self.groups)
        if self.status == "error" or (self.status == "unchecked" and undecided):
            return None
        return self.earned


def tally(parts: Iterable[GroupScore | RowScore]) -> tuple[float, float]:
    """The points earned, and the most that those which are not pending could have earned."""
    judged = [(part.points, part.max_points) for part in parts if part.points is not None]
    earned, out_of = sum(pair[0] for pair in judged), sum(pair[1] for pair in judged)
    return round(earned, 9), round(out_of, 9)  # So that nine ninths make exactly one.


def group_status(run: GroupRun, exercise: Exercise) -> str:
    if any(isinstance(cost, str) for cost in _costs(run.findings, exercise).values()):
        return "fail"
    if run.has("machine"):
        return "error"
    if run.has("unsupported") or _is_in_doubt(run):
        return "unchecked"
    return "pass" if run.answers_right and not _costs(run.findings, exercise) else "fail"


def group_earns(run: GroupRun, exercise: Exercise) -> bool | None:
    """Whether a group gets its points; None if this machine could not tell."""
    if any(isinstance(cost, str) for cost in _costs(run.findings, exercise).values()):
        return False
    if run.has("machine") or _is_in_doubt(run):
        return None
    if run.has("unsupported"):
        return True if run.answers_right and run.sanitized else None
    return run.answers_right


def _is_in_doubt(run: GroupRun) -> bool:
    """Its answer was wrong, and staff must say whose fault that is."""
    return run.has(HELD) and not run.answers_right


def deserves_timing(evidence: Evidence, exercise: Exercise) -> bool:
    return not _forfeits(evidence, exercise) and all(
        name in evidence.groups and group_earns(evidence.groups[name], exercise)
        for name in exercise.groups
    )


def score(evidence: Evidence, exercise: Exercise, device: Device) -> Result:
    forfeits = _forfeits(evidence, exercise)
    groups = tuple(_score_group(name, evidence, exercise, forfeits) for name in exercise.groups)
    runs = [evidence.groups[name] for name in exercise.groups if name in evidence.groups]
    counted = _counted_predictions(evidence, exercise, device)
    wrong = (
        forfeits
        or any(group_earns(run, exercise) is False for run in runs)
        or any(timing.status in ("wrong", "crash") for timing in evidence.timings)
        or any(predicted.is_wrong for predicted in counted)
    )
    speed_findings = () if forfeits else tuple(_speed_findings(evidence, exercise, counted))
    is_held = _is_held([*evidence.all_findings(), *speed_findings])
    rows = tuple(_score_row(row, evidence, exercise, device, wrong) for row in exercise.scored_rows)
    # Where the output is wrong, the group has paid for what made it so.
    charged = [finding for run in runs if run.answers_right for finding in run.findings]
    costs = {} if forfeits else _costs(charged, exercise)
    return Result(
        exercise=exercise,
        evidence=evidence,
        status=_status(evidence, groups, forfeits, wrong or bool(costs), is_held),
        groups=groups,
        rows=rows,
        deducted_shares={kind: cost for kind, cost in costs.items() if isinstance(cost, float)},
        extra_credit=_extra_credit(exercise, rows),
        speed_note=_speed_note(evidence, exercise, rows, device, wrong),
        speed_findings=speed_findings,
    )


def counts_predictions(exercise: Exercise, device: Device) -> bool:
    """On a card, measurement always wins."""
    return bool(exercise.speed_rule.predict) and not device.is_gpu_for(exercise)


def _counted_predictions(evidence: Evidence, exercise: Exercise, device: Device) -> list[Predicted]:
    if not (counts_predictions(exercise, device) and exercise.speed):
        return []
    card, rows = exercise.speed_rule.card_key, exercise.rows.values()
    return [one for one in evidence.predictions if one.card == card and one.flags in rows]


def _speed_findings(
    evidence: Evidence, exercise: Exercise, counted: list[Predicted]
) -> Iterator[Finding]:
    is_lost = any(predicted.is_wrong for predicted in counted)
    for predicted in evidence.predictions:
        if timing := _timing(evidence, predicted.flags):
            yield from predicted_points.findings_if_measured(predicted, timing, exercise)
        elif predicted not in counted:
            yield from predicted_points.findings_if_estimated(predicted)
        elif predicted.is_wrong or not is_lost:
            yield from predicted_points.findings_if_counted(predicted, exercise)


def _costs(findings: Iterable[Finding], exercise: Exercise) -> dict[str, Cost]:
    """The cost of each kind of error among the findings. A kind unheard of fails its group."""
    kinds = [f.kind for f in findings if f.is_error and f.kind not in _BLAMELESS_KINDS]
    return {kind: exercise.costs.get(kind, "group") for kind in kinds}


def _forfeits(evidence: Evidence, exercise: Exercise) -> bool:
    """Whether the whole exercise is lost. An error outside the groups stopped them all."""
    return (
        bool(evidence.todo or _costs(evidence.findings, exercise))
        or "exercise" in _costs(evidence.all_findings(), exercise).values()
    )


def _score_group(name: str, evidence: Evidence, exercise: Exercise, forfeits: bool) -> GroupScore:
    run, worth = evidence.groups.get(name), exercise.groups[name]
    status = group_status(run, exercise) if run else "skipped"
    earns = False if forfeits else group_earns(run, exercise) if run else None
    return GroupScore(name, status, None if earns is None else worth * earns, worth)


def _score_row(
    label: str, evidence: Evidence, exercise: Exercise, device: Device, wrong: bool
) -> RowScore:
    worth = exercise.speed / len(exercise.rows)
    timing = _timing(evidence, exercise.rows[label])
    if timing is None:
        row = RowScore(label, "pending", None, worth)
        is_judged = device.is_gpu_for(exercise) or counts_predictions(exercise, device)
        if wrong and is_judged:
            return replace(row, status="failed", points=0.0)
        return row if wrong else _with_prediction(row, evidence, exercise, device)
    student_ms, reference_ms = timing.student_median_ms, timing.reference_median_ms
    if reference_ms is None:
        return RowScore(label, "failed", 0.0, worth)
    threshold_ms = full_points_ms(exercise.speed_rule, reference_ms)
    if wrong or student_ms is None:
        return RowScore(label, "failed", 0.0, worth, None, reference_ms, threshold_ms)
    points = worth * speed_share(exercise.speed_rule, student_ms, reference_ms)
    tuned_ms, ceiling_ms = median_of(timing.tuned_ms), median_of(timing.ceiling_ms)
    return RowScore(
        *(label, "ok", points, worth, student_ms, reference_ms, threshold_ms, tuned_ms, ceiling_ms),
        times_tuned=student_ms / tuned_ms if tuned_ms else None,
        times_ceiling=student_ms / ceiling_ms if ceiling_ms else None,
    )


def _with_prediction(
    row: RowScore, evidence: Evidence, exercise: Exercise, device: Device
) -> RowScore:
    predicted = evidence.prediction_at(exercise.rows[row.label])
    share = predicted_points.worth_of(predicted, exercise).share if predicted else None
    if share is None:
        return row
    is_lost = any(other.is_wrong for other in evidence.predictions)
    points = 0.0 if is_lost else row.max_points * share
    if predicted in _counted_predictions(evidence, exercise, device):
        return replace(row, status="predicted", points=points, predicted_points=points)
    return replace(row, predicted_points=points)


def _extra_credit(exercise: Exercise, rows: Iterable[RowScore]) -> float | None:
    """From none at clearly faster than the reference to all at nearly the tuned time, in log time.

    A row in which the tuned solution leaves no room between those two does not count.
    """
    if not exercise.extra_credit:
        return 0.0
    slack, shares = exercise.speed_rule.slack, []
    for row in rows:
        if row.status == "failed":
            shares.append(0.0)
        elif not (row.student_ms and row.reference_ms and row.tuned_ms):
            return None
        elif (start_ms := row.reference_ms / slack) > (goal_ms := row.tuned_ms * slack):
            share = math.log(start_ms / row.student_ms) / math.log(start_ms / goal_ms)
            shares.append(min(max(share, 0.0), 1.0))
    return exercise.extra_credit * sum(shares) / len(shares) if shares else 0.0


def _timing(evidence: Evidence, flags: str) -> Timing | None:
    return next((timing for timing in evidence.timings if timing.flags == flags), None)


def _is_held(findings: Iterable[Finding]) -> bool:
    return any(finding.kind == HELD for finding in findings)


def _status(
    evidence: Evidence, groups: Iterable[GroupScore], forfeits: bool, flawed: bool, is_held: bool
) -> str:
    if evidence.todo:
        return "todo"
    if forfeits:
        return "fail"
    statuses = {group.status for group in groups}
    if "error" in statuses or any(finding.kind == "machine" for finding in evidence.findings):
        return "error"
    if "unchecked" in statuses or is_held:
        return "unchecked"
    return "fail" if flawed else "pass"


def _speed_note(
    evidence: Evidence, exercise: Exercise, rows: Iterable[RowScore], device: Device, wrong: bool
) -> str:
    statuses = {row.status for row in rows}
    if statuses <= {"ok", "predicted"}:
        return ""
    if counts_predictions(exercise, device):
        if wrong:
            return "only correct code earns speed points"
        is_unsound = _counted_predictions(evidence, exercise, device)
        return "there is no sound prediction" if is_unsound else "not predicted in this run"
    if device.is_too_old_for(exercise):
        return f"timing needs a GPU of compute capability {exercise.architecture / 10} or later"
    if not device.is_gpu:
        return "timing needs a GPU"
    if wrong:
        return "only correct code earns speed points"
    if "pending" in statuses:
        return evidence.untimed or "not timed in this run"
    return "a row that runs out of time earns nothing"
