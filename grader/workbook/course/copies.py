"""The copy report of class.html: who handed in much the same file. No grade depends on it.

What it works out is kept by content, so that a class that has not changed costs only its hashing.
"""

import contextlib
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from ..build.sources import is_stub
from ..report import page
from ..rubric import Rubric
from ..text import decode
from .cohort import Student
from .files import write_text
from .grade import Grade, Part

if TYPE_CHECKING:
    from .overlap import Comparison

MAX_COMPARED_CHARACTERS = 50_000  # From the start of a file, which is far more than an answer has.
MAX_LISTED = 200  # Matches for each graded file.
MAX_SIDE_BY_SIDE = 10
MAX_SHOWN_LINES = 120
MAX_SHOWN_COLUMNS = 160
CONTEXT_LINES = 2

_KINDS = ("identical", "renamed", "similar")
_LEAST_TELLING = 20  # Stretches that count, in files of one form.
_OWN_FILES = ("copies.py", "overlap.py", "templates/copies_of_file.html")


@dataclass(frozen=True)
class Work:
    """A graded file that counts for some students. Partners have one between them."""

    name: str  # The stub's path.
    text: str
    students: frozenset[str]  # Ids.
    label: str
    fails: bool


@dataclass(frozen=True)
class _Match:
    """Everyone on one side has the same form. The first of each side is the one that is shown."""

    left: list[Work]
    right: list[Work]
    kind: str
    share: float
    shared: int

    @property
    def fails(self) -> bool:
        return self.left[0].fails and self.right[0].fails

    @property
    def is_commonplace(self) -> bool:
        """Many have written nearly this, so two may well have written just this."""
        return self.kind == "renamed" and self.shared < _LEAST_TELLING

    @property
    def rank(self) -> tuple[float, ...]:
        """There are many more ways to be wrong than right, so a shared fault says most."""
        kind = _KINDS.index(self.kind)
        return self.is_commonplace, -self.share, kind, not self.fails, -self.shared


def works_of(grades: Iterable[Grade], rubric: Rubric) -> Iterator[Work]:
    """Each file that counts for someone, once however many share it."""
    sharers: dict[tuple[str, Path], tuple[Part, list[Student]]] = {}
    for grade in grades:
        for part in grade.parts:
            for submission in () if part.is_writeup else part.submissions:
                _, students = sharers.setdefault((part.name, submission.tree), (part, []))
                students.append(grade.student)
    for (exercise, tree), (part, students) in sharers.items():
        ids, label = frozenset(s.id for s in students), " & ".join(s.label for s in students)
        fails = bool(part.result and part.result.status == "fail")
        for name in rubric.exercises[exercise].files:
            with contextlib.suppress(FileNotFoundError, UnicodeError):
                yield Work(name, decode((tree / name).read_bytes()), ids, label, fails)


def copy_report(works: Iterable[Work], root: Path, cache: Path) -> Markup:
    """A section of the page. `root` is the workbook's, and `cache` may be deleted at any time."""
    by_name = defaultdict(list)
    for work in works:
        by_name[work.name].append(work)
    parts = [_cached_part(name, found, root, cache) for name, found in by_name.items()]
    return page.fill(__package__, "copies.html", parts=[part for part in parts if part.strip()])


def _cached_part(name: str, works: list[Work], root: Path, cache: Path) -> Markup:
    works.sort(key=lambda work: (work.label, sorted(work.students)))
    stub = _stub(root, name)
    code = [(Path(__file__).parent / own).read_text(encoding="utf-8") for own in _OWN_FILES]
    facts = [(work.text, sorted(work.students), work.label, work.fails) for work in works]
    key, stem = _digest(json.dumps([code, stub, facts])), cache / name.replace("/", "-")
    kept = _load(Path(f"{stem}.part.json"))
    if key not in kept:
        attempts = [w for w in works if w.text.strip() and not is_stub(root, name, w.text)]
        kept = {key: _part(name, attempts, stub, Path(f"{stem}.forms.json"))}
        write_text(Path(f"{stem}.part.json"), json.dumps(kept))
    return Markup(kept[key])


