"""Holds predicted speed points against measured ones, for every solution that has been timed.

It needs no GPU. Each row's record is kept, so after a change to the model's Python or to the card
it only scores them again. After a change to what the emulator records, use --afresh. It fails
unless nine solutions in ten get within a tenth of their exercise's speed points.
"""

import argparse
import contextlib
import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median

from solution_text import ROOT, SOLUTIONS, text_of

from workbook.build.compiler import compile_for_architecture
from workbook.build.machine import Machine, open_machine
from workbook.build.sources import Sources, stage
from workbook.errors import InputError, MachineError
from workbook.layout import Job, open_workbook
from workbook.rubric import Exercise
from workbook.sandbox.process import Runner
from workbook.score.prediction.card import DEFAULT_CARD, Card, open_card
from workbook.score.prediction.points import worth_of
from workbook.score.prediction.rows import (
    Forecast,
    as_evidence,
    budget_beside,
    each_row,
    forecast_of,
)
from workbook.score.prediction.runs import Budget, Program, Run, run_row
from workbook.score.speed import speed_share

TOLERANCE, WANTED_SHARE = 0.1, 0.9


@dataclass(frozen=True)
class Row:
    label: str
    measured_ms: float
    measured_share: float
    predicted: Forecast
    predicted_share: float | None  # None if there is no sound prediction.


@dataclass(frozen=True)
class Solution:
    name: str
    rows: list[Row]

    @property
    def measured(self) -> float:
        return mean(row.measured_share for row in self.rows)

    @property
    def predicted(self) -> float | None:
        shares = [row.predicted_share for row in self.rows if row.predicted_share is not None]
        return mean(shares) if len(shares) == len(self.rows) else None

    @property
    def miss(self) -> float:
        """One that would be held counts as missed outright."""
        return 1.0 if self.predicted is None else abs(self.predicted - self.measured)


@dataclass(frozen=True)
class Study:
    machine: Machine
    card: Card
    kept: Path
    may_run: bool

    def solutions(
        self, exercise: Exercise, times: Mapping[str, Mapping[str, float]], pattern: str
    ) -> Iterator[Solution]:
        """Those of one exercise that match. The reference is first in `times`, and always runs."""
        rule, measured_reference = exercise.speed_rule, next(iter(times.values()))
        labels = [label for label in exercise.rows if label in measured_reference]
        reference: dict[str, float] = {}
        for name, measured in times.items():
            if reference and pattern not in name:
                continue
            forecasts = self._forecasts(exercise, ROOT / name, labels, reference)
            if not (forecasts or reference):
                return
            reference = reference or {label: one.ms for label, one in forecasts.items()}
            rows = []
            for label, own in forecasts.items():
                predicted = as_evidence(label, self.card, own, reference[label])
                share = speed_share(rule, measured[label], measured_reference[label])
                worth = worth_of(predicted, exercise).share
                rows.append(Row(label, measured[label], share, own, worth))
            if rows:
                yield Solution(name.removeprefix("solutions/"), rows)

    def _forecasts(
        self, exercise: Exercise, source: Path, labels: list[str], reference: Mapping[str, float]
    ) -> dict[str, Forecast]:
        """Empty if some row has no record, and may not be run."""
        texts = _texts_of(exercise, source)

        def folder_of(label: str) -> Path:
            card = self.card
            content = (texts, exercise.rows[label], card.architecture, card.multiprocessors)
            digest = hashlib.sha256(repr(content).encode()).hexdigest()[:12]
            return self.kept / exercise.name / f"{source.stem}-{label}-{digest}"

        def predict(label: str) -> Forecast:
            folder = folder_of(label)
            if not folder.exists():
                ms = reference.get(label)
                budget = budget_beside(ms, exercise, self.card) if ms else Budget()
                with run_row(self.machine, program, self.card, exercise.rows[label], budget) as run:
                    folder.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(run.folder, folder)
            line = json.loads((folder / "run.json").read_text())
            return forecast_of(self.machine, exercise, self.card, Run(line, folder))

        if not (self.may_run or all(folder_of(label).exists() for label in labels)):
            return {}
        with self._program(exercise, texts) as program:
            return each_row(self.machine.runner, labels, predict)

    @contextlib.contextmanager
    def _program(self, exercise: Exercise, texts: dict[str, str]) -> Iterator[Program]:
        """Staged where the compiler's cache serves it."""
        machine, workbook, digest = self.machine, self.machine.workbook, Sources(texts).digest()
        tree = workbook.build / "trusted" / f"fairness-{digest[:16]}"
        with tempfile.TemporaryDirectory(dir=workbook.build) as folder:
            job = Job(workbook, exercise, tree, Path(folder, "obj"), Path(folder), Path(folder))

            def build() -> Job:
                stage(texts, tree)
                built, findings = compile_for_architecture(machine, job, {}, self.card.architecture)
                if findings:
                    raise MachineError(f"{exercise.name} does not build: {findings[0].message}")
                return built

            yield Program(job, digest, build, is_cached=False)
        shutil.rmtree(tree, ignore_errors=True)


