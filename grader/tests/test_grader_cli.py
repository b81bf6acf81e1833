"""The command line, over a fake workbook whose judges act out a scenario, a GPU included."""

import json
import os
import pty
import subprocess
import sys

import pytest
from fake_course import faulty
from fake_workbook import ATTEMPT, ROOT, RUBRIC, STUB, write_tree

from workbook.layout import open_workbook


def test_without_a_gpu_speed_is_pending(course):
    result = course.grade()
    assert (course.report["format"], course.report["device"]) == (1, "emu")
    keys = ("status", "points", "out_of", "pending_points", "max_points")
    assert [result[key] for key in keys] == ["pass", 4, 4, 6, 10]
    assert course.has_line("sum pass 4 / 4 pending 4 / 4")
    assert not course.calls("rows")


@pytest.mark.parametrize("gpu", [False, True])
def test_rows_that_carry_no_points_are_no_part_of_a_grade(course, gpu):
    rubric = course.root / "grader/rubric.toml"
    rubric.write_text(rubric.read_text().replace("speed = 6", ""))
    course.given(gpu=gpu)
    result = course.grade()
    keys = ("status", "points", "max_points", "pending_points", "rows", "speed_note")
    assert [result[key] for key in keys] == ["pass", 4, 4, 0, [], ""]
    assert not course.calls("rows")


def test_an_older_card_than_the_exercise_needs_is_not_used(course):
    with (course.root / "sum/Makefile").open("a") as makefile:
        makefile.write("ARCHITECTURE := 80 # Tensor cores.\n")
    course.given(gpu=True, compute="7.5")
    result = course.grade()
    assert (result["status"], result["points"], result["pending_points"]) == ("pass", 4, 6)
    assert "sum needs compute capability 8.0, and this card has 7.5" in course.output
    assert result["speed_note"] == "timing needs a GPU of compute capability 8.0 or later"
    assert {call["LAB_DEVICE"] for call in course.calls("LAB_SEED")} == {"emu"}

    course.given(gpu=True, compute="8.6")
    assert course.grade()["points"] == 10


def test_on_a_gpu_rows_are_timed_and_a_close_one_again(course):
    course.given(gpu=True, times={"-n 1M": [1.3, 1.0], "-n 2M": ["timeout", 2.0]})
    result = course.grade()
    first, again = course.calls("rows")
    assert (first["rows"], again["rows"]) == (["-n 1M", "-n 2M"], ["-n 1M"])
    timing = result["evidence"]["timings"][0]
    assert len(timing["student_ms"]) == first["rounds"] + again["rounds"]
    assert timing["seeds"] == [int(first["LAB_SEED"]), int(again["LAB_SEED"])]
    assert len({*timing["seeds"], course.report["seed"]}) == 3
    assert course.has_line("1M 1.000 1.250 1.300 2.95 / 3 26.0x")
    assert course.has_line("2M 2.000 2.450 (F) 0 / 3 -")


def test_the_distance_to_the_tuned_time_is_shown_and_that_time_is_remembered(course):
    course.given(gpu=True, tuned=0.25)
    write_tree(course.root, {"solutions/sum/sum_tuned.cu": ATTEMPT})
    for _ in range(2):
        row = course.grade()["rows"][0]
        assert (row["times_tuned"], row["times_ceiling"]) == (4, 20)
    assert course.has_line("1M 1.000 1.250 1.000 3 / 3 4.0x 20.0x")
    pair = ["student", "ref"]
    assert [call["owners"] for call in course.calls("rows")] == [pair, ["tuned"], pair]


@pytest.mark.parametrize(
    ("source", "tuned", "extra"),
    [(ATTEMPT, 0.1, 2), (ATTEMPT, "crash", None), ("#error", 0.1, None)],
)
def test_extra_credit_comes_on_top_and_a_broken_tuned_solution_is_free(
    course, source, tuned, extra
):
    course.given(gpu=True, tuned=tuned, times={"-n 1M": [0.1, 1.0], "-n 2M": [0.1, 1.0]})
    rubric = RUBRIC + "extra_credit = 2"
    write_tree(course.root, {"solutions/sum/sum_tuned.cu": source, "grader/rubric.toml": rubric})
    result = course.grade()
    keys = ("status", "points", "max_points", "extra_credit")
    assert [result[key] for key in keys] == ["pass", 10, 10, extra]


def test_code_that_hung_on_the_emulator_never_reaches_the_gpu(course):
    course.given(gpu=True, emu_groups={"large": faulty("deadlock", right=False)})
    assert course.grade()["points"] == 1
    assert {call["LAB_DEVICE"] for call in course.calls("LAB_DEVICE")} == {"emu"}


