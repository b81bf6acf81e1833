"""`make update` takes the staff's release into any kind of copy, and loses no work.

The releases are made by the real code, from a workbook of a few files.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from release.git import git
from release.repositories import Repository, students_commit
from solution_files import ROOT

from emu.tests.in_process import run_main
from update import cli
from update.record import RECORD_FILE, write_record

GRADED, HEADER, PAGE = "sum/sum.cu", "sum/sum.h", "handouts/sum.md"
STUB = """\
// Adds n numbrs.
#include "sum.h"

int sum(int n)
{
    // TODO(1): Add thm.
    return 0;
}
"""
WORK = STUB.replace("    // TODO(1): Add thm.\n    return 0;", "    return n;")
FILES = {
    "Makefile": "ROOT := $(CURDIR)\nall:\ninclude common/make/update.mk\n",
    "grader/rubric.toml": "",
    "common/old/gone.c": "int gone;\n",
    GRADED: STUB,
    HEADER: "int sum(int n);\n",
    PAGE: "# Sum\n",
}
KINDS = ["clone", "fork", "template", "tarball", "tarball from git", "tarball in git"]
IDENTITY = ["-c", "user.name=Student", "-c", "user.email=student@example.invalid"]
each_kind = pytest.mark.parametrize("kind", KINDS)


def fix_title(text):
    return text.replace("numbrs", "numbers")


def write(top, files):
    for name, text in files.items():
        (top / name).parent.mkdir(parents=True, exist_ok=True)
        if text is None:
            (top / name).unlink()
        else:
            (top / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def contents(top):
    paths = (p for p in top.rglob("*") if not {".git", ".updates"} & set(p.parts))
    return {str(path.relative_to(top)): path.read_bytes() for path in paths if path.is_file()}


def commit(top):
    git(top, "add", "--all")
    git(top, *IDENTITY, "commit", "-qm", "Work")


class Course:
    def __init__(self, home, like=None):
        self.home, self.tree, self.url = home, home / "cuda-workbook", home / "out/student"
        self.tarball, self.upstream = home / "cuda-workbook.tar.gz", ""
        if like:
            shutil.copytree(like.home, home, dirs_exist_ok=True)
            return
        write(self.tree, FILES)
        git(self.tree, "init", "-q", self.url)
        git(self.url, "config", "user.name", "Instructor")
        git(self.url, "config", "user.email", "instructor@example.invalid")
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "common/update", self.tree / "common/update", ignore=ignored)
        for name in ("common/make/update.mk", "common/setup/find_python.sh"):
            write(self.tree, {name: (ROOT / name).read_text()})

    def release(self, files=None, has_record=True):
        write(self.tree, files or {})
        if has_record:
            write_record(self.tree, [GRADED, "mean/mean.cu"], self.upstream)
        students = Repository(self.url)  # No update reads the staff's.
        students.create()
        tip = students_commit(students, students.tip("main"), self.tree, "Release")
        students.advance("main", tip)
        with tarfile.open(self.tarball, "w:gz", compresslevel=1) as tarball:
            tarball.add(self.tree, "cuda-workbook")

    def student(self, kind):
        top, own = self.home / "mine/cuda-workbook", self.home / "own.git"
        if kind in ("clone", "fork"):
            git(self.home, "clone", "-q", self.url, top)
        else:
            shutil.unpack_archive(self.tarball, top.parent)
        if kind in ("template", "tarball in git"):
            git(top, "init", "-q", "--initial-branch=main")
            commit(top)
        if kind in ("fork", "template"):
            git(self.home, "clone", "-q", "--bare", top, own)
            git(top, "config", "remote.origin.url", own)
        by_tarball = kind in ("tarball", "tarball in git")
        return Student(top, "" if kind == "clone" else self.tarball if by_tarball else self.url)


def said_by(done, status):
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


class Student:
    def __init__(self, top, source):
        self.top, self.source, self.has_git = top, source, (top / ".git").exists()

    @property
    def environment(self):
        """With none of this machine's settings for git, and so with no name."""
        path = f"{os.path.dirname(sys.executable)}:{os.defpath}"
        return {"PATH": path, "HOME": str(self.top.parent), "GIT_CONFIG_NOSYSTEM": "1"}

    def run(self, *command, status=0):
        options = {"cwd": self.top, "env": self.environment, "text": True}
        return said_by(subprocess.run(command, capture_output=True, **options), status)

    def make_update(self, source=None, status=0):
        source = self.source if source is None else source
        return self.run("make", "update", *([f"FROM={source}"] if source else []), status=status)

    def update(self, source=None):
        """What `make update` runs, but in this process."""
        words = ["update", "--workbook", self.top, "--", self.source if source is None else source]
        return said_by(run_main(cli.main, words, self.top, self.environment), 0)

    def read(self, name):
        return (self.top / name).read_bytes().decode()

    def saved(self, name):
        (path,) = self.top.glob(f".updates/*/{name}")
        return path.read_text()


