"""Where things are: in the workbook, under its build directory, and in one grading job."""

import os
import re
import secrets
from dataclasses import dataclass, field, replace
from pathlib import Path

from .errors import InputError
from .findings import Finding
from .rubric import Exercise, Rubric, load_rubric

RUBRIC_FILE = "grader/rubric.toml"

_SAFE_FOR_MAKE = re.compile(r"[\w/.+@~-]+")


def exercise_directories(root: Path) -> list[Path]:
    """From the root: those whose Makefile includes the shared rules, as for the top Makefile."""
    makefiles = [*root.glob("*/Makefile"), *root.glob("*/*/Makefile")]
    found = (path for path in makefiles if b"make/exercise.mk" in path.read_bytes())
    return sorted(path.parent.relative_to(root) for path in found)


def _with_makefile(exercise: Exercise, root: Path) -> Exercise:
    """A Makefile that is missing or wrong is for a build to report."""
    makefile = root / exercise.directory / "Makefile"
    text = makefile.read_text(errors="replace") if makefile.is_file() else ""
    settings = dict(re.findall(r"^ *(\w+)[ \t]*[:?]*=[ \t]*([^\s#]+)", text, re.MULTILINE))
    stated = settings.get("ARCHITECTURE", "")
    return replace(
        exercise,
        program=exercise.program or settings.get("PROGRAM", ""),
        architecture=int(stated) if stated.isdecimal() else exercise.architecture,
    )


@dataclass(frozen=True)
class Workbook:
    root: Path
    build: Path
    rubric: Rubric

    def __post_init__(self) -> None:
        """An exercise's Makefile names its program and its architecture, so a rubric need not."""
        exercises = {
            name: _with_makefile(one, self.root) for name, one in self.rubric.exercises.items()
        }
        object.__setattr__(self, "rubric", replace(self.rubric, exercises=exercises))

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def device_program(self) -> Path:
        return self.build / "common/lab_device"

    def judge(self, exercise: Exercise, program: str) -> Path:
        """The exercise's `suite` or `stopwatch`."""
        return self.build / exercise.directory / program

    def public_headers(self, exercise: Exercise) -> set[Path]:
        return {path.resolve() for pattern in exercise.headers for path in self.root.glob(pattern)}

    def harness_objects(self, exercise: Exercise) -> list[Path]:
        """What `make judges` builds for this exercise, and not for those nested in it."""
        own = self.build / exercise.directory
        nested = (self.root / exercise.directory).glob("*/Makefile")
        others = [own / makefile.parent.name for makefile in nested]
        objects = [path for path in own.rglob("*.o") if not any(map(path.is_relative_to, others))]
        shared = [*self.build.glob("common/*.o"), *self.build.glob("common/harness/*/*.o")]
        return [*objects, *shared, self.build / "emu/libemu.a"]


def open_workbook(root: Path, rubric_path: Path | None = None) -> Workbook:
    """The workbook at `root`. As for Make, a full path in $BUILD moves the build directory."""
    root = root.resolve()
    if not (root / "common").is_dir():
        raise InputError(f"{root} is not a workbook: it has no common/")
    asked = Path(os.environ.get("BUILD", ""))  # conda's compilers put a platform's name there.
    build = (asked if asked.is_absolute() else root / ".build").resolve()
    for path in (root, build):
        if not _SAFE_FOR_MAKE.fullmatch(str(path)):
            raise InputError(f'make cannot work in "{path}": use a path without spaces or symbols')
    return Workbook(root, build, load_rubric(rubric_path or root / RUBRIC_FILE))


@dataclass(frozen=True)
class Job:
    """One exercise of one submission, on its way through the build and the judges."""

    workbook: Workbook
    exercise: Exercise
    tree: Path  # Holds the graded files that the compiler reads.
    output: Path  # Make's OBJ.
    scratch: Path  # Lasts as long as the job. A sandbox never shows it whole.
    artifacts: Path  # Where the judges leave pictures.
    key: str = field(default="", repr=False)  # Of the inputs' values; empty for the public ones.
    is_trusted: bool = False  # The tree is the user's own, so a sandbox shows the compiler cache.

    @property
    def driver(self) -> Path:
        return self.output / self.exercise.directory / self.exercise.program

    @property
    def in_place(self) -> bool:
        return self.tree == self.workbook.root

    def scratch_file(self, purpose: str) -> Path:
        """A name that nothing else in this job has."""
        return self.scratch / f"{purpose}-{secrets.token_hex(8)}"

    def built_from(self, name: str, suffix: str) -> list[Path]:
        """A graded file's objects (".o") or dependency files (".d"), one for each build."""
        paths = [(self.output / name).with_suffix(build + suffix) for build in ("", ".debug")]
        return [path for path in paths if path.exists()]

    def localize(self, finding: Finding) -> Finding:
        """The finding, with the compiler's paths turned into the student's."""

        def unstage(text: str) -> str:
            return text if self.in_place else text.replace(f"{self.tree}/", "")

        return replace(
            finding,
            file=self._student_path(finding.file) or self.exercise.files[0],
            other_file=self._student_path(finding.other_file),
            message=unstage(finding.message),
            other_message=unstage(finding.other_message),
            detail=unstage(finding.detail),
        )

    def _student_path(self, file: str) -> str:
        if not file or file in self.exercise.all_files:
            return file
        path = Path(os.path.normpath(self.workbook.root / self.exercise.directory / file))
        for top in (self.tree, self.workbook.root):
            if path.is_relative_to(top):
                return str(path.relative_to(top))
        return str(path)
