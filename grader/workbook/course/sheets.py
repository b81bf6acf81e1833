"""Reads tables as spreadsheets save them, and writes tables that spreadsheets take as text."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any

import chardet

from ..errors import InputError
from ..text import read_limited
from .code_pages import settle_code_page
from .files import plain_text

MAX_SHEET_BYTES = 20_000_000
MAX_XLSX_UNPACKED_BYTES = 200_000_000
MAX_ROWS = 50_000
MAX_COLUMNS = 1_000
MAX_TITLE_ROWS = 20

_STARTS_FORMULA = '(?=[ "]*[=+@\uff1d\uff0b\uff20\uff0d-])'
_FORMULA = re.compile(f"(^|[;\t\r\n]){_STARTS_FORMULA}")
_DEFUSED_FORMULA = re.compile(f"(^|[;\t\r\n])'{_STARTS_FORMULA}")
_KEPT_AS_TEXT = re.compile(r"""="(.*)"|'(\d+)""", re.DOTALL)
_SIGNED_NUMBER = re.compile(r"[+-]?\d*[.,]?\d* ?%?")
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d{1,3}", re.IGNORECASE)
# What spreadsheets save as.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("gb18030", "cp932", "big5hkscs", "cp949", "mac-roman"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
]

Cell = str | float | None
Line = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    header_line: int
    rows: list[Line]  # Not blank, and no shorter than the header.
    guessed_encoding: str = ""
    has_siblings: bool = False  # Other sheets of its workbook, with the same header.

    def error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self.path}:{line}: {problem}")

    def require_whole_id(self, line: int, text: str) -> None:
        if is_rounded(text):
            fix = "format the column as text, and enter the ids again"
            raise self.error(line, f"a spreadsheet has rounded the id to {text}: {fix}")


def is_spreadsheet_error(text: str) -> bool:
    """Such as #NAME?, which is what becomes of text that starts with a minus."""
    return bool(re.fullmatch(r"#[A-Z][A-Z/0]*[!?]|Err:\d+", text))


def is_rounded(text: str) -> bool:
    """A spreadsheet saves a number of twelve digits or more as 2.02101E+11."""
    return bool(_ROUNDED.fullmatch(text))


def rounds_to(whole_id: str, rounded: str) -> bool:
    shown = Decimal(rounded.replace(",", "."))
    digits = f".{len(shown.as_tuple().digits) - 1}E"
    return whole_id.isdecimal() and Decimal(format(Decimal(whole_id), digits)) == shown


def heading_key(heading: str) -> str:
    """A column's name, less case, spacing and punctuation."""
    return "".join(c for c in unicodedata.normalize("NFKC", heading).casefold() if c.isalnum())


def id_key(text: str) -> str:
    """An id, less what a spreadsheet does to one: 007, 7 and 7.0 are alike."""
    plain = unicodedata.normalize("NFKC", text).strip().casefold()
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[,' ]\d{3})+)(?:[.,]00?)?", plain, re.ASCII)
    return (re.sub(r"\D", "", number[1]).lstrip("0") or "0") if number else plain


def read_sheet(path: Path, rate_header: Callable[[list[str]], int], wanted: str) -> Sheet:
    """The header is the early row that rates highest, above 0. `wanted` says what it must have."""
    data = read_limited(path, MAX_SHEET_BYTES)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(f"{path} is in Excel's old format: save it as .xlsx or as CSV")
    encoding, sheets = "utf-8", []
    if data.startswith(b"PK\x03\x04"):
        sheets = _xlsx_tables(path, data)
        tables: Sequence[Iterable[Line]] = sheets
    else:
        found = chardet.detect(data, max_bytes=MAX_SHEET_BYTES, include_encodings=_ENCODINGS)
        encoding = settle_code_page(path, data, found["encoding"] or "utf-8")
        text = re.sub(r"\r\n?", "\n", data.decode(encoding, "replace"))
        tables = [_csv_lines(path, text, delimiter) for delimiter in ",;\t|"]
    best: tuple[int, int, list[Line], Iterable[Line]] = (0, 0, [], [])
    for table in map(iter, tables):
        start = list(islice(table, MAX_TITLE_ROWS))
        for index, (_, cells) in enumerate(start):
            if (rating := rate_header(cells)) > best[0]:
                best = rating, index, start, table
    rating, index, start, rest = best
    if not rating:
        raise InputError(f"{path} has no header in its first {MAX_TITLE_ROWS} rows with {wanted}")
    line, header = start[index]
    rows = [*start[index + 1 :], *islice(rest, MAX_ROWS)]
    if len(rows) > MAX_ROWS:
        raise InputError(f"{path} has more than the limit of {MAX_ROWS:,} rows")
    rows = [(n, row + [""] * (len(header) - len(row))) for n, row in rows]
    alike = sum(any(cells == header for _, cells in sheet[:MAX_TITLE_ROWS]) for sheet in sheets)
    guess = "" if encoding.lower().startswith(("utf", "ascii")) else encoding
    return Sheet(path, header, line, [row for row in rows if row[1] != header], guess, alike > 1)


def clean_cell(cell: str) -> str:
    text = unicodedata.normalize("NFC", plain_text(cell)).strip()
    kept = _KEPT_AS_TEXT.fullmatch(text)
    return kept[1] or kept[2] or "" if kept else _DEFUSED_FORMULA.sub(r"\1", text)


def _csv_lines(path: Path, text: str, delimiter: str) -> Iterable[Line]:
    # A quote that is never closed swallows this line too, which gives it away.
    lines = io.StringIO(text.rstrip("\n") + "\n\x03")
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for row in reader:
            if row == ["\x03"]:
                return
            if row and row[-1].endswith("\x03"):
                raise InputError(f"{path}:{line}: a quote is opened and never closed")
            if len(row) > MAX_COLUMNS:
                raise InputError(f"{path}:{line}: the limit is {MAX_COLUMNS:,} columns")
            if any(cells := list(map(clean_cell, row))) and not cells[0].startswith("```"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}:{line}: {error}") from None


def _xlsx_tables(path: Path, data: bytes) -> list[list[Line]]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(info.file_size for info in archive.infolist()) > MAX_XLSX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_XLSX_UNPACKED_BYTES:,} bytes")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        return [_xlsx_lines(sheet) for sheet in book.worksheets]
    except Exception as error:  # openpyxl lets through whatever its parsers raise.
        raise InputError(f"{path} cannot be read as .xlsx ({error}): save it as CSV") from None


def _xlsx_lines(sheet: Any) -> list[Line]:
    sheet.reset_dimensions()  # Some programs record a wrong extent.
    rows = enumerate(islice(sheet.iter_rows(), 2 * MAX_ROWS), 1)
    lines = ((line, list(map(_xlsx_text, row[:MAX_COLUMNS]))) for line, row in rows)
    return [(line, cells) for line, cells in lines if any(cells)]


def _xlsx_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is int and re.fullmatch("0+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else clean_cell(str(value))


def to_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """An apostrophe goes before text that a spreadsheet would run, whatever it splits at.

    Excel takes a file for UTF-8 only after a byte-order mark, which both platforms skip.
    """

    def show(cell: Cell) -> str:
        if not isinstance(cell, str):
            return show_number(cell)
        text = plain_text(cell)
        return text if _SIGNED_NUMBER.fullmatch(text) else _FORMULA.sub(r"\1'", text)

    text = io.StringIO()
    csv.writer(text).writerows(map(show, row) for row in rows)
    return f"\ufeff{text.getvalue()}"


def show_number(number: float | None) -> str:
    return "" if number is None else f"{round(number, 2) + 0:.2f}".rstrip("0").rstrip(".")
