"""Runs other programs so that none can hang, flood or outlive the grader."""

import contextlib
import fcntl
import os
import select
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from ..errors import MachineError
from ..findings import printable
from .capacity import core_count
from .clock import OwnClock
from .process_tree import ended_on_exit
from .quota import Quota

KEPT_BYTES = 1 << 20  # Of each end of a program's output.
_POLL_SECONDS = 0.1
_HELD_FACTOR = 4  # A program that is held up for this many times its limit is given up.

# What the compilers and the CUDA driver need. The rest may hold secrets, or steer the judges.
_PASSED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CPATH", "CC", "CXX", "TMPDIR")
_PASSED_PREFIXES = ("CUDA_", "NVIDIA_", "NVCC", "PKG_CONFIG")


@dataclass(frozen=True)
class Outcome:
    status: int
    output: str  # Both streams together, with the middle cut out if it is long.
    timed_out: bool
    excess: str = ""  # What it was stopped for using, as "more than ...".

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.timed_out and not self.excess

    def tail(self, lines: int = 12) -> str:
        return "\n".join(line[:300] for line in self.output.strip().splitlines()[-lines:])


def plain_environment() -> dict[str, str]:
    """The environment for any program that may run a student's code."""
    return {
        name: os.environ[name]
        for name in os.environ
        if name in _PASSED_VARIABLES or name.startswith(_PASSED_PREFIXES)
    }


class Runner:
    """Runs programs for many threads, at most one per core at a time."""

    def __init__(self) -> None:
        self._cores = threading.Semaphore(core_count())
        self._stopping = threading.Event()

    def stop(self) -> None:
        """Kills whatever is running, and fails every later call."""
        self._stopping.set()

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    def run(
        self,
        command: Sequence[str | Path],
        seconds: float,
        environment: Mapping[str, str] | None = None,
        directory: Path | None = None,
        *,
        quota: Quota | None = None,
        urgent: bool = False,
    ) -> Outcome:
        """`seconds` are of the program's own time: see clock.py. One held up for long is an error.

        An urgent program does not wait for a core: its caller holds something scarcer.
        """
        with contextlib.nullcontext() if urgent else self._cores:
            self._raise_if_stopping()
            try:
                child = subprocess.Popen(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    env=plain_environment() if environment is None else environment,
                    cwd=directory,
                    start_new_session=True,
                )
            except OSError as error:
                raise MachineError(f"cannot run {command[0]}: {error.strerror}") from None
            with child, ended_on_exit(child.pid):
                assert child.stdout
                output, timed_out, excess = self._read(child.pid, child.stdout, seconds, quota)
            return Outcome(child.returncode, output, timed_out, excess)

    def output_of(self, command: Sequence[str | Path], seconds: float = 120) -> str:
        """For the machine's own tools, whose failure is the machine's."""
        outcome = self.run(command, seconds)
        if not outcome.ok:
            raise MachineError(f"{Path(command[0]).name} failed: {outcome.tail() or 'no output'}")
        return outcome.output

    @contextlib.contextmanager
    def lock(self, path: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Keeps out other threads, processes and users. It dies with the process."""
        descriptor = _open_lock(path)
        try:
            if not _try_lock(descriptor):
                on_wait()
                while not _try_lock(descriptor):
                    self._raise_if_stopping()
                    time.sleep(_POLL_SECONDS)
            yield
        finally:
            os.close(descriptor)

    def _raise_if_stopping(self) -> None:
        if self.stopping:
            raise MachineError("grading was interrupted")

    def _read(
        self, pid: int, pipe: IO[bytes], seconds: float, quota: Quota | None
    ) -> tuple[str, bool, str]:
        """Reads until the child has exited, which leaves it unreaped so that its id stays ours."""
        clock, excess = OwnClock(pid), ""
        kept, cut, open_pipes = bytearray(), False, [pipe]
        while not (timed_out := clock.own_seconds > seconds) and not excess:
            self._raise_if_stopping()
            if clock.tick() and quota:
                excess = quota.excess(pid)
            if clock.held_seconds > _HELD_FACTOR * seconds:
                raise MachineError(
                    f"a program was kept from running for {_HELD_FACTOR * seconds:g} s"
                )
            exited = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            pause = 0 if exited else _POLL_SECONDS if open_pipes else 0.002
            if select.select(open_pipes, [], [], pause)[0]:
                chunk = os.read(pipe.fileno(), KEPT_BYTES)
                kept += chunk
                open_pipes = open_pipes if chunk else []
            if len(kept) > 3 * KEPT_BYTES:
                del kept[KEPT_BYTES:-KEPT_BYTES]
                cut = True
            if exited:
                break
        if cut:
            kept[KEPT_BYTES:-KEPT_BYTES] = b"\n[output cut]\n"
        return printable(kept.decode(errors="replace")), timed_out, excess


@contextlib.contextmanager
def lock_if_free(path: Path) -> Iterator[bool]:
    """As Runner.lock, but it never waits. Gives whether the caller has the lock."""
    descriptor = _open_lock(path)
    try:
        yield _try_lock(descriptor)
    finally:
        os.close(descriptor)


def _open_lock(path: Path) -> int:
    # Linux may refuse O_CREAT on another user's file in /tmp, even one that exists.
    try:
        if not path.exists():
            with contextlib.suppress(FileExistsError):
                path.touch(exist_ok=False)
                path.chmod(0o666)
        return os.open(path, os.O_RDWR | os.O_NOFOLLOW)
    except OSError as error:
        raise MachineError(f"cannot open the lock {path}: {error.strerror}") from None


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
