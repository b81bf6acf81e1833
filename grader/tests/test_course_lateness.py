"""Assignments and the late policy: the rubric's keys, the days, and what staff enter."""

import json
import tomllib
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from fake_term import work
from fake_workbook import ROOT, STUB

from workbook.course.cohort import Arrival
from workbook.course.lateness import Clock, Lateness
from workbook.course.times import parse_time
from workbook.errors import InputError
from workbook.rubric import Assignment, LatePolicy, parse_rubric

REAL = (ROOT / "grader/rubric.toml").read_text()
CLOCK = Clock(
    LatePolicy(grace_minutes=10, per_day=0.1, cap=0.25, free_days=3), ZoneInfo("Europe/Berlin")
)
POLICY = '[late]\ntimezone = "UTC"\nper_day = 0.25\n[assignments.a]\nexercises = ["sum", "mean"]\n'


def rubric_with(text):
    document = json.loads(json.dumps(tomllib.loads(REAL + text), default=str))
    return parse_rubric(document, "rubric.toml")


def moment(text):
    return text and datetime.fromisoformat(text)


@pytest.mark.parametrize(
    ("due", "arrival", "own_due", "days"),
    [
        ("2021-10-01T23:59", Arrival("2021-10-02T00:09:59"), None, 0),
        ("2021-10-01T23:59", Arrival("2021-10-02T00:10"), None, 1),
        ("2021-10-01T23:59", Arrival("2021-10-01T22:10+00:00"), None, 1),
        ("2021-10-01T23:59-07:00", Arrival("2021-10-02T08:00"), None, 0),
        ("2021-10-01T23:59", Arrival("2021-10-03T00:09"), None, 1),
        ("2021-10-01T23:59", Arrival("2021-10-03T00:10"), None, 2),
        ("2021-10-30T23:59", Arrival("2021-10-31T23:59"), None, 1),  # A day of 25 hours.
        ("2021-03-27T23:59", Arrival("2021-03-29T00:30"), None, 2),  # And one of 23.
        ("2021-10-01T23:59", Arrival("2021-10-04T12:00"), "2021-10-03T23:59", 1),
        ("2021-10-01T23:59", Arrival("2021-10-04T12:00", False, 0, "2021-10-05T12:00"), None, 0),
        ("2021-10-01T23:59", Arrival(late=True), None, 1),
        ("2021-10-01T23:59", Arrival(late=True), "2021-10-03T23:59", 0),
        ("2021-10-01T23:59", Arrival(late=True, late_minutes=4320), "2021-10-03T23:59", 1),
        (None, Arrival(late=True, late_minutes=10), None, 0),
        (None, Arrival("2021-10-04T12:00", True, 1500), None, 2),
        (None, Arrival("2021-10-04T12:00"), None, 0),
    ],
)
def test_days_late(due, arrival, own_due, days):
    assignment = Assignment("a", "A", ("sum",), due=moment(due))
    assert CLOCK.lateness(assignment, [arrival], moment(own_due), None).days == days


def test_free_days_go_first_to_the_first_and_not_to_an_upload_with_no_work():
    charged = CLOCK.charge([Lateness(2, is_idle=True), Lateness(2), Lateness(2), Lateness(9)])
    assert [(one.free_days, one.share) for one in charged[1:]] == [(2, 0), (1, 0.1), (0, 0.25)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2021-10-05", "2021-10-05T23:59:00"),
        ("2021-10-05 17:00", "2021-10-05T17:00:00"),
        ("2021-10-05 17:00:00 -0400", "2021-10-05T17:00:00-04:00"),
        ("2021/10/5 17:00", "2021-10-05T17:00:00"),
        ("10/5/2021 5:00 PM", "2021-10-05T17:00:00"),
        ("05/10/21", "2021-10-05T23:59:00"),
        ("5.10.2021 17:00", "2021-10-05T17:00:00"),
        ("44474", "2021-10-05T23:59:00"),
        ("44474,7083333333", "2021-10-05T17:00:00"),
        ("5 Oct 2021", "2021-10-05T23:59:00"),
        ("Oct 5, 2021 12am", "2021-10-05T00:00:00"),
    ],
)
def test_times_as_people_type_them(text, expected):
    assert parse_time(text, datetime(2021, 10, 1)).isoformat() == expected


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("10/11/2021", "could be 2021-10-11T23:59 or 2021-11-10T23:59"),
        ("2021-13-01", "is not a time"),
        ("2021-02-30", "is not a time"),
        ("12", "is not a time"),
        ("Friday", "is not a time"),
    ],
)
def test_a_time_that_is_unclear_is_refused(text, problem):
    with pytest.raises(ValueError, match=problem):
        parse_time(text, datetime(2021, 10, 1))


def test_assignments_take_their_exercises_shares_of_the_write_up():
    assert [(a.title, a.writeup_points) for a in rubric_with("").assignments.values()] == [
        ("CUDA workbook: core", 13),
        ("CUDA workbook: labs", 0),
        ("CUDA workbook: speed", 0),
    ]
    text = (
        '[assignments.a]\nexercises = ["saxpy"]\n[assignments.b]\nexercises = ["scan"]\nwriteup = 2'
    )
    points = {name: a.writeup_points for name, a in rubric_with(text).assignments.items()}
    assert points == {"a": 4, "b": 2, "core": 9, "labs": 0, "speed": 0}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ('[assignments.a]\nexercises = ["sacn"]', "names 'sacn': did you mean scan"),
        ('[assignments.a]\nexercises = ["scan", "scan"]', "is in a already"),
        ("[assignments.a]\nexercises = []", "must name an exercise"),
        ('[assignments.Core]\nexercises = ["scan"]', "has the name of a section"),
        ('[assignments.a]\nexercises = ["scan"]\ndue = 2021-10-01T23:59:00', "is in no time zone"),
        ('[assignments.a]\nexercises = ["scan"]\ndue = "1/10/2021"', "must be a time such as"),
        ("[late]\nper_day = 10", "late.per_day must be from 0 to 1"),
        ("[late]\nfree_day = 1", "did you mean free_days"),
    ],
)
def test_a_bad_term_is_refused_by_its_key(text, problem):
    with pytest.raises(InputError, match=problem):
        rubric_with(text)


