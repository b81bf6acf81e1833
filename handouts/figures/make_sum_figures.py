#!/usr/bin/env python3
"""Draws the diagrams of the labs on sums and counts, as make_figures.py does the others."""

from collections.abc import Callable, Sequence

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


def cells(axes: Axes, corner: Point, texts: Sequence[object], colours: Sequence[Colours]) -> None:
    """A row of unit squares."""
    for index, (text, look) in enumerate(zip(texts, colours, strict=True)):
        box(axes, (corner[0] + index, corner[1]), (1, 1), look, str(text))


def reduce_tree() -> Figure:
    figure, axes = canvas((-4.2, 8.3), (7.3, -0.3), 0.48)
    slots, top = [3, 1, 7, 0.5, 4, -2, 6, 2], 0
    label(axes, (-0.3, 0.5), "shared memory", "right")
    cells(axes, (0, 0), slots, [BLUE] * 8)
    for half in (4, 2, 1):
        for slot in range(half):
            slots[slot] += slots[slot + half]
            arrow(axes, (slot + 0.5, top + 1), (slot + 0.5, top + 2), BLUE[1])
            arrow(axes, (slot + half + 0.5, top + 1), (slot + 0.7, top + 2), ORANGE[1])
        top += 2
        label(
            axes, (-0.3, top + 0.5), f"{half} threads add" if half > 1 else "1 thread adds", "right"
        )
        label(axes, (-0.3, top - 0.5), "barrier", "right", ORANGE[1])
        cells(axes, (0, top), slots[:half] + [""] * (8 - half), [BLUE] * half + [GREY] * (8 - half))
    return figure


def histogram_private_bins() -> Figure:
    figure, axes = canvas((-6.7, 10.3), (7.3, -1.1), 0.42)
    for row, title in enumerate(["the input", "each block's own bins", "the caller's bins"]):
        label(axes, (-0.4, 3 * row + 0.5), title, "right")
    label(axes, (-0.4, 2), "a shared atomic for each byte", "right", BLUE[1])
    label(axes, (-0.4, 5), "a global one for each bin", "right", BLUE[1])
    shares = [[2, 0, 2, 3], [2, 0, 1, 2]]
    for block, (share, look) in enumerate(zip(shares, (BLUE, ORANGE), strict=True)):
        left = 6 * block
        label(axes, (left + 2, -0.5), f"block {block}")
        cells(axes, (left, 0), share, [PLAIN] * 4)
        cells(axes, (left, 3), [share.count(value) for value in range(4)], [look] * 4)
        for index, value in enumerate(share):
            arrow(axes, (left + index + 0.5, 1), (left + value + 0.5, 3), look[1])
            arrow(axes, (left + index + 0.5, 4), (3.5 + index, 6), look[1])
    cells(axes, (3, 6), [(shares[0] + shares[1]).count(value) for value in range(4)], [GREEN] * 4)
    return figure


def sort_pass() -> Figure:
    figure, axes = canvas((-5.7, 8.3), (7.3, -1.1), 0.48)
    keys = [5, 2, 7, 0, 3, 2, 6, 1]
    looks = [BLUE, ORANGE, GREEN, GREY]
    in_tiles = sorted(range(8), key=lambda i: (i // 4, keys[i] % 4))
    in_all = sorted(range(8), key=lambda i: keys[i] % 4)
    rows = {"in": list(range(8)), "in shared memory": in_tiles, "out": in_all}
    above: list[int] = []
    for row, (title, order) in enumerate(rows.items()):
        label(axes, (-0.3, 3 * row + 0.5), title, "right")
        cells(axes, (0, 3 * row), [keys[i] for i in order], [looks[keys[i] % 4] for i in order])
        for place, i in enumerate(above):
            end = (order.index(i) + 0.5, 3 * row)
            arrow(axes, (place + 0.5, 3 * row - 2), end, looks[keys[i] % 4][1])
        above = order
    axes.vlines([4], -0.9, 4.2, color=PLAIN[1], linestyles="dashed")
    for tile in range(2):
        label(axes, (4 * tile + 2, -0.5), f"tile {tile}")
    label(axes, (-0.3, 2), "ranked by the digit, key % 4", "right", BLUE[1])
    label(axes, (-0.3, 5), "stored a run at a time", "right", BLUE[1])
    return figure


def attention_tiles() -> Figure:
    figure, axes = canvas((-3.4, 14.6), (9.2, -3), 0.36)
    for tile in range(4):
        at, own = 2 * tile, tile == 2
        box(axes, (-2, at), (1.4, 2), BLUE if own else PLAIN)
        box(axes, (at, -2), (2, 1.4), ORANGE if tile == 1 else PLAIN)
        box(axes, (9, at), (1.4, 2), ORANGE if tile == 1 else PLAIN)
        box(axes, (12.4, at), (1.4, 2), BLUE if own else PLAIN)
        for key in range(4):
            text = ["done", "now", "next", ""][key] if own else ""
            look = GREY if key > tile else GREEN if text == "now" else PLAIN
            box(axes, (2 * key, at), (2, 2), look, text)
    for at_top, name in [(-1.3, "q"), (9.7, "v"), (13.1, "out")]:
        label(axes, (at_top, -0.6), name)
    label(axes, (4, -2.5), "k, transposed")
    label(axes, (4, 8.6), "scores: only the green tile exists")
    arrow(axes, (10.5, 3), (12.3, 5), ORANGE[1])
    return figure


FIGURES: dict[str, Callable[[], Figure]] = {
    "reduce_tree.svg": reduce_tree,
    "histogram_private_bins.svg": histogram_private_bins,
    "sort_pass.svg": sort_pass,
    "attention_tiles.svg": attention_tiles,
}


if __name__ == "__main__":
    save(FIGURES)
