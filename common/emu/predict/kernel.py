"""Puts the parts of the model together, for the launches of one kernel."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from emu.predict.card import Card
from emu.predict.demand import Demand, DemandBuilder, Key, lane_bytes
from emu.predict.duration import Duration, Waves, duration_of
from emu.predict.flow import flow_of
from emu.predict.frequencies import POLLS, Estimator
from emu.predict.machine_code import MachineCode
from emu.predict.occupancy import occupancy_of
from emu.predict.record import Kernel, Launch
from emu.predict.results import Occupancy
from emu.predict.traffic import CacheUse, Traffic
from emu.predict.tuning import TUNING
from emu.predict.waits import Walk

INSTRUCTION_BYTES = 16
CONSTANT_LINE_BYTES = 64
MEETING = "waiting for other blocks"


@dataclass(frozen=True)
class Change:
    """A what-if, beyond what a changed launch can say."""

    scale: Callable[[Key], float] | None = None  # Of each demand and wait.
    blocks_per_sm: int = 0
    even: bool = False
    spills: bool = True


AS_IT_IS = Change()


@dataclass(frozen=True)
class Outcome:
    launch: Launch
    duration: Duration
    occupancy: Occupancy
    demand: Demand
    dram_bytes: float


class KernelModel:
    def __init__(self, kernel: Kernel, code: MachineCode, card: Card, *, warm: bool) -> None:
        self.kernel, self.code, self.card, self.warm = kernel, code, card, warm
        self.estimator = Estimator(flow_of(code), kernel)

    def fixed_us(self, instructions: float) -> float:
        """From cold caches, the parameters and the code come from DRAM."""
        figures = self.card.figures
        trips = TUNING.cold_trips + TUNING.trips_per_kib * instructions * INSTRUCTION_BYTES / 1024
        trip = figures.l2_latency if self.warm else figures.dram_latency
        return figures.launch_us + trips * trip / figures.clock_mhz

    def constants_us(self, launch: Launch) -> float:
        """Each multiprocessor fetches the constants that its first warps read, line by line."""
        sites = [site for site in launch.sites.values() if site.table_bytes]
        read = 4 * sum(site.critical for site in sites) / launch.blocks
        lines = min(read, sum({site.table_bytes for site in sites})) / CONSTANT_LINE_BYTES
        return lines * self.card.figures.l2_latency / self.card.figures.clock_mhz

    def shares_out_work(self, launch: Launch, occupancy: Occupancy) -> bool:
        """Resident blocks that take tickets or wait for each other. The emulator lets the first
        run on alone, so its counts say nothing of how even they would be on a card."""
        if launch.blocks > occupancy.blocks_per_sm * self.card.limits.multiprocessors:
            return False
        return any(
            site.global_requests > launch.blocks
            and self.kernel.opcodes[line].startswith(("atom", *POLLS))
            for line, site in launch.sites.items()
        )

    def meeting_us(self, launch: Launch, occupancy: Occupancy) -> dict[tuple[int, str], float]:
        """Resident blocks that wait for each other at one counter. Their atomics and polls queue at
        its line, and nothing else goes on meanwhile."""
        _, hottest, lines = launch.contention
        polls = {
            line: site.global_requests
            for line, site in launch.sites.items()
            if self.kernel.opcodes[line].startswith(POLLS)
            and site.sectors < 2 * site.global_requests
        }
        if not (hottest and lines <= 2 and self.shares_out_work(launch, occupancy)):
            return {}
        rate = self.card.figures.atomic_line_passes
        return {(line, MEETING): min(count, 5 * hottest) / rate for line, count in polls.items()}

    def run(self, launch: Launch, change: Change = AS_IT_IS) -> Outcome:
        occupancy = occupancy_of(launch, self.code, self.card.limits, self.kernel.name)
        if change.blocks_per_sm:
            occupancy = replace(occupancy, blocks_per_sm=change.blocks_per_sm)
        frequencies = self.estimator.estimate(launch)
        if not change.spills:
            frequencies = {block.without_stack(): runs for block, runs in frequencies.items()}
        invalidations = sum(
            runs.critical * sum(one.opcode == "CCTL.IVALL" for one in block.instructions)
            for block, runs in frequencies.items()
        )
        use = CacheUse(self.warm, invalidations)
        traffic = Traffic(launch, self.kernel, occupancy, self.card, use)
        stored = sum(
            runs.critical * lane_bytes(one.opcode)
            for block, runs in frequencies.items()
            for one in block.instructions
            if one.base == "STL"
        )
        stack_bytes = min(self.code.stack_bytes, stored) * launch.threads * occupancy.blocks_per_sm
        demand = DemandBuilder(frequencies, traffic, stack_bytes).build()
        busy, waits = demand.busy, Walk(frequencies, demand.latencies, self.card.figures).run()
        if change.scale:
            busy = {key: cycles * change.scale(key) for key, cycles in busy.items()}
            waits = {key: cycles * change.scale(key) for key, cycles in waits.items()}
        used = sum(len(b.instructions) * min(1, runs.critical) for b, runs in frequencies.items())
        duration = duration_of(
            Waves(launch, busy, waits, self.card),
            occupancy.blocks_per_sm,
            self.fixed_us(used) + self.constants_us(launch),
            even=change.even or self.shares_out_work(launch, occupancy),
        )
        duration = duration.plus(self.meeting_us(launch, occupancy))
        return Outcome(launch, duration, occupancy, demand, traffic.dram_bytes)
