"""What a launch's accesses to global memory ask of L2 and DRAM, and how long each one waits."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from emu.predict import caches, pipes
from emu.predict.caches import BURST_BYTES, LINE_BYTES, SECTOR_BYTES
from emu.predict.card import Card
from emu.predict.record import Kernel, Launch, Site
from emu.predict.results import Occupancy
from emu.predict.tuning import TUNING

WORDS_PER_SECTOR = 8
BULK_PIECE_BYTES = 16

# PTX that goes past L1.
UNCACHED = (".cg", ".cv", ".volatile", ".relaxed", ".acquire", ".bulk")


@dataclass(frozen=True)
class Dram:
    read_bursts: float
    written_bursts: float


@dataclass(frozen=True)
class CacheUse:
    warm: bool  # L2 holds what earlier operations left.
    invalidations: float  # Of L1, by each block's fences and acquiring loads.


def is_atomic(opcode: str) -> bool:
    return opcode.startswith(("atom", "red"))


def is_partial(site: Site) -> bool:
    return site.sectors > 1.5 * site.ideal_sectors


def in_lines(site: Site) -> Site:
    """The emulator makes a bulk copy 16 bytes at a time, and the card's engine in whole lines."""
    moved = BULK_PIECE_BYTES * site.global_requests
    sectors, lines = moved / SECTOR_BYTES, moved / LINE_BYTES
    return replace(site, sectors=sectors, ideal_sectors=sectors, lines=lines, bank_passes=lines)


def without_neighbours(site: Site, l2_bytes: float) -> Site:
    """Random accesses gain from the blocks that were skipped only as far as the table fits L2."""
    is_random = site.lines > 4 * site.global_requests and site.lines > 2 * site.bank_passes
    if not (is_random and site.allocation_bursts):
        return site
    beyond = 1 - l2_bytes / (BURST_BYTES * site.allocation_bursts)
    return replace(site, truly_first=max(site.truly_first, beyond))


