"""emurun --steps, and its page in a real browser."""

import argparse
import functools
import json
import re

import pytest
from emurun_support import TESTS, emurun
from steps_browser import LAPTOP, Viewer, chromium

from emu.viewer import RecordingError, writer
from emu.viewer.recording import read_recording
from emu.viewer.window import Window, add_window_options, window_of

SCENES = TESTS / "steps/scenes.cu"
FAULTS = TESTS.parents[2] / "handouts/examples/faults.cu"


def line_of(tag):
    lines = SCENES.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {tag}"))


@pytest.fixture(scope="module")
def page_of(tmp_path_factory):
    @functools.cache
    def make(source, scene, *options):
        path = tmp_path_factory.mktemp("steps") / "steps.html"
        only = [] if scene == "misaligned" else ["--only", "debug"]
        done = emurun(*only, "--steps", path, *options, source, "--", scene)
        assert f"wrote {path}" in done.stderr, done.stderr
        return path, done

    return make


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield Viewer(browser)


@pytest.fixture
def view(tab, page_of):
    tab.complaints.clear()
    yield lambda *what: tab.open(page_of(*what)[0])
    assert tab.complaints == []


def test_variables_have_their_names_and_each_threads_values(view):
    viewer = view(SCENES, "variables")
    viewer.press("End", "Shift+W")
    for i in (32, 37, 42, 63):
        sums = [-7 + sum(100 + k + 3 * 2**k for k in range(laps)) for laps in range(4)]
        viewer.choose_thread(i)
        assert viewer.variables() == {
            "span": ".cells &d_in[0] .count 64",
            "step": str(3 * 2 ** (i % 4)),
            "out": "&d_out[0]",
            "i": str(i),
            "sum": str(sums[i % 4]),
            "earlier": str(sums[i % 4 - 1] if i % 4 else 0),
            "wide": str(i << 33),
            "narrow": str(-i),
            "pair": f"[0] {0.5 + i * (1 - i % 2)} [1] {0.25 + i * (i % 2)}",
            "neighbour": str(sums[(i ^ 1) % 4]),
            "third": f"{i / 3}".removesuffix(".0"),
            "cell": f"&d_in[{i}]",
            "product": str([1, 1, 2, 6, 24][i % 5] + 3 * i),
        }


def test_variables_go_back_in_time_and_into_calls(view):
    viewer = view(SCENES, "variables")
    viewer.run_to("INLINED")
    viewer.choose_thread(3)
    assert viewer.variables().items() >= {"given": "3", "tripled": "9", "i": "3"}.items()

    viewer.click("#variables button:text-is('sum')")
    assert f"ran line {line_of('LAP')} with threads 3, 7, … 31" in viewer.text("#status")
    assert viewer.variables().items() >= {"k": "2", "sum": "317", "step": "12"}.items()
    viewer.click("#variables button:text-is('sum')")
    assert viewer.variables().items() >= {"k": "1", "sum": "203", "step": "6"}.items()
    assert "wide" not in viewer.variables()

    viewer.run_to("BASE")
    while "threads 3, 8" not in viewer.text("#status"):
        viewer.run_to("BASE")
    frames = re.findall(r"in factorial\(\) n (\d)", viewer.text("#variables"))
    assert frames == ["1", "2", "3"]


def test_accesses_show_their_banks_and_sectors(view):
    viewer = view(SCENES, "transpose")
    viewer.run_to("ROWS")
    assert "d_in[0] … d_in[31] 4 sectors, coalesced" in viewer.text("#accesses")
    viewer.press("c")
    assert "tile[0][1] … tile[31][1] bank conflict: 32 passes, where 1" in viewer.text("#accesses")
    assert viewer.text(".banks b") == viewer.text(".banks .conflict") == "32"
    assert viewer.text(viewer.cell("tile", 65)) == "R34 165"
    viewer.press("n")
    assert "1 pass, no bank conflict" in viewer.text("#accesses")
    assert viewer.text(".banks b").split() == ["1"] * 32
    viewer.press("n")
    assert "32 sectors, where 4 would do" in viewer.text("#accesses")
    assert (
        viewer.page.locator(".sector").count() == viewer.page.locator(".sector .used").count() == 32
    )


