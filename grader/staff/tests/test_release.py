"""A release works away from this checkout, and holds no answer in any file or commit."""

import io
import os
import shutil
import subprocess

import pytest
from release.answers import Answers
from release.git import git
from release.pages import for_students
from release.repositories import Repository, publish, refuse_to_withdraw
from release.tree import copy_student_tree, refuse_unfit, writeup_warning
from solution_files import ROOT, SOLUTIONS

from workbook.errors import InputError
from workbook.layout import open_workbook

WORKBOOK = open_workbook(ROOT)
ALL = list(WORKBOOK.rubric.exercises.values())
ANSWERS = {name: SOLUTIONS / name for exercise in ALL for name in exercise.files}


def run(directory, *command, status=0):
    """As in a fresh shell: nothing of the make that runs these tests reaches the command."""
    inherited = ("BUILD", "MAKEFLAGS", "MAKELEVEL", "OUT", "ONLY", "PYTHONPATH")
    environment = {k: v for k, v in os.environ.items() if k not in inherited} | {
        "LAB_DEVICE": "emu"
    }
    done = subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def every_blob(repository):
    """Reachable or not."""
    command = ["git", "-C", repository, "cat-file", "--batch-all-objects", "--batch"]
    objects = io.BytesIO(subprocess.check_output(command))
    for header in objects:
        name, kind, size = header.decode().split()
        content = objects.read(int(size) + 1)[:-1]
        if kind == "blob":
            yield name, content


def release(tree, out):
    student, staff = Repository(out / "student"), Repository(out / "staff")
    return publish(student, staff, tree, "Release", ANSWERS)


@pytest.fixture
def tree(tmp_path):
    copy_student_tree(WORKBOOK, ALL, tmp_path / "tree")
    return tmp_path / "tree"


def test_no_answer_or_staff_page_is_in_any_file_or_commit(tree, tmp_path):
    release(tree, tmp_path)
    (tree / "README.md").write_text("A mid-term fix.\n")
    release(tree, tmp_path)
    student = tmp_path / "student"

    assert Answers(WORKBOOK).found_in(every_blob(student)) == []
    paths = git(student, "log", "--all", "--name-only", "--format=").split()
    assert "scan/scan.cu" in paths
    for word in ["solutions/", "tests/", ".patch", "_tuned.cu", "teaching", "workbook/course/"]:
        assert not [path for path in paths if word in path]
    # The same search does find every reference where they are meant to be.
    assert len(Answers(WORKBOOK).found_in(every_blob(tmp_path / "staff"))) == len(ANSWERS)


def test_an_answer_pasted_into_a_page_is_found():
    lines = (SOLUTIONS / "scan/scan.cu").read_text().splitlines()
    start = next(at for at, line in enumerate(lines) if "first_half = " in line)
    page = "# Hints\n\n" + "\n".join(line.strip() for line in lines[start - 1 : start + 3])
    (found,) = Answers(WORKBOOK).found_in([("hints.md", page.encode())])
    assert found.startswith("hints.md:3 repeats solutions/scan/scan.cu:")


def test_the_staffs_branches_differ_by_exactly_the_answers(tree, tmp_path):
    release(tree, tmp_path)
    run(tmp_path, "git", "clone", "-q", "student", "clone")
    assert not release(tree, tmp_path)
    (tree / "handouts/scan.md").write_text("A mid-term fix.\n")
    git(tmp_path / "staff", "checkout", "-q", "solutions")
    assert release(tree, tmp_path)

    staff = tmp_path / "staff"
    assert git(staff, "diff", "--name-only", "main", "solutions").split() == sorted(ANSWERS)
    assert all((staff / name).read_text() == path.read_text() for name, path in ANSWERS.items())
    assert git(staff, "rev-parse", "main") == git(tmp_path / "student", "rev-parse", "main")
    run(tmp_path / "clone", "git", "pull", "-q", "--ff-only")
    assert (tmp_path / "clone/handouts/scan.md").read_text() == "A mid-term fix.\n"
    assert git(tmp_path / "clone", "rev-list", "--count", "main") == "2"


