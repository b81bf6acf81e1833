"""Folders that are kept from run to run, up to a number, and shared between graders."""

import contextlib
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from ..sandbox.process import Runner, lock_if_free


@contextlib.contextmanager
def kept_folder(runner: Runner, folder: Path, most: int, *also_in: Path) -> Iterator[None]:
    """`folder` exists, and is the caller's alone, while this lasts.

    Its parent holds at most `most` folders, and more only while they are in use. The one that was
    used longest ago makes way, together with its namesakes in `also_in`.
    """
    folder.parent.mkdir(parents=True, exist_ok=True)
    with runner.lock(_lock_of(folder)):
        if not folder.exists():
            for old in _latest_first(folder.parent)[most - 1 :]:
                _remove_unless_in_use(old, also_in)
            folder.mkdir()
        os.utime(folder)
        yield


def _lock_of(folder: Path) -> Path:
    """Outside the folder, since whoever waits for a lock that is removed would get a stale one."""
    return folder.with_name(f"{folder.name}.lock")


def _latest_first(parent: Path) -> list[Path]:
    used = {}
    for entry in os.scandir(parent):
        with contextlib.suppress(FileNotFoundError):  # Another grader is making room too.
            if entry.is_dir():
                used[Path(entry)] = entry.stat().st_mtime
    return sorted(used, key=used.__getitem__, reverse=True)


def _remove_unless_in_use(folder: Path, also_in: tuple[Path, ...]) -> None:
    with lock_if_free(_lock_of(folder)) as is_free:
        if is_free:
            for parent in (*also_in, folder.parent):
                shutil.rmtree(parent / folder.name, ignore_errors=True)
