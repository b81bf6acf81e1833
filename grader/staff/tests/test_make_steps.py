"""`make steps`, and the staff's page of a graded submission."""

import os
import subprocess
from dataclasses import replace

import pytest
from solution_files import BUILD, ROOT, SOLUTIONS, WRONG, submission_with

from emu.tests.steps_browser import Viewer, chromium
from emu.viewer.window import Window
from stepping.recorder import Recorder
from workbook.build.machine import open_machine
from workbook.build.sources import read_sources
from workbook.findings import Finding
from workbook.layout import Job, open_workbook
from workbook.report.results import make_report, write_report
from workbook.sandbox.process import Runner
from workbook.score.attempt import Plan, open_attempt
from workbook.score.evidence import Evidence, GroupRun
from workbook.score.scoring import score
from workbook.score.secret import key_for
from workbook.tutor.cases import Case, failing_case, tiny_case

SECRET = "5e" * 32


@pytest.fixture(scope="module")
def machine():
    return open_machine(open_workbook(ROOT), Runner(), "emu")


@pytest.fixture(scope="module")
def viewer():
    with chromium() as browser:
        tab = Viewer(browser)
        yield tab
        assert tab.complaints == []


def attempt_at(machine, name, tree, secret=""):
    (wrong,) = (one for one in WRONG if str(one) == name)
    submission_with(tree, wrong.directory, wrong.source)
    plan = Plan(1, tree, [wrong.header["group"]], trusted=True, secret=secret)
    return open_attempt(machine, machine.workbook.rubric.exercises[wrong.directory.name], plan)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("scan-lockstep_assumed", "of block 0 reads d_result[5] No barrier lies between them"),
        ("render-last_to_first", "writes image[236], pixel (12, 7) That is its last write"),
        ("transpose-one_row_for_each_warp", "No thread writes d_out[8], row 8, column 0"),
    ],
)
def test_smallest_failing_case_opens_at_its_cause(machine, viewer, tmp_path, name, said):
    with attempt_at(machine, name, tmp_path / "tree") as attempt:
        attempt.check()
        recorder = Recorder(machine, attempt.job, failing_case(attempt.result))
        holds = recorder.write(tmp_path / "steps.html", Window(), "make steps", ())

    assert holds == "It holds the whole run."
    assert said in viewer.open(tmp_path / "steps.html").text("#finding")
    assert viewer.page.locator(".blamed").count() == 1


def test_staffs_page_of_a_stored_result_has_only_public_inputs(machine, viewer, tmp_path):
    tree, stored, page = tmp_path / "tree", tmp_path / "saxpy.json", tmp_path / "steps.html"
    with attempt_at(machine, "saxpy-sign_of_alpha_lost", tree, SECRET) as attempt:
        attempt.check()
    result = attempt.result
    key = key_for(SECRET, result.evidence.source_hash)
    extras = {"sources": read_sources(tree, result.exercise, 1 << 20).texts, "input_key": key}
    write_report(make_report(machine, attempt.plan, [result]), stored, extras)

    command = [ROOT / "grader/steps.py", page, "--result", stored]
    environment = os.environ | {"LAB_SECRET": key}
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    if "there is no sandbox" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    finding = viewer.open(page).text("#finding")
    assert "secret" not in result.findings[0].detail  # So its values are the public ones.
    assert result.findings[0].message in finding
    assert "writes d_result[0] That is its last write" in finding
    assert viewer.text("#file") == "saxpy/saxpy.cu"
    assert not any(word in page.read_text() for word in (key, SECRET, str(ROOT), str(tmp_path)))


def test_page_shows_no_file_but_the_students_and_the_public_headers(machine, tmp_path):
    exercise = machine.workbook.rubric.exercises["find_repeats"]
    (tmp_path / "scan").mkdir()
    (tmp_path / "scan/scan.cu").write_text("mine")
    job = Job(machine.workbook, exercise, tmp_path, tmp_path, tmp_path, tmp_path)
    source_of = Recorder(machine, job, Case(())).source_of

    assert source_of(f"{tmp_path}/scan/scan.cu").text == "mine"
    assert source_of("find_repeats.h").text
    # On the staff's solutions branch, the checkout's own scan.cu is the answer.
    for path in (SOLUTIONS / "scan/scan.cu", ROOT / "scan/scan.cu", "../solutions/scan/scan.cu"):
        assert source_of(str(path)).text is None


def test_case_is_the_smallest_on_the_emulator_with_the_first_finding(machine):
    def group(kind, replay):
        return GroupRun(False, (Finding(kind, "", "scan/scan.cu", 9, replay=replay),))

    groups = {
        "tiny": group("wrong-answer", "LAB_DEVICE=emu ./cudaScan -n 1 -S 1"),
        "warps": group("race", "LAB_DEVICE=emu ./cudaScan -n 1k -S 1"),
        "blocks": group("race", "make debug && LAB_DEVICE=emu ./cudaScan_debug -n 33 -S 9000"),
        "values": group("race", "./cudaScan -n 2"),
    }
    scan = machine.workbook.rubric.exercises["scan"]

    case = failing_case(score(Evidence(groups=groups), scan, machine.device))

    assert case == Case(("-n", "33", "-S", "9000"), "race")


@pytest.mark.parametrize(("more", "size"), [("", "9"), ("STEPS_CASE := -n 2 # tiny\n", "2")])
def test_tiny_case_is_the_makefiles_or_else_its_profiles(machine, tmp_path, more, size):
    (tmp_path / "scan").mkdir()
    (tmp_path / "scan/Makefile").write_text(f"{more}PROFILE_CASE := -n 9\n")
    workbook = replace(machine.workbook, root=tmp_path)

    assert tiny_case(workbook, workbook.rubric.exercises["scan"]) == Case(("-n", size))


def test_make_passes_a_case_and_a_window_on_as_typed():
    def make_steps(*settings):
        command = ["make", "-C", ROOT / "scan", "steps", *settings]
        environment = os.environ | {"BLOCK": "not for make steps"}
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)

    done = make_steps("CASE=-n 7 -i 'ones'", "LAUNCH=1 3-4")
    refused = make_steps("CASE=-n '$(exit 1)'")

    assert done.returncode == 0 and "Recording ./cudaScan -n 7 -i ones" in done.stdout, done.stderr
    assert '"launches":["1-1","3-4"],"blocks":[]' in (BUILD / "steps/scan.html").read_text()
    assert refused.returncode and "takes a whole number, not '$(exit 1)'" in refused.stderr
