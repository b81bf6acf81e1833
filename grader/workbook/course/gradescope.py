"""Runs inside Gradescope's container, at the workbook's root: grades one upload on the emulator."""

import argparse
import io
import json
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..build.machine import Machine, open_machine
from ..errors import InputError, MachineError
from ..layout import open_workbook
from ..report.results import make_report
from ..report.table import print_report
from ..report.terminal import Terminal
from ..rubric import Exercise
from ..sandbox.process import Runner
from ..score.grading import Plan, grade
from ..score.prediction.grading import lasting_secret
from ..score.scoring import Result
from .cohort import Submission
from .staging import stage_one

# Gradescope gives a run that outlasts its timeout a zero and no word of why, so this ends first.
DEFAULT_MINUTES = 10
_SPARE_SHARE = 0.05  # Of the timeout, for starting the container and writing the results.


def _test_of(result: Result, machine: Machine, plan: Plan) -> dict[str, Any]:
    """One that staff must judge has no score, which is not a score of zero."""
    text = io.StringIO()
    print_report(make_report(machine, plan, [result]), Terminal(text))
    test: dict[str, Any] = {"name": result.exercise.name, "output": text.getvalue().strip("\n")}
    if result.points is not None:
        status = "passed" if result.status == "pass" else "failed"
        test |= {"score": round(result.points, 2), "max_score": result.out_of, "status": status}
    return test


def _unfinished(result: Result) -> dict[str, Any]:
    """The time may have gone on the machine's other work, so there is no score."""
    text = io.StringIO()
    text.write("The autograder's time ran out, so this has no score. Run `make check` on it.\n")
    findings = [finding for finding in result.findings if finding.kind != "machine"]
    Terminal(text).print_findings(findings, result.exercise.directory)
    return {"name": result.exercise.name, "output": text.getvalue().strip("\n")}


def _test_within(
    seconds: float, exercise: Exercise, machine: Machine, plan: Plan
) -> dict[str, Any]:
    machine = replace(machine, runner=Runner())
    alarm = threading.Timer(seconds, machine.runner.stop)
    alarm.start()
    try:
        (result,) = grade(machine, [exercise], plan)
    finally:
        alarm.cancel()
    if result.status != "error":
        return _test_of(result, machine, plan)
    if machine.runner.stopping:
        return _unfinished(result)
    reasons = "; ".join(f.message for f in result.findings if f.kind == "machine")
    raise MachineError(f"{exercise.name} could not be graded: {reasons}")


def _tests_of(submission: Submission, machine: Machine, deadline: float) -> list[dict[str, Any]]:
    """One exercise at a time. Each leaves half of the time to those after it, in case it hangs."""
    rubric = machine.workbook.rubric
    plan, tests = Plan(rubric.seed, submission.tree), []
    exercises = list(rubric.exercises.values())
    for index, exercise in enumerate(exercises, 1):
        is_last = not any((submission.tree / e.files[0]).exists() for e in exercises[index:])
        seconds = (deadline - time.monotonic()) / (1 if is_last else 2)
        if why := submission.ambiguity_of(exercise):
            tests.append({"name": exercise.name, "output": why})
        else:
            tests.append(_test_within(seconds, exercise, machine, plan))
    return tests


def _results(upload: Path, machine: Machine, deadline: float) -> dict[str, Any]:
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        submission = stage_one(upload, machine.workbook, Path(scratch, "tree"))
        tests = [] if submission.refusal else _tests_of(submission, machine, deadline)
    remarks = [f"Nothing was graded: {submission.refusal}"] if submission.refusal else []
    is_predicted = any(e.speed_rule.predict for e in machine.workbook.rubric.exercises.values())
    speed = "predicted, and not measured" if is_predicted else "not measured here"
    remarks += [*submission.notes, f"This machine has no GPU, so speed is {speed}."]
    return {
        "score": round(sum(test.get("score", 0) for test in tests), 2),
        "execution_time": round(time.monotonic() - start),
        "output": "\n".join(remarks),
        "output_format": "text",
        "test_output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="autograder", description=__doc__)
    parser.add_argument("--prepare", action="store_true", help="only build the harness")
    parser.add_argument("--submission", type=Path, default=Path("/autograder/submission"))
    parser.add_argument("--results", type=Path, default=Path("/autograder/results/results.json"))
    parser.add_argument("--minutes", type=float, default=DEFAULT_MINUTES, help="its timeout")
    options = parser.parse_args()
    deadline = time.monotonic() + 60 * options.minutes * (1 - _SPARE_SHARE)
    try:
        machine = open_machine(open_workbook(Path.cwd()), Runner(), "emu")
        if options.prepare:
            for exercise in machine.workbook.rubric.exercises.values():
                machine.make(exercise, "judges")
                if exercise.speed_rule.predict:
                    machine.make(exercise, machine.workbook.judge(exercise, "predictor"))
                    lasting_secret(machine.workbook)  # In the image, so that every run has it.
            machine.with_sandbox()  # Fetches bubblewrap while there is a network.
            return
        machine, why_not = machine.with_sandbox(fetch=False)
        if why_not:
            print(f"Only the container confines this submission ({why_not})")
        results = _results(options.submission, machine, deadline)
    except (InputError, MachineError, OSError) as error:
        # With no results, Gradescope reports that the autograder failed, and staff can rerun it.
        options.results.unlink(missing_ok=True)
        sys.exit(f"{parser.prog}: error: {error}")
    options.results.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
