"""The measured times cover the slower solutions, and the rows, as they stand."""

import json

import pytest
from solution_files import ROOT, SOLUTIONS, directory_of, reference_of
from solution_text import text_of

from workbook.layout import open_workbook

EXERCISES = open_workbook(ROOT).rubric.exercises
MEASURED = json.loads((ROOT / "grader/staff/bench/fairness/h100.json").read_text())
SLOWER = sorted(SOLUTIONS.rglob("slower/*.patch"))


@pytest.mark.parametrize("path", SLOWER, ids=lambda p: f"{directory_of(p).name}-{p.stem}")
def test_a_slower_solution_applies_and_was_measured_slower(path):
    name, reference = directory_of(path).name, reference_of(directory_of(path))
    assert text_of(path) != reference.read_text()
    own, bar = (MEASURED[name][str(source.relative_to(ROOT))] for source in (path, reference))
    assert max(own[row] / bar[row] for row in bar) >= 1.3


@pytest.mark.parametrize("name", MEASURED)
def test_each_measured_source_exists_and_has_every_row(name):
    for source, times in MEASURED[name].items():
        assert (ROOT / source).is_file()
        assert times.keys() == EXERCISES[name].rows.keys()
