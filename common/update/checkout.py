"""The student's copy of the workbook, and what updates remember in its .updates/ folder."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from update.files import PLAIN, File, UpdateError, read_file, write_file
from update.git import Git
from update.record import RECORD_FILE, Record, parse_record

# What git leaves in its directory while an operation waits for the user.
_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


@dataclass(frozen=True)
class Copy:
    root: Path
    git: Git  # The student's own repository; or, where there is none, a private one.
    head: str  # The student's commit; empty with a private repository.
    record: Record | None  # None in a release from before there were records.

    @property
    def home(self) -> Path:
        return self.root / ".updates"

    @property
    def is_unfinished(self) -> bool:
        return (self.home / "unfinished").exists()

    def file(self, name: str) -> File | None:
        """As it is on disk now."""
        found = read_file(self.root / name)
        return self.git.hold(*found) if found else None

    def recall(self, key: str) -> str:
        path = self.home / key
        return path.read_text(errors="surrogateescape").strip() if path.is_file() else ""

    def remember(self, key: str, text: str) -> None:
        write_file(self.home / key, PLAIN, f"{text}\n".encode(errors="surrogateescape"))

    def mark_unfinished(self, source: str) -> None:
        """The mark is a copy of this program, which the update may replace: update.mk runs it."""
        mark, draft = self.home / "unfinished", self.home / "draft"
        self.remember("unfinished-source", source)
        if not mark.exists():
            shutil.rmtree(draft, ignore_errors=True)
            shutil.copytree(Path(__file__).parent, draft / "update")
            draft.rename(mark)

    def mark_finished(self) -> None:
        mark, draft = self.home / "unfinished", self.home / "draft"
        if mark.exists():
            shutil.rmtree(draft, ignore_errors=True)
            shutil.rmtree(mark.rename(draft))


@contextmanager
def open_copy(root: Path) -> Iterator[Copy]:
    """Keeps other updates out for as long as the context lasts."""
    if (root / "handouts/teaching.md").exists():
        raise UpdateError("this is the staff's workbook, and not a release of it: use `git pull`")
    if not (root / "grader/rubric.toml").exists():
        raise UpdateError(f"{root} is not the top of a workbook: it has no grader/rubric.toml")
    home = root / ".updates"
    home.mkdir(exist_ok=True)
    with (home / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UpdateError("another update is running in this workbook") from None
        write_file(home / ".gitignore", PLAIN, b"*\n")
        git, head = _repository(root, home)
        found = read_file(root / RECORD_FILE)
        yield Copy(root, git, head, parse_record(found[1], RECORD_FILE) if found else None)


def _repository(root: Path, home: Path) -> tuple[Git, str]:
    """A repository that holds the workbook in a subfolder, or has no commit, is left alone."""
    if (root / ".git").exists():
        own = Git(root)
        # Git explains one that is damaged, or another user's.
        git_directory = root / os.fsdecode(own.run("rev-parse", "--git-dir")).removesuffix("\n")
        if head := own.ask("rev-parse", "--verify", "HEAD"):
            _refuse_half_done(own, git_directory)
            return own, head
    Git(home).run("init", "--quiet", "--bare", "releases.git")
    return Git(home / "releases.git"), ""


def _refuse_half_done(git: Git, git_directory: Path) -> None:
    for name, operation in _OPERATIONS.items():
        if (git_directory / name).exists():
            raise UpdateError(
                f"git is in the middle of a {operation}, as after a `git pull` that stopped. "
                f"Finish it, or undo it with `git {operation} --abort`, which also undoes what you "
                "have edited in its files since. Then run `make update` again"
            )
    if git.ask("ls-files", "--unmerged"):
        raise UpdateError("git has files with conflicts: settle those that `git status` lists")
