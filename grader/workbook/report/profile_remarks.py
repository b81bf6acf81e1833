"""Says in words what stands out in a profile. handouts/profile.md lists the thresholds."""

from collections.abc import Iterator
from dataclasses import dataclass

from .profile_counts import Counts, Kernel, Line, total

WARP_LANES = 32
WASTE_FACTOR = 1.9  # Just under two, so that a stride of two counts despite a ragged last warp.
LEAST_SHARE = 0.05  # Of the run's total; a line that wastes less is not worth a remark.
REFERENCE_FACTOR = 2
LONG_QUEUE = 1000
MOST_LINES = 3  # For each kind of remark.


@dataclass(frozen=True)
class Remark:
    text: str
    line: Line | None = None


# The counters to add up, their name, the least excess that matters, and where to look.
_COMPARISONS = (
    (("launches",), "launches", 4, "Each launch has a fixed cost: let one do more of the work."),
    (
        ("warp_instructions",),
        "warp instructions",
        1000,
        "Look for threads that have nothing to do, or that repeat each other's work.",
    ),
    (
        ("load_sectors", "store_sectors"),
        "global sectors",
        1000,
        "Keep what is used again in registers or shared memory, and drop passes over the data.",
    ),
    (
        ("global_atomics",),
        "global atomics",
        100,
        "Combine within a warp or block first, then let one thread make the atomic.",
    ),
    (("barriers",), "barriers", 100, "Do more between barriers, or use shuffles within a warp."),
)


def _worst(wastes: list[tuple[float, Remark]], whole: int) -> list[Remark]:
    wastes.sort(key=lambda waste: -waste[0])
    return [remark for waste, remark in wastes[:MOST_LINES] if waste >= LEAST_SHARE * whole]


def _uncoalesced(lines: list[Line], whole: Counts) -> list[Remark]:
    wastes: list[tuple[float, Remark]] = []
    for line in lines:
        for kind in ("load", "store"):
            requests = line.counts[f"{kind}_requests"]
            sectors, ideal = line.counts[f"{kind}_sectors"], line.counts[f"{kind}_ideal_sectors"]
            if requests and sectors >= WASTE_FACTOR * ideal:
                text = (
                    f"uncoalesced {kind}s: {sectors / requests:.1f} sectors per request, where "
                    f"{ideal / requests:.1f} would hold the data. "
                    "Let neighbouring lanes touch neighbouring addresses."
                )
                wastes.append((sectors - ideal, Remark(text, line)))
    return _worst(wastes, whole["load_sectors"] + whole["store_sectors"])


def _bank_conflicts(lines: list[Line], whole: Counts) -> list[Remark]:
    wastes: list[tuple[float, Remark]] = []
    for line in lines:
        passes, conflicts = line.counts["shared_wavefronts"], line.counts["bank_conflicts"]
        if 0 < conflicts < passes and passes >= WASTE_FACTOR * (passes - conflicts):
            text = (
                f"bank conflicts: shared memory takes {passes / (passes - conflicts):.1f} times "
                "the passes it needs. Pad the array, or let neighbouring lanes touch "
                "neighbouring words."
            )
            wastes.append((conflicts, Remark(text, line)))
    return _worst(wastes, whole["shared_wavefronts"])


def _contention(lines: list[Line], whole: Counts) -> list[Remark]:
    wastes: list[tuple[float, Remark]] = []
    for line in lines:
        if (queued := line.counts["queued_atomics"]) >= LONG_QUEUE:
            text = (
                f"contention: {queued:,} atomics take turns at one 128-byte line. Combine them "
                "within a warp, or in shared memory, first."
            )
            wastes.append((queued, Remark(text, line)))
    # An atomic in a queue takes as long as the whole card does for hundreds of instructions.
    return _worst(wastes, whole["warp_instructions"])


def _idle(counts: Counts) -> float:
    """The warp instructions that full warps would have saved."""
    return counts["warp_instructions"] - counts["active_lanes"] / WARP_LANES


def _idle_lanes(kernels: list[Kernel], whole: Counts) -> list[Remark]:
    wastes: list[tuple[float, Remark]] = []
    for kernel in kernels:
        counts, own = kernel.counts, [line for line in kernel.lines if not line.in_toolkit]
        if not own or 2 * _idle(counts) <= counts["warp_instructions"]:
            continue
        cure = "Give neighbouring threads the same branch, and about the same amount of work."
        if counts["threads"] < WARP_LANES * counts["blocks"]:
            cure = f"Its blocks are smaller than a warp: use a multiple of {WARP_LANES} threads."
        text = (
            f"idle lanes: {kernel.name} runs with "
            f"{counts['active_lanes'] / counts['warp_instructions']:.1f} of {WARP_LANES} lanes "
            f"active, and this line idles most. {cure}"
        )
        wastes.append((_idle(counts), Remark(text, max(own, key=lambda line: _idle(line.counts)))))
    return _worst(wastes, whole["warp_instructions"])


def _against_reference(whole: Counts, reference: Counts) -> Iterator[Remark]:
    for keys, name, least_excess, advice in _COMPARISONS:
        mine, theirs = (sum(counts[key] for key in keys) for counts in (whole, reference))
        if mine >= REFERENCE_FACTOR * theirs and mine - theirs >= least_excess:
            standard = (
                f"{mine / theirs:.1f} times the reference's" if theirs else "the reference has none"
            )
            yield Remark(f"{mine:,} {name}, {standard}. {advice}")


def remarks(kernels: list[Kernel], reference: list[Kernel] | None) -> list[Remark]:
    whole = total(kernels)
    lines = [line for kernel in kernels for line in kernel.lines if not line.in_toolkit]
    return [
        *(_against_reference(whole, total(reference)) if reference else ()),
        *_contention(lines, whole),
        *_uncoalesced(lines, whole),
        *_bank_conflicts(lines, whole),
        *_idle_lanes(kernels, whole),
    ]