@pytest.fixture(scope="module")
def released_once(tmp_path_factory):
    course = Course(tmp_path_factory.mktemp("course"))
    course.release()
    return course


@pytest.fixture
def course(tmp_path, released_once):
    return Course(tmp_path, like=released_once)


@each_kind
@pytest.mark.parametrize("is_committed", [False, True], ids=["uncommitted", "committed"])
def test_work_and_the_staffs_changes_are_merged(course, kind, is_committed):
    student = course.student(kind)
    mine = {GRADED: WORK, "notes.txt": "mine\n"}
    write(student.top, mine)
    if is_committed and student.has_git:
        commit(student.top)
    course.release({PAGE: "# Sum, first fix\n", "common/old/gone.c": None})
    course.release({GRADED: fix_title(STUB), PAGE: "# The sum\n", "mean/mean.cu": "// New.\n"})

    assert f"{GRADED} has your work and the staff's change" in student.update()

    merged = {GRADED: fix_title(WORK).encode(), "notes.txt": b"mine\n"}
    assert contents(student.top) == contents(course.tree) | merged
    assert not (student.top / "common/old").exists()
    assert student.saved(f"{GRADED}.yours") == WORK
    if student.has_git:
        status = "" if is_committed else f" M {GRADED}\n?? notes.txt"
        assert git(student.top, "status", "--porcelain") == status
    assert "Nothing is new" in student.update()

    course.release({PAGE: "# The sum, again\n"})
    student.make_update(None if student.source == course.tarball else "")
    assert contents(student.top) == contents(course.tree) | merged


@each_kind
def test_a_clash_in_a_graded_file_leaves_it_alone_and_is_told_once(course, kind):
    student = course.student(kind)
    write(student.top, {GRADED: WORK})
    if student.has_git:
        commit(student.top)
    course.release({GRADED: STUB.replace("thm", "them"), HEADER: "long sum(int n);\n"})

    said = student.update()

    assert f"{GRADED} is as you left it" in said and "+    // TODO(1): Add them." in said
    assert contents(student.top) == contents(course.tree) | {GRADED: WORK.encode()}
    assert student.saved(f"{GRADED}.staff") == STUB.replace("thm", "them")
    assert not student.has_git or not git(student.top, "status", "--porcelain")
    course.release({PAGE: "# The sum\n"})
    assert GRADED not in student.update()


@pytest.mark.parametrize("kind", ["clone", "tarball"])
def test_what_is_in_the_way_is_saved(course, kind):
    student = course.student(kind)
    mine = {HEADER: "char sum();\n", "new.md": "a\n", "dir": "b\n", "file/inner": "c\n"}
    write(student.top, mine | {"common/old/gone.c": "d\n", "mean/mean.cu": "e\n", PAGE: None})
    theirs = {HEADER: "long sum();\n", "new.md": "1\n", "dir/inner": "2\n", "file": "3\n"}
    course.release(theirs | {"common/old/gone.c": None, "mean/mean.cu": "4\n", PAGE: "5\n"})

    said = student.update()

    assert contents(student.top) == contents(course.tree) | {"mean/mean.cu": b"e\n"}
    names = [f"{HEADER}.yours", "new.md.yours", "dir", "file/inner", "common/old/gone.c.yours"]
    assert [student.saved(name) for name in names] == [*mine.values(), "d\n"]
    assert said.count(".updates/") == 6


def test_work_in_a_withdrawn_exercise_stays(course):
    student = course.student("clone")
    write(student.top, {GRADED: WORK})
    course.release({GRADED: None, HEADER: None})
    assert "Your work stays in it" in student.update()
    assert contents(student.top) == contents(course.tree) | {GRADED: WORK.encode()}


def test_staged_work_stays_staged(course):
    student = course.student("clone")
    write(student.top, {GRADED: WORK, HEADER: "char sum();\n"})
    git(student.top, "add", "--all")
    write(student.top, {GRADED: WORK + "// More.\n", HEADER: FILES[HEADER]})
    course.release({GRADED: fix_title(STUB), HEADER: "long sum();\n"})

    student.update()

    assert git(student.top, "rev-parse", "HEAD") == git(course.url, "rev-parse", "main")
    assert git(student.top, "show", f":{GRADED}") + "\n" == fix_title(WORK)
    assert student.read(GRADED) == fix_title(WORK) + "// More.\n"
    assert student.saved(f"{HEADER}.staged") == "char sum();\n"


