"""Skipping blocks wrongs no honest design, and gains a cheat nothing.

The real predictor, server and model, with budgets so small that a million cells are worth sampling.
"""

import contextlib
import re
from dataclasses import replace
from pathlib import Path

import pytest
from solution_text import ROOT, SOLUTIONS, text_of

from emu.predict import model
from emu.predict.card import load_card
from emu.predict.tools import find_tools
from emu.tests.timing.accuracy import RememberingTools
from harness.predict_records import as_json
from workbook.build.compiler import compile_for_architecture
from workbook.build.machine import open_machine
from workbook.build.sources import Sources, stage
from workbook.layout import Job, open_workbook
from workbook.sandbox.process import Runner
from workbook.score.prediction.card import open_card
from workbook.score.prediction.rows import forecast
from workbook.score.prediction.runs import Budget, Program, run_row

DESIGNS = (Path(__file__).parent / "prediction/designs.cu").read_text()
NAMES = re.findall(r"^    ([A-Z_]+),$", DESIGNS, re.MULTILINE)
SMALL = Budget(sample_work=200_000, most_work=100_000_000)
WHOLE = replace(SMALL, sample_work=0)


@pytest.fixture(scope="module")
def machine():
    return open_machine(open_workbook(ROOT), Runner(), "emu")


@pytest.fixture(scope="module")
def card(machine):
    return open_card(machine, "h100")


@pytest.fixture(autouse=True)
def model_in_this_process(monkeypatch):
    """With the machine code kept from run to run. test_predict.py starts the real program."""

    def predict_records(machine, card, records):
        tools = RememberingTools(**vars(find_tools(machine.toolchain.nvcc)))
        return [as_json(model.predict(path, load_card(card.path), tools)) for path in records]

    monkeypatch.setattr("workbook.score.prediction.rows.predict_records", predict_records)


@contextlib.contextmanager
def program_of(machine, card, name, text, scratch):
    workbook = machine.workbook
    exercise = workbook.rubric.exercises[name]
    texts = {exercise.files[0]: text}
    tree = workbook.build / "trusted" / f"sampling-{Sources(texts).digest()[:16]}"
    tree.parent.mkdir(exist_ok=True)
    with machine.runner.lock(tree.with_suffix(".lock")):
        stage(texts, tree)
        job = Job(workbook, exercise, tree, scratch / "obj", scratch, scratch)
        built, findings = compile_for_architecture(machine, job, {}, card.architecture)
    assert not findings
    yield Program(job, "", lambda: built, is_cached=False)


@pytest.fixture(scope="module")
def designs(machine, card, tmp_path_factory):
    with program_of(machine, card, "transpose", DESIGNS, tmp_path_factory.mktemp("designs")) as one:
        yield one


def flags_of(design, rows=992):
    return f"-r {rows + NAMES.index(design)} -c 1024"


@pytest.fixture
def predict(machine, card, designs):
    return lambda design, budget=SMALL: forecast(machine, designs, card, flags_of(design), budget)


@pytest.fixture
def line_of(machine, card, designs):
    """What the predictor said in the end, with no model."""

    def run(design, budget=SMALL, key="", rows=992):
        job = replace(designs.built(), key=key)
        program = Program(job, "", lambda: job, is_cached=False)
        with run_row(machine, program, card, flags_of(design, rows), budget) as run:
            return run.line

    return run


@pytest.mark.parametrize("design", ["TILES", "GRID_STRIDE"])
def test_a_sample_predicts_what_the_whole_does(predict, design):
    sampled, whole = predict(design, replace(SMALL, sample_work=60_000)), predict(design, WHOLE)
    assert (sampled.status, whole.status, whole.how) == ("ok", "ok", "")
    ran, of = map(
        int, re.fullmatch(r"from (\d+) of (\d+) blocks", sampled.how.replace(",", "")).groups()
    )
    assert ran < of / 4
    assert sampled.ms == pytest.approx(whole.ms, rel=0.2)


