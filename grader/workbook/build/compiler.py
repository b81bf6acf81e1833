"""Compiles a submission within limits, and tells the student's errors from the machine's."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..errors import MachineError
from ..findings import Finding
from ..layout import Job
from ..rubric import Exercise
from ..sandbox.process import Outcome
from .machine import Machine
from .sources import stage

# Beside the rubric's limit on processor time, which a busy machine does not stretch.
_MEMORY_KIB = 8 << 20
_FILE_BLOCKS = 1 << 20  # Of 512 bytes.
_WALL_FACTOR = 10

_MAX_ERRORS = 10
_MAX_SHOWN_LINES = 60

# As nvcc's front end, gcc and the assembler, and the linker each write an error at a line.
_LOCATED_ERROR = re.compile(
    r"""^(?:\S*ld:\ )?(?P<file>[^\s(:]+) [(:] (?P<line>\d{1,9}) (?:\)|:\d+|:\(\S+\))? :\s
        (?: (?:fatal\ |catastrophic\ )?[eE]rror(?:\ \#\S+)?:\s | (?=undefined\ ref|multiple\ def) )
        (?P<message>.*)""",
    re.MULTILINE | re.VERBOSE,
)
_UNLOCATED_ERROR = re.compile(
    r"(?:ptxas.*(?:error|fatal) +:|undefined reference to|multiple definition of"
    r"|relocation truncated|Error: ).*"
)
_OVER_LIMIT = re.compile(
    r"limit exceeded|signal 2[45]|out of memory|memory exhausted|bad_alloc|File too large",
    re.IGNORECASE,
)
_MACHINE_TROUBLE = re.compile(
    r"^(?!\s).*(No space left on device|Disk quota exceeded|Read-only file system)", re.MULTILINE
)
_MAKE_CHATTER = re.compile(r"^(?:make(?:\[\d+\])?: .*|nvcc \S+\.cu)\n", re.MULTILINE)


@dataclass(frozen=True)
class Compilation:
    output: str  # Errors and warnings, as the compiler printed them.
    findings: list[Finding]  # Empty if the drivers were built.


def compile_drivers(machine: Machine, job: Job, supplied: Mapping[str, str]) -> Compilation:
    link = ["all"] if job.in_place else []  # As ./PROGRAM, which replay commands name.
    return _compile_over(machine, job, supplied, ["drivers", *link], (".o", ".debug.o"))


def compile_for_architecture(
    machine: Machine, job: Job, supplied: Mapping[str, str], architecture: int
) -> tuple[Job, list[Finding]]:
    """The optimised driver alone, for an architecture that may be newer than the exercise's."""
    settings = []
    if architecture > job.exercise.architecture:
        job = replace(job, output=job.output.with_name(f"{job.output.name}-sm_{architecture}"))
        settings = [f"EMULATE={architecture}"]
    goals = [str(job.driver)]
    return job, _compile_over(machine, job, supplied, goals, (".o",), settings).findings


def _compile_over(
    machine: Machine,
    job: Job,
    supplied: Mapping[str, str],
    goals: list[str],
    suffixes: Sequence[str],
    settings: Sequence[str] = (),
) -> Compilation:
    """`supplied` texts are in the tree only while none of the student's code is at work."""
    if not supplied:
        return _compile(machine, job, [*goals, *settings])
    stems = [(job.output / name).with_suffix("") for name in job.exercise.files]
    objects = [f"{stem}{suffix}" for stem in stems for suffix in suffixes]
    own = _compile(machine, job, [*objects, *settings])
    if own.findings:
        return own
    stage(supplied, job.tree)
    kept = [f"--old-file={path}" for path in objects]
    linked = _compile(machine, job, [*goals, *settings, *kept])
    for name in supplied:
        (job.tree / name).unlink()
    return linked


def _compile(machine: Machine, job: Job, goals: list[str]) -> Compilation:
    seconds = machine.workbook.rubric.limits.compile_seconds
    limits = f"ulimit -c 0; ulimit -S -t {seconds}; ulimit -v {_MEMORY_KIB}"
    limits = f'{{ {limits}; ulimit -f {_FILE_BLOCKS}; }} 2>/dev/null; exec "$@"'
    job.output.mkdir(parents=True, exist_ok=True)
    command = [
        *(machine.sandbox.for_compiler(job) if machine.sandbox else []),
        *("sh", "-c", limits, "sh"),
        *machine.make_command(job.exercise, *goals, f"SUBMISSION={job.tree}"),
        f"OBJ={job.output}",
    ]
    environment = machine.toolchain.environment() | {"TMPDIR": str(job.scratch)}
    quota = replace(
        machine.workbook.rubric.limits.quota, directories=() if job.in_place else (job.output,)
    )
    outcome = machine.runner.run(command, seconds * _WALL_FACTOR, environment, quota=quota)
    findings = [] if outcome.ok else explain_failure(outcome, job, seconds)
    return Compilation(_compiler_output(outcome.output), findings)


def explain_failure(outcome: Outcome, job: Job, seconds: int) -> list[Finding]:
    """Raises MachineError unless the output shows that the submission is to blame."""
    output = "\n".join(line[:2000] for line in outcome.output.split("\n"))
    located = list(_LOCATED_ERROR.finditer(output))[:_MAX_ERRORS]
    if not _MACHINE_TROUBLE.search(output):
        if outcome.timed_out or outcome.excess or (not located and _OVER_LIMIT.search(output)):
            allowed = f"it may use {seconds} s and {_MEMORY_KIB >> 20} GiB"
            reason = f"it used {outcome.excess}" if outcome.excess else allowed
            message = f"the compiler was stopped: {reason}"
            fix = "Look for a macro, a template or an unrolled loop that expands without end."
            return [job.localize(Finding("compile-error", message, fix=fix))]
        if located:
            return [_located_finding(error, output, job) for error in located]
        if error := _UNLOCATED_ERROR.search(output):
            return [job.localize(Finding("compile-error", error[0], detail=outcome.tail()))]
    raise MachineError(f"the build failed, and not at the submission:\n{outcome.tail()}")


def build_solution(
    machine: Machine, exercise: Exercise, variant: str, *settings: str, emulate: int = 0
) -> Path:
    """The driver over solutions/NAME_VARIANT.cu; for `ref`, over NAME.cu. `settings` are Make's.

    `emulate` is an architecture to build for, if it is newer than the exercise's.
    """
    workbook, suffix = machine.workbook, "" if variant == "ref" else f"_{variant}"
    output = workbook.build / variant
    if emulate > exercise.architecture:
        output = workbook.build / f"{variant}-sm_{emulate}"
        settings += (f"EMULATE={emulate}",)
    driver = output / exercise.directory / exercise.program
    places = [f"SUBMISSION={workbook.solutions}", f"OBJ={output}", f"SUFFIX={suffix}"]
    machine.make_once(exercise, driver, *places, *settings)
    return driver


def find_solution(machine: Machine, exercise: Exercise, tuned: bool = False) -> Path | None:
    """The reference's driver, or the tuned one: built from solutions/, or else shipped prebuilt."""
    workbook, suffix = machine.workbook, "_tuned" if tuned else ""
    sources = [workbook.solutions / name for name in exercise.all_files]
    if all(source.with_stem(source.stem + suffix).exists() for source in sources):
        return build_solution(machine, exercise, "tuned" if tuned else "ref")
    prebuilt = workbook.root / "grader/references" / (exercise.program + suffix)
    return prebuilt if prebuilt.exists() else None


def _located_finding(error: re.Match[str], output: str, job: Job) -> Finding:
    """An error inside a header is moved to the student's line that led there, if one is named."""
    found = job.localize(
        Finding("compile-error", error["message"], error["file"], int(error["line"]))
    )
    if found.file in job.exercise.all_files:
        return found
    for name in job.exercise.all_files:
        path = re.escape(str(job.tree / name))
        if own := re.search(rf"line (\d+) of {path}|{path}:(\d+)", output):
            found = replace(found, other_file=found.file, other_line=found.line)
            line = int(own[1] or own[2])
            return replace(found, file=name, line=line, other_message="the compiler stopped here")
    return found


def _compiler_output(output: str) -> str:
    """The two builds fail alike, and Make has nothing to add: this keeps the first failure."""
    first = re.split(r"^make(?:\[\d+\])?: \*\*\*", output, maxsplit=1, flags=re.MULTILINE)[0]
    lines = _MAKE_CHATTER.sub("", first).strip().splitlines()
    hidden = len(lines) - _MAX_SHOWN_LINES
    rest = [f"... and {hidden} more lines"] if hidden > 0 else []
    return "\n".join([*(line[:2000] for line in lines[:_MAX_SHOWN_LINES]), *rest])
