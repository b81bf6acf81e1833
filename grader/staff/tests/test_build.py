"""The waits: the compiler cache, what is built only on demand, and the word on progress."""

import os
import pty
import re
import subprocess
import uuid
from pathlib import Path

import pytest
from solution_files import ROOT, SOLUTIONS, WrongSolution, kept_submission, submission_with
from test_drivers import BUILD, build, reference, run

from emu.tests.fixed_directory import fixed_directory
from workbook.build.machine import open_machine
from workbook.layout import Job, open_workbook
from workbook.sandbox.process import Runner
from workbook.score.attempt import open_attempt
from workbook.score.grading import Plan, grade

WORKBOOK = open_workbook(ROOT)
SCAN = (SOLUTIONS / "scan/scan.cu").read_text()
needs_cache = pytest.mark.skipif(not (ROOT / ".deps/ccache").exists(), reason="no ccache")


def planned_commands(directory, *arguments):
    return run("make", "--dry-run", "--always-make", "-C", ROOT / directory, *arguments).stdout


class Compiler:
    """The real rule for a graded file, with a cache and a tree of its own."""

    def __init__(self, home):
        self.home = home
        self.tree = BUILD / "trusted" / f"test-{uuid.uuid4().hex}"

    def compile(self, text, **environment):
        """Returns the object, and whether it came from the cache."""
        log, target = self.home / "log", self.home / uuid.uuid4().hex / "scan/scan.o"
        log.unlink(missing_ok=True)
        submission_with(self.tree, Path("scan"), text)
        places = [f"SUBMISSION={self.tree}", f"OBJ={target.parents[1]}", f"CACHE_DIR={self.home}"]
        made = run("make", "-C", ROOT / "scan", target, *places, CCACHE_STATSLOG=log, **environment)
        assert made.returncode == 0, made.stderr
        return target.read_bytes(), "cache_hit" in log.read_text()


@pytest.fixture
def compiler(tmp_path):
    compiler = Compiler(tmp_path)
    yield compiler
    run("rm", "-r", compiler.tree)


@needs_cache
def test_equal_text_is_compiled_once_and_keeps_its_path_whatever_the_users_settings(compiler):
    settings = {"CCACHE_BASEDIR": str(ROOT), "CCACHE_NOHASHDIR": "1", "CCACHE_NODEPEND": "1"}
    text = "const char *where() { return __FILE__; }\n"
    first, was_kept = compiler.compile(text, **settings)
    assert not was_kept
    assert f"\0{compiler.tree}/scan/scan.cu\0".encode() in first
    assert compiler.compile(text) == (first, True)


@needs_cache
@pytest.mark.parametrize("extra", ["", "const char *when = __TIME__;\n"], ids=["plain", "time"])
def test_an_edit_that_only_the_host_sees_is_noticed(compiler, extra):
    """A key made of the preprocessor's output would miss it, as that lacks the host's side."""
    for word in ("before the edit", "after the edit"):
        text = f'#ifndef __CUDA_ARCH__\n{extra}const char *word = "{word}";\n#endif\n'
        assert word.encode() in compiler.compile(text)[0]


@needs_cache
def test_only_the_users_own_graded_files_go_through_the_cache(tmp_path):
    stranger = submission_with(tmp_path, Path("scan"), SCAN)
    trees = {ROOT: True, SOLUTIONS: True, kept_submission("scan", SCAN): True, stranger: False}
    for tree, is_cached in trees.items():
        objects = [f"{tmp_path}/obj/scan/scan{suffix}.o" for suffix in ("", ".debug")]
        commands = planned_commands("scan", *objects, f"SUBMISSION={tree}", f"OBJ={tmp_path}/obj")
        assert commands.count(f"-c {tree}/scan/scan.cu") == 2
        assert commands.count("bin/ccache ") == 2 * is_cached


@needs_cache
def test_a_confined_compiler_cannot_see_the_cache(tmp_path):
    confined, why_not = open_machine(WORKBOOK, Runner(), "emu").with_sandbox()
    if why_not:
        pytest.skip(why_not)
    reference("scan")
    kept = [BUILD / "cache", kept_submission("scan", SCAN)]
    assert all(path.exists() for path in kept)
    job = Job(WORKBOOK, WORKBOOK.rubric.exercises["scan"], tmp_path, tmp_path, tmp_path, tmp_path)
    script = 'for path; do test -e "$path" && echo "$path"; done; true'
    command = [*confined.sandbox.for_compiler(job), "sh", "-c", script, "sh", *kept, tmp_path]
    assert confined.runner.output_of(command).split() == [str(tmp_path)]


@pytest.mark.parametrize("is_workbooks", [True, False], ids=["solutions", "a copy of them"])
def test_only_the_workbooks_own_solutions_are_cached_in_the_sandbox(tmp_path, is_workbooks):
    confined, why_not = open_machine(WORKBOOK, Runner(), "emu").with_sandbox()
    if why_not:
        pytest.skip(why_not)
    tree = SOLUTIONS if is_workbooks else submission_with(tmp_path, Path("scan"), SCAN)
    with open_attempt(confined, WORKBOOK.rubric.exercises["scan"], Plan(1, tree)) as attempt:
        jobs = [attempt.job, attempt._side_job("supplied", attempt.job.exercise)]
        for job in jobs:
            assert (str(BUILD / "cache") in confined.sandbox.for_compiler(job)) == is_workbooks
            assert job.tree.is_relative_to(BUILD / "trusted") == is_workbooks
        assert attempt.plan.secret_is_new


