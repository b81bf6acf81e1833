"""Compiles and links a program against the emulator, and keeps the results for next time."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from emu.launcher.progress import waiting

EMU_DIR = Path(__file__).resolve().parent.parent
SUFFIXES = (".cu", ".c", ".cpp", ".cc")
# Oldest first. 90a is 9.0 with the instructions that later cards lack, such as wgmma.
ARCHITECTURES = ("75", "80", "90a")
# How nvcc's front end and its assembler say that the code is to blame, and not the machine.
REFUSED = re.compile(r"^\d+ errors? detected in the compilation|aborted due to errors$", re.M)


class BuildError(Exception):
    """Carries what the failing tool printed."""


class Variant(Enum):
    DEBUG = "debug"  # Keeps the faults that the optimiser would delete.
    OPTIMISED = "optimised"  # Has the faults that only the optimiser brings out.
    CARD = "card"  # Optimised, with code for this machine's GPU.


@dataclass(frozen=True)
class Program:
    path: Path
    warnings: str


def run_tool(
    command: Sequence[str],
    environment: dict[str, str] | None = None,
    stderr: int | None = subprocess.STDOUT,
) -> str:
    """Returns all that the tool printed; with `stderr` None, only its standard output."""
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=environment,
            text=True,
            errors="replace",
            check=False,
        )
    except OSError as error:
        raise BuildError(f"cannot run {command[0]}: {error.strerror}\n") from error
    if done.returncode != 0:
        raise BuildError(done.stdout)
    return done.stdout


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits until no other process holds this existing file or directory."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def digest(paths: Sequence[str]) -> str:
    """Of the files' contents; empty if one cannot be read."""
    total = hashlib.sha256()
    try:
        for path in paths:
            total.update(hashlib.sha256(Path(path).read_bytes()).digest())
    except OSError:
        return ""
    return total.hexdigest()


def key_of(words: Sequence[str]) -> str:
    return hashlib.sha256("\0".join(words).encode()).hexdigest()[:24]


def keep_program(program: Path, kept: Path, most: int) -> None:
    """It appears whole or not at all, and the oldest make way."""
    kept.parent.mkdir(parents=True, exist_ok=True)
    with locked(kept.parent):
        Path(shutil.copy(program, kept.with_suffix(".part"))).replace(kept)
        for old in sorted(kept.parent.iterdir(), key=os.path.getmtime)[:-most]:
            old.unlink()


def prerequisites(rule: str) -> list[str]:
    """The files that a compiler's make rule depends on."""
    words = re.findall(r"(?:\\ |\S)+", rule.replace("\\\n", " ").split(": ", 1)[1])
    return [word.replace("\\ ", " ") for word in words]


