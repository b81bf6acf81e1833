"""Time in which a program could not run is never its fault. Time in which it slept is.

The judges' limits are tried on the real stopwatch, and the grader's on small scripts.
"""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from fake_course import Class
from fake_workbook import ROOT, RUBRIC, write_tree

from emu.tests.fixed_directory import fixed_directory
from workbook.build.machine import open_machine
from workbook.errors import MachineError
from workbook.layout import open_workbook
from workbook.sandbox.process import Runner
from workbook.sandbox.process_tree import process_tree, read_proc

LONGER_THAN_THE_LIMIT_S = 1.6

# The size of the case picks what the scan does first. Its second call is the one that is timed.
ANTICS = """
    static int calls;
    if (getenv("LAB_TIME_LIMIT")) { lab_give_up_on_hangs(); alarm(1); } // As grid_sync's driver.
    if (n == 2) pause();
    if (n == 3) raise(SIGSTOP);
    if (n == 4) { signal(SIGPROF, SIG_IGN); for (volatile int spin = 1; spin;) {} }
    if (n == 5 && ++calls == 2) {
        signal(SIGUSR1, SIG_IGN); // The one sign that a confined driver can give.
        for (const clock_t end = clock() + CLOCKS_PER_SEC * 3 / 10; clock() < end;) {}
    }
    if (n == 6) { // Ends as soon as it has been stopped, however busy the machine is.
        double before = cycle_timer_seconds();
        signal(SIGUSR1, SIG_IGN);
        for (double now; (now = cycle_timer_seconds()) - before < 1.5; before = now) usleep(5000);
    }
"""


def pid_in(path):
    deadline = time.monotonic() + 60
    while not (path.exists() and path.read_text().endswith("\n")):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return int(path.read_text())


def timed_driver_under(root):
    deadline = time.monotonic() + 60
    while True:
        for pid in process_tree(root, 100)[0]:
            ignored = re.search(r"SigIgn:\s*(\w+)", read_proc(f"/proc/{pid}/status"))
            if ignored and int(ignored[1], 16) >> (signal.SIGUSR1 - 1) & 1:
                return pid
        assert time.monotonic() < deadline
        time.sleep(0.005)


def suspend(pids, seconds=LONGER_THAN_THE_LIMIT_S):
    for number, pause in ((signal.SIGSTOP, seconds), (signal.SIGCONT, 0)):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        time.sleep(pause)


def starve(pid):
    """Leaves it a tenth of one core."""
    core = {min(os.sched_getaffinity(0))}
    hog = ["timeout", "--foreground", "2", "sh", "-c", "while :; do :; done"]
    os.sched_setaffinity(pid, core)
    options = {"start_new_session": True, "preexec_fn": lambda: os.sched_setaffinity(0, core)}
    for rival in [subprocess.Popen(hog, **options) for _ in range(9)]:
        rival.wait()


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    output, workbook = tmp_path_factory.mktemp("antics"), open_workbook(ROOT)
    source = 'extern "C" void lab_give_up_on_hangs(void);\n'
    source += (ROOT / "solutions/scan/scan.cu").read_text()
    source, count = re.subn(r"void exclusive_scan\(.*\n{", lambda m: m[0] + ANTICS, source)
    assert count == 1
    headers = "".join(f"#include <{name}.h>\n" for name in ("signal", "stdlib", "time", "unistd"))
    machine, scan = open_machine(workbook, Runner(), "emu"), workbook.rubric.exercises["scan"]
    program = output / "scan/cudaScan"
    with fixed_directory("trusted/antics") as tree:
        write_tree(tree, {"scan/scan.cu": headers + source})
        machine.make(scan, "judges", program, f"SUBMISSION={tree}", f"OBJ={output}")
    return workbook.judge(scan, "stopwatch"), program


def judge(driver, n, meanwhile=None):
    """The stopwatch's word on one round. `meanwhile` gets the judge's and the driver's ids."""
    command = [driver[0], "--rounds", "1", "--driver", driver[1], "--", f"-n {n}"]
    settings = {"LAB_DEVICE": "emu", "LAB_WALL_LIMIT": "1"}
    with subprocess.Popen(command, env=settings, stdout=subprocess.PIPE) as stopwatch:
        if meanwhile:
            meanwhile(stopwatch.pid, timed_driver_under(stopwatch.pid))
        return json.loads(stopwatch.communicate(timeout=120)[0])["sides"][0]


@pytest.mark.parametrize(
    "holdup",
    [
        pytest.param(lambda judge, driver: suspend([driver]), id="driver stopped"),
        pytest.param(lambda judge, driver: suspend([judge]), id="judge stopped"),
        pytest.param(lambda judge, driver: suspend([driver, judge]), id="both stopped"),
        pytest.param(lambda judge, driver: starve(driver), id="starved"),
    ],
)
def test_a_driver_that_is_held_up_passes_and_its_time_is_marked(driver, holdup):
    side = judge(driver, 5, holdup)
    assert (side["status"], side["findings"]) == ("ok", [])
    assert side["ms"][0] - side["held_ms"][0] < 700