def _stub(root: Path, name: str) -> str:
    """On a branch with the answers in the stubs' places, they must not pass for the stubs."""
    text = decode((root / name).read_bytes()) if (root / name).is_file() else ""
    return text if is_stub(root, name, text) else ""


def _part(name: str, works: Sequence[Work], stub: str, forms_cache: Path) -> str:
    if len(works) < 2:
        return ""
    from .overlap import Comparison, form_of  # Its libraries take a moment to load.

    texts = _grouped((work.text, work) for work in works)
    known, digests = _load(forms_cache), {text: _digest(text) for text in texts}
    forms = {key: known.get(key) or form_of(_head(text)) for text, key in digests.items()}
    write_text(forms_cache, json.dumps(forms))
    alike = _grouped((forms[digests[work.text]], work) for work in works)
    comparison = Comparison(list(alike), form_of(stub))
    matches, total = _matches(list(alike.values()), comparison)
    shown = [(match, *_sides(match, comparison)) for match in matches[:MAX_SIDE_BY_SIDE]]
    listed, unlisted = matches[MAX_SIDE_BY_SIDE:], total - len(matches)
    values = {"name": name, "shown": shown, "listed": listed, "unlisted": unlisted}
    return page.fill(__package__, "copies_of_file.html", **values) if matches else ""


def _matches(groups: list[list[Work]], comparison: "Comparison") -> tuple[list[_Match], int]:
    """The closest, and how many there are. Each group is the works of one form."""
    overlaps, close = comparison.closest(MAX_LISTED)
    matches = [
        _Match(groups[o.left], groups[o.right], "similar", o.share, o.shared) for o in overlaps
    ]
    for index, group in enumerate(groups):
        matches += _within(group, comparison.of_itself(index))
    matches = sorted(filter(_are_strangers, matches), key=lambda match: match.rank)
    return matches[:MAX_LISTED], len(matches) + close - len(overlaps)


def _within(group: list[Work], shared: int | None) -> Iterator[_Match]:
    """A ring is one match, and not one for each two of it. Equal texts need no other evidence."""
    copies = list(_grouped((work.text, work) for work in group).values())
    for first, *others in copies:
        if others:
            yield _Match([first], others, "identical", 1.0, shared or 0)
    if shared is not None and copies[1:]:
        yield _Match(copies[0], [w for same in copies[1:] for w in same], "renamed", 1.0, shared)


def _are_strangers(match: _Match) -> bool:
    return any(a.students.isdisjoint(b.students) for a in match.left for b in match.right)


def _sides(match: _Match, comparison: "Comparison") -> list[list[tuple[int, str, bool]]]:
    """For each side, the lines in common and those near them: number, text, and whether common."""
    texts = [_head(side[0].text) for side in (match.left, match.right)]
    sides = []
    for text, common in zip(texts, comparison.shared_lines(*texts), strict=True):
        steps = range(-CONTEXT_LINES, CONTEXT_LINES + 1)
        near = {number + step for number in common for step in steps}
        lines = enumerate(text.rstrip().split("\n"), 1)
        shown = [
            (n, line[:MAX_SHOWN_COLUMNS], n in common) for n, line in lines if n in near or not near
        ]
        sides.append(shown[:MAX_SHOWN_LINES])
    return sides


def _grouped(pairs: Iterable[tuple[str, Work]]) -> dict[str, list[Work]]:
    groups = defaultdict(list)
    for key, work in pairs:
        groups[key].append(work)
    return groups


def _head(text: str) -> str:
    return text[:MAX_COMPARED_CHARACTERS]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def _load(path: Path) -> dict[str, str]:
    with contextlib.suppress(OSError, ValueError, TypeError):
        return dict(json.loads(path.read_bytes()))
    return {}
