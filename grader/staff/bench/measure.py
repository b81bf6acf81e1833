"""Builds the sides of one table of rows.toml, and times them."""

import secrets
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from workbook.build.compiler import build_solution
from workbook.build.machine import Machine, json_lines
from workbook.errors import MachineError
from workbook.rubric import MAX_SEED, Exercise
from workbook.sandbox.process import plain_environment

from .results import Row, Table

_SECONDS_PER_TABLE = 3600


def measure(machine: Machine, plan: Mapping[str, Any], rounds: int) -> Table:
    """The caller holds the GPU."""
    (exercise,) = machine.workbook.rubric.select([plan["exercise"]])
    rows = [Row(label, flags) for label, flags in plan["rows"].items()]
    table = Table(plan["title"], plan["clock"], plan.get("peer", ""), rows)

    machine.make(exercise, "judges")
    drivers = {
        "reference": build_solution(machine, exercise, "ref"),
        "tuned": build_solution(machine, exercise, "tuned"),
    }
    if table.peer and "script" not in plan:
        libraries = f"LINK_ALSO={plan.get('libraries', '')}"
        try:
            drivers["peer"] = build_solution(machine, exercise, "peer", libraries)
        except MachineError as error:
            table.notes.append(f"no peer, as it does not build against {table.peer}. {error}")

    _time_drivers(machine, exercise, drivers, table, rounds)
    if "script" in plan:
        _time_script(machine, Path(__file__).with_name(plan["script"]), table, rounds)
    if plan.get("ceiling", True):
        _time_copies(machine, table, rounds)
    return table


def _lines(machine: Machine, command: Sequence[str | Path], count: int) -> list[dict[str, Any]]:
    environment = plain_environment() | {
        "LAB_DEVICE": "gpu" if machine.device.is_gpu else "emu",
        "LAB_SEED": str(secrets.randbelow(MAX_SEED)),
        "LAB_TIME_LIMIT": "120",
        "LAB_ARTIFACTS": str(machine.workbook.build),
    }
    outcome = machine.runner.run(command, _SECONDS_PER_TABLE, environment)
    lines = json_lines(outcome.output)
    if len(lines) != count:
        raise MachineError(outcome.tail(3))
    return lines


def _time_drivers(
    machine: Machine, exercise: Exercise, drivers: Mapping[str, Path], table: Table, rounds: int
) -> None:
    command = [str(machine.workbook.judge(exercise, "stopwatch")), f"--rounds={rounds}"]
    command += [f"--driver={driver}" for driver in drivers.values()]
    command += ["--", *(f"{row.flags} --clock {table.clock}" for row in table.rows)]
    for row, line in zip(table.rows, _lines(machine, command, len(table.rows)), strict=True):
        row.least_bytes = line["bytes"]
        for side, timing in zip(drivers, line["sides"], strict=True):
            row.times_ms[side] = timing["ms"]
            if timing["status"] != "ok":
                reasons = [finding["message"] for finding in timing["findings"]]
                row.failures[side] = "; ".join(reasons) or timing["status"]


def _time_script(machine: Machine, script: Path, table: Table, rounds: int) -> None:
    """With the user's own Python, which is where a framework would be installed."""
    command = [shutil.which("python3") or "python3", str(script), str(rounds)]
    try:
        lines = _lines(machine, [*command, *(row.flags for row in table.rows)], len(table.rows))
    except MachineError as error:
        table.notes.append(f"no peer. {error}")
        return
    for row, line in zip(table.rows, lines, strict=True):
        row.times_ms["peer"] = line["ms"]


def _time_copies(machine: Machine, table: Table, rounds: int) -> None:
    command = [str(machine.workbook.build / "common/copy_ceiling"), table.clock, str(rounds)]
    command += [str(row.least_bytes) for row in table.rows]
    for row, line in zip(table.rows, _lines(machine, command, len(table.rows)), strict=True):
        row.times_ms["copy"] = line["ms"]
