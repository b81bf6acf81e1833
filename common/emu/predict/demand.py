"""What a launch asks of each unit of the card, by line of PTX and by stretch between barriers."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from emu.predict import pipes
from emu.predict.caches import LINE_BYTES, SECTOR_BYTES, chance_gone
from emu.predict.card import Figures
from emu.predict.flow import Block
from emu.predict.frequencies import Frequency
from emu.predict.machine_code import Instruction
from emu.predict.record import Site
from emu.predict.traffic import Traffic, is_atomic

# A stretch between barriers, a line of PTX, and a unit or a kind of wait.
Key = tuple[int, int, str]

CONSTANT_CACHE_BYTES = 2048  # In each multiprocessor, since Kepler.

# The assembler has a warp add up its own lanes where it can see that they have one address.
AGGREGATES = frozenset(("VOTEU", "REDUX", "SHFL"))


@dataclass
class Demand:
    busy: dict[Key, float] = field(default_factory=lambda: defaultdict(float))  # Cycles, in all.
    latencies: dict[Instruction, float] = field(default_factory=dict)  # Of accesses to memory.
    instructions: float = 0
    operations: float = 0
    tensor_operations: float = 0


def expanded(block: Block) -> Iterator[Instruction]:
    """With the subroutine that it calls, which counts as the caller's line."""
    yield from block.instructions
    line = block.instructions[-1].ptx_line
    for part in block.callee:
        yield from (one._replace(ptx_line=line) for one in part.instructions if one.base != "NOP")


def lane_bytes(opcode: str) -> int:
    width = re.search(r"\.(64|128)\b", opcode)
    return int(width[1]) // 8 if width else 4


def ptx_lane_bytes(opcode: str) -> int:
    found = re.search(r"(?:\.v(\d))?\.[bfsu](\d+)$", opcode)
    return int(found[1] or 1) * int(found[2]) // 8 if found else 16


