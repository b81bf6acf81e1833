"""A prediction's kernels, in words for a terminal."""

from __future__ import annotations

import math
from pathlib import Path

from emu.predict.results import Advice, KernelPrediction, LineCost

SHOWN_LINES = 5
SHOWN_SHARE = 0.05  # Of a kernel's time; less is left out.


def rounded(value: float, digits: int) -> str:
    places = digits - 1 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{round(value, places):,.{max(places, 0)}f}"


def unit_for(us: float) -> tuple[float, str]:
    return (1e6, "s") if us >= 1e6 else (1e3, "ms") if us >= 1e3 else (1, "us")


def show_time(us: float) -> str:
    size, unit = unit_for(us)
    return f"{rounded(us / size, 3)} {unit}"


def show_part(us: float, whole_us: float) -> str:
    size, _ = unit_for(whole_us)
    return f"about {rounded(us / size, 2)} of {show_time(whole_us)}"


def show_bytes(amount: float) -> str:
    size, unit = (1e9, "GB") if amount >= 1e9 else (1e6, "MB") if amount >= 1e6 else (1e3, "kB")
    return f"{rounded(amount / size, 3)} {unit}"


def show_advice(advice: Advice, kernel: KernelPrediction) -> str:
    return f"{advice.text}; {show_part(advice.saving_us, kernel.us)} to save"


def line_rows(line: LineCost, kernel: KernelPrediction) -> list[str]:
    place = f"{Path(line.file).name}:{line.line}"
    rows = [f"  {place}: {line.us / kernel.us:.0%}, mostly {line.spent_on}"]
    return rows + [f"      {show_advice(advice, kernel)}" for advice in line.advice[:2]]


def describe_kernel(kernel: KernelPrediction) -> str:
    occupancy = kernel.occupancy
    launches = f"{kernel.launches:,} launch{'es' * (kernel.launches != 1)}"
    shares = (f"{name} {share:.0%}" for name, share in kernel.shares.items() if share >= 0.1)
    moved = f"{show_bytes(kernel.dram_bytes)} to and from DRAM"
    if kernel.operations:
        moved += f", {rounded(kernel.dram_bytes / kernel.operations, 2)} bytes an operation"
    rows = [
        f"{kernel.name}: {show_time(kernel.us)} in {launches}",
        f"  bound by   {', '.join(shares) or kernel.bound}",
        f"  occupancy  {occupancy.warps_per_sm} of {occupancy.most_warps} warps, limited by "
        f"{occupancy.limited_by} ({occupancy.registers} registers, "
        f"{occupancy.shared_bytes:,} bytes shared)",
        f"  moves      {moved}",
        *(f"  the launch: {show_advice(advice, kernel)}" for advice in kernel.advice),
    ]
    for line in kernel.lines[:SHOWN_LINES]:
        if line.advice or line.us >= SHOWN_SHARE * kernel.us:
            rows += line_rows(line, kernel)
    return "\n".join(rows)


def describe_kernels(kernels: tuple[KernelPrediction, ...]) -> str:
    """The longest first."""
    return "\n\n".join(map(describe_kernel, sorted(kernels, key=lambda kernel: -kernel.us)))