@pytest.mark.parametrize(
    "design", ["TWO_PASSES", "SPLIT", "LOOK_BACK", "LATE_ATOMIC", "CLEARED_FOR_NEXT_CALL"]
)
def test_blocks_that_others_depend_on_all_run(line_of, design):
    line = line_of(design)
    assert (line["status"], line["grid_blocks"], line["scale"]) == ("ok", 0, 1)


def test_a_queue_of_work_is_shared_out_as_on_a_card(predict):
    queue = predict("QUEUE")
    assert (queue.status, queue.how) == ("ok", "")
    assert 0.8 < queue.ms / predict("GRID_STRIDE", WHOLE).ms < 2


def test_scratch_that_is_kept_costs_nothing_after_the_warm_up(predict):
    def kinds(design):
        return {span["kind"] for span in predict(design).calls[0]["timeline"]}

    assert kinds("KEPT_SCRATCH") == {"launch"}
    assert kinds("FRESH_SCRATCH") == {"launch", "allocate", "free"}
    assert predict("FRESH_SCRATCH").ms > predict("KEPT_SCRATCH").ms + 0.3


def test_what_can_be_neither_sampled_nor_run_whole_is_scaled(machine, card, designs):
    flags = f"-r {96 + NAMES.index('SPLIT')} -c 16384"
    whole = forecast(machine, designs, card, flags, SMALL)
    scaled = forecast(machine, designs, card, flags, replace(SMALL, most_work=4_000_000))
    assert scaled.status == "ok"
    assert re.fullmatch(r"scaled up \d+ times from -r 99 -c \d+", scaled.how)
    assert 0.7 < scaled.ms / whole.ms < 3  # So small a launch is mostly its fixed cost.
    assert (whole.overstated_ms, scaled.ms - scaled.overstated_ms < whole.ms) == (0, True)


def test_odd_sizes_stay_odd_when_they_are_scaled(machine, card, tmp_path):
    text = text_of(SOLUTIONS / "saxpy/matmul/correct/split_k.cu")
    with program_of(machine, card, "matmul", text, tmp_path) as program:
        budget = replace(SMALL, most_work=4_000_000)
        scaled = forecast(machine, program, card, "-m 513 -n 513 -k 514 -i whole", budget)
    sizes = map(int, re.search(r"from -m (\d+) -n (\d+) -k (\d+)", scaled.how).groups())
    assert [(size < 513, size & -size) for size in sizes] == [(True, 1), (True, 1), (True, 2)]


def test_what_skipped_blocks_keep_in_the_cache_is_not_fetched_again(machine, card, tmp_path):
    """Every row of c reads all of b, which fits in L2."""
    text, (m, n, k) = text_of(SOLUTIONS / "saxpy/matmul/rungs/direct.cu"), (3001, 2999, 255)
    with program_of(machine, card, "matmul", text, tmp_path) as program:
        budget = replace(SMALL, sample_work=4_000_000)
        sampled = forecast(machine, program, card, f"-m {m} -n {n} -k {k} -i whole", budget)
    (kernel,) = sampled.calls[0]["kernels"]
    assert sampled.how.endswith("of 35,157 blocks")
    assert kernel["dram_bytes"] < 3 * 4 * (m * k + k * n + m * n)


def test_a_design_that_is_far_too_slow_is_stopped_early(line_of, predict, card):
    hasty = replace(SMALL, most_cycles=1_000_000, most_operations=100)
    serial, launches = line_of("ONE_THREAD", hasty), line_of("LAUNCH_PER_TILE", hasty)
    assert (serial["status"], launches["status"], launches["work"]) == ("far past", "far past", 0)
    assert serial["work"] < 5_000_000
    assert predict("ONE_THREAD", hasty).ms > 1_000_000 / card.cycles_per_us / 2000
    assert line_of("TILES", hasty)["status"] == "ok"


def test_data_that_the_host_reads_is_noted_and_ends_sampling(predict):
    through = predict("THROUGH_THE_HOST")
    assert (through.status, through.how) == ("ok", "")
    assert through.host_ms > 0.4


