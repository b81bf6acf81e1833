"""`make calibrate`: runs the microbenchmarks on this machine's GPU, and writes its card file."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

from emu.predict import PredictionError
from emu.predict.card import CARDS, FORMAT, Figures, Limits, parse_card


def measure(programs: list[Path]) -> dict[str, str]:
    """One after another, since each needs the card to itself."""
    found: dict[str, str] = {}
    for program in programs:
        print(f"measuring: {program.name}", file=sys.stderr, flush=True)
        done = subprocess.run([program], stdout=subprocess.PIPE, text=True, check=False)
        if done.returncode != 0:
            raise PredictionError(f"{program.name} failed; it needs an idle GPU with 2 GiB free")
        found |= dict(line.split(" ", 1) for line in done.stdout.splitlines())
    return found


def card_data(found: dict[str, str]) -> dict[str, object]:
    return {
        "format": FORMAT,
        "name": found["name"],
        "limits": {field.name: int(found[field.name]) for field in fields(Limits)},
        "figures": {field.name: float(found[field.name]) for field in fields(Figures)},
    }


def short_name(name: str) -> str:
    """The model's number with its series: "NVIDIA GeForce RTX 4090" is rtx4090."""
    model = re.search(r"(RTX |GTX )?[A-Za-z]*\d\w*( Ti| SUPER)*", name)
    return re.sub(r"\W", "", model[0] if model else name).lower()


def destination(wanted: str, name: str) -> Path:
    """A file that was not named is never written over: a course's grades may rest on it."""
    if wanted:
        is_path = "/" in wanted or wanted.endswith(".json")
        return Path(wanted) if is_path else CARDS / f"{wanted.lower()}.json"
    path, number = CARDS / f"{short_name(name)}.json", 1
    while path.exists():
        number += 1
        path = CARDS / f"{short_name(name)}-{number}.json"
    return path


def main(words: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="calibrate", description=__doc__)
    parser.add_argument("programs", nargs="+", type=Path)
    parser.add_argument("--card", default="", help="a name or a path; by default the GPU's model")
    options = parser.parse_args(words)
    try:
        data = card_data(measure(options.programs))
        card = parse_card("", data)
        path = destination(options.card, card.name)
        path.write_text(json.dumps(data, indent=2) + "\n", "utf-8")
    except (PredictionError, OSError, ValueError) as error:
        print(f"calibrate: {error}", file=sys.stderr)
        return 1
    print(f"wrote {path}: use it with CARD={path.stem if path.parent == CARDS else path}")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