class Toolchain:
    """The workbook's compilers and flags. Creating it builds the emulator if that is needed."""

    def __init__(self) -> None:
        # The job server of a make that started us is not ours to use.
        environment = {k: v for k, v in os.environ.items() if k not in ("MAKEFLAGS", "MFLAGS")}
        make = ["make", "-rs", f"-j{len(os.sched_getaffinity(0))}", "-C", str(EMU_DIR)]
        with ExitStack() as turn:
            with waiting("another emurun is building the emulator"):
                turn.enter_context(locked(EMU_DIR))
            # Make shows its own progress, and its errors, on standard error.
            text = run_tool([*make, "-f", "launcher/settings.mk", "settings"], environment, None)
        self._settings = dict(re.findall(r"^([A-Z_]+)=(.*)$", text, re.MULTILINE))

    @property
    def nvcc(self) -> str:
        return self._words("NVCC")[0]

    def _words(self, *names: str) -> list[str]:
        return [word for name in names for word in shlex.split(self._settings[name])]

    def _run(self, command: Sequence[str]) -> str:
        tuning = dict(word.split("=", 1) for word in self._words("TOOL_ENV"))
        return run_tool(command, {**os.environ, **tuning})

    def _compiler(self, source: Path, variant: Variant, architecture: str) -> list[str]:
        # Host code stays unoptimised, so that its lines and static variables are as written.
        watch = self._words("EMU_WATCH_CFLAGS") if variant is Variant.DEBUG else []
        if source.suffix == ".c":
            return [*self._words("CC", "CUDA_CFLAGS"), "-g", "-Wall", f"-I{EMU_DIR.parent}", *watch]
        virtual = f"arch=compute_{architecture},code=compute_{architecture}"
        real = f"arch=compute_{architecture},code=sm_{architecture}"
        # The optimised build already shows whether a real card's assembler accepts it.
        device = ["-gencode", virtual]
        device += ["-G"] if variant is Variant.DEBUG else ["-lineinfo", "-gencode", real]
        if variant is Variant.CARD and architecture == ARCHITECTURES[0]:
            device += self._words("GENCODE_CARD")
        nvcc = self._words("NVCC", "NVCCFLAGS", "EMU_NVCCFLAGS")
        nvcc += [f"-Xcompiler={flag}" for flag in watch]
        return [*nvcc, "--extended-lambda", *device] if source.suffix == ".cu" else nvcc

    def _compile(self, command: list[str], target: Path) -> str:
        """Copies a kept object if no input has changed. Returns the compiler's warnings.

        A refusal is kept too: a program for a later device meets the older ones' at every run.
        """
        entry = Path(self._settings["BUILD"], "emurun", key_of(command))
        entry.mkdir(parents=True, exist_ok=True)
        kept, record_path, rule = entry / "object.o", entry / "record.json", entry / "object.d"
        with locked(entry):
            record = json.loads(record_path.read_text()) if record_path.exists() else None
            if not record or not record["digest"] or digest(record["inputs"]) != record["digest"]:
                record_path.unlink(missing_ok=True)
                for stale in (kept, rule):
                    stale.unlink(missing_ok=True)
                try:
                    said = self._run([*command, "-MD", "-MF", str(rule), "-o", str(kept)])
                    is_refused = False
                except BuildError as error:
                    if not (REFUSED.search(str(error)) and rule.exists()):
                        raise
                    said, is_refused = str(error), True
                inputs = [self._settings["TOOLCHAIN_STAMP"], *prerequisites(rule.read_text())]
                record = {"inputs": inputs, "digest": digest(inputs), "warnings": said}
                record |= {"is_refused": is_refused}
                rule.write_text(json.dumps(record))
                rule.replace(record_path)
            if record.get("is_refused"):
                raise BuildError(record["warnings"])
            shutil.copyfile(kept, target)
        return str(record["warnings"])

    def build(
        self,
        sources: Sequence[Path],
        flags: Sequence[str],
        variant: Variant,
        folder: Path,
        architecture: str = ARCHITECTURES[0],
    ) -> Program:
        """Leaves the program in a subfolder of `folder`. `flags` are for the preprocessor."""
        folder = folder / variant.value
        folder.mkdir(exist_ok=True)
        objects, warnings = [], ""
        for number, source in enumerate(sources):
            if source.suffix == ".o":
                objects.append(str(source))
                continue
            target = folder / f"{number}.o"
            command = [
                *self._compiler(source, variant, architecture),
                *flags,
                "-c",
                str(source.resolve()),
            ]
            warnings += self._compile(command, target)
            objects.append(str(target))
        path = folder / sources[0].stem
        return Program(path, warnings + self._link(objects, path))

    def _link(self, objects: Sequence[str], path: Path) -> str:
        """Copies a recent program that had the same inputs. Returns the linker's warnings."""
        libraries = self._words("EMU_WATCH_LDFLAGS", "EMU_LDLIBS", "CUDA_LIBS")
        contents = digest([*objects, *self._words("EMU_LINK_DEPS", "TOOLCHAIN_STAMP")])
        key = key_of([contents, *libraries, os.environ.get("LIBRARY_PATH", "")])
        kept = Path(self._settings["BUILD"], "emurun/programs", key)
        with suppress(FileNotFoundError):
            shutil.copy(kept, path)
            return ""
        command = [*self._words("CXX"), *objects, *libraries, "-o", str(path)]
        try:
            warnings = self._run([*command, *self._words("EMU_QUICK_LDFLAGS")])
        except BuildError:
            warnings = self._run(command)
        if contents and not warnings:
            keep_program(path, kept, int(self._settings["EMURUN_KEPT_PROGRAMS"]))
        return warnings
