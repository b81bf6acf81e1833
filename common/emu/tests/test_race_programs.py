"""The race check on real CUDA programs, in both builds, through emurun."""

import re

import pytest
from emurun_support import TESTS, emurun, findings_in

PROGRAMS = TESTS / "race"

# For each name that a program marks: the severity, and words that the finding must contain.
EXPECTED = {
    "racy.cu": {
        "lockstep": ("error", "in warp_reduce", "sums[", "same warp", "__syncwarp()"),
        "volatile": ("error", "volatile does not keep lanes in lockstep"),
        "mask": ("error", "same warp", "thread 0", "thread 16", "cells[16]"),
        "barrier": ("error", "another warp", "__syncthreads()"),
        "reuse": ("error", "count", "another warp", "__syncthreads()"),
        "update": ("error", "lose each other's updates", "atomicAdd"),
        "block-update": ("error", "another block", "lose each other's updates"),
        "blocks": ("error", "another block", "two launches"),
        "bytes": ("error", "byte 6 of", "thread 7", "thread 6"),
        "early": ("error", "atomically updates", "a barrier or a new launch"),
        "zero": ("error", "atomically updates", "Put a barrier"),
        "poll": ("error", "read it with an atomic or through a volatile"),
        "swap": ("error", "atomically updates"),
        "slot": ("error", "the value that the atomic returns"),
        "scope": ("error", "without _block"),
        "lock": ("error", "If a lock guards this update", "__threadfence()"),
        "fence-scope": ("error", "__threadfence_block() does not reach other blocks"),
        "signal": ("error", "__syncthreads() if another thread signals"),
        "reader": ("warning", "Add __threadfence() after the flag"),
        "same": ("note", "with the same value"),
        "owner": ("error", "an element of its own"),
        "scratch": ("error", "reads", "without __shared__"),
        "streams": (
            "error",
            "in produce, launched at racy.cu:",
            "in consume, launched at racy.cu:",
            "cudaStreamWaitEvent",
        ),
        "copy": ("error", "a copy reads in another stream"),
    },
    "lucky_order.cu": {
        "index": ("error", "in last_block_by_index", "another block"),
        "test-then-set": ("error", "in test_then_set", "atomicCAS"),
        "volatile-blocks": ("error", "another block", "volatile does not make", "atomicAdd"),
        "volatile-lanes": ("error", "same warp", "volatile does not make", "atomicAdd"),
    },
    "volatile_data.cu": {
        "hand-over": ("error", "reads", "another block", "volatile orders nothing"),
        "narrow-lock": ("error", "writes", "another block", "__threadfence()"),
        "no-barrier": ("error", "another warp", "a barrier"),
        "compared": ("error", "another warp", "volatile orders nothing"),
    },
    "hidden_stores.cu": {
        **dict.fromkeys(
            ["alias", "structure", "table", "halves", "distance", "variable", "result", "indirect"],
            ("error", "thread 0 of block 1 writes", "thread 0 of block 0 reads"),
        ),
        **dict.fromkeys(
            ["callee", "caller", "lap", "kept", "atomic"], ("error", "cells[", "reads in")
        ),
        "streams": ("error", "in another stream"),
    },
    "libraries.cu": {
        "cub": ("error", "in cub_primitives", "__syncthreads()"),
        "relaxed": ("error", "another block"),
    },
}

EARLY_BARRIERS = [
    "stale-goal",
    "one-short",
    "old-count",
    "stale-sense",
    "releasing-add",
    "all-fence",
    "in-block",
]


def marked_lines(program):
    lines = enumerate((PROGRAMS / program).read_text().splitlines(), 1)
    return {n: mark[1] for n, line in lines if (mark := re.search(r"// race: (\S+)$", line))}


def race_findings(report):
    """Each finding's severity, its text with the two notes, and the lines that these name."""
    pattern = r"^\S+:(\d+): (\w+): race: .*\n\S+:(\d+): note: .*\n.*"
    for found in re.finditer(pattern, report, re.MULTILINE):
        yield found[2], found[0], (int(found[1]), int(found[3]))


def assert_clean(result):
    assert result.returncode == 0, result.stdout + result.stderr
    assert ": race: " not in result.stderr, result.stderr


@pytest.mark.parametrize("program", EXPECTED)
def test_each_race_is_named_with_its_fix_and_the_repair_is_clean(program):
    marks, expected = marked_lines(program), EXPECTED[program]
    assert set(marks.values()) == set(expected)
    result = emurun(PROGRAMS / program)
    assert result.returncode == 1, result.stdout + result.stderr

    missing = dict(expected)
    for severity, text, (line, other) in race_findings(result.stderr):
        assert line in marks and marks[line] == marks.get(other), f"false alarm:\n{text}"
        wanted, *words = expected[marks[line]]
        assert severity != "error" or wanted == "error", f"too grave:\n{text}"
        if severity == wanted and all(word in text for word in words):
            missing.pop(marks[line], None)
    assert not missing, result.stderr

    assert_clean(emurun(PROGRAMS / program, "--strict-fences", "--", "fixed"))


def test_store_that_strays_into_memory_whose_loads_were_skipped_is_an_error():
    program = PROGRAMS / "hidden_stores.cu"

    result = emurun(program, "--", "stray")

    (finding,) = set(findings_in(result.stderr))
    assert (finding.severity, finding.kind) == ("error", "out-of-bounds")
    assert "came from other memory" in finding.message
    assert program.read_text().splitlines()[finding.line - 1].endswith("// stray")


def test_loads_after_divergent_barriers_are_still_checked():
    result = emurun(PROGRAMS / "hidden_stores.cu", "--only", "debug", "--", "divergent")

    assert {finding.kind for finding in findings_in(result.stderr)} == {"barrier", "race"}
    assert "came from other memory" not in result.stderr


def test_hand_made_synchronisation_is_clean_under_several_schedules():
    for seed in "01":
        assert_clean(emurun(PROGRAMS / "clean.cu", "--strict-fences", "--seed", seed))


@pytest.mark.parametrize("fault", EARLY_BARRIERS)
def test_barrier_that_opens_early_is_a_race_whatever_the_schedule(fault):
    program = PROGRAMS / "early_barriers.cu"
    marks = marked_lines(program.name)
    for seed in "057":
        result = emurun(program, "--seed", seed, "--", fault)
        found = list(race_findings(result.stderr))
        assert result.returncode == 1, result.stderr
        assert all(set(lines) <= set(marks) for _, _, lines in found), result.stderr
        assert any("cannot end early" in text for _, text, _ in found), result.stderr

    assert_clean(emurun(program, "--strict-fences", "--", fault, "fixed"))


def test_wait_in_the_toolkit_that_never_ends_is_a_deadlock():
    program = PROGRAMS / "libraries.cu"

    result = emurun(program, "--budget", "10000000", "--", "stuck")

    (finding,) = set(findings_in(result.stderr))
    assert finding.kind == "deadlock"
    assert program.read_text().splitlines()[finding.line - 1].endswith("// deadlock")
