"""Runs an exercise's Criterion suite, one process for each group, and reads its report."""

import re
import secrets
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..build.machine import Machine, json_lines
from ..errors import MachineError
from ..findings import Finding, fold
from ..layout import Job
from ..rubric import MAX_SEED
from ..sandbox.bubblewrap import write_launcher
from ..sandbox.process import Outcome
from . import sanitizer
from .evidence import GroupRun, parse_group_run
from .holds import Launches, unaudited, unlike_launches, wrong_only_when_optimised
from .progress import Progress
from .scoring import group_earns

# Large cases take gigabytes, and small cards have few.
_DEVICE_BYTES_PER_GROUP = 2 << 30

# No bug sends these. A scheduler does, or a machine that is out of memory or shutting down.
_OUTSIDE_SIGNALS = (signal.SIGKILL, signal.SIGTERM)


@dataclass(frozen=True)
class Suite:
    machine: Machine
    job: Job
    seed: int
    progress: Progress
    sanitize: bool = False  # Run compute-sanitizer on every group, not only on the unchecked.
    _emulated: dict[str, Launches] = field(default_factory=dict)  # By group.
    _on_card: dict[str, Launches] = field(default_factory=dict)

    def run(self, groups: Sequence[str]) -> dict[str, GroupRun]:
        """Every group on the emulator; then on a GPU, if there is one and nothing hung."""
        self._require_groups(groups)
        runs = _for_each(groups, len(groups), self._on_emulator)
        waiting = [name for name in groups if self._goes_to_gpu(runs[name])]
        if waiting and not any(hung(run) for run in runs.values()):
            with self.machine.hold_gpu(self.progress):
                runs |= self._all_on_gpu({name: runs[name] for name in waiting})
        for name in waiting:
            self.progress.group_finished(self.job.exercise, name, runs[name])
        return runs

    def _require_groups(self, groups: Sequence[str]) -> None:
        """Also proves that the suite starts, so that a missing line is never the machine's."""
        command = (self._program, "--list")
        listing = self.machine.once(command, lambda: self.machine.runner.output_of(command))
        for name in groups:
            if not re.search(rf"\s{name}$", listing, re.MULTILINE):
                exercise = self.job.exercise.name
                raise MachineError(f"the rubric has a group {name}, which {exercise}'s suite lacks")

    @property
    def _program(self) -> str:
        return str(self.machine.workbook.judge(self.job.exercise, "suite"))

    def _goes_to_gpu(self, run: GroupRun) -> bool:
        failed = group_earns(run, self.job.exercise) is False
        has_gpu = self.machine.device.is_gpu_for(self.job.exercise)
        return has_gpu and not failed and not run.has("machine")

    def _on_emulator(self, name: str) -> GroupRun:
        run = self._run_group(name, on_gpu=False)
        if not self._goes_to_gpu(run):
            self.progress.group_finished(self.job.exercise, name, run)
        return run

    def _all_on_gpu(self, emulated: dict[str, GroupRun]) -> dict[str, GroupRun]:
        def on_gpu(name: str) -> GroupRun:
            return self._on_gpu(name, emulated[name])

        at_once = max(self.machine.device_bytes // _DEVICE_BYTES_PER_GROUP, 1)
        runs = _for_each(list(emulated), at_once, on_gpu)
        # A group may have found the card's memory taken by its neighbours.
        return runs | {name: on_gpu(name) for name, run in runs.items() if run.has("machine")}

    def _on_gpu(self, name: str, emulated: GroupRun) -> GroupRun:
        run = self._run_group(name, on_gpu=True)
        if emulated.answers_right and self._blames_optimiser(name, run):
            shown = (replace(f, severity="warning") if f.is_error else f for f in run.findings)
            run = replace(run, findings=(*shown, self.job.localize(wrong_only_when_optimised())))
        run = replace(
            run, findings=emulated.findings + run.findings, cases=emulated.cases + run.cases
        )
        if hold := unlike_launches(self._on_card.get(name, {}), self._emulated):
            run = replace(run, findings=(*run.findings, self.job.localize(hold)))
        wanted = self.sanitize or emulated.has("unsupported")
        if wanted and self.machine.toolchain.sanitizer() and not hung(run):
            reports = [self._under_sanitizer(name, tool) for tool in sanitizer.TOOLS]
            findings = run.findings + tuple(f for report in reports for f in report.findings)
            run = replace(run, findings=findings, sanitized=all(r.conclusive for r in reports))
        if emulated.has("unsupported") and group_earns(run, self.job.exercise):
            run = replace(run, findings=(*run.findings, self.job.localize(unaudited())))
        return replace(run, findings=fold(run.findings))

    def _blames_optimiser(self, name: str, on_card: GroupRun) -> bool:
        """The emulator runs PTX, so a fault of the assembler shows on a card alone.

        Large cases are left out: they are the ones that the emulator did not vouch for.
        """
        if {f.kind for f in on_card.findings if f.is_error} != {"wrong-answer"}:
            return False
        if not self._run_group(name, True, LAB_SKIP_LARGE="1").has("wrong-answer"):
            return False
        unoptimised = f"{self.job.driver}.debug"
        return self._run_group(name, True, LAB_SKIP_LARGE="1", LAB_DRIVER=unoptimised).answers_right

    def _under_sanitizer(self, name: str, tool: str) -> sanitizer.Report:
        logs = self.job.scratch_file(tool)
        logs.mkdir()
        sandbox, program = self.machine.sandbox, self.machine.toolchain.sanitizer()
        launcher = write_launcher(
            self.job.scratch_file("launcher"),
            sandbox.for_driver(on_gpu=True, writable=[logs]) if sandbox else [],
            sanitizer.command(str(program), tool, logs),
        )
        run = self._run_group(
            name,
            True,
            (logs,),
            LAB_LAUNCHER=launcher,
            LAB_SKIP_LARGE="1",
            LAB_GUARDS="0",
            LAB_UNDER_TOOL="1",
        )
        return sanitizer.read_logs(logs, tool, self.job.exercise.all_files, run)

    def _run_group(
        self, name: str, on_gpu: bool, writable: tuple[Path, ...] = (), **overrides: str
    ) -> GroupRun:
        report = self.job.scratch_file("report")
        report.touch()
        environment = self.machine.judge_environment(self.job, on_gpu, self.seed) | {
            "LAB_DRIVER": str(self.job.driver),
            "LAB_REPORT": str(report),
            "LAB_SKIP_EMULATOR": str(int(on_gpu)),
            "LAB_JUDGE_SEED": str(secrets.randbelow(MAX_SEED) if on_gpu else self.seed),
        }
        limits = self.machine.workbook.rubric.limits
        command = [self._program, "-j1", "--filter", f"*/{name}"]
        outcome = self.machine.runner.run(
            *(command, limits.group_seconds, environment | overrides, self.job.scratch),
            quota=replace(limits.quota, directories=writable),
            urgent=on_gpu,
        )
        lines = json_lines(report.read_text(errors="replace"))
        if len(lines) == 1 and not outcome.excess:
            run = parse_group_run(lines[0])
            if not overrides:  # Those runs leave cases out.
                (self._on_card if on_gpu else self._emulated)[name] = lines[0].get("launches", {})
        else:
            run = GroupRun(False, (_why_no_result(name, outcome, limits.group_seconds),))
        return replace(run, findings=tuple(self.job.localize(f) for f in run.findings))


def _why_no_result(name: str, outcome: Outcome, seconds: int) -> Finding:
    if outcome.excess:
        return Finding("crash", f"{name} was stopped for using {outcome.excess}")
    if outcome.timed_out:
        return Finding("timeout", f"{name} did not end within {seconds} s")
    if -outcome.status in _OUTSIDE_SIGNALS:
        return Finding("machine", f"the suite was killed during {name}")
    return Finding("crash", f"the suite ended without a result for {name}", detail=outcome.tail())


def hung(run: GroupRun) -> bool:
    return any(f.is_error and f.kind in ("deadlock", "timeout") for f in run.findings)


def _for_each(
    names: Sequence[str], at_once: int, work: Callable[[str], GroupRun]
) -> dict[str, GroupRun]:
    with ThreadPoolExecutor(at_once) as pool:
        return dict(zip(names, pool.map(work, names), strict=True))
