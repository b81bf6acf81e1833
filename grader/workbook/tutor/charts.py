"""The geometry of a prediction's two charts. templates/charts.html draws them, as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..documents import Table
from ..score.prediction.card import Card

WIDTH = 900
LEFT, RIGHT = 80, 870
ROOF_TOP, ROOF_BOTTOM = 16, 250

_LANES = {"launch": 0, "copy": 1, "allocate": 2, "free": 2}
_COLORS = 6
_THINNEST = 0.6

Tick = tuple[float, str]


def show_us(us: float) -> str:
    return f"{us / 1000:,.2f} ms" if us >= 1000 else f"{us:.0f} us" if us >= 100 else f"{us:.1f} us"


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    lane: int
    color: int  # The kernel's number; -1 for other work.
    title: str


@dataclass(frozen=True)
class Timeline:
    bars: list[Bar]
    ticks: list[Tick]
    is_cut: bool  # Only the first of very many operations are drawn.


def timeline(call: Table) -> Timeline:
    spans = call["timeline"]
    is_cut = call["spans"] > len(spans)
    ends = [span["start_us"] + span["us"] for span in spans]
    end_us = max([*ends, 1e-3 if is_cut else call["host_us"], 1e-3])
    colors = {kernel["name"]: index % _COLORS for index, kernel in enumerate(call["kernels"])}
    scale = (RIGHT - LEFT) / end_us
    bars = [
        Bar(
            LEFT + scale * span["start_us"],
            max(scale * span["us"], _THINNEST),
            _LANES.get(span["kind"], 2),
            colors.get(span["name"], -1) if span["kind"] == "launch" else -1,
            f"{span['name']}: {show_us(span['us'])}",
        )
        for span in spans
    ]
    power = 10 ** math.floor(math.log10(end_us / 4))
    step = next(power * size for size in (1, 2, 5, 10) if end_us / (power * size) <= 8)
    unit, name = (1000, "ms") if end_us >= 1000 else (1, "us")
    times = [step * number for number in range(int(end_us / step) + 1)]
    return Timeline(bars, [(LEFT + scale * us, f"{us / unit:g} {name}") for us in times], is_cut)


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    color: int
    is_hollow: bool  # It does no floating-point work, so only its height under the slope tells.
    title: str


@dataclass(frozen=True)
class Roof:
    points: str
    name: str
    y: float


@dataclass(frozen=True)
class Roofline:
    roofs: list[Roof]
    dots: list[Dot]
    across: list[Tick]
    up: list[Tick]


def roofline(card: Card, kernels: Sequence[Table]) -> Roofline:
    """Across: operations for each byte of DRAM. Up: GFLOP/s. Both are logarithmic."""
    bandwidth = card.bytes_per_us / 1000
    peaks = {"FP32": card.operations_per_us / 1000}
    if any(kernel["tensor_operations"] for kernel in kernels):
        peaks["tensor cores"] = card.tensor_operations_per_us / 1000
    left, right, bottom, top = -2, 4, 0, math.ceil(math.log10(max(peaks.values())) + 0.2)

    def x_of(intensity: float) -> float:
        return LEFT + (RIGHT - LEFT) * _share(intensity, left, right)

    def y_of(rate: float) -> float:
        return ROOF_BOTTOM - (ROOF_BOTTOM - ROOF_TOP) * _share(rate, bottom, top)

    def dot(index: int, kernel: Table) -> Dot:
        moved, work, ns = max(kernel["dram_bytes"], 1), kernel["operations"], 1000 * kernel["us"]
        intensity = work / moved if work else 10 ** (left + 0.3 + 0.12 * (index % _COLORS))
        rate = work / ns if work else intensity * moved / ns
        title = f"{kernel['name']}: {work / ns:,.0f} GFLOP/s, {moved / ns:,.0f} GB/s"
        return Dot(x_of(intensity), y_of(rate), index % _COLORS, not work, title)

    def roof(name: str, peak: float) -> Roof:
        corners = [(10**left, bandwidth * 10**left), (peak / bandwidth, peak), (10**right, peak)]
        points = " ".join(f"{x_of(across):.1f},{y_of(up):.1f}" for across, up in corners)
        return Roof(points, f"{name}, {peak / 1000:,.0f} TFLOP/s", y_of(peak))

    return Roofline(
        [roof(name, peak) for name, peak in peaks.items()],
        [dot(index, kernel) for index, kernel in enumerate(kernels) if kernel["us"] > 0],
        [(x_of(10**power), f"{10**power:,g}") for power in range(left, right + 1)],
        [(y_of(10**power), f"{10**power:,}") for power in range(bottom, top + 1)],
    )


def _share(value: float, least_power: int, most_power: int) -> float:
    """What lies off the chart is drawn at its edge."""
    power = math.log10(max(value, 1e-30))
    return min(max((power - least_power) / (most_power - least_power), 0), 1)
