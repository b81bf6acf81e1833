"""Reads a recording, and looks for the window that shows its first finding.

The recorded program wrote the file, so nothing in it is trusted: it names no file that is read,
and whatever has the wrong form is an error.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from emu.viewer import RecordingError
from emu.viewer.window import Window, just

Record = list[Any]  # page/records.js has the types.

STEP_RECORDS = ("step", "barrier", "copy", "fill")
WARP_SIZE = 32
_MAX_BYTES = 8 << 20  # Twice what the recorder means to write.
_SEVERITIES = ("error", "warning", "note")

# As emu_describe_thread writes it.
_THREAD = re.compile(r"thread (\d+|\([\d,]+\)) of block (\d+|\([\d,]+\))")


@dataclass(frozen=True)
class Party:
    """A thread that a finding names. For a wrong cell, the first of the warp that wrote it."""

    block: int
    thread: int


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: str
    place: int
    message: str
    other_place: int
    other_message: str
    fix: str
    detail: str
    launch: int  # 0 if it belongs to none.
    step: int  # Of the window; -1 if that is not known.
    parties: tuple[Party, ...] = ()
    cell: tuple[int, int] | None = None  # The array and the offset of a wrong answer.


@dataclass(frozen=True)
class Recording:
    window: Window
    records: list[Record]

    def of_kind(self, *kinds: str) -> Iterator[Record]:
        return (record for record in self.records if record[0] in kinds)

    @cached_property
    def step_count(self) -> int:
        return sum(1 for _ in self.of_kind(*STEP_RECORDS))

    @property
    def is_cut(self) -> bool:
        """Whether the window has more steps than there was room for."""
        return any(record[3] for record in self.of_kind("totals"))

    @cached_property
    def findings(self) -> list[Finding]:
        """The gravest first, and otherwise as they came: a wrong answer follows its causes."""
        launches = {record[1]: record for record in self.of_kind("launch")}
        findings, wrong = [], None
        for record in self.of_kind("wrong", "finding"):
            if record[0] == "wrong":
                wrong = wrong or record
                continue
            finding = Finding(*record[1:])
            if finding.kind == "wrong-answer" and wrong:
                findings.append(_at_wrong_cell(finding, wrong))
                wrong = None
            else:
                findings.append(_with_parties(finding, launches.get(finding.launch)))
        return sorted(findings, key=lambda finding: _SEVERITIES.index(finding.severity))

    def has_block(self, launch: int, block: int) -> bool:
        return any(record[1:3] == [launch, block] for record in self.of_kind("block"))

    def reaches(self, finding: Finding) -> bool:
        return 0 <= finding.step - self.window.first_step < self.step_count


def _at_wrong_cell(finding: Finding, wrong: Record) -> Finding:
    _, array, offset, launch, block, warp, step = wrong
    parties = (Party(int(block), int(warp) * WARP_SIZE),) if launch else ()
    return replace(finding, launch=launch, step=step, parties=parties, cell=(array, offset))


def _index(text: str, size: list[int]) -> int:
    x, y, z = [*map(int, text.strip("()").split(",")), 0, 0][:3]
    return x + size[0] * (y + size[1] * z)


def _with_parties(finding: Finding, launch: Record | None) -> Finding:
    if not launch:
        return finding
    named = _THREAD.findall(f"{finding.message} {finding.other_message}")[:2]
    parties = (Party(_index(block, launch[3]), _index(one, launch[4])) for one, block in named)
    return replace(finding, parties=tuple(parties))


def read_recording(path: Path, window: Window) -> Recording:
    """A program that was killed leaves its last line unfinished, and that one is dropped."""
    with path.open("rb") as file:
        lines = file.read(_MAX_BYTES).decode(errors="replace").split("\n")[:-1]
    try:
        recording = Recording(window, json.loads(f"[{','.join(lines)}]"))
        _ = recording.is_cut, [recording.reaches(f) and int(f.launch) for f in recording.findings]
    except (ValueError, TypeError, LookupError, RecursionError) as error:
        raise RecordingError(f"the program has damaged its own recording ({error})") from None
    return recording


def _narrower(recording: Recording) -> Window | None:
    """The next window to try: the finding's blocks, then its warps, then the steps before it."""
    window = recording.window
    finding = next((f for f in recording.findings if f.parties), None)
    if not recording.is_cut:
        return None
    if not finding:
        return None if window else Window(blocks=just(0))
    if finding.kind == "timeout" and recording.has_block(finding.launch, finding.parties[0].block):
        return None  # The first laps of its loop say as much as the last.
    if not window:
        return Window(just(finding.launch), just(*(party.block for party in finding.parties)))
    if recording.reaches(finding):
        return None
    if not window.warps:
        return replace(window, warps=just(*(p.thread // WARP_SIZE for p in finding.parties)))
    if finding.step < 0:
        return None
    return replace(window, first_step=max(finding.step - recording.step_count * 3 // 4, 0))


def record(run: Callable[[Window], Recording], named: Window) -> Recording:
    """Runs the program once if the user names a window or all fits, and otherwise up to 5 times."""
    recording = run(named)
    for _ in range(0 if named else 4):
        window = _narrower(recording)
        if window is None or window == recording.window:
            break
        recording = run(window)
    return recording
