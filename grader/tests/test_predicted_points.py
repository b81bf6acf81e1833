"""What predictions are worth in a grade. `sum` has two rows of 3 points, full up to 1.25 ms."""

import io
import json
import math
from dataclasses import asdict, replace

import pytest
from fake_workbook import RUBRIC, rubric_of

from workbook.course.needs import Need, need_of
from workbook.course.store import Stored, Task
from workbook.errors import InputError
from workbook.findings import Finding
from workbook.report.page import exercise_section
from workbook.report.results import Conditions, Report, rescore, write_report
from workbook.report.table import print_report
from workbook.report.terminal import Terminal
from workbook.score.evidence import Device, Evidence, GroupRun, Predicted, Timing
from workbook.score.prediction.runs import Budget, settle
from workbook.score.scoring import score

EMU, GPU = Device("emu", "emulator"), Device("gpu", "card")
ESTIMATING = rubric_of()
COUNTING = rubric_of(RUBRIC.replace("[speed]\n", '[speed]\npredict = "h100"\n'))
LABEL = "predicted for a card; median error 9%"
HALF = 1.25 * math.sqrt(10)
WRONG = {"status": "wrong", "findings": (Finding("wrong-answer", "cell 7", "sum/sum.cu", 3),)}


def seen(*rows, measured=(), card="h100"):
    """A row is its predicted time, or the fields in which it differs from one of 1 ms."""
    flags = list(ESTIMATING.exercises["sum"].rows.values())
    rows = [row if isinstance(row, dict) else {"student_ms": row} for row in rows]
    return Evidence(
        groups={"small": GroupRun(True), "large": GroupRun(True)},
        timings=[Timing(at, "ok", (ms,), (1.0,)) for at, ms in zip(flags, measured, strict=False)],
        predictions=[
            replace(Predicted(at, card, LABEL, "ok", 1.0, 1.0), **row)
            for at, row in zip(flags, rows, strict=False)
        ],
    )


def report_of(evidence, rubric, device=EMU):
    result = score(evidence, rubric.exercises["sum"], device)
    return Report(device, Conditions("now", "here", 1, "13.0", False), rubric, [result])


def outcome(evidence, rubric, device=EMU):
    (result,) = report_of(evidence, rubric, device).results
    return result.status, result.points, result.out_of


def printed(evidence, rubric, device=EMU):
    text = io.StringIO()
    print_report(report_of(evidence, rubric, device), Terminal(text))
    return [" ".join(line.split()) for line in text.getvalue().splitlines()]


def test_by_default_a_prediction_is_a_labelled_estimate_and_the_points_stay_pending():
    assert outcome(seen(1.0, HALF), ESTIMATING) == ("pass", 4, 4)
    lines = printed(seen(1.0, HALF), ESTIMATING)
    assert "2M 1.000 1.250 3.953 1.5 / 3" in lines
    assert f"These times are {LABEL}." in lines
    assert "sum pass 4 / 4 pending, estimate 4.5 / 6 4 / 4" in lines
    assert "6 speed points are pending: timing needs a GPU." in lines
    assert LABEL in exercise_section(report_of(seen(1.0, HALF), ESTIMATING).results[0], {})


def test_no_estimate_costs_anything():
    (result,) = report_of(seen(1.0, WRONG), ESTIMATING).results
    assert (result.status, result.points) == ("pass", 4)
    assert [finding.severity for finding in result.findings] == ["warning"]
    assert [row.predicted_points for row in result.rows] == [0, 0]
    assert outcome(seen(1.0, {"status": "unsound", "how": "why"}), ESTIMATING) == ("pass", 4, 4)


def test_the_rubric_can_count_predictions():
    assert outcome(seen(1.0, HALF), COUNTING) == ("pass", 8.5, 10)
    assert "sum pass 4 / 4 4.5 / 6, predicted 8.5 / 10" in printed(seen(1.0, HALF), COUNTING)
    assert outcome(seen(1.0, {"status": "far past", "student_ms": 13}), COUNTING) == ("pass", 7, 10)
    assert outcome(seen(1.0, 1.0, card="h200"), COUNTING) == ("pass", 4, 4)


