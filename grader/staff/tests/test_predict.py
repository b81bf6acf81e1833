"""Predictions through the real grader and `make predict`, on a scan with one small timed row."""

import io
import json
import os
from dataclasses import replace

import pytest
from release.references import ship_predictions
from solution_text import ROOT, SOLUTIONS

from workbook.build.machine import open_machine
from workbook.build.sources import stage
from workbook.errors import InputError
from workbook.layout import Workbook, open_workbook
from workbook.report.terminal import Terminal
from workbook.sandbox.process import Runner
from workbook.score.evidence import Device, Evidence
from workbook.score.grading import Plan, grade
from workbook.score.prediction import rows
from workbook.score.prediction.card import open_card
from workbook.score.prediction.grading import Request, add_predictions
from workbook.tutor.predict import Outlook, Row, chosen_rows, print_outlook
from workbook.tutor.predict_page import predict_page

ROW = "-n 200k -i random"
REFERENCE = (SOLUTIONS / "scan/scan.cu").read_text()
SLOW = REFERENCE.replace("THREADS = 256", "THREADS = 1") + "// <script>alert(1)</script>\n"


def machine_with(predict=""):
    workbook = open_workbook(ROOT)
    scan = workbook.rubric.exercises["scan"]
    rule = replace(scan.speed_rule, predict=predict)
    scan = replace(scan, rows={"small": ROW}, groups={"tiny": 2.0}, speed_rule=rule)
    rubric = replace(workbook.rubric, exercises=workbook.rubric.exercises | {"scan": scan})
    return open_machine(Workbook(ROOT, workbook.build, rubric), Runner(), "emu")


def graded(machine, text, tree, **plan):
    stage({"scan/scan.cu": text}, tree)
    (result,) = grade(machine, machine.workbook.rubric.select(["scan"]), Plan(1, tree, **plan))
    return result


def test_counted_points_come_from_the_sandbox_and_never_change(tmp_path, monkeypatch):
    machine, why_not = machine_with("h100").with_sandbox()
    if why_not:
        pytest.skip(why_not)
    monkeypatch.delenv("LAB_SECRET", raising=False)
    commands, run = [], machine.runner.run
    monkeypatch.setattr(
        machine.runner, "run", lambda words, *a, **k: commands.append(words) or run(words, *a, **k)
    )
    text = f"{SLOW}// {os.urandom(8).hex()}\n"  # That no earlier run has kept.
    first = graded(machine, text, tmp_path)
    assert (first.status, first.out_of, first.rows[0].status) == ("pass", 5, "predicted")
    assert 2 < first.points < 4.9
    assert [words for words in commands if "times" in words][-1][0] == machine.sandbox.bwrap

    commands.clear()
    again = graded(machine, text, tmp_path)
    assert again.evidence.key_id != first.evidence.key_id
    assert again.evidence.predictions == first.evidence.predictions
    assert not [words for words in commands if "times" in words or "--" in words]


def test_an_estimate_is_made_only_when_asked_for_and_finds_what_the_tests_are_too_small_for(
    tmp_path, monkeypatch
):
    machine = machine_with()
    lazy = REFERENCE.replace(
        "    const int leaves", "    n -= n == 200000 ? 99999 : 0;\n    const int leaves"
    )
    assert not graded(machine, lazy, tmp_path, trusted=True, estimates=True).evidence.predictions
    monkeypatch.delenv("LAB_ESTIMATE")
    assert not graded(machine, lazy, tmp_path, trusted=True).evidence.predictions

    result = graded(machine, lazy, tmp_path, trusted=True, estimates=True)
    assert (result.status, result.points, result.rows[0].predicted_points) == ("pass", 2, 0)
    (finding,) = result.findings
    assert (finding.kind, finding.severity, finding.file) == (
        "wrong-answer",
        "warning",
        "scan/scan.cu",
    )


@pytest.fixture
def job(tmp_path):
    """Of the slow scan, as if it had passed its checks."""
    machine = machine_with()
    workbook, tree = machine.workbook, machine.workbook.build / "trusted/predict-slow-scan"
    tree.parent.mkdir(exist_ok=True)
    with machine.runner.lock(tree.with_suffix(".lock")):
        stage({"scan/scan.cu": SLOW}, tree)
        machine.make(workbook.rubric.exercises["scan"], "judges")
        scan = workbook.rubric.exercises["scan"]
        yield machine, rows.Job(workbook, scan, tree, tmp_path / "obj", tmp_path, tmp_path)


