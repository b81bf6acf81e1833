"""A finding: one thing that is wrong, or worth knowing, at a line of source."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, fields

from .documents import Table

SEVERITIES = ("error", "warning", "note")

# These follow from the other kinds, so those are worth reading first.
_SYMPTOMS = ("wrong-answer", "crash", "timeout")

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Finding:
    """Files inside the workbook or the submission are named from its root. Line 0 is no line."""

    kind: str
    message: str
    file: str = ""
    line: int = 0
    severity: str = "error"
    fix: str = ""
    other_file: str = ""
    other_line: int = 0
    other_message: str = ""
    detail: str = ""
    replay: str = ""

    @property
    def is_error(self) -> bool:
        return self.severity == "error"

    @property
    def is_symptom(self) -> bool:
        return self.kind in _SYMPTOMS

    @property
    def places(self) -> frozenset[tuple[str, int]]:
        other = [(self.other_file, self.other_line)] if self.other_file else []
        return frozenset([(self.file, self.line), *other])


def printable(text: str) -> str:
    """Text that a student's program had a hand in, without what a terminal would obey."""
    return _UNPRINTABLE.sub("?", text)


TEXT_FIELDS = tuple(field.name for field in fields(Finding) if field.type is str)


def parse_findings(owner: Table) -> tuple[Finding, ...]:
    """The `findings` of a judge's line or of a saved result."""
    return tuple(map(_parse_finding, owner.get("findings", ())))


def _parse_finding(table: Table) -> Finding:
    texts = {key: printable(table.get(key, "")) for key in TEXT_FIELDS}
    if texts["severity"] not in SEVERITIES:
        texts["severity"] = "error"
    return Finding(**texts, line=table.get("line", 0), other_line=table.get("other_line", 0))


def fold(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The first and gravest of each kind at each pair of places, the most useful first."""
    kept: dict[object, Finding] = {}
    for finding in sorted(findings, key=_rank):
        kept.setdefault((_sort_of(finding), finding.places), finding)
    return tuple(kept.values())


def one_per_bug(findings: Iterable[Finding]) -> list[Finding]:
    """Folds further, for a reader: one missing barrier races a line with several others."""
    kept: list[Finding] = []
    for finding in fold(findings):
        if not any(_same_bug(finding, other) for other in kept):
            kept.append(finding)
    return kept


def _sort_of(finding: Finding) -> tuple[str, str]:
    """Holds have no line to tell them apart, and one that excuses must hide none that accuses."""
    return finding.kind, finding.message if finding.kind == "held" else ""


def _same_bug(finding: Finding, other: Finding) -> bool:
    if _sort_of(finding) != _sort_of(other):
        return False
    if finding.kind == "race":
        return bool(finding.places & other.places)
    return (finding.file, finding.line) == (other.file, other.line)


def _rank(finding: Finding) -> tuple[int, bool]:
    return SEVERITIES.index(finding.severity), finding.is_symptom
