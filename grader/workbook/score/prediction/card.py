"""The timing model, which is the workbook's and runs as a program of its own.

So a submission's PTX meets the model, ptxas and nvdisasm only inside the sandbox.
"""

import json
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...build.machine import Machine, json_lines
from ...documents import Table
from ...errors import InputError, MachineError
from ...rubric.model import card_key

DEFAULT_CARD = "h100"
CARDS = "common/emu/predict/cards"
SCRIPT = "common/harness/predict_records.py"

_BAD_CARD, _REFUSED = 2, 3  # The script's exit statuses.


class ModelError(Exception):
    """The model can make nothing of this program."""


@dataclass(frozen=True)
class Card:
    key: str  # Its file's name, less .json.
    label: str  # Says that times are predicted, for which card, and with what error.
    path: str
    digest: str  # Of the card and the model together.
    architecture: int  # That the emulator takes on.
    multiprocessors: int
    l2_bytes: int
    cycles_per_us: float
    launch_us: float
    bytes_per_us: float
    operations_per_us: float
    tensor_operations_per_us: float
    needs: list[str]  # The files and folders that the model reads.


def open_card(machine: Machine, name: str, directory: Path | None = None) -> Card:
    """One that is shipped, or a card file. A path starts at `directory`, or at the root."""
    root = machine.workbook.root
    command = [*_python(root), "card", str(machine.toolchain.nvcc), name]
    outcome = machine.runner.run(command, 60, directory=directory or root)
    if outcome.status == _BAD_CARD:
        raise InputError(outcome.tail(1))
    if not outcome.ok:
        raise MachineError(outcome.tail(1) or "the timing model could not be started")
    return Card(key=card_key(name), **json_lines(outcome.output)[0])


def predict_records(machine: Machine, card: Card, records: Sequence[Path]) -> list[Table]:
    """The model's prediction for each, with the keys of common/emu/predict/results.py."""
    workbook, limits = machine.workbook, machine.workbook.rubric.limits
    with tempfile.TemporaryDirectory(dir=workbook.build) as folder:
        answer = Path(folder, "predictions.json")
        shown = [Path(sys.base_prefix).resolve(), workbook.root / SCRIPT, *map(Path, card.needs)]
        sandbox = machine.sandbox
        command = [
            *(sandbox.for_tool([*shown, *records], Path(folder)) if sandbox else []),
            *(*_python(workbook.root), "times", machine.toolchain.nvcc, card.path, answer),
            *records,
        ]
        quota = replace(limits.quota, directories=(Path(folder),))
        outcome = machine.runner.run(command, limits.group_seconds, quota=quota)
        if outcome.status == _REFUSED or outcome.excess or outcome.timed_out:
            raise ModelError(outcome.tail(1) or "the model was stopped at the rubric's limits")
        if not outcome.ok:
            raise MachineError(f"the timing model failed:\n{outcome.tail()}")
        predictions: list[Table] = json.loads(answer.read_text())
    return predictions


def _python(root: Path) -> list[str | Path]:
    """Not that of a virtual environment, which the sandbox would have to show."""
    return [Path(sys.executable).resolve(), "-I", "-B", root / SCRIPT]
