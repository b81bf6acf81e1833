"""The autograder's zip, and its scripts run on Gradescope's layout over a fake workbook."""

import json
import os
import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest
from solution_files import ROOT, SOLUTIONS

sys.path.append(str(ROOT / "grader/tests"))
from fake_workbook import ATTEMPT, make_workbook, write_tree


def build_zip(root, out):
    command = [sys.executable, "-m", "release", "gradescope", "--workbook", root, "--out", out]
    environment = os.environ | {"PYTHONPATH": f"{ROOT}/grader:{ROOT}/common:{ROOT}/grader/staff"}
    subprocess.run(command, env=environment, check=True, timeout=300)
    return out / "autograder.zip"


def run_script(top, name, **settings):
    environment = {"PATH": os.environ["PATH"], "AUTOGRADER": str(top)} | settings
    return subprocess.run(["bash", top / name], env=environment, cwd=top, timeout=300).returncode


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    """Stands for /autograder, as Gradescope's image has it."""
    root, top = tmp_path_factory.mktemp("workbook"), tmp_path_factory.mktemp("autograder")
    make_workbook(root)
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "grader/workbook", root / "grader/workbook", ignore=ignored)
    finder = f"echo {sys.executable}"
    write_tree(root, {"Makefile": "setup:\n", "common/setup/find_python.sh": finder})
    record = [sys.executable, ROOT / "grader/run_all.py", "--workbook", root, "--record-stubs"]
    for command in (record, ["git", "init", "-q"], ["git", "add", "--force", "."]):
        subprocess.run(command, cwd=root, check=True)
    with zipfile.ZipFile(build_zip(root, top)) as archive:
        archive.extractall(top / "source")
    shutil.copy(top / "source/run_autograder", top)
    (top / "results").mkdir()
    assert run_script(top, "source/setup.sh") == 0
    return top


def submit(top, files, large=None, **settings):
    """Returns the results, or None if the autograder failed."""
    scenario = {"gpu": False, "emu_groups": {"large": large or {}}}
    write_tree(top, {"source/workbook/scenario.json": json.dumps(scenario)})
    shutil.rmtree(top / "submission", ignore_errors=True)
    write_tree(top / "submission", files)
    failed, path = run_script(top, "run_autograder", **settings), top / "results/results.json"
    assert path.exists() != bool(failed)
    return None if failed else json.loads(path.read_text())


def test_an_untidy_upload_is_scored_out_of_what_was_measured(top):
    results = submit(top, {"my work/Sum.cu": ATTEMPT + "// FAILS large sum.cu\n"})
    (test,) = results["tests"]
    assert (results["score"], test["score"], test["max_score"]) == (1, 1, 4)
    assert (test["name"], test["status"]) == ("sum", "failed")
    assert "sum/sum.cu:2: error: wrong-answer" in test["output"]
    assert submit(top, {"sum.cu": ATTEMPT})["tests"][0]["status"] == "passed"


def test_what_cannot_be_judged_gets_no_score(top):
    unsupported = {"findings": [{"kind": "unsupported", "message": "no such instruction"}]}
    assert "score" not in submit(top, {"sum.cu": ATTEMPT}, unsupported)["tests"][0]
    assert submit(top, {"sum.cu": ATTEMPT}, "killed") is None


def test_a_run_that_would_outlast_the_timeout_ends_first_and_says_so(top):
    (test,) = submit(top, {"sum.cu": ATTEMPT}, "sleep", MINUTES="0.05")["tests"]
    assert "score" not in test
    assert "time ran out" in test["output"]


def test_the_real_zip_holds_a_plain_scan_and_no_other_solution(tmp_path):
    with zipfile.ZipFile(build_zip(ROOT, tmp_path)) as archive:
        assert archive.namelist() == ["setup.sh", "run_autograder", "workbook.tar.gz"]
        with tarfile.open(archive.extract("workbook.tar.gz", tmp_path)) as tarball:
            names = [member.name for member in tarball if not member.isdir()]
            supplied = tarball.extractfile("workbook/solutions/scan/scan.cu").read()
    assert supplied == (SOLUTIONS / "scan/scan_plain.cu").read_bytes()
    names.remove("workbook/solutions/scan/scan.cu")
    assert "workbook/scan/suite.c" in names
    assert not [name for name in names if {"solutions", "references", "tests"} & {*name.split("/")}]
