"""Gets a sound record of one timed row from the exercise's predictor, and keeps it by content.

A try skips blocks if it can. Where that proves nothing, the next skips fewer; and a row that is too
much to run whole is run smaller. All limits count work, so every machine takes the same steps.
"""

import contextlib
import functools
import hashlib
import json
import math
import threading
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Protocol

from ...build.kept import kept_folder
from ...build.machine import Machine, json_lines
from ...documents import Table
from ...errors import MachineError
from ...findings import Finding, parse_findings
from ...layout import Job
from ...sandbox.capacity import room_for
from .card import Card

_MOST_KEPT_RUNS = 500
_BYTES_PER_ROW = 2 << 30
_TRIES = 3  # Of each remedy.
_WIDER_SAMPLE = 4
_LEAST_SCALE = 4
_SCALED_SHARE = 0.25  # Of the budget, for a row that is scaled down.
_CASE_FACTOR = 20  # On the rubric's seconds for a case. Only a host that hangs gets there.


@dataclass(frozen=True)
class Budget:
    """Work is in plain warp instructions. The emulator records some 30 million a second."""

    sample_work: int = 40_000_000
    most_work: int = 1_500_000_000
    # Beyond either of these, a row is far past the time at which it earns nothing.
    most_cycles: int = 1 << 60
    most_operations: int = 1 << 60


class Try(Protocol):
    def __call__(self, budget: Budget, whole_launches: int, scale: int, seed: int) -> Table: ...


@dataclass
class Program:
    """Graded files that are built for the card only if some row has not been run before."""

    job: Job
    digest: str  # Of their texts.
    build: Callable[[], Job]
    is_cached: bool = True
    _built: Job | None = None
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def built(self) -> Job:
        with self._lock:
            self._built = self._built or self.build()
            return self._built


@dataclass(frozen=True)
class Run:
    line: Table  # The predictor's, from the try that counts.
    folder: Path

    @property
    def status(self) -> str:
        return str(self.line["status"])

    @property
    def records(self) -> list[Path]:
        return [self.folder / f"record-{number}.json" for number in range(self.line["records"])]

    @property
    def findings(self) -> tuple[Finding, ...]:
        return parse_findings(self.line)


def settle(attempt: Try, budget: Budget) -> Table:
    """The line of the try that counts.

    A doubt about a sample is settled only by a whole run. If that is too much, the doubt stands: a
    smaller size would say nothing of what the program leaves undone at this one.
    """
    whole, doubt = replace(budget, sample_work=0), None
    line = attempt(budget, 0, 1, 0)
    for number in range(1, _TRIES + 1):
        if line["status"] == "depended":
            line = attempt(budget if number < _TRIES else whole, line["launches"], 1, 0)
        elif line["status"] == "doubt":
            wider = replace(budget, sample_work=_WIDER_SAMPLE * budget.sample_work)
            is_last = doubt or number == _TRIES
            doubt, line = line, attempt(whole if is_last else wider, 0, 1, number)
    if doubt and line["status"] == "too costly":
        return doubt
    scale = 1
    for _ in range(_TRIES):
        if line["status"] != "too costly" or line["scale"] < scale / 2:
            break
        excess = line["projected_work"] / (_SCALED_SHARE * budget.most_work)
        scale *= max(_LEAST_SCALE, 1 << math.ceil(math.log2(max(excess, 1))))
        most_cycles = 2 * budget.most_cycles // scale  # A size may not divide by quite as much.
        line = attempt(replace(whole, most_cycles=most_cycles), 0, scale, 0)
    return line


@contextlib.contextmanager
def run_row(
    machine: Machine, program: Program, card: Card, flags: str, budget: Budget
) -> Iterator[Run]:
    """Its folder is the caller's alone while this lasts."""
    job = program.job
    machine.make_once(job.exercise, machine.workbook.judge(job.exercise, "predictor"))
    top = machine.workbook.build if program.is_cached else job.scratch
    folder = top / "predictions" / _name(program, card, flags, budget)
    with kept_folder(machine.runner, folder, _MOST_KEPT_RUNS):
        saved, limits = folder / "run.json", [budget.most_cycles, budget.most_operations]
        line = json.loads(saved.read_text()) if saved.exists() else None
        if not line or (line["status"] == "far past" and line["limits"] != limits):
            for stale in folder.glob("*.json"):
                stale.unlink()
            line = _run(machine, program.built(), card, flags, budget, folder) | {"limits": limits}
            if line["status"] != "timeout":  # Seconds are this machine's.
                write_whole(saved, line)
        yield Run(line, folder)


def write_whole(path: Path, document: object) -> None:
    partial = path.with_suffix(".part")
    partial.write_text(json.dumps(document))
    partial.replace(path)


def _run(machine: Machine, job: Job, card: Card, flags: str, budget: Budget, folder: Path) -> Table:
    rubric = machine.workbook.rubric
    seconds = _CASE_FACTOR * rubric.limits.case_seconds

    def attempt(budget: Budget, whole_launches: int, scale: int, seed: int) -> Table:
        environment = machine.judge_environment(job, on_gpu=False, seed=rubric.seed + seed) | {
            "LAB_MULTIPROCESSORS": str(card.multiprocessors),
            "LAB_TIME_LIMIT": str(seconds),
            "LAB_WALL_LIMIT": str(2 * seconds),
        }
        settings = asdict(budget) | {"whole_launches": whole_launches, "scale_down": scale}
        command: list[str | Path] = [
            *(machine.workbook.judge(job.exercise, "predictor"), f"--driver={job.driver}"),
            *(f"--{name.replace('_', '-')}={value}" for name, value in settings.items()),
            *(f"--into={folder}", "--", flags),
        ]
        with _memory():
            outcome = machine.runner.run(
                command, 5 * seconds, environment, job.scratch, quota=rubric.limits.quota
            )
        lines = json_lines(outcome.output)
        if outcome.excess or not lines:
            why = f"it was stopped for using {outcome.excess}" if outcome.excess else outcome.tail()
            raise MachineError(f"{job.exercise.name} could not be run at {flags!r}: {why}")
        if lines[0]["status"] == "error":
            why = "; ".join(finding.message for finding in parse_findings(lines[0]))
            raise MachineError(f"{job.exercise.name} could not be run at {flags!r}: {why}")
        return lines[0]

    line = settle(attempt, budget)
    findings = [asdict(job.localize(finding)) for finding in parse_findings(line)]
    return line | {"findings": findings, "tree": str(job.tree)}


@functools.cache
def _memory() -> threading.Semaphore:
    """Over all exercises and submissions, since a row takes far more of it than a test does."""
    return threading.Semaphore(room_for(_BYTES_PER_ROW))


def _name(program: Program, card: Card, flags: str, budget: Budget) -> str:
    """A digest of all that a run depends on. The card's timing figures are no part of that."""
    job, workbook = program.job, program.job.workbook
    exercise, own = job.exercise, workbook.root / job.exercise.directory
    files = [workbook.judge(exercise, "predictor"), workbook.build / "common/lab_server"]
    files += [Path(__file__), workbook.build / "toolchain/stamp", *sorted(own.glob("*.c"))]
    files += sorted(workbook.public_headers(exercise))
    settings = (program.digest, job.key, flags, workbook.rubric.seed, exercise.allow_libraries)
    device = (card.architecture, card.multiprocessors, budget.sample_work, budget.most_work)
    digest = hashlib.sha256(repr((settings, device)).encode())
    for path in files:
        digest.update(hashlib.sha256(path.read_bytes()).digest())
    return f"{exercise.name}-{digest.hexdigest()[:32]}"