def test_wrong_code_loses_counted_points_as_on_a_card():
    assert outcome(seen(1.0, WRONG), COUNTING) == ("fail", 4, 10)
    assert outcome(seen({"status": "unsound", "how": "why"}, WRONG), COUNTING) == ("fail", 4, 10)
    failed = Evidence(groups={"small": GroupRun(True), "large": GroupRun(False)})
    assert outcome(failed, COUNTING) == ("fail", 1, 10)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ({"status": "unsound", "how": "it did not finish"}, "it did not finish"),
        ({"student_ms": 0.1, "impossible_ms": 0.5}, "in less than 0.5 ms"),
        ({"host_ms": 2.0}, "passes through the host"),
        ({"student_ms": 8, "overstated_ms": 6}, "too short to scale up"),
        ({"status": "far past", "student_ms": 5}, "too early for this rubric"),
    ],
)
def test_a_counted_row_with_no_sound_prediction_is_held(row, words):
    (result,) = report_of(seen(1.0, row), COUNTING).results
    assert (result.status, result.points, result.is_held) == ("unchecked", None, True)
    assert words in result.findings[0].message


def test_host_time_that_could_not_matter_holds_nothing():
    assert outcome(seen({"host_ms": 0.3}, {"student_ms": 99, "host_ms": 99}), COUNTING)[1] == 7


@pytest.mark.parametrize("rubric", [ESTIMATING, COUNTING])
def test_on_a_card_measurement_wins_unless_it_is_far_below_its_prediction(rubric):
    assert outcome(seen(1.0, WRONG, measured=[HALF, 1.0]), rubric, GPU) == ("pass", 8.5, 10)
    assert outcome(seen(3.9, 1.0, measured=[1.0, 1.0]), rubric, GPU) == ("pass", 10, 10)
    assert outcome(seen(1.2, 1.0, measured=[0.01, 1.0]), rubric, GPU) == ("pass", 10, 10)
    assert outcome(seen(4.1, 1.0, measured=[1.0, 1.0]), rubric, GPU) == ("unchecked", None, 10)
    assert not [line for line in printed(seen(1.0, measured=[1, 1]), rubric, GPU) if LABEL in line]


def test_saved_predictions_are_scored_again_by_another_rubric(tmp_path):
    evidence, path = seen(HALF, WRONG | {"status": "ok"}), tmp_path / "results.json"
    write_report(report_of(evidence, ESTIMATING), path)
    (result,) = rescore(path, COUNTING, ["sum"]).results
    assert (asdict(result.evidence), result.points) == (asdict(evidence), 8.5)

    document = json.loads(path.read_text())
    document["exercises"]["sum"]["evidence"]["predictions"][0]["student_ms"] = "fast"
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match="student_ms"):
        rescore(path, COUNTING, ["sum"])


def test_a_class_is_run_again_only_for_predictions_that_count_and_are_missing(tmp_path):
    def need(evidence, rubric, device=EMU):
        task = Task("ann", tmp_path, rubric.exercises["sum"], "same")
        return need_of(task, Stored(report_of(evidence, rubric, device), "same", 0), has_gpu=False)

    assert need(seen(), ESTIMATING) is need(seen(1.0, 1.0), COUNTING) is Need.NOTHING
    assert need(seen(), COUNTING) is need(seen(1.0, 1.0, card="h200"), COUNTING) is Need.EVERYTHING
    assert need(seen(measured=[1, 1]), COUNTING, GPU) is Need.NOTHING


@pytest.mark.parametrize("value", ["true", '""', '"../h100"', '"h100; rm"'])
def test_a_rubric_that_names_no_card_is_refused(value):
    with pytest.raises(InputError, match=r"speed\.predict"):
        rubric_of(RUBRIC.replace("[speed]\n", f"[speed]\npredict = {value}\n"))


def tries_for(*statuses):
    """The last line, and each try as (whether it samples, whole launches, scale)."""
    tries, script = [], iter(statuses)

    def attempt(budget, whole_launches, scale, seed):
        tries.append((budget.sample_work > 0, whole_launches, scale))
        line = {"launches": len(tries), "scale": scale, "projected_work": 20 * budget.most_work}
        return line | {"status": next(script)}

    return settle(attempt, Budget())["status"], tries


def test_each_try_skips_less_than_the_one_before():
    assert tries_for("ok") == ("ok", [(True, 0, 1)])
    assert tries_for(*["depended"] * 3, "ok")[1][1:] == [(True, 1, 1), (True, 2, 1), (False, 3, 1)]
    assert tries_for("doubt", "doubt", "wrong") == ("wrong", [(True, 0, 1)] * 2 + [(False, 0, 1)])
    assert tries_for("too costly", "ok") == ("ok", [(True, 0, 1), (False, 0, 128)])


def test_a_doubt_is_not_scaled_away():
    assert tries_for("doubt", "doubt", "too costly")[0] == "doubt"
    assert tries_for(*["too costly"] * 4)[0] == "too costly"
