"""The grader as a package, away from its checkout. Its libraries are those of the tests' Python."""

import ast
import json
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from fake_course import Class
from fake_workbook import ROOT

from emu.tests.emurun_support import BUILD
from workbook import libraries
from workbook.sandbox.process import plain_environment

PACKAGE = ROOT / "grader/workbook"
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir"]


def files_in(package):
    paths = (path for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(package) for path in paths}


def as_wheel(repository):
    subprocess.run([*PIP, "wheel", *OFFLINE, "./grader"], cwd=repository, check=True)
    return next(repository.glob("*.whl"))


def as_git_url(repository):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "Start"]):
        subprocess.run(["git", *words], cwd=repository, check=True)
    return f"cuda-workbook-grader[class] @ git+{repository.as_uri()}#subdirectory=grader"


@pytest.mark.parametrize("packed", [as_wheel, as_git_url])
def test_it_installs_whole_and_grades_a_class_and_a_workbook_by_path(course, tmp_path, packed):
    repository, site = tmp_path / "repository", tmp_path / "site"
    shutil.copytree(ROOT / "grader", repository / "grader", ignore=shutil.ignore_patterns("*.pyc"))
    install = [*PIP, "install", *OFFLINE, "--no-compile", "--target", site]
    subprocess.run([*install, packed(repository)], check=True)
    shutil.rmtree(repository)
    assert files_in(site / "workbook") == files_in(PACKAGE)

    cohort = Class(course)
    cohort.hand_in(ann="", bob="// FAILS large sum.cu")
    command = [site / "bin/workbook-grade", "--workbook", course.root, "--sandbox", "off"]
    environment = {"PATH": "/usr/bin:/bin", "PYTHONPATH": str(site)}
    subprocess.run(
        [*command, *cohort.flags], cwd=tmp_path, env=environment, check=True, timeout=300
    )
    assert cohort.points() == {"ann": 4, "bob": 1}

    command = [command[0], "--workbook", ROOT, "--submission", ROOT / "solutions"]
    environment = plain_environment() | {"PYTHONPATH": str(site), "BUILD": str(BUILD)}
    environment |= {"LAB_DEVICE": "emu", "LAB_ESTIMATE": "off"}
    flags = ["--only", "saxpy", "--json", "result.json"]
    subprocess.run([*command, *flags], cwd=tmp_path, env=environment, check=True, timeout=900)
    assert json.loads((tmp_path / "result.json").read_text())["exercises"]["saxpy"]["points"] == 5


def test_every_library_that_it_imports_is_declared_and_looked_for():
    nodes = [n for path in PACKAGE.rglob("*.py") for n in ast.walk(ast.parse(path.read_text()))]
    names = [alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names]
    names += [n.module for n in nodes if isinstance(n, ast.ImportFrom) and not n.level]
    imported = {name.partition(".")[0] for name in names} - sys.stdlib_module_names
    imported.remove("markupsafe")  # Jinja2's own.
    assert imported <= set(libraries.CLASS.modules)

    project = tomllib.loads((ROOT / "grader/pyproject.toml").read_text())["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["class"]
    declared = {re.match(r"[\w-]+", requirement)[0].lower() for requirement in wanted}
    providers = packages_distributions()
    assert {providers[name][0].lower() for name in libraries.CLASS.modules} <= declared


def test_a_workbook_that_was_never_set_up_is_refused_before_anyone_is_graded(course):
    probe, cohort = course.root / "common/setup/probe.sh", Class(course)
    probe.write_text(probe.read_text().replace("CRITERION=/usr", ""))
    cohort.hand_in(ann="")
    assert course.run(*cohort.flags) == 1
    assert "Criterion was not found: run `make setup`" in course.output
