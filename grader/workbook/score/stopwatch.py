"""Times a submission beside the reference, with the exercise's stopwatch."""

import math
import secrets
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median

from ..build.machine import Machine, json_lines
from ..documents import Table
from ..errors import MachineError
from ..findings import Finding, parse_findings
from ..layout import Job
from ..rubric import MAX_SEED, SpeedRule
from .evidence import Timing, samples_of
from .holds import impossible_time
from .speed import full_points_ms, speed_share

_MORE_ROUNDS_FACTOR = 2
# Code that is this many times too slow for any point is not given all of its rounds.
_HOPELESS_FACTOR = 3
# A row is timed afresh if a driver's being held up may have moved its share by more than this.
_MOST_DOUBT = 0.02
_TRIES = 3


def time_rows(machine: Machine, job: Job, reference: Path, tuned: Path | None) -> list[Timing]:
    """Every row of the rubric. The caller holds the GPU and keeps the machine quiet."""
    rule = job.exercise.speed_rule
    # The tuned solution takes its turns too only where points depend on it.
    drivers = [job.driver, reference, *([tuned] if tuned and job.exercise.extra_credit else [])]

    def measure(rows: list[str], rounds: int, *flags: str) -> dict[str, Timing]:
        timings: dict[str, Timing] = {}
        for tries_left in reversed(range(_TRIES)):
            waiting = [row for row in rows if row not in timings]
            seed, lines = run_stopwatch(machine, job, drivers, waiting, rounds, *flags)
            for row, line in zip(waiting, lines, strict=True):
                # A judge that is kept waiting makes a true time look false, but hardly every time.
                hold = impossible_time(line, machine.device.peak_gb_per_s)
                if hold and not tries_left:
                    timing = _timing(row, line, job, seed)
                    timings[row] = replace(timing, findings=(*timing.findings, job.localize(hold)))
                elif not hold and not _was_disturbed(line, rule, bool(job.exercise.extra_credit)):
                    timings[row] = _timing(row, line, job, seed)
            if len(timings) == len(rows):
                return {row: timings[row] for row in rows}
        raise MachineError("this machine is too busy to time on: the drivers were kept waiting")

    timings = measure(list(dict.fromkeys(job.exercise.rows.values())), rule.rounds, "--settle")
    if doubtful := [row for row, timing in timings.items() if _is_near_threshold(timing, rule)]:
        again = measure(doubtful, rule.rounds * _MORE_ROUNDS_FACTOR)
        timings |= {row: _pooled(timings[row], again[row]) for row in doubtful}
    return list(timings.values())


def run_stopwatch(
    machine: Machine,
    job: Job,
    drivers: Sequence[Path],
    rows: Sequence[str],
    rounds: int,
    *flags: str,
) -> tuple[int, list[Table]]:
    """Returns the fresh seed that it drew, and the stopwatch's line for each row."""
    seed = secrets.randbelow(MAX_SEED)
    environment = machine.judge_environment(job, on_gpu=True, seed=seed)
    environment["LAB_JUDGE_SEED"] = str(secrets.randbelow(MAX_SEED))
    command = [str(machine.workbook.judge(job.exercise, "stopwatch")), "--rounds", str(rounds)]
    rule = job.exercise.speed_rule
    command += ["--give-up-at", str(math.ceil(_HOPELESS_FACTOR * rule.zero_at * rule.slack))]
    command += [word for driver in drivers for word in ("--driver", str(driver))]
    # The stopwatch limits each case. This is only for a stopwatch that is itself stuck.
    limits = machine.workbook.rubric.limits
    seconds = limits.group_seconds * len(rows)
    quota = replace(limits.quota, memory_mib=limits.quota.memory_mib * len(drivers))
    command += [*flags, "--", *rows]
    outcome = machine.runner.run(command, seconds, environment, job.scratch, quota=quota)
    if outcome.excess:  # Either side may have taken it.
        raise MachineError(f"the timing was stopped for using {outcome.excess}")
    lines = json_lines(outcome.output)
    if len(lines) != len(rows):
        raise MachineError(f"the stopwatch did not time every row:\n{outcome.tail()}")
    return seed, lines


def times_if_ok(side: Table) -> tuple[float, ...]:
    return samples_of(side, "ms") if side["status"] == "ok" else ()


def _was_disturbed(line: Table, rule: SpeedRule, wants_extra: bool) -> bool:
    """Whether the points could differ, had no side been kept from running."""
    sides = [side for side in line["sides"] if times_if_ok(side)]
    if sides[:2] != line["sides"][:2]:
        return False
    bounds = [_bounds_ms(side) for side in sides]
    if wants_extra:  # Then every time counts, however far it is from a threshold.
        return any(least < most * 10**-_MOST_DOUBT for least, most in bounds)
    (least_ms, most_ms), (least_reference_ms, most_reference_ms) = bounds[:2]
    best = speed_share(rule, least_ms, most_reference_ms)
    return best - speed_share(rule, most_ms, least_reference_ms) > _MOST_DOUBT


def _bounds_ms(side: Table) -> tuple[float, float]:
    """The median without all the time for which it may have been held up, and as measured."""
    free_ms = [ms - held for ms, held in zip(side["ms"], side["held_ms"], strict=True)]
    return median(free_ms), median(side["ms"])


def _is_near_threshold(timing: Timing, rule: SpeedRule) -> bool:
    student_ms, reference_ms = timing.student_median_ms, timing.reference_median_ms
    if student_ms is None or reference_ms is None:
        return False
    full_ms = full_points_ms(rule, reference_ms)
    thresholds_ms = (full_ms, full_ms * rule.zero_at)
    return any(abs(student_ms / ms - 1) <= rule.remeasure_within for ms in thresholds_ms)


def _pooled(first: Timing, second: Timing) -> Timing:
    """All the samples count, so that a second try is neither a bonus nor a risk."""
    return replace(
        second,
        student_ms=first.student_ms + second.student_ms,
        reference_ms=first.reference_ms + second.reference_ms,
        tuned_ms=first.tuned_ms + second.tuned_ms,
        seeds=first.seeds + second.seeds,
        findings=first.findings + second.findings,
    )


def _timing(flags: str, line: Table, job: Job, seed: int) -> Timing:
    student, reference, *tuned = line["sides"]
    status = student["status"]
    for side, name, failed in (
        (reference, "the reference", reference["status"] != "ok"),
        (student, "the submission", status == "error"),
    ):
        if failed:
            reasons = "; ".join(finding.message for finding in parse_findings(side))
            raise MachineError(f"{name} could not be timed at {flags}: {reasons}")
    return Timing(
        flags=flags,
        status=status,
        student_ms=samples_of(student, "ms"),
        reference_ms=samples_of(reference, "ms"),
        tuned_ms=times_if_ok(tuned[0]) if tuned else (),
        least_bytes=line.get("bytes", 0),
        seeds=(seed,),
        findings=tuple(job.localize(_forgiven(finding)) for finding in parse_findings(student)),
    )


def _forgiven(finding: Finding) -> Finding:
    """Running out of time on a timed row costs that row and nothing else."""
    return replace(finding, severity="warning") if finding.kind == "timeout" else finding