def test_a_group_must_be_right_on_the_gpu_too(course):
    course.given(gpu=True, gpu_groups={"large": faulty("wrong-answer", right=False)})
    assert course.grade()["points"] == 1
    assert not course.calls("rows")


def test_without_references_speed_is_pending_until_prebuilt_ones_are_shipped(course):
    course.given(gpu=True)
    (course.root / "solutions/sum/sum.cu").unlink()
    assert course.grade()["pending_points"] == 6
    assert "this checkout has no references" in course.output
    write_tree(course.root, {"grader/references/cudaSum": ""})
    assert course.grade()["points"] == 10


def test_a_reference_that_fails_is_the_machines_fault(course):
    course.given(gpu=True, times={"-n 1M": [1.0, "crash"]})
    result = course.grade()
    assert (result["status"], result["points"]) == ("error", None)


@pytest.mark.parametrize(("act", "kind"), [("silent", "crash"), ("sleep", "timeout")])
def test_a_missing_result_is_a_failure_whatever_was_printed(course, act, kind):
    course.given(emu_groups={"large": act})
    rubric = RUBRIC.replace("group_seconds = 900", "group_seconds = 3")
    result = course.grade("--rubric", write_tree(course.root, {"r.toml": rubric}) / "r.toml")
    assert (result["points"], [f["kind"] for f in result["findings"]]) == (1, [kind])


def test_a_group_that_the_suite_lacks_is_no_zero(course):
    write_tree(course.root, {"grader/rubric.toml": RUBRIC.replace("small =", "smal =")})
    assert course.grade()["status"] == "error"
    assert "has a group smal, which sum's suite lacks" in course.output


def test_unchecked_code_goes_through_the_sanitizer_and_is_held(course):
    course.given(gpu=True, emu_groups={"small": faulty("unsupported", right=False)})
    result = course.grade()
    assert (result["status"], result["points"]) == ("unchecked", None)
    assert all(group["points"] == group["max_points"] for group in result["groups"])
    assert "nothing shows that the device computed them" in course.output
    assert [call["group"] for call in course.calls("LAB_LAUNCHER")] == ["small"] * 4

    log = (
        "========= Invalid __global__ read of size 4 bytes\n=========     at k()+0x1 in sum.cu:5\n"
    )
    write_tree(course.root, {"cuda/memcheck.log": log})
    result = course.grade()
    assert (result["status"], result["points"]) == ("fail", 3)
    assert "sum/sum.cu:5: error: out-of-bounds: memcheck: Invalid" in course.output


def test_unchecked_code_that_the_sanitizer_lost_track_of_is_left_to_staff(course):
    course.given(gpu=True, emu_groups={"small": faulty("unsupported", right=False)})
    log = "========= Internal Sanitizer Error: no memory\n========= ERROR SUMMARY: 0 errors\n"
    write_tree(course.root, {"cuda/racecheck.log": log})
    result = course.grade()
    assert (result["status"], result["points"]) == ("unchecked", None)
    assert "racecheck: Internal Sanitizer Error: no memory" in course.output


def test_a_changed_rubric_rescores_without_running(course):
    course.given(gpu=True, emu_groups={"small": faulty("leak")})
    first, calls = course.grade(), course.calls("LAB_SEED")
    assert first["points"] == 9
    assert course.grade("--rescore", "out.json") == first
    write_tree(course.root, {"r.toml": RUBRIC.replace("leak = 0.1", "leak = 0.5")})
    assert course.grade("--rescore", "out.json", "--rubric", "r.toml")["points"] == 5
    assert course.calls("LAB_SEED") == calls


def test_only_the_graded_file_is_taken_from_a_submission(course, tmp_path):
    course.given(emu_groups={"small": faulty("race")})
    as_on_windows = ("\ufeff" + ATTEMPT.replace("\n", "\r\n")).encode()
    files = {"sum/sum.cu": as_on_windows, "sum/sum.h": "#error", "sum/Makefile": "$(error)"}
    result = course.grade("--submission", write_tree(tmp_path / "Zoë's $(work)", files))
    assert (result["points"], result["findings"][0]["file"]) == (3, "sum/sum.cu")
    assert result["evidence"]["source_hash"] == course.grade()["evidence"]["source_hash"]


@pytest.mark.parametrize(
    "files", [{"other": ""}, {"sum/sum.cu": STUB.replace("// T", "\n// Not T")}]
)
def test_a_missing_file_or_a_stub_is_todo(course, tmp_path, files):
    result = course.grade("--submission", write_tree(tmp_path / "s", files))
    assert (result["status"], result["points"]) == ("todo", 0)
    assert not course.calls("group")


