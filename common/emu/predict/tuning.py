"""The model's few free constants. They are the same for every card and every kernel.

They were fitted to the families of tests/timing/kernels/ that held_out.txt does not name.
"""

from dataclasses import dataclass


@dataclass
class Tuning:
    # Limits do not meet in a corner: where two are near each other, each slows the other. Times
    # are combined as the norm with these exponents: among a scheduler's pipes, among the other
    # units, and with waiting.
    pipe_norm: float = 4
    unit_norm: float = 3.8
    wait_norm: float = 2.3

    # Of the measured sizes: what holds data that a launch reads again, and what holds writes.
    l1_share: float = 0.5
    l2_share: float = 0.6
    dirty_share: float = 0.75

    # What each doubling of a request's lines adds to its latency, since the slowest counts.
    straggling: float = 0.07

    # The chance that another warp that is in the same compare-and-swap loop spoils a try.
    rivalry: float = 0.4

    # Of an empty loop's lap, what the taken branch costs.
    branch_share: float = 0.35

    # Trips to DRAM that a cold launch makes for its parameters, and for each KiB of its code.
    cold_trips: float = 2.1
    trips_per_kib: float = 0.12


TUNING = Tuning()