def test_a_release_of_some_exercises_has_only_their_assignments(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "grader/staff")
    from release.tree import _rubric_of

    text = '\n[assignments.a]\nexercises = ["saxpy"]\n\n[assignments.b]\nexercises = ["scan"]\n'
    cut = _rubric_of(REAL + text, rubric_with(text).select(["saxpy"]))
    assert list(parse_rubric(tomllib.loads(cut), "rubric.toml").assignments) == ["a"]


def test_an_unknown_time_zone_is_refused_before_anything_is_made(term):
    rubric = term.file("mine.toml", term.rubric + '[late]\ntimezone = "Europe/Berlim"\n')
    assert "did you mean Europe/Berlin?" in term.refusal(
        term.download("a.zip", {"ann": work("sum")}), "--rubric", rubric
    )
    assert not term.out.exists()


def test_with_no_times_the_platforms_mark_is_one_day_until_staff_enter_the_time(term):
    rubric = term.file("mine.toml", f"{term.rubric}{POLICY}due = 2021-10-01\n")
    uploads = {"ann_LATE_1_5_": work("sum"), "bo_LATE_2_6_": work("sum"), "cy_3_7_": work("sum")}
    term.run(term.download("a.zip", uploads), "--rubric", rubric)
    assert term.cells("late_days_a", "penalty_a", "total") == {
        "1": "1 -1 3",
        "2": "1 -1 3",
        "3": "- - 4",
    }
    assert "a: the download has no times, so those that it marks late" in term.text("attention.txt")
    term.file("the grades/marks.csv", "id,submitted_a,due_a\n1,2021-10-03 09:00,\n2,,2021-10-08\n")
    term.run()
    assert term.cells("total") == {"1": "2", "2": "4", "3": "4"}


def test_an_absence_is_no_zero_until_the_students_own_due_date(term):
    rubric = term.file("mine.toml", f"{term.rubric}{POLICY}due = 2021-10-01\n")
    term.file("the grades/marks.csv", "id,due_a\nbo,2999-01-01\ncy,2021-10-08\n")
    flags = ["--rubric", rubric, "--roster", term.file("r.csv", "id\nann\nbo\ncy\n")]
    term.run(term.download("a.zip", {"ann": {"sum.cu": STUB}}), *flags)
    assert term.cells("total", "status") == {
        "ann": "0 graded",
        "bo": "- not due",
        "cy": "0 missing",
    }
    assert "so these are taken as on time" not in term.text("attention.txt")


def test_shares_and_excusals_in_the_marks(term):
    uploads = {name: work("sum", wrong=True) | work("mean") for name in ("ann", "bo", "cy", "di")}
    marks = "id;sum;adjustment\nann;;\u221210,00 %\nbo;-50%;\ncy;Excused;\ndi;;EX\n"
    term.file("the grades/marks.csv", marks)
    for flags in ([term.download("a.zip", uploads), "--only", "sum,mean"], []):
        term.run(*flags)
        assert term.cells("sum", "total", "out_of", "status") == {
            "ann": "1 2.7 6 graded",
            "bo": "0.5 2.5 6 graded",
            "cy": "excused 2 2 graded",
            "di": "excused excused 0 excused",
        }
    exported = term.cells("CUDA workbook", file="canvas.csv", by="SIS User ID")
    assert exported == {"": "6", "ann": "2.7", "bo": "2.5", "cy": "6", "di": "EX"}
    for cell, problem in (("10%", "could be given or taken"), ("-101%", "must be from -100%")):
        term.file("the grades/marks.csv", f"id,adjustment\nann,{cell}\n")
        assert problem in term.refusal()


def test_marks_are_never_dropped_when_the_assignments_change(term):
    term.file("the grades/marks.csv", "id,writeup,adjustment\nann,9,-1\n")
    term.run(term.download("a.zip", {"ann": {"sum.cu": STUB}}))
    rubric = term.file("mine.toml", f"{term.rubric}{POLICY}")
    term.run("--rubric", rubric)
    assert term.cells("total_writeup") == {"ann": "9"}
    rubric.write_text(f"{term.rubric}{POLICY}writeup = 10\n")
    assert (
        "writeup has entries, and the rubric has no such column: move them to writeup_a"
        in term.refusal()
    )


def test_a_comment_goes_to_its_own_assignment_and_staffs_own_columns_are_kept(term):
    rubric = term.file("mine.toml", f'{term.rubric}{POLICY}[assignments.b]\nexercises = ["peak"]\n')
    term.file("the grades/marks.csv", "id,comment_a,writeup_notes\nann,Neat.,see me\n")
    download = term.download("a.zip", {"ann": {"sum.cu": STUB}})
    term.run(download, "--rubric", rubric, "--assignment", "a,b")
    files = ("imports/moodle-a.csv", "imports/moodle-b.csv", "feedback/ann.html")
    assert ["Neat." in term.text(name) for name in files] == [True, False, True]
    assert "'writeup_notes' is kept, but not counted" in term.text("attention.txt")