def test_a_link_out_of_the_submission_is_refused(course, tmp_path):
    (tmp_path / "s/sum").mkdir(parents=True)
    (tmp_path / "s/sum/sum.cu").symlink_to(course.root / "solutions/sum/sum.cu")
    assert course.grade("--submission", tmp_path / "s")["findings"][0]["kind"] == "not-allowed"


def test_failing_check_names_the_stepping_view(course):
    course.given(emu_groups={"small": faulty("race", replay="LAB_DEVICE=emu ./cudaSum -n 3")})
    assert course.run("--check") == 1
    assert "`make -C sum steps` shows this failure in a browser" in course.output


def test_check_shows_a_bug_once_from_here_and_then_the_todos(course, monkeypatch):
    bug = faulty("race", fix="Add a barrier.", replay="./cudaSum -n 3", detail="\x1b[2J")
    course.given(emu_groups={"small": bug, "large": bug})
    monkeypatch.chdir("sum")
    assert course.run("--check") == 1
    assert course.has_line("fail small race")
    assert course.has_line("fail large race")
    assert course.output.count("it is bad") == 1
    assert course.output.endswith(
        "\nsum.cu:5: error: race: it is bad\n    ?[2J\n    hint: Add a barrier.\n"
        "    replay: ./cudaSum -n 3\n\nsum.cu:4: note: TODO(1): Add them up.\n"
        "\nsum: fail: 0 of 2 groups pass\n"
    )
    saved = json.loads((course.root / ".build/results/sum.json").read_text())
    assert saved["exercises"]["sum"]["status"] == "fail"

    monkeypatch.chdir("..")
    course.run("--check")
    assert "\nsum/sum.cu:5: error: race" in course.output
    assert "replay: (cd sum && ./cudaSum -n 3)" in course.output


def test_check_passes_quietly_and_never_times(course):
    course.given(gpu=True)
    assert course.run("--check", "--seed", "7") == 0
    assert "TODO" not in course.output
    assert {call["LAB_SEED"] for call in course.calls("group")} == {"7"}
    assert not course.calls("rows")


def test_check_leaves_a_compile_error_in_the_compilers_words(course):
    write_tree(course.root, {"sum/sum.cu": ATTEMPT.replace("return n", "return m")})
    assert course.run("--check") == 1
    assert course.output.count("'m' undeclared") == 1
    assert "make:" not in course.output


@pytest.mark.parametrize(("no_color", "colored"), [("", True), ("1", False)])
def test_colour_needs_a_terminal_and_no_veto(course, no_color, colored):
    course.run("--check")
    assert "\x1b" not in course.output
    reader, screen = pty.openpty()
    command = [sys.executable, ROOT / "grader/run_all.py", "--check", "--workbook", course.root]
    environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
    subprocess.run(command, stdout=screen, env=environment, check=True, timeout=60)
    os.close(screen)
    with open(reader, "rb", buffering=0) as shown:
        assert (b"\x1b[1;32mpass" in shown.read(4096)) == colored


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--only sun", 2, "there is no exercise 'sun': did you mean sum?"),
        ("--only ,", 2, "--only names no exercise"),
        ("--submission nowhere", 2, "nowhere is not a directory"),
        ("--rubric nowhere", 2, "cannot read nowhere"),
        ("--json sum", 2, "cannot write a file at sum"),
        ("--json sum/sum.cu/out.json", 2, "cannot write a file at"),
        ("--seed -1", 2, "must be a whole number"),
        ("--sanitize", 2, "--sanitize goes with --check"),
        ("--rescore sum/sum.cu", 2, "is not valid JSON"),
        ("--workbook sum", 2, "is not a workbook"),
        ("--check --sanitize", 1, "compute-sanitizer needs a GPU"),
    ],
)
def test_bad_flags_are_refused_before_any_grading(course, flags, status, message):
    assert course.run(*flags.split()) == status
    assert message in course.output
    assert not course.calls("group")


@pytest.mark.parametrize(
    ("device", "message"), [("gpu", "no CUDA device"), ("cpu", "must be auto")]
)
def test_a_device_that_cannot_be_had_is_refused(course, monkeypatch, device, message):
    monkeypatch.setenv("LAB_DEVICE", device)
    assert course.run() != 0
    assert message in course.output


def test_a_build_variable_that_is_no_full_path_is_not_ours(course, monkeypatch):
    monkeypatch.setenv("BUILD", "x86_64-conda-linux-gnu")
    assert open_workbook(course.root).build == course.root.resolve() / ".build"


def test_a_reader_that_hangs_up_gets_no_error_message(course):
    command = [sys.executable, ROOT / "grader/run_all.py", "--workbook", course.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as grader:
        grader.stdout.close()
        assert (grader.stderr.read(), grader.wait()) == (b"", 1)
