"""The Make variables, set-up's decisions and the doctor, on a made-up machine.

Each test has its own copy of the rules, and scripts that play nvcc, nvidia-smi and conda.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from setup import criterion, toolkit
from setup.machine import Machine

COMMON = Path(__file__).resolve().parents[1]
CODES = {"11": "50 75 80", "12": "50 61 75 80 86 90", "13": "75 80 86 90 100 120"}
MAKEFILE = """\
include ../common/make/toolchain.mk
include ../common/make/lint.mk
include ../common/make/toolchain.mk
first:
\t@echo first
show-%:
\t@echo '$($*)'
object: $(TOOLCHAIN_STAMP)
\t@echo rebuilt; touch $@
"""


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def write_toolkit(top, version, lib="lib64"):
    write_script(
        top / "bin/nvcc",
        f"""case $1 in
        --version) echo "Cuda compilation tools, release {version}, V{version}.1" ;;
        --list-gpu-code) printf 'sm_%s\\n' {CODES[version[:2]]} ;;
        esac""",
    )
    for file in ("include/cuda_runtime.h", f"{lib}/libcudart_static.a"):
        (top / file).parent.mkdir(parents=True, exist_ok=True)
        (top / file).touch()
    return top / "bin/nvcc"


class Lab:
    def __init__(self, home):
        self.home = home
        self.root = home / "lab"
        self.bin = home / "cuda/bin"
        for name in ("make", "setup"):
            shutil.copytree(COMMON / name, self.root / "common" / name)
        (self.root / "exercise").mkdir()
        (self.root / "exercise/Makefile").write_text(MAKEFILE)
        self.toolkit("13.0")
        write_script(self.bin / "nvidia-smi", "echo 'No devices were found'; exit 6")
        (self.bin / "python3").symlink_to(sys.executable)
        self.environment = {"PATH": f"{self.bin}:{os.defpath}"}

    def toolkit(self, version):
        write_toolkit(self.home / "cuda", version)

    def cards(self, capabilities, driver="13.0"):
        write_script(
            self.bin / "nvidia-smi",
            f"""echo >>{self.home}/asked
            case $1 in
            *compute_cap) printf '%s\\n' {capabilities} ;;
            *driver_version) echo 555.42 ;;
            *name) echo Made-up GPU ;;
            *) echo '| NVIDIA-SMI 555.42  Driver Version: 555.42  CUDA Version: {driver}  |' ;;
            esac""",
        )

    def conda(self, then="true"):
        """A client that installs CUDA 12.4 at the prefix given, and logs its arguments."""
        write_toolkit(self.home / "package", "12.4")
        write_script(
            self.bin / "micromamba",
            f'echo "$@" >>{self.home}/fetched; cp -r {self.home}/package "$4"; {then}',
        )

    def start(self, *command, **environment):
        return subprocess.Popen(
            command,
            cwd=self.root / "exercise",
            env=self.environment | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def run(self, *command, status=0, **environment):
        process = self.start(*command, **environment)
        output = process.communicate(timeout=60)[0].strip()
        assert process.returncode == status, output
        return output

    def make(self, *arguments, **options):
        return self.run("make", *arguments, **options)

    def install(self, *arguments, **options):
        return self.run(*INSTALL, *arguments, **options)


INSTALL = ("python3", "../common/setup", "install", "toolkit")


@pytest.fixture
def lab(tmp_path):
    return Lab(tmp_path)


def test_rules_leave_the_default_goal_alone(lab):
    assert lab.make() == "first"


def test_nvcc_is_found_in_order_and_through_links(lab):
    assert lab.make("show-NVCC") == str(lab.bin / "nvcc")
    fetched = write_toolkit(lab.root / ".deps/cuda", "12.4")
    assert lab.make("show-NVCC") == str(fetched)
    debian = write_toolkit(lab.home / "usr", "12.0", lib="lib/x86_64-linux-gnu")
    (lab.home / "nvcc").symlink_to(debian)
    nvcc, libraries = lab.make("show-NVCC", "show-CUDA_LIBS", f"NVCC={lab.home}/nvcc").split("\n")
    assert nvcc == str(debian)
    assert libraries.startswith(f"-L{lab.home}/usr/lib/x86_64-linux-gnu -lcudart_static")


@pytest.mark.parametrize(
    ("cards", "arguments", "codes"),
    [
        ("", [], []),
        ("7.5", [], []),
        ("9.0 8.6 9.0", [], ["compute_86,code=sm_86", "compute_90a,code=sm_90a"]),
        ("10.3", [], ["compute_100,code=sm_100"]),
        ("14.0", [], ["compute_120,code=compute_120"]),
        ("8.6", ["ARCH=sm_90a"], ["compute_90a,code=sm_90a"]),
        ("8.6", ["ARCH=none"], []),
    ],
)
def test_code_suits_the_card(lab, cards, arguments, codes):
    lab.cards(cards)
    expected = " ".join(f"-gencode arch={code}" for code in codes)
    assert lab.make("show-GENCODE_CARD", *arguments) == expected


def test_toolkit_is_examined_again_once_it_has_changed(lab):
    lab.make("object")
    assert lab.make("show-FOUND_CUDA_LIB") == f"{lab.home}/cuda/lib64"
    write_toolkit(lab.home / "cuda", "13.0", lib="lib")
    shutil.rmtree(lab.home / "cuda/lib64")
    assert lab.make("show-FOUND_CUDA_LIB") == f"{lab.home}/cuda/lib"
    lab.toolkit("13.1")
    assert lab.make("show-FOUND_CUDA_LIB") == f"{lab.home}/cuda/lib64"
    other = write_toolkit(lab.home / "other", "13.1")
    assert lab.make("show-FOUND_CUDA_LIB", f"NVCC={other}") == f"{lab.home}/other/lib64"


def test_strange_arch_is_refused_unless_another_tool_exported_it(lab):
    assert "not a GPU architecture" in lab.make("ARCH=hopper", status=2)
    assert lab.make(ARCH="x86_64") == "first"


def test_cards_are_asked_again_only_on_another_machine(lab):
    asked = lab.home / "asked"
    lab.cards("8.6")
    lab.make()
    asked.unlink()
    assert "sm_86" in lab.make("show-GENCODE_CARD")
    assert not asked.exists()
    write_script(lab.bin / "uname", "echo another-node")
    lab.make()
    assert asked.exists()


def test_objects_are_rebuilt_only_when_the_toolchain_changes(lab):
    def rebuilds(*arguments):
        rebuilt = "rebuilt" in lab.make("object", *arguments)
        for file in (lab.root / "exercise/object", lab.root / ".build/toolchain/stamp"):
            os.utime(file, (1, 1))  # The next step must not fall within the same clock tick.
        return rebuilt

    assert rebuilds()
    assert not rebuilds()
    lab.toolkit("13.2")
    assert rebuilds()
    assert rebuilds("ARCH=90")
    assert rebuilds("ARCH=90", "CFLAGS=-DNAME='\"x\"'")
    assert not rebuilds("ARCH=90", "CFLAGS=-DNAME='\"x\"'")


def test_missing_tool_is_one_line_and_only_when_needed(lab):
    assert lab.make("NVCC=/absent", "FOUND_CRITERION=") == "first"
    assert lab.make("object", "FOUND_CRITERION=") == "rebuilt"
    no_criterion = lab.make("show-CRITERION_LIBS", "FOUND_CRITERION=", status=2)
    no_nvcc = lab.make("object", "NVCC=/absent", status=2)
    lab.toolkit("11.5")
    old_nvcc = lab.make("object", status=2)
    for message, cause in (no_criterion, "Criterion"), (no_nvcc, "/absent"), (old_nvcc, "11.5"):
        assert cause in message and "`make setup`" in message and "\n" not in message


@pytest.mark.parametrize(
    ("driver", "card", "release"),
    [
        ((), (), "13.0"),
        ((13, 2), (90,), "13.0"),
        ((13, 0), (61,), "12.9"),
        ((12, 9), (86,), "12.9"),
        ((12, 6), (86,), "12.4"),
        ((12, 2), (120,), "12.9"),
        ((11, 4), (35,), "13.0"),
    ],
)
def test_release_suits_driver_and_card(driver, card, release):
    assert toolkit.candidates(Machine(driver_cuda=driver, architectures=card))[0].name == release


def test_nothing_missing_touches_nothing(lab):
    assert lab.install() == ""
    assert not (lab.root / ".deps").exists()


def test_concurrent_setups_fetch_once(lab):
    lab.cards("8.6", driver="12.4")
    lab.conda(then="sleep 0.3")
    processes = [lab.start(*INSTALL), lab.start(*INSTALL)]
    output = "".join(process.communicate(timeout=60)[0] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert output.count("fetching CUDA 12.4") == 1
    assert (lab.home / "fetched").read_text().count("cuda-version=12.4") == 1
    assert lab.make("show-FOUND_NVCC_VERSION") == "12.4.1"


def test_killed_setup_leaves_no_half_and_runs_again(lab):
    lab.conda(then="kill -9 $PPID")
    lab.install("--cuda=12.4", status=-9)
    assert lab.make("show-FOUND_NVCC_VERSION") == "13.0.1"
    lab.conda()
    lab.install("--cuda=12.4")
    assert lab.make("show-FOUND_NVCC_VERSION") == "12.4.1"


def test_no_network_is_an_error_only_without_a_working_toolkit(lab):
    lab.cards("8.6", driver="12.4")
    lab.conda(then="echo no route; exit 1")
    assert "keeping the present toolkit" in lab.install()
    lab.toolkit("11.5")
    assert "from conda-forge\n    no route" in lab.install(status=1)


def test_the_tests_own_python_is_fetched_once_and_is_not_needed(lab):
    own = (*INSTALL[:-1], "own-python")
    lab.conda(then="false")
    assert "going on with this machine's Python" in lab.run(*own)
    assert not [*lab.root.glob(".deps/**/python*")]

    lab.conda(then=f'ln -s {sys.executable} "$4/bin/python3"')
    assert "fetching Python 3.11" in lab.run(*own)
    assert lab.run(*own) == ""
    assert lab.make("show-PYTHON").startswith(f"{lab.root}/.deps/")


def test_failed_fetch_keeps_the_toolkit_in_use(lab):
    lab.conda()
    lab.install("--cuda=12.4")
    lab.conda(then="exit 1")
    lab.install("--cuda=12.4", "--cublas", status=1)
    assert lab.make("show-FOUND_NVCC_VERSION") == "12.4.1"


def test_toolkit_is_adapted_only_to_what_the_c_library_declares(tmp_path):
    header = tmp_path / "include/crt/math_functions.h"
    header.parent.mkdir(parents=True)
    header.write_text("extern float sinpif(float x);\nextern double rsqrt(double x);\n")
    for _ in range(2):
        toolkit.agree_with_c_library(tmp_path, "__MATHCALL_VEC (sinpi,, (_Mdouble_ __x));")
    assert header.read_text() == (
        "extern float sinpif(float x) noexcept(true);\nextern double rsqrt(double x);\n"
    )


@pytest.mark.parametrize("place", ["bits", "x86_64-linux-gnu/bits"], ids=["Fedora", "Debian"])
def test_the_c_librarys_declarations_are_found_where_the_compiler_finds_them(
    place, tmp_path, monkeypatch
):
    (tmp_path / place).mkdir(parents=True)
    (tmp_path / place / "mathcalls.h").write_text("/* __MATHCALL_VEC (sinpi,, x); */\n")
    (tmp_path / "math.h").write_text("#include <bits/mathcalls.h>\n")
    search = f"-isystem {tmp_path} -isystem {tmp_path}/x86_64-linux-gnu"
    monkeypatch.setenv("CXX", f"g++ -nostdinc {search}")
    assert "(sinpi," in toolkit.c_library_declarations()
    monkeypatch.delenv("CXX")
    assert "(acos," in toolkit.c_library_declarations()


def test_bundle_holds_what_criterion_needs_and_runs_after_a_move(lab):
    lib = lab.home / "unpacked/usr/lib"
    lib.mkdir(parents=True)
    (lib / "../include/criterion").mkdir(parents=True)
    (lib / "../include/criterion/criterion.h").write_text("int answer(void);")

    def compile_c(text, *flags):
        subprocess.run(["gcc", "-xc", "-", "-xnone", *flags], input=text, text=True, check=True)

    def library(name, text, *needs):
        compile_c(text, "-shared", "-fPIC", f"-Wl,-soname,{name}", *needs, "-o", lib / f"{name}.0")
        (lib / name).symlink_to(f"{name}.0")

    library("libinner.so.1", "int inner(void) { return 42; }")
    library("libcriterion.so.3", "int inner(); int answer() { return inner(); }", *lib.glob("*.1"))
    (lib / "libunused.so.1").touch()
    criterion.bundle(lab.home / "unpacked", lab.home / "bundle")
    shutil.rmtree(lab.home / "unpacked")
    (lab.root / ".deps").mkdir()
    moved = (lab.home / "bundle").rename(lab.root / ".deps/criterion")

    files = sorted(file.name for file in (moved / "lib").iterdir() if not file.is_symlink())
    assert files == ["libcriterion.so", "libcriterion.so.3", "libinner.so.1"]
    flags = lab.make("show-CRITERION_CFLAGS", "show-CRITERION_LIBS").split()
    program = "#include <criterion/criterion.h>\nint main(void) { return answer(); }"
    compile_c(program, *flags, "-o", lab.home / "program")
    lab.run(lab.home / "program", status=42)


@pytest.mark.parametrize(
    ("cards", "driver", "environment", "expected"),
    [
        ("9.0", "13.0", {}, ["ok card Made-up GPU", "sm_75, sm_90a", "ok device the GPU"]),
        ("9.0", "13.0", {"CUDA_VISIBLE_DEVICES": ""}, ["hidden", "ok device the emulator"]),
        ("9.0", "12.4", {}, ["problem driver", "older than the toolkit", "fix: run `make setup`"]),
        ("6.1", "13.0", {}, ["problem architecture CUDA 13.0 has no sm_61", "fetches CUDA 12"]),
        ("", "11.4", {"LAB_DEVICE": "gpu"}, ["driver 525 or later", "problem device"]),
        ("", "13.0", {"NVCC": "/absent", "LAB_DEVICE": "tpu"}, ["drop NVCC=", "auto, gpu or emu"]),
    ],
)
def test_doctor_names_each_problem_and_its_fix(lab, cards, driver, environment, expected):
    lab.cards(cards, driver)
    header = lab.root / ".deps/criterion/include/criterion/criterion.h"
    header.parent.mkdir(parents=True)
    header.write_text("#error damaged\n")
    report = " ".join(lab.make("doctor", status=2, **environment).split())
    for text in [*expected, "problem Criterion", "fix: run `make setup FETCH=criterion`"]:
        assert text in report
