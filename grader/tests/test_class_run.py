"""--class over the fake workbook: what is run, what is kept, and what is not run twice."""

import json
import os
import re
import resource
import time

import pytest
from fake_course import Class, faulty
from fake_workbook import RUBRIC, STUB, write_tree

from workbook import libraries
from workbook.course.scheduler import TRIES

WRONG = "// FAILS large sum.cu"


@pytest.fixture
def cohort(course):
    cohort = Class(course)
    cohort.hand_in(ann="", bob=WRONG)
    return cohort


def change_rubric(course, old, new):
    assert old in RUBRIC
    write_tree(course.root, {"grader/rubric.toml": RUBRIC.replace(old, new)})


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_only_what_changed_is_run_again(course, cohort):
    assert cohort.grade() == {"ann": 4, "bob": 1}
    assert cohort.newly_checked() == ["ann", "bob"]
    assert [p.parent.name for p in cohort.out.glob("pictures/*/*")] == ["bob"]

    change_rubric(course, "correctness = 4", "correctness = 8")
    assert (cohort.grade(), cohort.newly_checked()) == ({"ann": 8, "bob": 2}, [])

    cohort.hand_in(bob="")
    assert (cohort.grade(), cohort.newly_checked()) == ({"ann": 8, "bob": 8}, ["bob"])

    (cohort.out / "results/ann/sum.json").write_text("{")
    assert (cohort.grade()["ann"], cohort.newly_checked()) == (8, ["ann"])

    write_tree(course.root, {"sum/suite.c": "// A new test."})
    cohort.grade()
    assert cohort.newly_checked() == ["ann", "bob"]
    cohort.grade("--seed", "9")
    assert (cohort.newly_checked(), cohort.record("ann")["seed"]) == (["ann", "bob"], 9)


def test_a_card_that_is_too_old_leaves_all_pending_for_a_newer_one(course, cohort):
    with (course.root / "sum/Makefile").open("a") as makefile:
        makefile.write("ARCHITECTURE := 90\n")
    course.given(gpu=True, compute="8.9")
    assert (cohort.grade()["ann"], cohort.newly_checked()) == (4, ["ann", "bob"])
    assert (cohort.grade()["ann"], cohort.newly_checked()) == (4, [])
    assert cohort.record("bob")["exercises"]["sum"]["pending_points"] == 6

    course.given(gpu=True, compute="10.0")
    assert cohort.grade()["ann"] == 10


def test_a_gpu_does_what_was_pending_and_times_only_after_all_checks(course, cohort):
    cohort.hand_in(cy="", dee="#error no")
    cohort.grade()
    cohort.newly_checked()
    course.given(gpu=True)
    graded = {"ann": 10, "bob": 1, "cy": 10, "dee": 0}
    assert (cohort.grade(), cohort.newly_checked()) == (graded, ["ann", "bob", "cy"])
    assert cohort.record("dee")["exercises"]["sum"]["pending_points"] == 0
    assert ["rows" in call for call in course.calls("LAB_SEED")[-3:]] == [False, True, True]
    record = cohort.record("ann")
    assert (record["card"]["name"], record["gpu_seconds"] > 0) == ("Fake gpu", True)
    assert record["exercises"]["sum"]["evidence"]["timings"][0]["student_ms"] == [1.0] * 5

    change_rubric(course, "-n 2M", "-n 3M")
    assert (cohort.grade(), cohort.newly_checked()) == (graded, [])
    assert course.calls("rows")[-1]["rows"] == ["-n 1M", "-n 3M"]

    calls = course.calls("LAB_SEED")
    for has_gpu in (True, False):
        course.given(gpu=has_gpu)
        assert (cohort.grade(), course.calls("LAB_SEED")) == (graded, calls)


def test_a_machines_fault_is_retried_and_is_never_a_zero(course):
    cohort = Class(course)
    cohort.hand_in(ann="")
    course.given(emu_groups={"large": "killed"})
    assert (cohort.grade(), cohort.newly_checked()) == ({"ann": ""}, ["ann"] * TRIES)
    assert "1 error" in course.output
    course.given(emu_groups={"large": "killed once"})
    assert (cohort.grade(), cohort.newly_checked()) == ({"ann": 4}, ["ann"] * 2)


def test_no_words_of_a_crash_make_it_the_machines_fault(course):
    message = "the program exited with status 137 before it handed back a result"
    course.given(emu_groups={"large": faulty("crash", right=False, message=message)})
    assert course.grade()["status"] == "fail"


def test_a_group_over_its_quota_fails_with_the_reason(course):
    course.given(emu_groups={"large": "hoard"})
    change_rubric(course, "memory_mib = 12_288", "memory_mib = 100")
    result = course.grade()
    assert (result["status"], result["points"]) == ("fail", 1)
    assert "large was stopped for using more than 100 MiB of host memory" in course.output


