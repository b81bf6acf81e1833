"""Results as HTML, for pages that stand alone: no scripts, and nothing to fetch.

All markup is in templates, where every value is escaped unless it is `Markup`. A package's own
templates/ may import the macros of parts.html.
"""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2
from markupsafe import Markup

from ..findings import Finding, one_per_bug, printable
from ..score.scoring import Result
from .pictures import extract_pictures
from .table import (
    predicted_lines,
    prediction_label,
    result_notes,
    show_fraction,
    show_points,
    speed_lines,
)

MAX_SHOWN_FINDINGS = 12
MAX_SHOWN_COLUMNS = 300
CONTEXT_LINES = 3


@dataclass(frozen=True)
class _Line:
    number: int
    code: str
    kind: str  # fault, other or plain.
    remark: str
    follows_gap: bool


@dataclass(frozen=True)
class _Card:
    finding: Finding
    own_lines: list[_Line]
    other_lines: list[_Line] | None  # None unless the other party needs an excerpt of its own.
    detail: str
    pictures: dict[str, str]


def fill(package: str, template: str, /, **values: object) -> Markup:
    """A part of a page, from the templates/ of `package`."""
    return Markup(printable(_environment(package).get_template(template).render(values)))


def document(title: str, body: Markup) -> str:
    return f"{fill(__package__, 'document.html', title=title, body=body)}\n"


def grid(lines: Sequence[Sequence[str]]) -> Markup:
    """A table whose first line is its heading, such as `table.score_lines` gives."""
    return fill(__package__, "grid.html", lines=lines)


def exercise_section(
    result: Result, texts: Mapping[str, str], picture_folders: Sequence[Path] = (), points: str = ""
) -> Markup:
    """Groups, times and findings. Only `texts`, the graded files by name, are ever quoted.

    `points` is shown in place of the result's own.
    """
    bugs, label = one_per_bug(result.findings), prediction_label(result)
    is_timed = any(row.reference_ms for row in result.rows)
    return fill(
        __package__,
        "exercise.html",
        result=result,
        points=points,
        notes=result_notes(result),
        times=predicted_lines(result) if label else speed_lines(result) if is_timed else None,
        label=label,
        cards=[_card(bug, texts, picture_folders) for bug in bugs[:MAX_SHOWN_FINDINGS]],
        unshown=len(bugs[MAX_SHOWN_FINDINGS:]),
    )


def _card(finding: Finding, texts: Mapping[str, str], folders: Sequence[Path]) -> _Card:
    """The finding's line in its context, and the other party's with its remark."""
    detail, pictures = extract_pictures(finding.detail, folders)
    remarks, other_lines = {finding.line: ""}, None
    other_text = texts.get(finding.other_file, "")
    if finding.other_file == finding.file and 0 < finding.other_line <= other_text.count("\n"):
        remarks[finding.other_line] = finding.other_message
    elif finding.other_file:
        other_lines = _excerpt(other_text, {finding.other_line: ""}, 0)
    own_lines = _excerpt(texts.get(finding.file, ""), remarks, finding.line)
    return _Card(finding, own_lines, other_lines, detail.rstrip(), pictures)


def _excerpt(text: str, remarks: Mapping[int, str], at_fault: int) -> list[_Line]:
    lines = text.removesuffix("\n").split("\n") if text else []
    marked = [number for number in remarks if 0 < number <= len(lines)]
    near = {number + step for number in marked for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
    shown = sorted(number for number in near if 0 < number <= len(lines))
    return [
        _Line(
            number,
            code=lines[number - 1][:MAX_SHOWN_COLUMNS],
            kind="fault" if number == at_fault else "other" if number in marked else "plain",
            remark=remarks.get(number, ""),
            follows_gap=number > shown[0] and number - 1 not in near,
        )
        for number in shown
    ]


@functools.cache
def _environment(package: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, __package__)]),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"points": show_points, "out_of": show_fraction}
    return environment
