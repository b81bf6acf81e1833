"""Kernels have the registers, spills and shared memory that ptxas gives them."""

import re
import subprocess

import pytest

from emu.launcher.build import Toolchain, Variant, run_tool
from emu.tests.emurun_support import TESTS, emurun, findings_in

PROGRAM = TESTS / "resources" / "kernels.cu"


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    """Each kernel's registers, bytes of stack and bytes of shared memory, as ptxas prints them."""
    cubin = tmp_path_factory.mktemp("resources") / "kernels.cubin"
    nvcc = Toolchain()._words("NVCC", "NVCCFLAGS")
    text = run_tool([*nvcc, "-cubin", "-arch=sm_75", "-Xptxas=-v", str(PROGRAM), "-o", str(cubin)])
    pattern = r"for (\w+)\n +(\d+) bytes stack.*\n.*Used (\d+) registers(?:.*?(\d+) bytes smem)?"
    return {
        name: (int(registers), int(stack), int(shared or 0))
        for name, stack, registers, shared in re.findall(pattern, text)
    }


@pytest.mark.parametrize("only", [[], ["--only", "optimised"]], ids=["both", "optimised"])
def test_attributes_and_occupancy_agree_with_the_toolkit(reported, only):
    done = emurun(*only, PROGRAM)

    assert reported["hungry"][0] > 64
    assert reported["spilling"][1] > 0
    wanted = [" ".join(map(str, [name, *reported[name]])) for name in sorted(reported)]
    assert (done.returncode, done.stdout.splitlines()) == (0, wanted), done.stderr


def test_block_with_too_many_registers_is_refused():
    lines = PROGRAM.read_text().splitlines()

    done = emurun(PROGRAM, "--", "1024")

    [finding] = findings_in(done.stderr)
    assert (finding.severity, finding.kind) == ("error", "api-misuse")
    assert lines[finding.line - 1].endswith("// FAULT")
    assert "cudaErrorLaunchOutOfResources" in finding.message


@pytest.mark.parametrize("arguments", [["--", "256"], ["--only", "debug", "--", "1024"]])
def test_smaller_block_and_debug_build_alone_are_launched(arguments):
    done = emurun(PROGRAM, *arguments)

    assert (done.returncode, findings_in(done.stderr)) == (0, []), done.stderr


def test_card_that_is_older_than_the_program_is_not_used(tmp_path):
    toolchain, program = Toolchain(), tmp_path / "old_card"
    compiler = toolchain._compiler(PROGRAM, Variant.OPTIMISED, "80")
    toolchain._compile([*compiler, "-c", str(PROGRAM.with_stem("old_card"))], tmp_path / "own.o")
    link = [*toolchain._words("CXX"), "-Wl,-z,muldefs", str(tmp_path / "own.o")]
    run_tool([*link, *toolchain._words("EMU_LDLIBS", "CUDA_LIBS"), "-o", str(program)])

    def beside(card, device):
        done = subprocess.run(
            [program, card], env={"LAB_DEVICE": device}, capture_output=True, text=True, check=False
        )
        return done.returncode, done.stdout, "needs compute capability 8.0" in done.stderr

    assert beside("75", "auto") == (0, "emulator\n", True)
    assert beside("75", "gpu") == (2, "", True)
    assert beside("80", "auto") == beside("120", "gpu") == (0, "card\n", False)
