"""Commits a release to the students' repository and to the staff's."""

import contextlib
import functools
import os
import shutil
import signal
import tempfile
import tomllib
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from update.record import TRAILER
from workbook.errors import InputError
from workbook.layout import RUBRIC_FILE

from .git import git

_BRANCHES = ("main", "solutions")
_ANSWERS_MESSAGE = "Put the reference solutions in place of the stubs"


class Repository:
    def __init__(self, path: Path) -> None:
        """Refuses a directory in which anything could be lost. Makes nothing yet."""
        self.path = path
        if (path / ".git").exists():
            if git(path, "status", "--porcelain", "--untracked-files=no"):
                raise InputError(f"{path} has changes that are not committed: commit or drop them")
            if not self.last_release() and self.tip("HEAD"):
                raise InputError(f"{path} is a repository, but its main is not an earlier release")
        elif path.exists() and (not path.is_dir() or any(path.iterdir())):
            raise InputError(f"{path} is in the way: it is neither empty nor an earlier release")

    def create(self) -> None:
        if not (self.path / ".git").exists():
            self.path.mkdir(parents=True, exist_ok=True)
            git(self.path, "init", "--quiet", "--initial-branch=main")
        elif not self.tip("HEAD") and not self.tip("main"):
            # The clone of an empty repository may be on any branch, and a push would send nothing.
            git(self.path, "symbolic-ref", "HEAD", "refs/heads/main")

    @contextlib.contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """Puts back the branches and the work tree; or removes a repository that is new."""
        absent = [path for path in (self.path, *self.path.parents) if not path.exists()]
        is_new = not (self.path / ".git").exists()
        head = "" if is_new else git(self.path, "symbolic-ref", "HEAD", check=False)
        tips = {} if is_new else self.tips()
        try:
            yield
        except BaseException:
            for branch, tip in self.tips().items() if tips else ():
                self._move_back(branch, tip, tips[branch])
            if head:
                git(self.path, "symbolic-ref", "HEAD", head, check=False)
            if is_new:
                self._remove(absent)
            raise

    def _move_back(self, branch: str, new: str, old: str) -> None:
        if new == old:
            return
        if self.run("branch", "--show-current") == branch:
            empty = self.run("hash-object", "-t", "tree", os.devnull)
            self.run("read-tree", "-m", "-u", new, old or empty)
        name = f"refs/heads/{branch}"
        self.run("update-ref", *([name, old] if old else ["-d", name]))

    def _remove(self, made: list[Path]) -> None:
        """All in it is ours, since it was empty. `made` are directories, innermost first."""
        for path in self.path.iterdir() if self.path.is_dir() else ():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        for directory in made:
            with contextlib.suppress(OSError):
                directory.rmdir()

    def run(self, *arguments: str | Path, check: bool = True, index: Path | None = None) -> str:
        environment = {"GIT_INDEX_FILE": str(index)} if index else {}
        if not self._has_identity:
            for role in ("AUTHOR", "COMMITTER"):
                environment[f"GIT_{role}_NAME"] = "CUDA workbook"
                environment[f"GIT_{role}_EMAIL"] = "workbook@example.invalid"
        return git(self.path, *arguments, check=check, environment=environment)

    @functools.cached_property
    def _has_identity(self) -> bool:
        return bool(git(self.path, "config", "user.email", check=False))

    def tip(self, name: str) -> str:
        return git(self.path, "rev-parse", "--quiet", "--verify", name, check=False)

    def tips(self) -> dict[str, str]:
        """Of the branches that a release moves; empty for one that does not exist."""
        listing = git(self.path, "show-ref", "--heads", check=False).splitlines()
        found = {name: commit for commit, name in map(str.split, listing)}
        return {branch: found.get(f"refs/heads/{branch}", "") for branch in _BRANCHES}

    def last_release(self) -> str:
        return git(self.path, "rev-list", "-1", f"--grep=^{TRAILER}$", "main", "--", check=False)

    def released_text(self, name: str) -> str:
        """Of a file in the last release, less the final newline; empty if there is none."""
        release = self.last_release() if (self.path / ".git").exists() else ""
        return git(self.path, "show", f"{release}:{name}", check=False) if release else ""

    def released_exercises(self) -> list[str]:
        return list(tomllib.loads(self.released_text(RUBRIC_FILE)).get("exercises", {}))

    def commit(self, tree: str, parents: list[str], message: str) -> str:
        flags = [word for parent in parents if parent for word in ("-p", parent)]
        return self.run("commit-tree", tree, *flags, "-m", message)

    def advance(self, branch: str, commit: str) -> None:
        """Moves a branch forwards, and the work tree with it if that branch is checked out."""
        if self.run("branch", "--show-current") == branch:
            self.run("merge", "--quiet", "--ff-only", "--no-overwrite-ignore", commit)
        else:
            self.run("fetch", "--quiet", ".", f"{commit}:refs/heads/{branch}")

    def merged(self, ours: str, theirs: str, message: str) -> str:
        """A commit that has both, made aside so that a conflict changes nothing."""
        if not ours or self.run("merge-base", ours, theirs) == ours:
            return theirs
        with tempfile.TemporaryDirectory() as scratch:
            aside = Path(scratch, "merge")
            self.run("worktree", "add", "--quiet", "--detach", aside, ours)
            try:
                if not self.run(
                    "-C", aside, "merge", "--no-edit", "-m", message, theirs, check=False
                ):
                    files = self.run("-C", aside, "diff", "--name-only", "--diff-filter=U").split()
                    raise InputError(
                        f"commits made by hand in {self.path} conflict with this release in "
                        f"{', '.join(files)}: make the same change in the workbook, or revert it"
                    )
                return self.run("-C", aside, "rev-parse", "HEAD")
            finally:
                self.run("worktree", "remove", "--force", aside)


