"""How many programs this machine can run side by side, or its container, if that is less."""

import functools
import math
import os
from collections.abc import Iterator
from pathlib import Path

from .process_tree import read_proc

# With the grader's own share. handouts/performance.md has what compilers and drivers take.
BYTES_PER_PROGRAM = 600 << 20


@functools.cache
def core_count() -> int:
    """At least 1. A container sees all the host's cores, though it may have half of one."""
    allowed = cgroup_cores(Path("/sys/fs/cgroup"), read_proc("/proc/self/cgroup"))
    return max(int(min(len(os.sched_getaffinity(0)), allowed)), 1)


def room_for(bytes_each: int) -> int:
    """The same, for programs that take more memory than most."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
    allowed = cgroup_cores(Path("/sys/fs/cgroup"), read_proc("/proc/self/cgroup"), bytes_each)
    return max(int(min(core_count(), memory // bytes_each, allowed)), 1)


def cgroup_cores(mount: Path, membership: str, bytes_each: int = BYTES_PER_PROGRAM) -> float:
    """What the processor and memory limits allow, in either version of cgroups."""
    allowed = [math.inf]
    for group in _groups(mount, membership):
        shares = _numbers(group, "cpu.max") or _numbers(
            group, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        allowed += [math.ceil(shares[0] / shares[1])] if shares else []
        for name in ("memory.max", "memory.limit_in_bytes"):
            allowed += [limit // bytes_each for limit in _numbers(group, name)]
    return min(allowed)


def _groups(mount: Path, membership: str) -> Iterator[Path]:
    """Its own and those above, whose limits bind it too. In a container, its own is the top."""
    for line in membership.splitlines():
        _, controllers, name = line.split(":", 2)
        own = Path(name.lstrip("/"))
        yield from (mount / controllers / group for group in (own, *own.parents))


def _numbers(group: Path, *names: str) -> list[int]:
    """Empty where there is no limit, which is written as `max` or -1."""
    words = " ".join(read_proc(str(group / name)) for name in names).split()
    return list(map(int, words)) if all(map(str.isdigit, words)) else []
