"""The model's few free constants. They are the same for every card and every kernel.

They were fitted to the families of tests/timing/kernels/ that held_out.txt does not name.
"""

from dataclasses import dataclass


@dataclass
class Tuning:
    # Limits do not meet in a corner: where two are near each other, each slows the other. Times
    # are combined as the norm with these exponents: among busy units, and with waiting.
    unit_norm: float = 6
    wait_norm: float = 3

    # Of the measured sizes: what serves data that many multiprocessors share, and what holds writes.
    l1_share: float = 1
    l2_share: float = 0.75
    dirty_share: float = 0.75

    # How much of random access's cost in DRAM an access has that is sparse, but perhaps regular.
    scatter_share: float = 1

    # Of an empty loop's lap, what the taken branch costs.
    branch_share: float = 0.35

    # Trips to DRAM that a cold launch makes for its parameters, and for each KiB of its code.
    cold_trips: float = 1.5
    trips_per_kib: float = 0.5


TUNING = Tuning()
