"""Writes for a person: colour where it is welcome, and findings as a compiler would."""

import contextlib
import os
import sys
import textwrap
import threading
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TextIO

from ..findings import Finding, one_per_bug
from ..rubric import Exercise
from ..score.evidence import Device

MAX_SHOWN_FINDINGS = 4
TICK_SECONDS = 1.0

_COLORS = {
    "pass": "1;32",
    "fail": "1;31",
    "error": "1;31",
    "warning": "1;35",
    "unchecked": "1;33",
    "todo": "1;33",
    "note": "1;36",
    "heading": "1",
}


class Terminal:
    """Paths of findings are shown from the current directory if `root` is given."""

    def __init__(self, stream: TextIO, root: Path | None = None) -> None:
        self._stream = stream
        self._root = root
        self._lock = threading.RLock()
        self._is_screen = stream.isatty() and os.environ.get("TERM") != "dumb"
        self._has_color = self._is_screen and not os.environ.get("NO_COLOR")
        self._status_ends: threading.Event | None = None  # While a status is shown.

    def paint(self, text: str, meaning: str) -> str:
        color = _COLORS.get(meaning)
        return f"\033[{color}m{text}\033[0m" if color and self._has_color else text

    def print(self, text: str = "") -> None:
        encoding = self._stream.encoding or "utf-8"
        self._write(text.encode(encoding, "replace").decode(encoding) + "\n", None)

    def show_status(self, text: str) -> None:
        """A line that counts its seconds until the next one replaces it. Logs are spared it."""
        if self._is_screen:
            ends = threading.Event()
            self._write(f"{text}...", ends)
            threading.Thread(target=self._count_seconds, args=(text, ends), daemon=True).start()

    def print_findings(self, findings: Iterable[Finding], directory: str) -> None:
        """The few that matter most, of the exercise in `directory`. Notes wait for errors to go."""
        bugs = one_per_bug(findings)
        if any(finding.is_error for finding in bugs):
            bugs = [finding for finding in bugs if finding.severity != "note"]
        last = None
        for finding in bugs[:MAX_SHOWN_FINDINGS]:
            if last and finding.is_error and finding.is_symptom and not last.is_symptom:
                self.print("\nMend the above first: what comes next may follow from it.")
            if last and _advice(finding) == _advice(last):
                self.print(self._format(replace(finding, fix="", replay=""), directory))
            else:
                self.print("\n" + self._format(finding, directory))
            last = finding
        if rest := bugs[MAX_SHOWN_FINDINGS:]:
            places = ", ".join(f"{f.kind} at {self._place(f.file, f.line)}" for f in rest[:6])
            self.print(f"\n{len(rest)} more, which may follow from those above: {places}")

    def heading(self, file: str, line: int, severity: str) -> str:
        return f"{self._place(file, line)}: {self.paint(f'{severity}:', severity)}"

    def _format(self, finding: Finding, directory: str) -> str:
        heading = self.heading(finding.file, finding.line, finding.severity)
        lines = [f"{heading} {finding.kind}: {finding.message}"]
        if finding.other_file:
            heading = self.heading(finding.other_file, finding.other_line, "note")
            lines.append(f"{heading} {finding.other_message}")
        way = os.path.relpath(self._root / directory) if self._root else "."
        replay = f"(cd {way} && {finding.replay})" if finding.replay and way != "." else None
        extras = [("", finding.detail), ("hint: ", finding.fix)]
        extras.append(("replay: ", replay or finding.replay))
        lines += [textwrap.indent(label + text.rstrip(), "    ") for label, text in extras if text]
        return "\n".join(lines)

    def _place(self, file: str, line: int) -> str:
        if self._root and not os.path.isabs(file):
            file = os.path.relpath(self._root / file)
        return f"{file}:{max(line, 1)}"

    def _count_seconds(self, text: str, ends: threading.Event) -> None:
        start = time.monotonic()
        with contextlib.suppress(OSError):  # The terminal has been closed.
            while not ends.wait(TICK_SECONDS) and threading.main_thread().is_alive():
                with self._lock:
                    if not ends.is_set():
                        self._write(f"{text}... ({time.monotonic() - start:.0f} s)", ends)

    def _write(self, text: str, status_ends: threading.Event | None) -> None:
        with self._lock:
            shown, self._status_ends = self._status_ends, status_ends
            if shown and shown is not status_ends:
                shown.set()
            self._stream.write(("\r\033[K" if shown else "") + text)
            self._stream.flush()


def _advice(finding: Finding) -> tuple[str, str, str]:
    return finding.kind, finding.fix, finding.replay


def describe_device(device: Device, exercises: Iterable[Exercise]) -> str:
    if not device.is_gpu:
        return f"Device: {device.name} (no GPU in use)"
    notes = [
        f"{exercise.name} needs compute capability {exercise.architecture / 10}, and this card has "
        f"{device.architecture / 10}, so it runs on the emulator alone"
        for exercise in exercises
        if device.is_too_old_for(exercise)
    ]
    return "\n".join([f"Device: {device.name}, after the emulator's checks", *notes])


def silence_output() -> None:
    """For when the reader has hung up, as `head` does: Python's last flush then cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
