"""Which commands need the libraries, and how they come by them."""

import json
import shutil
import subprocess
import sys

import pytest
from fake_workbook import ROOT, RUBRIC, write_tree

# Stands in for set-up. The environment that it makes is the one that runs these tests.
SETUP = f"""
import pathlib, sys
root = pathlib.Path(__file__).parents[2]
(root / "fetched").write_text(" ".join(sys.argv[1:]))
(root / ".deps").mkdir()
(root / ".deps/venv").symlink_to({sys.prefix!r})
"""


@pytest.fixture
def bare(course):
    """Runs a script of the workbook's own copy of the grader, under a Python with no library."""
    ignored = shutil.ignore_patterns("tests", "rubric.toml")
    shutil.copytree(ROOT / "grader", course.root / "grader", ignore=ignored, dirs_exist_ok=True)
    (course.root / "sum/checker.py").symlink_to("../grader/checker.py")

    def run(*words):
        command = [sys._base_executable, "-S", *words]
        done = subprocess.run(command, cwd=course.root, capture_output=True, text=True, timeout=120)
        return done.returncode, done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    "command", ["run_all.py --check", "tutor.py status", "tutor.py hint", "submit.py"]
)
def test_checking_and_its_tools_need_no_library(course, bare, command):
    write_tree(course.root, {"common/setup/__main__.py": SETUP})
    status, output = bare(*f"grader/{command}".split())
    assert status == 0, output
    assert "sum" in output
    assert not (course.root / "fetched").exists()


def test_a_damaged_rubric_is_refused_even_with_no_validator(course, bare):
    write_tree(course.root, {"grader/rubric.toml": RUBRIC.replace("correctness", "corectness")})
    status, output = bare("grader/run_all.py", "--check")
    assert status == 2
    assert "rubric.toml is malformed (KeyError('correctness'))" in output


def test_no_points_are_given_by_a_rubric_that_was_not_validated(bare):
    status, output = bare("grader/run_all.py")
    assert status == 1
    assert "this needs fastjsonschema, jinja2, PIL" in output


def test_the_checker_fetches_them_once_and_starts_again(course, bare):
    write_tree(course.root, {"common/setup/__main__.py": SETUP})
    assert bare("sum/checker.py", "--json", "out.json")[0] == 0
    assert json.loads((course.root / "out.json").read_text())["exercises"]["sum"]["points"] == 4
    assert (course.root / "fetched").read_text() == "install libraries --fetch=libraries"
    (course.root / "fetched").unlink()
    assert bare("grader/tutor.py", "report")[0] == 0
    assert "1 of 1" in (course.root / ".build/report.html").read_text()
    assert not (course.root / "fetched").exists()
