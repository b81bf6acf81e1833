"""The cost counts, against arithmetic and against what Nsight Compute counted on an H100."""

import json
import subprocess
import sys

from emurun_support import TESTS, emurun

COSTS = TESTS / "costs"


def test_each_line_has_the_counts_worked_out_by_hand(tmp_path):
    program, profile = COSTS / "counted.cu", tmp_path / "profile.json"
    result = emurun("--only", "optimised", "--profile", profile, program)
    assert result.returncode == 0, result.stderr
    (kernel,) = json.loads(profile.read_text())["kernels"]
    assert [kernel[key] for key in ("name", "launches", "threads")] == ["counted", 2, 384]

    source = program.read_text().splitlines()
    at = {source[line["line"] - 1].split("// ")[-1]: line["counts"] for line in kernel["lines"]}
    blocks, warps = 6, 12
    expected = {
        "strided": {
            "load_requests": warps,
            "load_sectors": 32 * warps,
            "load_ideal_sectors": 4 * warps,
            "shared_requests": warps,
            "bank_conflicts": warps,
        },
        "barrier": {"barriers": blocks, "warp_instructions": warps, "active_lanes": 32 * warps},
        "broadcast": {"store_sectors": 4 * warps, "shared_wavefronts": warps, "bank_conflicts": 0},
        "global atomic": {
            "global_atomics": 8 * warps,
            "shared_atomics": 0,
            "queued_atomics": 8 * blocks,
        },
        "shared atomic": {"shared_atomics": 8 * warps, "global_atomics": 0},
    }
    for name, counts in expected.items():
        assert {key: at[name].get(key, 0) for key in counts} == counts, name
    assert at["global atomic"]["active_lanes"] == 8 * at["global atomic"]["warp_instructions"]


def test_access_patterns_cost_what_they_do_on_an_h100():
    command = [sys.executable, COSTS / "compare_with_nsight.py", "compare", "--only", "patterns"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "| shared_load_stride_32 | bank_conflicts | 31.0 | 31.0 |" in result.stdout