def test_arrays_have_their_shapes_and_their_never_written_cells(view):
    viewer = view(SCENES, "transpose")
    viewer.run_to("MEMBER")
    headings = viewer.text(".array h3")
    assert "padded shared, int[32][33]" in headings
    assert "staging.points shared, float2[4] (x y)" in headings
    assert "d_out global, int[1024]; here called out" in headings
    assert viewer.text(viewer.cell("staging.points", 2)) == "W2 1.5 -2"
    assert viewer.text(viewer.cell("staging.points", 1)) == "\N{EN DASH}"
    viewer.press("ArrowLeft")
    assert viewer.text(viewer.cell("staging.points", 2)) == "\N{EN DASH}"


def test_asynchronous_copy_shows_when_it_lands(view):
    viewer = view(SCENES, "copy", "--arch", "sm_80")
    viewer.run_to("LANDED")
    assert viewer.text(viewer.cell("held", 5)) == "R5 105"


def test_keys_move_by_line_warp_barrier_and_launch(view):
    viewer = view(SCENES, "launches")
    assert "The host copies to 262,148 bytes of d_in" in viewer.text("#status")
    viewer.press("n")
    assert "The host fills 4 bytes of d_out" in viewer.text("#status")
    viewer.press("l", "l", "l")
    assert "launch 3: count_up<<<2, 64>>>, block 0" in viewer.text("#status")
    viewer.press("Shift+L", "w", "w")
    assert f"Warp 0 ran line {line_of('ADD')} with threads 0\N{EN DASH}31. launch 2" in viewer.text(
        "#status"
    )
    viewer.press("b")
    assert "There is no later barrier" in viewer.text("#status")

    viewer = view(SCENES, "transpose")
    viewer.press("b")
    assert "opens" in viewer.text("#status")
    assert viewer.page.locator("#warps .blocked").count() == 64
    viewer.press("ArrowLeft")
    assert viewer.page.locator("#warps .active").count() == 32
    viewer.page.fill("#slider", viewer.page.get_attribute("#slider", "max"))
    assert viewer.page.locator("#warps .finished").count() == 32


def test_history_of_a_cell_by_keyboard_alone(view):
    viewer = view(SCENES, "launches")
    viewer.press("End")
    viewer.page.focus('table[aria-label^="d_out. "]')
    viewer.press("ArrowDown")
    assert "d_out[0]: 768" in viewer.text(".history")
    assert f"line {line_of('CLEAR')}: the host sets it to 0" in viewer.text(".history")
    viewer.press("Enter", "Enter")
    assert f"line {line_of('ATOMIC')}" in viewer.text("#status")
    assert "d_out[0]: 704" in viewer.text(".history")


def test_named_window_says_what_it_left_out_and_who_wrote_there(view):
    viewer = view(SCENES, "launches", "--launch", "3", "--block", "1")
    said = "Only a part: block 1 of launch 3. The run has 3 launches with 6 blocks"
    assert said in viewer.text("#coverage")
    viewer.run_to("ADD")
    viewer.click(viewer.cell("d_in", 70))
    history = viewer.text(".history")
    assert "not recorded wrote 310; for that, add --launch 2 --block 1" in history
    assert "thread 6 of block 1 reads 310" in history and "writes 380" in history


def test_race_shows_both_accesses_and_that_no_barrier_lies_between(view):
    viewer = view(FAULTS, "race")
    assert (
        "line 30: thread 31 of block 0 reads held[32] 2step 7, line 29: thread 32 of block 0 "
        "writes held[32] No barrier lies between them"
    ) in viewer.text("#finding")
    assert viewer.text(".blamed") == "W32 0"
    viewer.click("#finding .link")
    assert viewer.text(".blamed") == "R31 \N{EN DASH}"
    viewer.press("f")
    assert "step 7 of" in viewer.text("#position")


def test_large_run_is_recorded_around_its_finding(view, page_of):
    viewer = view(SCENES, "late")
    assert page_of(SCENES, "late")[0].stat().st_size <= 5_000_000
    assert "of block 3 of launch 1, without the first" in viewer.text("#coverage")
    finding = viewer.text("#finding")
    assert f"line {line_of('RACY_WRITE')}: thread 40 of block (1,1) writes held[40]" in finding
    assert f"line {line_of('RACY_READ')}: thread 3 of block (1,1) reads held[40]" in finding
    assert viewer.variables()["laps"] == "6000"


