#!/usr/bin/env python3
"""Draws the diagrams of the labs on tiles, as make_figures.py does the others."""

from collections.abc import Callable
from pathlib import Path

import matplotlib as mpl
from make_figures import BLUE, ORANGE, PLAIN, Colours, Point, arrow, canvas, label
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle


def area(axes: Axes, corner: Point, size: Point, colours: Colours) -> None:
    axes.add_patch(Rectangle(corner, *size, facecolor=colours[0], edgecolor=colours[1]))


def dark(colours: Colours) -> Colours:
    return colours[1], colours[1]


def matrix(axes: Axes, corner: Point, size: tuple[int, int], step: int, name: str) -> None:
    """Ruled into squares of `step`, with its name above."""
    (left, top), (width, height) = corner, size
    area(axes, corner, size, PLAIN)
    axes.vlines([left + x for x in range(step, width, step)], top, top + height, PLAIN[1], lw=0.6)
    axes.hlines([top + y for y in range(step, height, step)], left, left + width, PLAIN[1], lw=0.6)
    label(axes, (left + width / 2, top - 0.8), name)


def transpose_tile() -> Figure:
    figure, axes = canvas((0, 41), (16.5, 0), 0.2)
    matrix(axes, (1, 2), (12, 8), 4, "in")
    area(axes, (9, 2), (4, 4), BLUE)
    area(axes, (9, 3), (4, 1), dark(BLUE))
    matrix(axes, (20, 5), (4, 4), 1, "the tile")
    area(axes, (20, 6), (4, 1), dark(BLUE))
    area(axes, (22, 5), (1, 4), dark(ORANGE))
    matrix(axes, (32, 2), (8, 12), 4, "out")
    area(axes, (32, 10), (4, 4), ORANGE)
    area(axes, (32, 12), (4, 1), dark(ORANGE))
    arrow(axes, (13.3, 3.5), (19.7, 6.5), BLUE[1])
    arrow(axes, (22.5, 9.3), (31.7, 12.5), ORANGE[1])
    label(axes, (1, 12), "A warp loads a row of in.", "left", BLUE[1])
    label(axes, (1, 13.5), "After the barrier, a warp stores a column", "left", ORANGE[1])
    label(axes, (1, 15), "of the tile as a row of out.", "left", ORANGE[1])
    return figure


FIGURES: dict[str, Callable[[], Figure]] = {
    "transpose_tile.svg": transpose_tile,
}


def main() -> None:
    # Text stays text, which keeps the files small.
    mpl.rcParams.update({"font.size": 11, "svg.hashsalt": "workbook", "svg.fonttype": "none"})
    for name, draw in FIGURES.items():
        draw().savefig(Path(__file__).with_name(name), metadata={"Date": None})


if __name__ == "__main__":
    main()
