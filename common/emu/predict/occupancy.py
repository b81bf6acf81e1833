"""How many of a launch's blocks a multiprocessor holds, by the toolkit's cuda_occupancy.h."""

from __future__ import annotations

from emu.predict import PredictionError
from emu.predict.card import Limits
from emu.predict.machine_code import MachineCode
from emu.predict.pipes import SCHEDULERS
from emu.predict.record import Launch
from emu.predict.results import Occupancy

REGISTER_GRANULE, SHARED_GRANULE = 256, 128
THE_GRID = "the grid's size"


def round_up(amount: int, granule: int) -> int:
    return -(-amount // granule) * granule


def occupancy_of(launch: Launch, code: MachineCode, limits: Limits, name: str) -> Occupancy:
    warps = launch.warps_per_block
    warp_registers = round_up(32 * max(code.registers, 1), REGISTER_GRANULE)
    shared_bytes = code.shared_bytes + launch.dynamic_shared_bytes
    shared_taken = round_up(shared_bytes + limits.reserved_shared_bytes, SHARED_GRANULE)
    room = {
        "threads": limits.sm_threads // 32 // warps,
        "blocks": limits.sm_blocks,
        "registers": limits.sm_registers // SCHEDULERS // warp_registers * SCHEDULERS // warps,
        "shared memory": limits.sm_shared_bytes // max(shared_taken, 1),
        THE_GRID: -(-launch.blocks // limits.multiprocessors),
    }
    limit = min(room, key=room.__getitem__)
    if not room[limit]:
        raise PredictionError(f"a block of {name} needs more {limit} than this card has")
    return Occupancy(
        room[limit],
        room[limit] * warps,
        limits.sm_threads // 32,
        limit,
        code.registers,
        shared_bytes,
        code.spilled_bytes,
    )
