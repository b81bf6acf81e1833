"""Which part of a multiprocessor each machine instruction takes, and for how long."""

from __future__ import annotations

import re
from functools import cache

from emu.predict.card import Figures

# Each of a multiprocessor's four schedulers issues one instruction in a cycle.
SCHEDULERS = 4

# The units that warps compete for, by the names that a student reads.
ISSUE = "issuing instructions"
FP32 = "float arithmetic"
MULTIPLY = "integer multiplies"
LOGIC = "integer and logic operations"
FP64 = "double arithmetic"
SPECIAL = "special functions"
TENSOR = "tensor cores"
L1 = "L1 and shared memory"
CONSTANT = "constant memory"
BARRIERS = "barriers"
PORT = "the link to L2"
L2 = "L2 bandwidth"
DRAM = "DRAM bandwidth"
ATOMICS = "atomics"
BLOCKS = "starting blocks"
CORE_UNITS = frozenset((ISSUE, FP32, MULTIPLY, LOGIC, FP64, SPECIAL, TENSOR))
CARD_UNITS = frozenset((L2, DRAM, ATOMICS, BLOCKS))  # All multiprocessors share these.

SHARED_MEMORY = frozenset(("LDS", "STS", "LDSM", "STSM", "ATOMS"))
GLOBAL_MEMORY = frozenset(("LDG", "STG", "ATOMG", "RED", "REDG", "LDGSTS", "TEX", "TLD"))
MEMORY = SHARED_MEMORY | GLOBAL_MEMORY | {"LD", "ST", "ATOM", "LDL", "STL", "LDC"}

FLOAT_OPCODES = frozenset(("FFMA", "FADD", "FMUL"))
HALF_OPCODES = frozenset(("HFMA2", "HADD2", "HMUL2"))
DOUBLE_OPCODES = frozenset(("DFMA", "DADD", "DMUL", "DSETP"))
SPECIAL_OPCODES = frozenset(("MUFU", "I2F", "F2I", "F2F", "FRND", "POPC", "FLO", "BREV", "FCHK"))
EXCHANGE_OPCODES = frozenset(("SHFL", "MATCH", "REDUX", "MOVM"))
LOGIC_OPCODES: frozenset[str] = frozenset().union(
    ("IADD3", "LOP3", "SHF", "LEA", "PRMT", "MOV", "IABS", "SGXT", "BMSK", "VABSDIFF", "CS2R"),
    ("ISETP", "FSETP", "HSETP2", "FSET", "SEL", "FSEL", "PLOP3", "P2R", "R2P", "VOTE"),
    ("IMNMX", "VIMNMX", "VIMNMX3", "VIADDMNMX", "FMNMX", "HMNMX2", "F2FP", "I2FP", "F2IP", "I2IP"),
)

MMA_SHAPE = re.compile(r"[HIDQB]MMA\.(16|8)(8)(\d+)")
WGMMA_SHAPE = re.compile(r"[HIQB]GMMA\.(64)x(\d+)x(\d+)")


@cache
def tensor_operations(opcode: str) -> int:
    """For one warp, which does a quarter of a warpgroup's product."""
    shape = MMA_SHAPE.match(opcode) or WGMMA_SHAPE.match(opcode)
    if not shape:
        return 0
    rows, columns, depth = map(int, shape.groups())
    return 2 * min(rows, 16) * columns * depth


def tensor_cycles(opcode: str, figures: Figures) -> float:
    """A product takes time in proportion to the bits of its operands."""
    operations = tensor_operations(opcode)
    if opcode.startswith("DMMA"):
        return operations / 128 * figures.fp64_interval
    width = 2 if "TF32" in opcode else 0.5 if opcode[0] in "IQ" else 1
    return (
        width
        * operations
        / (figures.wgmma_operations if "GMMA" in opcode else figures.mma_operations)
    )


def operations_per_lane(base: str) -> int:
    if base not in FLOAT_OPCODES | HALF_OPCODES | DOUBLE_OPCODES or base == "DSETP":
        return 0
    return (2 if "FMA" in base else 1) * (2 if base in HALF_OPCODES else 1)


def pipe_of(opcode: str, figures: Figures) -> tuple[str, float] | None:
    """With its cycles. None for control, for a warp's one uniform lane, and for memory."""
    base = opcode.partition(".")[0]
    if tensor_operations(opcode):
        return TENSOR, tensor_cycles(opcode, figures)
    if base in ("IMAD", "IDP"):
        is_double = ".WIDE" in opcode or ".HI" in opcode
        return MULTIPLY, figures.multiply_interval * (2 if is_double else 1)
    table = (
        (FLOAT_OPCODES, FP32, figures.fp32_interval),
        (HALF_OPCODES, FP32, figures.half_interval),
        (LOGIC_OPCODES, LOGIC, figures.logic_interval),
        (DOUBLE_OPCODES, FP64, figures.fp64_interval),
        (SPECIAL_OPCODES, SPECIAL, figures.special_interval),
        (EXCHANGE_OPCODES, L1, figures.shuffle_interval),
        (("BAR",), BARRIERS, figures.barrier_interval),
    )
    return next(((unit, cycles) for bases, unit, cycles in table if base in bases), None)


def latency_of(base: str, figures: Figures) -> float:
    """Of an instruction that sets a scoreboard, and is no access to memory."""
    if base in SPECIAL_OPCODES:
        return figures.special_latency
    return figures.fp64_latency if base in DOUBLE_OPCODES else figures.shuffle_latency
