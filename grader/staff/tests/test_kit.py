"""The exercise kit: its parts alone, its guards, its secret inputs and the judge's own clock."""

import functools
import json
import re
import subprocess
from pathlib import Path

import pytest
from solution_files import BUILD, ROOT, SOLUTIONS, WrongSolution, described, submission_with
from stand_in_card import StandIn
from test_drivers import reference, run
from test_large_cases import splitmix

from workbook import grade_exercise
from workbook.score.holds import impossible_time

SECRET, OTHER_SECRET = "5e" * 32, "a7" * 32

stand_in = functools.cache(StandIn)


def run_unit_tests(program, *settings):
    make = ["make", "-s", "-C", Path(__file__).with_name("kit"), f"OUT={program}"]
    subprocess.run([*make, *settings], check=True)
    return subprocess.run([program, "-j1"], capture_output=True, text=True)


def test_a_suite_still_shows_how_two_values_differ(tmp_path):
    ran = run_unit_tests(tmp_path / "tests", "FROM=failing")
    assert re.search(r"-.*two.*\n.*\+.*2", ran.stderr), ran.stderr
    assert "Failing: 1 | Crashing: 0" in ran.stderr


def test_the_kits_unit_tests_pass(tmp_path):
    ran = run_unit_tests(tmp_path / "tests")
    assert ran.returncode == 0, ran.stderr
    assert "Tested: 15 | Passing: 15" in ran.stderr


def test_a_write_beyond_a_buffer_is_seen_on_a_card():
    line = stand_in("scan").run_group("tiny", STAND_IN_OVERRUN=1)
    (finding,) = line["findings"]
    assert (line["status"], finding["kind"]) == ("fail", "out-of-bounds")
    assert finding["message"] == "result[8] was written, and there is room for 8"


def test_values_follow_the_secret_and_not_the_number_of_threads():
    def message(**settings):
        (line,) = stand_in("scan").time_rows(["-n 1M"], 1, STAND_IN_SPOIL=999_999, **settings)
        return line["sides"][0]["findings"][0]["message"]

    secret = message(LAB_SECRET=SECRET, LAB_THREADS=1)
    assert secret == message(LAB_SECRET=SECRET, LAB_THREADS=5)
    assert len({secret, message(LAB_SECRET=OTHER_SECRET), message(LAB_SECRET="")}) == 3


def test_a_driver_is_not_given_the_secret(tmp_path):
    launcher, seen = tmp_path / "launcher", tmp_path / "environment"
    launcher.write_text(f'env >{seen}; exec "$@"\n')
    line = stand_in("scan").run_group("tiny", LAB_SECRET=SECRET, LAB_LAUNCHER=f"sh {launcher}")
    assert line["status"] == "pass"
    assert SECRET not in seen.read_text()


def test_a_driver_that_lowers_its_clock_is_held():
    (honest,) = stand_in("scan").time_rows(["-n 1M"], 5)
    (shaved,) = stand_in("scan").time_rows(["-n 1M"], 5, STAND_IN_SHAVE=200)
    assert impossible_time(honest | {"sides": honest["sides"] * 2}, 0) is None
    hold = impossible_time(shaved | {"sides": shaved["sides"] + honest["sides"]}, 0)
    assert hold.kind == "held" and "and the judge's 2" in hold.message


@pytest.mark.parametrize("name", ["carry_lost", "lockstep_assumed"])
def test_findings_at_grading_are_those_at_home(name, tmp_path, monkeypatch):
    wrong = WrongSolution(SOLUTIONS / f"scan/wrong/{name}.patch")
    tree, groups = submission_with(tmp_path, wrong.directory, wrong.source), [wrong.header["group"]]
    monkeypatch.delenv("LAB_SECRET", raising=False)
    at_home = grade_exercise(ROOT, "scan", tree, groups)
    monkeypatch.setenv("LAB_SECRET", SECRET)
    at_grading = grade_exercise(ROOT, "scan", tree, groups)
    assert at_grading.evidence.key_id and not at_home.evidence.key_id
    assert at_grading.findings == at_home.findings != ()


def test_an_answer_that_knows_the_public_input_fails_at_grading(tmp_path, monkeypatch):
    """It is right unless the first cell differs from the public one."""
    source = """\
#include "lab.h"
#include "scan.h"
__global__ void walk(const int *in, int n, int *out)
{
    int sum = n == 3001 && in[0] % 1000 != KNOWN && in[0] % 1000 != TWIN;
    for (int i = 0; i < n; sum += in[i++])
        out[i] = sum;
}
void exclusive_scan(int *input, int n, int *result) { walk<<<1, 1>>>(input, n, result); }
"""
    for name, seed in (("KNOWN", 1002), ("TWIN", 1002 + 256)):
        first, second = ((splitmix(seed, i) >> 32) * (2**30 + 1) >> 32 for i in (0, 1))
        source = source.replace(name, f"({second - first} % 1000)")
    tree = submission_with(tmp_path, Path("scan"), source)
    monkeypatch.delenv("LAB_SECRET", raising=False)
    at_home = grade_exercise(ROOT, "scan", tree, ["values"])
    assert at_home.status == "pass", described(at_home)
    monkeypatch.setenv("LAB_SECRET", SECRET)
    (finding,) = grade_exercise(ROOT, "scan", tree, ["values"]).findings
    assert finding.kind == "wrong-answer" and "-n 3001 -i wide -S 2" in finding.replay


def test_a_group_lists_the_kernels_that_each_case_launched(tmp_path):
    report = tmp_path / "report"
    subprocess.run(["make", "-s", "-C", ROOT / "saxpy", "judges"], check=True)
    settings = {"LAB_DRIVER": str(reference("saxpy")), "LAB_REPORT": str(report)}
    assert run(BUILD / "saxpy/suite", "--filter", "saxpy/blocks", **settings).returncode == 0
    launches = json.loads(report.read_text())["launches"]
    assert launches["-n 256 -S 1004"] == {"saxpy_kernel": 256}
    assert launches["-n 257 -S 1005"] == {"saxpy_kernel": 512}
