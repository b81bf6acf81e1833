"""Chooses the case that `make steps` shows."""

import math
import re
import shlex
from dataclasses import dataclass

from ..findings import Finding
from ..layout import Workbook
from ..rubric import Exercise
from ..score.scoring import Result

# As judge/group.c writes a replay on the emulator. A card's may be far too large for it.
_REPLAY = re.compile(r"(?:make debug && )?LAB_DEVICE=emu \./\S+(.*)")


@dataclass(frozen=True)
class Case:
    flags: tuple[str, ...]
    kind: str = ""  # Of the finding that it should show.


def failures_on_emulator(result: Result) -> list[Finding]:
    """The errors that a case shows, the most useful first."""
    return [f for f in result.findings if f.is_error and _REPLAY.fullmatch(f.replay)]


def _flags_of(finding: Finding) -> str:
    return _REPLAY.sub(r"\1", finding.replay)


def _size(finding: Finding) -> int:
    """Roughly its work: the product of its numbers, but for the seeds."""
    numbers = re.findall(r"(\d+)([kM]?)", re.sub(r"-S \d+", "", _flags_of(finding)))
    return math.prod(max(int(n), 1) * {"k": 10**3, "M": 10**6}.get(unit, 1) for n, unit in numbers)


def failing_case(result: Result) -> Case | None:
    """Of all the groups' cases with the finding that `make check` puts first, the smallest."""
    first = next(iter(failures_on_emulator(result)), None)
    if not first:
        return None
    alike = [
        finding
        for finding in result.evidence.all_findings()
        if (finding.kind, finding.places) == (first.kind, first.places)
        and finding.is_error
        and _REPLAY.fullmatch(finding.replay)
    ]
    return Case(tuple(shlex.split(_flags_of(min(alike, key=_size)))), first.kind)


def tiny_case(workbook: Workbook, exercise: Exercise) -> Case:
    """Its Makefile's STEPS_CASE, or else its PROFILE_CASE."""
    text = (workbook.root / exercise.directory / "Makefile").read_text(errors="replace")
    cases = dict(re.findall(r"^ *(\w+)_CASE[ \t]*[:?]*=([^#\n]*)", text, re.MULTILINE))
    return Case(tuple(shlex.split(cases.get("STEPS", cases.get("PROFILE", "")))))
