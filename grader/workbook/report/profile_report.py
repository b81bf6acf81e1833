"""Lays a profile out for the terminal: each kernel by line, the totals, then the remarks."""

import linecache
import textwrap
from collections.abc import Callable
from pathlib import Path

from ..findings import printable
from .profile_counts import Counts, Kernel, Line, total
from .profile_remarks import Remark, remarks

PAGE_COLUMNS = 100
LEAST_SOURCE_COLUMNS = 24

Cell = Callable[[Counts], str]


def _count(*keys: str) -> Cell:
    def cell(counts: Counts) -> str:
        value = sum(counts[key] for key in keys)
        return f"{value:,}" if value else ""

    return cell


def _ratio(above: str, below: str) -> Cell:
    return lambda counts: f"{counts[above] / counts[below]:.1f}" if counts[below] else ""


# A column's two heading lines, and its cell.
_COLUMNS: tuple[tuple[str, str, Cell], ...] = (
    ("warp", "instr", _count("warp_instructions")),
    ("active", "lanes", _ratio("active_lanes", "warp_instructions")),
    ("global", "loads", _count("load_requests")),
    ("sectors", "/load", _ratio("load_sectors", "load_requests")),
    ("global", "stores", _count("store_requests")),
    ("sectors", "/store", _ratio("store_sectors", "store_requests")),
    ("shared", "requests", _count("shared_requests")),
    ("bank", "conflicts", _count("bank_conflicts")),
    ("", "barriers", _count("barriers")),
    ("global", "atomics", _count("global_atomics")),
    ("shared", "atomics", _count("shared_atomics")),
)

_TOTALS: tuple[tuple[str, Cell], ...] = (
    ("launches", _count("launches")),
    ("threads", _count("threads")),
    ("warp instructions", _count("warp_instructions")),
    ("active lanes, of 32", _ratio("active_lanes", "warp_instructions")),
    ("global load requests", _count("load_requests")),
    ("  their sectors", _count("load_sectors")),
    ("  instructions for each", _ratio("warp_instructions", "load_requests")),
    ("global store requests", _count("store_requests")),
    ("  their sectors", _count("store_sectors")),
    ("shared requests", _count("shared_requests")),
    ("  their bank conflicts", _count("bank_conflicts")),
    ("barriers", _count("barriers")),
    ("global atomics", _count("global_atomics")),
    ("  those in one queue", _count("queued_atomics")),
    ("shared atomics", _count("shared_atomics")),
)


def _align(rows: list[list[str]]) -> list[str]:
    """The first column to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    ]


def _shorten(text: str, columns: int) -> str:
    return text if len(text) <= columns else text[: columns - 3] + "..."


def _path(line: Line) -> str:
    path, here = Path(line.file), Path.cwd()
    return printable(str(path.relative_to(here) if path.is_relative_to(here) else path))


def _source(line: Line) -> str:
    if not Path(line.file).is_file():
        return ""
    return printable(linecache.getline(line.file, line.number).strip().expandtabs(1))


def _plural(count: int, noun: str, ending: str = "s") -> str:
    return f"{count:,} {noun}{'' if count == 1 else ending}"


def _kernel_table(kernel: Kernel) -> list[str]:
    own = [line for line in kernel.lines if not line.in_toolkit and line.number > 0]
    rest = [line for line in kernel.lines if line.in_toolkit or line.number <= 0]
    files = sorted({_path(line) for line in own})
    rows = [
        (
            f"{Path(_path(line)).name}:" * (len(files) > 1) + str(line.number),
            line.counts,
            _source(line),
        )
        for line in own
    ]
    if own and rest:
        rows.append(("other", total(rest), "(no line of yours)"))
    rows.append(("all", kernel.counts, ""))

    columns = [column for column in _COLUMNS if column[2](kernel.counts)]
    table = _align(
        [
            ["", *(top for top, _, _ in columns)],
            ["line", *(bottom for _, bottom, _ in columns)],
            *([label, *(cell(counts) for _, _, cell in columns)] for label, counts, _ in rows),
        ]
    )
    room = max(LEAST_SOURCE_COLUMNS, PAGE_COLUMNS - len(table[0]) - 4)
    sources = ["", "", *(_shorten(source, room) for _, _, source in rows)]
    heading = (
        f"{_shorten(printable(kernel.name), 60)} ({', '.join(files) or 'from the toolkit'}): "
        f"{_plural(kernel.counts['launches'], 'launch', 'es')}, "
        f"{_plural(kernel.counts['blocks'], 'block')}, "
        f"{_plural(kernel.counts['threads'], 'thread')}"
    )
    return [heading, *(f"  {a}  {b}".rstrip() for a, b in zip(table, sources, strict=True))]


def _totals_table(kernels: list[Kernel], reference: list[Kernel] | None) -> list[str]:
    runs = {"yours": total(kernels)} | ({"reference": total(reference)} if reference else {})
    rows = [
        [f"  {label}", *(cell(counts) or "0" for counts in runs.values())]
        for label, cell in _TOTALS
    ]
    return _align([["Totals", *runs], *rows])


def _remark_lines(remark: Remark) -> list[str]:
    place = f"{_path(remark.line)}:{remark.line.number}: " if remark.line else ""
    return textwrap.wrap(
        place + printable(remark.text),
        PAGE_COLUMNS,
        subsequent_indent="    ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def format_profile(kernels: list[Kernel], reference: list[Kernel] | None) -> str:
    if not kernels:
        return "No kernel was launched, so there is nothing to count."
    said = [line for remark in remarks(kernels, reference) for line in _remark_lines(remark)]
    sections = [
        ["Counted on the emulator. These are counts, not times: `make predict` gives those."],
        *map(_kernel_table, kernels),
        _totals_table(kernels, reference),
        ["What stands out", *said] if said else ["Nothing stands out."],
    ]
    return "\n\n".join("\n".join(section) for section in sections)
