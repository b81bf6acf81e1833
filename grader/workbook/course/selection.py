"""Picks the graded files and the write-ups out of all that was handed in."""

import functools
import json
import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from ..build.sources import is_stub
from ..findings import printable
from ..layout import Workbook
from ..rubric import Exercise
from ..tutor.hand_in import WRITEUP_TEMPLATE
from .archives import Entry, Parts, Refusal, Walk

MAX_COPIES = 30  # Of one graded file.
MAX_WRITEUPS = 5
MAX_WRITEUP_BYTES = 50_000_000

# What platforms, browsers and editors do to a name: scan-1.cu, scan (1).cu, scan copy.cu.txt.
# From its eighth copy on, Canvas adds a UUID in place of a number.
_UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
_DECORATION = re.compile(rf"(?:-{_UUID}|-\d+| ?\(\d+\)|(?: -)? copy(?: \d+)?| \d+)+(?=\.)")
_DOUBLED_SUFFIX = re.compile(r"(\.\w+)(?:\1|(?<=\.cu)\.txt)$")
_WRITEUP = re.compile(
    r".*(?:write[-_ ]?up.*\.(?:md|txt|tex|pdf|docx?|rtf|odt)|report.*\.(?:md|pdf|docx?|odt))"
)
CODE_SUFFIXES = (".cu", ".cpp", ".cc", ".cuh")
UNOPENED_SUFFIXES = (".rar", ".7z", ".zst", ".gz", ".bundle", ".pack")
_MISTAKEN_SUFFIXES = (".txt", ".c", ".cxx", ".cuda")  # In place of a graded file's own.
# What Canvas and Moodle make of a link or of text that was handed in, and a bare repository.
_POINTER = re.compile(r"(?:.*_\d+_(?:link|text)|onlinetext)\.html|packed-refs")
# The second byte of a GBK, Big5 or Shift JIS character can be a backslash's. At the end of a
# comment, that would make the compiler drop the next line.
_FALSE_SPLICE = re.compile(r"(?m)^(?=.*\ufffd)(.*[^\x00-\x7f])\\$")


@dataclass(frozen=True)
class Copy:
    """A file that may be the one to grade."""

    path: Parts
    text: str
    is_named_right: bool  # Otherwise its name only mentions the graded file's: scan_final.cu.

    @property
    def shown(self) -> str:
        return "/".join(self.path)


@dataclass
class Selection:
    files: dict[str, str] = field(default_factory=dict)
    writeups: dict[str, bytes] = field(default_factory=dict)
    rivals: dict[str, list[Copy]] = field(default_factory=dict)  # Where staff must choose.
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    refusal: str = ""

    @property
    def contents(self) -> dict[str, bytes]:
        """Of the tree that is graded."""
        sources = {name: text.encode(errors="replace") for name, text in self.files.items()}
        return {} if self.refusal else sources | self.writeups

    @property
    def ambiguities(self) -> dict[str, str]:
        return {name: _describe(name, copies) for name, copies in self.rivals.items()}


@dataclass
class _Haul:
    copies: dict[str, list[Copy]] = field(default_factory=dict)  # By graded file.
    writeups: dict[bytes, Parts] = field(default_factory=dict)
    other_pdfs: dict[bytes, Parts] = field(default_factory=dict)  # In case there is no write-up.
    links: list[Parts] = field(default_factory=list)
    built_in: set[Parts] = field(default_factory=set)  # Folders with a Makefile.
    strays: list[Parts] = field(default_factory=list)  # Work, perhaps, that has no graded name.
    notes: list[str] = field(default_factory=list)


def source_text(data: bytes) -> str:
    """What is not Unicode, as in an older editor's comments, becomes U+FFFD."""
    text = re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data), "replace"))
    return (_FALSE_SPLICE.sub(r"\1", text) if "\ufffd" in text else text).removesuffix("\x1a")


def plain_name(name: str) -> str:
    """The name as the student meant it, in lower case."""
    return _DOUBLED_SUFFIX.sub(r"\1", _DECORATION.sub("", name.strip().lower()[-255:]))


