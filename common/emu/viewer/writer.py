"""Puts a recording, its sources and the script into one file that needs nothing else."""

from __future__ import annotations

import base64
import hashlib
import json
import os
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from emu.viewer import RecordingError
from emu.viewer.recording import STEP_RECORDS, Record, Recording

PARTS = Path(__file__).resolve().parent / "page"
MAX_PAGE_BYTES = 5_000_000
MAX_SOURCE_BYTES = 600_000  # Of all the files together, as the page holds them.
_MARK = b'<meta name="generator" content="CUDA lab workbook: stepping view">'


@dataclass(frozen=True)
class Source:
    name: str
    text: str | None = None  # None if it is not shown.


@dataclass(frozen=True)
class Context:
    title: str
    command: str  # That makes this page, without the options of a window.
    source_of: Callable[[str], Source]  # Takes a path that the recording names.
    is_make: bool = False  # Options are spelled LAUNCH=2, and not --launch 2.
    notes: tuple[str, ...] = ()


def read_source(path: Path, name: str) -> Source:
    try:
        if path.is_file() and path.stat().st_size <= MAX_SOURCE_BYTES:
            return Source(name, path.read_text("utf-8-sig", errors="replace"))
    except OSError:
        pass
    return Source(name)


def refusal_of(path: Path) -> str:
    """Why a page must not be written there; empty if it may. Asked before any work is done."""
    if path.suffix.lower() not in (".html", ".htm"):
        return f"{path} does not end in .html: name the page to write"
    if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
        return f"cannot write a file at {path}"
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as file:
            if _MARK not in file.read(4096):
                return f"{path} is some other page: remove it, or name a new file"
    return ""


def _json(value: object) -> str:
    """ASCII, and with no `<`, so that no text can end the element that holds it."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _sources(recording: Recording, context: Context) -> list[Source]:
    sources, room = [], MAX_SOURCE_BYTES
    for record in recording.of_kind("file"):
        path = str(record[1])
        source = Source(os.path.basename(path)) if record[2] else context.source_of(path)
        size = len(_json(source.text))
        sources.append(source if size <= room else Source(source.name))
        room -= size if size <= room else 0
    return sources


def _data(recording: Recording, context: Context, records: list[Record]) -> str:
    totals = next(recording.of_kind("totals"), None)
    return _json(
        {
            "title": context.title,
            "command": context.command,
            "isMake": context.is_make,
            "notes": context.notes,
            "window": asdict(recording.window),
            "totals": totals and {"launches": totals[1], "blocks": totals[2]},
            "isCut": recording.is_cut or len(records) < len(recording.records),
            "files": [asdict(source) for source in _sources(recording, context)],
            "findings": [asdict(finding) for finding in recording.findings],
            "records": [r for r in records if r[0] not in ("file", "finding", "wrong", "totals")],
        }
    )


def _without_last_steps(records: list[Record]) -> list[Record]:
    """Drops about a tenth. Declarations stay, since findings refer to them."""
    ends = [i for i, record in enumerate(records) if record[0] in STEP_RECORDS]
    if not ends:
        raise RecordingError("even the recording's first step is too large for a page")
    kept = len(ends) * 9 // 10
    end = ends[kept - 1] + 1 if kept else 0
    declarations = ("place", "variable", "array", "cells", "launch")
    return records[:end] + [record for record in records[end:] if record[0] in declarations]


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _frame() -> str:
    """An import map holds each module as it is, so the script has no build step."""
    modules = {
        f"steps/{path.name}": "data:text/javascript;base64,"
        + base64.b64encode(path.read_bytes()).decode()
        for path in sorted(PARTS.glob("*.js"))
    }
    parts = {
        "style": (PARTS / "page.css").read_text("utf-8"),
        "modules": _json({"imports": modules}),
        "start": 'import "steps/main.js";',
    }
    parts["policy"] = (
        f"default-src 'none'; style-src {_hash(parts['style'])}; base-uri 'none'; "
        f"form-action 'none'; script-src data: {_hash(parts['modules'])} {_hash(parts['start'])}"
    )
    template = (PARTS / "page.html").read_text("utf-8")
    return re.sub(r"@(style|modules|start|policy)@", lambda match: parts[match[1]], template)


def write_page(path: Path, recording: Recording, context: Context) -> str:
    """Returns a sentence for the terminal on what the page holds."""
    before, after = _frame().encode().split(b"@data@")
    records = recording.records
    while len(data := _data(recording, context, records)) + len(before + after) > MAX_PAGE_BYTES:
        records = _without_last_steps(records)
    path.write_bytes(before + data.encode() + after)
    if not any(record[0] == "step" for record in records):
        return "No kernel ran in that window." if recording.window else "No kernel ran."
    if recording.window or recording.is_cut or records is not recording.records:
        return "It holds a part of the run, and says which."
    return "It holds the whole run."
