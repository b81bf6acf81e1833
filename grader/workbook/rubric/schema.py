"""The form of rubric.toml. handouts/grading.md says what each key means."""

from ..documents import (
    BOOLEAN,
    INTEGER,
    TEXT,
    Schema,
    Table,
    integer,
    list_of,
    number,
    table,
    table_of,
)

FORMAT = 1
MAX_POINTS = 10_000
MAX_SECONDS = 86_400
MAX_SEED = 2**31 - 1

# The kinds that have a cost. `unsupported` and `machine` are not the student's doing.
KINDS = (
    *("out-of-bounds", "misaligned", "use-after-free", "uninitialized", "race", "barrier"),
    *("warp-mask", "deadlock", "host-pointer", "wrong-answer", "crash", "timeout"),
    *("api-misuse", "leak", "compile-error", "not-allowed"),
)


def _named(value: Table) -> Table:
    """Names and paths reach Make, the shell and Criterion's filter, so they are kept plain."""
    return {
        "type": "object",
        "patternProperties": {"^[A-Za-z_][A-Za-z0-9_]*$": value},
        "additionalProperties": False,
        "description": "be named with letters, digits and underscores only",
    }


_POINTS = number(0, MAX_POINTS)
_PATH = TEXT | {
    "pattern": r"(?a)^\w[\w.-]*(/\w[\w.-]*)*$",
    "description": "be a plain path from the workbook's root, such as scan/scan.cu",
}
_HEADERS = list_of(_PATH | {"pattern": r"(?a)^\w[\w.-]*(/[\w*][\w.*-]*)*$"})
_COST = number(0, 1) | {
    "type": ["number", "string"],
    "pattern": "^(group|exercise)$",
    "description": 'be "group", "exercise" or a share from 0 to 1',
}
_COSTS = dict.fromkeys(KINDS, _COST)

_SPEED = table(
    {
        "slack": number(0.01, 1000),
        "grace_ms": number(0, 1000),
        "zero_at": number(1.01, 1000),
        "rounds": integer(1, 30),
        "remeasure_within": number(0, 1),
    },
    optional={
        "predict": _PATH
        | {"description": 'name a card, such as "h100", or its file from the workbook\'s root'}
    },
)

_LIMITS = table(
    {
        "source_bytes": integer(1, 100_000_000),
        "compile_seconds": integer(1, MAX_SECONDS),
        "case_seconds": integer(1, MAX_SECONDS),
        "group_seconds": integer(1, MAX_SECONDS),
        "memory_mib": integer(1, 1 << 20),
        "processes": integer(1, 100_000),
        "disk_mib": integer(1, 1 << 20),
    }
)

_EXERCISE = table(
    required={
        "directory": _PATH,
        "files": list_of(_PATH) | {"minItems": 1, "description": "name at least one graded file"},
        "correctness": _POINTS,
        "groups": _named(_POINTS),
    },
    optional={
        "program": _PATH,
        "section": TEXT,
        "headers": _HEADERS,
        "uses": list_of(TEXT),
        "speed": _POINTS,
        "extra_credit": _POINTS,
        "writeup_weight": _POINTS,
        "rows": table_of(TEXT | {"pattern": r"\S", "description": "hold the driver's flags"}),
        "costs": table({}, _COSTS),
        "allow_libraries": BOOLEAN,
        "strict_fences": BOOLEAN,
    },
)

_SHARE = number(0, 1)

_ASSIGNMENT = table(
    required={"exercises": list_of(TEXT) | {"minItems": 1, "description": "name an exercise"}},
    optional={
        "title": TEXT | {"pattern": r"\S", "description": "not be blank"},
        "due": TEXT,
        "writeup": _POINTS,
    },
)

_LATE = table(
    required={},
    optional={
        "timezone": TEXT,
        "grace_minutes": integer(0, 100_000),
        "per_day": _SHARE,
        "cap": _SHARE,
        "free_days": integer(0, 1000),
    },
)

_TOP = table(
    required={
        "format": INTEGER,
        "seed": integer(0, MAX_SEED),
        "speed": _SPEED,
        "limits": _LIMITS,
        "costs": table(_COSTS),
        "exercises": _named(_EXERCISE),
    },
    optional={
        "headers": _HEADERS,
        "writeup": table({}, {"points": _POINTS}),
        "assignments": _named(_ASSIGNMENT),
        "late": _LATE,
    },
)

RUBRIC = Schema(_TOP, formats=(FORMAT,))
