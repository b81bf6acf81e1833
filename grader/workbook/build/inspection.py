"""Refuses code that reaches outside its exercise: by what it includes, defines or calls.

Where they can, the rules look at what the compiler did, which no macro can disguise, and search
the source only for the line to point at.
"""

import functools
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import MachineError
from ..findings import Finding
from ..layout import Job
from ..rubric import Exercise
from .machine import Machine
from .sources import first_line, without_comments
from .system_use import NM, hidden_code, system_calls

_LINE_DIRECTIVE = r"(?m)^[^\S\n]*+(?:#|%:)\s*(?:line\b|\d)"

_LIBRARY_HEADER = re.compile(rb'\.file\s+(\d+)\s+"([^"]*/(?:cub|thrust)/[^"]*)"')
# Merely including either library compiles an empty kernel from this file.
_ALWAYS_COMPILED = b"cub/util_device.cuh"


@dataclass
class Symbols:
    strong: set[str] = field(default_factory=set)
    weak: set[str] = field(default_factory=set)
    undefined: set[str] = field(default_factory=set)


def inspect_sources(texts: Mapping[str, str]) -> list[Finding]:
    """Before compiling: the two things that would mislead what is checked afterwards."""
    findings = []
    for name, text in texts.items():
        code = without_comments(re.sub(r"\\[ \t]*\n", "", text))
        # Code that claims to lie in a toolkit header would have its findings excused.
        if re.search(_LINE_DIRECTIVE, code):
            message = "the file has a #line directive, which would misplace its findings"
            findings.append(
                _refusal(name, first_line(text, _LINE_DIRECTIVE), message, "Remove it.")
            )
        squeezed = re.sub(r'"\s*"|##', "", " ".join(code.split()).replace(" ## ", ""))
        if re.search(r'(?i)\.\s*incbin\b|\.include\s*\\"', squeezed):
            line = first_line(text, r"(?i)incbin|\.include|\b_*asm_*\b")
            message = "the file has the assembler read another file"
            findings.append(_refusal(name, line, message, "Only the graded file may hold code."))
    return findings


def inspect_build(machine: Machine, job: Job, texts: Mapping[str, str]) -> list[Finding]:
    """After compiling."""
    exercise = job.exercise
    harness, declared = machine.once(("names", exercise.name), lambda: _names(machine, exercise))
    findings: list[Finding] = []
    for name, text in texts.items():
        objects, dependency_files = job.built_from(name, ".o"), job.built_from(name, ".d")
        if not objects or not dependency_files:
            raise MachineError(f"the build left no object or no dependency file for {name}")
        findings += _foreign_includes(machine, job, name, text, dependency_files)
        own = read_symbols(machine, objects)
        findings += _foreign_symbols(name, text, own, harness, declared)
        findings += system_calls(name, text, own.undefined - own.strong - declared)
        findings += hidden_code(machine, name, text, objects)
        if name in job.exercise.files and not job.exercise.allow_libraries:
            findings += _library_code(name, text, objects)
    return findings


def _names(machine: Machine, exercise: Exercise) -> tuple[Symbols, set[str]]:
    """Those of all that a graded file is linked with, and those that its headers offer."""
    linked = [*machine.workbook.harness_objects(exercise), machine.toolchain.runtime_library]
    return read_symbols(machine, linked), _declared_names(machine.workbook.public_headers(exercise))


def read_symbols(machine: Machine, objects: Iterable[Path]) -> Symbols:
    listing = machine.runner.output_of([*NM, "--extern-only", *objects])
    symbols = Symbols()
    for name, kind in re.findall(r"^(\S+) ([A-Za-z])(?: |$)", listing, re.MULTILINE):
        group = symbols.undefined if kind in "Uwv" else symbols.weak if kind in "WVu" else None
        (symbols.strong if group is None else group).add(name)
    return symbols


def _refusal(file: str, line: int, message: str, fix: str) -> Finding:
    return Finding("not-allowed", message, file, line, fix=fix)


