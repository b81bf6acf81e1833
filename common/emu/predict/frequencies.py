"""How often each basic block of machine code runs, from how often each line of PTX did.

The assembler unrolls, hoists and predicates, so a line may have several copies, in blocks that run
more or less often than it did. A block's frequency is therefore the median of what its instructions
suggest, and no more than that of the loop around it.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass
from statistics import median_low

from emu.predict.flow import Block, Flow, Loop
from emu.predict.pipes import MEMORY
from emu.predict.record import Kernel, Launch, Site
from emu.predict.tuning import TUNING

# PTX that becomes a run of equal instructions, or several blocks, so that copies cannot be counted.
EXPANDED = ("wmma", "div", "rem", "sqrt", "rcp", "rsqrt.approx.f64", "tex")

POLLS = ("ld.volatile", "ld.acquire", "ld.relaxed")
MOST_POLLS = 4  # For one wait. How often the emulator polled says nothing of a card.

# The assembler neither hoists nor duplicates these without need.
STAY_PUT = MEMORY - {"LDC", "LDL", "STL"} | {"BAR", "SHFL"}


@dataclass(frozen=True)
class Frequency:
    executions: float  # By all warps.
    critical: float  # By the busiest warp of a block, on average.


def copies_in(block: Block, kernel: Kernel) -> dict[int, int]:
    """Of each line. One that becomes several instructions has at least one of a kind."""
    kinds: dict[int, Counter[str]] = defaultdict(Counter)
    for instruction in block.instructions:
        if not kernel.opcodes.get(instruction.ptx_line, "").startswith(EXPANDED):
            kinds[instruction.ptx_line][instruction.opcode] += 1
    return {line: copies_of(counts, kernel.opcodes.get(line, "")) for line, counts in kinds.items()}


def copies_of(counts: Counter[str], ptx_opcode: str) -> int:
    """Spills and moves take the line of whatever they serve, and are no copies of it."""
    own = {
        opcode: count
        for opcode, count in counts.items()
        if not opcode.startswith(("MOV", "IMAD.MOV", "IMAD.U32", "UMOV", "BS", "NOP", "YIELD"))
        and not (opcode.startswith(("LDL", "STL")) and ".local" not in ptx_opcode)
        and not (opcode.startswith(("LDC", "ULDC", "S2")) and ".const" not in ptx_opcode)
    }
    fixed = [count for opcode, count in own.items() if opcode.partition(".")[0] in STAY_PUT]
    if ptx_opcode.startswith(("ld.", "st.", "atom.", "red.")) and ".const" not in ptx_opcode:
        return min(fixed, default=0)
    return min(fixed or own.values(), default=0)


def witnesses(block: Block, copies: dict[int, int]) -> list[int]:
    """The lines that say best how often the block runs. A guarded one may have run far less."""
    counted = [one for one in block.instructions if copies.get(one.ptx_line)]
    plain = [one for one in counted if not one.guarded or one.base in ("BRA", "EXIT")]
    fixed = [one for one in plain if one.base in STAY_PUT]
    return [one.ptx_line for one in fixed or plain or counted]


class Estimator:
    """Knows what depends on the code alone, and so serves all of a kernel's launches."""

    def __init__(self, flow: Flow, kernel: Kernel) -> None:
        self.flow, self.kernel = flow, kernel
        self.copies = {block: copies_in(block, kernel) for block in flow.blocks}
        self.witnesses = {block: witnesses(block, self.copies[block]) for block in flow.blocks}
        # A line's home is the deepest block that has the most of it: an unrolled loop's body.
        self.homes: dict[int, Block] = {}
        self.total_copies: Counter[int] = Counter()
        for block in flow.blocks:
            for line, count in self.copies[block].items():
                self.total_copies[line] += count
                home = self.homes.setdefault(line, block)
                if (block.depth, count) > (home.depth, self.copies[home][line]):
                    self.homes[line] = block
        self.order = sorted(flow.blocks, key=lambda b: (b.depth, not self.is_remainder(b)))
        self.polling = {loop for loop in flow.loops if self.only_polls(loop)}

    def only_polls(self, loop: Loop) -> bool:
        opcodes = [
            self.kernel.opcodes.get(one.ptx_line, "")
            for block in self.flow.blocks
            if loop.first <= block.number <= loop.last
            for one in block.instructions
            if one.base in STAY_PUT
        ]
        return len(opcodes) == 1 and opcodes[0].startswith(POLLS)

    def is_remainder(self, block: Block) -> bool:
        """Whether it takes the few laps that an unrolled loop leaves over."""
        lines = self.witnesses[block]
        away = [line for line in lines if self.homes[line].loop is not block.loop]
        more = sum(self.copies[self.homes[at]][at] > self.copies[block][at] for at in away)
        return 2 * more > len(lines)

    def estimate(self, launch: Launch) -> dict[Block, Frequency]:
        left = defaultdict(float, {line: site.executions for line, site in launch.sites.items()})
        copies_left = self.total_copies.copy()
        laps: dict[Loop | None, float] = {None: launch.blocks * launch.warps_per_block}
        found: dict[Block, float] = {}
        for block in self.order:
            lines = self.witnesses[block]
            if not lines:
                continue
            runs = median_low(max(left[line], 0) / copies_left[line] for line in lines)
            if block.number == 0 and not block.loop:
                runs = laps[None]
            elif block.loop and self.is_remainder(block):
                runs = min(runs, laps.get(block.loop.parent, runs))
            elif block.loop and block.loop in self.polling:
                before = [
                    found[b]
                    for b in found
                    if b.number < block.number and b.loop is block.loop.parent
                ]
                runs = min(runs, MOST_POLLS * next((one for one in reversed(before) if one), runs))
            elif not block.loop and not block.function:
                runs = min(runs, laps[None])
            found[block] = runs
            if block.loop:
                laps[block.loop] = max(laps.get(block.loop, 0), runs)
            for line, count in self.copies[block].items():
                left[line] -= runs * count
                copies_left[line] -= count
        return self.completed(launch, found)

    def completed(self, launch: Launch, found: dict[Block, float]) -> dict[Block, Frequency]:
        """A block with no witness runs as often as its lines did, shared out among their blocks."""
        frequencies: dict[Block, Frequency] = {}
        latest: dict[Loop | None, float] = {None: launch.blocks * launch.warps_per_block}
        for block in self.flow.blocks:
            lines = self.witnesses[block] or [one.ptx_line for one in block.instructions]
            sites = [launch.sites.get(line, Site()) for line in lines]
            most = max(site.executions for site in sites)
            runs = found[block] if block in found else min(most, latest.get(block.loop, most))
            latest[block.loop] = runs if block in found and runs else latest.get(block.loop, runs)
            executions = sum(site.executions for site in sites)
            share = sum(site.critical for site in sites) / executions if executions else 0
            runs *= self.retries(block, launch)
            frequencies[block] = Frequency(runs, runs * share / launch.blocks)
        return frequencies

    def retries(self, block: Block, launch: Launch) -> float:
        """An atomic that the card lacks is a loop, in which lanes that collide take turns, and
        so do the block's warps."""
        for one in block.instructions:
            site, opcode = launch.sites.get(one.ptx_line), self.kernel.opcodes.get(one.ptx_line, "")
            if ".CAS" in one.opcode and ".cas" not in opcode and site and site.executions:
                lanes = max(1, site.collisions / site.executions)
                return lanes * (1 + TUNING.rivalry * (launch.warps_per_block - 1) * lanes / 32)
        return 1
