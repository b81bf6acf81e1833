"""reduce, histogram, sort and attention: what their judges do at sizes that only a GPU gets."""

import functools
import subprocess
from pathlib import Path

import pytest
from solution_files import ROOT, SOLUTIONS, described, grade_tree, submission_with
from stand_in_card import WORKBOOK, StandIn

GRAIN = 1 << 18

stand_in = functools.cache(StandIn)


def only_side(name, row, **settings):
    (line,) = stand_in(name).time_rows([row], 1, **settings)
    return line["sides"][0]


@pytest.mark.parametrize(
    "row",
    [
        "-n 16777216",
        "-n 16777217",
        "-n 16777216 -i ones",
        "-n 33554433 -i cancelling",
        "-n 8388608 -i huge",
        "-n 65536 -i real",
    ],
)
def test_the_worst_order_of_summing_passes_at_each_inputs_limit(row):
    assert only_side("reduce", row)["status"] == "ok"


@pytest.mark.parametrize(
    ("row", "dropped"), [("-n 16777216", 1), ("-n 1501 -i real", 1), ("-n 33554433", 3)]
)
def test_one_dropped_term_fails(row, dropped):
    """Beyond 2^24 elements only one in each run is not 0, and here a run is three."""
    side = only_side("reduce", row, STAND_IN_SPOIL=dropped)
    assert side["status"] == "wrong"
    assert side["findings"][0]["kind"] == "wrong-answer"


@pytest.mark.parametrize("index", [1, GRAIN, GRAIN + 4])
@pytest.mark.parametrize(("swap", "cause"), [(0, "is lost"), (1, "All the keys are there")])
def test_one_key_that_is_lost_or_out_of_order_is_named(index, swap, cause):
    row = f"-n {GRAIN + 5} -i rising"
    (finding,) = only_side("sort", row, STAND_IN_SPOIL=index, STAND_IN_SWAP=swap)["findings"]
    assert f"out[{index - swap}] is" in finding["message"]
    assert cause in finding["fix"]


def test_keys_in_order_pass_across_the_judges_parts():
    assert only_side("sort", f"-n {GRAIN + 5} -i rising")["status"] == "ok"


def test_sort_passes_over_the_plain_scan(tmp_path):
    tree = submission_with(tmp_path, Path("scan"), (SOLUTIONS / "scan/scan_plain.cu").read_text())

    result = grade_tree("sort", tree)

    assert (result.status, result.evidence.supplied) == ("pass", ()), described(result)


@pytest.mark.parametrize(
    ("name", "row", "cause"),
    [
        ("reduce", "-n 16777217 -i ones", "at most 2^24"),
        ("reduce", "-n 65537 -i real", "at most 65536"),
        ("histogram", "-n 0", "--arraysize must be from 1"),
        ("attention", "-H 257 -l 65536", "at most 2^24"),
        ("attention", "-m -l 1099", "1100 or more"),
    ],
)
def test_a_case_that_could_not_be_judged_is_refused(name, row, cause):
    exercise = WORKBOOK.rubric.exercises[name]
    subprocess.run(["make", "--silent", "-C", ROOT / exercise.directory, "judges"], check=True)
    command = [WORKBOOK.judge(exercise, "stopwatch"), "--driver=unused", "--", row]

    ran = subprocess.run(command, capture_output=True, text=True)

    assert ran.returncode == 2 and cause in ran.stderr, ran.stderr
