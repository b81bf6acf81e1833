"""Decides how much work a stored result leaves to do."""

from enum import Enum, auto

from ..score.scoring import Result, deserves_timing, group_earns
from ..score.suite import hung
from .store import Stored, Task


class Need(Enum):
    NOTHING = auto()
    RELABELLING = auto()  # It would never reach the GPU, so its pending speed points are lost.
    TIMING = auto()
    EVERYTHING = auto()


def need_of(task: Task, stored: Stored | None, has_gpu: bool) -> Need:
    """What a GPU has judged stands, whichever machine asks."""
    if not stored or stored.fingerprint != task.fingerprint or stored.result.status == "error":
        return Need.EVERYTHING
    result, exercise = stored.result, task.exercise
    was_on_gpu = stored.report.device.is_gpu_for(exercise)
    evidence = result.evidence
    if evidence.groups and not exercise.groups.keys() <= evidence.groups.keys():
        return Need.EVERYTHING
    if not has_gpu:
        return Need.EVERYTHING if not was_on_gpu and _awaits_prediction(result) else Need.NOTHING
    if _awaits_gpu_checks(result, was_on_gpu):
        return Need.EVERYTHING
    if not was_on_gpu:
        return Need.RELABELLING
    timed = {timing.flags for timing in evidence.timings}
    untimed = not set(exercise.scored_rows.values()) <= timed and not evidence.untimed
    return Need.TIMING if untimed and deserves_timing(evidence, exercise) else Need.NOTHING


def _awaits_prediction(result: Result) -> bool:
    """The rubric has come to count predictions, or those of another card or other rows."""
    exercise, rule = result.exercise, result.exercise.speed_rule
    predicted = {one.flags for one in result.evidence.predictions if one.card == rule.card_key}
    is_missing = not set(exercise.rows.values()) <= predicted
    is_wanted = bool(rule.predict and exercise.speed)
    return is_wanted and is_missing and deserves_timing(result.evidence, exercise)


def _awaits_gpu_checks(result: Result, was_on_gpu: bool) -> bool:
    """Even after a run on a GPU: a milder rubric may let a group through that was kept from it."""
    runs = result.evidence.groups.values()
    awaiting = (True,) if was_on_gpu else (True, None)
    return not any(map(hung, runs)) and any(
        not run.gpu_right and group_earns(run, result.exercise) in awaiting for run in runs
    )
