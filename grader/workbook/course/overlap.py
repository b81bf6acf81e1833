"""Measures what source files have in common, with copydetect.

A file's *form* is its tokens with every name replaced, and without comments and spacing. Files are
compared by the stretches of STRETCH characters in their forms. Those that are mostly the stub's
do not count, and nor do those that many have written, which tell only of the exercise.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ..build.sources import without_comments
from .copydetect_names import CodeFingerprint, compare_files, filter_code, hashed_kgrams

STRETCH = 25
LEAST_SHARED = 20  # Stretches. Fewer come about by chance.
LEAST_SHARE = 0.5
COMMON_SHARE, COMMON_LEAST = 0.1, 10  # A stretch in more forms than both of these is common.

_LANGUAGE = "cuda"
_ROWS_AT_ONCE = 256  # Bounds the memory of the product.


@dataclass(frozen=True)
class Overlap:
    """Of two forms, by index."""

    left: int
    right: int
    share: float  # Of the stretches that count in the form that has fewer.
    shared: int


def form_of(text: str) -> str:
    return str(filter_code("".join(_code_lines(text).values()), "", _LANGUAGE)[0])


class Comparison:
    """Of distinct forms, each against each, as one product of sparse matrices."""

    def __init__(self, forms: Sequence[str], stub_form: str) -> None:
        self._stub = _stretches(stub_form)
        stretches = [self._own_stretches(form) for form in forms]
        found, columns, counts = np.unique(
            np.concatenate(stretches), return_inverse=True, return_counts=True
        )
        is_common = counts > max(COMMON_LEAST, COMMON_SHARE * len(forms))
        self._own_sizes = list(map(len, stretches))
        rows = np.repeat(np.arange(len(forms)), self._own_sizes)
        kept = ~is_common[columns]
        entries = np.ones(kept.sum(), np.int32), (rows[kept], columns[kept])
        self._matrix = sparse.csr_array(entries, shape=(len(forms), len(found)))
        self._sizes = np.bincount(rows[kept], minlength=len(forms))
        self._common = set(found[is_common].tolist())

    def of_itself(self, index: int) -> int | None:
        """How many of a form's stretches count; None if it adds too little to the stub to tell."""
        return int(self._sizes[index]) if self._own_sizes[index] >= LEAST_SHARED else None

    def closest(self, most: int) -> tuple[list[Overlap], int]:
        """The closest pairs, the closest first, and how many pairs are close at all."""
        blocks, transposed = [], self._matrix.T.tocsr()
        for first in range(0, len(self._sizes), _ROWS_AT_ONCE):
            product = (self._matrix[first : first + _ROWS_AT_ONCE] @ transposed).tocoo()
            left, right, shared = product.row + first, product.col, product.data
            share = shared / np.minimum(self._sizes[left], self._sizes[right])
            close = (left < right) & (shared >= LEAST_SHARED) & (share >= LEAST_SHARE)
            blocks.append([column[close] for column in (left, right, share, shared)])
        left, right, share, shared = map(np.concatenate, zip(*blocks, strict=True))
        order = np.lexsort((right, left, -shared, -share))[:most]
        columns = (column[order].tolist() for column in (left, right, share, shared))
        return [Overlap(*row) for row in zip(*columns, strict=True)], len(left)

    def shared_lines(self, left: str, right: str) -> tuple[set[int], set[int]]:
        """For two texts: the numbers of the lines of each that count, and are in the other."""
        sides = [_code_lines(text) for text in (left, right)]
        prints = [_fingerprint("".join(lines.values())) for lines in sides]
        for fingerprint in prints:
            own = self._own_stretches(fingerprint.filtered_code)
            fingerprint.hashes = set(own.tolist()) - self._common
        slices = compare_files(*prints)[2]
        return _lines_in(sides[0], slices[0]), _lines_in(sides[1], slices[1])

    def _own_stretches(self, form: str) -> NDArray[np.int64]:
        """Each once. Everyone's code meets the stub's at the same places, so those are left out."""
        stretches, window = _stretches(form), np.ones(STRETCH)
        if not stretches.size:
            return stretches
        is_own = np.convolve(np.isin(stretches, self._stub), window) == 0  # By character.
        return np.unique(stretches[np.convolve(is_own, window, "valid") > STRETCH / 2])


def _code_lines(text: str) -> dict[int, str]:
    """By number, with no comment or spare space: on long runs of those the lexer takes minutes."""
    lines = enumerate(map(str.split, without_comments(text).split("\n")), 1)
    return {number: " ".join(words) + "\n" for number, words in lines if words}


def _stretches(form: str) -> NDArray[np.int64]:
    """Python's hashes, which hold only within this process."""
    return np.asarray(hashed_kgrams(form, STRETCH), np.int64)


def _fingerprint(code: str) -> CodeFingerprint:
    return CodeFingerprint("", STRETCH, win_size=1, language=_LANGUAGE, fp=io.StringIO(code))


def _lines_in(lines: dict[int, str], slices: NDArray[np.int64]) -> set[int]:
    """The slices are of the lines joined together: a row of starts, and a row of ends."""
    numbers, ends = list(lines), np.cumsum(list(map(len, lines.values())))
    spans = np.searchsorted(ends, slices.T, side="right").tolist()
    return {number for first, last in spans for number in numbers[first : last + 1]}
