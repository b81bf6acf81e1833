"""Keeps a section that the workbook gained later out of a course that began without it.

Otherwise an upgrade would add columns to that course's gradebook and exports, and points to what
its totals are out of.
"""

from collections.abc import Collection
from dataclasses import replace

from ..layout import RUBRIC_FILE, Workbook
from ..rubric import parse_rubric
from .record import Record

_LATER_SECTIONS = ("speed",)  # Than the first release.
_SETTING = "later_sections"  # Those that the course has.


def for_course(record: Record, workbook: Workbook, named: Collection[str]) -> Workbook:
    """`workbook` has its own rubric. A section joins for good once a run or an assignment names it
    or one of its exercises; a new course has them all."""
    rubric = workbook.rubric
    is_new = not (record.people or record.collected)
    joined = set(record.settings.get(_SETTING, _LATER_SECTIONS if is_new else ()))
    wanted = {*named, *record.collected, *(name for a in rubric.declared for name in a.exercises)}
    joined |= {e.section for e in rubric.exercises.values() if wanted & {e.name, e.section}}
    record.settings[_SETTING] = [section for section in _LATER_SECTIONS if section in joined]
    kept = {
        name: rubric.document["exercises"][name]
        for name, exercise in rubric.exercises.items()
        if exercise.section in joined or exercise.section not in _LATER_SECTIONS
    }
    if len(kept) in (0, len(rubric.exercises)):
        return workbook
    document = rubric.document | {"exercises": kept}
    return replace(workbook, rubric=parse_rubric(document, RUBRIC_FILE))
