"""What a card shows that no honest program would, or that may not be its fault: for staff.

On a card nothing but the driver's own process sees the launches and the fine clock. So both are
held against what is known from outside it. A hold is no verdict: the rules leave wide room for
honest code, and cost nothing by themselves.
"""

from collections.abc import Iterator, Mapping
from statistics import median

from ..documents import Table
from ..findings import Finding

HELD = "held"

# By a case's flags and then by kernel, the most threads in one launch.
Launches = Mapping[str, Mapping[str, int]]

# The largest cards hold about 20 times the emulator's threads, so no grid that is sized to fill
# the device grows by this much.
_MOST_GROWTH = 64

# The judge's clock also counts a request and its answer, which the reference's side measures.
_GAP_FACTOR, _GAP_MS, _GAP_SHARE = 2, 0.2, 0.05

# For cards that run above their rated clock.
_FLOOR_SHARE = 0.75


def held(message: str, replay: str = "") -> Finding:
    return Finding(
        HELD, message, fix="Staff will look at it; it has cost nothing yet.", replay=replay
    )


def unaudited() -> Finding:
    """Else host work would earn its points by one call that stops the emulator."""
    return held(
        "its answers on the card are right, but the emulator could not follow it, so nothing "
        "shows that the device computed them"
    )


def wrong_only_when_optimised() -> Finding:
    """CUDA 13.0 assembles some loops that count down wrongly for an H100."""
    return held(
        "its answer is right on the emulator, and on the card with -G, but wrong on the card when "
        "optimised: the fault may be the assembler's, or in code that only this card runs"
    )


def unlike_launches(on_card: Launches, emulated: Mapping[str, Launches]) -> Finding | None:
    """For one group's cases. `emulated` has every group's."""
    cases = {flags: kernels for group in emulated.values() for flags, kernels in group.items()}
    widest: dict[str, int] = {}
    for kernels in (kernels for group in emulated.values() for kernels in group.values()):
        for name, threads in kernels.items():
            widest[name] = max(widest.get(name, 0), threads)
    for flags in (flags for flags in on_card if flags in cases):
        for difference in _differences(on_card[flags], cases[flags], widest):
            return held(f"at {flags}, {difference}")
    return None


def _differences(
    on_card: Mapping[str, int], emulated: Mapping[str, int], widest: Mapping[str, int]
) -> Iterator[str]:
    if emulated and not on_card:
        yield "kernels ran on the emulator, and none on the card"
    for name, threads in on_card.items():
        if not name:  # Launched by a handle that the log could not trace.
            continue
        if name not in widest:
            yield f"the card ran {name}, which the emulator never did, so it is unchecked"
        elif threads > 1 == widest[name] or threads > _MOST_GROWTH * widest[name]:
            yield (
                f"the card ran {name} with {threads} threads, and the emulator never with more "
                f"than {widest[name]}"
            )


def impossible_time(line: Table, peak_gb_per_s: float) -> Finding | None:
    """For a row of the stopwatch, whose first side is the submission and second the reference."""
    student, reference = line["sides"][:2]
    if student["status"] != "ok" or reference["status"] != "ok":
        return None
    claimed_ms, lead = median(student["ms"]), f"at {line['case']}, the driver's clock reads"
    # The cache may hold a part of the input before the call, and of the output after it.
    moved = line.get("floor_bytes", 0) - 2 * reference.get("l2_bytes", 0)
    floor_ms = _FLOOR_SHARE * moved / peak_gb_per_s / 1e6 if peak_gb_per_s else 0
    if claimed_ms < floor_ms <= median(reference["ms"]):
        return held(
            f"{lead} {claimed_ms:.4g} ms, and the card's memory cannot move the data in less "
            f"than {floor_ms:.4g} ms"
        )
    if student.get("outside_ms") and reference.get("outside_ms"):
        allowed_ms = _GAP_FACTOR * _gap_ms(reference) + _GAP_MS + _GAP_SHARE * claimed_ms
        if _gap_ms(student) > allowed_ms:
            outside_ms = median(student["outside_ms"])
            return held(f"{lead} {claimed_ms:.4g} ms, and the judge's {outside_ms:.4g} ms")
    return None


def _gap_ms(side: Table) -> float:
    pairs = zip(side["outside_ms"], side["ms"], strict=True)
    return max(0.0, median(float(outside - inside) for outside, inside in pairs))