class Selector:
    def __init__(self, workbook: Workbook, wanted: Sequence[Exercise] = ()) -> None:
        """All graded files are taken, but only the lack of one that is `wanted` raises a doubt."""
        self._workbook = workbook
        self._is_stub = functools.lru_cache(maxsize=64)(functools.partial(is_stub, workbook.root))
        exercises = workbook.rubric.exercises.values()
        self.graded = list(dict.fromkeys(name for e in exercises for name in e.all_files))
        self.wanted = [name for exercise in wanted or exercises for name in exercise.files]
        self._by_name: dict[str, list[str]] = {}
        for name in self.graded:
            self._by_name.setdefault(plain_name(PurePosixPath(name).name), []).append(name)
        stems = [PurePosixPath(name).stem for name in self._by_name]
        self._mistaken_names = {stem + suffix for stem in stems for suffix in _MISTAKEN_SUFFIXES}
        template = workbook.root / WRITEUP_TEMPLATE
        self._template = template.read_bytes().split() if template.is_file() else []

    @functools.cached_property
    def _given(self) -> set[str]:
        """The names of the workbook's own sources."""
        root, exercises = self._workbook.root, self._workbook.rubric.exercises.values()
        tops = ["common", "handouts", *(exercise.directory for exercise in exercises)]
        listings = (names for top in tops for _, _, names in os.walk(root / top))
        return {name.lower() for names in listings for name in names if ".c" in name}

    def is_graded_name(self, name: str) -> bool:
        return plain_name(name) in self._by_name

    def select(self, uploads: Iterable[Entry]) -> Selection:
        try:
            selection = self._select(uploads)
        except Refusal as refusal:
            return Selection(refusal=printable(str(refusal)))
        selection.notes = list(map(printable, selection.notes))
        selection.doubts = list(map(printable, selection.doubts))
        return selection

    def _select(self, uploads: Iterable[Entry]) -> Selection:
        haul = _Haul()
        for upload in uploads:
            if upload.is_link:
                raise Refusal(f"{upload.name} is a link, and links are not followed")
            for path, entry in Walk().files(upload):
                self._note(haul, path, entry)
        selection = Selection(writeups=_name_writeups(haul), notes=haul.notes)
        for name in self.graded:
            _refuse_links(name, haul)
            self._choose(name, haul, selection)
        self._check_gaps(haul, selection)
        return selection

    def _check_gaps(self, haul: _Haul, selection: Selection) -> None:
        """A file without work earns 0, which is wrong if the work lies elsewhere."""
        lacking = [
            name
            for name in self.graded
            if name not in selection.rivals
            and not self.is_work(name, selection.files.get(name, ""))
        ]
        if lacking == self.graded and haul.strays:
            strays = _some_paths(haul.strays)
            raise Refusal(f"it has no graded file with work in it, but that may be in {strays}")
        lacking = [name for name in self.wanted if name in lacking]
        if lacking and (files := [p for p in haul.strays if not _POINTER.fullmatch(p[-1])]):
            names = ", ".join(PurePosixPath(name).name for name in lacking)
            selection.doubts.append(
                f"passed over {_some_paths(files)}, and found no work as {names}"
            )
        elif lacking == self.wanted:
            selection.doubts.append("every graded file is missing, empty or the stub, and earns 0")

    def is_work(self, name: str, text: str) -> bool:
        return bool(text.strip()) and not self._is_stub(name, text)

    def _note(self, haul: _Haul, path: Parts, entry: Entry) -> None:
        plain = plain_name(entry.name)
        is_code = plain.endswith(CODE_SUFFIXES) or plain in self._mistaken_names
        is_foreign_code = is_code and plain not in self._by_name and plain not in self._given
        if entry.is_link:
            haul.links.append(path)
        elif plain == "makefile":
            haul.built_in.add(path[:-1])
        elif names := self._by_name.get(plain):
            placed = [name for name in names if _is_at(path, name)]
            self._note_copy(haul, path, entry, placed or names, len(placed or names) == 1)
        elif is_foreign_code and (names := self._mentioned_in(plain)):
            if entry.size <= self._workbook.rubric.limits.source_bytes:
                self._note_copy(haul, path, entry, names, is_named_right=False)
        elif _WRITEUP.fullmatch(plain) or (plain.endswith(".pdf") and len(path) <= 2):
            self._note_writeup(haul, path, entry)
        elif plain.endswith(".pdf"):
            if entry.size <= MAX_WRITEUP_BYTES and len(haul.other_pdfs) < MAX_WRITEUPS:
                haul.other_pdfs.setdefault(entry.read(MAX_WRITEUP_BYTES), path)
        elif is_foreign_code or plain.endswith(UNOPENED_SUFFIXES) or _POINTER.fullmatch(plain):
            haul.strays.append(path)

    def _mentioned_in(self, plain: str) -> list[str]:
        letters = re.sub(r"[^a-z0-9]", "", plain)
        stems = {name: PurePosixPath(name).stem.lower().replace("_", "") for name in self.graded}
        return [name for name, stem in stems.items() if stem in letters]

    def _note_copy(
        self, haul: _Haul, path: Parts, entry: Entry, names: list[str], is_named_right: bool
    ) -> None:
        text = source_text(entry.read(self._workbook.rubric.limits.source_bytes))
        for name in names:
            copies = haul.copies.setdefault(name, [])
            copies.append(Copy(path, text, is_named_right))
            if len(copies) > MAX_COPIES:
                raise Refusal(f"it holds more than the limit of {MAX_COPIES} copies of {name}")

    def _note_writeup(self, haul: _Haul, path: Parts, entry: Entry) -> None:
        if entry.size > MAX_WRITEUP_BYTES or len(haul.writeups) == MAX_WRITEUPS:
            limits = f"{MAX_WRITEUPS} write-ups of {MAX_WRITEUP_BYTES:,} bytes each"
            haul.notes.append(f"passed over {'/'.join(path)}: the limit is {limits}")
            return
        data = entry.read(MAX_WRITEUP_BYTES)
        if data.strip() and data.split(None, len(self._template)) != self._template:
            haul.writeups.setdefault(data, path)

    def _choose(self, name: str, haul: _Haul, selection: Selection) -> None:
        copies = haul.copies.get(name, [])
        worked = [c for c in copies if self.is_work(name, c.text)]
        named = [copy for copy in worked if copy.is_named_right]
        if worked and not named:
            selection.rivals[name] = _distinct(worked, name)
            return
        finalists = _distinct(_built(named, name, haul.built_in) or named, name)
        if len(finalists) > 1:
            selection.rivals[name] = finalists
        elif choices := finalists or [copy for copy in copies if copy.is_named_right]:
            chosen = choices[0]
            selection.files[name] = chosen.text
            passed = [c.shown for c in worked if c.text.split() != chosen.text.split()]
            if passed or chosen.path[-1] != PurePosixPath(name).name:
                others = f", and not {', '.join(passed)}" if passed else ""
                selection.notes.append(f"took {chosen.shown} as {name}{others}")


