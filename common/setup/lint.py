"""Runs the formatters, linters and the type checker, two at a time."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from setup.sources import include_flags, is_python, is_test
from setup.system import ROOT, Command, SetupError, attempt, compiler, make_variable, run
from setup.tools import VENV_PYTHON, WEB_BIN, find_clang_tool

JOBS = 2
RUFF: Command = [VENV_PYTHON, "-m", "ruff"]
BIOME: Command = [WEB_BIN / "biome", "check", "--colors=off"]
# conda-forge's bin/tsc works only in an activated environment.
TSC: Command = [WEB_BIN / "node", WEB_BIN.parent / "lib/node_modules/typescript/bin/tsc"]


@dataclass(frozen=True)
class Job:
    name: str
    command: Command


def clang_tool(name: str) -> Path:
    if path := find_clang_tool(name):
        return path
    raise SetupError(f"{name} was not found: run `make setup-lint`")


def c_and_cuda(files: Sequence[Path]) -> list[Path]:
    return [file for file in files if file.suffix in (".c", ".h", ".cu", ".cuh")]


def python_jobs(files: Sequence[Path]) -> Iterator[Job]:
    if python := [file for file in files if is_python(file)]:
        yield Job("ruff check", [*RUFF, "check", "--output-format=concise", *python])
        yield Job("ruff format (`make format` mends it)", [*RUFF, "format", "--diff", *python])
    if typed := [file for file in python if not is_test(file)]:
        yield Job("mypy", [VENV_PYTHON, "-m", "mypy", *typed])


def script_files(files: Sequence[Path]) -> list[Path]:
    return [file for file in files if file.suffix == ".js"]


def script_jobs(files: Sequence[Path]) -> Iterator[Job]:
    """A folder of scripts has a tsconfig.json, and is checked as a whole."""
    if scripts := script_files(files):
        yield Job(
            "biome (`make format` mends the layout)", [*BIOME, "--error-on-warnings", *scripts]
        )
    for folder in sorted({file.parent for file in scripts}):
        yield Job(f"tsc {folder}", [*TSC, "--project", folder])


def c_jobs(files: Sequence[Path]) -> Iterator[Job]:
    if formatted := c_and_cuda(files):
        command: Command = [clang_tool("clang-format"), "--dry-run", "--Werror", *formatted]
        yield Job("clang-format (`make format` mends it)", command)
    if c_files := [file for file in files if file.suffix == ".c"]:
        tidy = clang_tool("clang-tidy")
        for file in c_files:
            flags = [*make_variable("LINT_CFLAGS"), *include_flags(file)]
            yield Job(f"gcc {file}", [*compiler("CC"), *flags, "-Werror", "-fsyntax-only", file])
            yield Job(f"clang-tidy {file}", [tidy, "--quiet", file, "--", *flags])


def needed_architecture(file: Path, text: str) -> str:
    """What its first line says, or else the exercise that it belongs to or solves."""
    if said := re.match(r"// Needs sm_(80|90)\b", text):
        return said[1]
    for directory in Path(str(file).removeprefix("solutions/")).parents:
        makefile = ROOT / directory / "Makefile"
        if makefile.is_file() and "make/exercise.mk" in (rules := makefile.read_text()):
            stated = re.search(r"^ARCHITECTURE\s*:*=\s*(\d+)", rules, re.MULTILINE)
            return stated[1] if stated else "75"
    return "75"


def cuda_variants(file: Path) -> Iterator[list[str]]:
    """Enough builds that every side of the usual conditionals is compiled."""
    # -arch=compute_90a would also compile for plain 9.0, which lacks wgmma.
    hopper = "--generate-code=arch=compute_90a,code=compute_90a"
    text = (ROOT / file).read_text(errors="replace")
    needed = needed_architecture(file, text)
    oldest = hopper if needed == "90" else f"-arch=compute_{needed}"
    yield [oldest]
    if "FIXED" in text:
        yield [oldest, "-DFIXED"]
    if "__CUDA_ARCH__" in text and oldest != hopper:
        yield [hopper]


def cuda_jobs(files: Sequence[Path]) -> Iterator[Job]:
    """A virtual architecture spares the assembler, and -G the optimiser."""
    for file in files:
        if file.suffix == ".cu":
            command = [*make_variable("LINT_NVCC"), *include_flags(file), "-G", "-c", str(file)]
            command += ["-Werror", "all-warnings", "-Xcompiler", "-Werror,-g0", "-o", os.devnull]
            for variant in cuda_variants(file):
                yield Job(f"nvcc {' '.join(variant)} {file}", [*command, *variant])


def run_jobs(jobs: Sequence[Job]) -> bool:
    """Prints the output of the jobs that fail, each in one piece. Returns whether none did."""
    failed = 0
    with ThreadPoolExecutor(JOBS) as pool:
        results = pool.map(lambda job: attempt(job.command, cwd=ROOT), jobs)
        for number, (job, (succeeded, output)) in enumerate(zip(jobs, results, strict=True), 1):
            if not succeeded:
                failed += 1
                print(f"FAILED {job.name}\n{output.rstrip()}\n", flush=True)
            if sys.stdout.isatty():
                print(f"{number}/{len(jobs)}", end="\r", flush=True)
    print(f"{len(jobs) - failed} of {len(jobs)} steps were clean")
    return failed == 0


def lint(files: Sequence[Path]) -> bool:
    return run_jobs([*python_jobs(files), *script_jobs(files), *c_jobs(files), *cuda_jobs(files)])


def reformat(files: Sequence[Path]) -> None:
    commands: list[Command] = []
    if formatted := c_and_cuda(files):
        commands.append([clang_tool("clang-format"), "-i", *formatted])
    if python := [file for file in files if is_python(file)]:
        commands.append([*RUFF, "check", "--select=I", "--fix-only", *python])
        commands.append([*RUFF, "format", *python])
    if scripts := script_files(files):
        commands.append([*BIOME, "--write", "--linter-enabled=false", *scripts])
    for command in commands:
        run(command, "could not format:", cwd=ROOT)