def test_a_second_run_waits_and_takes_over_from_one_that_is_killed(course, cohort):
    cohort.hand_in(late="")
    course.given(emu_groups={"large": "wait"})
    with cohort.start() as first:
        wait_until(lambda: len(list(cohort.out.glob("results/*/sum.json"))) == 2)
        wait_until(lambda: [c["student"] for c in course.calls("group")].count("late") == 2)
        assert cohort.newly_checked() == ["ann", "bob", "late"]
        with cohort.start() as second:
            assert "Another run is using" in second.stdout.readline()
            first.kill()
            first.wait()
            (course.root / "go").touch()
            assert "1 to grade, 2 unchanged" in second.stdout.read()
    assert (cohort.points(), cohort.newly_checked()) == ({"ann": 4, "bob": 1, "late": 4}, ["late"])


def test_an_appeal_is_replayed_from_the_result_alone(course, cohort):
    cohort.grade("--seed", "7")
    path, record = course.root / "appeal.json", cohort.record("bob")
    path.write_text(json.dumps(record))
    cohort.hand_in(bob="")
    change_rubric(course, "correctness = 4", "correctness = 8")
    assert course.grade("--replay", path) == record["exercises"]["sum"]
    assert course.calls("group")[-1]["LAB_SEED"] == "7"
    assert "Now: fail, 1.00 points of 4" in course.output

    path.write_text(json.dumps(record | {"sources": {"sum/sum.cu": STUB}}))
    assert course.run("--replay", path) == 2
    assert "is not what was graded" in course.output


@pytest.mark.parametrize("name", ["sum/sum.cu", "sum/sum.h"])
def test_a_misspelt_file_in_the_rubric_fails_nobody(course, cohort, name):
    change_rubric(course, f'"{name}"', '"sum/smu"')
    assert course.run(*cohort.flags) == 2
    assert "exercises.sum names sum/smu, which is not in" in course.output
    assert not cohort.out.exists()


def test_attention_gives_the_cause_of_an_error(course, cohort):
    change_rubric(course, "small = 1", "smal = 1")
    assert cohort.grade() == {"ann": "", "bob": ""}
    assert re.match(r"ann: error: sum \(.*smal", (cohort.out / "attention.txt").read_text())


def test_without_a_sandbox_nothing_runs_unasked(course, cohort):
    assert course.run(*cohort.flags, "--sandbox", "auto") == 1  # The fake has no nvcc to confine.
    assert "there is no sandbox" in course.output
    assert "--sandbox off" in course.output
    assert not course.calls("group")


def test_missing_libraries_are_named(course, cohort, monkeypatch):
    monkeypatch.setattr(libraries, "find_spec", lambda name: name != "rich")
    monkeypatch.setattr(libraries, "has_setup", lambda root: False)
    assert course.run(*cohort.flags) == 1
    assert "this needs rich, which could not be fetched" in course.output


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--class .", "--class needs --out"),
        ("--roster r.csv", "go with --class"),
        ("--class nowhere --out o", "there is nothing at nowhere"),
        ("--class . --out scenario.json", "is not a directory"),
        ("--class ../download --out ../o --slurm jobs=0", "jobs must be from 1"),
        ("--class ../download --out ../o --slurm array=1", "the grader sets array itself"),
        ("--replay r.json --seed 1", "from its file"),
    ],
)
def test_bad_class_flags_are_refused(course, cohort, flags, message):
    assert course.run(*flags.split()) == 2
    assert message in course.output


def test_autolab_gets_a_last_line_with_no_zero_for_an_error(course):
    course.run("--autolab")
    assert json.loads(course.output.splitlines()[-1]) == {"scores": {"sum": 4}}
    course.given(emu_groups={"large": "killed"})
    course.run("--autolab")
    assert json.loads(course.output.splitlines()[-1]) == {"scores": {}}


def test_bookkeeping_is_linear(course):
    """Stubs are never compiled, so all that is left is intake, the store and the pages."""
    seconds = {}
    small, large = map(int, os.environ.get("CLASS_SIZES", "60,600").split(","))
    for size in (small, large):
        cohort = Class(course)
        files = {f"s{number}/sum/sum.cu": STUB for number in range(size)}
        write_tree(cohort.folder, files)
        start = resource.getrusage(resource.RUSAGE_SELF).ru_utime
        assert len(cohort.grade("--seed", size)) == size
        seconds[size] = resource.getrusage(resource.RUSAGE_SELF).ru_utime - start
        assert f"{size} to grade" in course.output
    print(f"processor seconds by class size: {seconds}")
    assert seconds[large] / large < 2 * seconds[small] / small