def _describe(name: str, copies: Sequence[Copy]) -> str:
    listed = " or ".join(f"({number}) {copy.shown}" for number, copy in enumerate(copies, 1))
    lead = "could be" if len(copies) > 1 else "has no work under its own name, but could be"
    return printable(f"{name} {lead} {listed}")


def _some_paths(paths: Sequence[Parts]) -> str:
    return ", ".join("/".join(path) for path in paths[:3])


def _is_at(path: Parts, name: str) -> bool:
    wanted = name.lower().split("/")
    return [part.lower() for part in path[-len(wanted) :]] == wanted


def _distinct(copies: Sequence[Copy], name: str) -> list[Copy]:
    """One of each that differs by more than the ends of its lines; that at the right path first."""
    kept: dict[str, Copy] = {}
    for copy in sorted(copies, key=lambda copy: not _is_at(copy.path, name)):
        kept.setdefault("\n".join(map(str.rstrip, copy.text.rstrip().split("\n"))), copy)
    return list(kept.values())


def _built(copies: Sequence[Copy], name: str, built_in: set[Parts]) -> list[Copy]:
    """In a checkout, the file that `make check` tested outranks backups and old archives in it."""
    for copy in copies:
        if _is_at(copy.path, name) and copy.path[:-1] in built_in:
            root = copy.path[: -len(name.split("/"))]
            if all(other.path[: len(root)] == root for other in copies):
                return [other for other in copies if other.path == copy.path]
    return []


def _refuse_links(name: str, haul: _Haul) -> None:
    """A link matters only if it stands for the graded file, or for a folder on the way to it."""
    copies = [copy for copy in haul.copies.get(name, []) if copy.is_named_right]
    graded = PurePosixPath(name)
    for link in haul.links:
        # A built program may be linked under its folder's name, as render/render.
        is_program = len(link) > 1 and link[-1] == link[-2]
        is_folder = not is_program and any(_is_at(link, str(up)) for up in graded.parents[:-1])
        stands_in = is_folder or plain_name(link[-1]) == plain_name(graded.name)
        leads_to_copy = any(copy.path[: len(link)] == link for copy in copies)
        if _is_at(link, name) or leads_to_copy or (stands_in and not copies):
            raise Refusal(f"{'/'.join(link)} is a link, and {name} is not taken through one")


def _name_writeups(haul: _Haul) -> dict[str, bytes]:
    named: dict[str, bytes] = {}
    for data, path in (haul.writeups or haul.other_pdfs).items():
        suffix = PurePosixPath(plain_name(path[-1])).suffix
        number = f"-{len(named) + 1}" if f"writeup{suffix}" in named else ""
        named[f"writeup{number}{suffix}"] = data
    return named
