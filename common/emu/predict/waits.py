"""How long a block's busiest warp takes if it has the multiprocessor to itself.

The warp is walked through its machine code in order. It stalls as the assembler has ruled, and
waits on a scoreboard until the instruction that set it has its result. So loads that are issued
together wait together, and one that is issued a lap ahead costs nothing.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from emu.predict import pipes
from emu.predict.card import Figures
from emu.predict.demand import Key, expanded
from emu.predict.flow import Block, Loop
from emu.predict.frequencies import Frequency
from emu.predict.machine_code import NO_SCOREBOARD, Instruction
from emu.predict.tuning import TUNING

MEMORY_WAIT = "waiting for memory"
DEPENDENCY = "waiting for results"

OPERAND_CYCLES = 12  # For which an access holds the registers that it reads.
SELDOM = 0.3  # A block that runs less than this in a lap leaves the usual path's waits alone.


@dataclass
class Warp:
    now: float = 0
    # By scoreboard: when it clears, and the line and kind of the wait.
    pending: dict[int, tuple[float, int, str]] = field(default_factory=dict)
    copies: tuple[float, int, str] = (0, 0, MEMORY_WAIT)  # The latest cp.async.


class Walk:
    def __init__(
        self,
        frequencies: dict[Block, Frequency],
        latencies: dict[Instruction, float],
        figures: Figures,
    ) -> None:
        self.blocks = [block for block, frequency in frequencies.items() if frequency.executions]
        self.runs = {block: frequencies[block].critical for block in self.blocks}
        self.latencies, self.figures = latencies, figures
        self.stretches: dict[Block, int] = {}
        self.laps: dict[Loop | None, float] = defaultdict(float)
        barriers = 0
        for block in self.blocks:
            self.stretches[block] = barriers
            barriers += sum(one.base == "BAR" for one in block.instructions)
            self.laps[block.loop] = max(self.laps[block.loop], self.runs[block])
        self.cycles: dict[Key, float] = defaultdict(float)

    def run(self) -> dict[Key, float]:
        """Cycles, for one block."""
        self.walk(self.blocks, None, Warp(), 1)
        return self.cycles

    def walk(self, blocks: list[Block], loop: Loop | None, warp: Warp, weight: float) -> None:
        at = 0
        while at < len(blocks):
            block, inner = blocks[at], blocks[at].loop
            if inner is loop:
                usual = self.runs[block] >= SELDOM * self.laps[loop]
                own = warp if usual else Warp(warp.now, dict(warp.pending), warp.copies)
                self.step(block, own, weight * self.runs[block])
                at += 1
                continue
            while inner and inner.parent is not loop:
                inner = inner.parent
            body = [one for one in blocks[at:] if inner and one.number <= inner.last]
            if inner and body:
                self.go_round(body, inner, warp, weight)
            else:
                self.step(block, warp, weight * self.runs[block])
            at += max(len(body), 1)

    def go_round(self, body: list[Block], loop: Loop, warp: Warp, weight: float) -> None:
        """An innermost loop's first lap waits for what came before it, and the rest are alike."""
        if any(block.loop is not loop for block in body):
            self.walk(body, loop, warp, weight)
            return
        laps = max(1, self.laps[loop] / (self.laps[loop.parent] or 1))
        self.walk(body, loop, warp, weight / laps)
        began = warp.now
        self.walk(body, loop, warp, weight * (1 - 1 / laps))
        warp.now += (warp.now - began) * max(laps - 2, 0)

    def step(self, block: Block, warp: Warp, runs: float) -> None:
        stretch = self.stretches[block]
        for one in expanded(block):
            awaited = [warp.pending.pop(board) for board in one.waits if board in warp.pending]
            if one.base == "DEPBAR" and one.operands.endswith("0x0"):
                awaited.append(warp.copies)
            ready, line, kind = max(awaited, default=(0, 0, ""))
            if ready > warp.now:
                self.cycles[stretch, line, kind] += runs * (ready - warp.now)
                warp.now = ready
            self.begin(one, warp)
            cycles = max(one.stall, 1) + self.pause_of(one, block)
            self.cycles[stretch, one.ptx_line, DEPENDENCY] += runs * cycles
            warp.now += cycles
            stretch += one.base == "BAR"

    def begin(self, one: Instruction, warp: Warp) -> None:
        latency = self.latencies.get(one) or pipes.latency_of(one.base, self.figures)
        kind = MEMORY_WAIT if latency > 2 * self.figures.l1_latency else DEPENDENCY
        if one.base == "LDGSTS":
            warp.copies = (warp.now + latency, one.ptx_line, MEMORY_WAIT)
        for board, cycles in (
            (one.result_scoreboard, latency),
            (one.operand_scoreboard, min(latency, OPERAND_CYCLES)),
        ):
            if board != NO_SCOREBOARD:
                wait = (warp.now + cycles, one.ptx_line, kind)
                warp.pending[board] = max(wait, warp.pending.get(board, wait))

    def pause_of(self, one: Instruction, block: Block) -> float:
        """A loop's last branch is nearly always taken, and another about half the time."""
        if one.base == "BAR":
            return self.figures.barrier_latency
        if one.base == "MEMBAR":
            is_local = ".CTA" in one.opcode
            return self.figures.shared_latency if is_local else self.figures.fence_latency
        if one.base in ("BRA", "CALL", "RET") and "DIV" not in one.opcode:
            is_taken = not one.guarded or (block.loop and block.loop.last == block.number)
            return TUNING.branch_share * self.figures.lap_latency * (1 if is_taken else 0.5)
        return 0