def test_the_instructors_own_work_is_never_lost(tree, tmp_path):
    release(tree, tmp_path)
    student = Repository(tmp_path / "student")
    (student.path / "README.md").write_text("Due on Friday.\n")
    with pytest.raises(InputError, match="not committed"):
        release(tree, tmp_path)

    student.run("commit", "-qam", "Set the date")
    (tree / "handouts/scan.md").write_text("A fix.\n")
    release(tree, tmp_path)
    assert (student.path / "README.md").read_text() == "Due on Friday.\n"
    assert (student.path / "handouts/scan.md").read_text() == "A fix.\n"

    before = student.tip("main")
    (tree / "README.md").write_text("Due on Monday.\n")
    with pytest.raises(InputError, match=r"conflict with this release in README\.md"):
        release(tree, tmp_path)
    assert student.tip("main") == before

    with pytest.raises(InputError, match="in the way"):
        Repository(tree)


@pytest.mark.parametrize("branch", ["main", "solutions"])
def test_a_release_never_undoes_a_commit_of_the_staff(branch, tree, tmp_path):
    release(tree, tmp_path)
    staff = Repository(tmp_path / "staff")
    staff.run("checkout", "-q", branch)
    (staff.path / "scan/scan.cu").write_text("// A better answer.\n")
    staff.run("commit", "-qam", "Improve the answer")
    with pytest.raises(InputError, match=f"{branch} in .* has commits of its own"):
        release(tree, tmp_path)
    assert (staff.path / "scan/scan.cu").read_text() == "// A better answer.\n"


def test_an_exercise_is_withdrawn_only_on_request(tree, tmp_path):
    release(tree, tmp_path)
    student = Repository(tmp_path / "student")
    before, names = student.tip("main"), [exercise.name for exercise in ALL]
    said = run(ROOT, "make", "release", f"OUT={tmp_path}", f"ONLY={','.join(names[1:])}", status=2)
    assert f"or say WITHDRAW={names[0]}\n" in said
    assert student.tip("main") == before
    assert student.released_exercises() == names
    refuse_to_withdraw(student, names)


def test_a_release_fills_the_clone_of_an_empty_repository(tree, tmp_path):
    git(tmp_path, "init", "-q", "--initial-branch=master", "student")
    release(tree, tmp_path)
    assert git(tmp_path / "student", "branch", "--show-current") == "main"
    assert (tmp_path / "student/scan/scan.cu").exists()


def test_clean_removes_links_and_leaves_the_students_files(tree, tmp_path):
    mine = [tree / "cudaNotes.txt", tmp_path / "elsewhere/scan/notes.txt"]
    for path in mine:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    (tree / "cudaScan").symlink_to(".build/student/scan/cudaScan")
    (tree / ".build").mkdir()
    assert "remove it yourself" in run(tree, "make", "clean", f"BUILD={tmp_path}/elsewhere")
    run(tree, "env", "BUILD=x86_64-conda-linux-gnu", "make", "clean")
    assert all(path.exists() for path in mine)
    assert not (tree / "cudaScan").is_symlink() and not (tree / ".build").exists()


def test_a_solved_stub_or_a_missing_prerequisite_is_refused(tree):
    with pytest.raises(InputError, match=r"find_repeats calls scan/scan\.cu"):
        refuse_unfit(WORKBOOK, WORKBOOK.rubric.select(["find_repeats"]))
    shutil.copy(SOLUTIONS / "scan/scan.cu", tree / "scan")
    with pytest.raises(InputError, match=r"scan/scan\.cu is not the stub"):
        refuse_unfit(open_workbook(tree), ALL)


def test_the_writeup_is_queried_only_for_an_exercise_that_it_asks_about():
    assert writeup_warning(WORKBOOK, WORKBOOK.rubric.select(["saxpy", "render"])) == ""
    assert "about saxpy and render," in writeup_warning(WORKBOOK, WORKBOOK.rubric.select(["scan"]))


def test_pages_lose_staff_blocks_and_dead_links(tmp_path):
    (tmp_path / "a.md").touch()
    page = (
        "See [a](a.md#x), [b](b.md) and [c](https://example.org).\n"
        "<!-- staff -->\nSecret.\n<!-- /staff -->\n"
        "| [a](a.md) | kept |\n| [b](b.md) | gone |\n```\nx[i](y)\n```\n"
    )
    assert for_students(page, tmp_path) == (
        "See [a](a.md#x), b and [c](https://example.org).\n"
        "| [a](a.md) | kept |\n```\nx[i](y)\n```\n"
    )
