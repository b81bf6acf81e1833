from pathlib import Path

import pytest
from fake_course import Course
from fake_judge import NAMES, Judge
from fake_term import Term
from fake_workbook import ATTEMPT, make_workbook, write_tree

from workbook.build import toolchain
from workbook.sandbox.process import Outcome, Runner, plain_environment

HEADERS = {}


def spare_the_judges_a_process(top, monkeypatch):
    """For the fake judges under `top`. Starting Python for each would be most of a test's time."""
    start = Runner.run

    def run(runner, command, seconds, environment=None, *more, **options):
        program, said = Path(command[0]), []
        if program.name in NAMES and program.is_relative_to(top) and program.exists():
            judge = Judge([*map(str, command)], environment or plain_environment(), said.append)
            if not judge.needs_process and not runner.stopping:
                return Outcome(judge.run(), "".join(f"{line}\n" for line in said), False)
        return start(runner, command, seconds, environment, *more, **options)

    monkeypatch.setattr(Runner, "run", run)


def ask_the_compiler_once(monkeypatch):
    """Where the system's headers are. Only the environment could change its answer."""
    ask = toolchain._system_header_directories

    def directories(runner):
        key = tuple(plain_environment().items())
        return HEADERS.get(key) or HEADERS.setdefault(key, ask(runner))

    monkeypatch.setattr(toolchain, "_system_header_directories", directories)


@pytest.fixture
def course(tmp_path, capsys, monkeypatch):
    ask_the_compiler_once(monkeypatch)
    spare_the_judges_a_process(tmp_path, monkeypatch)
    for name in ("BUILD", "LAB_DEVICE", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    course = Course(tmp_path / "workbook", capsys)
    make_workbook(course.root)
    monkeypatch.chdir(course.root)
    assert course.run("--record-stubs") == 0
    write_tree(course.root, {"sum/sum.cu": ATTEMPT})
    return course


@pytest.fixture
def term(course):
    return Term(course)
