"""Finds all that a program has started, and ends it, even if the grader itself is killed.

A grader's locks die with it, so a suite that ran on would disturb the next one's timing. This file
therefore has a watcher, which hears of each program as it starts and ends. If any is left when the
grader's end of the pipe closes, the watcher runs this file alone to kill them.
"""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator

MOST_THREADS = 1000  # That are sought out one by one.
_starting = threading.Lock()

# Not Python, which would cost every command a second start.
_WATCHER = """
left=$(command -p awk '$1 > 0 { up[$1] } $1 < 0 { delete up[-$1] }
    END { for (pid in up) print pid }')
[ -z "$left" ] || exec "$@" $left
"""


def process_tree(pid: int, most_threads: int) -> tuple[list[int], int]:
    """The processes, elders first, and how many threads they have. It stops past `most_threads`."""
    pids, threads = [pid], 0
    for parent in pids:
        with contextlib.suppress(OSError):
            tasks = os.listdir(f"/proc/{parent}/task")
            threads += len(tasks)
            if threads > most_threads:
                break
            for task in tasks:
                pids += map(int, read_proc(f"/proc/{parent}/task/{task}/children").split())
    return pids, threads


def read_proc(path: str) -> str:
    """Empty if the process has gone."""
    try:
        with open(path, errors="replace") as file:
            return file.read()
    except OSError:
        return ""


@contextlib.contextmanager
def ended_on_exit(pid: int) -> Iterator[None]:
    """For the leader of a session, which the caller reaps only afterwards."""
    try:
        _tell(pid)
        yield
    finally:
        _kill_all(pid)
        _tell(-pid)


@functools.cache
def _watcher() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHER, "watcher", sys.executable, "-IS", __file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
    )


def _tell(number: int) -> None:
    """Grading goes on without a watcher if need be."""
    with _starting, contextlib.suppress(OSError):
        pipe = _watcher().stdin
        assert pipe
        os.write(pipe.fileno(), b"%d\n" % number)


def _kill_all(pid: int) -> None:
    """Drivers have process groups of their own. A sandbox ends whole with its first process."""
    for member in process_tree(pid, MOST_THREADS)[0]:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(member, signal.SIGKILL)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)


if __name__ == "__main__":
    for word in sys.argv[1:]:
        _kill_all(int(word))