@pytest.mark.parametrize("text", [STUB, WORK], ids=["stub", "work"])
@pytest.mark.parametrize(("mark", "line_end"), [("", "\r\n"), ("\ufeff", "\r\n"), ("\ufeff", "\n")])
def test_a_file_saved_on_windows_merges_and_stays_so(course, text, mark, line_end):
    student = course.student("tarball")
    write(student.top, {GRADED: mark + text.replace("\n", line_end)})
    write(student.top, {RECORD_FILE: mark + student.read(RECORD_FILE).replace("\n", line_end)})
    course.release({GRADED: fix_title(STUB)})
    assert RECORD_FILE not in student.update()
    assert student.read(GRADED) == mark + fix_title(text).replace("\n", line_end)


def test_a_graded_file_that_cannot_be_merged_is_left_alone(course):
    student = course.student("clone")
    write(student.top, {GRADED: WORK.encode("utf-16")})
    course.release({GRADED: fix_title(STUB)})
    student.update()
    assert (student.top / GRADED).read_bytes() == WORK.encode("utf-16")

    write(course.home, {"elsewhere.cu": WORK})
    (student.top / GRADED).unlink()
    (student.top / GRADED).symlink_to(course.home / "elsewhere.cu")
    course.release({GRADED: STUB})
    student.update()
    assert (student.top / GRADED).is_symlink() and student.read(GRADED) == WORK


@pytest.mark.parametrize("kind", ["clone", "template", "tarball from git"])
def test_the_instructors_own_commits_arrive(course, kind):
    student = course.student(kind)
    write(student.top, {GRADED: WORK})
    write(course.url, {PAGE: "Due on Friday.\n", GRADED: fix_title(STUB)})
    git(course.url, "commit", "-qam", "Set the date")
    student.update()
    assert (student.read(PAGE), student.read(GRADED)) == ("Due on Friday.\n", fix_title(WORK))


@pytest.mark.parametrize("kind", ["fork", "template", "tarball"])
def test_a_copy_asks_where_releases_come_from_unless_the_staff_have_said(tmp_path, kind):
    course = Course(tmp_path / "silent")
    course.release()
    student = course.student(kind)
    course.release({PAGE: "# The sum\n"})
    assert "make update FROM=" in student.make_update("", status=0 if kind == "fork" else 2)

    course = Course(tmp_path / "named")
    course.upstream = str(course.url)
    course.release()
    student = course.student(kind)
    course.release({PAGE: "# The sum\n"})
    student.update("")
    assert student.read(PAGE) == "# The sum\n"


def test_a_partners_work_in_a_fork_is_not_taken_for_the_staffs(course):
    student, partner = course.student("fork"), course.home / "partner"
    git(course.home, "clone", "-q", "own.git", partner)
    course.release({PAGE: "# The sum\n"})
    git(partner, "pull", "-q", "--ff-only", course.url)
    write(partner, {GRADED: WORK})
    commit(partner)
    git(partner, "push", "-q")
    student.update("")
    assert (student.read(PAGE), student.read(GRADED)) == ("# The sum\n", STUB)
    git(student.top, "pull", "-q", "--ff-only", "origin", "main")
    assert student.read(GRADED) == WORK


def test_a_course_that_starts_its_repository_afresh_still_reaches_students(course):
    student = course.student("clone")
    write(student.top, {GRADED: WORK})
    shutil.rmtree(course.home / "out")
    course.release({GRADED: fix_title(STUB), "common/old/gone.c": None})
    student.update()
    assert contents(student.top) == contents(course.tree) | {GRADED: fix_title(WORK).encode()}


@pytest.mark.parametrize("kind", ["clone", "template", "tarball from git", "tarball"])
def test_a_copy_from_before_there_was_make_update(tmp_path, kind):
    """The changelog's step."""
    course = Course(tmp_path)
    later = {name: text for name, text in contents(course.tree).items() if "update" in name}
    course.release(dict.fromkeys(later) | {"Makefile": "all:\n"}, has_record=False)
    course.release({HEADER: "long sum();\n"}, has_record=False)
    student = course.student(kind)
    write(student.top, {GRADED: WORK})
    before = contents(student.top)
    course.release({PAGE: "# The sum\n"}, has_record=False)
    course.release(later | {"Makefile": FILES["Makefile"], GRADED: fix_title(STUB)})
    command = ["python3", "-B", course.url / "common/update", student.source or course.url]
    if kind == "tarball":
        assert "copy your .cu files" in student.run(*command, status=1)
        assert contents(student.top) == before
    else:
        student.run(*command)
        assert contents(student.top) == contents(course.tree) | {GRADED: fix_title(WORK).encode()}
        assert "Nothing is new" in student.make_update("")


