"""Times every correct solution on its exercise's rows, with the grader's stopwatch.

Writes the medians as {exercise: {source: {row: ms}}}, with each source's path from the workbook's
root. Exercises that are not asked for keep what the file has. A wrong output stops the run.
h100.json, beside this script, is from an H100 80GB HBM3 with CUDA 13.0 and driver 580. Its medians
are of five rounds, and of three for the speed labs.
"""

import argparse
import json
import os
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from solution_text import ROOT, SOLUTIONS, text_of

from workbook.build.compiler import build_solution
from workbook.build.machine import Machine, open_machine
from workbook.build.sources import stage
from workbook.errors import InputError, MachineError
from workbook.layout import Job, open_workbook
from workbook.rubric import Exercise
from workbook.sandbox.capacity import core_count
from workbook.sandbox.process import Runner
from workbook.score.progress import Progress
from workbook.score.stopwatch import run_stopwatch

_MOST_SIDES = 8  # That one stopwatch takes.
# These take seconds for one frame of the larger scenes.
_TOO_SLOW = ("render/correct/launch_per_circle.cu", "render/correct/per_pixel.cu")

Times = dict[str, dict[str, float]]
"""Milliseconds by source, then by row."""


def solutions_of(exercise: Exercise) -> list[Path]:
    """The reference comes first."""
    own = (f"{exercise.name}.cu", f"{exercise.name}_tuned.cu")
    patterns = (*own, "rungs/*.cu", "correct/*.cu", "slower/*.patch")
    directory = SOLUTIONS / exercise.directory
    found = (path for pattern in patterns for path in sorted(directory.glob(pattern)))
    return [path for path in found if str(path.relative_to(SOLUTIONS)) not in _TOO_SLOW]


def _build(machine: Machine, exercise: Exercise, source: Path, scratch: Path) -> Path:
    """Over the references of what it uses; the tuned solution, over their tuned ones."""
    if source.stem == f"{exercise.name}_tuned":
        return build_solution(machine, exercise, "tuned")
    home = Path(tempfile.mkdtemp(dir=scratch))
    texts = {name: text_of(SOLUTIONS / name) for name in exercise.borrowed_files}
    stage(texts | {exercise.files[0]: text_of(source)}, home / "tree")
    driver = home / "obj" / exercise.directory / exercise.program
    machine.make(exercise, driver, f"SUBMISSION={home / 'tree'}", f"OBJ={home / 'obj'}")
    return driver


def _time(machine: Machine, job: Job, sources: Sequence[Path], drivers: Sequence[Path]) -> Times:
    rows, rounds = job.exercise.rows, job.exercise.speed_rule.rounds
    _, lines = run_stopwatch(machine, job, drivers, list(rows.values()), rounds)
    times: Times = {str(source.relative_to(ROOT)): {} for source in sources}
    for row, line in zip(rows, lines, strict=True):
        for source, side in zip(times, line["sides"], strict=True):
            if side["status"] != "ok":
                raise MachineError(f"{source}, {row}: {side['status']}: {side['findings']}")
            times[source][row] = round(median(side["ms"]), 4)
    return times


def measure(machine: Machine, exercise: Exercise, scratch: Path) -> Times:
    sources = solutions_of(exercise)
    machine.make(exercise, "judges")
    with ThreadPoolExecutor(core_count()) as pool:
        drivers = list(pool.map(lambda path: _build(machine, exercise, path, scratch), sources))
    job = Job(machine.workbook, exercise, SOLUTIONS, scratch, scratch, scratch)
    runs = -(-len(sources) // _MOST_SIDES)
    times: Times = {}
    with machine.hold_gpu(Progress()):
        for run in range(runs):
            times |= _time(machine, job, sources[run::runs], drivers[run::runs])
    return times


def _run(only: Sequence[str], out: Path) -> None:
    workbook = open_workbook(ROOT)
    rubric = workbook.rubric
    exercises = [one for one in rubric.select(only or list(rubric.exercises)) if one.rows]
    machine = open_machine(workbook, Runner(), os.environ.get("LAB_DEVICE") or "auto")
    if not machine.device.is_gpu:
        raise InputError("this needs a GPU: the emulator's times say nothing about a card's")
    measured = json.loads(out.read_text()) if out.exists() else {}
    out.parent.mkdir(parents=True, exist_ok=True)
    for exercise in exercises:
        print(f"timing {exercise.name}", flush=True)
        with tempfile.TemporaryDirectory(dir=workbook.build) as scratch:
            measured[exercise.name] = measure(machine, exercise, Path(scratch))
        out.write_text(json.dumps(measured, indent=1) + "\n")  # So that stopping loses little.


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench-fairness", description=__doc__)
    parser.add_argument("out", type=Path, help="the file to write or bring up to date")
    parser.add_argument("--only", default="", metavar="A,B", help="these exercises alone")
    options = parser.parse_args()
    try:
        _run(options.only.replace(",", " ").split(), options.out)
    except (InputError, MachineError, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")


if __name__ == "__main__":
    main()
