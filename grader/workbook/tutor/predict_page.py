"""The page of `make predict`: a timeline, a roofline, and the source shaded by cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..documents import Table
from ..report.page import MAX_SHOWN_COLUMNS, document, fill
from ..score.prediction.card import Card
from .charts import roofline, show_us, timeline
from .predict import Outlook, Row

TITLE = "Predicted times"


@dataclass(frozen=True)
class _Line:
    number: int
    code: str
    us: float
    heat: float  # From 0 to 1, for the costliest line.
    remarks: list[str]


def predict_page(card: Card, outlooks: Sequence[Outlook]) -> str:
    sections = [
        (outlook, [_details(card, outlook, row) for row in outlook.rows if row.own.calls])
        for outlook in outlooks
    ]
    body = fill(__package__, "predict.html", title=TITLE, card=card, sections=sections, us=show_us)
    return document(TITLE, body)


def _details(card: Card, outlook: Outlook, row: Row) -> dict[str, object]:
    call = row.own.calls[-1]
    kernels = call["kernels"]
    lines = [line for kernel in kernels for line in kernel["lines"]]
    return {
        "row": row,
        "is_open": row is outlook.telling_row,
        "kernels": kernels,
        "timeline": timeline(call),
        "roofline": roofline(card, kernels),
        "sources": _shaded(outlook.texts, lines),
        "elsewhere_us": sum(line["us"] for line in lines if line["file"] not in outlook.texts),
    }


def _shaded(texts: Mapping[str, str], costs: Sequence[Table]) -> dict[str, list[_Line]]:
    """Each graded file that has a cost. A line that several kernels share has their sum."""
    spent: dict[tuple[str, int], float] = {}
    remarks: dict[tuple[str, int], list[str]] = {}
    for cost in costs:
        place = (cost["file"], cost["line"])
        spent[place] = spent.get(place, 0) + cost["us"]
        remarks.setdefault(place, []).extend(
            f"{advice['text']}; about {show_us(advice['saving_us'])} to gain"
            for advice in cost["advice"]
        )
    most = max(spent.values(), default=0) or 1
    return {
        name: [
            _Line(
                number,
                code[:MAX_SHOWN_COLUMNS],
                spent.get((name, number), 0),
                spent.get((name, number), 0) / most,
                remarks.get((name, number), []),
            )
            for number, code in enumerate(text.removesuffix("\n").split("\n"), 1)
        ]
        for name, text in texts.items()
        if any(file == name for file, _ in spent)
    }
