"""Records one case of a built exercise, and writes its stepping view.

The inputs are always the public ones, and the code only the student's. The recording comes from
the student's own process, so the page shows no file just because the recording names it.
"""

import os
import shlex
from dataclasses import dataclass, replace
from pathlib import Path

from emu.viewer.recording import Recording, read_recording, record
from emu.viewer.window import Window
from emu.viewer.writer import Context, Source, read_source, write_page
from workbook.build.machine import Machine
from workbook.errors import InputError
from workbook.layout import Job
from workbook.sandbox.process import plain_environment
from workbook.tutor.cases import Case

_EXIT_BAD_FLAGS = 2


@dataclass(frozen=True)
class Recorder:
    machine: Machine
    job: Job
    case: Case

    def record(self, window: Window) -> Recording:
        """Of the -G build, which has the variables, unless only the other shows the failure."""
        debug = record(lambda part: self._run(Path(f"{self.job.driver}.debug"), part), window)
        if self._shows_failure(debug):
            return debug
        optimised = record(lambda part: self._run(self.job.driver, part), window)
        return optimised if self._shows_failure(optimised) else debug

    def _shows_failure(self, recording: Recording) -> bool:
        kinds = {finding.kind for finding in recording.findings if finding.severity == "error"}
        return self.case.kind in kinds if self.case.kind else bool(kinds)

    def _run(self, driver: Path, window: Window) -> Recording:
        job, limits = self.job, self.machine.workbook.rubric.limits
        folder = job.scratch_file("steps")
        folder.mkdir()
        path = folder / "recording"
        path.touch()
        environment = plain_environment() | {
            "LAB_DEVICE": "emu",
            "LAB_STRICT_FENCES": str(int(job.exercise.strict_fences)),
            "LAB_ARTIFACTS": str(folder),
            "EMU_STEPS": str(path),
            "EMU_STEPS_WINDOW": window.setting,
        }
        words = []
        if sandbox := self.machine.sandbox:
            # The file alone is bound, so nothing in there can put a link or a pipe in its place.
            words = [*sandbox.for_emulator(job), "--ro-bind", str(driver), str(driver)]
            words += ["--bind", str(path), str(path)]
        outcome = self.machine.runner.run(
            [*words, driver, *self.case.flags],
            limits.group_seconds,
            environment,
            job.tree / job.exercise.directory,
            quota=replace(limits.quota, directories=(folder,)),
        )
        recording = read_recording(path, window)
        if outcome.status == _EXIT_BAD_FLAGS and not any(recording.of_kind("launch", "finding")):
            raise InputError(outcome.tail(1))
        return self._without_pictures(recording, folder)

    @staticmethod
    def _without_pictures(recording: Recording, folder: Path) -> Recording:
        """A wrong picture's detail names files that go with the job."""
        for finding in recording.of_kind("finding"):
            lines = str(finding[8]).splitlines()
            finding[8] = "\n".join(line for line in lines if str(folder) not in line)
        return Recording(recording.window, recording.records)

    def source_of(self, path: str) -> Source:
        """Only the graded files, and the headers that every student has."""
        job, workbook = self.job, self.machine.workbook
        shown = {job.tree / name: name for name in job.exercise.all_files}
        for header in workbook.public_headers(job.exercise):
            if header.is_relative_to(workbook.root) and not header.is_relative_to(
                workbook.root / "common"
            ):
                shown[header] = str(header.relative_to(workbook.root))
        named = Path(os.path.normpath(workbook.root / job.exercise.directory / path))
        return read_source(named, shown[named]) if named in shown else Source(named.name)

    def write(self, path: Path, window: Window, command: str, notes: tuple[str, ...]) -> str:
        """Returns a sentence on what the page holds."""
        recording = self.record(window)
        if self.case.kind and not self._shows_failure(recording):
            notes += (f"The tests' {self.case.kind} does not show in this run.",)
        title = shlex.join([f"./{self.job.exercise.program}", *self.case.flags])
        context = Context(title, command, self.source_of, command.startswith("make"), notes)
        return " ".join([write_page(path, recording, context), *notes])
