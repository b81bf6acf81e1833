"""What to fix, and what it would save: the model is run again with one cause taken away."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from emu.predict import pipes
from emu.predict.caches import (
    BURST_BYTES,
    EARLIER,
    SECTOR_BYTES,
    first_touches,
    footprint_bytes,
    total,
)
from emu.predict.kernel import Change, KernelModel, Outcome
from emu.predict.occupancy import THE_GRID
from emu.predict.record import Launch, Site
from emu.predict.results import Advice
from emu.predict.waits import DEPENDENCY, MEMORY_WAIT

WASTEFUL = 1.5  # Times the least that would do.
REUSED = 8  # Loads of each byte.
WORTH_SAYING = 0.04  # Of the kernel's time.
TRIED_LAUNCHES = 6
MOST_THREADS = 256  # In a block that a what-if makes out of smaller ones.


@dataclass(frozen=True)
class Fix:
    cause: str
    text: str
    site: Callable[[Site], Site] | None = None  # For the line's own sites.
    units: tuple[str, ...] = ()  # The line's demand on these,
    factor: float = 0  # times this.


def is_scattered(site: Site) -> bool:
    """A sector or two too many come of alignment, or of a halo."""
    return site.sectors > max(
        WASTEFUL * site.ideal_sectors, site.ideal_sectors + 2 * site.global_requests
    )


def coalesced(site: Site) -> Site:
    """As few sectors as hold the data, each touched once."""
    if not site.sectors:
        return site
    bursts = site.ideal_sectors * SECTOR_BYTES / BURST_BYTES
    fresh = min(1, bursts / (first_touches(site.l2_data) or 1))
    ages = [(age, count * fresh) for age, count in site.l2_data if age >= EARLIER]
    lines = max(site.global_requests, site.ideal_sectors / 4)
    return replace(
        site,
        sectors=site.ideal_sectors,
        lines=min(lines, site.lines),
        bank_passes=lines,
        l2_data=[*ages, (0, max(bursts - total(ages), 1))],
        dirtied=min(site.dirtied, bursts),
    )


def conflict_free(site: Site) -> Site:
    atomic_passes = site.atomic_passes - (site.shared_passes - site.shared_ideal_passes)
    return replace(
        site, shared_passes=site.shared_ideal_passes, atomic_passes=max(0, atomic_passes)
    )


def uncontended(site: Site) -> Site:
    if not site.shared_requests:
        return site
    return replace(site, atomic_passes=site.shared_passes, collisions=site.shared_requests)


def sum_of(sites: list[Site], name: str) -> float:
    return float(sum(getattr(site, name) for site in sites))


def memory_fixes(sites: list[Site], footprint: float) -> Iterator[Fix]:
    """`footprint` is the bytes that the whole kernel loads, each counted once."""
    wasteful = [s for s in sites if is_scattered(s) and not s.atomic_lanes]
    if requests := sum_of(wasteful, "global_requests"):
        used, least = (sum_of(wasteful, name) / requests for name in ("sectors", "ideal_sectors"))
        text = f"each warp touches {used:.0f} sectors where {least:.0f} would do"
        yield Fix("uncoalesced", text, coalesced)
    slow = [site for site in sites if site.shared_passes > WASTEFUL * site.shared_ideal_passes]
    if requests := sum_of(slow, "shared_requests"):
        used, least = (sum_of(slow, n) / requests for n in ("shared_passes", "shared_ideal_passes"))
        text = f"bank conflicts make each access take {used:.0f} passes where {least:.0f} would do"
        yield Fix("conflicts", text, conflict_free)
    atomics = [site for site in sites if site.atomic_lanes]
    if lanes := sum_of([site for site in atomics if site.global_requests], "atomic_lanes"):
        text = f"{lanes:,.0f} atomics queue in L2; combine them in each warp or block first"
        yield Fix("contention", text, units=(pipes.ATOMICS, pipes.PORT), factor=1 / 256)
    elif sum_of(atomics, "collisions") > WASTEFUL * (
        requests := sum_of(atomics, "shared_requests")
    ):
        lanes = sum_of(atomics, "collisions") / requests
        yield Fix("contention", f"{lanes:.0f} lanes at a time want one word", uncontended)
    loads = [site for site in sites if site.l1_data]
    times = SECTOR_BYTES * sum_of(loads, "ideal_sectors") / (footprint or 1)
    if footprint and times >= REUSED:
        text = f"it loads each byte about {times:,.0f} times; keep it in registers or shared memory"
        yield Fix(
            "reloads", text, units=(pipes.L1, pipes.L2, pipes.PORT, MEMORY_WAIT), factor=1 / 4
        )
    elif loads:
        text = "warps wait for this load; issue more loads before the first is used"
        yield Fix("latency", text, units=(MEMORY_WAIT,), factor=1 / 4)


def arithmetic_fixes(sites: list[Site], opcodes: list[str]) -> Iterator[Fix]:
    core = (*pipes.CORE_UNITS, DEPENDENCY)
    lanes = sum_of(sites, "lanes") / (sum_of(sites, "executions") or 1)
    if 0 < lanes * WASTEFUL < 32:
        text = f"only {lanes:.0f} of a warp's 32 lanes are active"
        yield Fix("divergence", text, units=(*core, pipes.L1), factor=lanes / 32)
    if any(
        opcode.endswith(".f64") and not opcode.startswith(("ld", "st", "mov")) for opcode in opcodes
    ):
        text = "it computes in doubles; a constant such as 0.5 is one, and 0.5f is not"
        yield Fix("doubles", text, units=core, factor=1 / 2)
    if any(opcode.startswith(("div", "rem", "sqrt.rn", "rcp.rn")) for opcode in opcodes):
        text = "a division or a root takes many instructions; hoist it, or multiply instead"
        yield Fix("division", text, units=core, factor=1 / 4)
    if any(".const" in opcode for opcode in opcodes):
        passes = sum_of(sites, "other_passes") / (sum_of(sites, "other_requests") or 1)
        if passes > WASTEFUL:
            text = f"lanes want {passes:.0f} different constants, which are served one by one"
            yield Fix("constants", text, units=(pipes.CONSTANT,), factor=1 / passes)
    if sum_of(sites, "shared_requests") and not sum_of(sites, "atomic_lanes"):
        text = "shared memory is the limit; use each value that is loaded several times"
        yield Fix(
            "reloads",
            text,
            lambda site: replace(
                site, shared_passes=site.shared_passes - 0.75 * site.shared_ideal_passes
            ),
        )


class Adviser:
    """Tries each fix on a kernel's longest launches, and scales the saving to them all."""

    def __init__(self, model: KernelModel, outcomes: list[Outcome]) -> None:
        self.model = model
        self.tried = sorted(outcomes, key=lambda one: -one.duration.us)[:TRIED_LAUNCHES]
        self.us = sum(one.duration.us for one in outcomes)
        everywhere = (site for one in self.tried for site in one.launch.sites.values())
        self.footprint = footprint_bytes(site for site in everywhere if site.l1_data)
        working = [one.duration.us - model.fixed_us(0) for one in outcomes]
        self.scale = sum(working) / sum(sorted(working)[-TRIED_LAUNCHES:])

    def saving(self, rerun: Callable[[Launch], Outcome]) -> float:
        return self.scale * sum(
            one.duration.us - rerun(one.launch).duration.us for one in self.tried
        )

    def worthwhile(self, savings: Iterator[tuple[Fix, float]]) -> tuple[Advice, ...]:
        found = [
            Advice(fix.cause, fix.text, us) for fix, us in savings if us > WORTH_SAYING * self.us
        ]
        return tuple(sorted(found, key=lambda advice: -advice.saving_us))

    def on_line(self, lines: set[int]) -> tuple[Advice, ...]:
        """`lines` are the PTX's, of one line of source."""
        sites = [
            one.launch.sites[at]
            for one in self.tried
            for at in sorted(lines & one.launch.sites.keys())
        ]
        opcodes = [self.model.kernel.opcodes[at] for at in lines]
        if any(".bulk" in opcode for opcode in opcodes):
            return ()  # The copy engine has no lanes to use badly.
        fixes = (*memory_fixes(sites, self.footprint), *arithmetic_fixes(sites, opcodes))
        return self.worthwhile((fix, self.line_saving(fix, lines)) for fix in fixes)

    def line_saving(self, fix: Fix, lines: set[int]) -> float:
        change = Change(lambda key: fix.factor if key[1] in lines and key[2] in fix.units else 1)

        def rerun(launch: Launch) -> Outcome:
            sites = {
                at: fix.site(site) if fix.site and at in lines else site
                for at, site in launch.sites.items()
            }
            return self.model.run(replace(launch, sites=sites), change)

        return self.saving(rerun)

    def on_launches(self) -> tuple[Advice, ...]:
        return self.worthwhile(self.launch_savings())

    def launch_savings(self) -> Iterator[tuple[Fix, float]]:
        run, longest = self.model.run, self.tried[0]
        launch, occupancy = longest.launch, longest.occupancy
        room = occupancy.most_warps // launch.warps_per_block
        text = "a few blocks have far more work than the rest; split it more evenly"
        yield Fix("imbalance", text), self.saving(lambda one: run(one, Change(even=True)))
        if self.model.code.stack_bytes:
            kind = "spilled registers" if occupancy.spilled_bytes else "arrays indexed at run time"
            text = f"{kind} take {self.model.code.stack_bytes} bytes of local memory in each thread"
            yield Fix("stack", text), self.saving(lambda one: run(one, Change(spills=False)))
        if occupancy.limited_by in ("registers", "shared memory"):
            text = (
                f"{occupancy.warps_per_sm} of {occupancy.most_warps} warps fit a multiprocessor, "
                f"for lack of {occupancy.limited_by}; make room for twice as many"
            )
            twice = Change(blocks_per_sm=min(room, 2 * occupancy.blocks_per_sm))
            yield (
                Fix("occupancy", text),
                self.saving(lambda one: run(one, twice)),
            )
        elif occupancy.limited_by == THE_GRID:
            text = (
                f"a grid of {launch.blocks:,} x {launch.threads} threads cannot fill the card; "
                "spread the work over more"
            )
            yield (
                Fix("grid", text),
                self.saving(lambda one: run(self.spread(one, room), Change(even=True))),
            )
        elif 2 * launch.threads <= MOST_THREADS:
            text = f"blocks of {launch.threads} threads are too small to keep the card busy"
            yield Fix("blocks", text), self.saving(lambda one: run(joined(one)))

    def spread(self, launch: Launch, room: int) -> Launch:
        """The same work, in as many blocks as the card holds."""
        limits = self.model.card.limits
        factor = min(room, limits.sm_blocks) * limits.multiprocessors // launch.blocks
        return replace(launch, blocks=launch.blocks * max(factor, 1))


def joined(launch: Launch) -> Launch:
    """The same warps, in larger blocks."""
    factor = max(1, MOST_THREADS // 32 // launch.warps_per_block)
    sites = {
        at: replace(site, critical=site.critical / factor) for at, site in launch.sites.items()
    }
    return replace(
        launch,
        blocks=-(-launch.blocks // factor),
        threads=32 * launch.warps_per_block * factor,
        rounds=launch.rounds / factor,
        sites=sites,
    )
