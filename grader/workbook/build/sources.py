"""Reads graded files: takes them from a submission, and tells a stub from an attempt."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from ..findings import Finding, printable
from ..rubric import Exercise
from ..text import decode

DIGEST_FILE = ".stub-digest"

_LITERAL_OR_COMMENT = re.compile(
    r"""(?P<literal> \#[ \t]*include[ \t]*<[^>\n]{0,4096}> | \b\d[\w.']*
                   | \b(?:u8|[uUL])?R"(?P<fence>[^\s()]{0,16})\(.*?(?:\)(?P=fence)"|\Z)
                   | "(?:\\.|[^"\\\n])*+"? | '(?:\\.|[^'\\\n])*+'? )
      | //(?:\\\n|[^\n])*+ | /\*.*?(?:\*/|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_TODO = re.compile(r"//\s*(TODO\(\w+\):.*)")


@dataclass
class Sources:
    """The files of one exercise in one tree."""

    texts: dict[str, str] = field(default_factory=dict)  # Of those that could be taken.
    findings: list[Finding] = field(default_factory=list)  # About those that could not.

    def digest(self) -> str:
        return _sha256("".join(f"{name}\0{text}\0" for name, text in sorted(self.texts.items())))


def read_sources(tree: Path, exercise: Exercise, limit_bytes: int) -> Sources:
    sources = Sources()
    for name in exercise.all_files:
        path = tree / name
        if not path.exists():
            message = f"{exercise.name} needs {name}, which is missing"
            sources.findings.append(Finding("compile-error", message, name))
        elif problem := _refusal(path, tree, limit_bytes):
            sources.findings.append(Finding("not-allowed", f"{name} {problem}", name))
        else:
            try:
                sources.texts[name] = decode(path.read_bytes())
            except UnicodeError:
                message = f"{name} is not text: save it as UTF-8"
                sources.findings.append(Finding("compile-error", message, name))
    return sources


def _refusal(path: Path, tree: Path, limit_bytes: int) -> str:
    if not path.resolve().is_relative_to(tree.resolve()):
        return "is a link that leads out of the submission"
    if not path.is_file():
        return "is not a plain file"
    if path.stat().st_size > limit_bytes:
        return f"is larger than the limit of {limit_bytes:,} bytes"
    return ""


def stage(texts: Mapping[str, str], tree: Path) -> None:
    """A file that is right already keeps its date, so that Make keeps what it built from it."""
    for name, text in texts.items():
        path, content = tree / name, text.encode(errors="surrogateescape")
        if not path.exists() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def without_comments(text: str) -> str:
    """The code, with every line still at its number."""
    return _LITERAL_OR_COMMENT.sub(lambda m: m["literal"] or " " + "\n" * m[0].count("\n"), text)


def first_line(text: str, pattern: str) -> int:
    """The first line of code that matches, or 0."""
    code = without_comments(text)
    match = re.search(pattern, code, re.MULTILINE)
    return code.count("\n", 0, match.start()) + 1 if match else 0


def open_todos(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if match := _TODO.search(line):
            yield number, printable(match[1].strip())


def why_todo(root: Path, tree: Path, exercise: Exercise, sources: Sources) -> str:
    """Why there is nothing to grade; empty if there is something."""
    if not any((tree / name).exists() for name in exercise.files):
        return f"{exercise.files[0]} is missing"
    if all(is_stub(root, name, sources.texts.get(name)) for name in exercise.files):
        return f"{exercise.files[0]} is still the stub"
    return ""


def is_stub(root: Path, name: str, text: str | None) -> bool:
    record = (root / name).with_name(DIGEST_FILE)
    if text is None or not record.exists():
        return False
    return _digest_line(name, text) in record.read_text().splitlines()


def record_stubs(root: Path, exercises: list[Exercise]) -> list[Path]:
    """Takes the graded files as they stand to be the stubs. Returns the files written.

    Earlier stubs stay on record, since a student who has not updated still has one. The reference
    does not, in case it was recorded by mistake.
    """
    records: dict[Path, list[str]] = {}
    for name in (name for exercise in exercises for name in exercise.files):
        if not (root / name).is_file():
            raise InputError(f"the rubric names {name}, which is not in {root}")
        record = (root / name).with_name(DIGEST_FILE)
        lines = records.setdefault(
            record, record.read_text().splitlines() if record.exists() else []
        )
        reference = root / "solutions" / name
        answer = _digest_line(name, decode(reference.read_bytes())) if reference.is_file() else ""
        line = _digest_line(name, decode((root / name).read_bytes()))
        lines[:] = [*(earlier for earlier in lines if earlier not in (answer, line)), line]
    for record, lines in records.items():
        record.write_text("".join(f"{line}\n" for line in lines))
    return list(records)


def _digest_line(name: str, text: str) -> str:
    return f"{_sha256(''.join(without_comments(text).split()))}  {Path(name).name}"


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()
