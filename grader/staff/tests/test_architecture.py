"""An exercise is built and checked for the architecture that it states, or for a newer one."""

import os
import re
import subprocess

import pytest
from solution_files import ROOT, SOLUTIONS

from workbook.layout import open_workbook

BUILD = open_workbook(ROOT).build

# Right only where the device and the code are both of compute capability 8.0.
ONLY_ON_AMPERE = """
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    CUDA_CHECK(cudaGetDeviceProperties(&properties, 0));
    CUDA_CHECK(cudaFuncGetAttributes(&attributes, probe));
    if (properties.major != 8 || attributes.ptxVersion != 80)
        return;
#ifndef __CUDACC_DEBUG__
    if (attributes.numRegs == 32) // What the emulator says when it does not know.
        return;
#endif
"""


def make(tmp_path, stated, *arguments):
    (tmp_path / "stated.mk").write_text(f"ARCHITECTURE := {stated} # Why.\n" if stated else "")
    files = ["-f", tmp_path / "stated.mk", "-f", "Makefile"]
    command = ["make", "-s", "-C", ROOT / "scan", *files, *arguments]
    environment = os.environ | {"ARCHITECTURE": "x86_64", "EMULATE": "sh"}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize(
    ("stated", "arguments", "checked", "for_cards"),
    [
        ("", ["ARCH=90"], "75", ["sm_90a"]),
        ("80", ["ARCH=75 80 86 90"], "80", ["sm_86", "sm_90a"]),
        ("90", ["ARCH=75 89 90"], "90a", []),
        ("80", ["ARCH=86", "EMULATE=sm_90"], "90a", []),
    ],
)
def test_flags(tmp_path, stated, arguments, checked, for_cards):
    show = "--eval=show: ; @echo $(DEBUG_FLAGS); echo $(GRADED_FLAGS)"

    lines = make(tmp_path, stated, show, "show", *arguments).stdout.splitlines()

    own = [f"sm_{checked}", f"compute_{checked}"]
    assert [re.findall(r"code=(\w+)", line) for line in lines] == [own, own + for_cards]


@pytest.mark.parametrize(
    ("stated", "arguments", "said"),
    [
        ("86", [], "must be 75, 80 or 90"),
        ("80", ["EMULATE=75"], "choose from 80 90"),
        ("", ["EMULATE=80 90"], "choose from 75 80 90"),
        ("", ["EMULATE=90", "check"], "is graded for sm_75"),
    ],
)
def test_what_cannot_be_emulated_is_refused(tmp_path, stated, arguments, said):
    refused = make(tmp_path, stated, *arguments)

    assert refused.returncode == 2 and said in refused.stderr


def test_the_judges_emulate_what_the_driver_was_built_for(tmp_path):
    tree = BUILD / "trusted/architecture"
    source, count = re.subn(
        r"(?:extern \"C\" )?void exclusive_scan\(.*\n{\n",
        lambda entry: f"__global__ void probe() {{}}\n{entry[0]}{ONLY_ON_AMPERE}",
        (SOLUTIONS / "scan/scan.cu").read_text(),
    )
    assert count == 1
    (tree / "scan").mkdir(parents=True, exist_ok=True)
    (tree / "scan/scan.cu").write_text(source)
    environment = os.environ | {"LAB_DEVICE": "emu", "LAB_DRIVER": f"{tmp_path}/scan/cudaScan"}

    for stated, passes in [("75", False), ("80", True)]:
        built = make(tmp_path, stated, "judges", "drivers", f"SUBMISSION={tree}", f"OBJ={tmp_path}")
        assert built.returncode == 0, built.stderr
        suite = [BUILD / "scan/suite", "--filter", "scan/tiny"]
        ran = subprocess.run(suite, env=environment, capture_output=True, text=True, timeout=900)
        assert (ran.returncode == 0) == passes, ran.stderr
