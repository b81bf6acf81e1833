"""Brings the results of the work that a run is about up to date, and finds those of the rest."""

import contextlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rich import progress as bars
from rich.console import Console

from ..build.machine import Machine
from ..errors import InputError
from ..findings import Finding
from ..report.results import Conditions, Report
from ..report.terminal import Terminal
from ..score.evidence import Device, Evidence
from ..score.scoring import score
from .cohort import Cohort, Submission
from .files import digest_of
from .needs import Need, need_of
from .record import Record, result_name
from .scheduler import TRIES, Scheduler, build_shared_parts
from .site import Orders, confine
from .store import Stored, Task

_MOST_SHOWN_FAILURES = 10


@dataclass
class Item:
    """A task, with what the record knows of it."""

    task: Task
    name: str  # Under which the record pins its result.
    submission: Submission
    owners: set[str]
    stored: Stored | None = None


def items_of(cohort: Cohort, orders: Orders, fingerprints: dict[str, str]) -> list[Item]:
    """Leaves out what staff must settle first."""
    items: dict[tuple[str, str], Item] = {}
    for submission in cohort.submissions:
        for name, key in submission.exercises.items():
            exercise = orders.store.workbook.rubric.exercises[name]
            if not submission.refusal and not submission.ambiguity_of(exercise):
                task = Task(key, submission.tree, exercise, fingerprints[name])
                item = Item(task, result_name(submission, exercise), submission, set())
                items.setdefault((key, name), item).owners.update(s.id for s in submission.students)
    return list(items.values())