def test_the_findings_from_the_cache_are_those_of_a_fresh_compile():
    wrong = WrongSolution(SOLUTIONS / "scan/wrong/guard_off_by_one.patch")
    machine, exercise = open_machine(WORKBOOK, Runner(), "emu"), WORKBOOK.rubric.exercises["scan"]
    tree, groups = kept_submission(wrong.directory, wrong.source), [wrong.header["group"]]
    fresh, first, second = (
        grade(machine, [exercise], Plan(1, tree, groups, trusted=trusted))[0].findings
        for trusted in (False, True, True)
    )
    assert fresh == first == second != ()


def test_every_setting_that_the_tools_give_to_make_is_one_that_it_reads():
    rules = "".join(
        path.read_text() for path in [*ROOT.glob("common/**/*.mk"), *ROOT.glob("render/*/*.mk")]
    )
    tools = ["workbook/build/*.py", "staff/release/references.py", "staff/bench/measure.py"]
    code = "".join(path.read_text() for tool in tools for path in (ROOT / "grader").glob(tool))
    given = {*re.findall(r'"([A-Z][A-Z_]+)(?:=|": )', code)} - {"LC_ALL", "TMPDIR"}
    given -= {name for name in given if name.startswith("LAB_")}  # The judges'.
    assert {"LINK_ALSO", "EMU_IS_BUILT", "GRADED_FLAGS"} <= given
    assert [name for name in given if not re.search(rf"(\$\(|ifndef ){name}\b", rules)] == []


@pytest.mark.parametrize("directory", ["scan", "find_repeats"])
def test_thrust_is_not_compiled_until_it_is_asked_for(directory):
    commands = planned_commands(directory, "all", "drivers", "judges")
    assert "problem.c " in commands
    assert not re.search(r"-c \S*thrust_\w+\.cu", commands)


@pytest.fixture
def tree():
    with fixed_directory("trusted/edited") as directory:
        yield submission_with(directory, Path("scan"), SCAN)


def test_thrust_runs_beside_the_code_as_it_was_last_built(tree, tmp_path):
    driver = build("scan", tree, tmp_path / "obj")
    (tree / "scan/scan.cu").write_text("half an edit")
    for program in (driver, f"{driver}.debug"):
        ran = run(program, "-n", "5", "--then", "-n", "6", "-t")
        assert re.fullmatch(r"Device.*\nYour .* 5 .*\nThrust .* 6 .*\nYour .* 6 .*\n", ran.stdout)

    (tree / "scan/scan.cu").write_text((ROOT / "scan/scan.cu").read_text())
    ran = run(build("scan", tree, tmp_path / "obj"), "-n", "6", "-t")
    assert "Thrust  scan of 6" in ran.stdout and "wrong-answer" in ran.stderr

    copy = driver.rename(tmp_path / "cudaScan")
    assert "has no --thrust: run the one that `make` builds" in run(copy, "-t").stderr


def on_terminal(*command):
    """What the command writes to standard output, and to a terminal as its standard error."""
    screen, device = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    ran = subprocess.run(command, stdout=subprocess.PIPE, stderr=device, env=environment, text=True)
    assert ran.returncode == 0
    os.write(device, b"\n\0")
    shown = b""
    while not shown.endswith(b"\0"):  # A terminal passes text on in its own time.
        shown += os.read(screen, 1 << 16)
    os.close(device)
    os.close(screen)
    return ran.stdout, shown[:-1].decode()


def test_a_build_tells_of_its_progress_and_spares_standard_output(tmp_path):
    objects = [f"{tmp_path}/common/cycle_timer.c.o", f"{tmp_path}/common/harness/kit/util.c.o"]
    make = ["make", "-s", "-C", ROOT / "saxpy", f"BUILD={tmp_path}", *objects]

    printed, shown = on_terminal(*make)
    assert printed == ""
    assert "common/cycle_timer.c\r" in shown and "common/harness/kit/util.c\r" in shown

    logged = run(*make, "--always-make", MAKEFLAGS="")
    assert (logged.stdout, logged.stderr.count("\n")) == ("", 1)
    assert logged.stderr.startswith("compiling") and "\033" not in logged.stderr
    assert run(*make, MAKEFLAGS="").stderr == ""


def test_a_long_compile_counts_its_seconds_on_a_terminal_alone(tmp_path):
    slow = tmp_path / "slow"
    slow.write_text('sleep 1.3; for word; do case $word in *.o.*) : >"$word"; esac; done\n')
    thrust = f"{tmp_path}/on_demand/scan/thrust_scan.cu.o"
    make = ["make", "-s", "-C", ROOT / "scan", f"BUILD={tmp_path}", f"cached=sh {slow}", thrust]

    assert re.search(r"thrust_scan.cu \(\d+ s\)\r\033\[K\r\n$", on_terminal(*make)[1])
    assert run(*make, "--always-make", MAKEFLAGS="").stderr == ""


def test_emurun_counts_the_seconds_of_a_long_wait_on_a_terminal_alone(tmp_path):
    source = tmp_path / "slow.c"
    source.write_text("#include <unistd.h>\nint main(void) { usleep(1200000); }\n")
    printed, shown = on_terminal(ROOT / "common/emurun", source)
    assert printed == ""
    assert re.search(r"running the optimised build \(\d+ s\)\r\033\[Kemurun: no errors", shown)
    assert "running" not in run(ROOT / "common/emurun", source).stderr