def test_what_is_predicted_depends_on_the_device_and_the_rubric(job, monkeypatch):
    machine, job = job
    monkeypatch.delenv("LAB_ESTIMATE")

    def predicted(machine, job, source_hash=SLOW, estimates=False):
        evidence = Evidence(source_hash)
        add_predictions(machine, job, evidence, Request(estimates, False, True))
        return [one.status for one in evidence.predictions], evidence.unpredicted

    three = replace(job, exercise=replace(job.exercise, rows={"a": "-n 1", "b": ROW, "c": "-n 2"}))
    assert predicted(replace(machine, device=Device("gpu", "card")), three) == (["ok"], "")
    own = rows.reference_digest(machine.workbook, job.exercise)
    assert predicted(machine, three, own, estimates=True) == (["reference"] * 3, "")
    monkeypatch.setenv("LAB_ESTIMATE", "h1000")
    statuses, why = predicted(machine, job, estimates=True)
    assert (statuses, "no card 'h1000'" in why) == ([], True)


def test_a_release_has_the_references_times_and_nothing_else_of_it(tmp_path, monkeypatch):
    machine = machine_with()
    scan, card = machine.workbook.rubric.exercises["scan"], open_card(machine, "h100")
    times = rows.reference_times(machine, scan, card, [ROW])
    ship_predictions(machine, scan, ["h100"], tmp_path)
    shipped = rows.shipped_path(tmp_path, scan)
    assert json.loads(shipped.read_text()) == {"format": 1, "cards": {"h100": times}}

    monkeypatch.setattr(rows, "shipped_path", lambda *_: shipped)
    monkeypatch.setattr(rows, "reference_program", None)
    assert rows.reference_times(machine, scan, card, [ROW, "-n 5"]) == times
    assert rows.reference_times(machine, scan, replace(card, key="h200"), [ROW]) == {}
    shipped.write_text(json.dumps({"format": 1, "cards": {"h100": {ROW: "quick"}}}))
    with pytest.raises(InputError, match="cards"):
        rows.reference_times(machine, scan, card, [ROW])


def test_the_text_and_the_page_name_the_card_and_the_costly_line(job):
    machine, job = job
    card = open_card(machine, "h100")
    program = rows.submission_program(machine, job, card, SLOW, {})
    own = rows.forecast(machine, program, card, ROW, rows.Budget())
    reference_ms = rows.reference_times(machine, job.exercise, card, [ROW])[ROW]
    row = Row("small", own, rows.as_evidence(ROW, card, own, reference_ms))
    outlook, text = Outlook(job.exercise, {"scan/scan.cu": SLOW}, [row]), io.StringIO()
    print_outlook(outlook, card, Terminal(text))
    page = predict_page(card, [outlook])

    assert 0 < own.floor_ms < reference_ms < own.ms
    for shown in (text.getvalue(), page):
        for words in (
            card.label,
            f"{own.ms:.3f}",
            "floor ms",
            "sweep_up",
            "bound by",
            "occupancy",
            "blocks of 1 thread",
        ):
            assert words in shown
    assert "error" in card.label
    shaded = [line for line in page.splitlines() if "background: rgba" in line]
    assert any("data[right] += " in line for line in shaded)
    assert not any("// " in line.split("<span>")[1].lstrip()[:3] for line in shaded)
    assert (page.count("<svg"), page.count("<circle"), page.count("<rect")) == (2, 2, 37)
    assert "<script" not in page


def test_a_row_is_chosen_by_its_label_or_by_flags():
    exercises = open_workbook(ROOT).rubric.exercises
    assert chosen_rows(exercises["scan"], "10M", "") == {"10M": "-n 10M -i random"}
    assert chosen_rows(exercises["scan"], "", " -n  5 ") == {"-n 5": "-n 5"}
    assert chosen_rows(replace(exercises["scan"], rows={}), "", "") == {"default": ""}
    with pytest.raises(InputError, match="no row '10m'"):
        chosen_rows(exercises["scan"], "10m", "")