class DemandBuilder:
    def __init__(
        self, frequencies: dict[Block, Frequency], traffic: Traffic, stack_bytes_per_sm: float
    ) -> None:
        self.traffic, self.figures = traffic, traffic.figures
        self.sites, self.opcodes = traffic.launch.sites, traffic.kernel.opcodes
        self.demand = Demand()
        self.running = [
            (one, frequency.executions)
            for block, frequency in frequencies.items()
            if frequency.executions
            for one in expanded(block)
        ]
        self.accesses: dict[int, float] = defaultdict(float)  # Machine instructions, by line.
        for one, runs in self.running:
            self.accesses[one.ptx_line] += runs * self.is_own_access(one)
        self.aggregated = {one.ptx_line for one, _ in self.running if one.base in AGGREGATES}
        self.stack_misses = chance_gone(stack_bytes_per_sm, traffic.l1_bytes)
        multiprocessors = traffic.card.limits.multiprocessors
        l2_bytes = traffic.card.limits.l2_bytes  # No other multiprocessor wants a copy.
        self.stack_far = chance_gone(stack_bytes_per_sm * multiprocessors, l2_bytes)

    def is_own_access(self, one: Instruction) -> bool:
        """Not a spill or a parameter's load that merely has the same line."""
        opcode = self.opcodes.get(one.ptx_line, "")
        if one.base in ("LDL", "STL", "LDC"):
            return (".const" if one.base == "LDC" else ".local") in opcode
        return one.base in pipes.MEMORY and not (one.base == "LDS" and is_atomic(opcode))

    def build(self) -> Demand:
        stretch = 0
        stretches: dict[int, int] = {}  # Where each line of PTX first comes.
        for one, runs in self.running:
            stretches.setdefault(one.ptx_line, stretch)
            for unit, cycles in self.units_of(one):
                self.demand.busy[stretch, one.ptx_line, unit] += runs * cycles
            self.count_operations(one, runs)
            stretch += one.base == "BAR"
        passes = {
            line: self.traffic.atomic_turns(line)
            * (site.global_requests if line in self.aggregated else site.atomic_passes)
            for line, site in self.traffic.sites.items()
            if site.atomic_passes
        }
        for line, cycles in self.traffic.atomic_cycles(passes).items():
            self.demand.busy[stretches.get(line, 0), line, pipes.ATOMICS] += cycles
        for line in self.traffic.sites:
            for unit, cycles in self.traffic.demands(line):
                self.demand.busy[stretches.get(line, 0), line, unit] += cycles
        return self.demand

    def count_operations(self, one: Instruction, runs: float) -> None:
        site = self.sites.get(one.ptx_line)
        lanes = site.lanes / site.executions if site and site.executions else 32
        tensor = runs * pipes.tensor_operations(one.opcode)
        is_move = one.base == "HFMA2" and "RZ, RZ" in one.operands
        self.demand.instructions += runs
        self.demand.tensor_operations += tensor
        self.demand.operations += tensor + runs * lanes * pipes.operations_per_lane(one.base) * (
            not is_move
        )

    def units_of(self, one: Instruction) -> Iterator[tuple[str, float]]:
        yield pipes.ISSUE, 1 / pipes.SCHEDULERS
        if one.base in pipes.MEMORY:
            site = self.sites.get(one.ptx_line, Site()) if self.is_own_access(one) else Site()
            yield from self.access_units(one, site)
        elif pipe := pipes.pipe_of(one.opcode, self.figures):
            yield pipe

    def access_units(self, one: Instruction, site: Site) -> Iterator[tuple[str, float]]:
        figures, latencies = self.figures, self.demand.latencies
        depths = site.other_passes / site.other_requests if site.other_requests else 1
        if one.base == "LDC":
            missed = max(0, 1 - CONSTANT_CACHE_BYTES / (site.table_bytes or 1)) * (depths - 1)
            cycles = (
                depths - missed
            ) * figures.constant_interval + missed * figures.constant_miss_interval
            latencies[one] = figures.constant_latency + cycles - figures.constant_interval
            yield pipes.CONSTANT, cycles if site.other_requests else 0
        elif one.base in ("LDL", "STL") or site.other_requests > site.global_requests:
            yield from self.stack_units(one, depths)
        else:
            cycles = max(
                1,
                self.shared_cycles(one, site)
                + l1_cycles(site, lane_bytes(one.opcode) / 4, figures) / self.share(one),
            )
            if one.ptx_line in self.traffic.sites and self.is_own_access(one):
                latency = self.traffic.latency(one.ptx_line)
            else:
                is_atomic_now = one.base.startswith("ATOM")
                latency = figures.shared_atomic_latency if is_atomic_now else figures.shared_latency
            latencies[one] = latency + 2 * (cycles - 1)
            yield pipes.L1, cycles

    def share(self, one: Instruction) -> float:
        return self.accesses[one.ptx_line] or 1

    def shared_cycles(self, one: Instruction, site: Site) -> float:
        figures, opcode = self.figures, self.opcodes.get(one.ptx_line, "")
        if not site.shared_requests:
            return 0
        passes = site.shared_passes / site.shared_requests
        if is_atomic(opcode):
            # Adding 1 is done for all lanes of a word at once.
            merges = "POPC" in one.opcode or one.ptx_line in self.aggregated
            if ".CAS" in one.opcode:
                return 2 * passes * figures.shared_atomic_interval
            turns = 0 if merges else site.atomic_passes / site.shared_requests - passes
            return (
                passes * figures.shared_atomic_interval + turns * figures.shared_collision_interval
            )
        if not opcode.startswith(("ld.", "st.")):
            return figures.shared_interval * site.shared_passes / self.share(one)
        # The assembler joins neighbouring loads. Lanes that read in pairs get twice the bytes.
        if (width := lane_bytes(one.opcode)) > max(ptx_lane_bytes(opcode), 4):
            passes = width / 8 if passes < 1.5 and one.base != "STS" else max(passes, width / 4)
        # One that its guard turns off for the whole warp takes no pass.
        return figures.shared_interval * passes * min(1, site.shared_requests / self.share(one))

    def stack_units(self, one: Instruction, depths: float) -> Iterator[tuple[str, float]]:
        """Stores go through to L2. Loads stay in L1 if the resident threads' stacks fit there."""
        figures, words = self.figures, lane_bytes(one.opcode) / 4
        missed = 1 if one.base == "STL" else self.stack_misses
        moved = missed * words * max(LINE_BYTES, depths * SECTOR_BYTES)
        dense = figures.l2_write_bytes if one.base == "STL" else figures.l2_read_bytes
        scattered = figures.l2_scattered_writes if one.base == "STL" else figures.l2_scattered_reads
        self.demand.latencies[one] = (
            figures.l1_latency
            + missed * (figures.l2_latency - figures.l1_latency)
            + self.stack_far * (figures.dram_latency - figures.l2_latency)
        )
        yield pipes.L1, words * max(1, depths * figures.l1_line_interval)
        yield pipes.L2, figures.clock_mhz * max(moved / dense, missed * depths / scattered)
        yield pipes.DRAM, figures.clock_mhz * self.stack_far * moved / figures.dram_copy_bytes


def l1_cycles(site: Site, lane_words: float, figures: Figures) -> float:
    """L1 looks up a few lines in a cycle, and then has banks as shared memory does. It hands each
    lane one word in a pass."""
    passes = max(site.bank_passes, site.global_requests * lane_words)
    return max(site.lines * figures.l1_line_interval, passes * figures.l1_conflict_interval)
