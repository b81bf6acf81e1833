"""A folder that the first release wrote opens whole.

stored/format1_class.zip has what that release made of the fake workbook, less the pages: `grades`
after `--class week --roster roster.csv --rubric mine.toml --seed 7`, with marks, an override, a
penalty and a settled upload; and `wiped`, a copy into which `next` was then graded `--only mean`.
"""

import json
import zipfile
from pathlib import Path

import pytest
from fake_term import read_csv
from fake_workbook import add_mean

FLAGS = ["--roster", "../roster.csv", "--rubric", "../mine.toml", "--seed", "7"]


@pytest.fixture
def old(term):
    add_mean(term.course.root)
    with zipfile.ZipFile(Path(__file__).with_name("stored") / "format1_class.zip") as archive:
        archive.extractall(term.home)
    term.out = term.home / "grades"
    return term


def tables(out):
    canvas = [row for row in read_csv(out / "canvas.csv") if row["CUDA workbook"]]
    return read_csv(out / "gradebook.csv"), canvas, read_csv(out / "moodle.csv")


@pytest.mark.parametrize("flags", [[], ["../week"], ["../week", *FLAGS]])
def test_it_opens_with_its_marks_overrides_and_penalties(old, flags):
    before, marks = tables(old.out), (old.out / "marks.csv").read_bytes()
    for _ in range(2):
        old.run(*flags)
        assert tables(old.out) == before
    assert old.cells("sum", "writeup", "adjustment", "total", "late") == {
        "001": "8 12 - 22 no",
        "002": "2 10 -1.5 12.5 yes",
        "003": "8 11 - 21 no",
        "004": "8 11 - 21 no",
        "005": "0 0 - 0 no",
        "006": "6.5 9 - 17.5 no",
        "007": "8 5 - 15 no",
        "008": "- - - - no",
        "009": "- - - - no",
    }
    assert (old.out / "marks.csv").read_bytes() == marks
    assert read_csv(old.out / "changes.csv") == []
    assert bool(old.newly_checked()) == bool(flags)
    assert json.loads(old.text("results/ann-one-11/sum.json"))["seed"] == 7
    assert old.text("submissions/ann-one-11/writeup.md") == "By An.\n"
    assert "Well done" in old.text("feedback/001.html")
    kinds = [line.split(": ")[1][:18] for line in old.text("attention.txt").splitlines()]
    asked = [] if "--roster" in flags else ["give --roster once"]
    assert kinds == ["refused", "ambiguous", *asked, "008, 009"]


def test_a_later_download_goes_into_it(old):
    old.run("../next", "--only", "mean")
    totals = old.cells("total")
    assert [totals[one] for one in ("001", "002", "004", "006")] == ["22", "12.5", "21", "17.5"]
    assert old.text("uploads/ann-one-11/2/mean/mean.cu").endswith("// Again.\n")


def test_what_a_later_download_had_wiped_comes_back(old):
    old.out = old.home / "wiped"
    assert old.cells("sum")["001"] == "-"
    old.run()
    totals = old.cells("total")
    assert [totals[one] for one in ("001", "002", "004", "006")] == ["22", "12.5", "21", "17.5"]
    assert old.causes("001", "sum") == [
        " > 8: the upload in the first release's folder, kept as uploads/ann-one-11/2"
    ]


def test_a_rubric_that_it_did_not_keep_is_asked_for(old):
    path = old.out / "gradebook.csv"
    path.write_text(path.read_text().replace("Ann One,8,", "Ann One,7,"))
    assert "give it once more" in old.refusal()
    assert not (old.out / "record.json").exists()


def add_speed_lab(term):
    rubric = term.course.root / "grader/rubric.toml"
    entry = term.rubric.split("[exercises.peak]")[1]
    rubric.write_text(f'{rubric.read_text()}[exercises.peak]\nsection = "speed"{entry}')


def test_the_speed_labs_stay_out_of_an_older_course_until_they_are_named(old):
    own = ["../week", "--rubric", old.course.root / "grader/rubric.toml"]
    old.run(*own)
    before = tables(old.out)
    add_speed_lab(old)
    old.run(*own)
    assert tables(old.out) == before

    old.run("../week", "--assignment", "speed")
    old.run()
    assert old.cells("peak", "total_speed")["001"] == "0 0"


def test_a_new_course_has_the_speed_labs(old):
    add_speed_lab(old)
    old.out = old.home / "new"
    old.run("../week")
    assert set(old.cells("peak").values()) >= {"0"}
