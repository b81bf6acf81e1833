"""From the emulator's record to a prediction."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from emu.predict import PredictionError
from emu.predict.advice import Adviser
from emu.predict.card import Card
from emu.predict.kernel import KernelModel, Outcome
from emu.predict.machine_code import MachineCode, machine_code_of
from emu.predict.record import Place, Record, read_record
from emu.predict.results import KernelPrediction, LineCost, Prediction
from emu.predict.timeline import KernelRun, timeline_of, wake_us
from emu.predict.tools import Tools

ADVISED_LINES = 6
HEAD_START_US = 200  # For which the harness holds the device before its first event.


def assemble(record: Record, card: Card, tools: Tools) -> list[MachineCode]:
    """By kernel. PTX for an older card is assembled for this one, as its driver would."""
    found: dict[int, MachineCode] = {}
    for module, ptx in record.modules.items():
        symbols = {at: one.symbol for at, one in enumerate(record.kernels) if one.module == module}
        own = re.search(r"^\s*\.target\s+sm_(\d+a)", ptx, re.MULTILINE)
        target = own[1] if own else card.limits.architecture
        report, listing = tools.disassemble(ptx, f"sm_{target}", tuple(symbols.values()))
        found |= {at: machine_code_of(symbol, report, listing) for at, symbol in symbols.items()}
    return [found[at] for at in range(len(record.kernels))]


def largest(parts: dict[str, float]) -> str:
    return max(parts, key=parts.__getitem__)


def line_costs(
    model: KernelModel, outcomes: list[Outcome], adviser: Adviser | None
) -> list[LineCost]:
    places = model.kernel.places
    costs: dict[Place, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for outcome in outcomes:
        for (line, spent_on), us in outcome.duration.parts.items():
            if line in places:
                costs[places[line]][spent_on] += us
    ranked = sorted(costs.items(), key=lambda item: -sum(item[1].values()))
    return [
        LineCost(
            place.file,
            place.line,
            place.toolkit,
            sum(parts.values()),
            largest(parts),
            adviser.on_line({line for line, other in places.items() if other == place})
            if adviser and rank < ADVISED_LINES
            else (),
        )
        for rank, (place, parts) in enumerate(ranked)
    ]


def summary(model: KernelModel, outcomes: list[Outcome], *, advise: bool) -> KernelPrediction:
    us = sum(outcome.duration.us for outcome in outcomes)
    shares: dict[str, float] = defaultdict(float)
    for outcome in outcomes:
        for (_, spent_on), part in outcome.duration.parts.items():
            shares[spent_on] += part / us
    adviser = Adviser(model, outcomes) if advise else None
    return KernelPrediction(
        model.kernel.name,
        len(outcomes),
        us,
        sum(outcome.duration.surely_steady_us for outcome in outcomes),
        largest(shares),
        dict(sorted(shares.items(), key=lambda item: -item[1])),
        max(outcomes, key=lambda outcome: outcome.duration.us).occupancy,
        sum(outcome.dram_bytes for outcome in outcomes),
        sum(outcome.demand.operations for outcome in outcomes),
        sum(outcome.demand.tensor_operations for outcome in outcomes),
        tuple(line_costs(model, outcomes, adviser)),
        adviser.on_launches() if adviser else (),
    )


def predict_from(
    record: Record, codes: list[MachineCode], card: Card, *, warm: bool, advise: bool
) -> Prediction:
    models = [
        KernelModel(kernel, code, card, warm=warm)
        for kernel, code in zip(record.kernels, codes, strict=True)
    ]
    outcomes: list[list[Outcome]] = [[] for _ in models]
    runs: dict[int, KernelRun] = {}
    for place, operation in enumerate(record.operations):
        if launch := operation.launch:
            outcome = models[launch.kernel].run(launch)
            outcomes[launch.kernel].append(outcome)
            share = min(1, launch.blocks / card.limits.multiprocessors)
            runs[place] = KernelRun(record.kernels[launch.kernel].name, outcome.duration.us, share)
    waking_us = max(0, card.figures.first_round_trip_us - card.figures.round_trip_us)
    by_host = timeline_of(record.operations, runs, card.figures, waking_us)
    by_events = timeline_of(record.operations, runs, card.figures, -HEAD_START_US)
    return Prediction(
        card.key,
        card.label,
        by_host.host,
        max(0, by_events.host - wake_us(card.figures)) + card.figures.events_us,
        tuple(summary(*pair, advise=advise) for pair in zip(models, outcomes, strict=True)),
        tuple(by_host.spans),
    )


def predict(
    record_path: Path, card: Card, tools: Tools, *, warm: bool = True, advise: bool = True
) -> Prediction:
    """Unless `warm`, each launch starts from cold caches, as under a profiler."""
    record = read_record(record_path)
    if record.multiprocessors != card.limits.multiprocessors:
        raise PredictionError(
            f"the run had {record.multiprocessors} multiprocessors, and {card.name} has "
            f"{card.limits.multiprocessors}"
        )
    return predict_from(record, assemble(record, card, tools), card, warm=warm, advise=advise)
