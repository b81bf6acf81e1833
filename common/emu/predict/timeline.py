"""When each operation runs: the host issues work, and the device takes it in its streams' order."""

from __future__ import annotations

from dataclasses import dataclass, field

from emu.predict.card import Figures
from emu.predict.record import Operation
from emu.predict.results import Span

MIB = 1 << 20
POOLED_BYTES = MIB  # cudaMalloc serves up to this much from a page that several share.


@dataclass(frozen=True)
class KernelRun:
    name: str
    us: float
    share: float  # Of the card, which kernels in other streams cannot have meanwhile.


def between(size: float, small: tuple[float, float], large: tuple[float, float]) -> float:
    """On the line through two measured sizes and their times, and no less than the first."""
    slope = max(0, (large[1] - small[1]) / (large[0] - small[0]))
    return small[1] + slope * max(0, size - small[0])


def is_pooled(call: Operation) -> bool:
    return call.bytes <= POOLED_BYTES and "Host" not in call.name and "Managed" not in call.name


def memory_call_us(call: Operation, figures: Figures) -> float:
    """Half of what an allocation and its free take together, if that needs pages of its own."""
    if "Host" in call.name:
        small, large = (0, figures.pinning_us), (64 * MIB, figures.large_pinning_us)
    elif "Managed" in call.name:
        small, large = (0, figures.managed_us), (4 * MIB, figures.large_managed_us)
    else:
        small, large = (4 * MIB, figures.allocation_us), (256 * MIB, figures.large_allocation_us)
    return between(call.bytes, small, large) / 2


def wake_us(figures: Figures) -> float:
    """From a launch's call to its start, and from its end to the host's knowing."""
    return max(0, figures.round_trip_us - figures.launch_call_us - figures.launch_us)


def copy_us(copy: Operation, figures: Figures) -> float:
    fits = copy.bytes < figures.l2_usable_bytes / 2
    if copy.name == "fill":
        rate = figures.l2_write_bytes if fits else figures.dram_write_bytes
        return figures.small_fill_us + copy.bytes / rate
    if copy.name == "device to device":
        rate = figures.l2_write_bytes if fits else figures.dram_copy_bytes / 2
        return figures.launch_us + copy.bytes / rate
    if copy.name == "host to device":
        small = figures.small_upload_us
        rate = figures.pageable_upload_bytes if copy.pageable else figures.pinned_upload_bytes
    else:
        small = figures.small_download_us
        rate = figures.pageable_download_bytes if copy.pageable else figures.pinned_download_bytes
    fixed = small - figures.launch_call_us - wake_us(figures)
    return max(figures.small_fill_us, fixed) + copy.bytes / rate


@dataclass
class Timeline:
    figures: Figures
    host: float  # When the host is free. It starts before 0 if it has a head start.
    spans: list[Span] = field(default_factory=list)
    ends: dict[int, float] = field(default_factory=dict)  # By place in the record.
    recent: list[tuple[int, float]] = field(default_factory=list)  # When issued, and its end.
    settled: float = 0  # The end of all that is not recent.
    engines: dict[str, float] = field(default_factory=dict)  # When each is free.
    pooled: int = 0  # Small allocations that are live.

    def add_work(self, place: int, operation: Operation, kernel: KernelRun | None) -> None:
        remembered = 32  # As REMEMBERED_OPERATIONS in models/timing/state.h.
        self.host += self.figures.launch_call_us
        us = kernel.us if kernel else copy_us(operation, self.figures)
        engine = operation.name if "host" in operation.name else "multiprocessors"
        after = (end for issued, end in self.recent if issued not in operation.beside)
        start = max(self.host, self.settled, self.engines.get(engine, 0), *after)
        self.engines[engine] = start + us * (kernel.share if kernel else 1)
        self.ends[place] = start + us
        self.recent.append((operation.issued, start + us))
        if len(self.recent) > remembered:
            self.settled = max(self.settled, self.recent.pop(0)[1])
        if operation.pageable:
            self.host = start + us
        self.spans.append(
            Span(operation.kind, kernel.name if kernel else operation.name, start, us)
        )

    def wait(self, place: int) -> None:
        """The emulator runs work only when it is waited for, so that is what came before."""
        awaited = [at for at in self.ends if at < place]
        ready = [self.ends.pop(at) + wake_us(self.figures) for at in awaited]
        self.host = max([self.host + self.figures.idle_wait_us, *ready])

    def add_call(self, operation: Operation) -> None:
        """Small allocations share a page, which the first makes and the last frees."""
        us = memory_call_us(operation, self.figures)
        if is_pooled(operation):
            others = self.pooled - (operation.kind == "free")
            us = self.figures.small_allocation_us / 2 if others else us
            self.pooled = max(0, others + (operation.kind == "allocate"))
        self.spans.append(Span(operation.kind, operation.name, self.host, us))
        self.host += us


def timeline_of(
    operations: list[Operation], kernels: dict[int, KernelRun], figures: Figures, start_us: float
) -> Timeline:
    """`kernels` are by place in `operations`. At the end the host waits for everything."""
    timeline = Timeline(figures, start_us)
    on_device = ("launch", "copy")
    order = sorted(enumerate(operations), key=lambda at: (at[1].issued, at[1].kind in on_device))
    for place, operation in order:
        if operation.kind in on_device:
            timeline.add_work(place, operation, kernels.get(place))
        elif operation.kind == "wait":
            timeline.wait(place)
        else:
            timeline.add_call(operation)
    if timeline.ends:
        timeline.wait(len(operations))
    return timeline
