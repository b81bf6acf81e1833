"""The emurun command: its arguments, its runs and its verdict.

The timing model and the stepping view take a moment to import, so only runs that use them do.
"""

from __future__ import annotations

import argparse
import os
import re
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from emu.launcher import findings
from emu.launcher.build import ARCHITECTURES, SUFFIXES, BuildError, Program, Toolchain, Variant
from emu.launcher.progress import waiting
from emu.predict import PredictionError
from emu.viewer import RecordingError
from emu.viewer.window import add_window_options, window_of

if TYPE_CHECKING:
    from emu.predict.card import Card

EXIT_FINDINGS = 1
EXIT_NOT_BUILT = 2
SIGNAL_EXIT_BASE = 128
READS_INPUT = re.compile(rb"\b(stdin|scanf|getchar|cin|STDIN_FILENO)\b")

# Build errors that come from the emulator's limits, not from a slip in the program.
BUILD_HINTS = {
    r"Unresolved extern function|requires separate compilation": (
        "the emulator cannot run -rdc code: define each __device__ function in the file that "
        "calls it or in a header, and launch kernels only from the host"
    ),
    r"undefined reference to .(cu(blas|fft|rand|sparse|solver|dnn|[A-Z])|nccl|nvrtc)": (
        "the emulator offers the CUDA runtime only, not the driver API or libraries like cuBLAS"
    ),
    r"requires \.target sm_1": "the emulator goes up to compute capability 9.0",
}

NAMED_ARCHITECTURES = {"sm_75": "75", "sm_80": "80", "sm_90": "90a", "sm_90a": "90a"}

# What compilers and CUDA's headers say of a feature that only later devices have, among others.
MAY_NEED_A_LATER_DEVICE = re.compile(
    r"sm_\d+|is undefined|has no member|incomplete type|must be a class or namespace|#error"
    r"|no instance of|no operator|more than one|static assertion|__cuda_ptx_|not_supported"
)

DESCRIPTION = """\
Builds a CUDA program and runs it on the CPU emulator with every check on. It runs twice,
compiled with -G and optimised, since each build shows faults that the other hides. You see its
output once, and the findings of both runs."""
EPILOG = """\
Exit status: 1 after an error finding, 2 if it did not build, otherwise the program's own.
See handouts/emulator.md."""


@dataclass(frozen=True)
class Run:
    status: int
    output: bytes  # Empty if it went straight to the terminal.
    findings: list[findings.Finding]


def say(text: str) -> None:
    print(f"emurun: {text}", file=sys.stderr, flush=True)


def source_file(text: str) -> Path:
    path = Path(text)
    if path.suffix not in SUFFIXES:
        raise argparse.ArgumentTypeError(
            f"{text} is not a {', '.join(SUFFIXES)} file (the program's arguments go after --)"
        )
    if not path.is_file():
        raise argparse.ArgumentTypeError(f"there is no file {text}")
    return path


def whole_number(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,19}", text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of up to 19 digits")
    return int(text)


def card_named(text: str) -> Card:
    from emu.predict.card import load_card

    try:
        return load_card(text)
    except PredictionError as error:
        raise argparse.ArgumentTypeError(str(error)) from error


