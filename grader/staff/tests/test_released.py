"""The handouts' commands work in the repository that students get, which is not this one."""

import json
import os
import re
import shlex
import shutil
import struct
import subprocess
import tarfile
import zipfile

import pytest
from checkout_copy import share_tools_and_caches
from release.git import git
from release.tree import copy_student_tree
from solution_files import ROOT, SOLUTIONS
from test_handouts import FENCED, commands
from test_release import ALL, WORKBOOK, run

from emu.tests.fixed_directory import fixed_directory
from workbook.layout import open_workbook

# It says how each figure was measured, in the staff's workbook.
REPORTS = ("performance.md",)
PROGRAM = re.compile(r"make|\./\w+|\./checker\.py|(\.\./)*(common/emurun|grader/\w+\.py)")
PATH = re.compile(r"(\.\./)*(common|grader|handouts)/[\w./-]*")
# These need a card, a network or a reader's own file; or they never end, or undo the build.
NOT_RUN = re.compile(
    r"make (sanitize|calibrate|watch|clean|setup\S*)\b|"
    r"\b(mine|greet)\.cu|\b[A-Z]{3,}\b(?<!PRINT)|--record"
)
JUDGED = re.compile(r"\.cu:\d+: |is still the stub|nothing to predict yet|emurun: no errors found")
FINDING = re.compile(r"^(\S+\.cu):\d+: (error|warning): ([a-z-]+):", re.MULTILINE)


def pages(top):
    every = [top / "README.md", *sorted(top.glob("handouts/*.md"))]
    return [page for page in every if page.name not in REPORTS]


def directory_of(page, top):
    """Where its reader stands. A page for all the exercises has its examples from scan."""
    own = {exercise.name: exercise.directory for exercise in ALL}
    return top / own.get(page.stem, "saxpy" if page.stem == "README" else "scan")


def place_of(words, page, top):
    if "faults.cu" in words:
        return top / "handouts/examples"
    if words[0].startswith(("common/", "grader/")):
        return top
    owners = [top / e.directory for e in ALL if words[0] == f"./{e.program}"]
    return owners[0] if owners else directory_of(page, top)


def has_target(top, directory, words):
    """In the directory that -C names; or else in the exercise's, or at the top."""
    places = [top] if "-C" in words else [directory, top]
    asked = (["make", "--question", "-C", place, *words[1:]] for place in places)
    said = (subprocess.run(command, capture_output=True, text=True).stderr for command in asked)
    return any(not re.search("No rule|No such|No targets", text) for text in said)


def test_every_program_file_and_target_that_a_page_names_is_released(tmp_path):
    top = tmp_path / "tree"
    copy_student_tree(WORKBOOK, ALL, top)
    programs = {f"./{e.program}{suffix}" for e in ALL for suffix in ("", "_debug")}
    made = re.compile(r"grader/(references/|release\.json)")
    absent, targets = set(), {}
    for page in pages(top):
        for words in commands(page):
            place = place_of(words, page, top)
            if words[0] == "make":
                targets[tuple(word for word in words if "=" not in word)] = page
            elif words[0].startswith("./") and words[0] not in programs:
                absent |= set() if (place / words[0]).exists() else {(page.name, words[0])}
            for word in filter(PATH.fullmatch, words):
                if not (made.match(word) or (top / word).exists() or (place / word).exists()):
                    absent.add((page.name, word))
    assert len(targets) > 10
    for words, page in targets.items():
        if not has_target(top, directory_of(page, top), words):
            absent.add((page.name, " ".join(words)))
    assert not absent, "put what is for staff between <!-- staff --> and <!-- /staff -->"


@pytest.mark.parametrize("exercise", ALL, ids=lambda exercise: exercise.name)
def test_every_exercise_has_its_checker(exercise):
    assert (ROOT / exercise.directory / "checker.py").resolve() == ROOT / "grader/checker.py"


def device_code(program):
    """The kind and the architecture of each entry in its fat binaries."""
    found = set()
    for header in re.finditer(rb"\x50\xed\x55\xba\x01\x00\x10\x00(.{8})", program, re.DOTALL):
        at, end = header.end(), header.end() + int.from_bytes(header[1], "little")
        while at < end:
            kind, header_size, size, architecture = struct.unpack_from("<H2xIQ12xI", program, at)
            found.add(({1: "PTX", 2: "machine code"}[kind], architecture))
            at += header_size + size
    return found


@pytest.fixture
def home():
    with fixed_directory("tests/released") as home:
        yield home


@pytest.mark.long
def test_a_student_works_through_a_first_release_and_a_full_one(home):
    """One test, since all of it rests on one build of the emulator in the student's clone."""
    clone = home / "clone"
    choice = ["ARCHITECTURES=75,90", f"BUILD={WORKBOOK.build}"]
    said = run(ROOT, "make", "release", f"OUT={home}/a course", "ONLY=saxpy,scan", *choice)
    assert "writeup.md asks about render, which" in said
    run(ROOT, "make", "dist", f"OUT={home}", "ONLY=saxpy,scan", *choice)
    run(home, "git", "clone", "-q", "a course/student", "clone")
    assert list(open_workbook(clone).rubric.exercises) == ["saxpy", "scan"]
    assert not [*clone.glob("**/*render*"), *clone.glob("**/*softmax*")]
    check_tarball(home / "cuda-workbook.tar.gz", clone)
    check_references(clone)

    share_tools_and_caches(clone)
    solve_saxpy(clone)
    submit(clone)

    run(ROOT, "make", "release", f"OUT={home}/a course", *choice)
    assert "Updated from origin" in run(clone / "saxpy", "make", "update")
    assert (clone / "saxpy/saxpy.cu").read_text() == (SOLUTIONS / "saxpy/saxpy.cu").read_text()
    git(clone, "restore", "saxpy/saxpy.cu")
    for exercise in ALL:
        check_stub(clone / exercise.directory, exercise)
    follow_the_handouts(clone)


