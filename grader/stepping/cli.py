"""The command line of grader/steps.py, which is behind `make steps`."""

import argparse
import os
import shlex
import signal
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from emu.viewer import RecordingError
from emu.viewer.window import add_window_options, window_of
from emu.viewer.writer import refusal_of
from stepping.recorder import Recorder
from workbook import libraries
from workbook.build.machine import open_machine
from workbook.cli import EXIT_FAILED, EXIT_INTERRUPTED, EXIT_USAGE, confine
from workbook.errors import InputError, MachineError
from workbook.layout import Workbook, open_workbook
from workbook.report.replay import stage_replay
from workbook.report.results import make_report, write_report
from workbook.report.terminal import Terminal
from workbook.rubric import Exercise
from workbook.sandbox.process import Runner
from workbook.score.attempt import Attempt, Plan, open_attempt
from workbook.score.scoring import Result
from workbook.tutor.cases import Case, failing_case, tiny_case
from workbook.tutor.check import StatusLine
from workbook.tutor.standing import in_hand, standing_of


@dataclass(frozen=True)
class Subject:
    workbook: Workbook
    exercise: Exercise
    tree: Path | None  # None is the checkout.
    known: Result | None  # What the tests have said of this very code.


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Writes a page that steps through the smallest failing case, or a tiny one.",
        epilog="See handouts/steps.md.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("page", type=Path, nargs="?", metavar="PAGE.html", help="by default in .build/steps/")
    add("--only", metavar="NAME", help="the exercise; by default the one that you are working on")
    add("--case", metavar="FLAGS", help="the program's flags instead, as --case='-n 100'")
    whose = parser.add_mutually_exclusive_group().add_argument
    whose("--submission", type=Path, metavar="DIR", help="staff: a tree with the stubs' paths")
    whose("--result", type=Path, metavar="FILE", help="staff: a file from a class's results/")
    add(
        "--sandbox",
        choices=["auto", "off"],
        default="auto",
        help="off gives their code your rights",
    )
    add_window_options(parser)
    return parser


def main(root: Path, argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(argv)
    if options.page and (refusal := refusal_of(options.page)):
        parser.error(refusal)
    if (options.submission or options.result) and not options.page:
        parser.error("name the page to write, such as steps.html")
    if options.submission and not (options.only and options.submission.is_dir()):
        parser.error("--submission takes a directory, and --only NAME for the exercise")
    if options.result and options.only:
        parser.error("--result takes the exercise from its file")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with tempfile.TemporaryDirectory() as tree:
            return _make_page(options, _subject(options, root, Path(tree)))
    except (InputError, MachineError, RecordingError, OSError) as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return EXIT_USAGE if isinstance(error, InputError) else EXIT_FAILED
    except KeyboardInterrupt:
        print()
        return EXIT_INTERRUPTED


def _subject(options: argparse.Namespace, root: Path, tree: Path) -> Subject:
    if options.result:
        libraries.require(libraries.CORE, root)
        replay = stage_replay(options.result, open_workbook(root), tree)
        result = replay.then.results[0]
        (exercise,) = replay.workbook.rubric.select([result.exercise.name])
        # Over a supplied reference, the findings are not those of the student's files alone.
        return Subject(
            replay.workbook, exercise, tree, None if result.evidence.supplied else result
        )
    workbook = open_workbook(root)
    names = [options.only.rstrip("/")] if options.only else list(workbook.rubric.exercises)
    exercises = workbook.rubric.select(names)
    if options.only and len(exercises) > 1:
        raise InputError(f"--only takes one exercise, and {options.only} is several")
    if options.submission:
        return Subject(workbook, exercises[0], options.submission, None)
    standings = [standing_of(workbook, exercise) for exercise in exercises]
    standing = standings[0] if options.only else in_hand(standings)
    if not standing:
        raise InputError("every exercise passes: run `make steps` in the one that you want to see")
    known = standing.result if standing.result and standing.result.evidence.groups else None
    return Subject(workbook, standing.exercise, None, known)


def _named_case(flags: str) -> Case:
    try:
        return Case(tuple(shlex.split(flags)))
    except ValueError as error:
        raise InputError(f"the case cannot be split into words: {error}") from None


def _case_of(subject: Subject, attempt: Attempt) -> tuple[Case, tuple[str, ...]]:
    """With what the page should say about the choice."""
    result = subject.known or attempt.result
    if case := failing_case(result):
        if not (subject.known or subject.tree):  # So that the next page needs no check.
            report = make_report(attempt.machine, attempt.plan, [result])
            write_report(
                report, subject.workbook.build / "results" / f"{result.exercise.name}.json"
            )
        return case, ()
    note = "No case fails on the emulator, so this is a tiny one."
    return tiny_case(subject.workbook, subject.exercise), (note,)


def _command(options: argparse.Namespace) -> str:
    """It names no path of the staff's, since the page may go to the student."""
    case = "" if options.case is None else shlex.quote(options.case)
    if options.submission or options.result:
        return "grader/steps.py" + (case and f" --case={case}")
    return "make steps" + (case and f" CASE={case}")


def _make_page(options: argparse.Namespace, subject: Subject) -> int:
    workbook, exercise = subject.workbook, subject.exercise
    named = None if options.case is None else _named_case(options.case)
    terminal = Terminal(sys.stdout, None if subject.tree else workbook.root)
    terminal.show_status("building the emulator")
    machine = open_machine(workbook, Runner(), "emu")
    if subject.tree and options.sandbox != "off":
        machine = confine(machine, subject.tree, required=False)
    plan = Plan(
        workbook.rubric.seed,
        subject.tree,
        timed=False,
        run_stubs=True,
        second_try=False,
        progress=StatusLine(terminal),
        secret="",
    )
    with open_attempt(machine, exercise, plan) as attempt:
        if named or subject.known:
            is_built = attempt.build()
        else:
            attempt.check()
            is_built = bool(attempt.evidence.groups)
        if not is_built:
            terminal.print_findings(attempt.evidence.findings, exercise.directory)
            reason = "" if attempt.evidence.findings else f": {attempt.evidence.todo}"
            terminal.print(f"{exercise.name} cannot be run, so there are no steps{reason}")
            return EXIT_FAILED
        case, notes = (named, ()) if named else _case_of(subject, attempt)
        terminal.print(f"Recording {shlex.join([f'./{exercise.program}', *case.flags])}")
        terminal.show_status("recording")
        page = options.page or workbook.build / "steps" / f"{exercise.name}.html"
        page.parent.mkdir(exist_ok=True)
        recorder = Recorder(machine, attempt.job, case)
        holds = recorder.write(page, window_of(options), _command(options), notes)
    terminal.print(f"Wrote {options.page or os.path.relpath(page)}. {holds}")
    terminal.print(f"Open it in a browser: {page.resolve().as_uri()}")
    return 0
