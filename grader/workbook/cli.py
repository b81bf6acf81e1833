"""The command line."""

import argparse
import os
import signal
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from . import libraries, staff
from .build.machine import Machine, open_machine
from .build.sources import record_stubs
from .errors import InputError, MachineError
from .layout import RUBRIC_FILE, Workbook, open_workbook
from .report import autolab
from .report.replay import comparison, stage_replay
from .report.results import Report, make_report, rescore, write_report
from .report.table import print_report
from .report.terminal import Terminal, describe_device, silence_output
from .rubric import MAX_SEED, Exercise
from .sandbox.process import Runner
from .score.grading import Plan, grade
from .tutor.check import StatusLine, check

EXIT_FAILED = 1
EXIT_USAGE = 2
EXIT_INTERRUPTED = 130


def main(
    argv: Sequence[str] | None = None, root: Path | None = None, directory: Path | None = None
) -> int:
    """`root` is the default workbook, and `directory` picks the default exercise."""
    parser = _parser()
    options = parser.parse_args(argv)
    _refuse_bad_pairs(parser, options)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        root = options.workbook or root or _enclosing_workbook()
        _require_libraries(options, root)
        workbook = open_workbook(root, options.rubric)
        if options.download:
            staff.grade_class(options, workbook)
            return 0
        exercises = _selection(options.only, workbook, directory)
        return _replay(options, workbook) if options.replay else _run(options, workbook, exercises)
    except BrokenPipeError:
        silence_output()
        return EXIT_FAILED
    except (InputError, MachineError, OSError) as error:
        print(f"{parser.prog}: error: {error}", file=sys.stderr)
        return EXIT_USAGE if isinstance(error, InputError) else EXIT_FAILED
    except KeyboardInterrupt:
        print(f"\n{parser.prog}: interrupted", file=sys.stderr)
        return EXIT_INTERRUPTED


def _require_libraries(options: argparse.Namespace, root: Path) -> None:
    """`make check` alone does without: its rubric is the release's, and it gives no points."""
    if options.check and not (options.rubric or options.submission):
        return
    if options.download:
        staff.require_staff_side("--class")
    libraries.require(libraries.CLASS if options.download else libraries.CORE, root)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description="Grades this checkout, or a submission, and prints the score table.",
        epilog="LAB_DEVICE=auto|gpu|emu picks the device. handouts/grading.md has the rules.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("--submission", type=Path, metavar="DIR", help="a tree with the stubs' paths")
    add("--only", metavar="A,B", help="these exercises alone")
    add("--json", type=Path, metavar="FILE", help="write the results here too")
    add("--seed", type=_seed, metavar="N", help="other inputs and schedules than the rubric's")
    add("--rubric", type=Path, metavar="FILE", help=f"instead of {RUBRIC_FILE}")
    add("--workbook", type=Path, metavar="DIR", help="the workbook that judges")
    add(
        "--sandbox",
        choices=["auto", "require", "off"],
        default="auto",
        help="auto runs other people's code confined or not at all; off gives it your rights",
    )
    add("--sanitize", action="store_true", help="with --check: compute-sanitizer too, on a GPU")
    add("--autolab", action="store_true", help="end with the line that Autolab reads")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--check", action="store_true", help="test without scoring, and fail unless all pass")
    mode("--rescore", type=Path, metavar="FILE", help="score saved results again; runs nothing")
    mode("--record-stubs", action="store_true", help="note the graded files as being the stubs")
    mode(
        "--class",
        dest="download",
        type=Path,
        nargs="?",
        const=True,
        metavar="PATH",
        help="staff: grade a class's download; with none, what --out already has",
    )
    mode("--replay", type=Path, metavar="FILE", help="staff: grade a class's stored result again")
    add = parser.add_argument_group("with --class").add_argument
    add("--out", type=Path, metavar="DIR", help="for the gradebook, the feedback and the results")
    add("--roster", type=Path, metavar="FILE", help="who is in the class")
    add("--assignment", metavar="A,B", help="the exercises of these assignments alone")
    add("--student", action="append", metavar="ID", help="grade this student again, and no other")
    add("--replace", action="store_true", help="the download takes the place of any earlier work")
    add("--slurm", nargs="*", metavar="OPTION=VALUE", help="as a job array, with sbatch's options")
    return parser


def _refuse_bad_pairs(parser: argparse.ArgumentParser, options: argparse.Namespace) -> None:
    whole_class, others_code = options.download, options.download or options.replay
    rules = {
        "--sanitize goes with --check": options.sanitize and not options.check,
        "--submission goes with none of --rescore, --record-stubs, --class and --replay": (
            options.submission and (options.rescore or options.record_stubs or others_code)
        ),
        "--sandbox require goes with --submission": (
            options.sandbox == "require" and not (options.submission or others_code)
        ),
        "--class needs --out DIR": whole_class and not options.out,
        "--out, --roster and --slurm go with --class": (
            not whole_class and (options.out or options.roster or options.slurm is not None)
        ),
        "--assignment and --student go with --class": (
            not whole_class and (options.assignment is not None or options.student)
        ),
        "--replace goes with --class and a download": options.replace
        and not isinstance(whole_class, Path),
        "--class writes into --out, and not to --json": whole_class and options.json,
        "--autolab goes with the score table of one submission": (
            options.autolab and (others_code or options.check or options.record_stubs)
        ),
        "--replay takes the exercise, the seed and the rubric from its file": (
            options.replay and (options.only or options.rubric or options.seed is not None)
        ),
    }
    for message, is_broken in rules.items():
        if is_broken:
            parser.error(message)


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 20 and int(text) <= MAX_SEED):
        raise argparse.ArgumentTypeError(f"must be a whole number from 0 to {MAX_SEED}")
    return int(text)


