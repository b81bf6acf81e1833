"""Times the host's share of what a student holds a card for. It needs no GPU."""

import argparse
import tempfile
import time

from class_generator import CORE
from stand_in_card import StandIn

from workbook.sandbox.capacity import core_count

ROUNDS = 3  # As for a row whose times agree.


def host_seconds(card, threads):
    """On the wall, less what the stand-in spent on a card's work. The groups go one by one."""
    with tempfile.NamedTemporaryFile("r") as log:
        settings = {"LAB_THREADS": threads, "STAND_IN_LOG": log.name}
        start = time.monotonic()
        statuses = {card.run_group(group, **settings)["status"] for group in card.exercise.groups}
        if rows := list(card.exercise.scored_rows.values()):
            lines = card.time_rows(rows, ROUNDS, sides=2, **settings)
            assert len(lines) == len(rows)
            statuses |= {side["status"] for line in lines for side in line["sides"]}
        assert statuses <= {"pass", "ok"}, statuses
        return time.monotonic() - start - sum(map(float, log.read().split()))


def main():
    argparse.ArgumentParser(prog="make bench-host", description=__doc__).parse_args()
    cards = [StandIn(name) for name in CORE]
    print("threads", *(f"{name:>12}" for name in (*CORE, "all, s")))
    for threads in sorted({1, min(core_count(), 16)}):
        seconds = [host_seconds(card, threads) for card in cards]
        print(f"{threads:7}", *(f"{s:12.1f}" for s in (*seconds, sum(seconds))), flush=True)


if __name__ == "__main__":
    main()
