"""`make new` gives an exercise that works at once."""

import json
import os
import subprocess

import pytest
from checkout_copy import copy_checkout
from new_exercise.__main__ import create
from release.git import git
from test_stubs import in_step

from emu.tests.fixed_directory import fixed_directory
from workbook.errors import InputError


def with_new_exercise(directory):
    """A copy of this checkout, after `make new`."""
    top = copy_checkout(directory)
    run(top, "make", "new", "DIR=saxpy/mirror/")
    return top


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    return with_new_exercise(tmp_path_factory.mktemp("checkout"))


@pytest.fixture
def top_to_build_in():
    with fixed_directory("tests/new_exercise") as directory:
        yield with_new_exercise(directory)


def run(top, *command, status=0):
    inherited = {
        k: v for k, v in os.environ.items() if k not in ("BUILD", "MAKEFLAGS", "MAKELEVEL")
    }
    ran = subprocess.run(
        command, cwd=top, env=inherited | {"LAB_DEVICE": "emu"}, capture_output=True, text=True
    )
    assert ran.returncode == status, ran.stdout + ran.stderr
    return ran.stdout + ran.stderr


def graded(top, *flags):
    run(top, "grader/run_all.py", "--only", "mirror", "--json", ".build/graded.json", *flags)
    return json.loads((top / ".build/graded.json").read_text())["exercises"]["mirror"]


def test_it_is_a_page_of_code(top):
    c_files = [*top.glob("saxpy/mirror/*.[ch]")]
    assert len(c_files) == 3
    assert sum(len(path.read_text().splitlines()) for path in c_files) <= 120
    stub, reference = (top / tree / "saxpy/mirror/mirror.cu" for tree in (".", "solutions"))
    assert in_step(stub.read_text(), reference.read_text())


def test_the_stub_earns_nothing_the_solution_passes_and_a_release_takes_it(
    top_to_build_in, tmp_path
):
    top = top_to_build_in
    stub = graded(top)
    assert (stub["status"], stub["points"]) == ("todo", 0)
    assert "warning" not in run(top, "make", "mirror")
    said = run(top / "saxpy/mirror", "./cudaMirror", "-r", "2", "-c", "3", status=1)
    assert "mirror of 2 x 3: row 0, column 0 is unwritten" in said and "TODO(1)" in said

    solution = graded(top, "--submission", "solutions")
    assert (solution["status"], solution["points"], solution["findings"]) == ("pass", 6, [])

    run(top, "make", "release", f"OUT={tmp_path}", "ONLY=mirror", "ARCHITECTURES=75")
    released = set(git(tmp_path / "student", "ls-files").split("\n"))
    assert {
        "saxpy/mirror/problem.c",
        "handouts/mirror.md",
        "grader/references/cudaMirror",
    } <= released
    assert not [name for name in released if name.startswith(("solutions/", "grader/staff/"))]


@pytest.mark.parametrize(
    ("directory", "cause"),
    [
        ("", "say where"),
        ("saxpy/mirror", "there already"),
        ("scan/mirror", "has a meaning already"),
        ("scan/check", "has a meaning already"),
        ("scan/My lab", "cannot name an exercise"),
        ("scan/primer", "handouts/primer.md is there already"),
        ("scan/total", "the gradebook's own columns"),
        ("../outside", "goes at the top"),
        ("common/lab", "goes at the top"),
        ("saxpy/mirror/deeper", "goes at the top"),
    ],
)
def test_a_bad_place_is_refused_and_nothing_is_written(top, directory, cause):
    before = git(top, "status", "--porcelain"), (top / "grader/rubric.toml").read_text()
    with pytest.raises(InputError, match=cause):
        create(top, directory)
    assert (git(top, "status", "--porcelain"), (top / "grader/rubric.toml").read_text()) == before
