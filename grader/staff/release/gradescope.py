"""Packs the students' tree as a Gradescope autograder. Of the references, only times go in."""

import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

from workbook.layout import Workbook
from workbook.rubric import Exercise

_SCRIPTS = Path(__file__).with_name("autograder")

# It finds the graded files in an upload just as a class run does.
_STAFF_CODE = "grader/workbook/course"


def _supply_plain_parts(workbook: Workbook, chosen: Sequence[Exercise], tree: Path) -> None:
    """A NAME_plain.cu goes where the grader looks for a file to put in a broken one's place."""
    for name in {name for exercise in chosen for name in exercise.borrowed_files}:
        reference = workbook.solutions / name
        plain = reference.with_stem(f"{reference.stem}_plain")
        if plain.exists():
            target = tree / reference.relative_to(workbook.root)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(plain, target)


def write_autograder(
    workbook: Workbook, chosen: Sequence[Exercise], tree: Path, path: Path
) -> None:
    """The tree goes in as a tarball, since unpacking a zip may lose its links and modes."""
    ignored = shutil.ignore_patterns("__pycache__", "templates")
    shutil.copytree(workbook.root / _STAFF_CODE, tree / _STAFF_CODE, ignore=ignored)
    _supply_plain_parts(workbook, chosen, tree)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(path, "w") as archive:
        packed = Path(scratch, "workbook.tar.gz")
        with tarfile.open(packed, "w:gz") as tarball:
            tarball.add(tree, "workbook")
        for member in (_SCRIPTS / "setup.sh", _SCRIPTS / "run_autograder", packed):
            archive.write(member, member.name)
