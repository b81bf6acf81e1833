"""What was seen when a submission ran. It holds no points, so any rubric can score it."""

from dataclasses import dataclass, field, fields
from statistics import median

from ..documents import Table
from ..findings import Finding, parse_findings
from ..rubric.model import OLDEST_ARCHITECTURE, Exercise


@dataclass(frozen=True)
class Device:
    kind: str  # "gpu" or "emu".
    name: str
    peak_gb_per_s: float = 0.0
    architecture: int = 0  # 86 for compute capability 8.6; 0 if it was not recorded.

    @property
    def is_gpu(self) -> bool:
        return self.kind == "gpu"

    def is_too_old_for(self, exercise: Exercise) -> bool:
        is_demanding = exercise.architecture > OLDEST_ARCHITECTURE
        return self.is_gpu and is_demanding and 0 < self.architecture < exercise.architecture

    def is_gpu_for(self, exercise: Exercise) -> bool:
        """If not, the exercise goes as on a machine with no card."""
        return self.is_gpu and not self.is_too_old_for(exercise)


@dataclass(frozen=True)
class GroupRun:
    """One test group, over every build and device on which it ran."""

    answers_right: bool  # Every case ran, and its output was right.
    findings: tuple[Finding, ...] = ()
    cases: int = 0
    gpu_right: bool = False
    sanitized: bool = False  # All of compute-sanitizer's tools ran over it, and left no doubt.

    def has(self, *kinds: str) -> bool:
        return any(finding.kind in kinds for finding in self.findings)


@dataclass(frozen=True)
class Timing:
    """One speed row. `status` is the student's side: ok, wrong, timeout or crash."""

    flags: str
    status: str
    student_ms: tuple[float, ...]
    reference_ms: tuple[float, ...]
    tuned_ms: tuple[float, ...] = ()
    least_bytes: int = 0  # That any solution must move; 0 where that sets no ceiling.
    ceiling_ms: tuple[float, ...] = ()  # Of a device copy that moves as many.
    seeds: tuple[int, ...] = ()  # One for each time that the row was measured.
    findings: tuple[Finding, ...] = ()

    @property
    def student_median_ms(self) -> float | None:
        return median(self.student_ms) if self.status == "ok" else None

    @property
    def reference_median_ms(self) -> float | None:
        return median_of(self.reference_ms)


@dataclass(frozen=True)
class Predicted:
    """One speed row, by the timing model.

    `status` is ok; far past, with the least that it takes; wrong or crash; unsound, with no time;
    or reference, for the reference's own files, which were not run.
    """

    flags: str
    card: str
    label: str  # Says that it is a prediction, for which card, and with what error.
    status: str
    student_ms: float = 0.0
    reference_ms: float = 0.0
    impossible_ms: float = 0.0  # No program is faster on that card.
    host_ms: float = 0.0  # What the host may add, beyond the model.
    how: str = ""  # What was done in place of a whole run; or why there is no time.
    findings: tuple[Finding, ...] = ()
    overstated_ms: float = 0.0  # What scaling up from small launches may have added.

    @property
    def is_wrong(self) -> bool:
        return self.status in ("wrong", "crash")


@dataclass
class Evidence:
    """One exercise of one submission. What is absent from `groups` or `timings` did not run."""

    source_hash: str = ""
    todo: str = ""  # Why there was nothing to grade.
    findings: list[Finding] = field(default_factory=list)  # Those that belong to no group.
    groups: dict[str, GroupRun] = field(default_factory=dict)
    timings: list[Timing] = field(default_factory=list)
    untimed: str = ""  # Why code that deserved timing on a GPU got none.
    supplied: tuple[str, ...] = ()  # Borrowed files for which the references stood in.
    key_id: str = ""  # Of the key behind the inputs; empty for the public values.
    predictions: list[Predicted] = field(default_factory=list)
    unpredicted: str = ""  # Why code that deserved an estimate got none.

    def prediction_at(self, flags: str) -> Predicted | None:
        return next((one for one in self.predictions if one.flags == flags), None)

    def all_findings(self) -> list[Finding]:
        """But for those of predictions, whose weight depends on the rubric."""
        runs: list[GroupRun | Timing] = [*self.groups.values(), *self.timings]
        return self.findings + [finding for run in runs for finding in run.findings]


def median_of(samples_ms: tuple[float, ...]) -> float | None:
    return median(samples_ms) if samples_ms else None


def parse_group_run(table: Table) -> GroupRun:
    """Reads the suite's line for a group, and the saved form, which has the same keys."""
    return GroupRun(
        answers_right=table["answers_right"],
        findings=parse_findings(table),
        cases=table.get("cases", 0),
        gpu_right=table.get("gpu_right", False),
        sanitized=table.get("sanitized", False),
    )


def parse_evidence(table: Table) -> Evidence:
    return Evidence(
        source_hash=table["source_hash"],
        todo=table["todo"],
        findings=list(parse_findings(table)),
        groups={name: parse_group_run(run) for name, run in table["groups"].items()},
        timings=[_parse_timing(timing) for timing in table.get("timings", ())],
        untimed=table["untimed"],
        supplied=tuple(table.get("supplied", ())),
        key_id=table.get("key_id", ""),
        predictions=[_parse_predicted(one) for one in table.get("predictions", ())],
        unpredicted=table.get("unpredicted", ""),
    )


def _parse_predicted(table: Table) -> Predicted:
    known = {field.name: table[field.name] for field in fields(Predicted) if field.name in table}
    known["findings"] = parse_findings(table)
    return Predicted(**known)


def samples_of(table: Table, key: str) -> tuple[float, ...]:
    return tuple(map(float, table.get(key, ())))


def _parse_timing(table: Table) -> Timing:
    return Timing(
        flags=table["flags"],
        status=table["status"],
        student_ms=samples_of(table, "student_ms"),
        reference_ms=samples_of(table, "reference_ms"),
        tuned_ms=samples_of(table, "tuned_ms"),
        least_bytes=table.get("least_bytes", 0),
        ceiling_ms=samples_of(table, "ceiling_ms"),
        seeds=tuple(table.get("seeds", ())),
        findings=parse_findings(table),
    )
