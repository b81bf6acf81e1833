"""The references that stand in for a broken exercise which another one uses.

What is said about such a run must not give away the reference's code.
"""

from dataclasses import replace

from ..findings import Finding
from ..layout import Workbook
from ..rubric import Exercise
from ..score.evidence import Evidence
from .sources import read_sources


def supplied_texts(workbook: Workbook, exercise: Exercise) -> dict[str, str]:
    """The references of the files that it borrows; none unless this checkout has them all."""
    texts = read_sources(workbook.solutions, exercise, workbook.rubric.limits.source_bytes).texts
    if not all(name in texts for name in exercise.borrowed_files):
        return {}
    return {name: texts[name] for name in exercise.borrowed_files}


def supplied_note(exercise: Exercise) -> Finding:
    files = " and ".join(exercise.borrowed_files)
    message = f"your {files} does not pass here, so {exercise.name} was graded over a supplied one"
    return Finding("supplied", message, exercise.files[0], severity="note")


def conceal(evidence: Evidence, exercise: Exercise) -> None:
    """Takes the supplied files' lines and details out of every finding."""

    def concealed(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return tuple(_concealed(finding, exercise) for finding in findings)

    if evidence.supplied:
        evidence.findings = list(concealed(tuple(evidence.findings)))
        evidence.timings = [replace(t, findings=concealed(t.findings)) for t in evidence.timings]
        evidence.predictions = [
            replace(one, findings=concealed(one.findings)) for one in evidence.predictions
        ]
        for name, run in evidence.groups.items():
            evidence.groups[name] = replace(run, findings=concealed(run.findings))


def _concealed(finding: Finding, exercise: Exercise) -> Finding:
    hidden = exercise.borrowed_files
    if finding.file not in hidden and finding.other_file not in hidden:
        # Such a detail is what the program printed, and the program holds the supplied code.
        return replace(finding, detail="") if finding.kind in ("crash", "timeout") else finding
    bare = replace(finding, other_file="", other_line=0, other_message="", detail="")
    if finding.file not in hidden:
        return bare
    line = finding.other_line if finding.other_file == exercise.files[0] else 0
    return replace(
        bare,
        file=exercise.files[0],
        line=line,
        message=f"inside the supplied {finding.file}: {finding.message}",
        fix="Hold what you pass to it against the contract in its header.",
    )