def suit_card(options: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    """A prediction is of the optimised build, compiled as it would be for that card."""
    latest = options.predict.emulated_architecture
    if options.gpu or options.only == "debug":
        parser.error("--predict needs the emulator and the optimised build")
    if options.arch and int(options.arch[3:5]) > latest:
        parser.error(f"{options.predict.name} cannot run code for {options.arch}")
    options.only, options.arch = "optimised", options.arch or f"sm_{latest}"


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="emurun",
        usage="%(prog)s [OPTION]... FILE... [-- ARGUMENT...]",
        description=DESCRIPTION,
        epilog=EPILOG,
    )
    add = parser.add_argument
    add("sources", nargs="+", type=source_file, metavar="FILE", help=" ".join(SUFFIXES))
    add("-D", dest="macros", action="append", default=[], metavar="NAME[=VALUE]", help="a macro")
    add("-I", dest="folders", action="append", default=[], metavar="DIR", help="more headers")
    add("-S", "--seed", type=whole_number, default=0, help="varies how blocks and warps interleave")
    add("--arch", choices=NAMED_ARCHITECTURES, help="by default, the oldest that it compiles for")
    add("--budget", type=whole_number, default=0, metavar="N", help="warp instructions allowed")
    add("--strict-fences", action="store_true", help="a reader's missing fence is an error")
    add("--quick", action="store_true", help="faster: skip races and never-written values")
    add("--profile", type=Path, metavar="JSON", help="write costs per source line to this file")
    add("--predict", type=card_named, metavar="CARD", help="times on this card: h100, or a file")
    add("--steps", type=Path, metavar="HTML", help="write a page that steps through the kernels")
    add_window_options(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--only", choices=["debug", "optimised"], help="run just this build")
    choice.add_argument("--gpu", action="store_true", help="run on the GPU instead, unchecked")
    split = words.index("--") if "--" in words else len(words)
    options = parser.parse_intermixed_args(words[:split])
    options.words, options.arguments = words[:split], words[split + 1 :]
    if options.steps:
        from emu.viewer.writer import refusal_of

        if refusal := "needs the emulator" if options.gpu else refusal_of(options.steps):
            parser.error(f"--steps: {refusal}")
    if window_of(options) and not options.steps:
        parser.error("--launch, --block, --warp and --skip go with --steps")
    if options.profile and (options.gpu or not os.access(options.profile.parent, os.W_OK)):
        parser.error("--profile needs the emulator, and a directory that can be written")
    if options.predict:
        suit_card(options, parser)
    return options


def build_for(
    toolchain: Toolchain, architecture: str, options: argparse.Namespace, folder: Path
) -> dict[Variant, Program]:
    variants = [Variant.DEBUG, Variant.OPTIMISED]
    if options.gpu or options.only:
        variants = [Variant.CARD if options.gpu else Variant(options.only)]
    flags = [f"-D{macro}" for macro in options.macros]
    flags += [f"-I{Path(name).resolve()}" for name in options.folders]
    with waiting("compiling"), ThreadPoolExecutor() as pool:
        programs = pool.map(
            lambda v: toolchain.build(options.sources, flags, v, folder, architecture), variants
        )
        return {variant: next(programs) for variant in variants}


def build_all(
    toolchain: Toolchain, options: argparse.Namespace, folder: Path
) -> tuple[str, dict[Variant, Program]]:
    """If no device will do, the errors are the latest's, where no feature is missing."""
    *older, latest = [NAMED_ARCHITECTURES[options.arch]] if options.arch else ARCHITECTURES
    for architecture in older:
        try:
            return architecture, build_for(toolchain, architecture, options, folder)
        except BuildError as error:
            if not MAY_NEED_A_LATER_DEVICE.search(str(error)):
                raise
    return latest, build_for(toolchain, latest, options, folder)


def input_to_replay(sources: list[Path]) -> bytes | None:
    """Both runs need the same input, but a program that reads none must not use any up."""
    if not sys.stdin or not any(READS_INPUT.search(path.read_bytes()) for path in sources):
        return None
    if sys.stdin.isatty():
        say("type all of the program's input now, then Ctrl-D")
    return sys.stdin.buffer.read()


def timing_record(program: Program) -> Path:
    return program.path.parent / "timing.json"


def run(
    program: Program,
    options: argparse.Namespace,
    typed: bytes | None,
    *,
    shown: bool,
    extra: dict[str, str] | None = None,
) -> Run:
    """A run with `extra` settings is a repeat, and leaves the profile and the timing alone."""
    report = program.path.parent / "findings.txt"
    report.touch()
    settings = {
        "LAB_DEVICE": "emu",
        "EMU_REPORT": str(report),
        "EMU_LEAKS_AT_EXIT": "1",
        "EMU_WATCH_HOST": str(int(not options.quick)),
        "EMU_SEED": str(options.seed),
        "EMU_BUDGET": str(options.budget),
        "EMU_STRICT_FENCES": str(int(options.strict_fences)),
        "EMU_QUICK": str(int(options.quick)),
    }
    # A -G build takes more registers, so it is held to those of the optimised one.
    twin = program.path.parents[1] / Variant.OPTIMISED.value / program.path.name
    settings["EMU_RESOURCES"] = str(twin) if twin.exists() and twin != program.path else ""
    if options.profile and not extra:
        settings["EMU_PROFILE"] = str(options.profile.resolve())
    if options.predict and not extra:
        settings |= {"EMU_TIMING": str(timing_record(program)), **options.predict.environment}
    done = subprocess.run(
        [program.path, *options.arguments],
        env={**os.environ, **({"LAB_DEVICE": "gpu"} if options.gpu else settings), **(extra or {})},
        input=typed,
        stdout=None if shown else subprocess.PIPE,
        stderr=None if shown else subprocess.STDOUT,
        check=False,
    )
    return Run(done.returncode, done.stdout or b"", findings.parse(report.read_text("utf-8")))


def describe_failure(status: int) -> str:
    if status < 0:
        return f"was killed ({signal.strsignal(-status)})"
    return f"exited with status {status}"


def run_all(programs: dict[Variant, Program], options: argparse.Namespace) -> int:
    typed = input_to_replay(options.sources)
    found: list[findings.Finding] = []
    status, faulty = 0, []
    for number, (variant, program) in enumerate(programs.items()):
        # The first run has the terminal to itself.
        with waiting(f"running the {variant.value} build") if number else nullcontext():
            result = run(program, options, typed, shown=number == 0)
        fresh = [finding for finding in result.findings if finding not in found]
        if fresh and number > 0:
            say(f"only in the {variant.value} build:")
        for finding in fresh:
            print(findings.for_terminal(finding.text), file=sys.stderr, flush=True)
        found += fresh
        faulty += [variant] if result.status else []
        if result.status and not status and not any(f.severity == "error" for f in found):
            sys.stderr.buffer.write(result.output)
            say(f"the {variant.value} build {describe_failure(result.status)}")
        status = status or result.status

    errors = sum(finding.severity == "error" for finding in found)
    if not options.gpu:
        caveat = " (--quick leaves out races and never-written values)" if options.quick else ""
        say(f"{errors or 'no'} error{'' if errors == 1 else 's'} found{caveat}")
    if options.steps:
        from emu.launcher.stepping import write_steps

        variant = (faulty or list(programs))[0]
        say(
            write_steps(
                programs[variant], options, partial(run, options=options, typed=typed, shown=False)
            )
        )
    if errors:
        return EXIT_FINDINGS
    return status if status >= 0 else SIGNAL_EXIT_BASE - status


def predict(toolchain: Toolchain, program: Program, options: argparse.Namespace) -> None:
    from emu.launcher import prediction
    from emu.predict.tools import find_tools

    if not timing_record(program).exists():
        raise PredictionError("the program made no CUDA call, or did not reach its end")
    tools = find_tools(toolchain.nvcc)
    prediction.report(timing_record(program), options.predict, tools, options.profile)


def main(words: list[str]) -> int:
    options, status = parse_arguments(words), 0
    try:
        with tempfile.TemporaryDirectory(prefix="emurun-") as folder:
            toolchain = Toolchain()
            architecture, programs = build_all(toolchain, options, Path(folder))
            sys.stderr.write(list(programs.values())[-1].warnings)
            if architecture != ARCHITECTURES[0] and not options.arch:
                say(f"it needs sm_{architecture}")
            say(f"device: {'GPU, with no checks' if options.gpu else 'CPU emulator'}")
            status = run_all(programs, options)
            if options.predict:
                predict(toolchain, programs[Variant.OPTIMISED], options)
            return status
    except PredictionError as error:
        say(f"no time can be predicted: {error}")
        return status or EXIT_FINDINGS
    except RecordingError as error:
        say(f"no page was written: {error}")
        return EXIT_FINDINGS
    except (BuildError, OSError) as error:
        if text := str(error).rstrip():
            print(text, file=sys.stderr)
        for pattern, hint in BUILD_HINTS.items():
            if re.search(pattern, str(error)):
                say(hint)
        say("the program could not be built")
        return EXIT_NOT_BUILT
    except KeyboardInterrupt:
        return SIGNAL_EXIT_BASE + signal.SIGINT