def refuse_to_withdraw(student: Repository, mentioned: Collection[str]) -> None:
    """A pull would delete the exercise from under students who are working on it."""
    if dropped := ",".join(n for n in student.released_exercises() if n not in mentioned):
        raise InputError(
            f"students have {dropped} from the last release, and this one would delete it: add it "
            f"to ONLY, or say WITHDRAW={dropped}"
        )


def refuse_staff_commits(staff: Repository, student: Repository) -> None:
    """A release sets both of the staff's branches, and would undo what was committed on them."""
    if not (staff.path / ".git").exists():
        return
    released = git(student.path, "rev-list", "main", "--", check=False).split()
    tips = staff.tips()
    is_own = {
        "main": tips["main"] not in released,
        "solutions": git(staff.path, "log", "-1", "--format=%s", "solutions", "--", check=False)
        != _ANSWERS_MESSAGE,
    }
    for branch in is_own:
        if tips[branch] and is_own[branch]:
            raise InputError(
                f"{branch} in {staff.path} has commits of its own: move them to another branch"
            )


def publish(
    student: Repository, staff: Repository, tree: Path, message: str, answers: Mapping[str, Path]
) -> bool:
    """Changes both repositories or neither. Returns whether students have a new commit.

    Every commit is made before any branch moves. A kill that cannot be caught may still fall
    between two moves: the students' is first, from where the next release can finish.
    """
    refuse_staff_commits(staff, student)
    with _uninterrupted(), student.undone_on_failure(), staff.undone_on_failure():
        student.create()
        staff.create()
        before = student.tip("main")
        main = students_commit(student, before, tree, message)
        solutions = _staffs_commit(staff, student, main, answers)
        student.advance("main", main)
        staff.advance("main", main)
        staff.advance("solutions", solutions)
    return main != before


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Git inherits the mask, so that Ctrl-C leaves no work tree half checked out."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGTERM, signal.SIGHUP})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def students_commit(student: Repository, main: str, tree: Path, message: str) -> str:
    """What main is to be. The instructor's own commits on it are kept."""
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        student.run(f"--work-tree={tree}", "add", "--all", "--force", index=index)
        content = student.run("write-tree", index=index)
    previous = student.last_release()
    if previous and student.tip(f"{previous}^{{tree}}") == content:
        return main
    release = student.commit(content, [previous], f"{message}\n\n{TRAILER}")
    return student.merged(main, release, message)


def _staffs_commit(
    staff: Repository, student: Repository, main: str, answers: Mapping[str, Path]
) -> str:
    """What `solutions` is to be: the students' main, with the answers in their places."""
    staff.run("-c", "protocol.version=2", "fetch", "--quiet", student.path, main)
    with tempfile.TemporaryDirectory() as scratch:
        index = Path(scratch, "index")
        staff.run("read-tree", main, index=index)
        if answers:
            blobs = staff.run("hash-object", "-w", "--", *answers.values()).split()
            entries = (f"100644,{blob},{name}" for blob, name in zip(blobs, answers, strict=True))
            words = [word for entry in entries for word in ("--cacheinfo", entry)]
            staff.run("update-index", *words, index=index)
        content = staff.run("write-tree", index=index)
    previous = staff.tip("solutions")
    if previous and staff.tip("solutions^{tree}") == content:
        return previous
    return staff.commit(content, [previous, main], _ANSWERS_MESSAGE)
