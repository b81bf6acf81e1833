"""Predicts a program's timed rows, each beside the reference's."""

import contextlib
import json
import math
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from ...build.compiler import build_solution, compile_for_architecture
from ...build.inspection import inspect_build
from ...build.machine import Machine
from ...build.sources import read_sources
from ...documents import INTEGER, Schema, Table, number, read_json, table, table_of
from ...errors import MachineError
from ...findings import Finding
from ...layout import Job, Workbook
from ...rubric import Exercise
from ...sandbox.capacity import core_count
from ...sandbox.process import Runner
from ..evidence import Predicted
from ..speed import full_points_ms
from .card import Card, ModelError, predict_records
from .runs import Budget, Program, Run, run_row, write_whole

SHIPPED_FORMAT = 1
_MOST_SHIPPED_BYTES = 1_000_000
_SHIPPED = Schema(
    table({"format": INTEGER, "cards": table_of(table_of(number(1e-9, 1e9)))}),
    formats=(SHIPPED_FORMAT,),
)

# A run is stopped at this many times the zero-point time. The assembler may halve the instructions,
# and a card take launches sooner than the model says.
_FAR_PAST = 2
_FLOOR_SHARE = 0.75  # As for a measured time.
_HOST_MS_PER_BYTE = 1e-6  # What the host may spend on data that it reads or makes.
_MOST_COPY_START_US = 10

_UNSOUND = {
    "too costly": "it is too much work to emulate, even at a smaller size",
    "depended": "its launches depend on each other in a way that no sample shows",
    "stray": "it launches kernels while none of its functions is being called",
    "timeout": "it did not finish",
}

Result = TypeVar("Result")


class UnfitError(Exception):
    """The program cannot be built for the card."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings[0].message)


@dataclass(frozen=True)
class Forecast:
    """One row of one program."""

    status: str  # As in Predicted.
    ms: float = 0.0
    how: str = ""  # What was done in place of a whole run; or why there is no time.
    findings: tuple[Finding, ...] = ()
    floor_ms: float = 0.0  # At the card's peak rates, from a cold cache.
    impossible_ms: float = 0.0
    host_ms: float = 0.0
    overstated_ms: float = 0.0
    calls: tuple[Table, ...] = ()  # The model's word on each timed call, at the size that ran.


def rows_of(exercise: Exercise) -> dict[str, str]:
    """The rubric's; or else the driver's own default for a card."""
    return exercise.rows or {"default": ""}


def each_row(
    runner: Runner, rows: Sequence[str], work: Callable[[str], Result]
) -> dict[str, Result]:
    """By flags. The last rows tend to take longest, so they start first."""
    waiting = list(dict.fromkeys(reversed(rows)))
    pool = ThreadPoolExecutor(core_count())
    try:
        done = dict(zip(waiting, pool.map(work, waiting), strict=True))
    except KeyboardInterrupt:
        runner.stop()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return {flags: done[flags] for flags in rows}


def submission_program(
    machine: Machine, job: Job, card: Card, digest: str, supplied: Mapping[str, str]
) -> Program:
    """For a job whose graded files are in its tree, and have passed their checks."""

    def build() -> Job:
        built, findings = compile_for_architecture(machine, job, supplied, card.architecture)
        exercise = replace(job.exercise, borrowed_files=()) if supplied else job.exercise
        texts = read_sources(job.tree, exercise, machine.workbook.rubric.limits.source_bytes).texts
        if findings := findings or inspect_build(machine, built, texts):
            raise UnfitError(findings)
        return built

    return Program(job, digest + repr(sorted(supplied.items())), build)


def forecast(
    machine: Machine, program: Program, card: Card, flags: str, budget: Budget
) -> Forecast:
    if program.job.exercise.architecture > card.architecture:
        return Forecast("unsound", how="the card is older than the exercise needs")
    try:
        with run_row(machine, program, card, flags, budget) as run:
            return forecast_of(machine, program.job.exercise, card, run)
    except UnfitError as error:
        return Forecast("unsound", how=f"it does not build for the card: {error}")


def budget_beside(reference_ms: float, exercise: Exercise, card: Card) -> Budget:
    rule = exercise.speed_rule
    far_us = 1000 * _FAR_PAST * rule.zero_at * full_points_ms(rule, reference_ms)
    return Budget(
        most_cycles=math.ceil(far_us * card.cycles_per_us),
        most_operations=math.ceil(far_us / card.launch_us),
    )


def as_evidence(flags: str, card: Card, own: Forecast, reference_ms: float) -> Predicted:
    return Predicted(
        *(flags, card.key, card.label, own.status, own.ms, reference_ms),
        *(own.impossible_ms, own.host_ms, own.how, own.findings, own.overstated_ms),
    )


# --- From a run to a time ---


def forecast_of(machine: Machine, exercise: Exercise, card: Card, run: Run) -> Forecast:
    line = run.line
    peak = card.tensor_operations_per_us if line["has_halves"] else card.operations_per_us
    floor_us = max(line["bytes"] / card.bytes_per_us, line["operations"] / peak)
    known = Forecast("unsound", floor_ms=floor_us / 1000)
    if run.status == "far past":
        cycles = line["scale"] * line["least_cycles"]
        least_us = max(cycles / card.cycles_per_us, line["operations_issued"] * card.launch_us)
        how = "stopped early, being far past the time at which points end"
        return replace(known, status="far past", ms=least_us / _FAR_PAST / 1000, how=how)
    # An error that costs only a share of the exercise leaves a card's times standing too.
    errors = [one for one in run.findings if one.is_error]
    if run.status == "ok":
        errors = [one for one in errors if not isinstance(exercise.costs.get(one.kind), float)]
    if errors or run.status != "ok":
        return _failed(known, run.status, errors)
    try:
        calls = _modelled(machine, card, run)
    except ModelError as error:
        return replace(known, how=str(error))
    # The cache may hold a part of the input before the call, and of the output after it.
    moved = 0 if line["may_move_less"] else line["bytes"] - 2 * card.l2_bytes
    least_us = max(moved / card.bytes_per_us, line["operations"] / card.tensor_operations_per_us)
    host_bytes = 0 if line["has_host_data"] else line["host_bytes"] * line["scale"]
    ms = sum(_call_us(call, line["clock"], line["scale"]) for call in calls) / 1000
    return replace(
        known,
        status="ok",
        ms=ms,
        overstated_ms=(line["scale"] - 1) * _unsteady_us(calls) / 1000,
        how=_shortcut(line),
        impossible_ms=_FLOOR_SHARE * least_us / 1000,
        host_ms=_HOST_MS_PER_BYTE * host_bytes,
        calls=tuple(calls),
    )


def _failed(known: Forecast, status: str, errors: Sequence[Finding]) -> Forecast:
    if status in ("ok", "wrong", "crash") and not any(map(_is_emulators_limit, errors)):
        findings = tuple(replace(finding, replay="make predict") for finding in errors)
        status = "crash" if status == "crash" else "wrong"
        return replace(known, status=status, findings=findings, how="it fails at this size")
    return replace(known, how=_UNSOUND.get(status, errors[0].message if errors else status))


def _is_emulators_limit(finding: Finding) -> bool:
    """A card has more memory, and applies no rule on the host's work at this size."""
    is_out_of_memory = "cudaErrorMemoryAllocation" in finding.message
    return is_out_of_memory or finding.kind in ("not-allowed", "unsupported")


