"""Each linter gets the right files and can fail, and editors get the right include paths."""

import json
import sys
from pathlib import Path

import pytest

from setup import editor, lint, sources, tools
from setup.machine import probe
from setup.system import ROOT, SetupError


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Makes a workbook of the given files the one that is linted."""
    for module in (lint, sources, editor):
        monkeypatch.setattr(module, "ROOT", tmp_path)
    monkeypatch.setenv("LINT_CFLAGS", "-Wall")
    monkeypatch.setenv("LINT_NVCC", probe().nvcc)
    monkeypatch.setattr(lint, "clang_tool", Path)

    def write(files):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        return sources.list_files()

    return write


def files_of(job):
    return [str(word) for word in job.command[1:] if isinstance(word, Path)]


def test_scripts_are_python_and_tests_are_not_typed(tree):
    files = tree(
        {
            "common/run": "#!/usr/bin/env python3\n",
            "common/shell": "#!/bin/sh\n",
            "common/tests/test_a.py": "",
            ".deps/fetched.py": "",
        }
    )
    check, layout, mypy = lint.python_jobs(files)
    assert files_of(check) == files_of(layout) == ["common/run", "common/tests/test_a.py"]
    assert files_of(mypy) == ["common/run"]


def test_misspelt_file_is_an_error_and_not_a_clean_run():
    with pytest.raises(SetupError, match="absent"):
        sources.list_files([str(ROOT / "absent.c")])


def test_warning_on_the_fixed_side_of_a_solution_fails(tree, capsys):
    source = '#include "scan.h"\n#ifdef FIXED\n__global__ void k() { int unused; }\n#endif\n'
    files = tree({"scan/scan.h": "", "solutions/scan/lab/lab.cu": source})
    assert not lint.run_jobs(list(lint.cuda_jobs(files)))
    output = capsys.readouterr().out
    assert "FAILED nvcc -arch=compute_75 -DFIXED" in output and '"unused"' in output
    assert "1 of 2 steps were clean" in output


def test_gcc_warning_fails(tree, capsys):
    files = tree({"a.c": "void f(void) { int unused; }\n", "b.c": "int b;\n"})
    assert not lint.run_jobs([job for job in lint.c_jobs(files) if job.name.startswith("gcc")])
    output = capsys.readouterr().out
    assert "FAILED gcc a.c" in output and "b.c" not in output


@pytest.mark.skipif(not tools.have_web_tools(), reason="`make setup-lint` fetches these")
def test_script_with_a_wrong_type_and_a_loose_comparison_fails_twice(tree, capsys):
    settings = {
        ".biome.jsonc": (ROOT / ".biome.jsonc").read_text(),
        "page/tsconfig.json": '{"compilerOptions": {"checkJs": true, "noEmit": true, '
        '"lib": ["ES5"], "skipLibCheck": true}}',
    }
    files = tree(settings | {"page/a.js": '/** @type {number} */\nexport const a = "" == 1;\n'})
    assert not lint.run_jobs(list(lint.script_jobs(files)))
    output = capsys.readouterr().out
    assert "noDoubleEquals" in output and "not assignable to type 'number'" in output


def test_compile_commands_find_the_exercise_and_the_toolkit(tree, tmp_path, monkeypatch):
    tree({"scan/driver.c": "", "solutions/scan/scan.cu": ""})
    monkeypatch.setattr(editor, "DATABASE", tmp_path / "commands.json")
    monkeypatch.setattr(editor, "STAND_INS", tmp_path / "stand_ins")
    monkeypatch.setenv("EDITOR_CFLAGS", "-std=c11")
    editor.write_compile_commands()
    driver, solution = (entry["arguments"] for entry in json.loads(editor.DATABASE.read_text()))
    assert "-std=c11" in driver and f"-iquote{tmp_path}/scan" in driver
    assert probe().cuda_include in [*solution, "/usr/include"]
    assert "-xcuda" in solution and f"-I{tmp_path}/scan" in solution


def test_environment_is_stale_once_the_grader_wants_more(tmp_path, monkeypatch):
    monkeypatch.setattr(tools, "ROOT", tmp_path)
    monkeypatch.setattr(tools, "VENV_RECORD", tmp_path / "installed.txt")
    monkeypatch.setattr(tools, "VENV_PYTHON", Path(sys.executable))
    tools.VENV_RECORD.write_text(tools.venv_record())
    assert tools.venv_is_current()
    (tmp_path / "grader").mkdir()
    project = '[project.optional-dependencies]\nclass = ["rich>=13"]\n'
    (tmp_path / "grader/pyproject.toml").write_text(project)
    assert "rich>=13" in tools.requirements()
    assert not tools.venv_is_current()
