"""The emulator's record of a run, as models/timing/record.c writes it."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from emu.predict import PredictionError

FORMAT = 1
MOST_BYTES = 1 << 30

# How many uses had each age; models/timing/reuse.h defines those.
Histogram = list[tuple[int, float]]


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    toolkit: bool


@dataclass(frozen=True)
class Kernel:
    name: str
    symbol: str
    module: int
    # Both by the line of PTX, for the instructions that ran.
    opcodes: dict[int, str]
    places: dict[int, Place]


@dataclass
class Site:
    """One instruction of PTX in one launch. models/timing/state.h explains the counts."""

    executions: float = 0
    critical: float = 0
    lanes: float = 0
    shared_requests: float = 0
    shared_passes: float = 0
    shared_ideal_passes: float = 0
    global_requests: float = 0
    sectors: float = 0
    ideal_sectors: float = 0
    lines: float = 0
    bank_passes: float = 0
    other_requests: float = 0
    other_passes: float = 0
    atomic_lanes: float = 0
    atomic_passes: float = 0
    collisions: float = 0
    dirtied: float = 0
    table_bytes: float = 0
    l1_data: Histogram = field(default_factory=list)
    l1_wait: Histogram = field(default_factory=list)
    l2_data: Histogram = field(default_factory=list)
    l2_wait: Histogram = field(default_factory=list)
    # Where blocks were skipped, each that ran seems the first to touch what it shares with others.
    # An allocation cannot be touched for the first time more than once, so only this share of its
    # misses are real. For the rest, a neighbour that was skipped had just been there.
    truly_first: float = 1
    allocation_bursts: float = 0  # Known only then.


@dataclass(frozen=True)
class Launch:
    kernel: int
    blocks: int
    threads: int
    dynamic_shared_bytes: int
    rounds: float  # Summed over blocks: the most global requests that one warp made.
    bins: list[tuple[float, float]]  # Instructions of neighbouring blocks: their sum, and the most.
    # Atomic passes at the busiest sector and the busiest line, and how many lines are that busy.
    contention: tuple[float, float, float]
    sites: dict[int, Site]

    @property
    def warps_per_block(self) -> int:
        return -(-self.threads // 32)


@dataclass(frozen=True)
class Operation:
    kind: str  # "launch" and "copy" on the device; "allocate", "free" and "wait" on the host.
    issued: int  # How much work the host had issued before it.
    beside: frozenset[int]  # Earlier work, by `issued`, that it need not wait for.
    name: str  # A call, or a copy's direction.
    bytes: int
    pageable: bool
    launch: Launch | None


@dataclass(frozen=True)
class Record:
    multiprocessors: int
    modules: dict[int, str]  # Their PTX.
    kernels: list[Kernel]
    operations: list[Operation]  # In the order run.


def add_site(site: Site, data: dict[str, Any], scale: float) -> None:
    """A function that is called from two places has two entries for each of its lines."""
    counts = dict(zip(("executions", "critical", "lanes"), data["runs"], strict=True))
    for name, value in (counts | data).items():
        if name == "first_touches":
            site.truly_first, site.allocation_bursts = value[0] / value[1], value[0]
        elif name == "table_bytes":
            site.table_bytes = value
        elif name.startswith(("l1_", "l2_")):
            getattr(site, name).extend((age, count) for age, count in value)
        elif name not in ("at", "runs"):
            setattr(site, name, getattr(site, name) + value * (1 if name == "dirtied" else scale))


def launch_of(data: dict[str, Any]) -> Launch:
    # Every block's instructions were totalled, so no sample can hide work from the sum.
    scale = data["instructions"] / data["traced_instructions"] if data["traced_instructions"] else 1
    sites: dict[int, Site] = {}
    for entry in data["sites"]:
        add_site(sites.setdefault(entry["at"], Site()), entry, scale)
    sector, line, lines = data.get("contention", (0, 0, 1))
    return Launch(
        data["kernel"],
        data["blocks"],
        data["threads"],
        data["dynamic_shared_bytes"],
        data["rounds"],
        [(total, most) for total, most in data["bins"]],
        (sector, line, max(lines, 1)),
        sites,
    )


def operation_of(data: dict[str, Any]) -> Operation:
    return Operation(
        data["kind"],
        data["issued"],
        frozenset(data.get("beside", ())),
        data.get("call") or data.get("direction", ""),
        data.get("bytes", 0),
        data.get("pageable", False),
        launch_of(data) if data["kind"] == "launch" else None,
    )


def kernel_of(data: dict[str, Any]) -> Kernel:
    rows = data["instructions"]
    opcodes = {row[0]: row[1] for row in rows}
    places = {row[0]: Place(*row[2:]) for row in rows}
    return Kernel(data["name"], data["symbol"], data["module"], opcodes, places)


def read_record(path: Path) -> Record:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise PredictionError("the record of this run is larger than 1 GiB")
        data = json.loads(path.read_text("utf-8", "replace"))
        if data["format"] != FORMAT:
            raise ValueError(f"its format is {data['format']}")
        if data["operation_count"] > len(data["operations"]):
            raise PredictionError(
                f"it makes {data['operation_count']:,} launches, copies, allocations and waits, "
                f"and a prediction covers at most {len(data['operations']):,}"
            )
        return Record(
            data["multiprocessors"],
            {kernel["module"]: kernel["ptx"] for kernel in data["kernels"] if kernel["ptx"]},
            [kernel_of(kernel) for kernel in data["kernels"]],
            [operation_of(operation) for operation in data["operations"]],
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise PredictionError(f"the record of the run cannot be read: {error}") from error
