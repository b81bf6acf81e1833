"""The emurun command itself: its inputs, its two runs and its exit status."""

import json
import re

import pytest

from emu.launcher.build import BuildError, Toolchain
from emu.tests.emurun_support import TESTS, findings_in, kept_source, start_emurun
from emu.tests.fixed_directory import fixed_directory

MAIN = """\
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern "C" int from_c(void);
int from_cpp();
__global__ void nothing() {}
int main(int, char **argv)
{
    int typed = 0;
    scanf("%d", &typed);
    nothing<<<strcmp(argv[1], "fault") != 0, 1>>>();
    printf("%s %d %d %d\\n", argv[1], typed, from_c(), from_cpp());
#ifndef __CUDACC_DEBUG__
    if (!strcmp(argv[1], "optimised"))
        return 5;
#endif
    return typed == 7 ? atoi(argv[1]) : 99;
}
"""


@pytest.fixture
def project():
    with fixed_directory("emu/tests/with space") as folder:
        (folder / "include").mkdir()
        (folder / "main.cu").write_text(MAIN)
        (folder / "include/value.h").write_text("#define VALUE 1\n")
        (folder / "a.c").write_text('#include "value.h"\nint from_c(void) { return VALUE; }\n')
        (folder / "b.cpp").write_text("int from_cpp() { return EXTRA; }\n")
        yield folder


def run_project(folder, argument, *flags):
    files = ["main.cu", "a.c", "-I", "include", "b.cpp"]
    return start_emurun("-DEXTRA=2", *flags, *files, "--", argument, cwd=folder, typed="7\n")


def test_runs_report_together_and_rebuild_on_change(project):
    clean = run_project(project, "--help", "--profile", "profile.json")
    assert (clean.returncode, clean.stdout) == (0, "--help 7 1 2\n"), clean.stderr
    assert "emurun: device: CPU emulator" in clean.stderr
    assert "nothing" in json.dumps(json.loads((project / "profile.json").read_text()))

    faulty = run_project(project, "fault")
    assert [f[:4] for f in findings_in(faulty.stderr)] == [("main.cu", 11, "error", "api-misuse")]
    assert faulty.returncode == 1

    second_fails = run_project(project, "optimised")
    assert second_fails.returncode == 5
    assert "the optimised build exited with status 5" in second_fails.stderr

    (project / "include/value.h").write_text("#define VALUE 3\n")
    changed = run_project(project, "4")
    assert (changed.returncode, changed.stdout) == (4, "4 7 3 2\n")


# Lists its input as nvcc does, and fails with the input's text unless there is none.
COMPILER = 'echo >>"$0.runs"; echo "$5: $0" >"$3"; cat "$0"; test ! -s "$0" && touch "$5"'


@pytest.mark.parametrize(
    ("said", "runs"),
    [
        ('1 error detected in the compilation of "a.cu".', 1),
        ("ptxas fatal   : Ptx assembly aborted due to errors", 1),
        ("nvcc error   : 'cicc' died due to signal 9 (Kill signal)", 2),
        ("ptxas fatal   : Memory allocation failure", 2),
    ],
)
def test_a_refusal_is_kept_until_an_input_changes_and_a_mishap_never(tmp_path, said, runs):
    toolchain, source = Toolchain(), tmp_path / "input"
    toolchain._settings["BUILD"] = str(tmp_path)
    command = ["sh", "-c", COMPILER, str(source)]
    source.write_text(f"{said}\n")
    for _ in range(2):
        with pytest.raises(BuildError, match=re.escape(said)):
            toolchain._compile(command, tmp_path / "0.o")
    assert (tmp_path / "input.runs").read_text().count("\n") == runs

    source.write_text("")
    assert toolchain._compile(command, tmp_path / "0.o") == ""
    assert (tmp_path / "0.o").exists()


def test_linkers_warning_is_shown_at_every_run(tmp_path):
    (tmp_path / "old.c").write_text("#include <stdio.h>\nint main(void) { return !tmpnam(0); }\n")

    for _ in range(2):
        done = start_emurun("--only", "optimised", "old.c", cwd=tmp_path)

        assert done.returncode == 0
        assert "old.c:2: warning: the use of `tmpnam' is dangerous" in done.stderr


def test_compile_error_is_shown(tmp_path):
    (tmp_path / "broken.c").write_text("int main(void) { return missing; }\n")

    done = start_emurun("broken.c", cwd=tmp_path)

    assert done.returncode == 2
    assert "broken.c:1:" in done.stderr
    assert "the emulator" not in done.stderr


def test_library_that_the_emulator_lacks_is_explained(tmp_path):
    (tmp_path / "blas.c").write_text("int cublasInit(void);\nint main() { return cublasInit(); }\n")

    done = start_emurun("blas.c", cwd=tmp_path)

    assert done.returncode == 2
    assert "offers the CUDA runtime only" in done.stderr


def test_host_that_does_not_wait_is_a_race(tmp_path):
    (tmp_path / "early.c").write_text(
        "#include <cuda_runtime_api.h>\n"
        "int main(void) { void *p; cudaMallocHost(&p, 4); cudaMemsetAsync(p, 1, 4, 0);\n"
        "    int early = *(int *)p;\n"
        "    return cudaFreeHost(p) + early; }\n"
    )

    done = start_emurun("early.c", cwd=tmp_path)

    assert [f[:4] for f in findings_in(done.stderr)] == [("early.c", 3, "error", "race")]
    assert done.returncode == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ([], "required: FILE"),
        (["absent.cu"], "there is no file absent.cu"),
        ([TESTS / "host/main.cu", "1000"], "arguments go after --"),
        (["--seed", "x", TESTS / "host/main.cu"], "not a whole number"),
    ],
)
def test_bad_arguments_are_refused(arguments, complaint):
    done = start_emurun(*arguments)

    assert done.returncode == 2
    assert complaint in done.stderr


def test_only_the_quick_flag_leaves_out_races():
    arguments = ["--only", "debug", "faults/race_batch_reuse.cu"]

    quick, full = start_emurun("--quick", *arguments), start_emurun(*arguments, EMU_QUICK="1")

    assert findings_in(quick.stderr) == []
    assert "--quick leaves out races" in quick.stderr
    assert "race" in {finding.kind for finding in findings_in(full.stderr)}


LATER = """\
#include <stdio.h>
__global__ void sum() { printf("%d\\n", SUM); }
int main()
{
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    printf("%d.%d %zu\\n", device.major, device.minor, device.sharedMemPerBlockOptin >> 10);
    sum<<<1, 1>>>();
    return cudaDeviceSynchronize();
}
"""


@pytest.mark.parametrize(
    ("options", "status", "output", "said"),
    [
        (["-DSUM=3"], 0, "7.5 64\n3\n", "no errors"),
        (["-DSUM=__reduce_add_sync(1u\\,3)"], 0, "8.0 163\n3\n", "it needs sm_80"),
        (["-DSUM=3", "--arch", "sm_90"], 0, "9.0 227\n3\n", "no errors"),
        (["-DSUM=__reduce_add_sync(1u\\,3)", "--arch", "sm_75"], 2, "", "is undefined"),
        (["-DSUM=misspelt"], 2, "", '"misspelt" is undefined'),
    ],
)
def test_device_is_the_oldest_that_will_do_or_the_one_named(options, status, output, said):
    done = start_emurun("--only", "optimised", *options, kept_source("later.cu", LATER))

    assert (done.returncode, done.stdout) == (status, output), done.stderr
    assert said in done.stderr
