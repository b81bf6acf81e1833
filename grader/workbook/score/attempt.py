"""Takes one exercise through staging, compiling, inspection, the suite and the stopwatch."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..build.compiler import compile_drivers, find_solution
from ..build.inspection import inspect_build, inspect_sources
from ..build.machine import Machine
from ..build.sources import read_sources, stage, why_todo
from ..build.supplied import conceal, supplied_note, supplied_texts
from ..build.trusted import trusted_build
from ..errors import MachineError
from ..findings import Finding
from ..layout import Job
from ..rubric import Exercise
from .baselines import add_baselines
from .evidence import Evidence
from .prediction.grading import Request, add_predictions
from .progress import Progress
from .scoring import Result, deserves_timing, score
from .secret import given_secret, key_for, key_id, new_secret
from .stopwatch import time_rows
from .suite import Suite


@dataclass(frozen=True)
class Plan:
    """What to do with each exercise."""

    seed: int
    submission: Path | None = None  # None is the checkout, which is built in place.
    groups: Sequence[str] | None = None  # None is all of them.
    timed: bool = True
    estimates: bool = False  # Predict speed without a GPU, even if the rubric does not count that.
    sanitize: bool = False
    run_stubs: bool = False
    trusted: bool = False  # The submission is the user's own, and may use the compiler cache.
    second_try: bool = True  # Over the references, where an exercise that it uses is broken.
    scratch: Path | None = None  # For builds, if not the usual place in the build directory.
    pictures: Path | None = None  # Likewise, for those of wrong answers.
    progress: Progress = field(default_factory=Progress)
    # Empty for the public values. None is LAB_SECRET, or else a new one for others' code.
    secret: str | None = field(default=None, repr=False)
    key: str = field(default="", repr=False)  # For a replay: what the secret gave these files.
    secret_is_new: bool = False

    def with_secret_chosen(self) -> "Plan":
        if self.secret is not None:
            return self
        is_own = self.trusted or not self.submission
        if is_own or given_secret():
            return replace(self, secret=given_secret())
        return replace(self, secret=new_secret(), secret_is_new=True)


@dataclass
class Attempt:
    """Call `check` or `resume`, and later `time`. None of them raises for a machine's fault."""

    machine: Machine
    plan: Plan
    job: Job
    evidence: Evidence = field(default_factory=Evidence)
    reference: Path | None = None  # Set once it is ready to be timed.
    tuned: Path | None = None

    @property
    def result(self) -> Result:
        return score(self.evidence, self.job.exercise, self.machine.device)

    def check(self) -> None:
        with self._step():
            self._test()
            if self._deserves_second_try():
                self._try_over_supplied()
            self._predict()
            self._prepare_timing()

    def resume(self, checked: Evidence) -> None:
        """Builds again what has passed its checks before, so that it can be timed."""
        with self._step():
            self.evidence.supplied = checked.supplied
            if self.build():
                self.evidence = checked
                self._prepare_timing()

    def time(self) -> None:
        """The caller keeps the machine quiet."""
        if self.reference:
            with self._step(), self.machine.hold_gpu(self.plan.progress):
                self.plan.progress.say(f"{self.job.exercise.name}: timing")
                timings = time_rows(self.machine, self.job, self.reference, self.tuned)
                self.evidence.timings = add_baselines(self.machine, self.job, timings, self.tuned)

    @contextlib.contextmanager
    def _step(self) -> Iterator[None]:
        """A fault of the machine ends one exercise, as `error`, and not the run."""
        try:
            yield
        except (MachineError, OSError) as error:
            message, _, detail = str(error).partition("\n")
            finding = Finding("machine", message.rstrip(":"), detail=detail)
            self.evidence.findings.append(self.job.localize(finding))
        conceal(self.evidence, self.job.exercise)

    def _test(self) -> None:
        plan, exercise = self.plan, self.job.exercise
        if self.build():
            plan.progress.say(f"{exercise.name}: testing")
            suite = Suite(self.machine, self.job, plan.seed, plan.progress, plan.sanitize)
            self.evidence.groups = suite.run(plan.groups or list(exercise.groups))

    def build(self) -> bool:
        """Returns whether there are drivers that may be run."""
        machine, job, evidence, plan = self.machine, self.job, self.evidence, self.plan
        workbook, exercise = machine.workbook, job.exercise
        origin, limit_bytes = plan.submission or workbook.root, workbook.rubric.limits.source_bytes
        sources = read_sources(origin, exercise, limit_bytes)
        evidence.source_hash = sources.digest()
        key = plan.key or key_for(plan.secret or "", evidence.source_hash)
        self.job = job = replace(job, key=key)
        evidence.key_id = key_id(key)
        evidence.todo = why_todo(workbook.root, origin, exercise, sources)
        if evidence.todo and (sources.findings or not plan.run_stubs):
            return False
        if evidence.supplied:
            sources = read_sources(origin, replace(exercise, borrowed_files=()), limit_bytes)
        evidence.findings += sources.findings or inspect_sources(sources.texts)
        if evidence.findings:
            return False
        if plan.submission:
            stage(sources.texts, job.tree)
        plan.progress.say(f"{exercise.name}: compiling")
        machine.make_once(exercise, "judges")
        supplied = supplied_texts(workbook, exercise) if evidence.supplied else {}
        compilation = compile_drivers(machine, job, supplied)
        plan.progress.compiled(compilation.output)
        evidence.findings += compilation.findings or inspect_build(machine, job, sources.texts)
        return not evidence.findings

    def _deserves_second_try(self) -> bool:
        """Only if what it uses fails its own tests, or a misuse of sound code would be excused.

        The exception is work on the host that is allowed in one call of it, and adds up over many.
        """
        workbook, exercise, tree = self.machine.workbook, self.job.exercise, self.plan.submission
        if not (tree and self.plan.second_try and exercise.uses and self.result.status == "fail"):
            return False
        own = read_sources(tree, exercise, workbook.rubric.limits.source_bytes).texts
        if supplied_texts(workbook, exercise).items() <= own.items():
            return False
        found = (finding for group in self.evidence.groups.values() for finding in group.findings)
        if any(one.kind == "not-allowed" and one.file in exercise.borrowed_files for one in found):
            return True
        for name in exercise.uses:
            job = self._side_job(name, workbook.rubric.exercises[name])
            used = Attempt(self.machine, replace(self.plan, groups=None, key=self.job.key), job)
            used._test()
            if used.result.status == "error":
                raise MachineError(f"{name}, which {exercise.name} uses, could not be checked")
            if used.result.status in ("fail", "todo"):
                return True
        return False

    def _try_over_supplied(self) -> None:
        """The better of the two tries counts."""
        first, first_job, exercise = self.result, self.job, self.job.exercise
        self.job = replace(self._side_job("supplied", exercise), artifacts=first_job.artifacts)
        self.evidence = Evidence(supplied=exercise.borrowed_files)
        self._test()
        self.evidence.findings.append(supplied_note(exercise))
        if self.result.points is not None and self.result.earned < first.earned:
            self.job, self.evidence = first_job, first.evidence

    def _side_job(self, name: str, exercise: Exercise) -> Job:
        scratch = self.job.scratch_file(name)
        scratch.mkdir()
        job = Job(self.job.workbook, exercise, scratch / "tree", scratch / "obj", scratch, scratch)
        if self.job.is_trusted:
            return replace(job, tree=self.job.tree / ".side" / name, is_trusted=True)
        return job

    def _predict(self) -> None:
        plan, job, evidence = self.plan, self.job, self.evidence
        if plan.timed and job.exercise.speed and deserves_timing(evidence, job.exercise):
            plan.progress.say(f"{job.exercise.name}: predicting its speed")
            request = Request(plan.estimates, plan.secret_is_new, is_cached=not plan.scratch)
            add_predictions(self.machine, job, evidence, request)

    def _prepare_timing(self) -> None:
        machine, exercise = self.machine, self.job.exercise
        wanted = self.plan.timed and exercise.scored_rows and machine.device.is_gpu_for(exercise)
        if wanted and deserves_timing(self.evidence, exercise):
            self.reference = find_solution(machine, exercise)
            self.evidence.untimed = "" if self.reference else "this checkout has no references"
            with contextlib.suppress(MachineError):  # No grade may depend on it.
                self.tuned = find_solution(machine, exercise, tuned=True)


@contextlib.contextmanager
def open_attempt(machine: Machine, exercise: Exercise, plan: Plan) -> Iterator[Attempt]:
    """What it builds for anyone else's submission lasts as long as this context."""
    workbook, plan = machine.workbook, plan.with_secret_chosen()
    parent = plan.scratch or workbook.build / "grading"
    parent.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as cleanup:
        temporary = tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
        scratch = Path(cleanup.enter_context(temporary))
        is_trusted = False
        if plan.submission:
            tree, output, owner = scratch / "tree", scratch / "obj", scratch.name
            is_trusted = plan.trusted or plan.submission.resolve() == workbook.solutions
            if is_trusted:
                build = trusted_build(machine, exercise, plan.submission)
                tree, output = cleanup.enter_context(build)
        else:
            tree, output, owner = workbook.root, workbook.build / "student", "student"
        artifacts = plan.pictures or workbook.build / "pictures" / owner
        artifacts.mkdir(parents=True, exist_ok=True)
        try:
            job = Job(workbook, exercise, tree, output, scratch, artifacts, is_trusted=is_trusted)
            yield Attempt(machine, plan, job)
        finally:
            if plan.submission and not plan.pictures and not any(artifacts.iterdir()):
                artifacts.rmdir()
