"""What `emurun --predict` does once the program has run."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from emu.predict.card import Card
from emu.predict.model import predict
from emu.predict.results import Prediction
from emu.predict.text import describe_kernels
from emu.predict.tools import Tools


def add_to_profile(path: Path, prediction: Prediction) -> None:
    """Both list the kernels in the order first launched."""
    profile = json.loads(path.read_text("utf-8", "replace"))
    profile["predicted_for"] = prediction.card
    for counts, kernel in zip(profile["kernels"], prediction.kernels, strict=True):
        counts["predicted_us"] = round(kernel.us, 3)
    path.write_text(json.dumps(profile, indent=1) + "\n", "utf-8")


def report(record: Path, card: Card, tools: Tools, profile: Path | None) -> None:
    prediction = predict(record, card, tools, warm=False)
    if profile:
        add_to_profile(profile, prediction)
    kernels = describe_kernels(prediction.kernels) or "It launched no kernel."
    print(f"\nTimes from cold caches, {prediction.label}\n\n{kernels}", file=sys.stderr)
