"""Refuses a graded file that deals with the environment, files, processes or the kernel.

A graded file is one program wherever it runs, so it has no need of these. This names the line. What
gets past it meets the driver's filter of system calls (common/harness/client/filter.h).
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..findings import Finding
from .machine import Machine
from .sources import first_line

# Told the format, nm does not load the linker's plug-ins, which takes most of its time.
NM = ("nm", "--portability", "--target=elf64-little")

_FIX = (
    "A graded file only computes. It may use CUDA, printf, memory, clocks, threads and the "
    "C and C++ libraries' algorithms."
)


@dataclass(frozen=True)
class _Kind:
    what: str
    calls: str  # A pattern for the C library's names.


_KINDS = (
    _Kind("the environment", r"(secure_)?getenv|(set|put|unset|clear)env|environ|getauxval"),
    _Kind(
        "files",
        r"(f|fd|fre)?open(at)?|creat|p?(read|write)v?|close|dup[23]?|lseek|ioctl|fcntl|[fl]?stat\w*"
        r"|access|f?truncate|readlink(at)?|realpath|(open|read|scan|mk|rm|ch)dir|getcwd|unlink(at)?"
        r"|remove|rename(at)?|mkstemp|tmpfile|v?dprintf|pipe2?|memfd_create|shm\w+"
        r"|socket(pair)?|connect|(send|recv)(to|from|msg|file)?",
    ),
    _Kind(
        "processes and their signals",
        r"system|popen|v?fork|clone|daemon|f?exec[lv]\w*|posix_spawnp?|ptrace|process_vm_\w+|prctl"
        r"|(tg|pthread_)?kill(pg)?|raise|sigqueue|(sysv_)?signal|sigaction|u?alarm|setitimer"
        r"|timer_create|(set|p)rlimit",
    ),
    _Kind("the program's own code", r"(pkey_)?mprotect|dlm?open|dlv?sym|dl_iterate_phdr"),
    _Kind("raw system calls", r"syscall"),
)

# The toolkit's own headers make these calls, so they count only where the source names them.
_USED_BY_THE_TOOLKIT = re.compile(r"dl\w+|syscall|getenv")
# The C library's headers rename calls, for large files and for checks of their buffers.
_DECORATION = re.compile(r"^_+|(64)?(_2|_chk)?$")
_FILE_STREAM = re.compile(r"^_ZNK?St\d+(?:basic_([io]?fstream|filebuf)|(filesystem))")

_ASSEMBLY = r"\b_*asm_*\b"
_SYSTEM_CALL = re.compile(r"^\s*[0-9a-f]+:\s+(syscall|sysenter|svc|int\s+\$0x80)\b")
_SOURCE_LINE = re.compile(r"^(/.*):(\d+)")


def system_calls(name: str, text: str, undefined: set[str]) -> Iterator[Finding]:
    """`undefined` is what the file's objects leave to the libraries."""
    seen = set()
    for symbol in sorted(undefined):
        stream = _FILE_STREAM.match(symbol)
        call = (stream[1] or stream[2]) if stream else _DECORATION.sub("", symbol)
        kinds = (kind.what for kind in _KINDS if re.fullmatch(kind.calls, call))
        what = "files" if stream else next(kinds, "")
        named = (
            r"\b[io]?fstream\s+\w|\bfilesystem\s*::"
            if stream
            else rf"\b_*{re.escape(call)}\b(?!\.h)"
        )
        line = first_line(text, named) if what else 0
        if what and (line or not _USED_BY_THE_TOOLKIT.fullmatch(call)) and (what, line) not in seen:
            seen.add((what, line))
            message = f"the file uses {call}, and exercises have no business with {what}"
            yield Finding("not-allowed", message, name, line, fix=_FIX)


def hidden_code(
    machine: Machine, name: str, text: str, objects: Sequence[Path]
) -> Iterator[Finding]:
    """Host code that goes round the C library, or that would run before the driver is confined."""
    symbols = machine.runner.output_of([*NM, *objects])
    has_resolver = re.search(r"^\S+ i ", symbols, re.MULTILINE)
    if has_resolver or any(b".preinit_array\0" in path.read_bytes() for path in objects):
        line = first_line(text, rf"preinit|ifunc|target_clones|{_ASSEMBLY}")
        message = "the file has code that would run before the program starts"
        yield Finding(
            "not-allowed", message, name, line, fix="Remove the attribute that asks for it."
        )
    if first_line(text, _ASSEMBLY):
        listing = ["objdump", "--disassemble", "--line-numbers", "--no-show-raw-insn"]
        for line in _system_call_lines(machine.runner.output_of([*listing, objects[0]]), name):
            message = "the file's assembly makes a system call"
            yield Finding(
                "not-allowed", message, name, line or first_line(text, _ASSEMBLY), fix=_FIX
            )


def _system_call_lines(listing: str, name: str) -> list[int]:
    """Each once, and 0 for those that have no line in the file."""
    lines, line = set(), 0
    for row in listing.splitlines():
        if source := _SOURCE_LINE.match(row):
            line = int(source[2]) if source[1].endswith(name) else 0
        elif _SYSTEM_CALL.match(row):
            lines.add(line)
    return sorted(lines)
