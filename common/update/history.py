"""Records an update in the student's repository, where uncommitted work stays uncommitted."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from update.checkout import Copy
from update.git import Git
from update.merge import Change
from update.sources import Release

MESSAGE = "Take the workbook's update"

_NO_FILE = "0 " + "0" * 40


def stage(git: Git, changes: Sequence[Change], variables: Mapping[str, str] | None = None) -> None:
    """Makes the changes in the index, in one step."""
    entries = []
    for change in sorted(changes, key=lambda change: change.after is not None):
        if change.after:
            git.store(change.after)
        entries.append(f"{' '.join(change.after) if change.after else _NO_FILE}\t{change.name}\0")
    listing = os.fsencode("".join(entries))
    git.run("update-index", "-z", "--index-info", given=listing, variables=variables)


def next_commit(copy: Copy, release: Release, changes: Sequence[Change]) -> str:
    """The student's last commit with the changes made, which no branch points at yet.

    The release becomes a parent, so that `git pull` finds nothing left to merge.
    """
    git = copy.git
    with tempfile.TemporaryDirectory() as scratch:
        aside = {"GIT_INDEX_FILE": str(Path(scratch, "index"))}
        git.run("read-tree", copy.head, variables=aside)
        stage(git, changes, aside)
        tree = git.run("write-tree", variables=aside).decode().strip()
    parents = [copy.head]
    if release.commit and not git.contains(copy.head, release.commit):
        parents.append(release.commit)
    newest = parents[-1]
    if git.contains(newest, copy.head) and tree == git.ask("rev-parse", f"{newest}^{{tree}}"):
        return newest
    flags = [word for parent in parents for word in ("-p", parent)]
    commit = git.run("commit-tree", tree, *flags, "-m", MESSAGE, variables=_identity(git))
    return commit.decode().strip()


def advance(copy: Copy, commit: str) -> None:
    git = copy.git
    git.run("update-ref", "-m", MESSAGE, "HEAD", commit, copy.head, variables=_identity(git))


def _identity(git: Git) -> dict[str, str]:
    """For a student who has never told git a name."""
    return {
        f"GIT_{role}_{part}": value
        for role in ("AUTHOR", "COMMITTER")
        if not git.ask("var", f"GIT_{role}_IDENT")
        for part, value in (("NAME", "CUDA workbook"), ("EMAIL", "workbook@example.invalid"))
    }
