#!/usr/bin/env python3
"""Draws the handouts' diagrams, beside this file. Run it with .deps/venv/bin/python.

A figure's name starts with its page's, so that a release leaves it out with that exercise.
render_scenes.sh makes the one picture that comes from the renderer itself.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Rectangle
from numpy.typing import NDArray

Point = tuple[float, float]
Colours = tuple[str, str]  # Fill and outline.

INK = "#1c2128"
BLUE: Colours = ("#dbe9fb", "#1a5fb4")
ORANGE: Colours = ("#ffe6c7", "#b85c00")
GREEN: Colours = ("#dcf3e2", "#1a7a3c")
PLAIN: Colours = ("#ffffff", "#aab3bd")
GREY: Colours = ("#f3f5f7", "#aab3bd")


def canvas(x: Point, y: Point, inches_per_unit: float) -> tuple[Figure, Axes]:
    """A bare drawing area with square units, from x[0] to x[1] and y[0] (the bottom) to y[1]."""
    figure = Figure((abs(x[1] - x[0]) * inches_per_unit, abs(y[1] - y[0]) * inches_per_unit))
    axes = figure.add_axes((0, 0, 1, 1), xlim=x, ylim=y)
    axes.set_axis_off()
    return figure, axes


def label(axes: Axes, at: Point, text: str, align: str = "center", colour: str = INK) -> None:
    axes.text(*at, text, ha=align, va="center", color=colour)


def box(axes: Axes, corner: Point, size: Point, colours: Colours, text: str = "") -> None:
    axes.add_patch(Rectangle(corner, *size, facecolor=colours[0], edgecolor=colours[1]))
    label(axes, (corner[0] + size[0] / 2, corner[1] + size[1] / 2), text)


def arrow(axes: Axes, start: Point, end: Point, colour: str, style: str = "-|>") -> None:
    look = {"arrowstyle": style, "color": colour, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=look)


def primer_machine() -> Figure:
    figure, axes = canvas((0, 20), (8.6, 0), 0.45)
    box(axes, (0.2, 0.2), (3.6, 8.2), GREY)
    label(axes, (2, 0.7), "host")
    box(axes, (0.5, 1.2), (3, 4.4), PLAIN, "CPU")
    box(axes, (0.5, 6.9), (3, 1.2), GREEN, "host memory")
    box(axes, (6.8, 0.2), (13, 8.2), GREY)
    label(axes, (13.3, 0.7), "device")
    for sm in range(2):
        left = 7.1 + 5.7 * sm
        box(axes, (left, 1.2), (5.4, 4.4), PLAIN)
        label(axes, (left + 2.7, 1.65), f"SM {sm}")
        for slot in range(2):
            x = left + 0.2 + 2.6 * slot
            box(axes, (x, 2.1), (2.4, 3.3), BLUE)
            label(axes, (x + 1.2, 2.5), f"block {sm + 2 * slot}")
            for warp in range(2):
                box(axes, (x + 0.2, 2.9 + 0.75 * warp), (2, 0.65), ORANGE, f"warp {warp}")
            box(axes, (x + 0.2, 4.5), (2, 0.7), GREEN, "shared")
    label(axes, (18.95, 3.4), "more\nSMs")
    box(axes, (7.1, 5.9), (12.4, 0.7), PLAIN, "L2 cache")
    box(axes, (7.1, 6.9), (12.4, 1.2), GREEN, "global memory")
    arrow(axes, (3.5, 3.4), (6.8, 3.4), INK)
    label(axes, (5.3, 2.95), "launch")
    arrow(axes, (3.5, 7.5), (7.1, 7.5), INK, "<|-|>")
    label(axes, (5.3, 7), "cudaMemcpy")
    return figure


def _row(axes: Axes, y: float, title: str, values: Sequence[int], lit: dict[int, Colours]) -> None:
    label(axes, (-0.8, y), title, "right")
    for index, value in enumerate(values):
        box(axes, (1.3 * index - 0.45, y - 0.28), (0.9, 0.56), lit.get(index, PLAIN), str(value))


def _flow(axes: Axes, y: float, source: int, target: int, colour: str) -> None:
    """From a cell of the row above y to a cell of the row at y."""
    aside = 0.2 * np.sign(target - source)
    arrow(axes, (1.3 * source + aside, y - 0.92), (1.3 * target - aside, y - 0.28), colour)


def scan_sweep_tree() -> Figure:
    figure, axes = canvas((-3.4, 9.9), (9, -0.6), 0.54)
    cells, y = [1, 4, 6, 8, 2, 1, 4, 6], 0.0
    _row(axes, y, "input", cells, {})
    for stride in (1, 2, 4):
        y += 1.2
        rights = range(2 * stride - 1, len(cells), 2 * stride)
        for right in rights:
            cells[right] += cells[right - stride]
            for source in (right - stride, right):
                _flow(axes, y, source, right, BLUE[1])
        _row(axes, y, f"up, stride {stride}", cells, dict.fromkeys(rights, BLUE))
    y, cells[-1] = y + 1.2, 0
    _row(axes, y, "clear the root", cells, {len(cells) - 1: GREEN})
    for stride in (4, 2, 1):
        y += 1.2
        lit: dict[int, Colours] = {}
        for right in range(2 * stride - 1, len(cells), 2 * stride):
            left = right - stride
            cells[left], cells[right] = cells[right], cells[left] + cells[right]
            lit |= {left: ORANGE, right: BLUE}
            _flow(axes, y, right, left, ORANGE[1])
            for source in (left, right):
                _flow(axes, y, source, right, BLUE[1])
        _row(axes, y, f"down, stride {stride}", cells, lit)
    return figure


def grid_sync_levels() -> Figure:
    figure, axes = canvas((-2.2, 10.6), (4.2, -0.6), 0.56)
    cells = [3, 1, 4, 1, 5, 9, 2]
    _row(axes, 0, "input", cells, {})
    for level, half in enumerate((1, 2, 4), 1):
        uppers = [index for index in range(len(cells)) if index // half % 2]
        for index in uppers:
            source = index // half * half - 1
            cells[index] += cells[source]
            _flow(axes, 1.2 * level, source, index, BLUE[1])
        _row(axes, 1.2 * level, f"half {half}", cells, dict.fromkeys(uppers, BLUE))
        if level < 3:
            label(axes, (8.6, 1.2 * level + 0.3), "all wait here", "left", ORANGE[1])
            axes.plot([-0.6, 8.5], [1.2 * level + 0.36] * 2, ":", color=ORANGE[1])
    return figure


def render_coverage() -> Figure:
    figure, axes = canvas((-0.9, 15.4), (-0.9, 8.3), 0.42)
    centre, radius = (4.3, 3.8), 2.5
    for y in range(8):
        label(axes, (-0.45, y + 0.5), str(y))
        label(axes, (y + 0.5, -0.45), str(y))
        for x in range(8):
            covered = np.hypot(x + 0.5 - centre[0], y + 0.5 - centre[1]) <= radius
            box(axes, (x, y), (1, 1), (BLUE[0], PLAIN[1]) if covered else PLAIN)
            axes.plot(x + 0.5, y + 0.5, ".", color=BLUE[1] if covered else PLAIN[1])
    axes.add_patch(Circle(centre, radius, fill=False, edgecolor=BLUE[1], linewidth=2))
    for height, target, text in (
        (6.6, (5.5, 5.5), "centre inside:\nthe whole pixel is blended"),
        (1.5, (5.5, 1.52), "touched, but centre outside:\nthe pixel is left alone"),
    ):
        label(axes, (9.1, height), text, "left")
        arrow(axes, (8.9, height), (target[0] + 0.1, target[1]), INK)
    return figure


def _rgb_scene(mistake: str) -> NDArray[np.float64]:
    """The scene rgb. Where there is a mistake, it strikes short runs of pixels at random."""
    side, run = 240, 8
    y, x = (np.mgrid[:side, :side] + 0.5) / side
    struck = np.random.default_rng(1).random((side // 2, side // run)) < 0.4
    struck = struck.repeat(2, axis=0).repeat(run, axis=1)

    def blend(image: NDArray[np.float64], circle: int) -> NDArray[np.float64]:
        covered = np.hypot(x - 0.4 - 0.1 * circle, y - 0.5) <= 0.3
        return np.where(covered[..., None], (image + np.eye(3)[circle]) / 2, image)

    red = blend(np.ones((side, side, 3)), 0)
    right = blend(blend(red, 1), 2)
    under_blue = (blend(red, 2) != red).any(axis=2)
    wrong = {"order": blend(blend(red, 2), 1), "atomicity": blend(red, 2)}.get(mistake, right)
    return np.where((struck & under_blue)[..., None], wrong, right)


def render_invariants() -> Figure:
    figure = Figure((9, 2.9))
    titles = {
        "": "right:\nred, then green, then blue",
        "order": "order broken:\nblue sometimes before green",
        "atomicity": "atomicity broken:\nblue sometimes overwrites green",
    }
    for column, (mistake, title) in enumerate(titles.items()):
        axes = figure.add_axes((column / 3, 0, 1 / 3, 0.8))
        axes.imshow(_rgb_scene(mistake)[40:200, 16:224], interpolation="nearest")
        axes.set_title(title, fontsize=11, color=INK)
        axes.set_axis_off()
    return figure


def render_tiles() -> Figure:
    figure, axes = canvas((-0.2, 8.4), (-0.2, 4.2), 0.85)
    circles = [(0.7, 3.2, 0.5), (2.2, 2.9, 0.55), (3.3, 0.7, 0.5), (0.9, 1.7, 0.6)]
    circles += [(3.4, 3.4, 0.35), (0.55, 0.5, 0.3), (1.6, 2.35, 0.22), (2.5, 1.45, 0.62)]
    left, bottom = 1, 2
    for row in range(4):
        for column in range(4):
            box(axes, (column, row), (1, 1), PLAIN)
    box(axes, (left, bottom), (1, 1), ORANGE)
    label(axes, (4.4, 3), "Which circles touch the orange tile?", "left")
    label(axes, (4.4, 1.7), "Its pixels need only those, in order:", "left")
    kept = 0
    for index, (x, y, radius) in enumerate(circles):
        gap = np.hypot(x - np.clip(x, left, left + 1), y - np.clip(y, bottom, bottom + 1))
        colours = BLUE if gap <= radius else GREY
        axes.add_patch(Circle((x, y), radius, facecolor=(colours[0], 0.7), edgecolor=colours[1]))
        label(axes, (x, y), str(index))
        box(axes, (4.4 + 0.47 * index, 2.3), (0.42, 0.42), colours, str(index))
        if gap <= radius:
            box(axes, (4.4 + 0.47 * kept, 1), (0.42, 0.42), BLUE, str(index))
            kept += 1
    return figure


def groups_hierarchy() -> Figure:
    figure, axes = canvas((-6.4, 16.3), (7.6, -0.3), 0.41)
    threads = range(16)
    kept = {0: 0, 2: 1, 3: 0, 6: 1, 7: 1, 9: 0, 12: 1, 13: 0}  # Each one's flag.
    rows: dict[str, dict[int, tuple[int, int]]] = {  # Each member's block or tile, and side.
        "this_grid()": dict.fromkeys(threads, (0, 0)),
        "this_thread_block()": {t: (t // 8, t // 8) for t in threads},
        "tiled_partition<4>(block)": {t: (t // 4, t // 4 % 2) for t in threads},
        "coalesced_threads()\nin a branch": {t: (t // 8, t // 8) for t in kept},
        "binary_partition()\nof those": {t: (t // 8, t // 8 + 2 * kept[t]) for t in kept},
    }
    palette = (BLUE, ORANGE, GREEN, ("#eee0f7", "#7a3fa0"))
    for row, (title, groups) in enumerate(rows.items()):
        y = 1.35 * row
        label(axes, (-0.3, y + 0.45), title, "right")
        for thread in threads:
            group = groups.get(thread)
            rank = sum(groups.get(other) == group for other in range(thread))
            colours, text = (palette[group[1]], str(rank)) if group else (GREY, "")
            box(axes, (thread, y), (0.9, 0.9), colours, text)
    label(axes, (8, 7), "A column is a thread; a number is its thread_rank() in that group.")
    return figure


FIGURES: dict[str, Callable[[], Figure]] = {
    "primer_machine.svg": primer_machine,
    "scan_sweep_tree.svg": scan_sweep_tree,
    "render_coverage.svg": render_coverage,
    "render_invariants.png": render_invariants,
    "render_tiles.svg": render_tiles,
    "grid_sync_levels.svg": grid_sync_levels,
    "groups_hierarchy.svg": groups_hierarchy,
}


def save(figures: dict[str, Callable[[], Figure]], fonts: str = "none") -> None:
    """By default an SVG's text stays text, which keeps it small."""
    # A fixed salt and no date, so that a figure that has not changed gives the same file.
    mpl.rcParams.update({"font.size": 11, "svg.hashsalt": "workbook", "svg.fonttype": fonts})
    for name, draw in figures.items():
        metadata = {"Date": None} if name.endswith(".svg") else {"Software": None}
        draw().savefig(Path(__file__).with_name(name), dpi=100, metadata=metadata)


if __name__ == "__main__":
    save(FIGURES, fonts="path")