def _enclosing_workbook() -> Path:
    for directory in (Path.cwd(), *Path.cwd().parents):
        if (directory / RUBRIC_FILE).exists():
            return directory
    raise InputError("this directory is not in a workbook: name one with --workbook")


def _selection(only: str | None, workbook: Workbook, directory: Path | None) -> list[Exercise]:
    if only is None:
        everything = list(workbook.rubric.exercises.values())
        return [e for e in everything if workbook.root / e.directory == directory] or everything
    names = only.replace(",", " ").split()
    if not names:
        raise InputError("--only names no exercise")
    return workbook.rubric.select([name.rstrip("/") for name in names])


def _run(options: argparse.Namespace, workbook: Workbook, exercises: list[Exercise]) -> int:
    if options.record_stubs:
        print(*(f"wrote {path}" for path in record_stubs(workbook.root, exercises)), sep="\n")
        return 0
    _refuse_bad_paths(options)
    in_place = not (options.submission or options.rescore)
    terminal = Terminal(sys.stdout, workbook.root if in_place else None)
    if options.rescore:
        report = rescore(options.rescore, workbook.rubric, [e.name for e in exercises])
        terminal.print(describe_device(report.device, exercises))
    else:
        machine = _open_machine(options, workbook, exercises, terminal)
        report = _grade(options, machine, exercises, terminal)
    # Saved first, so that a closed pipe on standard output loses nothing.
    if options.json:
        write_report(report, options.json)
    if options.check:
        return 0 if all(result.status == "pass" for result in report.results) else EXIT_FAILED
    print_report(report, terminal)
    if options.autolab:
        terminal.print(autolab.score_line(report))
    return 0


def _replay(options: argparse.Namespace, workbook: Workbook) -> int:
    _refuse_bad_paths(options)
    terminal = Terminal(sys.stdout)
    with tempfile.TemporaryDirectory() as tree:
        replay = stage_replay(options.replay, workbook, Path(tree))
        options.submission, options.seed = Path(tree), replay.then.conditions.seed
        exercises = replay.workbook.rubric.select([replay.then.results[0].exercise.name])
        machine = _open_machine(options, replay.workbook, exercises, terminal)
        report = _grade(options, machine, exercises, terminal, replay.key)
    if options.json:
        write_report(report, options.json)
    print_report(report, terminal)
    terminal.print("\n" + comparison(replay.then, report))
    return 0


def _refuse_bad_paths(options: argparse.Namespace) -> None:
    """At once, and not after minutes of grading."""
    if options.submission and not options.submission.is_dir():
        raise InputError(f"the submission {options.submission} is not a directory")
    if options.json:
        nearest = next(p for p in (options.json, *options.json.absolute().parents) if p.exists())
        if (nearest == options.json) == nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"--json: cannot write a file at {options.json}")


def _open_machine(
    options: argparse.Namespace, workbook: Workbook, exercises: list[Exercise], terminal: Terminal
) -> Machine:
    terminal.show_status("building the emulator")
    machine = open_machine(workbook, Runner(), os.environ.get("LAB_DEVICE") or "auto")
    terminal.print(describe_device(machine.device, exercises))
    if options.sanitize and not any(map(machine.device.is_gpu_for, exercises)):
        raise MachineError("compute-sanitizer needs a GPU; `make check` has its own checks")
    if options.sanitize and not machine.toolchain.sanitizer():
        raise MachineError("compute-sanitizer is neither beside nvcc nor on PATH")
    if options.submission and options.sandbox != "off":
        terminal.show_status("trying the sandbox")
        return confine(machine, options.submission, required=options.sandbox == "require")
    return machine


def confine(machine: Machine, submission: Path, required: bool) -> Machine:
    """Only the workbook's own code may go without, as it does when it is built in place."""
    workbook = machine.workbook
    required = required or submission.resolve() not in (workbook.root, workbook.solutions)
    machine, why_not = machine.with_sandbox(fetch=required)
    if why_not and required:
        raise MachineError(
            f"there is no sandbox, so nothing was graded ({why_not}). To run this code with your "
            "own rights, add --sandbox off"
        )
    return machine


def _grade(
    options: argparse.Namespace,
    machine: Machine,
    exercises: list[Exercise],
    terminal: Terminal,
    key: str | None = None,
) -> Report:
    plan = Plan(
        seed=machine.workbook.rubric.seed if options.seed is None else options.seed,
        submission=options.submission,
        estimates=not options.replay,
        sanitize=options.sanitize,
        progress=StatusLine(terminal),
        secret=None if key is None else "",  # A replay draws none.
        key=key or "",
    )
    if options.check:
        return make_report(machine, plan, check(machine, exercises, plan, terminal))
    results = grade(machine, exercises, plan)
    if not plan.submission:
        for result in results:
            saved = machine.workbook.build / "results" / f"{result.exercise.name}.graded.json"
            write_report(make_report(machine, plan, [result]), saved)
    return make_report(machine, plan, results)
