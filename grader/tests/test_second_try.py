"""One bug is charged once: `mean` calls `sum`, and is tried again over the reference's."""

import json

import pytest
from fake_workbook import ATTEMPT, MEAN, add_mean, write_tree

BROKEN = ATTEMPT + "// FAILS large ../sum/sum.cu\n"


@pytest.fixture
def grade_mean(course, tmp_path):
    add_mean(course.root)

    def grade(files):
        tree = write_tree(tmp_path / "s", {"mean/mean.cu": MEAN} | files)
        assert course.run("--submission", tree, "--only", "mean", "--json", "out.json") == 0
        return json.loads((course.root / "out.json").read_text())["exercises"]["mean"]

    return grade


@pytest.mark.parametrize("files", [{"sum/sum.cu": BROKEN}, {"sum/sum.cu": "#error no"}, {}])
def test_a_broken_or_missing_part_is_supplied_and_the_result_says_so(course, grade_mean, files):
    result = grade_mean(files)
    assert (result["status"], result["points"]) == ("pass", 2)
    assert result["evidence"]["supplied"] == ["sum/sum.cu"]
    assert "mean was graded over a supplied one" in course.output


def test_host_work_that_adds_up_inside_a_sound_part_is_not_charged_to_its_caller(grade_mean):
    own = ATTEMPT + "// REFUSED large ../sum/sum.cu\n"
    result = grade_mean({"sum/sum.cu": own, "mean/mean.cu": MEAN + "// OFTEN\n"})
    assert (result["points"], result["evidence"]["supplied"]) == (2, ["sum/sum.cu"])


def test_a_fault_of_its_own_gets_no_second_try(grade_mean):
    own = {"mean/mean.cu": MEAN + "// FAILS large mean.cu\n", "sum/sum.cu": ATTEMPT + "int a;\n"}
    result = grade_mean(own)
    assert (result["points"], result["evidence"]["supplied"]) == (1, [])


def test_a_finding_inside_the_supplied_file_shows_nothing_of_it(grade_mean):
    result = grade_mean({"mean/mean.cu": MEAN + "// FAILS small ../sum/sum.cu\n"})
    finding = result["findings"][0]
    assert (result["points"], finding["file"], finding["line"]) == (1, "mean/mean.cu", 0)
    assert finding["message"] == "inside the supplied sum/sum.cu: it is wrong"
    assert "its code" not in json.dumps(result)


def test_the_supplied_file_is_not_there_while_the_students_is_compiled(course, grade_mean):
    write_tree(course.root, {"solutions/sum/sum.cu": "#ifdef PEEK\n#error the answer\n#endif"})
    result = grade_mean({"mean/mean.cu": '#define PEEK\n#include "../sum/sum.cu"\n'})
    assert (result["points"], result["evidence"]["supplied"]) == (0, ["sum/sum.cu"])
    assert "the answer" not in json.dumps(result)


def test_a_checkout_without_solutions_has_nothing_to_supply(course, grade_mean):
    (course.root / "solutions/sum/sum.cu").unlink()
    assert grade_mean({"sum/sum.cu": BROKEN})["points"] == 1
