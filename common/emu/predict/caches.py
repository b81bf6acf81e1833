"""Which of a launch's accesses miss L1 and L2, from the ages of what they touch.

A cache forgets what has not been used for as long as it takes to fill. That time follows from the
ages themselves, and is known as the average eviction time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from emu.predict.record import Histogram, Site

# As models/timing/reuse.h has them.
EARLIER, NEVER, TICKS_PER_ROUND, BURST_BYTES = 64, 128, 1024, 64
SECTOR_BYTES, LINE_BYTES = 32, 128
FOREVER = float("inf")


def middle_of(bucket: int) -> float:
    return float(1 << bucket // 2) * (1.75 if bucket % 2 else 1.25)


def total(histogram: Histogram) -> float:
    return sum(count for _, count in histogram)


def first_touches(histogram: Histogram) -> float:
    return sum(count for age, count in histogram if age >= EARLIER)


def eviction_ticks(
    histograms: Iterable[tuple[Histogram, float]], per_tick: float, room: float
) -> float:
    """Each histogram comes with its weight. `per_tick` accesses are made, and `room` fit."""
    counts: dict[int, float] = defaultdict(float)
    for histogram, weight in histograms:
        for age, count in histogram:
            counts[min(age, EARLIER)] += count * weight
    older = everything = float(sum(counts.values()))
    now = 0.0
    # In each tick the cache gains the accesses whose last use is further back than this.
    for age in sorted(counts):
        rate = per_tick * older / everything if everything else 0
        until = middle_of(age) if age < EARLIER else FOREVER
        if rate > 0 and rate * (until - now) >= room:
            return now + room / rate
        room -= rate * (until - now) if rate > 0 else 0
        now, older = until, older - counts[age]
    return FOREVER


def chance_gone(age: float, lifetime: float) -> float:
    """No cache is quite LRU, and warps drift apart, so the step is a smooth one."""
    ratio = (age / lifetime) ** 4
    return ratio / (1 + ratio)


@dataclass(frozen=True)
class Cache:
    lifetime_ticks: float
    kept_bytes: float  # Of what earlier operations touched; 0 if it starts cold.

    def repeated_misses(self, histogram: Histogram) -> float:
        """Of what this launch has touched before."""
        return sum(
            count * chance_gone(middle_of(age), self.lifetime_ticks)
            for age, count in histogram
            if age < EARLIER
        )

    def first_misses(self, histogram: Histogram) -> float:
        return sum(
            count * chance_gone(BURST_BYTES * middle_of(age - EARLIER), self.kept_bytes)
            if age < NEVER and self.kept_bytes
            else count
            for age, count in histogram
            if age >= EARLIER
        )

    def misses(self, histogram: Histogram, truly_first: float = 1) -> float:
        return truly_first * (self.repeated_misses(histogram) + self.first_misses(histogram))

    def miss_rate(self, histogram: Histogram, truly_first: float = 1) -> float:
        return self.misses(histogram, truly_first) / total(histogram) if histogram else 1


def footprint_bytes(sites: Iterable[Site]) -> float:
    return BURST_BYTES * sum(first_touches(site.l2_data) * site.truly_first for site in sites)


def l2_of(sites: list[Site], ticks: float, capacity: float, kept_bytes: float) -> Cache:
    """`ticks` is how long the launch lasts."""
    lifetime = FOREVER
    if footprint_bytes(sites) > capacity:
        weighted: list[tuple[Histogram, float]] = []
        for site in sites:
            weighted.append((site.l2_data, site.truly_first))
            weighted.append(([(0, total(site.l2_data))], 1 - site.truly_first))
        accesses = sum(total(site.l2_data) for site in sites)
        lifetime = eviction_ticks(weighted, accesses / ticks, capacity / BURST_BYTES)
    return Cache(lifetime, kept_bytes)


def l1_of(sites: list[Site], ticks: float, capacity: float, multiprocessors: int) -> Cache:
    """A sector that is alone in its line takes up more than its own bytes."""
    loads = [site for site in sites if site.l1_data and site.sectors]
    sectors = sum(site.sectors for site in loads)
    if not sectors:
        return Cache(FOREVER, 0)
    line_bytes = LINE_BYTES * sum(site.lines for site in loads) / sectors
    bytes_each = (SECTOR_BYTES * max(line_bytes, SECTOR_BYTES)) ** 0.5
    weighted = [(site.l1_data, site.sectors / total(site.l1_data)) for site in loads]
    per_tick = sectors / multiprocessors / ticks
    return Cache(eviction_ticks(weighted, per_tick, capacity / bytes_each), 0)
