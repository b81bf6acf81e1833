"""The formatter behind `make profile`, run as Make runs it."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).resolve().parents[1] / "show_profile.py"

FULL_WARPS = {"warp_instructions": 1000, "active_lanes": 32000}
COALESCED = {"load_requests": 100, "load_sectors": 400, "load_ideal_sectors": 400}
STRIDED = COALESCED | {"load_sectors": 3200}


def kernel(*lines, launches=1, threads=256, toolkit=False):
    return {
        "name": "work",
        "launches": launches,
        "blocks": launches,
        "threads": threads * launches,
        "lines": [
            {"file": "k.cu", "line": number, "toolkit": toolkit, "counts": FULL_WARPS | counts}
            for number, counts in enumerate(lines, 1)
        ],
    }


def run(directory, *texts):
    paths = [directory / f"{index}.json" for index in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    command = [sys.executable, SCRIPT, *paths]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)


def show(directory, *kernels):
    """One kernel for each profile; the output with runs of white space made single."""
    result = run(directory, *(json.dumps({"format": 1, "kernels": [one]}) for one in kernels))
    assert result.returncode == 0, result.stderr
    return " ".join(result.stdout.split())


def test_lines_stand_beside_their_source_and_totals_beside_the_reference(tmp_path):
    (tmp_path / "k.cu").write_text("int i = threadIdx.x;\n    out[i] = in[i];\x1b[2J\n")
    text = show(tmp_path, kernel({}, COALESCED), kernel({}, COALESCED, {}))
    assert "work (k.cu): 1 launch, 1 block, 256 threads" in text
    assert "2 1,000 32.0 100 4.0 out[i] = in[i];" in text
    assert "warp instructions 2,000 3,000" in text
    assert "\x1b" not in text
    assert "not times" in text
    assert text.endswith("Nothing stands out.")


@pytest.mark.parametrize(
    ("mine", "remark"),
    [
        (kernel({}, STRIDED), "k.cu:2: uncoalesced loads: 32.0 sectors per request, where 4.0"),
        (
            kernel({"shared_requests": 10, "shared_wavefronts": 320, "bank_conflicts": 310}),
            "k.cu:1: bank conflicts: shared memory takes 32.0 times",
        ),
        (
            kernel({"active_lanes": 9000}, {"active_lanes": 1000}),
            "k.cu:2: idle lanes: work runs with 5.0 of 32",
        ),
        (kernel({"active_lanes": 1000}, threads=1), "Its blocks are smaller than a warp"),
        (kernel({}, {"queued_atomics": 4000}), "k.cu:2: contention: 4,000 atomics take turns"),
        (kernel({}, launches=30), "30 launches, 30.0 times the reference's"),
        (kernel({}, {}, {}), "3,000 warp instructions, 3.0 times the reference's"),
        (kernel({"global_atomics": 500}), "500 global atomics, the reference has none"),
    ],
)
def test_says_what_stands_out(tmp_path, mine, remark):
    assert remark in show(tmp_path, mine, kernel({}))


@pytest.mark.parametrize(
    "mine",
    [
        kernel(STRIDED, {key: 1000 * count for key, count in COALESCED.items()}),
        kernel(COALESCED | {"load_sectors": 500}),
        kernel(STRIDED, toolkit=True),
    ],
    ids=["a small share", "merely misaligned", "not the student's line"],
)
def test_keeps_quiet_about(tmp_path, mine):
    assert show(tmp_path, mine).endswith("Nothing stands out.")


def test_a_run_without_kernels_says_so(tmp_path):
    assert "No kernel was launched" in run(tmp_path, '{"format": 1, "kernels": []}').stdout


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is not valid JSON"),
        ("[" * 100_000, "is nested too deeply"),
        ("[]", "must be a table"),
        ('{"format": 2}', "format is 2, and this grader reads format 1"),
        (
            json.dumps({"format": 1, "kernels": [kernel({"barriers": -1})]}),
            "kernels[0].lines[0].counts.barriers must be from 0",
        ),
    ],
    ids=["empty", "nested", "list", "format", "negative"],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, cause):
    result = run(tmp_path, text)
    assert result.returncode == 2
    assert "0.json" in result.stderr
    assert cause in result.stderr
