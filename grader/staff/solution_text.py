"""A file in solutions/, as the one file that a student would hand in."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOLUTIONS = ROOT / "solutions"


def text_of(solution: Path) -> str:
    """A patch lies in a folder beside the reference that it changes."""
    if solution.suffix != ".patch":
        return as_one_file(solution)
    directory = solution.parents[1]
    return _apply_hunks((directory / f"{directory.name}.cu").read_text(), solution.read_text())


def as_one_file(path: Path, taken: set[Path] | None = None) -> str:
    """Its text with the solutions' own headers written out, since only one file is handed in."""
    taken = set() if taken is None else taken

    def write_out(include: re.Match[str]) -> str:
        for header in ((path.parent / include[1]).resolve(), ROOT / include[1]):
            if header.is_file() and header.is_relative_to(SOLUTIONS):
                is_new = header not in taken
                taken.add(header)
                return as_one_file(header, taken) if is_new else ""
        return include[0]

    text = path.read_text().replace("#pragma once\n", "")
    return re.sub(r'^#include "(.*)".*\n', write_out, text, flags=re.MULTILINE)


def _apply_hunks(text: str, diff: str) -> str:
    """Applies a unified diff. A hunk goes where its old lines are, nearest to where it says."""
    lines = text.splitlines()
    hunks = list(re.finditer(r"^@@ -(\d+).*\n((?:[ +-].*\n|\n)*)", diff, re.MULTILINE))
    assert hunks, "the patch has no hunk"
    for hunk in reversed(hunks):
        body = hunk[2].splitlines()
        old = [line[1:] for line in body if not line.startswith("+")]
        places = [at for at in range(len(lines)) if lines[at : at + len(old)] == old]
        assert places, f"the reference no longer has these lines: {old}"
        _, at = min((abs(place + 1 - int(hunk[1])), place) for place in places)
        lines[at : at + len(old)] = [line[1:] for line in body if not line.startswith("-")]
    return "\n".join(lines) + "\n"