class Grading:
    """With no `machine`, it goes to a Slurm cluster."""

    def __init__(
        self,
        record: Record,
        orders: Orders,
        terminal: Terminal,
        machine: Machine | None,
        slurm: Sequence[str],
    ) -> None:
        self._record, self._orders, self._store = record, orders, orders.store
        self._terminal, self._machine, self._slurm = terminal, machine, slurm
        self._device = machine.device if machine else Device(orders.device, "the cluster's")
        self._pins = set(record.results.values())
        self.notes: list[str] = []

    def look_up(self, items: Sequence[Item]) -> None:
        """Gives each the result that counted last."""
        for item in items:
            if pin := self._record.results.get(item.name):
                item.stored = self._store.find(pin, item.task.exercise)

    def grade(self, items: Sequence[Item], is_forced: bool) -> None:
        """`is_forced` grades even what is up to date, unless that would lose a GPU's findings."""
        unfinished = [item for item in items if self._prepare(item, is_forced)]
        self._terminal.print(
            f"{len(unfinished)} to grade, {len(items) - len(unfinished)} unchanged"
        )
        tasks = [item.task for item in unfinished]
        if tasks and self._machine:
            self._grade_here(self._machine, tasks)
        elif tasks:
            self._grade_on_cluster(tasks)
        for item in unfinished:
            self._take_result(item)

    def _prepare(self, item: Item, is_forced: bool) -> bool:
        """Returns whether it must be graded. The result that counts is then safe in history/."""
        store, task, pin = self._store, item.task, self._record.results.get(item.name)
        is_in_place = item.stored and store.path(task).is_file() and store.pin(task) == pin
        stored = item.stored if is_in_place else store.load(task)  # A killed run may have left one.
        if not stored:
            store.keep(task, self._pins)
            stored = store.load(task) if pin and store.restore(task, pin) else None
        has_gpu = self._device.is_gpu_for(task.exercise)
        is_forced &= bool(
            stored and (has_gpu or not stored.report.device.is_gpu_for(task.exercise))
        )
        if not is_forced and need_of(task, stored, has_gpu) is Need.NOTHING:
            item.stored = stored
            self._record.results[item.name] = pin if pin and is_in_place else store.pin(task)
            return False
        _require_whole(item)
        store.keep(task, self._pins)
        if is_forced:
            store.path(task).unlink()
        return True

    def _take_result(self, item: Item) -> None:
        """What no machine got through is an `error`, and so no zero; nor does it undo a grade."""
        stored = self._store.load(item.task)
        stored = stored if stored and stored.fingerprint == item.task.fingerprint else None
        has_failed = not stored or stored.result.status == "error"
        if has_failed and item.stored and item.stored.result.status != "error":
            self.notes.append(
                f"{item.task.key}: error: {item.task.exercise.name} could not be graded again, so "
                "its earlier result still counts: run this again"
            )
        elif stored:
            item.stored, self._record.results[item.name] = stored, self._store.pin(item.task)
        else:
            item.stored = Stored(self._failure(item.task), "", 0.0)

    def _failure(self, task: Task) -> Report:
        finding = Finding("machine", "no machine finished grading this", task.exercise.files[0])
        device, now = Device("emu", "none"), datetime.now(UTC).isoformat(timespec="seconds")
        conditions = Conditions(now, str(task.tree), self._orders.seed, "", False)
        result = score(Evidence(findings=[finding]), task.exercise, device)
        return Report(device, conditions, self._store.workbook.rubric, [result])

    def _grade_here(self, machine: Machine, tasks: Sequence[Task]) -> None:
        orders = self._orders
        machine = confine(machine, orders)
        if not machine.sandbox:
            self._terminal.print("No sandbox, so the submissions run with your rights")
        self._terminal.print("Building the harness")
        build_shared_parts(machine, list({t.exercise.name: t.exercise for t in tasks}.values()))
        shutil.rmtree(orders.scratch, ignore_errors=True)  # What a killed run left.
        finished: set[tuple[str, str]] = set()
        with _progress_bar(len(tasks)) as show:

            def on_finished(task: Task) -> None:
                finished.add((task.key, task.exercise.name))
                show(len(finished))

            Scheduler(machine, orders.store, orders.seed, orders.scratch, on_finished).run(tasks)

    def _grade_on_cluster(self, tasks: Sequence[Task]) -> None:
        from . import cluster

        settings, store, total = cluster.parse_settings(self._slurm), self._store, len(tasks)
        with _progress_bar(total) as show:
            for _ in range(TRIES):
                if not tasks:
                    break
                on_poll = _watcher([store.path(task) for task in tasks], total, show)
                failures = cluster.run_array(self._orders, tasks, settings, on_poll)
                for line in failures[:_MOST_SHOWN_FAILURES]:
                    self._terminal.print(line)
                # A job that lived has had its own retries.
                needs = (
                    (task, need_of(task, store.load(task), self._device.is_gpu_for(task.exercise)))
                    for task in tasks
                )
                tasks = [task for task, need in needs if failures and need is not Need.NOTHING]
            show(total - len(tasks))


def _require_whole(item: Item) -> None:
    """A file that has gone from uploads/ would be graded as one that was never handed in."""
    for name in item.task.exercise.all_files:
        path, digest = item.task.tree / name, item.submission.digests.get(name)
        if digest and not (path.is_file() and digest_of(path.read_bytes()) == digest):
            fix = f"put it back, or grade {item.submission.download or 'its download'} again"
            raise InputError(f"{path} is not as it was handed in: {fix}")


@contextlib.contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[int], None]]:
    """Yields what to call with the number that are done."""
    columns = (bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn())
    with bars.Progress(
        "Grading", *columns, console=Console(stderr=True), refresh_per_second=1
    ) as bar:
        row = bar.add_task("", total=total)
        yield lambda done: bar.update(row, completed=done)


def _watcher(paths: Sequence[Path], total: int, show: Callable[[int], None]) -> Callable[[], None]:
    """Returns a call that shows `total`, less the files that nobody has written since this one."""

    def stamps() -> list[int]:
        return [path.stat().st_mtime_ns if path.exists() else 0 for path in paths]

    before = stamps()
    return lambda: show(total - sum(a == b for a, b in zip(before, stamps(), strict=True)))
