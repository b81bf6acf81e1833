"""Looks for pieces of the solutions in what students are about to get."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from workbook.build.sources import without_comments
from workbook.layout import Workbook

# Less than this much code, not counting white space, is an idiom and not an answer.
_PIECE_LINES = 3
_PIECE_CHARACTERS = 120


def _code_lines(text: str) -> list[tuple[int, str]]:
    lines = ("".join(line.split("//")[0].split()) for line in text.splitlines())
    return [(number, line) for number, line in enumerate(lines, 1) if len(line) > 2]


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """From each line, the shortest run of lines that is long enough to be an answer."""
    lines = _code_lines(text)
    for start, (number, _) in enumerate(lines):
        piece = ""
        for count, (_, line) in enumerate(lines[start : start + _PIECE_CHARACTERS], 1):
            piece += line
            if count >= _PIECE_LINES and len(piece) >= _PIECE_CHARACTERS:
                yield number, piece
                break


class Answers:
    """Every piece of a solution's CUDA code, less the lines that its stub gives away anyway."""

    def __init__(self, workbook: Workbook) -> None:
        self._origins: dict[str, str] = {}
        for exercise in workbook.rubric.exercises.values():
            stub = "".join((workbook.root / name).read_text() for name in exercise.files)
            given = {line for _, line in _code_lines(stub)}
            directory = workbook.solutions / exercise.directory
            for path in [
                *directory.glob("*.cu"),
                *directory.glob("correct/*.cu"),
                *directory.glob("rungs/*.cu"),
            ]:
                self._learn(path, given, str(path.relative_to(workbook.root)))

    def _learn(self, path: Path, given: set[str], name: str) -> None:
        lines = without_comments(path.read_text()).splitlines()
        own = [line if "".join(line.split()) not in given else "" for line in lines]
        self._origins |= {piece: f"{name}:{number}" for number, piece in _pieces("\n".join(own))}

    def found_in(self, files: Iterable[tuple[str, bytes]]) -> list[str]:
        """One line for each file that holds a piece."""
        found = []
        for name, content in files:
            text = "" if b"\0" in content else content.decode(errors="replace")
            for number, piece in _pieces(text):
                if piece in self._origins:
                    found.append(f"{name}:{number} repeats {self._origins[piece]}")
                    break
        return found