def _foreign_includes(
    machine: Machine, job: Job, name: str, text: str, dependency_files: Iterable[Path]
) -> Iterator[Finding]:
    root = machine.workbook.root
    allowed = machine.workbook.public_headers(job.exercise) | {(job.tree / name).resolve()}
    listed = {word: None for file in dependency_files for word in _prerequisites(file)}
    usual = tuple(f"{directory}/" for directory in machine.toolchain.header_directories)
    known: set[str] = machine.once(usual, set)  # No submission can change where these lead.
    names = [word for word in listed if word not in known]
    for word, real in zip(names, _real_paths(root / job.exercise.directory, names), strict=True):
        if real.startswith(usual):
            known |= {word} if word.startswith("/") else set()
        elif (path := Path(real)) not in allowed and not _is_linked_header(machine, path):
            shown = path.relative_to(root) if path.is_relative_to(root) else path
            line = first_line(text, rf'[/"<]{re.escape(path.name)}[">]')
            message = f"the file includes {shown}, which is not one of the workbook's headers"
            fix = f"Only {name} is handed in, so keep all of your code in it."
            yield _refusal(name, line or first_line(text, r"#\s*include\s+\w"), message, fix)
            return  # The rest are most likely what this one includes.


def _is_linked_header(machine: Machine, path: Path) -> bool:
    toolchain = machine.toolchain
    prefixes = machine.once(toolchain, lambda: toolchain.linked_header_prefixes(machine.workbook))
    return f"{path}/".startswith(prefixes)


def _real_paths(start: Path, names: Iterable[str]) -> Iterator[str]:
    """As os.path.realpath, which is slow; but hundreds of headers lie in a few directories."""
    real_directory = functools.cache(os.path.realpath)
    for name in names:
        directory, last = os.path.split(os.path.join(start, name))
        path = os.path.normpath(os.path.join(real_directory(directory), last))
        yield os.path.realpath(path) if os.path.islink(path) else path


def _prerequisites(dependency_file: Path) -> list[str]:
    rule = dependency_file.read_text(errors="replace").replace("\\\n", " ").split("\n")[0]
    return [word.replace("\\ ", " ") for word in re.findall(r"(?:\\ |\S)+", rule.partition(":")[2])]


def _declared_names(headers: Iterable[Path]) -> set[str]:
    """What the public headers declare: in this code, declarations start at the margin."""
    code = "\n".join(without_comments(path.read_text()) for path in headers)
    return set(re.findall(r"^[A-Za-z_][^\n(;=]*?\b(\w+) ?[(;\[]", code, re.MULTILINE))


def _foreign_symbols(
    name: str, text: str, own: Symbols, harness: Symbols, declared: set[str]
) -> Iterator[Finding]:
    def line_of(symbol: str) -> int:
        return first_line(text, rf"\b{re.escape(symbol)}\b")

    # Templates and inline functions are weak in every object that uses them.
    for symbol in sorted((own.strong | own.weak) - harness.weak):
        replaces = symbol in harness.strong or symbol in harness.undefined - declared
        if replaces or symbol.startswith(("__real_", "__wrap_")):
            message = f"the file defines {symbol}, which would replace the one that the tests use"
            yield _refusal(
                name, line_of(symbol), message, "Give it another name, or make it static."
            )
    for symbol in sorted(own.undefined - declared):
        is_private = symbol in harness.strong and not symbol.lstrip("_").startswith("cuda")
        if is_private or symbol.startswith(("__real_", "__wrap_")):
            message = f"the file uses {symbol}, which is not offered to exercises"
            fix = "Call only CUDA, the C library, and what the exercise's headers declare."
            yield _refusal(name, line_of(symbol), message, fix)


def _library_code(name: str, text: str, objects: Iterable[Path]) -> Iterator[Finding]:
    """The emulator counts the library code that runs. This finds what is kept for the GPU."""
    for path in objects:
        data = path.read_bytes()
        listed = _LIBRARY_HEADER.findall(data)
        used = set(re.findall(rb"\.loc\s+(\d+)\s", data)) if listed else set()
        headers = [header for number, header in listed if number in used]
        if any(not header.endswith(_ALWAYS_COMPILED) for header in headers):
            line = first_line(text, r"\b(?:cub|thrust)\s*::") or first_line(text, "cub/|thrust/")
            message = "the file has device code from Thrust or CUB, which this exercise forbids"
            yield _refusal(name, line, message, "Write the kernels yourself, and remove the call.")
            return
