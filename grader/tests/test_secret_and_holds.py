"""Which inputs the judges are told to make, and what a card may show that staff must look at."""

import json

import pytest
from fake_course import Class
from fake_workbook import ATTEMPT, write_tree

from workbook.score.holds import impossible_time, unlike_launches


@pytest.fixture(autouse=True)
def no_secret(monkeypatch):
    monkeypatch.delenv("LAB_SECRET", raising=False)


def last_key(course):
    return course.calls("group")[-1].get("LAB_SECRET")


def test_the_checkout_gets_public_values_and_a_submission_new_secret_ones(course, tmp_path):
    course.grade()
    assert last_key(course) is None
    tree, keys = write_tree(tmp_path / "theirs", {"sum/sum.cu": ATTEMPT}), set()
    for _ in range(2):
        course.grade("--submission", tree)
        keys.add(last_key(course))
        assert last_key(course) not in course.output + json.dumps(course.report)
    assert [len(key) for key in keys] == [64, 64]


def test_a_bad_secret_is_refused_and_not_shown(course, monkeypatch):
    monkeypatch.setenv("LAB_SECRET", "hunter2")
    assert course.run() == 2
    assert "64 hexadecimal digits" in course.output and "hunter2" not in course.output


def test_a_course_keeps_its_secret_for_appeals_and_from_students(course):
    cohort = Class(course)
    cohort.hand_in(ann="", bob="// FAILS large sum/sum.cu")
    cohort.grade()
    secret = (cohort.out / "history/secret").read_text().strip()
    keys = {call["student"]: call["LAB_SECRET"] for call in course.calls("group")}
    assert len({secret, keys["ann"], keys["bob"]}) == 3
    for path in (path for path in cohort.out.rglob("*") if path.is_file()):
        text, folder = path.read_text(errors="replace"), path.relative_to(cohort.out).parts[0]
        assert secret not in text or path.name == "secret"
        assert keys["bob"] not in text or folder in ("results", "history")

    course.grade("--replay", cohort.out / "results/ann/sum.json")
    assert last_key(course) == keys["ann"]
    cohort.grade("--seed", "9", "--student", "bob")
    assert last_key(course) == keys["bob"]


def launched(**kernels):
    return {"-n 9": kernels}


@pytest.mark.parametrize(
    ("on_card", "said"),
    [
        (launched(), "none on the card"),
        (launched(scan=16384, other=32), "other, which the emulator never did"),
        (launched(scan=16384, last=64), "last with 64 threads"),
        (launched(scan=16384 * 65), "never with more than 16384"),
        (launched(scan=132 * 2048, last=1), None),  # A grid that fills the card.
        (launched(tail=512), None),  # Checked in another case.
        ({"-n 40M": {"other": 1}}, None),  # No case of the emulator's.
    ],
)
def test_launches_unlike_the_emulators(on_card, said):
    emulated = {"small": launched(scan=16384, last=1), "large": {"-n 99": {"tail": 256}}}
    hold = unlike_launches(on_card, emulated)
    assert said in hold.message if said else hold is None


def side(ms, outside_ms):
    return {"status": "ok", "ms": [ms] * 3, "outside_ms": outside_ms, "l2_bytes": 50_000_000}


@pytest.mark.parametrize(
    ("student", "floor_bytes", "said"),
    [
        (side(0.12, [0.2, 0.21, 9.0]), 320e6, None),  # One late answer is the machine's.
        (side(0.02, [0.1] * 3), 320e6, "memory cannot move"),
        (side(0.02, [0.1] * 3), 80e6, None),  # It fits in the cache.
        (side(0.5, [0.58, 3.0, 3.0]), 320e6, "the judge's 3 ms"),
        (side(100, [103] * 3), 320e6, None),
    ],
)
def test_times_that_cannot_be_true(student, floor_bytes, said):
    line = {"case": "-n 40M", "floor_bytes": floor_bytes, "sides": [student, side(1, [1.08] * 3)]}
    hold = impossible_time(line, 3350)
    assert said in hold.message if said else hold is None


def test_a_hold_gives_no_points_yet_and_tells_staff_why(course):
    emulated, on_card = ({"small": {"launches": launched(add=n)}} for n in (1, 64))
    course.given(gpu=True, emu_groups=emulated, gpu_groups=on_card)
    result = course.grade()
    assert (result["status"], result["points"]) == ("unchecked", None)
    assert "held for staff" in course.output
    assert "sum/sum.cu:1: error: held: " in course.output

    cohort = Class(course)
    cohort.hand_in(ann="")
    assert cohort.grade() == {"ann": ""}
    assert "the card ran add with 64 threads" in (cohort.out / "attention.txt").read_text()


WRONG = {"answers_right": False, "findings": [{"kind": "wrong-answer", "message": "out[3] is 7"}]}
CRASH = {"answers_right": False, "findings": [{"kind": "crash", "message": "a bad address"}]}


def test_an_answer_that_only_the_optimised_build_gets_wrong_on_a_card_is_held(course):
    course.given(gpu=True, gpu_groups={"small": WRONG}, unoptimised={})
    result = course.grade()
    assert (result["status"], result["points"]) == ("unchecked", None)
    assert (result["groups"][0]["status"], result["groups"][0]["points"]) == ("unchecked", None)
    said = {finding["kind"]: finding for finding in result["findings"]}
    assert "the assembler's" in said["held"]["message"]
    assert said["wrong-answer"]["severity"] == "warning"


@pytest.mark.parametrize(
    "scenario",
    [
        {"gpu_groups": {"small": WRONG}},
        {"gpu_groups": {"small": WRONG}, "unoptimised": {}, "without large cases": {}},
        {"gpu_groups": {"small": CRASH}, "unoptimised": {}},
        {"emu_groups": {"small": WRONG}, "unoptimised": {}},
    ],
    ids=["in both builds", "in a large case", "a crash", "on the emulator"],
)
def test_any_other_wrong_answer_fails(course, scenario):
    course.given(gpu=True, **scenario)
    result = course.grade()
    assert (result["status"], result["groups"][0]["points"]) == ("fail", 0)


def test_the_runs_that_blame_the_optimiser_hide_no_launch_of_a_large_case(course):
    emulated, on_card = ({"launches": launched(add=n)} for n in (1, 64))
    scenario = {"without large cases": WRONG, "unoptimised": {}}
    course.given(
        gpu=True, emu_groups={"small": emulated}, gpu_groups={"small": WRONG | on_card}, **scenario
    )
    said = " ".join(finding["message"] for finding in course.grade()["findings"])
    assert "the assembler's" in said and "the card ran add with 64 threads" in said
