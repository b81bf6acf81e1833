"""Finds and fetches the staff's newest release: from a git repository, or from a tarball."""

import os
import sys
import tarfile
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

from update.checkout import Copy
from update.files import EXECUTABLE, LINK, PLAIN, Tree, UpdateError, check_name
from update.git import Git
from update.record import RECORD_FILE, TRAILER, Record, parse_record

MAX_TARBALL_BYTES = 1 << 30  # Unpacked.
ARCHIVE_SUFFIXES = (".tar.gz", ".tgz", ".tar", ".zip")
NAME_THE_SOURCE = "`make update FROM=URL`, with the course's repository or a newer tarball"

_FETCHED = "refs/workbook/release"
_RELEASES = f"--grep=^{TRAILER}$"


@dataclass(frozen=True)
class Release:
    source: str  # Where it came from.
    files: Tree
    commit: str = ""  # Empty for a tarball.
    is_guess: bool = False  # The source is a remote that nobody named, and may be the student's.

    def record(self, git: Git) -> Record | None:
        file = self.files.get(RECORD_FILE)
        return parse_record(git.content(file), f"{RECORD_FILE} in {self.source}") if file else None


def locate(source: str) -> str:
    """A path is made absolute, so that it means the same later and from anywhere."""
    path = Path(os.path.expanduser(source))
    return str(path.resolve()) if source and os.path.exists(path) else source


def newest_release(copy: Copy, asked: str) -> Release:
    """From the source asked for, or last asked for, or named by the staff; or else a remote."""
    source = asked or copy.recall("source") or (copy.record.upstream if copy.record else "")
    if not source:
        return _from_a_remote(copy.git)
    is_file = os.path.isfile(source)
    if is_file and not source.endswith(".bundle"):
        return Release(source, _read_tarball(copy.git, Path(source)))
    if source.endswith(ARCHIVE_SUFFIXES):
        raise UpdateError(f"there is no file {source}: download it, and give its path as FROM")
    return _at(copy.git, source, _fetch(copy.git, source))


def _at(git: Git, source: str, commit: str) -> Release:
    return Release(source, {check_name(n): file for n, file in git.tree(commit).items()}, commit)


def _fetch(git: Git, source: str) -> str:
    """The tip of its `main`, or of its default branch if it has no `main`."""
    print(f"fetching {source}", file=sys.stderr, flush=True)
    words = ["-c", "maintenance.auto=false", "fetch", "--quiet", "--no-tags", "--", source]
    done = git.attempt(*words, f"+refs/heads/main:{_FETCHED}", variables={"LC_ALL": "C"})
    if b"find remote ref" in done.stderr:
        done = git.attempt(*words, f"+HEAD:{_FETCHED}")
    if done.returncode != 0:
        reason = os.fsdecode(done.stderr).strip().partition("\n")[0]
        raise UpdateError(f"cannot fetch {source} ({reason}). To name another: {NAME_THE_SOURCE}")
    return git.ask("rev-parse", _FETCHED)


def _from_a_remote(git: Git) -> Release:
    """By custom a fork calls the course's repository `upstream`, and its own `origin`."""
    remotes = git.ask("remote").split()
    for remote in sorted(remotes, key=lambda name: (name != "upstream", name == "origin")):
        tip = _fetch(git, remote)
        if last := git.ask("rev-list", "-1", _RELEASES, tip):
            release = _at(git, remote, last)
            if not _has_students_work(git, release, tip):
                release = _at(git, remote, tip)
            return replace(release, is_guess=True)
    raise UpdateError(f"this copy does not know where releases come from: say {NAME_THE_SOURCE}")


def _has_students_work(git: Git, release: Release, tip: str) -> bool:
    """Whether someone who never made a release has since changed a file that students edit."""
    record = release.record(git)
    edited = list(record.originals) if record else []
    authors = git.ask("log", "--format=%ae", f"{release.commit}..{tip}", "--", *edited).split()
    return not set(authors) <= set(git.ask("log", "--format=%ae", _RELEASES, tip).split())


def _read_tarball(git: Git, path: Path) -> Tree:
    """Nothing is unpacked. Every name is taken from below the tarball's one top folder."""
    files, unpacked_bytes = {}, 0
    try:
        with tarfile.open(path) as tarball:
            for member in tarball:
                if (unpacked_bytes := unpacked_bytes + member.size) > MAX_TARBALL_BYTES:
                    raise UpdateError(f"{path} holds more than 1 GiB, so it is not a release")
                name = member.name.removeprefix("./").partition("/")[2]
                if name and member.issym():
                    files[check_name(name)] = git.hold(LINK, os.fsencode(member.linkname))
                elif name and member.isfile() and (stream := tarball.extractfile(member)):
                    mode = EXECUTABLE if member.mode & 0o100 else PLAIN
                    files[check_name(name)] = git.hold(mode, stream.read())
    except (tarfile.TarError, EOFError, zlib.error, OSError):
        raise UpdateError(f"{path} is not a whole tarball: download the course's again") from None
    record = Release(str(path), files).record(git)
    for name, file in record.files.items() if record else ():
        if name not in files or files[name].id != file.id:
            raise UpdateError(f"{name} in {path} is not as it was released: download it again")
    return files
