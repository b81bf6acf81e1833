"""The results file: points for a gradebook, and beside them all that is needed to score again."""

import contextlib
import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..build.machine import Machine
from ..documents import Table, read_json, reading
from ..errors import InputError
from ..rubric import Rubric
from ..score.attempt import Plan
from ..score.evidence import Device, parse_evidence
from ..score.scoring import Result, score
from .schema import FORMAT, RESULTS

MAX_REPORT_BYTES = 100_000_000


@dataclass(frozen=True)
class Conditions:
    """How a run was made."""

    graded_at: str
    submission: str
    seed: int
    toolkit: str
    sandboxed: bool


@dataclass(frozen=True)
class Report:
    device: Device
    conditions: Conditions
    rubric: Rubric
    results: Sequence[Result]


def make_report(machine: Machine, plan: Plan, results: Sequence[Result]) -> Report:
    conditions = Conditions(
        graded_at=datetime.now(UTC).isoformat(timespec="seconds"),
        submission=str((plan.submission or machine.workbook.root).resolve()),
        seed=plan.seed,
        toolkit=machine.toolchain.version,
        sandboxed=machine.sandbox is not None,
    )
    return Report(machine.device, conditions, machine.workbook.rubric, results)


def to_json(report: Report) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "device": report.device.kind,
        "card": {key: value for key, value in asdict(report.device).items() if key != "kind"},
        **asdict(report.conditions),
        "exercises": {result.exercise.name: _result_json(result) for result in report.results},
        "rubric": report.rubric.document,
    }


def write_report(report: Report, path: Path, extras: Mapping[str, Any] | None = None) -> None:
    """The file appears whole or not at all. A pipe or a device is simply written to."""
    text = json.dumps(to_json(report) | dict(extras or {}), indent=1) + "\n"
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            path.write_text(text)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.write_text(text)
            partial.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def read_results(path: Path) -> Table:
    document = read_json(path, MAX_REPORT_BYTES)
    RESULTS.validate(document, str(path))
    return document


def rescore(path: Path, rubric: Rubric, names: Sequence[str]) -> Report:
    """Scores a saved run by this rubric, as far as it covers those exercises."""
    return parse_report(read_results(path), rubric, names, str(path))


def parse_report(
    document: Table, rubric: Rubric, names: Sequence[str], source: str = "the results"
) -> Report:
    """For what `read_results` gave. `source` names it in errors."""
    with reading(source):
        card, saved = document["card"], document["exercises"]
        device = Device(
            document["device"], card["name"], card["peak_gb_per_s"], card.get("architecture", 0)
        )
        results = [
            score(parse_evidence(saved[exercise.name]["evidence"]), exercise, device)
            for exercise in rubric.select(names)
            if exercise.name in saved
        ]
        conditions = Conditions(*(document[field.name] for field in fields(Conditions)))
    if not results:
        raise InputError(f"{source}: exercises has no result for {', '.join(names)}")
    return Report(device, conditions, rubric, results)


def _rounded(points: float | None) -> float | None:
    return None if points is None else round(points, 4)


def _result_json(result: Result) -> dict[str, Any]:
    def part_json(part: Any) -> dict[str, Any]:
        return {
            key: _rounded(value) if key.endswith("points") else value
            for key, value in asdict(part).items()
        }

    return {
        "status": result.status,
        "points": _rounded(result.points),
        "max_points": result.exercise.max_points,
        "out_of": _rounded(result.out_of),
        "pending_points": _rounded(result.exercise.max_points - result.out_of),
        "extra_credit": _rounded(result.extra_credit),
        "findings": [asdict(finding) for finding in result.findings],
        "groups": [part_json(group) for group in result.groups],
        "rows": [part_json(row) for row in result.rows],
        "deductions": {kind: _rounded(points) for kind, points in result.deductions.items()},
        "speed_note": result.speed_note,
        "evidence": asdict(result.evidence),
    }
