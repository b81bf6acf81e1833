"""The handlers of every vector width do exactly what the reference interpreter does."""

import os
import platform
import re
import subprocess
from pathlib import Path

import pytest

from emu.launcher.build import Toolchain, Variant, run_tool
from emu.tests import random_kernels
from emu.tests.emurun_support import TESTS, kept_source

KERNELS = 100


def other_widths():
    """The objects of the handlers that this machine's library goes without."""
    made = run_tool(["make", "-s", "--no-print-directory", "-C", TESTS / "widths"], stderr=None)
    return [Path(word) for word in made.split()]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("random")
    source = kept_source("random.cu", random_kernels.program(range(KERNELS)))
    # The kernels are PTX already, and this build does not have ptxas optimise them.
    program = Toolchain().build([source, *other_widths()], [], Variant.DEBUG, folder).path
    linked = re.findall(r" T emu_run_threaded_(\d+)$", run_tool(["nm", program]), re.MULTILINE)
    assert linked == (["16", "32", "64"] if platform.machine() == "x86_64" else ["16"])
    return program


def run(program, vector_bytes, **settings):
    done = subprocess.run(
        [program],
        env={**os.environ, "LAB_DEVICE": "emu", "EMU_VECTOR_BYTES": str(vector_bytes), **settings},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    return done.stdout.splitlines(), done.stderr.splitlines()


@pytest.mark.parametrize("settings", [{}, {"EMU_SEED": "5"}, {"EMU_QUICK": "1"}], ids=str)
def test_results_counts_and_findings_are_the_same_at_every_width(program, settings):
    lines, findings = run(program, 0, **settings)

    assert len({line.split()[0] for line in lines}) == KERNELS
    assert any("out-of-bounds" in finding for finding in findings)
    for vector_bytes in (16, 32, 64):
        assert run(program, vector_bytes, **settings) == (lines, findings), vector_bytes


def test_profiling_changes_no_result_and_no_finding(program, tmp_path):
    assert run(program, 64, EMU_PROFILE=str(tmp_path / "profile.json")) == run(program, 64)
