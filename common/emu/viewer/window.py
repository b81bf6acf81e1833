"""The part of a run that is recorded, and the options by which a user names one."""

from __future__ import annotations

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass

_NUMBER = r"[0-9]{1,18}"


@dataclass(frozen=True)
class Window:
    """Each item is a range, `2-4`, or a block's coordinates, `3,1,0`. No items stand for all."""

    launches: tuple[str, ...] = ()
    blocks: tuple[str, ...] = ()
    warps: tuple[str, ...] = ()
    first_step: int = 0

    def __bool__(self) -> bool:
        return bool(self.launches or self.blocks or self.warps or self.first_step)

    @property
    def setting(self) -> str:
        """For EMU_STEPS_WINDOW; see models/steps/window.h."""
        parts = {"L": self.launches, "B": self.blocks, "W": self.warps}
        words = [letter + item for letter, items in parts.items() for item in items]
        return " ".join([*words, f"F{self.first_step}"])


def just(*numbers: int) -> tuple[str, ...]:
    return tuple(f"{number}-{number}" for number in sorted(set(numbers)))


def _range_from(least: int, hint: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        match = re.fullmatch(rf"({_NUMBER})(?:-({_NUMBER}))?", text.strip())
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (-1, -1)
        if not least <= first <= last:
            raise argparse.ArgumentTypeError(f"{text!r} is not {hint}")
        return f"{first}-{last}"

    return parse


def _block(text: str) -> str:
    """A finding writes a block of a grid with rows as `(3,1)`, so that form is taken too."""
    bare = text.replace(" ", "").removeprefix("(").removesuffix(")")
    if re.fullmatch(rf"{_NUMBER}(,{_NUMBER}){{1,2}}", bare):
        return ",".join([*bare.split(","), "0"][:3])
    return _range_from(0, "a block: write 3, a range such as 0-3, or coordinates such as 3,1")(text)


def _step(text: str) -> int:
    if not re.fullmatch(_NUMBER, text.strip()):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of steps")
    return int(text)


def add_window_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("with --steps, to record only a part of the run").add_argument
    launch = _range_from(1, "a launch: they count from 1, so write 2, or a range such as 2-4")
    warp = _range_from(0, "a warp: write 3, or a range such as 0-3")
    add("--launch", type=launch, action="append", metavar="N", help="2 or 2-4, counted from 1")
    add("--block", type=_block, action="append", metavar="N", help="3, 0-3, or coordinates: 3,1")
    add("--warp", type=warp, action="append", metavar="N", help="of each block: 3 or 0-3")
    add("--skip", type=_step, default=0, metavar="N", help="leave out that part's first N steps")


def window_of(options: argparse.Namespace) -> Window:
    launches, blocks, warps = (
        tuple(items or ()) for items in (options.launch, options.block, options.warp)
    )
    return Window(launches, blocks, warps, options.skip)
