"""What stands in for solutions/ in a release: stripped drivers, and the references' cost totals."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from workbook.build.machine import Machine
from workbook.errors import InputError
from workbook.layout import Workbook
from workbook.report.profile_counts import load_profile, total
from workbook.rubric.model import OLDEST_ARCHITECTURE, Exercise
from workbook.score.prediction.card import CARDS, open_card
from workbook.score.prediction.grading import card_for_estimates
from workbook.score.prediction.rows import SHIPPED_FORMAT, reference_times, rows_of, shipped_path

# Machine code also runs on later cards of its major version, so these cover Pascal to Blackwell.
COMMON_ARCHITECTURES = ("60", "70", "75", "80", "86", "89", "90", "100", "120")


def supported_architectures(machine: Machine, wanted: Sequence[str]) -> list[str]:
    """Those asked for, or else the common ones that this toolkit knows."""
    listing = machine.runner.output_of([machine.toolchain.nvcc, "--list-gpu-code"])
    known = re.findall(r"sm_(\d+)", listing)
    for architecture in wanted:
        if architecture not in known:
            raise InputError(f"this toolkit builds for {', '.join(known)}, not {architecture!r}")
    return list(wanted) or [a for a in COMMON_ARCHITECTURES if a in known]


def _machine_code_flags(architectures: Sequence[str]) -> str:
    codes = ["90a" if one == "90" else one for one in architectures]  # As a build on the card is.
    return " ".join(["-O2", *(f"-gencode arch=compute_{c},code=sm_{c}" for c in codes)])


def _ship_driver(
    machine: Machine, exercise: Exercise, suffix: str, architectures: Sequence[str], into: Path
) -> None:
    workbook = machine.workbook
    build = workbook.build / "shipped"
    output = build / "-".join([f"solution{suffix}", *architectures])
    driver = output / exercise.directory / exercise.program
    settings = {
        "BUILD": build,
        "EMU_BUILD": workbook.build / "emu",
        "TOOLCHAIN_STAMP": workbook.build / "toolchain/stamp",
        "SUBMISSION": workbook.solutions,
        "OBJ": output,
        "SUFFIX": suffix,
        "GRADED_FLAGS": _machine_code_flags(architectures),
        "CACHE_DIR": workbook.build / "cache",
        # The driver's own kernels never run under the stopwatch.
        "OPTIMISED_FLAGS": _machine_code_flags(["75"]),
        # It must start on a machine that has only glibc and the card's driver.
        "OPTIONAL_LIBRARIES": "no",
        "LINK_ALSO": "-static-libstdc++ -static-libgcc",
    }
    machine.make(exercise, driver, *(f"{name}={value}" for name, value in settings.items()))
    machine.runner.output_of(["strip", "-o", into / (exercise.program + suffix), driver])


def _ship_costs(machine: Machine, exercise: Exercise, into: Path) -> None:
    """Totals alone, as one kernel of one line: the names and the lines would outline the answer."""
    workbook = machine.workbook
    output = workbook.build / "ref"
    machine.make(exercise, "profile.json", f"SUBMISSION={workbook.solutions}", f"OBJ={output}")
    counts = total(load_profile(output / exercise.directory / "profile.json"))
    launch = {key: counts.pop(key, 0) for key in ("launches", "blocks", "threads")}
    line = {"file": "", "line": 0, "toolkit": False, "counts": dict(sorted(counts.items()))}
    profile = {"format": 1, "kernels": [{"name": "reference", **launch, "lines": [line]}]}
    (into / f"{exercise.program}.json").write_text(json.dumps(profile, indent=1) + "\n")


def _cards_for_students(workbook: Workbook, exercise: Exercise) -> list[str]:
    """The rubric's and, unless estimates are off, those that `make predict` knows by name."""
    names = [exercise.speed_rule.predict, card_for_estimates()]
    if card_for_estimates():
        names += [path.stem for path in sorted((workbook.root / CARDS).glob("*.json"))]
    return [name for name in dict.fromkeys(names) if name]


def ship_predictions(
    machine: Machine, exercise: Exercise, names: Sequence[str], tree: Path
) -> None:
    """The reference's time in each row, and nothing of its kernels. Of cards that share a file's
    name, the first counts."""
    rows, cards = list(rows_of(exercise).values()), [open_card(machine, name) for name in names]
    times = {
        card.key: reference_times(machine, exercise, card, rows)
        for card in reversed(cards)
        if card.architecture >= exercise.architecture
    }
    if times:
        path = shipped_path(tree, exercise)
        path.parent.mkdir(parents=True, exist_ok=True)
        shipped = {"format": SHIPPED_FORMAT, "cards": times}
        path.write_text(json.dumps(shipped, indent=1, sort_keys=True) + "\n")


def ship_references(
    machine: Machine, exercise: Exercise, architectures: Sequence[str], tree: Path
) -> None:
    into = tree / "grader/references"
    into.mkdir(parents=True, exist_ok=True)
    _ship_costs(machine, exercise, into)
    ship_predictions(machine, exercise, _cards_for_students(machine.workbook, exercise), tree)
    if exercise.architecture > OLDEST_ARCHITECTURE:
        architectures = [one for one in architectures if int(one) >= exercise.architecture]
    if not (exercise.scored_rows and architectures):
        return
    sources = [machine.workbook.solutions / name for name in exercise.all_files]
    for suffix in ("", "_tuned"):
        if all(source.with_stem(source.stem + suffix).exists() for source in sources):
            _ship_driver(machine, exercise, suffix, architectures, into)
