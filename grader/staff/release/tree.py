"""Chooses the files that students get."""

import functools
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from workbook.build.sources import is_stub
from workbook.errors import InputError
from workbook.layout import RUBRIC_FILE, Workbook
from workbook.rubric import Exercise
from workbook.tutor.given import record_given
from workbook.tutor.hand_in import WRITEUP_TEMPLATE

from .git import git
from .pages import for_students

# Tests are here because they hold answers: the emulator's have a scan and a renderer.
_STAFF_ONLY = re.compile(
    r"""solutions/ | (.*/)?tests/ | common/emu/Makefile$
      | grader/workbook/course/ | grader/staff/ | grader/conftest\.py$
      | handouts/(teaching|class|term|gradebook|architecture|exercises)\.md$
      | handouts/figures/.*\.(py|sh)$
      | \.ci/ | \.pytest\.ini$ | \.mypy\.ini$""",
    re.VERBOSE,
)


def refuse_unfit(workbook: Workbook, chosen: Sequence[Exercise]) -> None:
    released = {name for exercise in chosen for name in exercise.files}
    for exercise in chosen:
        for name in set(exercise.borrowed_files) - released:
            raise InputError(f"{exercise.name} calls {name}, so release that exercise too")
        for name in exercise.files:
            if not is_stub(workbook.root, name, (workbook.root / name).read_text()):
                raise InputError(
                    f"{name} is not the stub, and may hold an answer. Restore it; or, if you mean "
                    "it to be the new stub, run grader/run_all.py --record-stubs"
                )


def writeup_warning(workbook: Workbook, chosen: Sequence[Exercise]) -> str:
    """The template is never cut, since students answer in it and a later release would conflict."""
    template = workbook.root / WRITEUP_TEMPLATE
    if not workbook.rubric.writeup_points or not template.is_file():
        return ""
    absent = [
        name
        for name, exercise in workbook.rubric.exercises.items()
        if exercise not in chosen and re.search(rf"(?m)^## .*\b{name}", template.read_text())
    ]
    if not absent:
        return ""
    return (
        f"{WRITEUP_TEMPLATE} asks about {' and '.join(absent)}, which this release leaves out. "
        f"Unless that comes later, cut those questions and lower writeup.points in {RUBRIC_FILE}"
    )


def workbook_files(root: Path) -> list[str]:
    """Those that git tracks, as they stand now, so that no stray copy of an answer gets out."""
    if git(root, "rev-parse", "--show-toplevel", check=False) != str(root):
        raise InputError(f"{root} is not a git checkout: run `git init && git add -A` there first")
    names = git(root, "ls-files", "-z").split("\0")
    return [name for name in names if name and os.path.lexists(root / name)]


def student_files(
    workbook: Workbook, chosen: Sequence[Exercise], names: Iterable[str]
) -> Iterator[str]:
    """Less the staff's files, and those of the exercises that are left out."""
    by_directory = {PurePosixPath(e.directory): e for e in workbook.rubric.exercises.values()}

    @functools.cache
    def is_wanted(folder: str) -> bool:
        places = (PurePosixPath(folder), *PurePosixPath(folder).parents)
        owners = [by_directory[place] for place in places if place in by_directory]
        return not owners or owners[0] in chosen

    left_out = [name for name, e in workbook.rubric.exercises.items() if e not in chosen]
    own_pages = re.compile(rf"handouts/(figures/)?({'|'.join(left_out) or '$^'})[._]")
    for name in names:
        wanted = is_wanted(os.path.dirname(name))
        if wanted and not _STAFF_ONLY.match(name) and not own_pages.match(name):
            yield name


def _rubric_of(text: str, chosen: Sequence[Exercise]) -> str:
    """Cuts the text, rather than writing it afresh, to keep the instructor's comments."""
    names = {exercise.name for exercise in chosen}
    tables = re.split(r"^(?=(?:#.*\n)*\[)(?<=\n\n)|^(?=\[)", text, flags=re.MULTILINE)
    kept, comments = [], ""
    for table in tables:
        if all(line.startswith("#") for line in table.splitlines()):
            comments += table  # They belong to the table that follows.
            continue
        owner = re.match(r"\[\s*exercises\.(\w+)", table)
        needs = {owner[1]} if owner else set()
        if assignment := re.match(r"\[\s*assignments\.(\w+)", table):
            needs = set(tomllib.loads(table)["assignments"][assignment[1]]["exercises"])
        kept += [comments + table] if needs <= names else []
        comments = ""
    cut = "".join(kept) + comments
    if set(tomllib.loads(cut).get("exercises", {})) != names:
        raise InputError(f"{RUBRIC_FILE}: give each exercise an [exercises.NAME] table of its own")
    return cut


def copy_student_tree(workbook: Workbook, chosen: Sequence[Exercise], tree: Path) -> None:
    for name in student_files(workbook, chosen, workbook_files(workbook.root)):
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(workbook.root / name, tree / name, follow_symlinks=False)
    rubric = tree / RUBRIC_FILE
    rubric.write_text(_rubric_of(rubric.read_text(), chosen))
    for page in tree.rglob("*.md"):
        page.write_text(for_students(page.read_text(), page.parent))
    record_given(tree, chosen)
