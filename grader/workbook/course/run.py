"""`--class`: takes a download into the course's record, grades what is new, and publishes."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from ..build.machine import Machine, open_machine
from ..errors import InputError, suggestion
from ..layout import Workbook
from ..report.terminal import Terminal, describe_device
from ..rubric import Rubric
from ..sandbox.process import Runner
from . import outfolder, unchanged
from .changes import changes_csv, log_changes, log_departures
from .cohort import Cohort
from .files import write_text
from .fingerprint import fingerprint
from .gradebook import Gradebook
from .grading import Grading, Item, items_of
from .intake import Intake
from .later_sections import for_course
from .mark_columns import WRITEUP, columns_of
from .marks import MARKS_FILE, update_marks
from .migration import migrate
from .publish import Published, publish
from .record import Record, load_record, save_record
from .resettling import resettle
from .scope import Scope, find_students
from .secret_file import ensure_secret
from .settings import Settings, check_rubric, keep_roster, recall
from .site import Orders
from .store import Store
from .term import cohort_of

_MOST_SHOWN_LINES = 10


@dataclass(frozen=True)
class Request:
    """The command line. With no download, a run works from the uploads that the record has."""

    out: Path
    download: Path | None
    roster: Path | None = None
    rubric: Path | None = None
    seed: int | None = None
    only: Sequence[str] = ()
    assignments: Sequence[str] = ()
    students: Sequence[str] = ()
    replaces: bool = False
    device: str = "auto"
    sandboxed: bool = True
    slurm: Sequence[str] | None = None


def run_class(request: Request, workbook: Workbook, terminal: Terminal) -> None:
    """`workbook` has the rubric that was given, or else its own."""
    out = request.out
    if request.rubric or not (out / outfolder.ATTENTION_FILE).exists():
        check_rubric(workbook)  # Before a folder is made.
    outfolder.claim(out, request.download, request.roster)
    waiting = f"Another run is using {out}: waiting for it to end"
    with Runner().lock(out / outfolder.LOCK_FILE, lambda: terminal.print(waiting)):
        record = load_record(out) or migrate(out, workbook, request.rubric is not None)
        settings = recall(record, out, workbook, request.rubric, request.roster, request.seed)
        if "rubric" not in record.settings:
            named = [*request.only, *request.assignments]
            settings = replace(settings, workbook=for_course(record, settings.workbook, named))
        if settings.remarks:
            terminal.print(f"Remembered: {'; '.join(settings.remarks)}")
        ensure_secret(out)
        _Run(request, record, settings, terminal).run()


def _scope(request: Request, rubric: Rubric, record: Record) -> Scope:
    names = list(request.only)
    for name in request.assignments:
        if name not in rubric.assignments:
            hint = suggestion(name, rubric.assignments)
            raise InputError(f"--assignment: the rubric has no {name!r}: {hint}")
        names += rubric.assignments[name].exercises
    if request.download and not names and len(rubric.declared) > 1:
        # An upload holds every file, so this week's would pass for last week's, handed in late.
        choices = ", ".join(name for name, one in rubric.assignments.items() if one.exercises)
        raise InputError(f"say which assignment this download is for, with --assignment: {choices}")
    if request.download and not names and rubric.declared:
        names += rubric.declared[0].exercises
    # For one student, no exercise is opened that the class has not come to.
    so_far = [name for name in record.collected if name in rubric.exercises and request.students]
    exercises = rubric.select(names or so_far or list(rubric.exercises))
    return Scope(exercises, bool(names), request.students, request.replaces)


class _Run:
    def __init__(
        self, request: Request, record: Record, settings: Settings, terminal: Terminal
    ) -> None:
        self._request, self._record, self._settings = request, record, settings
        self._workbook, self._out, self._terminal = settings.workbook, request.out, terminal
        self._scope = _scope(request, settings.workbook.rubric, record)
        device = request.device
        if request.slurm is not None:
            from . import cluster

            has_gpu = cluster.asks_for_gpu(cluster.parse_settings(request.slurm))
            # A node whose card is broken must fail, not fall back.
            device = ("gpu" if has_gpu else "emu") if device == "auto" else device
        store = Store(request.out, settings.workbook)
        self._orders = Orders(request.download, store, settings.seed, device, request.sandboxed)

    def run(self) -> None:
        request, record, workbook = self._request, self._record, self._workbook
        machine = self._open_machine()
        exercises = workbook.rubric.exercises.values()
        fingerprints = {e.name: fingerprint(workbook, e, self._settings.seed) for e in exercises}
        facts = [request, record.settings.get("roster"), workbook.rubric.document, fingerprints]
        stamp = unchanged.Stamp(self._out, request.download, [*facts, machine and machine.device])
        if summary := stamp.recall():
            self._terminal.print(summary)
            return
        intake = self._take_in()
        cohort = cohort_of(record, workbook.rubric, self._out)
        items = items_of(cohort, self._orders, fingerprints)
        grading = Grading(record, self._orders, self._terminal, machine, request.slurm or ())
        grading.look_up(items)
        chosen = self._chosen(items, intake)
        grading.grade(chosen, is_forced=bool(request.students))
        self._orders.store.remove_empty_folders()
        notes = [*intake.notes, *grading.notes]
        published, valid_until = self._publish(cohort, items, notes, stamp)
        summary = _summary(chosen or items, items, published, self._out)
        self._terminal.print(summary)
        if machine and not (request.students or grading.notes or _errors(chosen)):
            stamp.save(f"0 to grade, {len(chosen)} unchanged\n{summary}", valid_until)

    def _open_machine(self) -> Machine | None:
        if self._request.slurm is not None:
            return None
        self._terminal.show_status("building the emulator")
        machine = open_machine(self._workbook, Runner(), self._orders.device)
        self._terminal.print(
            describe_device(machine.device, self._workbook.rubric.exercises.values())
        )
        return machine

    def _take_in(self) -> Intake:
        record, download, roster = self._record, self._request.download, self._settings.roster
        intake, before = Intake(record, self._workbook, self._out, self._scope), dict(record.people)
        if roster:
            intake.read_roster(roster, has_download=download is not None)
            keep_roster(roster, self._out)
        if download:
            known = record.settings.get("roster")
            intake.take(download, Path(known["path"]) if known else None)
        elif not record.hand_ins:
            raise InputError(f"--class needs a download, since nothing is graded in {self._out}")
        else:
            intake.taken = find_students(record, self._scope.students, {}) or set(record.people)
            resettle(record, self._workbook, self._out, self._scope.exercises, intake.taken)
        log_departures(record, before, datetime.now(UTC).isoformat(timespec="seconds"))
        if not (self._out / outfolder.RECORD_FILE).exists():
            # There is no last good record to leave, so a first run that is killed leaves its flags.
            save_record(record, self._out)
        return intake

    def _chosen(self, items: Sequence[Item], intake: Intake) -> list[Item]:
        """A run that names nothing only finishes what is open: it is no word to grade all again."""
        request, names = self._request, set(self._scope.names)
        chosen = [i for i in items if i.task.exercise.name in names and i.owners & intake.taken]
        if (
            request.download
            or request.students
            or self._scope.is_chosen
            or request.seed is not None
        ):
            return chosen
        return [item for item in chosen if not (_is_outdated(item) and _is_decided(item))]

    def _publish(
        self, cohort: Cohort, items: Sequence[Item], notes: list[str], stamp: unchanged.Stamp
    ) -> tuple[Published, float]:
        """Also returns until when the grades hold. Bad marks are an InputError."""
        record, rubric, out, now = self._record, self._workbook.rubric, self._out, datetime.now(UTC)
        former = record.settings.get("mark_columns", [WRITEUP])
        marks = update_marks(out / MARKS_FILE, cohort.students, rubric, former)
        columns = [column.name for column in columns_of(rubric)]
        record.settings["mark_columns"] = [name for name in columns if name not in rubric.exercises]
        stamp.note_marks()
        reports = {(i.task.key, i.task.exercise.name): i.stored.report for i in items if i.stored}
        book = Gradebook(cohort, reports, rubric, marks.by_id, now)
        grades = book.grades()
        changed = log_changes(record, grades, rubric, now.isoformat(timespec="seconds"))
        save_record(record, out)
        write_text(out / outfolder.CHANGES_FILE, changes_csv(record))
        changed_at = {
            (one, column): cell.changed_at
            for one, person in record.people.items()
            for column, cell in person.cells.items()
        }
        published = publish(
            cohort, grades, self._workbook, out, [*notes, *marks.warnings], changed_at
        )
        if changed:
            self._terminal.print(
                f"Students whose points changed: {changed}. See {outfolder.CHANGES_FILE}"
            )
        return published, book.valid_until


def _is_outdated(item: Item) -> bool:
    return item.stored is not None and item.stored.fingerprint != item.task.fingerprint


def _is_decided(item: Item) -> bool:
    """One that the emulator could not judge is as decided as the same tests can make it."""
    result = item.stored.result if item.stored else None
    if result is None or result.status == "error":
        return False
    return result.status == "unchecked" or all(group.points is not None for group in result.groups)


def _errors(items: Sequence[Item]) -> bool:
    return any(not item.stored or item.stored.result.status == "error" for item in items)


def _summary(chosen: Sequence[Item], items: Sequence[Item], published: Published, out: Path) -> str:
    statuses = Counter(item.stored.result.status for item in chosen if item.stored)
    counts = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    number = len({item.task.key for item in chosen})
    lines = [f"{number} submission{'s' * (number != 1)}: {counts or 'nothing was graded'}"]
    lines += [f"  {line}" for line in published.attention[:_MOST_SHOWN_LINES]]
    if rest := published.attention[_MOST_SHOWN_LINES:]:
        lines.append(f"  ... and {len(rest)} more in {out / outfolder.ATTENTION_FILE}")
    if statuses["error"]:
        lines.append("An error is the machine's and costs no points: run this again to retry it.")
    if outdated := dict.fromkeys(item.task.exercise.name for item in items if _is_outdated(item)):
        lines.append(
            "Some results are by earlier tests or another seed, and stand. To grade them again: "
            f"--class --out {out} --only {','.join(outdated)}"
        )
    lines += [published.outlook, f"Wrote {out / 'gradebook.csv'} and {out / 'class.html'}"]
    return "\n".join(lines)
