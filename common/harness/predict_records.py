"""The timing model as a program, for the grader to run, in its sandbox if it has one.

    predict_records.py card NVCC CARD                   prints what the grader needs of a card
    predict_records.py times NVCC CARD OUT RECORD...    writes a prediction for each record

It exits with 2 if there is no such card, and with 3 if a record can be given no time.
"""

import hashlib
import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any, NoReturn

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from emu.predict import PredictionError, model, text
from emu.predict.card import Card, card_path, load_card
from emu.predict.results import Prediction
from emu.predict.tools import Tools, find_tools

NO_TOOLS, BAD_CARD, REFUSED = 1, 2, 3
MOST_SPANS = 2000


def describe(card: Card, path: Path, tools: Tools) -> dict[str, Any]:
    package, figures = Path(model.__file__).parent, card.figures
    sources = [path, Path(__file__), *sorted(package.rglob("*.py"))]
    return {
        "label": card.label,
        "path": str(path),
        "digest": hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest(),
        "architecture": card.emulated_architecture,
        "multiprocessors": card.limits.multiprocessors,
        "l2_bytes": card.limits.l2_bytes,
        "cycles_per_us": figures.clock_mhz,
        "launch_us": figures.launch_us,
        "bytes_per_us": max(figures.dram_read_bytes, figures.dram_copy_bytes),
        "operations_per_us": card.fp32_operations_per_us,
        "tensor_operations_per_us": card.tensor_operations_per_us,
        "needs": [str(needed) for needed in (package, path, tools.nvdisasm)],
    }


def as_json(prediction: Prediction) -> dict[str, Any]:
    whole = asdict(prediction)
    return whole | {
        "timeline": whole["timeline"][:MOST_SPANS],
        "spans": len(prediction.timeline),
        "copies_us": sum(span.us for span in prediction.timeline if span.kind == "copy"),
        "text": text.describe_kernels(prediction.kernels),
    }


def fail(status: int, error: PredictionError) -> NoReturn:
    print(" ".join(str(error).split()), file=sys.stderr)
    sys.exit(status)


def main(command: str, nvcc: str, name: str, *paths: str) -> None:
    try:
        card = load_card(name)
    except PredictionError as error:
        fail(BAD_CARD, error)
    try:
        tools = find_tools(nvcc)
    except PredictionError as error:
        fail(NO_TOOLS, error)
    if command == "card":
        print(json.dumps(describe(card, card_path(name).resolve(), tools)))
        return
    try:
        predictions = [as_json(model.predict(Path(path), card, tools)) for path in paths[1:]]
    except PredictionError as error:
        fail(REFUSED, error)
    Path(paths[0]).write_text(json.dumps(predictions))


if __name__ == "__main__":
    main(*sys.argv[1:])
