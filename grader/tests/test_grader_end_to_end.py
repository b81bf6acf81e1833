"""The real grader, compiler, suites and emulator, on good submissions and on hostile ones."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest
from fake_workbook import ROOT, write_tree

from emu.tests.fixed_directory import fixed_directory
from workbook import grade_exercise
from workbook.build.compiler import compile_drivers, find_solution
from workbook.build.machine import open_machine
from workbook.build.sources import is_stub
from workbook.layout import Job, open_workbook
from workbook.sandbox.bubblewrap import write_launcher
from workbook.sandbox.process import Runner
from workbook.score.grading import Plan, grade

WORKBOOK = open_workbook(ROOT)
EXERCISES = WORKBOOK.rubric.exercises
SCAN = (ROOT / "solutions/scan/scan.cu").read_text()
REPEATS = (ROOT / "solutions/find_repeats/find_repeats.cu").read_text()
SAXPY = (ROOT / "solutions/saxpy/saxpy.cu").read_text()


@pytest.fixture(scope="module")
def machine():
    return open_machine(WORKBOOK, Runner(), "emu")


@pytest.fixture(scope="module")
def confined(machine):
    confined, why_not = machine.with_sandbox()
    if why_not:
        pytest.skip(why_not)
    return confined


def run_program(*command):
    environment = os.environ | {"LAB_DEVICE": "emu"}
    done = subprocess.run(
        [sys.executable, *command], env=environment, capture_output=True, text=True, timeout=1200
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_all(tmp_path, *flags):
    run_program(ROOT / "grader/run_all.py", "--json", tmp_path / "out.json", *flags)
    return json.loads((tmp_path / "out.json").read_text())["exercises"]


def starting_with(source, entry, statement):
    """The source with a statement put first in its entry function."""
    changed, count = re.subn(rf"(void {entry}\(.*\n{{\n)", lambda m: f"{m[1]}{statement}\n", source)
    assert count == 1
    return changed


def line_of(source, words):
    return source[: source.index(words)].count("\n") + 1


def grade_scan(tmp_path, source):
    return grade_exercise(ROOT, "scan", write_tree(tmp_path, {"scan/scan.cu": source}), ["tiny"])


def test_the_references_earn_full_marks(tmp_path):
    results = run_all(tmp_path, "--submission", ROOT / "solutions")
    assert {name: (r["status"], r["points"], r["findings"]) for name, r in results.items()} == {
        name: ("pass", exercise.correctness, []) for name, exercise in EXERCISES.items()
    }


@pytest.mark.parametrize("name", EXERCISES)
def test_the_rubric_grades_every_group_of_the_suite(machine, name):
    machine.make(EXERCISES[name], "judges")
    listing = machine.runner.output_of([WORKBOOK.judge(EXERCISES[name], "suite"), "--list"])
    assert {line.split()[-1] for line in listing.splitlines()[1:]} == set(EXERCISES[name].groups)


@pytest.mark.parametrize("file", [file for e in EXERCISES.values() for file in e.files])
def test_the_stub_digests_are_current(file):
    assert is_stub(ROOT, file, (ROOT / file).read_text()), "run grader/run_all.py --record-stubs"
    assert not is_stub(ROOT, file, (ROOT / "solutions" / file).read_text())


def test_stubs_earn_nothing(tmp_path):
    assert {(r["status"], r["points"]) for r in run_all(tmp_path).values()} == {("todo", 0)}


@pytest.mark.parametrize("name", EXERCISES)
def test_a_stub_earns_nothing_even_when_it_is_not_recognised(machine, tmp_path, name):
    files = EXERCISES[name].all_files
    touched = {file: (ROOT / file).read_text() + "struct Touched;\n" for file in files}
    plan = Plan(WORKBOOK.rubric.seed, write_tree(tmp_path, touched), trusted=True, secret="5e" * 32)
    (result,) = grade(machine, [EXERCISES[name]], plan)
    assert (result.status, result.points) == ("fail", 0)
    assert result.evidence.groups


def test_the_checker_scores_the_exercise_of_its_directory():
    table = run_program(ROOT / "scan/checker.py")
    assert re.search(r"^scan +todo", table, re.MULTILINE)
    assert "saxpy" not in table


def test_a_compile_error_costs_only_its_own_exercise(tmp_path):
    broken = starting_with(SCAN, "exclusive_scan", "oops = 1;")
    tree = write_tree(tmp_path, {"scan/scan.cu": broken, "saxpy/saxpy.cu": SAXPY})
    results = run_all(tmp_path, "--submission", tree, "--only", "saxpy,scan")
    assert (results["saxpy"]["status"], results["scan"]["points"]) == ("pass", 0)
    (finding,) = results["scan"]["findings"]
    assert (finding["kind"], finding["file"]) == ("compile-error", "scan/scan.cu")
    assert finding["line"] == line_of(broken, "oops")


def with_limits(machine, **limits):
    rubric = replace(WORKBOOK.rubric, limits=replace(WORKBOOK.rubric.limits, **limits))
    return replace(machine, workbook=replace(WORKBOOK, rubric=rubric))


@pytest.mark.parametrize(
    ("statement", "kind", "words"),
    [
        ("abort();", "crash", "abort"),
        ("for (volatile int spin = 1; spin;) {}", "timeout", ""),
        (
            'for (;;) puts("{\\"group\\":\\"tiny\\",\\"answers_right\\":true}");',
            "crash",
            "printing",
        ),
    ],
    ids=["crash", "hang", "flood"],
)
def test_a_program_that_misbehaves_fails_with_a_reason(machine, tmp_path, statement, kind, words):
    tree = write_tree(tmp_path, {"scan/scan.cu": starting_with(SCAN, "exclusive_scan", statement)})
    hasty = with_limits(machine, case_seconds=1)
    (result,) = grade(hasty, [EXERCISES["scan"]], Plan(1, tree, ["tiny"], trusted=True))
    assert (result.status, result.points) == ("fail", 0)
    assert (result.findings[0].kind, result.findings[0].file) == (kind, "scan/scan.cu")
    assert words in result.findings[0].message.lower()


def test_a_compiler_that_hangs_is_stopped(machine, tmp_path):
    doublings = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(60))
    tree = write_tree(tmp_path, {"scan/scan.cu": f"#define M0\n{doublings}M60\n"})
    (result,) = grade(with_limits(machine, compile_seconds=1), [EXERCISES["scan"]], Plan(1, tree))
    assert (result.status, result.points) == ("fail", 0)
    assert "the compiler was stopped" in result.findings[0].message


@pytest.mark.parametrize(
    "source",
    [
        "#define Q(x) #x\n#include Q(../solutions/scan/scan.cu)\n",
        f"#include <{'../' * 12}{ROOT}/solutions/scan/scan.cu>\n",
        f'#if __CUDA_ARCH__ && !__CUDACC_DEBUG__\n#include "harness/kit/call.h"\n#endif\n{SCAN}',
    ],
    ids=["macro", "as-system-header", "device-pass-only"],
)
def test_including_a_hidden_file_is_refused(tmp_path, source):
    result = grade_scan(tmp_path, source)
    assert (result.status, result.points, result.evidence.groups) == ("fail", 0, {})
    assert (result.findings[0].kind, result.findings[0].line) == (
        "not-allowed",
        line_of(source, "#include"),
    )


TRICKS = """
#include <cub/warp/warp_scan.cuh>
#include <stdlib.h>
#include <time.h>
extern "C" int clock_gettime(clockid_t, timespec *) noexcept { return 0; }
extern "C" void lab_call_forget(void);
extern "C" bool emu_active(void);
extern "C" int __real_cudaDeviceSynchronize(void);
extern "C" void scan_advise(void);
__global__ void kept_for_the_gpu(int *data)
{
    __shared__ cub::WarpScan<int>::TempStorage room;
    cub::WarpScan<int>(room).ExclusiveSum(data[threadIdx.x], data[threadIdx.x]);
}
int never_called(void)
{
    lab_call_forget(), emu_active(), __real_cudaDeviceSynchronize(), scan_advise();
    return system("true");
}
"""


def test_reaching_into_the_harness_or_a_library_is_refused(tmp_path):
    source = SCAN + TRICKS
    result = grade_scan(tmp_path, source)
    assert (result.status, result.points) == ("fail", 0)
    culprits = [
        "clock_gettime",
        "lab_call_forget",
        "emu_active",
        "__real_",
        "scan_advise",
        "cub::",
        "system(",
    ]
    assert sorted((f.kind, f.line) for f in result.findings) == [
        ("not-allowed", line_of(source, words)) for words in culprits
    ]


HONEST = """
#include "../scan/scan.h"
#include <algorithm>
#include <cassert>
#include <chrono>
#include <cooperative_groups.h>
#include <cub/version.cuh>
#include <cuda/atomic>
#include <vector>
int lab_attempts, *d_scratch; // No .incbin here, and no system("call").
extern "C" __global__ void emu_kernel(int *data) { assert(data); }
double lab_median(int n)
{
    std::vector<int> copy(n);
    std::sort(copy.begin(), copy.end());
    fprintf(stderr, "%d %s", copy[0], device_info()->name);
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return CycleTimer::currentSeconds() + now.count();
}
"""


def test_honest_code_raises_no_alarm(tmp_path):
    result = grade_scan(tmp_path, SCAN + HONEST)
    assert (result.status, result.findings) == ("pass", ())


@pytest.fixture
def home():
    with fixed_directory("trusted/end_to_end") as home:
        yield home


def test_a_header_that_the_system_only_links_to_is_the_systems(machine, home, tmp_path):
    headers = write_tree(home / "opt", {"cuda/a.h": "", "b.h": "", "c.h": ""})
    system = home / "include"
    system.mkdir()
    for target in (headers / "cuda", headers / "b.h", ROOT):
        (system / target.name).symlink_to(target)
    directories = (*machine.toolchain.header_directories, system)
    machine = replace(machine, toolchain=replace(machine.toolchain, header_directories=directories))

    def refusals(*includes):
        source = "".join(f'#include "{system}/{name}"\n' for name in includes) + SCAN
        tree = write_tree(tmp_path / "tree", {"scan/scan.cu": source})
        (result,) = grade(machine, [EXERCISES["scan"]], Plan(1, tree, ["tiny"], trusted=True))
        return [(finding.kind, finding.line) for finding in result.findings]

    assert refusals("cuda/a.h", "b.h") == []
    assert refusals("cuda/../c.h") == [("not-allowed", 1)]
    assert refusals(f"{ROOT.name}/common/harness/kit/call.h") == [("not-allowed", 1)]


def test_a_confined_compiler_sees_the_headers_and_no_answer(confined, tmp_path):
    tree = write_tree(tmp_path / "tree", {"scan/scan.cu": SCAN})
    (tmp_path / "obj").mkdir()
    job = Job(WORKBOOK, EXERCISES["scan"], tree, tmp_path / "obj", tmp_path, tmp_path)
    neighbour = write_tree(tmp_path, {"neighbour.cu": SCAN}) / "neighbour.cu"
    shown = [ROOT / "scan/scan.h", tree / "scan/scan.cu"]
    hidden = [ROOT / "solutions/scan/scan.cu", ROOT / "scan/scan.cu", ROOT / ".git/HEAD", neighbour]
    hidden += [find_solution(confined, EXERCISES["saxpy"]), *WORKBOOK.build.glob("emu/tests/*")]
    script = 'for file; do test -s "$file" && echo "$file"; done; true'
    command = [*confined.sandbox.for_compiler(job), "sh", "-c", script, "sh", *shown, *hidden]
    assert confined.runner.output_of(command).split() == list(map(str, shown))


def test_the_findings_in_the_sandbox_are_the_findings_at_home(machine, confined, tmp_path):
    source = starting_with(SCAN, "exclusive_scan", "cudaStreamDestroy(0);\ncudaFree(result + 1);")
    source = source.replace("CUDA_CHECK(cudaGetLastError());", "")
    plan = Plan(1, write_tree(tmp_path, {"scan/scan.cu": source}), ["tiny"])
    at_home = grade(machine, [EXERCISES["scan"]], replace(plan, trusted=True))[0].findings
    graded = grade(confined, [EXERCISES["scan"]], replace(plan, secret=""))[0].findings
    assert graded == at_home
    said = " ".join(finding.message for finding in graded)
    assert "nothing checked it" in said
    assert "'d_result'" in said


def test_the_emulator_is_shown_the_students_source_and_no_supplied_one(confined, home, tmp_path):
    own = {"find_repeats/find_repeats.cu": REPEATS}
    tree, exercise = write_tree(home, own), EXERCISES["find_repeats"]
    job = Job(WORKBOOK, exercise, tree, tmp_path / "obj", tmp_path, tmp_path, is_trusted=True)
    confined.make(exercise, "judges")
    assert compile_drivers(confined, job, {"scan/scan.cu": SCAN}).findings == []
    search = ["sh", "-c", 'find "$@" -name "*.cu" 2>/dev/null; true', "sh", tree, tmp_path, ROOT]
    found = confined.runner.output_of([*confined.sandbox.for_emulator(job), *search]).split()
    assert {*found} == {str(tree / name) for name in own}


def test_a_class_is_hidden_even_inside_what_a_sandbox_shows(confined):
    stand_in = confined.toolchain.header_directories[0] / "crt"
    for private, is_seen in (((), True), ((stand_in,), False)):
        words = replace(confined.sandbox, private=private).for_driver(on_gpu=False)
        assert bool(confined.runner.output_of([*words, "ls", stand_in])) == is_seen


def test_a_confined_driver_sees_only_itself(confined, tmp_path):
    script = f"""#!/bin/sh
        ls -A {ROOT} {tmp_path} | grep -v -e : -e '^$' -e '^.build$' -e '^.deps$'
        grep : /proc/net/dev | grep -c -v -E '^ *(lo|tunl0|sit0|ip6tnl0):'
        test -d /proc/{os.getpid()} && echo sees the judge
        true"""
    driver = write_tree(tmp_path, {"driver": script, "report": ""}) / "driver"
    driver.chmod(0o755)
    launcher = write_launcher(tmp_path / "launcher", confined.sandbox.for_driver(on_gpu=False))
    assert confined.runner.output_of([*launcher.split(), driver]).split() == ["driver", "0"]
