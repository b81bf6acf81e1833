"""The form of a results file, as far as it is read again. The rest is worked out from this part."""

from ..documents import BOOLEAN, INTEGER, NUMBER, TEXT, Schema, Table, list_of, table, table_of
from ..findings import TEXT_FIELDS

FORMAT = 1


def _record(required: Table, optional: Table | None = None) -> Table:
    return table(required, optional, closed=False)


_FINDINGS = list_of(
    _record({}, dict.fromkeys(TEXT_FIELDS, TEXT) | {"line": INTEGER, "other_line": INTEGER})
)
_SAMPLES = list_of(NUMBER | {"minimum": 1e-12, "maximum": 1e12})

_GROUP = _record(
    {"answers_right": BOOLEAN},
    {"findings": _FINDINGS, "cases": INTEGER, "gpu_right": BOOLEAN, "sanitized": BOOLEAN},
)

_SIDES = ("student_ms", "reference_ms")
_TIMING = _record(
    {"flags": TEXT, "status": TEXT},
    dict.fromkeys((*_SIDES, "tuned_ms", "ceiling_ms"), _SAMPLES)
    | {"least_bytes": INTEGER, "seeds": list_of(INTEGER), "findings": _FINDINGS},
) | {
    "anyOf": [
        _record({"status": {"not": {"enum": ["ok"]}}}),
        _record({side: {"minItems": 1} for side in _SIDES}),
    ],
    "description": "have times for both sides, since its status is ok",
}

_PREDICTED = _record(
    dict.fromkeys(("flags", "card", "label", "status"), TEXT),
    dict.fromkeys(
        ("student_ms", "reference_ms", "impossible_ms", "host_ms", "overstated_ms"),
        NUMBER | {"minimum": 0, "maximum": 1e12},
    )
    | {"how": TEXT, "findings": _FINDINGS},
)

_EVIDENCE = _record(
    {"source_hash": TEXT, "todo": TEXT, "untimed": TEXT, "groups": table_of(_GROUP)},
    {"findings": _FINDINGS, "timings": list_of(_TIMING), "supplied": list_of(TEXT), "key_id": TEXT}
    | {"predictions": list_of(_PREDICTED), "unpredicted": TEXT},
)

_TOP = _record(
    required={
        "format": INTEGER,
        "device": TEXT,
        "card": _record({"name": TEXT, "peak_gb_per_s": NUMBER}, {"architecture": INTEGER}),
        "graded_at": TEXT,
        "submission": TEXT,
        "seed": INTEGER,
        "toolkit": TEXT,
        "sandboxed": BOOLEAN,
        "exercises": table_of(_record({"evidence": _EVIDENCE})),
    },
    optional={
        "rubric": {"type": "object"},
        # What a class run adds.
        "sources": table_of(TEXT),
        "fingerprint": TEXT,
        "input_key": TEXT,
        "gpu_seconds": NUMBER,
    },
)

RESULTS = Schema(_TOP, formats=(FORMAT,))
