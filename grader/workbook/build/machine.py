"""The machine that grades: its compilers, its device, and its sandbox if it has one."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar, cast

from ..errors import InputError, MachineError
from ..layout import Job, Workbook
from ..rubric import Exercise
from ..sandbox.bubblewrap import Sandbox, fetch_bubblewrap, find_sandboxes, write_launcher
from ..sandbox.capacity import core_count
from ..sandbox.process import Runner, plain_environment
from ..score.evidence import Device
from ..score.progress import Progress
from .toolchain import Toolchain, find_toolchain

_OWN_BUILD_SECONDS = 1800
_EMULATOR_IS_BUILT = "EMU_IS_BUILT=yes"  # open_machine has seen to it.

_Answer = TypeVar("_Answer")


@dataclass(frozen=True)
class Machine:
    workbook: Workbook
    runner: Runner
    toolchain: Toolchain
    device: Device
    sandbox: Sandbox | None = None
    device_bytes: int = 0
    card_uuid: str = ""
    _locks: dict[Hashable, threading.Lock] = field(default_factory=dict)
    _known: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, work: Callable[[], _Answer]) -> _Answer:
        """For what no submission changes: the first to ask does the work, and the rest wait."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._known:
                self._known[key] = work()
            return cast(_Answer, self._known[key])

    def make_command(self, exercise: Exercise, *arguments: str | Path) -> list[str]:
        return _make_command(self.workbook, exercise, [*arguments, _EMULATOR_IS_BUILT])

    def make(self, exercise: Exercise, *arguments: str | Path) -> None:
        """Builds the workbook's own code."""
        _make(self.runner, self.toolchain, self.make_command(exercise, *arguments))

    def make_once(self, exercise: Exercise, *arguments: str | Path) -> None:
        self.once(("make", exercise.name, arguments), lambda: self.make(exercise, *arguments))

    def judge_environment(self, job: Job, on_gpu: bool, seed: int) -> dict[str, str]:
        """What the suite and the stopwatch both need to know."""
        environment = plain_environment() | {
            "LAB_DEVICE": "gpu" if on_gpu else "emu",
            "LAB_SEED": str(seed),
            "LAB_TIME_LIMIT": str(self.workbook.rubric.limits.case_seconds),
            "LAB_FORBID_LIBRARIES": str(int(not job.exercise.allow_libraries)),
            "LAB_STRICT_FENCES": str(int(job.exercise.strict_fences)),
            "LAB_ARTIFACTS": str(job.artifacts),
        }
        if job.key:
            environment["LAB_SECRET"] = job.key
        if sandbox := self.sandbox:
            words = sandbox.for_driver(on_gpu=True) if on_gpu else sandbox.for_emulator(job)
            environment["LAB_LAUNCHER"] = write_launcher(job.scratch_file("launcher"), words)
        return environment

    @contextlib.contextmanager
    def hold_gpu(self, progress: Progress) -> Iterator[None]:
        """One job at a time uses a card, over all the graders on this machine.

        The lock goes by its UUID: under Slurm's device cgroups, every job's card is number 0.
        """
        lock = Path(f"/tmp/cuda-workbook-gpu-{self.card_uuid}.lock")
        with self.runner.lock(lock, lambda: progress.say("waiting for the GPU")):
            start = time.monotonic()
            try:
                yield
            finally:
                progress.held_gpu(time.monotonic() - start)

    def with_sandbox(
        self, private: tuple[Path, ...] = (), *, fetch: bool = True
    ) -> tuple["Machine", str]:
        """This machine with its sandbox on; or unchanged, with the reason why it has none."""
        if fetch and not find_sandboxes(self.workbook, self.toolchain):
            fetch_bubblewrap(self.workbook)
        reasons = []
        for found in find_sandboxes(self.workbook, self.toolchain):
            sandbox = replace(found, private=private)
            reasons.append(sandbox.why_unusable(self.runner, self.device))
            if not reasons[-1]:
                return replace(self, sandbox=sandbox), ""
        absent = "bubblewrap is not installed" + (", and could not be fetched" if fetch else "")
        return self, reasons[0] if reasons else absent


def open_machine(workbook: Workbook, runner: Runner, device: str) -> Machine:
    """Builds the emulator if need be, and settles the device: auto, gpu or emu."""
    if device not in ("auto", "gpu", "emu"):
        raise InputError(f"LAB_DEVICE is {device!r}: it must be auto, gpu or emu")
    toolchain = find_toolchain(workbook, runner)
    any_exercise = next(iter(workbook.rubric.exercises.values()))
    _make(runner, toolchain, _make_command(workbook, any_exercise, [workbook.device_program]))
    answer = runner.run(
        [workbook.device_program], 120, plain_environment() | {"LAB_DEVICE": device}
    )
    lines = json_lines(answer.output)
    if not answer.ok or not lines:
        raise MachineError(f"cannot use the device: {answer.tail()}")
    facts = lines[0]
    architecture = int(facts["compute"].replace(".", ""))
    found = Device(facts["device"], facts["name"], facts["peak_gb_per_s"], architecture)
    return Machine(workbook, runner, toolchain, found, None, facts["memory_bytes"], facts["uuid"])


def json_lines(text: str) -> list[dict[str, Any]]:
    """The objects among a judge's lines. A line cut short is as good as missing."""
    objects = []
    for line in text.split("\n"):
        with contextlib.suppress(ValueError):
            objects += [json.loads(line)] if line.startswith("{") else []
    return objects


def _make_command(
    workbook: Workbook, exercise: Exercise, arguments: Sequence[str | Path]
) -> list[str]:
    return [
        *("make", "--silent", "--no-print-directory", "--output-sync", f"-j{core_count()}"),
        *("-C", str(workbook.root / exercise.directory), f"BUILD={workbook.build}"),
        *map(str, arguments),
    ]


def _make(runner: Runner, toolchain: Toolchain, command: Sequence[str]) -> None:
    outcome = runner.run(command, _OWN_BUILD_SECONDS, toolchain.environment())
    if not outcome.ok:
        raise MachineError(f"the workbook's own code does not build:\n{outcome.tail()}")
