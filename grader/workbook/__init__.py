"""The workbook's grader.

`build` compiles a submission, inside a `sandbox`. `score` runs the judges, and turns what they saw
into points by the `rubric`. `report` shows the results. `tutor` holds the student's tools, and
`course` the staff's.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .score.grading import Result, grade_exercise

__all__ = ["Result", "grade_exercise"]


def __getattr__(name: str) -> object:
    """Many commands grade nothing, and importing what does would be most of their time."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(".score.grading", __name__), name)
