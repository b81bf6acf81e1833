"""Runs git on the repository that holds the releases, and keeps the contents of files."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from update.files import File, Tree, UpdateError, blob_id

# Inside a hook, these would point every command at the caller's own repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class Git:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._contents: dict[str, bytes] = {}
        self._trees: dict[str, Tree] = {}
        self._stored: set[str] = set()  # Blobs that the repository is known to have.

    def attempt(
        self, *words: str | Path, given: bytes = b"", variables: Mapping[str, str] | None = None
    ) -> subprocess.CompletedProcess[bytes]:
        environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        try:
            return subprocess.run(
                ["git", "-C", self.directory, *words],
                input=given,
                env={**environment, **(variables or {})},
                capture_output=True,
                check=False,
            )
        except FileNotFoundError:
            raise UpdateError("git was not found: `sudo apt-get install git`") from None

    def run(
        self, *words: str | Path, given: bytes = b"", variables: Mapping[str, str] | None = None
    ) -> bytes:
        done = self.attempt(*words, given=given, variables=variables)
        if done.returncode != 0:
            raise UpdateError(f"git {words[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def ask(self, *words: str | Path) -> str:
        """The answer to a question that may have none; then it is empty."""
        done = self.attempt(*words)
        return os.fsdecode(done.stdout).strip() if done.returncode == 0 else ""

    def contains(self, commit: str, ancestor: str) -> bool:
        return self.attempt("merge-base", "--is-ancestor", ancestor, commit).returncode == 0

    def tree(self, commit: str) -> Tree:
        """`commit` is a hash, and not a name that may move."""
        if commit not in self._trees:
            rows = _rows(self.run("ls-tree", "-r", "-z", commit))
            tree = {name: File(row[0], row[2]) for name, row in rows.items() if row[1] == "blob"}
            self._trees[commit] = tree
            self._stored |= {file.id for file in tree.values()}
        return self._trees[commit]

    def index(self) -> Tree:
        return {name: File(*row[:2]) for name, row in _rows(self.run("ls-files", "-sz")).items()}

    def hold(self, mode: str, content: bytes) -> File:
        """Makes content that no commit has known to `content`, without storing it."""
        file = File(mode, blob_id(content))
        self._contents[file.id] = content
        return file

    def content(self, file: File) -> bytes:
        if file.id not in self._contents:
            self._contents[file.id] = self.run("cat-file", "blob", file.id)
        return self._contents[file.id]

    def has(self, file: File) -> bool:
        return file.id in self._contents or self._is_stored(file)

    def store(self, file: File) -> None:
        if not self._is_stored(file):
            self.run("hash-object", "-w", "--stdin", given=self.content(file))
        self._stored.add(file.id)

    def _is_stored(self, file: File) -> bool:
        return file.id in self._stored or self.attempt("cat-file", "-e", file.id).returncode == 0

    def merge_texts(self, mine: bytes, base: bytes, theirs: bytes) -> bytes | None:
        """None if the two changes touch the same lines, or the files are not text."""
        with tempfile.TemporaryDirectory() as scratch:
            paths = [Path(scratch, name) for name in ("mine", "base", "theirs")]
            for path, content in zip(paths, (mine, base, theirs), strict=True):
                path.write_bytes(content)
            done = self.attempt("merge-file", "--stdout", *paths)
        return done.stdout if done.returncode == 0 else None


def _rows(listing: bytes) -> dict[str, list[str]]:
    """Of a listing whose entries are words, a tab, a path and a zero byte."""
    entries = (entry.partition("\t") for entry in os.fsdecode(listing).split("\0") if entry)
    return {name: words.split() for words, _, name in entries}
