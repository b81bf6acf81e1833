"""Works through a class's tasks on one machine.

Builds and checks run side by side. With a GPU they go in batches, and between two batches, while
nothing else runs, whatever has earned it is timed.
"""

import contextlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from ..build.compiler import find_solution
from ..build.machine import Machine
from ..errors import MachineError
from ..report.results import make_report
from ..rubric import Exercise
from ..sandbox.capacity import core_count
from ..score.attempt import Attempt, Plan, open_attempt
from ..score.progress import Progress
from ..score.scoring import score
from .needs import Need, need_of
from .secret_file import read_secret
from .store import Store, Stored, Task

TRIES = 3  # At a task that the machine fails, before it is left as `error` for the next run.

_TASKS_PER_CORE = 2  # At once, since some are only waiting for the GPU.
_BATCH_TASKS_PER_CORE = 8
_MOST_BATCH_TASKS = 256  # Each keeps its build, and a lock open, until it is timed.


class _TakenError(Exception):
    """Another process is grading this task."""


class _GpuMeter(Progress):
    seconds = 0.0

    def held_gpu(self, seconds: float) -> None:
        self.seconds += seconds


@dataclass(frozen=True)
class _Started:
    task: Task
    attempt: Attempt
    meter: _GpuMeter
    held: contextlib.ExitStack  # The task's lock and its build.


def build_shared_parts(machine: Machine, exercises: Sequence[Exercise]) -> None:
    """The harness and the references. What fails here fails again in each task that needs it."""

    def build(exercise: Exercise) -> None:
        with contextlib.suppress(MachineError):
            machine.make_once(exercise, "judges")
            if machine.device.is_gpu_for(exercise) and exercise.scored_rows:
                find_solution(machine, exercise)
                find_solution(machine, exercise, tuned=True)

    with machine.runner.lock(machine.workbook.build / "class.lock"):
        build(exercises[0])  # Alone, so that the objects which they all link are compiled once.
        with ThreadPoolExecutor(len(exercises)) as pool:
            list(pool.map(build, exercises[1:]))


@dataclass(frozen=True)
class Scheduler:
    machine: Machine
    store: Store
    seed: int
    scratch: Path
    on_finished: Callable[[Task], None] = lambda _: None

    def run(self, tasks: Sequence[Task]) -> None:
        """Stores a result for each task. Other processes may be at the same tasks meanwhile."""
        for _ in range(TRIES):
            tasks = [task for task in tasks if self._need(task) is not Need.NOTHING]
            size = min(_BATCH_TASKS_PER_CORE * core_count(), _MOST_BATCH_TASKS)
            size = size if self.machine.device.is_gpu else max(len(tasks), 1)
            for first in range(0, len(tasks), size):
                self._run_batch(tasks[first : first + size])
            for task in tasks:
                with self.machine.runner.lock(self.store.lock(task)):
                    pass  # Whoever had taken it is done.

    def _need(self, task: Task) -> Need:
        return need_of(task, self.store.load(task), self.machine.device.is_gpu_for(task.exercise))

    def _run_batch(self, tasks: Sequence[Task]) -> None:
        untimed: list[_Started] = []
        pool = ThreadPoolExecutor(_TASKS_PER_CORE * core_count())
        try:
            list(pool.map(lambda task: self._check(task, untimed), tasks))
            for started in untimed:
                with started.held:
                    started.attempt.time()
                    self._save(started)
                self.on_finished(started.task)
        except BaseException:
            self.machine.runner.stop()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
            for started in untimed:
                started.held.close()

    def _check(self, task: Task, untimed: list[_Started]) -> None:
        with contextlib.suppress(_TakenError), contextlib.ExitStack() as held:
            held.enter_context(self.machine.runner.lock(self.store.lock(task), _give_way))
            stored = self.store.load(task)
            need = need_of(task, stored, self.machine.device.is_gpu_for(task.exercise))
            if stored and need is Need.RELABELLING:
                self._relabel(task, stored)
            elif need is not Need.NOTHING:
                started = self._start(task, stored if need is Need.TIMING else None, held)
                if started.attempt.reference:
                    untimed.append(replace(started, held=held.pop_all()))
                    return
            self.on_finished(task)

    def _start(self, task: Task, checked: Stored | None, held: contextlib.ExitStack) -> _Started:
        meter, pictures = _GpuMeter(), self.store.pictures(task)
        plan = Plan(self.seed, task.tree, scratch=self.scratch, pictures=pictures, progress=meter)
        plan = replace(plan, secret=read_secret(self.store.out))
        attempt = held.enter_context(open_attempt(self.machine, task.exercise, plan))
        if checked:
            meter.seconds = checked.gpu_seconds
            attempt.resume(checked.result.evidence)
        else:
            attempt.check()
        started = _Started(task, attempt, meter, held)
        self._save(started)
        return started

    def _save(self, started: _Started) -> None:
        if not self.machine.runner.stopping:  # Or the evidence is only of the interruption.
            report = make_report(self.machine, started.attempt.plan, [started.attempt.result])
            stored = Stored(report, started.task.fingerprint, started.meter.seconds)
            self.store.save(started.task, stored)

    def _relabel(self, task: Task, stored: Stored) -> None:
        device = self.machine.device
        results = [score(stored.result.evidence, task.exercise, device)]
        report = replace(stored.report, device=device, results=results)
        self.store.save(task, replace(stored, report=report))


def _give_way() -> None:
    raise _TakenError
