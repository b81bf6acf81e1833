"""The basic blocks and loops of machine code, less the paths that ordinary data never takes."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace

from emu.predict.machine_code import Instruction, MachineCode

ENDS_BLOCK = frozenset(("BRA", "BRX", "JMP", "CALL", "RET", "EXIT", "BREAK"))

# Of the assembler's own subroutines, these do all of an instruction's work. The others are for
# denormal numbers and the like.
ALWAYS_CALLED = re.compile(r"\$__internal.*_(div|rem)_[su]\d+$")


@dataclass(eq=False)
class Loop:
    first: int  # Numbers of blocks.
    last: int
    parent: Loop | None = None
    depth: int = 1


@dataclass(eq=False)
class Block:
    number: int
    instructions: list[Instruction]
    function: str  # Empty in the kernel itself.
    loop: Loop | None = None  # The innermost.
    callee: list[Block] = field(default_factory=list)  # The assembler's subroutine that it calls.

    @property
    def depth(self) -> int:
        return self.loop.depth if self.loop else 0

    def without_stack(self) -> Block:
        kept = [one for one in self.instructions[:-1] if one.base not in ("LDL", "STL")]
        return replace(self, instructions=[*kept, self.instructions[-1]])


@dataclass(frozen=True)
class Flow:
    blocks: list[Block]  # Those that can run, in the order of their addresses.
    loops: list[Loop]


def split(code: MachineCode) -> tuple[list[Block], dict[str, int]]:
    """Also gives the block that each label starts."""
    functions = {at: name for name, at in code.labels.items() if name.startswith("$")}
    starts = set(code.labels.values())
    blocks: list[Block] = []
    block_at: dict[int, int] = {}
    function = ""
    for at, instruction in enumerate(code.instructions):
        function = functions.get(at, function)
        if not blocks or at in starts or blocks[-1].instructions[-1].base in ENDS_BLOCK:
            block_at[at] = len(blocks)
            blocks.append(Block(len(blocks), [], function))
        blocks[-1].instructions.append(instruction)
    return blocks, {name: block_at[at] for name, at in code.labels.items() if at in block_at}


def is_conditional(jump: Instruction) -> bool:
    return jump.guarded or "," in jump.operands


def is_slow_path(block: Block) -> bool:
    last = block.instructions[-1]
    internal = last.base == "CALL" and last.target.startswith("$__internal")
    return internal and not last.guarded and not ALWAYS_CALLED.match(last.target)


def successors(block: Block, labels: dict[str, int], count: int) -> list[int]:
    """BRA.DIV leads to a second copy of a collective, for warps that have come apart."""
    last = block.instructions[-1]
    if last.base == "BRX":
        return list(range(block.number + 1, count))
    falls = is_conditional(last) or last.base not in ("BRA", "JMP", "RET", "EXIT")
    jumps = last.base in ("BRA", "JMP", "CALL") and "DIV" not in last.opcode
    jumps = jumps and last.target in labels and not last.target.startswith("$__internal")
    return [block.number + 1] * (falls and block.number + 1 < count) + (
        [labels[last.target]] if jumps else []
    )


def reachable(blocks: list[Block], labels: dict[str, int]) -> set[int]:
    called = [number for name, number in labels.items() if re.match(r"\$(?!__internal)", name)]
    seen: set[int] = set()
    pending = [0, *called]
    while pending:
        number = pending.pop()
        if number not in seen and (number == 0 or not is_avoidable(blocks, number)):
            seen.add(number)
            pending += successors(blocks[number], labels, len(blocks))
    return seen


def is_avoidable(blocks: list[Block], number: int) -> bool:
    return is_slow_path(blocks[number]) and blocks[number - 1].instructions[-1].base == "BRA"


def find_loops(blocks: list[Block], labels: dict[str, int]) -> list[Loop]:
    """A loop runs from the target of a backward branch to the last such branch."""
    ends: dict[int, int] = {}
    for block in blocks:
        last = block.instructions[-1]
        goes_back = labels.get(last.target, block.number + 1) <= block.number
        if last.base == "BRA" and goes_back and not is_out_of_line(block, blocks, labels):
            ends[labels[last.target]] = block.number
    loops: list[Loop] = []
    for first, last_number in sorted(ends.items()):
        around = [loop for loop in loops if loop.first < first and last_number <= loop.last]
        parent = around[-1] if around else None
        loops.append(Loop(first, last_number, parent, parent.depth + 1 if parent else 1))
    return loops


def is_out_of_line(block: Block, blocks: list[Block], labels: dict[str, int]) -> bool:
    """Code that was moved past the kernel's end jumps back without a condition, and is no loop."""
    if is_conditional(block.instructions[-1]):
        return False
    first = labels[block.instructions[-1].target]
    ends = (other.instructions[-1] for other in blocks if first <= other.number < block.number)
    return any(last.base == "EXIT" and not last.guarded for last in ends)


def flow_of(code: MachineCode) -> Flow:
    everything, labels = split(code)
    kept = reachable(everything, labels)
    blocks = [block for block in everything if block.number in kept]
    loops = find_loops(blocks, labels)
    for block in blocks:
        inside = [loop for loop in loops if loop.first <= block.number <= loop.last]
        block.loop = inside[-1] if inside else None
        target = block.instructions[-1].target
        if block.instructions[-1].base == "CALL" and ALWAYS_CALLED.match(target):
            block.callee = [other for other in everything if other.function == target]
    return Flow(blocks, loops)
