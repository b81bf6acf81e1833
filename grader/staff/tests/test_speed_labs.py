"""The speed labs' tuned solutions, on what their suites lack: pointers that are one cell off."""

import subprocess

import pytest
from solution_files import BUILD, ROOT, SOLUTIONS

from emu.tests.emurun_support import kept_source

BENCH = ROOT / "grader/staff/bench/speed"
LABS = sorted(path.stem for path in BENCH.glob("*.cu"))
TENSOR_LABS = ["attention", "tensor_matmul"]
SUPPORT = ["cuda_check", "cycle_timer", "device_info", "harness/client/clock", "harness/kit/util"]


def run(*command):
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=900)


def tuned(lab):
    (path,) = SOLUTIONS.glob(f"*/{lab}/{lab}_tuned.cu")
    return path


def emulate(lab, source, architecture="sm_75"):
    """The benchmark's small cases, with every check on."""
    options = ["--only", "optimised", "--strict-fences", "-D_GNU_SOURCE", "--arch", architecture]
    exercise = ROOT / tuned(lab).parent.relative_to(SOLUTIONS)
    options += [f"-I{path}" for path in (ROOT, ROOT / "common", exercise, tuned(lab).parent)]
    files = [source, BENCH / f"{lab}.cu", BENCH / "speed.c", *(f"common/{c}.c" for c in SUPPORT)]
    return run(ROOT / "common/emurun", *options, *files, "--", "small", "tuned")


@pytest.mark.parametrize(
    ("lab", "architecture"),
    [
        *((lab, "sm_80" if lab in TENSOR_LABS else "sm_75") for lab in LABS),
        *((lab, "sm_90") for lab in TENSOR_LABS),
    ],
)
def test_tuned_solution_is_right_and_clean_on_the_emulator(lab, architecture):
    ran = emulate(lab, tuned(lab), architecture)

    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert " right in " in ran.stdout


@pytest.mark.parametrize(
    ("lab", "right", "wrong"),
    [
        ("transpose", "column < width)\n", "column + 1 < width)\n"),  # Leaves poison, a NaN.
        ("sort", "= key;", "= key | 1 << 31;"),  # In order, but not the same keys.
    ],
)
def test_the_benchmark_notices_a_wrong_answer(lab, right, wrong):
    source = tuned(lab).read_text()
    assert right in source

    ran = emulate(lab, kept_source("wrong.cu", source.replace(right, wrong)))

    assert ran.returncode == 1 and " WRONG " in ran.stdout, ran.stdout + ran.stderr


def test_the_hopper_paths_build_without_a_warning(tmp_path):
    """The linter builds only for architectures that leave them out."""
    # In the shared build directory, another ARCH would put every other test's objects out of date.
    settings = ["ARCH=90", f"BUILD={tmp_path}", f"CACHE_DIR={BUILD}/cache"]
    ran = run("make", "-C", BENCH, "checkers", *settings, f"ONLY={','.join(TENSOR_LABS)}")

    assert ran.returncode == 0 and not ran.stderr, ran.stderr
