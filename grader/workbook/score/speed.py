"""The rule that turns a time, measured or predicted, into a share of a row's points."""

import math

from ..rubric import SpeedRule


def full_points_ms(rule: SpeedRule, reference_ms: float) -> float:
    return rule.slack * reference_ms + rule.grace_ms


def speed_share(rule: SpeedRule, student_ms: float, reference_ms: float) -> float:
    """1 up to the threshold, then falling linearly in log time to 0."""
    threshold_ms = full_points_ms(rule, reference_ms)
    if student_ms <= threshold_ms:
        return 1.0
    if student_ms >= threshold_ms * rule.zero_at:
        return 0.0
    return 1 - math.log(student_ms / threshold_ms, rule.zero_at)