def killed_update(student, steps):
    """Its status. It runs in a copy of this process, which dies as it is about to take the last of
    so many steps that last."""

    def count(event, arguments):
        nonlocal steps
        is_git = event == "subprocess.Popen" and {"update-ref", "update-index"} & {*arguments[1]}
        is_removal = event == "os.remove" and os.path.exists(arguments[0])
        steps -= bool(is_git or is_removal or event == "os.rename")
        if steps == 0:
            os._exit(9)

    def main():
        sys.addaudithook(count)
        os._exit(cli.main())

    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    try:
        run_main(main, ["update", student.source], student.top, student.environment)
    finally:
        os._exit(1)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["template", "tarball"])
def test_an_update_killed_at_any_step_is_finished_by_the_next(course, kind):
    start = course.student(kind)
    write(start.top, {GRADED: WORK, HEADER: "char sum();\n"})
    # Between these two files, the program in common/update does not start.
    program = {"base.py": "from update.files import NEW\n", "files.py": "NEW = 1\n"}
    program = {f"common/update/{name}": line for name, line in program.items()}
    course.release(
        {name: (course.tree / name).read_text() + line for name, line in program.items()}
        | {GRADED: fix_title(STUB), HEADER: "long sum();\n", "common/old/gone.c": None}
    )
    warned = 0
    for step in range(1, 100):
        top = shutil.copytree(start.top, course.home / f"try{step}/top", symlinks=True)
        student = Student(top, start.source)
        if (status := killed_update(student, step)) == 0:
            break
        assert status == 9 and student.read(GRADED) in (WORK, fix_title(WORK))
        is_marked = "cut short: run it again" in student.run("make")
        warned += is_marked
        student.make_update("" if is_marked else None)
        assert contents(top) == contents(course.tree) | {GRADED: fix_title(WORK).encode()}
        assert "char sum();\n" in {p.read_text() for p in top.glob(f".updates/*/{HEADER}.yours")}
        assert "cut short" not in student.run("make")
        assert not student.has_git or git(top, "status", "--porcelain") == f" M {GRADED}"
    assert warned >= 8


def test_after_a_pull_that_stopped_it_names_the_way_out(course):
    student = course.student("clone")
    write(student.top, {GRADED: WORK})
    commit(student.top)
    course.release({GRADED: STUB.replace("thm", "them")})
    student.run("git", *IDENTITY, "pull", "--no-rebase", status=1)
    assert "git merge --abort" in student.make_update(status=2)
    student.run("git", "merge", "--abort")
    student.update()
    assert student.read(GRADED) == WORK
    assert "up to date" in student.run("git", "pull", "--no-rebase")


def test_a_bad_source_changes_nothing(course):
    student = course.student("clone")
    before, home = contents(student.top), course.home
    course.release({PAGE: "# The sum\n"})
    write(home, {"cut.tar.gz": course.tarball.read_bytes()[:-300], "page.tar.gz": "<html>"})
    write(home, {"other/README": "Another project.\n"})
    git(home / "other", "init", "-q", "--initial-branch=trunk")
    commit(home / "other")
    record = json.loads((course.tree / RECORD_FILE).read_text())
    for name, files, inside in [
        ("edited", {PAGE: "# Edited\n"}, "top"),
        ("outside", {}, "top/.."),
        ("future", {RECORD_FILE: json.dumps(record | {"format": 2})}, "top"),
        ("damaged", {RECORD_FILE: "[]"}, "top"),
    ]:
        write(course.tree, files)
        with tarfile.open(home / f"{name}.tar", "w") as tarball:
            tarball.add(course.tree, inside)
    for source, cause in {
        "cut.tar.gz": "not a whole tarball",
        "page.tar.gz": "not a whole tarball",
        "absent.tar.gz": "there is no file",
        "it's absent; true": "cannot fetch",
        "other": "not a release",
        "edited.tar": "not as it was released",
        "outside.tar": "which it must not",
        "future.tar": "too new",
        "damaged.tar": "is damaged",
    }.items():
        assert cause in student.make_update(home / source, status=2)
        assert contents(student.top) == before
    student.update("")
    assert student.read(PAGE) == "# The sum\n"


def test_the_staffs_workbook_is_not_updated():
    assert "use `git pull`" in Student(ROOT, "").make_update(status=2)
