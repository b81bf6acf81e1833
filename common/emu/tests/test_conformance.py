"""The programs in conformance/ print on the emulator what they printed on an H100.

`make -C common/emu record`, on a GPU, rewrites the expected output.
"""

import shutil
import subprocess

import pytest

from emu.tests.emurun_support import TESTS, architecture_of, emurun, without_expected_warning

PROGRAMS = sorted((TESTS / "conformance").glob("*.cu"))
each_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)


def has_gpu():
    if not shutil.which("nvidia-smi"):
        return False
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, check=False).returncode == 0


def compute_capability():
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    return subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()[0]


def assert_as_recorded(program, done):
    assert done.returncode == 0, done.stderr
    assert done.stdout.splitlines() == program.with_suffix(".expected").read_text().splitlines()


@each_program
@pytest.mark.parametrize("build", ["debug", "optimised"])
def test_on_the_emulator(program, build):
    done = emurun("--only", build, f"--arch=sm_{architecture_of(program)}", program)

    assert_as_recorded(program, done)
    after_the_build = done.stderr.partition("emurun: device: CPU emulator\n")[2]
    assert without_expected_warning(program, after_the_build) == "emurun: no errors found\n"


@each_program
@pytest.mark.skipif(not has_gpu(), reason="this machine has no GPU")
def test_on_the_gpu(program):
    if architecture_of(program) == "90a" and compute_capability() != "9.0":
        pytest.skip("it needs a card of compute capability 9.0")
    assert_as_recorded(program, emurun("--gpu", f"--arch=sm_{architecture_of(program)}", program))
