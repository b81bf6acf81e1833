"""emurun --steps: runs a build again, recording, and writes the page."""

from __future__ import annotations

import argparse
import os
import shlex
from collections.abc import Callable
from pathlib import Path

from emu.launcher.build import Program
from emu.launcher.progress import waiting
from emu.viewer.recording import Recording, read_recording, record
from emu.viewer.window import Window, window_of
from emu.viewer.writer import Context, Source, read_source, write_page


def _source_of(path: str) -> Source:
    near = os.path.relpath(path)
    return read_source(Path(path), os.path.basename(path) if near.startswith("..") else near)


def _command(options: argparse.Namespace) -> str:
    """As typed, but for the window and the program's arguments."""
    words, kept = iter(options.words), ["emurun"]
    for word in words:
        if word.split("=")[0] not in ("--launch", "--block", "--warp", "--skip"):
            kept.append(word)
        elif "=" not in word:
            next(words)
    return shlex.join(kept)


def write_steps(program: Program, options: argparse.Namespace, run: Callable[..., object]) -> str:
    """`run` takes the program, and `extra` settings. Returns what to tell the user."""
    path = program.path.parent / "recording"

    def run_with(window: Window) -> Recording:
        path.write_bytes(b"")
        run(program, extra={"EMU_STEPS": str(path), "EMU_STEPS_WINDOW": window.setting})
        return read_recording(path, window)

    with waiting("recording"):
        recording = record(run_with, window_of(options))
    title = shlex.join([options.sources[0].name, *options.arguments])
    holds = write_page(options.steps, recording, Context(title, _command(options), _source_of))
    return (
        f"wrote {options.steps}. {holds} Open it in a browser: {options.steps.resolve().as_uri()}"
    )
