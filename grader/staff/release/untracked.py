"""A release holds only what git tracks. This finds what it needs, and would therefore lack."""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from workbook.build.sources import DIGEST_FILE
from workbook.errors import InputError
from workbook.layout import RUBRIC_FILE, Workbook
from workbook.rubric import Exercise

from .git import git
from .tree import student_files, workbook_files

# Wildcards, imports and the grader pick these up without naming them. A .cu file is not among them:
# one that nothing names is most likely a try at the answer.
_CODE = re.compile(r".*(\.(c|h|cuh|mk|py|awk|sh|css|html)|/Makefile|/hints\.toml)")
_CODE_DIRECTORIES = ("common", "grader/workbook")

# Where one file names another: an include, a link in a page, and any word of a Makefile.
_INCLUDE = re.compile(r'\n[ \t]*#\s*include\s*"([^"]+)"')
_LINK = re.compile(r"\]\(([^)#:\s]+)")
_WORD = re.compile(r"[\w./-]+\.\w+")

_MAX_SHOWN = 12


def _named_by(root: Path, name: str) -> Iterator[str]:
    path = root / name
    if path.is_symlink():
        named = [os.readlink(path)]
    elif path.name == "Makefile" or path.suffix == ".mk":
        named = _WORD.findall(re.sub(r"#.*", "", path.read_text(errors="replace")))
    elif path.suffix in (".c", ".h", ".cu", ".cuh", ".md"):
        pattern = _LINK if path.suffix == ".md" else _INCLUDE
        named = pattern.findall("\n" + path.read_text(errors="replace"))
    else:
        return
    for word in named:
        yield from _meanings(os.path.dirname(name), word)


@functools.cache
def _meanings(directory: str, word: str) -> list[str]:
    tops = (directory, "common", *([""] if "/" in word else []))
    return [os.path.normpath(os.path.join(top, word)) for top in tops]


def _essentials(exercise: Exercise) -> Iterator[str]:
    yield from exercise.all_files
    yield from (f"{exercise.directory}/{n}" for n in ("Makefile", "suite.c", "checker.py"))
    yield from (str(PurePosixPath(name).with_name(DIGEST_FILE)) for name in exercise.files)
    yield f"handouts/{exercise.name}.md"


def _untracked(workbook: Workbook, chosen: Sequence[Exercise], *places: str) -> list[str]:
    """Less what git ignores."""
    listing = git(workbook.root, "ls-files", "-z", "--others", "--exclude-standard", "--", *places)
    return list(student_files(workbook, chosen, filter(None, listing.split("\0"))))


def refuse_untracked(workbook: Workbook, chosen: Sequence[Exercise]) -> None:
    root, tracked = workbook.root, set(workbook_files(workbook.root))
    needed = {RUBRIC_FILE, *(name for exercise in chosen for name in _essentials(exercise))}
    directories = [*_CODE_DIRECTORIES, *(exercise.directory for exercise in chosen)]
    needed |= set(filter(_CODE.fullmatch, _untracked(workbook, chosen, *directories)))
    for name in student_files(workbook, chosen, tracked | needed):
        needed |= set(_named_by(root, name)) if os.path.lexists(root / name) else set()
    present = (
        n for n in needed - tracked if not n.startswith(("..", "/")) and (root / n).is_file()
    )
    if lacking := sorted(student_files(workbook, chosen, present)):
        raise InputError(
            "students would lack these files, which git does not track. `git add` them, with "
            f"--force if git ignores them; or remove any that is a stray:{_listed(lacking)}"
        )


def untracked_warning(workbook: Workbook, chosen: Sequence[Exercise]) -> str:
    """About the rest, which only a page's prose may mention."""
    others = _untracked(workbook, chosen, "handouts", *(exercise.directory for exercise in chosen))
    return f"left out, since git does not track them:{_listed(others)}" if others else ""


def _listed(names: Sequence[str]) -> str:
    rest = [f"and {len(names) - _MAX_SHOWN} more"] if len(names) > _MAX_SHOWN else []
    return "".join(f"\n  {name}" for name in (*names[:_MAX_SHOWN], *rest))