def _modelled(machine: Machine, card: Card, run: Run) -> list[Table]:
    saved = run.folder / f"times-{card.digest[:32]}.json"
    if not saved.exists():
        write_whole(saved, predict_records(machine, card, run.records))
    text = saved.read_text()
    for top in (run.line["tree"], machine.workbook.root):
        text = text.replace(f"{top}/", "")
    calls: list[Table] = json.loads(text)
    return calls


def _call_us(call: Table, clock: str, scale: float) -> float:
    """What the device does grows with the size. The waits and allocations around it do not."""
    kernels_us = sum(kernel["us"] for kernel in call["kernels"])
    if clock == "kernels":
        return float(scale * kernels_us)
    whole_us = call["host_us"] if clock == "host" else call["device_us"]
    return float(whole_us + (scale - 1) * (kernels_us + call["copies_us"]))


def _unsteady_us(calls: Sequence[Table]) -> float:
    """Starts, tails and idle multiprocessors. These grow with the size if each block's work does,
    but not if the grid does, and one size cannot tell which."""
    kernels_us = sum(one["us"] - one["steady_us"] for call in calls for one in call["kernels"])
    copies = [span["us"] for call in calls for span in call["timeline"] if span["kind"] == "copy"]
    return float(kernels_us + sum(min(us, _MOST_COPY_START_US) for us in copies))


def _shortcut(line: Table) -> str:
    if line["scale"] > 1:
        return f"scaled up {line['scale']:.0f} times from {line['ran']}"
    if line["grid_blocks"]:
        return f"from {line['blocks_run']:,} of {line['grid_blocks']:,} blocks"
    return ""


# --- The reference ---


def shipped_path(root: Path, exercise: Exercise) -> Path:
    return root / "grader/references" / f"{exercise.program}.predicted.json"


def reference_digest(workbook: Workbook, exercise: Exercise) -> str:
    """Of the reference's graded files; empty in a release, where the shipped times stand in."""
    sources = read_sources(workbook.solutions, exercise, workbook.rubric.limits.source_bytes)
    is_whole = not (sources.findings or shipped_path(workbook.root, exercise).exists())
    return sources.digest() if is_whole else ""


def reference_times(
    machine: Machine, exercise: Exercise, card: Card, rows: Sequence[str]
) -> dict[str, float]:
    """Milliseconds by flags. A release has only the cards and rows that it was made with."""
    workbook = machine.workbook
    if not reference_digest(workbook, exercise):
        path = shipped_path(workbook.root, exercise)
        if not path.exists():
            return {}
        shipped = read_json(path, _MOST_SHIPPED_BYTES)
        _SHIPPED.validate(shipped, str(path))
        times = shipped["cards"].get(card.key, {})
        return {flags: times[flags] for flags in rows if flags in times}
    machine = replace(machine, sandbox=None)  # It is the workbook's own code.
    with reference_program(machine, exercise, card) as program:
        forecasts = each_row(
            machine.runner, rows, lambda flags: forecast(machine, program, card, flags, Budget())
        )
    for flags, one in forecasts.items():
        if one.status != "ok":
            why = "; ".join([one.how, *(finding.message for finding in one.findings)])
            raise MachineError(f"the reference could not be predicted at {flags!r}: {why}")
    return {flags: one.ms for flags, one in forecasts.items()}


@contextlib.contextmanager
def reference_program(machine: Machine, exercise: Exercise, card: Card) -> Iterator[Program]:
    """On the public values, so that one prediction serves for every submission."""
    workbook = machine.workbook
    with tempfile.TemporaryDirectory(dir=workbook.build) as folder:
        job = Job(workbook, exercise, workbook.solutions, Path(), Path(folder), Path(folder))

        def build() -> Job:
            driver = build_solution(machine, exercise, "ref", emulate=card.architecture)
            return replace(job, output=driver.parents[len(Path(exercise.directory).parts)])

        yield Program(job, reference_digest(workbook, exercise) + "[]", build)