def test_a_driver_that_is_never_continued_is_the_machines_fault(driver):
    side = judge(driver, 5, lambda _, pid: os.kill(pid, signal.SIGSTOP))
    assert (side["status"], [f["kind"] for f in side["findings"]]) == ("error", ["machine"])


@pytest.mark.parametrize(
    ("n", "message"),
    [(2, "no answer after 1 s"), (4, "no answer after 1 s")],
    ids=["sleeps", "spins with its timer off"],
)
def test_a_driver_that_holds_itself_up_is_at_fault(driver, n, message):
    side = judge(driver, n)
    assert side["status"] == "timeout"
    assert message in side["findings"][0]["message"]


def test_a_driver_may_not_stop_itself(driver):
    assert [f["kind"] for f in judge(driver, 3)["findings"]] == ["not-allowed"]


def server_beside(root):
    pids = process_tree(root, 100)[0]
    return next(pid for pid in pids if "lab_server" in read_proc(f"/proc/{pid}/cmdline"))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("victim", ["driver", "server"])
def test_a_kill_from_outside_is_the_machines_fault(driver, victim, number):
    def kill(judge, pid):
        os.kill(pid if victim == "driver" else server_beside(judge), number)

    side = judge(driver, 5, kill)
    assert (side["status"], [f["kind"] for f in side["findings"]]) == ("error", ["machine"])


def test_a_driver_that_is_run_by_hand_outlasts_a_ctrl_z(driver):
    settings = {"LAB_DEVICE": "emu", "LAB_TIME_LIMIT": "1"}
    command = [driver[1], "-n", "5", "--then", "-n", "6"]
    with subprocess.Popen(command, env=settings, stdout=subprocess.DEVNULL) as program:
        suspend([timed_driver_under(program.pid)])
    assert program.returncode == 0
    hung = subprocess.run([driver[1], "-n", "2"], env=settings, capture_output=True, text=True)
    assert "the call has not finished after 1 s" in hung.stderr


WORK = """
import os, sys, time
open(sys.argv[1], "w").write(f"{os.getpid()}\\n")
end = time.process_time() + 0.3
while time.process_time() < end: pass
"""


@pytest.mark.parametrize("holdup", [lambda pid: suspend([pid]), starve], ids=["stopped", "starved"])
def test_the_graders_limits_wait_for_a_program_that_is_held_up(tmp_path, holdup):
    command = ["sh", "-c", '"$@"; exit', "sh", sys.executable, "-IS", "-c", WORK, tmp_path / "pid"]
    with ThreadPoolExecutor() as pool:
        outcome = pool.submit(Runner().run, command, 1)
        holdup(pid_in(tmp_path / "pid"))
        assert outcome.result().ok


def test_the_graders_limits_end_a_sleeper_and_give_up_on_what_stays_stopped():
    assert Runner().run(["sleep", "60"], 0.3).timed_out
    with pytest.raises(MachineError, match="kept from running"):
        Runner().run(["sh", "-c", "kill -STOP $$"], 0.2)


def test_a_class_that_is_suspended_whole_loses_nothing(course):
    course.given(emu_groups={"large": "wait"})
    rubric = RUBRIC.replace("group_seconds = 900", "group_seconds = 2")
    write_tree(course.root, {"grader/rubric.toml": rubric})
    cohort = Class(course)
    cohort.hand_in(late="")
    with cohort.start() as run:
        while not any(call["group"] == "large" for call in course.calls("group")):
            assert run.poll() is None
            time.sleep(0.01)
        suspend(process_tree(run.pid, 100)[0], 2.5)
        time.sleep(0.2)
        (course.root / "go").touch()
        run.communicate(timeout=120)
    assert cohort.points() == {"late": 4}


@pytest.mark.parametrize("side", ["student", "ref"])
def test_a_row_whose_points_a_holdup_may_have_moved_is_timed_afresh(course, side):
    course.given(gpu=True, times={"-n 1M": [2.5, 1.0]}, held={side: 5.0})
    assert [row["points"] for row in course.grade()["rows"]] == pytest.approx([2.0969, 3], abs=1e-3)


def test_a_machine_that_stays_busy_gives_no_speed_points_either_way(course):
    course.given(gpu=True, held={"student": 5.0}, **{"always held": True})
    result = course.grade()
    assert (result["status"], result["points"]) == ("error", None)


def test_a_holdup_that_cannot_matter_is_let_pass(course):
    course.given(gpu=True, held={"student": 0.1}, **{"always held": True})
    assert course.grade()["points"] == 10
