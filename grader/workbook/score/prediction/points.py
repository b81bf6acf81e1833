"""What a predicted row is worth, and when staff must decide. Nothing here runs a program."""

from dataclasses import dataclass, replace

from ...findings import Finding
from ...rubric import Exercise
from ..evidence import Predicted, Timing
from ..holds import held
from ..speed import full_points_ms, speed_share

# A row is unsound if what a prediction cannot see could move its share by more.
_MOST_DOUBT = 0.1

# Each of two predictions may be off by a factor of two.
_FAR_BELOW = 4
_LEAST_GAIN = 0.25  # Of a row's points, for a measurement to be worth staff's time.


@dataclass(frozen=True)
class Worth:
    share: float | None  # Of the row's points; None if the prediction is not sound.
    why_not: str = ""


def worth_of(predicted: Predicted, exercise: Exercise) -> Worth:
    rule, own_ms, reference_ms = exercise.speed_rule, predicted.student_ms, predicted.reference_ms
    if predicted.status == "reference":
        return Worth(speed_share(replace(rule, grace_ms=0), 1, 1))
    if predicted.is_wrong:
        return Worth(0.0)
    if predicted.status not in ("ok", "far past"):
        return Worth(None, predicted.how)
    share = speed_share(rule, own_ms, reference_ms)
    if predicted.status == "far past" and share > 0:
        return Worth(None, "it was stopped too early for this rubric")
    if own_ms < predicted.impossible_ms <= reference_ms:
        least = f"the card cannot do the work in less than {predicted.impossible_ms:.4g} ms"
        return Worth(None, f"it comes to {own_ms:.4g} ms, and {least}")
    if share - speed_share(rule, own_ms + predicted.host_ms, reference_ms) > _MOST_DOUBT:
        return Worth(None, "much of the data passes through the host, whose time is not predicted")
    if speed_share(rule, own_ms - predicted.overstated_ms, reference_ms) - share > _MOST_DOUBT:
        return Worth(None, "at a size that can be emulated, its launches are too short to scale up")
    return Worth(share)


def findings_if_counted(predicted: Predicted, exercise: Exercise) -> list[Finding]:
    """Left pending, a row would drop out of the total, to the gain of whoever is slow in it."""
    why_not = worth_of(predicted, exercise).why_not
    hold = held(f"at {predicted.flags}, there is no sound prediction: {why_not}")
    return [replace(hold, file=exercise.files[0])] if why_not else list(predicted.findings)


def findings_if_estimated(predicted: Predicted) -> list[Finding]:
    return [replace(finding, severity="warning") for finding in predicted.findings]


def findings_if_measured(predicted: Predicted, timing: Timing, exercise: Exercise) -> list[Finding]:
    """A card may run other code than the emulator does. The cards may differ too, so each time is
    taken over its own threshold for full points."""
    rule, own_ms = exercise.speed_rule, timing.student_median_ms
    reference_ms = timing.reference_median_ms
    if own_ms is None or reference_ms is None or predicted.status not in ("ok", "far past"):
        return []
    measured = own_ms / full_points_ms(rule, reference_ms)
    expected = predicted.student_ms / full_points_ms(rule, predicted.reference_ms)
    gain = speed_share(rule, own_ms, reference_ms) - speed_share(
        rule, predicted.student_ms, predicted.reference_ms
    )
    if expected <= _FAR_BELOW * measured or gain <= _LEAST_GAIN:
        return []
    hold = held(
        f"at {predicted.flags}, the card measured {measured:.2g} times the time for full points, "
        f"and the code that the emulator ran would take {expected:.2g} times ({predicted.label})"
    )
    return [replace(hold, file=exercise.files[0])]
