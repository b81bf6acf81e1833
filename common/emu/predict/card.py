"""A card as data: its limits, and the figures that `make calibrate` measures on it."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from emu.predict import PredictionError

CARDS = Path(__file__).resolve().parent / "cards"
FORMAT = 1
MOST_BYTES = 100_000
OLDEST_ARCHITECTURE, LATEST_ARCHITECTURE = 75, 90


@dataclass(frozen=True)
class Limits:
    architecture: int  # 90 for compute capability 9.0.
    multiprocessors: int
    sm_threads: int
    sm_blocks: int
    sm_registers: int
    sm_shared_bytes: int
    reserved_shared_bytes: int  # By the system, in each block.
    l2_bytes: int


@dataclass(frozen=True)
class Figures:
    clock_mhz: float

    # Cycles for which one warp's instruction, or one pass of it, holds a multiprocessor's pipe.
    fp32_interval: float
    multiply_interval: float
    logic_interval: float
    fp64_interval: float
    half_interval: float
    special_interval: float
    shuffle_interval: float
    shared_interval: float
    constant_interval: float
    constant_miss_interval: float
    shared_atomic_interval: float
    shared_collision_interval: float
    barrier_interval: float
    l1_conflict_interval: float
    l1_line_interval: float

    # For one multiprocessor in a cycle: operations on halves, and bytes to and from L2.
    mma_operations: float
    wgmma_operations: float
    port_read_bytes: float
    port_write_bytes: float

    # Cycles until a result can be used. A lap is that of an empty loop.
    fp64_latency: float
    special_latency: float
    shuffle_latency: float
    shared_latency: float
    constant_latency: float
    shared_atomic_latency: float
    barrier_latency: float
    fence_latency: float
    lap_latency: float
    l1_latency: float
    l2_latency: float
    dram_latency: float
    atomic_latency: float

    # The sizes at which half of the accesses miss. L1's includes shared memory.
    l1_bytes: float
    l2_usable_bytes: float

    # For the whole card in a microsecond: bytes in dense requests, and requests for one sector.
    dram_read_bytes: float
    dram_write_bytes: float
    dram_copy_bytes: float
    l2_read_bytes: float
    l2_write_bytes: float
    dram_scattered_reads: float
    dram_scattered_writes: float
    l2_scattered_reads: float
    l2_scattered_writes: float

    # An atomic's passes over a sector in a microsecond: in all of L2, in one line, and in one
    # sector for floats. Neighbouring lines share a slice, and with it the second rate.
    atomic_passes: float
    atomic_line_passes: float
    atomic_float_passes: float
    atomic_lines_per_slice: float

    # On the device: from one block to the next, to the next in the same place, and for each warp.
    block_us: float
    block_turn_us: float
    warp_start_us: float
    launch_us: float
    small_fill_us: float
    events_us: float

    # By the host's clock. A round trip is an empty launch and the wait for it.
    launch_call_us: float
    idle_wait_us: float
    round_trip_us: float
    first_round_trip_us: float  # After the host has done other work for a while.
    small_upload_us: float
    small_download_us: float

    # Bytes in a microsecond.
    pinned_upload_bytes: float
    pinned_download_bytes: float
    pageable_upload_bytes: float
    pageable_download_bytes: float

    # An allocation with its free: of 256 bytes in a page that is there, 4 MiB and 256 MiB; pinned,
    # 256 bytes and 64 MiB; managed and moved each way, 256 bytes and 4 MiB.
    small_allocation_us: float
    allocation_us: float
    large_allocation_us: float
    pinning_us: float
    large_pinning_us: float
    managed_us: float
    large_managed_us: float


@dataclass(frozen=True)
class Card:
    key: str  # The name that it was asked for by, such as "h100".
    name: str  # The driver's.
    limits: Limits
    figures: Figures
    median_error: float | None  # On kernels that the model was not tuned on, if that was measured.

    @property
    def target(self) -> str:
        """As nvcc names it, less "sm_": with all that the card can run."""
        return "90a" if self.limits.architecture == 90 else str(self.limits.architecture)

    @property
    def emulated_architecture(self) -> int:
        return max(known for known in (75, 80, 90) if known <= self.limits.architecture)

    @property
    def environment(self) -> dict[str, str]:
        """What makes the emulator this card."""
        return {
            "EMU_ARCHITECTURE": str(self.emulated_architecture),
            "EMU_MULTIPROCESSORS": str(self.limits.multiprocessors),
        }

    @property
    def fp32_operations_per_us(self) -> float:
        return 64 / self.figures.fp32_interval * self.sm_cycles_per_us

    @property
    def tensor_operations_per_us(self) -> float:
        return self.figures.wgmma_operations * self.sm_cycles_per_us

    @property
    def sm_cycles_per_us(self) -> float:
        return self.limits.multiprocessors * self.figures.clock_mhz

    @property
    def label(self) -> str:
        if self.median_error is None:
            return f"predicted for {self.name}; the error on this card has not been measured"
        return f"predicted for {self.name}; median error {self.median_error:.0%}"


def shipped_cards() -> list[str]:
    return sorted(path.stem for path in CARDS.glob("*.json"))


def card_path(name: str) -> Path:
    path = CARDS / f"{name.lower()}.json" if name.lower() in shipped_cards() else Path(name)
    if not path.is_file():
        raise PredictionError(
            f"there is no card '{name}': name one of {', '.join(shipped_cards())}, "
            "or a file that `make calibrate` wrote"
        )
    return path


def numbers(data: dict[str, Any], section: str, shape: type[Limits | Figures]) -> dict[str, Any]:
    given = data.get(section)
    found = {}
    for field in fields(shape):
        value: Any = given.get(field.name) if isinstance(given, dict) else None
        whole = shape is Limits
        least = 0 if field.name == "reserved_shared_bytes" else 1 if whole else 1e-12
        if type(value) not in ((int,) if whole else (int, float)) or not least <= value < 1e15:
            kind = "whole number" if whole else "number"
            raise ValueError(f"{section}.{field.name} must be a positive {kind}")
        found[field.name] = value
    return found


def parse_card(key: str, data: object) -> Card:
    """Raises ValueError with the reason."""
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise ValueError(f'it needs "format": {FORMAT}')
    if not isinstance(data.get("name"), str):
        raise ValueError("name must be a text")
    error = data.get("median_error")
    if error is not None and not (type(error) in (int, float) and 0 <= error < math.inf):
        raise ValueError("median_error must be a fraction, such as 0.12")
    limits = Limits(**numbers(data, "limits", Limits))
    if not OLDEST_ARCHITECTURE <= limits.architecture <= LATEST_ARCHITECTURE:
        raise ValueError("the model covers compute capabilities 7.5 to 9.0")
    return Card(key, data["name"], limits, Figures(**numbers(data, "figures", Figures)), error)


def load_card(name: str) -> Card:
    """One that is shipped, by name, or any by its path."""
    path = card_path(name)
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is larger than {MOST_BYTES:,} bytes")
        return parse_card(path.stem, json.loads(path.read_bytes()))
    except (OSError, ValueError, RecursionError) as error:
        raise PredictionError(f"{path} is not a card file: {error}") from error
