"""The timing model on real programs: its accuracy, the causes that it names, and emurun's part."""

import json
import re

import pytest

from emu.launcher.build import Toolchain
from emu.predict.card import load_card, shipped_cards
from emu.predict.model import predict
from emu.predict.tools import find_tools
from emu.tests.emurun_support import TESTS, emurun, kept_source
from emu.tests.timing import accuracy

CAUSES = TESTS / "timing" / "causes.cu"
MARKED = {
    found[1]: number
    for number, line in enumerate(CAUSES.read_text().splitlines(), 1)
    if (found := re.search(r"; // CAUSE: (\w+)", line))
}
SMALL = """
template <int FACTOR> __global__ void scale(float *x) { x[32 * threadIdx.x] = FACTOR; }
int main()
{
    float *d_x;
    cudaMalloc(&d_x, 1 << 20);
    scale<2><<<1, 256>>>(d_x);
    scale<3><<<1, 256>>>(d_x);
    scale<3><<<1, 256>>>(d_x);
    return cudaFree(d_x);
}
"""


def test_families_that_it_was_not_tuned_on_meet_the_targets_on_every_shipped_card(tmp_path):
    toolchain, first = Toolchain(), load_card("h100")
    records = {
        family: accuracy.record(toolchain, accuracy.source_of(family), first, tmp_path / family)
        for family in accuracy.HELD_OUT
    }
    assert 3 * len(records) >= len(accuracy.FAMILIES) - 2
    for card in map(load_card, shipped_cards()):
        if not (accuracy.HERE / "measured" / f"{card.key}.json").exists():
            continue  # An instructor's own.
        measured = accuracy.measured_on(card)
        found = accuracy.accuracy_of(accuracy.predicted_from(toolchain, records, card), measured)
        assert sum(map(len, measured.values())) >= 100
        assert found.median_error <= 0.15, (card.key, found)
        assert found.within_two >= 0.95, (card.key, found)
        assert found.ordered >= 0.95, (card.key, found)
        # Another toolkit's code moves it a little.
        assert card.median_error == pytest.approx(found.median_error, abs=0.02)


def test_each_cause_is_named_at_its_line_and_warm_caches_count(tmp_path):
    toolchain, card = Toolchain(), load_card("h100")
    record = accuracy.record(toolchain, CAUSES, card, tmp_path / "record")
    prediction = predict(record, card, find_tools(toolchain.nvcc))
    kernels = {kernel.name: kernel for kernel in prediction.kernels}

    for name, cause, words in [
        ("down_columns", "uncoalesced", "32 sectors where 4 would do"),
        ("transpose<0>", "conflicts", "32 passes where 1 would do"),
        ("one_counter", "contention", "65,536 atomics"),
        ("one_lane", "divergence", "only 1 of a warp's 32 lanes"),
        ("in_doubles", "doubles", "0.5f"),
    ]:
        line = kernels[name].lines[0]
        assert (line.line, line.advice[0].cause) == (MARKED[cause], cause)
        assert words in line.advice[0].text
        assert kernels[name].us / 4 < line.advice[0].saving_us < kernels[name].us
    assert kernels["few_threads"].advice[0].cause == "grid"
    assert kernels["one_busy_block"].advice[0].cause == "imbalance"

    # The saving that it promises is what the fixed kernel gains.
    conflicted, padded = kernels["transpose<0>"], kernels["transpose<1>"]
    saving = conflicted.lines[0].advice[0].saving_us
    assert saving == pytest.approx(conflicted.us - padded.us, rel=0.2)

    # 50,000 dependent multiply-adds take four cycles each, wherever they hide.
    assert kernels["one_busy_block"].us > 50_000 * 4 / card.figures.clock_mhz / 2

    assert kernels["reread<1>"].dram_bytes == pytest.approx(16 << 20, rel=0.05)
    assert kernels["reread<2>"].dram_bytes < 2 << 20
    assert kernels["reread<2>"].us < kernels["reread<1>"].us
    for kernel in prediction.kernels:
        assert sum(kernel.shares.values()) == pytest.approx(1)


def test_emurun_labels_its_times_and_adds_them_to_the_profile(tmp_path):
    source, profiles = kept_source("small.cu", SMALL), []
    for vector_bytes in ("0", "64"):
        path = tmp_path / f"{vector_bytes}.json"
        done = emurun("--predict", "H100", "--profile", path, source, EMU_VECTOR_BYTES=vector_bytes)
        assert done.returncode == 0, done.stderr
        assert re.search(r"predicted for NVIDIA H100.*; median error \d+%", done.stderr)
        assert re.search(r"scale<3>: \S+ us in 2 launches", done.stderr)
        profiles.append(json.loads(path.read_text()))
    once, twice = profiles[0]["kernels"]
    assert (once["name"], twice["name"]) == ("scale<2>", "scale<3>")
    assert twice["predicted_us"] == pytest.approx(2 * once["predicted_us"], abs=0.002)
    assert profiles[0] == profiles[1]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--predict", "h9000"], "there is no card 'h9000': name one of h100, h200"),
        (["--predict", "h100", "--gpu"], "needs the emulator"),
        (["--predict", "h100", "--only", "debug"], "the optimised build"),
        (["--predict", CAUSES], "is not a card file"),
    ],
)
def test_emurun_refuses_what_cannot_be_predicted(words, said):
    done = emurun(*words, CAUSES)
    assert done.returncode == 2
    assert said in done.stderr
