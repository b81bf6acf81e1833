#!/usr/bin/env python3
"""Predicts the corpus in kernels/, and compares that with the times in measured/.

By default it takes the families of held_out.txt, which the model was not tuned on.
"""

import argparse
import functools
import inspect
import itertools
import json
import os
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[2]))

from emu.launcher.build import Toolchain, Variant, digest, key_of  # noqa: E402
from emu.predict.card import Card, load_card  # noqa: E402
from emu.predict.model import predict  # noqa: E402
from emu.predict.tools import Tools, find_tools  # noqa: E402
from emu.tests.emurun_support import BUILD  # noqa: E402

FAMILIES = sorted(source.stem for source in (HERE / "kernels").glob("*.cu"))
HELD_OUT = (HERE / "held_out.txt").read_text().split()
DISTINCT = 1.2  # Variants that differ by this much must come in the right order.

Times = dict[str, dict[str, float]]
"""Microseconds, by family and then by kernel."""


@dataclass(frozen=True)
class Accuracy:
    kernels: int
    median_error: float
    within_two: float
    pairs: int
    ordered: float

    def __str__(self) -> str:
        return (
            f"{self.kernels} kernels: median error {self.median_error:.1%}, "
            f"{self.within_two:.1%} within a factor of two; "
            f"{self.ordered:.1%} of {self.pairs} pairs in the right order"
        )


class RememberingTools(Tools):
    """Keeps machine code by all that it is made from, as objects are kept."""

    def disassemble(self, ptx: str, target: str, symbols: tuple[str, ...]) -> tuple[str, str]:
        makers = _digest_of((self.ptxas, self.nvdisasm, Path(inspect.getfile(Tools))))
        kept = BUILD / "emurun/machine_code" / key_of([makers, ptx, target, *symbols])
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            draft = kept.with_suffix(f".{os.getpid()}")
            draft.write_text(json.dumps(super().disassemble(ptx, target, symbols)))
            draft.replace(kept)
        report, listing = json.loads(kept.read_text())
        return report, listing


_digest_of = functools.cache(digest)


def measured_on(card: Card) -> Times:
    times: Times = json.loads((HERE / "measured" / f"{card.key}.json").read_text())["families"]
    return times


def source_of(family: str) -> Path:
    return HERE / "kernels" / f"{family}.cu"


def record(toolchain: Toolchain, source: Path, card: Card, path: Path) -> Path:
    """As `emurun --quick --predict` does. The program fails if its variants disagree."""
    with tempfile.TemporaryDirectory() as folder:
        program = toolchain.build([source], [], Variant.OPTIMISED, Path(folder), card.target)
        settings = {"LAB_DEVICE": "emu", "EMU_QUICK": "1", "EMU_TIMING": str(path)}
        environment = {**os.environ, **settings, **card.environment}
        subprocess.run([program.path], env=environment, check=True, capture_output=True)
    return path


def predicted_from(toolchain: Toolchain, records: dict[str, Path], card: Card) -> Times:
    tools = RememberingTools(**vars(find_tools(toolchain.nvcc)))
    return {
        family: {k.name: k.us for k in predict(path, card, tools, warm=False, advise=False).kernels}
        for family, path in records.items()
    }


def accuracy_of(predicted: Times, measured: Times) -> Accuracy:
    families = [
        [(predicted[family][kernel], us) for kernel, us in measured[family].items()]
        for family in predicted
    ]
    ratios = [guess / truth for family in families for guess, truth in family]
    orders = [
        first[0] < second[0]
        for family in families
        for first, second in itertools.permutations(family, 2)
        if second[1] >= DISTINCT * first[1]
    ]
    return Accuracy(
        len(ratios),
        statistics.median(abs(ratio - 1) for ratio in ratios),
        statistics.mean(0.5 <= ratio <= 2 for ratio in ratios),
        len(orders),
        statistics.mean(orders),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--card", default="h100", help="one that has a file in measured/")
    parser.add_argument("--tuning", action="store_true", help="the other families, one by one")
    options = parser.parse_args()
    card, toolchain = load_card(options.card), Toolchain()
    families = [family for family in FAMILIES if (family in HELD_OUT) != options.tuning]
    with tempfile.TemporaryDirectory() as folder:
        records = {
            name: record(toolchain, source_of(name), card, Path(folder, name)) for name in families
        }
        predicted, measured = predicted_from(toolchain, records, card), measured_on(card)
    for family in families * options.tuning:
        for kernel, us in measured[family].items():
            print(f"{kernel:40} {us:9.1f} us, predicted {predicted[family][kernel] / us:5.2f}x")
    print(accuracy_of(predicted, measured))


if __name__ == "__main__":
    main()
