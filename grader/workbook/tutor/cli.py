"""The command line of grader/tutor.py."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from .. import libraries
from ..build.machine import open_machine
from ..cli import EXIT_FAILED, EXIT_INTERRUPTED, EXIT_USAGE
from ..errors import InputError, MachineError
from ..layout import Workbook, open_workbook
from ..report.terminal import Terminal, silence_output
from ..rubric import Exercise
from ..sandbox.process import Runner
from ..score.prediction.card import DEFAULT_CARD, open_card
from ..score.prediction.grading import card_for_estimates
from ..score.scoring import deserves_timing
from .costs import refresh_costs
from .hint import print_hint
from .predict import chosen_rows, predict_rows, print_outlook
from .standing import Standing, in_hand, standing_of
from .status import next_step, print_status, summary
from .watch import Watcher


def main(root: Path, argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Guides you between checks.", allow_abbrev=False)
    parser.add_argument(
        "tool", choices=[*_TOOLS, "predict"], help="as for make: `make hint`, and so on"
    )
    parser.add_argument("--only", metavar="NAME", help="this exercise alone")
    add = parser.add_argument_group("with predict").add_argument
    add("--card", default="", help="a card's name, or a file from `make calibrate`")
    add("--row", default="", metavar="LABEL", help="this timed row alone")
    add("--case", default="", metavar="FLAGS", help="these flags of the driver's, and no timed row")
    options = parser.parse_args(argv)
    try:
        workbook = open_workbook(root)
        names = list(workbook.rubric.exercises) if options.only is None else [options.only]
        terminal = Terminal(sys.stdout, workbook.root)
        if options.tool == "predict":
            return _predict(workbook, workbook.rubric.select(names), terminal, options)
        _TOOLS[options.tool](workbook, workbook.rubric.select(names), terminal)
    except BrokenPipeError:
        silence_output()
    except (InputError, MachineError, OSError) as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return EXIT_USAGE if isinstance(error, InputError) else EXIT_FAILED
    except KeyboardInterrupt:
        print()
        return 0 if options.tool == "watch" else EXIT_INTERRUPTED
    return 0


def _check(workbook: Workbook, exercise: Exercise) -> None:
    """`make check`, which tells of its progress and saves its result."""
    script = Path(__file__).resolve().parents[2] / "run_all.py"
    flags = ["--check", "--workbook", str(workbook.root), "--only", exercise.name]
    subprocess.run([sys.executable, script, *flags], check=False)


def _up_to_date(workbook: Workbook, standing: Standing, terminal: Terminal) -> Standing:
    if not standing.needs_check:
        return standing
    terminal.print(f"{standing.exercise.name} has not been checked as it is now. Checking it.")
    _check(workbook, standing.exercise)
    terminal.print()
    return standing_of(workbook, standing.exercise)


def _chosen(standings: Sequence[Standing]) -> Standing | None:
    return standings[0] if len(standings) == 1 else in_hand(standings)


def _status(workbook: Workbook, exercises: list[Exercise], terminal: Terminal) -> None:
    print_status(workbook, [standing_of(workbook, e) for e in exercises], terminal)


def _hint(workbook: Workbook, exercises: list[Exercise], terminal: Terminal) -> None:
    standings = [standing_of(workbook, exercise) for exercise in exercises]
    standing = _chosen(standings)
    if standing is None:
        terminal.print(f"Next: {next_step(workbook, standings)}")
        return
    standing = _up_to_date(workbook, standing, terminal)
    if standing.needs_check:
        terminal.print("The check left no result for this code, so no hint would fit.")
    else:
        print_hint(workbook, standing, terminal)


def _watch(workbook: Workbook, exercises: list[Exercise], terminal: Terminal) -> None:
    watcher = Watcher(workbook, exercises)
    what = ", ".join(exercises[0].all_files) if len(exercises) == 1 else "every exercise"
    waiting = terminal.paint(f"Watching {what}. Save to check again; Ctrl-C ends.", "heading")
    if standing := _chosen([standing_of(workbook, exercise) for exercise in exercises]):
        _check(workbook, standing.exercise)
    terminal.print(f"\n{waiting}")
    for exercise in watcher.changes():
        terminal.print("\n" + "-" * 72)
        _check(workbook, exercise)
        terminal.print(f"\n{waiting}")


def _report(workbook: Workbook, exercises: list[Exercise], terminal: Terminal) -> None:
    libraries.require(libraries.CORE, workbook.root)
    from .overview import report_page

    standings = [_up_to_date(workbook, standing_of(workbook, e), terminal) for e in exercises]
    for standing in standings:
        if standing.status == "pass":
            terminal.show_status(f"{standing.exercise.name}: counting costs")
            refresh_costs(workbook, standing.exercise)
    _write_page(workbook.build / "report.html", report_page(workbook, standings), terminal)


def _predict(
    workbook: Workbook, exercises: list[Exercise], terminal: Terminal, options: argparse.Namespace
) -> int:
    """Only right code is worth timing. Fails if there was none."""
    libraries.require(libraries.CORE, workbook.root)
    from .predict_page import predict_page

    if (options.row or options.case) and len(exercises) > 1:
        raise InputError("ROW= and CASE= are for one exercise: run this in its directory")
    rows = {one.name: chosen_rows(one, options.row, options.case) for one in exercises}
    terminal.show_status("building the emulator")
    machine = open_machine(workbook, Runner(), "emu")
    usual = exercises[0].speed_rule.predict or card_for_estimates() or DEFAULT_CARD
    card = open_card(machine, options.card or usual, Path.cwd() if options.card else None)
    standings = [_up_to_date(workbook, standing_of(workbook, e), terminal) for e in exercises]
    outlooks = []
    for standing in standings:
        name = standing.exercise.name
        if standing.result and deserves_timing(standing.result.evidence, standing.exercise):
            terminal.show_status(f"{name}: predicting, which can take a minute")
            outlooks.append(predict_rows(machine, card, standing.exercise, rows[name]))
            print_outlook(outlooks[-1], card, terminal)
        elif standing.started or len(standings) == 1:
            terminal.print(f"\n{name}: {summary(standing)}. Only right code is predicted.")
    if not outlooks:
        terminal.print(f"There is nothing to predict yet. Next: {next_step(workbook, standings)}")
        return EXIT_FAILED
    terminal.print()
    _write_page(workbook.build / "predict.html", predict_page(card, outlooks), terminal)
    return EXIT_FAILED if any(row.predicted.is_wrong for o in outlooks for row in o.rows) else 0


def _write_page(path: Path, page: str, terminal: Terminal) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(page, encoding="utf-8", errors="replace")
    terminal.print(f"Wrote {os.path.relpath(path)}. Open it in a browser: {path.as_uri()}")


_TOOLS: dict[str, Callable[[Workbook, list[Exercise], Terminal], None]] = {
    "status": _status,
    "hint": _hint,
    "watch": _watch,
    "report": _report,
}
