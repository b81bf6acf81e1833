"""Wrong code never passes, and is told why at the line; right code of any design passes."""

import re
from pathlib import Path

import pytest
from solution_files import (
    CORRECT,
    RUNGS,
    SOLUTIONS,
    TUNED,
    WRONG,
    described,
    directory_of,
    grade_tree,
    submission_with,
)
from solution_text import as_one_file


@pytest.mark.parametrize("wrong", WRONG, ids=str)
def test_wrong_solution_fails_with_its_finding(wrong, tmp_path):
    header, source, name = wrong.header, wrong.source, wrong.directory.name
    is_trick = header["group"] == "all"
    tree = submission_with(tmp_path, wrong.directory, source)

    result = grade_tree(name, tree, groups=None if is_trick else [header["group"]])

    assert result.status == "fail", described(result)
    found = [f for f in result.findings if f.kind == header["kind"] and f.severity == "error"]
    assert found, described(result)
    marked = [at for at, line in enumerate(source.splitlines(), 1) if "// FAULT" in line]
    if marked:
        graded = f"{wrong.directory}/{name}.cu"
        assert any(f.file == graded and f.line in marked for f in found), described(result)
    if "says" in header:
        said = " ".join(f"{f.message} {f.detail} {f.fix}" for f in found)
        assert header["says"] in said, described(result)
    if is_trick:
        assert result.points == 0, described(result)


def groups_failed_by(rung):
    return re.findall(r"^// fails: (\w+)$", rung.read_text(), re.MULTILINE)


def name_of(path):
    return f"{directory_of(path).name}-{path.stem}"


EARLY_RUNGS = sorted(filter(groups_failed_by, RUNGS))


@pytest.mark.parametrize("path", EARLY_RUNGS, ids=name_of)
def test_an_early_rung_fails_only_the_groups_that_it_names(path, tmp_path):
    directory = directory_of(path)
    tree = submission_with(tmp_path, directory, as_one_file(path))

    result = grade_tree(directory.name, tree)

    others = {group.name: group.status for group in result.groups if group.status != "pass"}
    assert others == dict.fromkeys(groups_failed_by(path), "fail"), described(result)
    assert [f.message for f in result.findings if "the output is right" not in f.message] == []


@pytest.mark.parametrize("path", CORRECT + TUNED + sorted({*RUNGS} - {*EARLY_RUNGS}), ids=name_of)
def test_correct_solution_of_another_design_passes(path, tmp_path):
    directory = directory_of(path)
    tree = submission_with(tmp_path, directory, as_one_file(path))

    result = grade_tree(directory.name, tree)

    assert result.status == "pass", described(result)
    assert not [f for f in result.findings if f.severity != "note"], described(result)
    assert result.points > 0


def test_find_repeats_passes_over_the_plain_scan(tmp_path):
    tree = submission_with(tmp_path, Path("scan"), (SOLUTIONS / "scan/scan_plain.cu").read_text())

    result = grade_tree("find_repeats", tree)

    assert (result.status, result.evidence.supplied) == ("pass", ()), described(result)
