"""Which predictions a grade gets, and how they are gathered."""

import contextlib
import os
from dataclasses import dataclass, replace

from ...build.machine import Machine
from ...build.supplied import supplied_texts
from ...errors import InputError, MachineError
from ...layout import Job, Workbook
from ..evidence import Evidence, Predicted
from ..secret import checked_secret, key_for, new_secret
from .card import DEFAULT_CARD, open_card
from .rows import (
    as_evidence,
    budget_beside,
    each_row,
    forecast,
    reference_digest,
    reference_times,
    submission_program,
)

VARIABLE = "LAB_ESTIMATE"


@dataclass(frozen=True)
class Request:
    estimates: bool  # Without a GPU, predict even if the rubric does not count that.
    needs_lasting_key: bool  # The job's is new in each run, and a prediction must never change.
    is_cached: bool


def card_for_estimates() -> str:
    """For predictions that do not count. Empty if they are turned off."""
    name = os.environ.get(VARIABLE) or DEFAULT_CARD
    return "" if name == "off" else name


def lasting_secret(workbook: Workbook) -> str:
    path = workbook.build / "predictions/secret"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"secret.{new_secret()[:16]}")
        draft.touch(0o600)
        draft.write_text(new_secret())
        with contextlib.suppress(FileExistsError):  # Another grader was first.
            path.hardlink_to(draft)
        draft.unlink()
    return checked_secret(path.read_text(), str(path))


def add_predictions(machine: Machine, job: Job, evidence: Evidence, request: Request) -> None:
    """For code that has passed its checks. Only where they count can their failure fail a grade."""
    exercise = job.exercise
    named, has_gpu = exercise.speed_rule.predict, machine.device.is_gpu_for(exercise)
    rows, card = list(exercise.rows.values()), named or card_for_estimates()
    if not (named or has_gpu or request.estimates) or (has_gpu and job.in_place) or not card:
        return
    if has_gpu and not named:  # One row shows whether the card runs what the emulator did.
        rows = [rows[len(rows) // 2]]
    try:
        is_reference = evidence.source_hash == reference_digest(machine.workbook, exercise)
        if is_reference and not (named and not has_gpu):
            opened = open_card(machine, card)
            evidence.predictions = [
                Predicted(flags, opened.key, opened.label, "reference") for flags in rows
            ]
        else:
            evidence.predictions = _predict(machine, job, evidence, card, rows, request)
    except (InputError, MachineError, OSError) as error:
        if (named and not has_gpu) or machine.runner.stopping:
            raise MachineError(str(error)) from None
        evidence.unpredicted = str(error).partition("\n")[0].rstrip(":")


def _predict(
    machine: Machine, job: Job, evidence: Evidence, name: str, rows: list[str], request: Request
) -> list[Predicted]:
    exercise, card = job.exercise, open_card(machine, name)
    references = reference_times(machine, exercise, card, rows)
    if len(references) < len(set(rows)):
        raise MachineError(f"this checkout has no predictions of the references for {card.key}")
    if request.needs_lasting_key:
        job = replace(job, key=key_for(lasting_secret(machine.workbook), evidence.source_hash))
    supplied = supplied_texts(machine.workbook, exercise) if evidence.supplied else {}
    program = submission_program(machine, job, card, evidence.source_hash, supplied)
    program = replace(program, is_cached=request.is_cached and not supplied)

    def predict(flags: str) -> Predicted:
        budget = budget_beside(references[flags], exercise, card)
        own = forecast(machine, program, card, flags, budget)
        return as_evidence(flags, card, own, references[flags])

    return list(each_row(machine.runner, rows, predict).values())
