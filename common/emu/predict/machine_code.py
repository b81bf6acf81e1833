"""A kernel as the card runs it: the assembler's report, and the disassembler's listing."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from emu.predict import PredictionError

INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]{4,}\*/\s+(@\S+\s+)?([A-Z][\w.]*)\s*(.*?)\s*;")
UPPER_HALF = re.compile(r"\s+/\* 0x([0-9a-f]{16}) \*/")
PTX_LINE = re.compile(r'\s+//## File ".nv_debug_ptx_txt[^"]*", line (\d+)')
LABEL = re.compile(r"(\S+):$")
TARGET = re.compile(r"`\((\S+)\)")
NO_SCOREBOARD = 7


class Instruction(NamedTuple):
    opcode: str  # With its modifiers, as "LDG.E.128".
    base: str
    operands: str
    guarded: bool
    ptx_line: int
    target: str  # The label that it names, if any.
    # The assembler schedules statically. These are the cycles until the next may issue, the
    # scoreboards that say when it has its result and has read its operands, and those it waits for.
    stall: int
    result_scoreboard: int
    operand_scoreboard: int
    waits: tuple[int, ...]


@dataclass(frozen=True)
class MachineCode:
    instructions: list[Instruction]  # The kernel, and after it the functions that it calls.
    labels: dict[str, int]
    registers: int
    shared_bytes: int
    stack_bytes: int
    spilled_bytes: int


def instruction_of(text: re.Match[str], upper_half: int, ptx_line: int) -> Instruction:
    """From Volta on, the controls are bits 105 to 121 of an instruction's 128."""
    guard, opcode, operands = text.groups()
    controls = upper_half >> 41
    target = TARGET.search(operands)
    return Instruction(
        opcode,
        opcode.partition(".")[0],
        operands,
        bool(guard),
        ptx_line,
        target[1] if target else "",
        controls & 15,
        controls >> 5 & 7,
        controls >> 8 & 7,
        tuple(board for board in range(6) if controls >> 11 + board & 1),
    )


def parse_section(text: str) -> tuple[list[Instruction], dict[str, int]]:
    instructions: list[Instruction] = []
    labels: dict[str, int] = {}
    ptx_line, pending = 0, None
    for line in text.splitlines():
        if pending and (upper := UPPER_HALF.match(line)):
            instructions.append(instruction_of(pending, int(upper[1], 16), ptx_line))
            pending = None
        elif found := PTX_LINE.match(line):
            ptx_line = int(found[1])
        elif found := LABEL.match(line):
            labels[found[1]] = len(instructions)
        else:
            pending = INSTRUCTION.match(line)
    return instructions, labels


def amount(report: str, words: str) -> int:
    found = re.search(rf"(\d+) {words}", report)
    return int(found[1]) if found else 0


def machine_code_of(symbol: str, report: str, listing: str) -> MachineCode:
    section = listing.partition(f"\n.text.{symbol}:\n")[2].partition("\n//-----")[0]
    own = report.partition(f"entry function '{symbol}'")[2].partition("entry function")[0]
    instructions, labels = parse_section(section)
    if not instructions or not own:
        raise PredictionError(f"the assembler made no code for {symbol}")
    return MachineCode(
        instructions,
        labels,
        amount(own, "registers"),
        amount(own, "bytes smem"),
        amount(own, "bytes stack frame"),
        amount(own, "bytes spill stores"),
    )