def _texts_of(exercise: Exercise, source: Path) -> dict[str, str]:
    """Over the references of what it uses; the tuned solution, over their tuned ones."""
    suffix = "_tuned" if source.stem == f"{exercise.name}_tuned" else ""
    used = {name: SOLUTIONS / name for name in exercise.borrowed_files}
    texts = {name: text_of(path.with_stem(path.stem + suffix)) for name, path in used.items()}
    return texts | {exercise.files[0]: text_of(source)}


def describe(solution: Solution) -> str:
    predicted = "nothing, so held" if solution.predicted is None else f"{solution.predicted:.2f}"
    verdict = "  MISS" if solution.miss > TOLERANCE else ""
    lines = [f"{solution.name}: measured {solution.measured:.2f}, predicted {predicted}{verdict}"]
    for row in solution.rows:
        own = row.predicted
        times = f"{row.measured_ms:10.4f} ms {own.ms:10.4f} ms {own.ms / row.measured_ms:6.2f}x"
        lines.append(f"    {row.label:<14}{times}  {own.how}".rstrip())
    return "\n".join(lines)


def summary(solutions: Sequence[Solution]) -> str:
    rows = [row for solution in solutions for row in solution.rows]
    timed = [row for row in rows if row.predicted.status == "ok"]
    error = median([abs(row.predicted.ms / row.measured_ms - 1) for row in timed] or [0])
    close_rows = sum(
        row.predicted_share is not None
        and abs(row.predicted_share - row.measured_share) <= TOLERANCE
        for row in rows
    )
    misses = sorted((one for one in solutions if one.miss > TOLERANCE), key=lambda one: -one.miss)
    close = len(solutions) - len(misses)
    return "\n".join(
        [
            f"{close} of {len(solutions)} solutions ({close / len(solutions):.0%}) are within a "
            f"tenth of the points, and {close_rows} of {len(rows)} rows",
            f"the median error of a row's time is {error:.0%}",
            *(
                f"  missed by {one.miss:.2f}: {one.name}"
                for one in misses
                if one.predicted is not None
            ),
            *(f"  held for staff: {one.name}" for one in misses if one.predicted is None),
        ]
    )


def _run(options: argparse.Namespace) -> bool:
    workbook = open_workbook(ROOT)
    machine = open_machine(workbook, Runner(), "emu")
    card = open_card(machine, options.card or DEFAULT_CARD, Path.cwd())
    measured = json.loads(
        (options.times or Path(__file__).with_name(f"{card.key}.json")).read_text()
    )
    study = Study(machine, card, options.kept or workbook.build / "fairness", not options.kept_only)
    solutions = []
    for exercise in workbook.rubric.select(options.only.replace(",", " ").split() or [*measured]):
        if options.afresh:
            shutil.rmtree(study.kept / exercise.name, ignore_errors=True)
        if exercise.name in measured:
            for solution in study.solutions(exercise, measured[exercise.name], options.matching):
                print(describe(solution), flush=True)
                solutions.append(solution)
    if not solutions:
        raise InputError("no solution has both a measured time and a record")
    print(f"\n{summary(solutions)}\nTimes are measured, then {card.label}.")
    return mean(one.miss <= TOLERANCE for one in solutions) >= WANTED_SHARE


def main() -> int:
    parser = argparse.ArgumentParser(prog="make bench-predictions", description=__doc__)
    add = parser.add_argument
    add("--card", default="", help=f"a name or a file; by default {DEFAULT_CARD}")
    add("--times", type=Path, metavar="FILE", help="from `make bench-fairness` on that card")
    add("--only", default="", metavar="A,B", help="these exercises alone")
    add("--matching", default="", metavar="TEXT", help="only solutions with this in their paths")
    add("--kept", type=Path, metavar="DIR", help="for the records; by default .build/fairness")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--afresh", action="store_true", help="make every record again")
    mode("--kept-only", action="store_true", help="leave out the solutions that have no records")
    try:
        return 0 if _run(parser.parse_args()) else 1
    except (InputError, MachineError, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    raise SystemExit(main())
