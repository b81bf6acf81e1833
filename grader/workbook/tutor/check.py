"""`make check`: one exercise after another, told as it happens, with no points and no timing."""

import threading
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from ..build.machine import Machine
from ..build.sources import is_stub, open_todos, read_sources
from ..layout import Workbook
from ..report.results import make_report, write_report
from ..report.terminal import Terminal
from ..rubric import Exercise
from ..score.evidence import GroupRun
from ..score.grading import Plan, grade
from ..score.progress import Progress
from ..score.scoring import Result, group_status
from .cases import failures_on_emulator
from .given import change_warning, changed_given
from .standing import make_command


class StatusLine(Progress):
    def __init__(self, terminal: Terminal) -> None:
        self.terminal = terminal

    def say(self, text: str) -> None:
        self.terminal.show_status(text)


class _Commentary(StatusLine):
    compiler_output = ""

    def __init__(self, terminal: Terminal) -> None:
        super().__init__(terminal)
        self._lock = threading.Lock()
        self._rows: dict[str, str] = {}
        self._shown = 0

    def compiled(self, output: str) -> None:
        self.compiler_output = output
        if output:
            self.terminal.print(output)

    def group_finished(self, exercise: Exercise, name: str, run: GroupRun) -> None:
        status = group_status(run, exercise)
        kinds = ", ".join(dict.fromkeys(f.kind for f in run.findings if f.is_error))
        remark = kinds or f"{run.cases} cases" + (", sanitized" if run.sanitized else "")
        width = max(map(len, exercise.groups))
        verdict = self.terminal.paint(f"{status:<4}", status)
        with self._lock:
            self._rows[name] = f"  {verdict}  {name:<{width}}  {remark}"
            for row in takewhile(bool, self._unshown(exercise)):
                self.terminal.print(row)
                self._shown += 1
            if self._unshown(exercise):
                self.say(f"{exercise.name}: testing")

    def finish(self, exercise: Exercise) -> None:
        """Shows the rows that were held up by a group that never ran."""
        for row in filter(None, self._unshown(exercise)):
            self.terminal.print(row)

    def _unshown(self, exercise: Exercise) -> list[str]:
        """In the rubric's order, whichever group ends first. One with no result has no text."""
        return [self._rows.get(name, "") for name in exercise.groups][self._shown :]


def check(
    machine: Machine, exercises: Sequence[Exercise], plan: Plan, terminal: Terminal
) -> list[Result]:
    """A stub is run only if it is asked for alone: then its first failure is the lesson."""
    results = []
    for exercise in exercises:
        terminal.print("\n" + terminal.paint(exercise.name, "heading"))
        commentary = _Commentary(terminal)
        own_plan = replace(plan, timed=False, second_try=False, progress=commentary)
        own_plan = replace(own_plan, run_stubs=len(exercises) == 1)
        (result,) = grade(machine, [exercise], own_plan)
        commentary.finish(exercise)
        _print_findings(result, commentary.compiler_output, terminal)
        if not plan.submission and failures_on_emulator(result):
            command = make_command(machine.workbook, exercise, "steps")
            terminal.print(f"\n`{command}` shows this failure in a browser, one line at a time.")
        if result.status in ("fail", "todo") and result.evidence.groups:
            _print_todos(machine.workbook, exercise, plan, terminal)
        changed = [] if plan.submission else changed_given(machine.workbook, [exercise])
        for name in changed:
            terminal.print(
                f"\n{terminal.heading(name, 1, 'warning')} {change_warning('this file')}"
            )
        terminal.print(_conclusion(result, changed, terminal))
        if not plan.submission:
            saved = machine.workbook.build / "results" / f"{exercise.name}.json"
            write_report(make_report(machine, plan, [result]), saved)
        results.append(result)
    return results


def _print_findings(result: Result, compiler_output: str, terminal: Terminal) -> None:
    """The compiler has had its say already, unless it was stopped."""
    compiler_spoke = any(f.message in compiler_output for f in result.findings)
    rest = [f for f in result.findings if not (f.kind == "compile-error" and compiler_spoke)]
    terminal.print_findings(rest, result.exercise.directory)


def _print_todos(workbook: Workbook, exercise: Exercise, plan: Plan, terminal: Terminal) -> None:
    tree = plan.submission or workbook.root
    texts = read_sources(tree, exercise, workbook.rubric.limits.source_bytes).texts
    lines = [
        f"{terminal.heading(name, line, 'note')} {todo}"
        for name in exercise.files
        for line, todo in open_todos(texts.get(name, ""))
    ]
    lines += [
        f"{terminal.heading(name, 1, 'note')} {exercise.name} calls this stub: finish it first"
        for name in exercise.borrowed_files
        if is_stub(workbook.root, name, texts.get(name))
    ]
    if lines:
        terminal.print("\n" + "\n".join(lines))


def _conclusion(result: Result, changed: Sequence[str], terminal: Terminal) -> str:
    ran = len(result.evidence.groups)
    passed = sum(group.status == "pass" for group in result.groups)
    summary = {
        "todo": result.evidence.todo,
        "error": f"restore {changed[0]} first" if changed else "this machine failed, not your code",
        "unchecked": "the emulator lacks something that this code uses"
        if any(finding.kind == "unsupported" for finding in result.findings)
        else "the card and the emulator disagree, as it says above",
    }.get(result.status, f"{passed} of {ran} groups pass" if ran else "the tests did not run")
    gap = "\n" if ran or result.findings or changed else ""
    return f"{gap}{result.exercise.name}: {terminal.paint(result.status, result.status)}: {summary}"
