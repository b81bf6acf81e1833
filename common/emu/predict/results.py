"""What a prediction says. Every time is in microseconds."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Advice:
    cause: str  # One word, such as "uncoalesced".
    text: str  # "each warp touches 32 sectors where 4 would do"
    saving_us: float  # Of the kernel's time, if this alone were fixed.


@dataclass(frozen=True)
class LineCost:
    file: str
    line: int
    toolkit: bool
    us: float  # Its share of the kernel's time, less the fixed cost of launches.
    spent_on: str  # What most of that is, such as "DRAM bandwidth".
    advice: tuple[Advice, ...] = ()  # The largest saving first.


@dataclass(frozen=True)
class Occupancy:
    """Of a kernel's longest launch."""

    blocks_per_sm: int
    warps_per_sm: int
    most_warps: int
    limited_by: str  # "threads", "blocks", "registers", "shared memory" or "the grid's size"
    registers: int
    shared_bytes: int
    spilled_bytes: int


@dataclass(frozen=True)
class KernelPrediction:
    """Summed over its launches."""

    name: str
    launches: int
    us: float
    steady_us: float  # The least that as many blocks again would add.
    bound: str  # The largest of `shares`.
    shares: dict[str, float]  # Of its time, by what it goes on; they add up to 1.
    occupancy: Occupancy
    dram_bytes: float
    operations: float  # Floating-point ones, with two for a multiply-add.
    tensor_operations: float  # Those of them that tensor cores do.
    lines: tuple[LineCost, ...]  # The costliest first.
    advice: tuple[Advice, ...] = ()  # On how it is launched, which belongs to no line.


@dataclass(frozen=True)
class Span:
    kind: str  # "launch", "copy", "allocate" or "free"
    name: str  # The kernel's, the call's, or the copy's direction.
    start_us: float
    us: float


@dataclass(frozen=True)
class Prediction:
    card: str
    label: str  # Says that this is a prediction, for which card, and its measured error.
    host_us: float  # By the host's clock, from the first call to the end of a device-wide wait.
    device_us: float  # Between events, with the first work queued before the first is passed.
    kernels: tuple[KernelPrediction, ...]  # In the order first launched.
    timeline: tuple[Span, ...]  # By the host's clock.
