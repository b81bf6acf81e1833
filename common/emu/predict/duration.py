"""One launch's duration, from its demand on each unit and its warps' waits.

A block that is alone takes, in each stretch between barriers, the longer of its busiest warp's path
and its demand on the busiest unit. Blocks that are resident together hide each other's waits, and
share the units. They come in waves, and a long block near the end leaves a tail.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from emu.predict import pipes
from emu.predict.card import Card
from emu.predict.demand import Key
from emu.predict.record import Launch
from emu.predict.tuning import TUNING

LAUNCHING = "launching"
IMBALANCE = "uneven blocks"

CORE_UNITS = sorted(pipes.CORE_UNITS)  # So that sums come in one order.
GROUPED = pipes.CORE_UNITS | {pipes.PORT, pipes.L2, pipes.ATOMICS}


@dataclass(frozen=True)
class Duration:
    us: float
    # The same, by line of PTX and what it goes on. Line 0 has what belongs to none.
    parts: dict[tuple[int, str], float]
    steady_us: float  # What as many blocks again would add to a launch that fills the card.

    @property
    def surely_steady_us(self) -> float:
        """The further a launch is from filling the card, the less is known of its pace there."""
        return min(self.steady_us, self.us) ** 2 / self.us

    def plus(self, parts: dict[tuple[int, str], float]) -> Duration:
        return Duration(self.us + sum(parts.values()), self.parts | parts, self.steady_us)


def norm(times: Iterable[float], exponent: float) -> float:
    return float(sum(time**exponent for time in times) ** (1 / exponent))


def busiest(units: dict[str, float]) -> float:
    """The link to L2 and L2 itself, atomics and all, are one path: the slower end counts."""
    path = max(units.get(pipes.PORT, 0), units.get(pipes.L2, 0) + units.get(pipes.ATOMICS, 0))
    core = norm((units.get(unit, 0) for unit in CORE_UNITS), TUNING.pipe_norm)
    others = (time for unit, time in units.items() if unit not in GROUPED)
    return norm((path, core, *others), TUNING.unit_norm)


def with_waits(alone: float, own: float, together: float) -> float:
    """It takes `alone` when it keeps a unit busy for `own`. Now that is busy for `together`."""
    power = TUNING.wait_norm
    return float((max(alone**power - own**power, 0) + together**power) ** (1 / power))


class Waves:
    """All in cycles."""

    def __init__(
        self, launch: Launch, busy: dict[Key, float], waits: dict[Key, float], card: Card
    ) -> None:
        self.launch, self.busy, self.waits, self.card = launch, busy, waits, card
        figures = card.figures
        self.units: dict[str, float] = defaultdict(float)  # For one block.
        by_stretch: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        paths: dict[int, float] = defaultdict(float)
        for (stretch, _, unit), cycles in busy.items():
            self.units[unit] += cycles / launch.blocks
            by_stretch[stretch][unit] += cycles / launch.blocks
        for (stretch, _, _), cycles in waits.items():
            paths[stretch] += cycles
        self.units[pipes.BLOCKS] = figures.block_us * figures.clock_mhz
        turn_us = figures.block_turn_us + figures.warp_start_us * launch.warps_per_block
        self.turn = turn_us * figures.clock_mhz
        self.alone = self.turn + sum(
            self.stretch_alone(paths[stretch], by_stretch[stretch])
            for stretch in sorted({*paths, *by_stretch})
        )

    def stretch_alone(self, path: float, units: dict[str, float]) -> float:
        """A warp's path already has its own turns at its scheduler's pipes."""
        core = {unit: time for unit, time in units.items() if unit in pipes.CORE_UNITS}
        own = busiest(core) * min(1, pipes.SCHEDULERS / self.launch.warps_per_block)
        return with_waits(path, own, busiest(units))

    def loads(self, blocks: int) -> dict[str, float]:
        on_one = -(-blocks // self.card.limits.multiprocessors)
        return {
            unit: time * (blocks if unit in pipes.CARD_UNITS else on_one)
            for unit, time in self.units.items()
        }

    def wave(self, blocks: int) -> float:
        return with_waits(self.alone, busiest(self.units), busiest(self.loads(blocks)))

    def tail(self, even: float, wave: float) -> float:
        """A block goes at the wave's pace while others are left, and then at its own."""
        total = sum(cost for cost, _ in self.launch.bins)
        latest, before = 0.0, 0.0
        for cost, most in self.launch.bins:
            start = max(0, (before + cost / 2) / total * even - wave)
            unfinished = most * self.launch.blocks / total - (even - start) / wave
            latest, before = max(latest, unfinished * self.alone), before + cost
        return latest

    def shares(self, blocks: int) -> dict[tuple[int, str], float]:
        """Of a wave's time, as each term of the norms adds to it."""
        loads = self.loads(blocks)
        loads[min((pipes.PORT, pipes.L2), key=lambda unit: loads.get(unit, 0))] = 0
        working = min(1, (busiest(loads) / self.wave(blocks)) ** TUNING.wait_norm)
        powers = {unit: time**TUNING.pipe_norm for unit, time in loads.items()}
        weights = {unit: power / sum(powers.values()) for unit, power in powers.items()}
        shares: dict[tuple[int, str], float] = defaultdict(float)
        for (_, line, unit), cycles in self.busy.items():
            if cycles:
                of_unit = cycles / self.launch.blocks / self.units[unit]
                shares[line, unit] += working * weights[unit] * of_unit
        waiting = self.turn + sum(self.waits.values())
        shares[0, pipes.BLOCKS] = (
            working * weights[pipes.BLOCKS] + (1 - working) * self.turn / waiting
        )
        for (_, line, kind), cycles in self.waits.items():
            shares[line, kind] += (1 - working) * cycles / waiting
        return shares


def duration_of(waves: Waves, blocks_per_sm: int, fixed_us: float, *, even: bool) -> Duration:
    """With `even`, blocks are taken to have equal work, whatever the emulator saw."""
    blocks, clock = waves.launch.blocks, waves.card.figures.clock_mhz
    room = blocks_per_sm * waves.card.limits.multiprocessors
    resident = min(blocks, room)
    full, left_over = divmod(blocks, resident)
    cycles = full * waves.wave(resident) + (waves.wave(left_over) if left_over else 0)
    tail = 0 if even else waves.tail(cycles, waves.wave(resident))
    cycles -= waves.turn  # The first block's is part of the launch.
    parts = {key: share * cycles / clock for key, share in waves.shares(resident).items()}
    parts |= {(0, LAUNCHING): fixed_us, (0, IMBALANCE): tail / clock}
    steady = blocks / room * waves.wave(room)
    return Duration(fixed_us + (cycles + tail) / clock, parts, steady / clock)