def check_tarball(path, clone):
    with tarfile.open(path) as tarball:
        members = (member for member in tarball if not member.isdir())
        packed = {m.name.partition("/")[2]: tarball.extractfile(m).read() for m in members}
    assert packed == {name: (clone / name).read_bytes() for name in git(clone, "ls-files").split()}


def check_references(clone):
    for name in ["cudaScan", "cudaScan_tuned"]:
        binary = clone / "grader/references" / name
        for absent in [b".visible .entry", b".debug_line", b".nv_debug"]:
            assert absent not in binary.read_bytes()
        assert device_code(binary.read_bytes()) == {("machine code", 75), ("machine code", 90)}
        needed = re.findall(r"\(NEEDED\).*\[(?:lib)?(\w+)", run(clone, "readelf", "-d", binary))
        assert "c" in needed and {*needed} <= {"c", "m", "dl", "rt", "pthread", "ld"}  # glibc's.
        assert "Usage: cudaScan" in run(clone, binary, "--help")
    (costs,) = json.loads((clone / "grader/references/cudaScan.json").read_text())["kernels"]
    assert (costs["name"], costs["launches"], len(costs["lines"])) == ("reference", 32, 1)


def solve_saxpy(clone):
    assert "TODO(1)" in run(clone / "saxpy", "make", "check", status=2)
    assert "no renderer" in run(clone, "make", "demo")
    source = clone / "saxpy/saxpy.cu"
    source.unlink()
    assert "saxpy/saxpy.cu is missing" in run(clone, "make", "cudaSaxpy", status=2)
    source.write_text("// Saved by Notepad.\n", encoding="utf-16")
    assert "save it as UTF-8" in run(clone / "saxpy", "make", "cudaSaxpy", status=2)
    shutil.copy(SOLUTIONS / "saxpy/saxpy.cu", source)
    os.utime(source, (1, 1))  # As a backup that is moved back: older than the stub's objects.
    assert "5 of 5 groups pass" in run(clone / "saxpy", "make", "check")
    assert "reference" in run(clone / "saxpy", "make", "profile")


def submit(clone):
    said = run(clone, "make", "submit")
    assert "warning: scan/scan.cu is still the stub" in said
    assert "unanswered questions" in said
    assert "saxpy" not in said.partition("warning")[2]
    with zipfile.ZipFile(clone / "submission.zip") as submission:
        assert submission.namelist() == ["saxpy/saxpy.cu", "scan/scan.cu", "writeup.md"]


def check_stub(directory, exercise):
    """It builds cleanly both ways, names its first TODO, and fails."""
    assert "warning" not in run(directory, "make", "all", "debug")
    flags = ["rgb", "-s", "64"] if exercise.name == "render" else []
    said = run(directory, f"./{exercise.program}", *flags, status=1)
    assert "Device: emu" in said
    assert re.search(rf"{exercise.name}\.cu:\d+: note: open: TODO\(1\)", said)
    assert re.search(rf"^{exercise.name} +todo", run(directory, "./checker.py"), re.MULTILINE)


def shown_after(page, words):
    """What the page shows this command printing, wherever it does so."""
    blocks = (block for _, block in FENCED.findall(page.read_text()))
    turns = (turn for block in blocks for turn in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:])
    return "".join(turn for turn in turns if turn.partition("\n")[0].endswith(shlex.join(words)))


def follow_the_handouts(clone):
    """With the stubs in place a command may fail, but only as unfinished code does."""
    outputs, faults = {}, []
    for page in pages(clone):
        for words in commands(page):
            line, place = shlex.join(words), place_of(words, page, clone)
            is_name = len(words) == 1 and words[0].endswith("emurun")
            if not PROGRAM.fullmatch(words[0]) or NOT_RUN.search(line) or is_name:
                continue
            # Only the checks differ enough between exercises to be run in each.
            key = (line, place if line == "make check" else None)
            if key not in outputs:
                if words[0] == "make" and not has_target(place, place, words):
                    place = clone
                outputs[key] = run(place, "sh", "-c", f'{line} 2>&1; echo "status $?"')
            said = outputs[key]
            as_unfinished = "status 1" in said or re.search(r"\] Error 1\nstatus 2", said)
            is_sound = said.endswith("status 0\n") or (as_unfinished and JUDGED.search(said))
            shown = FINDING.findall(shown_after(page, words)) if "emurun" in line else []
            if not is_sound or "Traceback" in said or not {*shown} <= {*FINDING.findall(said)}:
                faults.append(f"{page.name}, in {place.name}: {line}\n{said[-1500:]}")
    assert not faults, "\n".join(faults)
    assert sum("emurun" in line for line, _ in outputs) > 15
