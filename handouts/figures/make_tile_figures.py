#!/usr/bin/env python3
"""Draws the diagrams of the labs on tiles, as make_figures.py does the others."""

from collections.abc import Callable

from make_figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PLAIN,
    Colours,
    Point,
    arrow,
    box,
    canvas,
    label,
    save,
)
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


def matmul_tiles() -> Figure:
    figure, axes = canvas((0, 40), (27, 0), 0.17)
    matrix(axes, (15, 2), (16, 10), 4, "b, k x n")
    area(axes, (23, 2), (4, 10), ORANGE)
    area(axes, (23, 6), (4, 2), dark(ORANGE))
    matrix(axes, (3, 14), (10, 12), 4, "a, m x k")
    area(axes, (3, 18), (10, 4), BLUE)
    area(axes, (7, 18), (2, 4), dark(BLUE))
    matrix(axes, (15, 14), (16, 12), 4, "c, m x n")
    area(axes, (23, 18), (4, 4), GREEN)
    arrow(axes, (9.2, 20), (12.5, 20), BLUE[1])
    arrow(axes, (25, 8.2), (25, 11.5), ORANGE[1])
    label(axes, (31.5, 20), "a block's tile", "left", GREEN[1])
    label(axes, (1, 6), "The dark slices are in", "left")
    label(axes, (1, 7.5), "shared memory. They", "left")
    label(axes, (1, 9), "move along k together.", "left")
    return figure


def blur_halo() -> Figure:
    figure, axes = canvas((0, 42), (16, 0), 0.19)
    for left, halo, name in ((1, 2, "loaded"), (19, 0, "blurred across")):
        area(axes, (left, 2), (8 + 2 * halo, 12), GREY)
        area(axes, (left + halo, 4), (8, 8), BLUE)
        label(axes, (left + halo + 4, 1.2), name)
    matrix(axes, (33, 4), (8, 8), 8, "blurred down")
    label(axes, (7, 13), "halo")
    area(axes, (1, 2), (5, 1), dark(ORANGE))
    area(axes, (19, 2), (1, 1), dark(ORANGE))
    arrow(axes, (6.2, 2.5), (18.8, 2.5), ORANGE[1])
    area(axes, (26, 9), (1, 5), dark(GREEN))
    area(axes, (40, 11), (1, 1), dark(GREEN))
    arrow(axes, (27.2, 11.5), (39.8, 11.5), GREEN[1])
    label(axes, (21, 15), "Radius 2: five pixels of one step make one of the next.")
    return figure


def tensor_matmul_lanes() -> Figure:
    figure, axes = canvas((0, 39), (20, 0), 0.22)
    label(axes, (9, 1), "ldmatrix: the lane that points at each row")
    for lane in range(32):
        corner = (1 + lane // 16 * 8, 2 + lane % 16)
        box(axes, corner, (8, 1), (BLUE, ORANGE, GREEN, GREY)[lane // 8], str(lane))
    label(axes, (9, 19), "a piece of 16 x 16 halves")
    label(axes, (27, 1), "mma: the lane that holds each pair")
    for row in range(16):
        for pair in range(4):
            lane = row % 8 * 4 + pair
            box(axes, (23 + 2 * pair, 2 + row), (2, 1), (BLUE, ORANGE)[row // 8], str(lane))
    label(axes, (31.5, 6), "sums 0 and 1", "left", BLUE[1])
    label(axes, (31.5, 14), "sums 2 and 3", "left", ORANGE[1])
    label(axes, (27, 19), "16 x 8 floats")
    return figure


FIGURES: dict[str, Callable[[], Figure]] = {
    "transpose_tile.svg": transpose_tile,
    "matmul_tiles.svg": matmul_tiles,
    "blur_halo.svg": blur_halo,
    "tensor_matmul_lanes.svg": tensor_matmul_lanes,
}


if __name__ == "__main__":
    save(FIGURES)
