"""Makes the students' and the staff's repositories, the students' tarball, or an autograder."""

import argparse
import os
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from update.files import UpdateError
from workbook.build.machine import open_machine
from workbook.cli import EXIT_INTERRUPTED
from workbook.errors import InputError, MachineError
from workbook.layout import Workbook, open_workbook
from workbook.rubric import Exercise
from workbook.sandbox.process import Runner

from .answers import Answers
from .gradescope import write_autograder
from .references import ship_predictions, ship_references, supported_architectures
from .repositories import Repository, publish, refuse_staff_commits, refuse_to_withdraw
from .tree import copy_student_tree, refuse_unfit, writeup_warning
from .untracked import refuse_untracked, untracked_warning
from .updates import check_upstream, earlier_upstream, edited_file_warnings, record_release

_TARBALL_ROOT = "cuda-workbook"


def _copy_without_answers(workbook: Workbook, chosen: Sequence[Exercise], tree: Path) -> None:
    refuse_untracked(workbook, chosen)
    refuse_unfit(workbook, chosen)
    copy_student_tree(workbook, chosen, tree)
    files = (path for path in sorted(tree.rglob("*")) if path.is_file())
    leaks = Answers(workbook).found_in((str(p.relative_to(tree)), p.read_bytes()) for p in files)
    if leaks:
        raise InputError("students would get part of an answer:\n  " + "\n  ".join(leaks))


def _assemble(
    workbook: Workbook, chosen: Sequence[Exercise], architectures: Sequence[str], tree: Path
) -> None:
    _copy_without_answers(workbook, chosen, tree)
    machine = open_machine(workbook, Runner(), "emu")
    architectures = supported_architectures(machine, architectures)
    for exercise in chosen:
        print(f"building the reference of {exercise.name}", file=sys.stderr)
        ship_references(machine, exercise, architectures, tree)
    _warn(untracked_warning(workbook, chosen), writeup_warning(workbook, chosen))


def _ship_counted_predictions(workbook: Workbook, chosen: Sequence[Exercise], tree: Path) -> None:
    """An autograder makes no estimates, so it needs only those."""
    counted = [one for one in chosen if one.speed and one.speed_rule.predict]
    if counted:
        machine = open_machine(workbook, Runner(), "emu")
        for exercise in counted:
            print(f"predicting the reference of {exercise.name}", file=sys.stderr)
            ship_predictions(machine, exercise, [exercise.speed_rule.predict], tree)


def _warn(*warnings: str) -> None:
    for warning in filter(None, warnings):
        print(f"warning: {warning}", file=sys.stderr)


def _without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    member.mode = 0o755 if member.mode & 0o100 else 0o644
    return member


def _pack(tree: Path, path: Path) -> None:
    """An earlier tarball stays until the new one is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        with tarfile.open(Path(scratch, path.name), "w:gz", compresslevel=6) as tarball:
            tarball.add(tree, _TARBALL_ROOT, filter=_without_owner)
        Path(scratch, path.name).replace(path)


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _architectures(options: argparse.Namespace) -> list[str]:
    """Spelt as for ARCH: 86, sm_86 or 8.6."""
    return _words(options.architectures.replace("sm_", "").replace(".", ""))


def _release(
    options: argparse.Namespace, workbook: Workbook, chosen: Sequence[Exercise], tree: Path
) -> None:
    student, staff = Repository(options.out / "student"), Repository(options.out / "staff")
    names, before = [exercise.name for exercise in chosen], student.released_exercises()
    for name in set(_words(options.withdraw)) - {*before, *workbook.rubric.exercises}:
        raise InputError(f"there is no exercise {name!r} to withdraw")
    refuse_to_withdraw(student, [*names, *_words(options.withdraw)])
    refuse_staff_commits(staff, student)
    _assemble(workbook, chosen, _architectures(options), tree)
    message = options.message or ("Update the workbook" if before else "Release the workbook")
    record_release(tree, chosen, options.upstream or earlier_upstream(student))
    warnings = edited_file_warnings(student, tree, chosen)
    answers = {name: workbook.solutions / name for e in chosen for name in e.files}
    changed = publish(student, staff, tree, message, answers)
    _warn(*warnings)
    marked = (f"{name} (new)" if before and name not in before else name for name in names)
    print(f"exercises: {', '.join(marked)}")
    print(f"{student.path}: for students, {'with a new commit' if changed else 'unchanged'}")
    print(f"{staff.path}: keep this private; `git diff main solutions` shows the answers")


def _run(options: argparse.Namespace) -> None:
    check_upstream(options.upstream)
    workbook = open_workbook(options.workbook)
    wanted = workbook.rubric.select(_words(options.only) or list(workbook.rubric.exercises))
    chosen = [exercise for exercise in wanted if exercise.name not in _words(options.withdraw)]
    if not chosen:
        raise InputError("WITHDRAW leaves no exercise to release")
    out = options.out = options.out.expanduser().resolve()
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch, _TARBALL_ROOT)
        if options.form == "gradescope":
            _copy_without_answers(workbook, chosen, tree)
            _ship_counted_predictions(workbook, chosen, tree)
            write_autograder(workbook, chosen, tree, out / "autograder.zip")
            print(f"wrote {out / 'autograder.zip'}")
        elif options.form == "dist":
            _assemble(workbook, chosen, _architectures(options), tree)
            record_release(tree, chosen, options.upstream)
            _pack(tree, out / f"{_TARBALL_ROOT}.tar.gz")
            print(f"wrote {out / _TARBALL_ROOT}.tar.gz")
        else:
            _release(options, workbook, chosen, tree)


def main() -> int:
    parser = argparse.ArgumentParser(prog="release", description=__doc__)
    add = parser.add_argument
    add("form", choices=["release", "dist", "gradescope"])
    add("--out", type=Path, required=True, metavar="DIR")
    add("--only", default="", metavar="A,B", help="these exercises alone")
    withdrawn = os.environ.get("WITHDRAW", "")  # Make exports what is set on its command line.
    add("--withdraw", default=withdrawn, metavar="A,B", help="take these out of an earlier release")
    add("--architectures", default="", metavar="80,90", help="of the reference binaries")
    add("--message", default="", help="of the commit")
    add("--upstream", default="", metavar="URL", help="where `make update` looks")
    add("--workbook", type=Path, default=Path(__file__).resolve().parents[3], metavar="DIR")
    try:
        _run(parser.parse_args())
    except (InputError, MachineError, UpdateError, OSError) as error:
        parser.exit(2, f"{parser.prog}: error: {error}\n")
    except KeyboardInterrupt:
        parser.exit(EXIT_INTERRUPTED, f"\n{parser.prog}: interrupted; run it again to finish\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