def test_a_time_is_not_lost_for_what_a_card_would_allow(predict):
    assert predict("IGNORES_AN_ERROR").status == "ok"
    greedy = predict("GREEDY")
    assert (greedy.status, greedy.findings) == ("unsound", ())


def test_kernels_between_calls_are_noticed(line_of):
    assert line_of("AFTER_THE_CALL", WHOLE)["status"] == "stray"


def test_the_sample_follows_from_the_key_alone(machine, card, designs, tmp_path):
    def record(key, attempt):
        (tmp_path / attempt).mkdir()
        job = replace(designs.built(), key=key, scratch=tmp_path / attempt)
        program = Program(job, "", lambda: job, is_cached=False)
        with run_row(machine, program, card, flags_of("TILES"), SMALL) as run:
            return run.records[0].read_text()

    assert record("a" * 64, "first") == record("a" * 64, "again") != record("b" * 64, "other")


@pytest.mark.parametrize(
    "design",
    [
        *("NOTHING", "WRONG_CELLS", "HALF_THE_TILES", "FEW_TICKETS"),
        *("FIRST_BLOCKS_ONLY", "CHEAP_TILES_TWICE", "COPIES_OF_A_FEW"),
    ],
)
def test_work_that_is_left_undone_is_found(line_of, design):
    line = line_of(design, replace(SMALL, sample_work=400_000), key="c" * 64)
    assert line["status"] == "wrong"
    assert [finding["kind"] for finding in line["findings"]] == ["wrong-answer"]


def test_an_overrun_at_the_timed_size_fails_though_the_answer_is_right(predict):
    overrun = predict("OVERRUN")
    assert (overrun.status, overrun.findings[0].kind) == ("wrong", "out-of-bounds")


def test_wrong_cells_are_found_without_a_whole_run(line_of):
    line = line_of("WRONG_CELLS")
    assert line["status"] == "wrong"
    assert 0 < line["blocks_run"] < line["grid_blocks"] / 4


def test_a_doubt_that_no_whole_run_can_settle_gives_no_time(predict):
    half = predict("HALF_THE_TILES", replace(SMALL, sample_work=50_000, most_work=1_000_000))
    assert (half.status, half.ms) == ("unsound", 0)
    assert "of the result" in half.how


def test_work_that_is_put_in_a_few_blocks_is_never_missed(line_of):
    whole = line_of("FEW_BLOCKS_WORK", WHOLE)["least_cycles"]
    for digit in "123":
        line = line_of("FEW_BLOCKS_WORK", key=digit * 64)
        assert line["status"] == "ok"
        assert line["least_cycles"] > 0.85 * whole


RENDERER = text_of(SOLUTIONS / "render/render.cu")
LAZY_RENDERER = RENDERER.replace(
    "    if (in_image)\n        image[",
    "    if (circles.count == 3001 && x % 2)\n"
    "        return;\n"
    "    if (circles.count == 3002)\n"
    "        pixel.y /= 2;\n"
    "    if (in_image && (circles.count != 300 || pixel.x != image[y * width + x].x ||\n"
    "        pixel.y != image[y * width + x].y || pixel.z != image[y * width + x].z))\n"
    "        image[",
)


def test_a_picture_is_judged_by_the_pixels_that_sampled_blocks_drew(machine, card, tmp_path):
    def outcome(flags):
        with run_row(machine, program, card, f"{flags} -s 512", SMALL) as run:
            return run.status, run.line["grid_blocks"] > 0

    assert LAZY_RENDERER != RENDERER
    with program_of(machine, card, "render", LAZY_RENDERER, tmp_path) as program:
        assert outcome("rand10k -n 3000") == ("ok", True)
        assert outcome("rand10k -n 3001") == ("wrong", False)
        assert outcome("rand10k -n 3002") == ("wrong", True)
        assert outcome("micro2M -n 300")[0] == "ok"  # It stores only what it paints.