class Traffic:
    def __init__(
        self, launch: Launch, kernel: Kernel, occupancy: Occupancy, card: Card, use: CacheUse
    ) -> None:
        self.launch, self.kernel, self.card, self.figures = launch, kernel, card, card.figures
        self.sites = {
            line: in_lines(site)
            if ".bulk" in kernel.opcodes[line]
            else without_neighbours(site, card.figures.l2_usable_bytes)
            for line, site in launch.sites.items()
            if site.l2_data
        }
        sites = list(self.sites.values())
        multiprocessors = min(card.limits.multiprocessors, launch.blocks)
        resident = min(launch.blocks, occupancy.blocks_per_sm * multiprocessors)
        self.resident_warps = resident * launch.warps_per_block
        ticks = max(launch.rounds, 1) / resident * caches.TICKS_PER_ROUND
        shared = occupancy.blocks_per_sm * (
            occupancy.shared_bytes + card.limits.reserved_shared_bytes
        )
        self.l1_bytes = max(self.figures.l1_bytes - shared, self.figures.l1_bytes / 16)
        self.l2_bytes = TUNING.l2_share * self.figures.l2_usable_bytes
        self.l1 = caches.l1_of(sites, ticks, TUNING.l1_share * self.l1_bytes, multiprocessors)
        if use.invalidations:
            between = ticks / (1 + use.invalidations) / 2
            self.l1 = caches.Cache(min(self.l1.lifetime_ticks, between), 0)
        kept_bytes = self.figures.l2_usable_bytes if use.warm else 0
        self.l2 = caches.l2_of(sites, ticks, self.l2_bytes, kept_bytes)
        self.written_back = self.share_written_back(sites, warm=use.warm)
        stores = [site for site in sites if site.dirtied]
        stored_bytes = SECTOR_BYTES * sum(site.ideal_sectors for site in stores)
        self.leaves_gaps = stored_bytes < 0.75 * BURST_BYTES * sum(site.dirtied for site in stores)
        self.dram = {line: self.dram_of(line, site) for line, site in self.sites.items()}
        reads = sum(dram.read_bursts for dram in self.dram.values())
        writes = sum(dram.written_bursts for dram in self.dram.values())
        self.dram_bytes = BURST_BYTES * (reads + writes)
        # DRAM loses time each time that it turns between reading and writing.
        apart = 2 / (1 / self.figures.dram_read_bytes + 1 / self.figures.dram_write_bytes)
        mixed = 2 * min(reads, writes) / (reads + writes) if reads + writes else 0
        self.turning = 1 + mixed * (apart / self.figures.dram_copy_bytes - 1)

    def share_written_back(self, sites: list[Site], *, warm: bool) -> float:
        """A cold launch ends with L2 full of its last writes. A warm one pays for those before."""
        footprint = caches.footprint_bytes(sites)
        if not footprint:
            return 0
        if not warm:
            return max(0, 1 - TUNING.dirty_share * self.figures.l2_usable_bytes / footprint)
        missed = sum(self.l2.first_misses(site.l2_data) * site.truly_first for site in sites)
        return BURST_BYTES * missed / footprint * min(1, footprint / self.l2_bytes)

    def dram_of(self, line: int, site: Site) -> Dram:
        missed = self.l2.misses(site.l2_data, site.truly_first)
        if not self.writes(line):
            return Dram(missed, 0)
        evicted = self.l2.repeated_misses(site.l2_data) * site.truly_first
        written = evicted + self.written_back * site.dirtied * site.truly_first
        if is_atomic(self.kernel.opcodes[line]):
            return Dram(missed, written)
        # A sector that leaves L2 only partly written is first read, for its check bits.
        filled = missed if self.leaves_gaps else evicted
        return Dram(filled * is_partial(site), written)

    def writes(self, line: int) -> bool:
        opcode = self.kernel.opcodes[line]
        stores = opcode.startswith(("st", "wmma.store")) or ".global.shared" in opcode
        return stores or is_atomic(opcode)

    def l1_miss_rate(self, line: int, histogram: list[tuple[int, float]]) -> float:
        if any(word in self.kernel.opcodes[line] for word in UNCACHED):
            return 1
        return self.l1.miss_rate(histogram)

    def latency(self, line: int) -> float:
        """Cycles until a request's slowest sector is there, on an idle card."""
        site, figures = self.sites[line], self.figures
        far = self.l2.miss_rate(site.l2_wait, site.truly_first)
        beyond_l2 = far * (figures.dram_latency - figures.l2_latency)
        if is_atomic(self.kernel.opcodes[line]):
            return figures.atomic_latency + beyond_l2
        near = max(far, self.l1_miss_rate(line, site.l1_wait))
        beyond_l1 = near * (figures.l2_latency - figures.l1_latency) + beyond_l2
        lines = site.lines / site.global_requests if site.global_requests else 1
        return figures.l1_latency + beyond_l1 * (1 + TUNING.straggling * math.log2(max(lines, 1)))

    def demands(self, line: int) -> Iterator[tuple[str, float]]:
        """Cycles of each unit beyond L1, less those of atomics."""
        site, figures, clock = self.sites[line], self.figures, self.figures.clock_mhz
        if self.writes(line):
            bursts = 0 if ".bulk" in self.kernel.opcodes[line] else caches.total(site.l2_data)
            sectors, lines = site.sectors, max(site.lines, bursts)
            port, dense, scattered = (
                figures.port_write_bytes,
                figures.l2_write_bytes,
                figures.l2_scattered_writes,
            )
        else:
            missed = self.l1_miss_rate(line, site.l1_data)
            sectors, lines = missed * site.sectors, missed * site.lines
            port, dense, scattered = (
                figures.port_read_bytes,
                figures.l2_read_bytes,
                figures.l2_scattered_reads,
            )
        yield pipes.PORT, max(lines, SECTOR_BYTES * sectors / port)
        if not is_atomic(self.kernel.opcodes[line]):
            yield pipes.L2, clock * max(lines / scattered, SECTOR_BYTES * sectors / dense)
        yield pipes.DRAM, clock * self.turning * self.dram_us(site, self.dram[line])

    def dram_us(self, site: Site, dram: Dram) -> float:
        """A burst that is alone in its line takes longer than one of a pair."""
        figures = self.figures
        bursts = max(caches.total(site.l2_data), 1)
        alone = min(1, max(0, site.lines * LINE_BYTES / BURST_BYTES / bursts - 1))
        # Lanes that all fall in one bank have a regular stride, which keeps to DRAM's open rows.
        alone *= max(0, 1 - site.bank_passes / site.lines) if site.lines else 1
        read, write = BURST_BYTES / figures.dram_read_bytes, BURST_BYTES / figures.dram_write_bytes
        read += alone * max(0, 1 / figures.dram_scattered_reads - read)
        # What was read first is written back to a row that is likely to be open again.
        blind = 1 if dram.read_bursts or self.l2.misses(site.l2_data) > site.dirtied / 2 else 0
        write += blind * alone * max(0, 1 / figures.dram_scattered_writes - write)
        return dram.read_bursts * read + dram.written_bursts * write

    def atomic_turns(self, line: int) -> float:
        """How many passes a card makes for each that the emulator made.

        There a compare-and-swap fails only against its own warp. On a card it also fails against
        the other resident warps that want its word.
        """
        site, opcode = self.sites[line], self.kernel.opcodes[line]
        if ".cas" not in opcode:
            return 2 if opcode.endswith("64") else 1
        passes = sum(other.atomic_passes for other in self.sites.values())
        lanes_per_word = (
            site.atomic_lanes / site.global_requests * self.launch.contention[0] / passes
        )
        warps = min(
            self.resident_warps, site.global_requests * site.global_requests / site.collisions
        )
        return 1.5 * (1 + TUNING.rivalry * warps * min(1, lanes_per_word / WORDS_PER_SECTOR))

    def atomic_cycles(self, passes: dict[int, float]) -> dict[int, float]:
        """Shares out the time of whichever is busiest: L2, some slices, a line or a sector.

        `passes` are by line, and fewer than were recorded where a warp first adds up its lanes.
        """
        figures, made = self.figures, sum(passes.values())
        recorded = sum(self.sites[line].atomic_passes for line in passes)
        if not made or not recorded:
            return {}
        sector, line, lines = self.launch.contention
        slices = max(1, lines / figures.atomic_lines_per_slice)
        floats = sum(count for at, count in passes.items() if ".f" in self.kernel.opcodes[at])
        us = max(
            made / min(figures.atomic_passes, slices * figures.atomic_line_passes),
            made / recorded * line / figures.atomic_line_passes,
            floats / recorded * sector / figures.atomic_float_passes,
        )
        return {at: figures.clock_mhz * us * count / made for at, count in passes.items()}