def test_divergent_barrier_shows_which_lanes_wait_where(view):
    viewer = view(FAULTS, "barrier")
    assert "different barriers, on lines 37 and 39" in viewer.text("#status")
    rows = viewer.page.eval_on_selector_all(".warp", "rows => rows.map(row => row.ariaLabel)")
    assert rows[:2] == [
        "Warp 0, lanes 1, 3, … 31: waits at the barrier at line 37",
        "Warp 0, lanes 0, 2, … 30: waits at the barrier at line 39",
    ]


@pytest.mark.parametrize(
    ("kind", "options", "said"),
    [
        ("out-of-bounds", (), "thread 36 of block 1 tries to write d_cells[100]"),
        ("uninitialized", (), "reads d_fresh[1], which was never written"),
        ("deadlock", (), "line 52: thread 0 of block 0 waits here"),
        ("timeout", ("--budget", "400000"), "goes on until the budget runs out"),
        ("misaligned", (), "This is the optimised build"),
        ("api-misuse", (), "No kernel ran before the program ended"),
    ],
)
def test_finding_opens_at_its_moment(view, kind, options, said):
    viewer = view(FAULTS, kind, *options)
    assert f"error: {kind}" in viewer.text("#finding")
    assert said in viewer.text("#finding, #coverage")


def test_text_stays_text_and_the_page_fits_a_laptop(view):
    viewer = view(SCENES, "variables")
    assert SCENES.read_text().splitlines()[1] in viewer.text("#source")
    assert viewer.page.title() == "Steps: scenes.cu variables"
    assert viewer.page.locator("img").count() == 0
    size = "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
    assert viewer.page.evaluate(size) == [*LAPTOP.values()]


def test_recording_changes_nothing_in_the_run(page_of, tmp_path):
    plain = emurun("--only", "debug", "--seed", "5", SCENES, "--", "late")
    recording = tmp_path / "recording"
    watched = emurun(
        "--only", "debug", "--seed", "5", SCENES, "--", "late", EMU_STEPS=str(recording)
    )
    assert recording.stat().st_size > 1_000_000 and "error: race" in plain.stderr
    assert (watched.returncode, watched.stdout, watched.stderr) == (1, plain.stdout, plain.stderr)
    assert page_of(SCENES, "launches")[1].stdout == "380\n"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--steps", SCENES], "does not end in .html"),
        (["--steps", "absent/steps.html"], "cannot write a file"),
        (["--steps", "mine.html"], "is some other page"),
        (["--steps", "a.html", "--gpu"], "needs the emulator"),
        (["--steps", "a.html", "--launch", "0"], "they count from 1"),
        (["--steps", "a.html", "--block", "3-1"], "is not a block"),
        (["--block", "1"], "go with --steps"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_lost(tmp_path, words, said):
    (tmp_path / "mine.html").write_text("<p>mine")
    done = emurun(*words, SCENES, cwd=tmp_path)
    assert done.returncode == 2 and said in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["<p>mine"]


def test_block_may_be_named_as_a_finding_names_it():
    parser = argparse.ArgumentParser()
    add_window_options(parser)
    options = parser.parse_args(
        ["--block", "(3, 1)", "--block", "4-7", "--warp", "2", "--skip", "9"]
    )
    assert window_of(options).setting == "B3,1,0 B4-7 W2-2 F9"


@pytest.mark.parametrize(
    "text", ["{}\n", "[]\n", '["finding", 1]\n', "[" * 100_000 + "\n"], ids=len
)
def test_damaged_recording_is_an_error(tmp_path, text):
    (tmp_path / "recording").write_text(text)
    with pytest.raises(RecordingError):
        read_recording(tmp_path / "recording", Window())


def test_page_drops_its_last_steps_to_keep_to_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "MAX_PAGE_BYTES", 300_000)
    step = json.dumps(["step", 1, 0, 1, 2**32 - 1, [[2**32 - 1, 1, 0]]])
    (tmp_path / "recording").write_text(f"{step}\n" * 5000 + '["totals",1,1,0]\n["step", 1')
    recording = read_recording(tmp_path / "recording", Window())

    said = writer.write_page(tmp_path / "a.html", recording, writer.Context("", "", writer.Source))

    assert 270_000 < (tmp_path / "a.html").stat().st_size <= 300_000
    assert "a part" in said and '"isCut":true' in (tmp_path / "a.html").read_text()
