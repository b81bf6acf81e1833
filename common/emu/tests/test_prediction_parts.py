"""The timing model's parts, on inputs small enough to work out by hand."""

import json
from dataclasses import asdict, replace

import pytest

from emu.predict import PredictionError, caches, calibrate
from emu.predict.card import CARDS, load_card
from emu.predict.flow import flow_of
from emu.predict.frequencies import Estimator
from emu.predict.machine_code import machine_code_of
from emu.predict.record import Kernel, Launch, Operation, Site, read_record
from emu.predict.results import Occupancy
from emu.predict.timeline import KernelRun, timeline_of
from emu.predict.traffic import CacheUse, Traffic
from emu.predict.waits import MEMORY_WAIT, Walk

H100 = load_card("h100")
TEXT = (CARDS / "h100.json").read_text()
ROUND_FIGURES = replace(
    H100.figures,
    launch_call_us=3,
    launch_us=2,
    round_trip_us=9,
    idle_wait_us=1,
    small_upload_us=8,
    small_fill_us=1,
    pinned_upload_bytes=1000,
    allocation_us=60,
)


def code_of(*rows):
    """A row is a label; or a PTX line, an instruction, and the scoreboards it sets and awaits."""
    listing = "\n.text.k:\n"
    for row in rows:
        if isinstance(row, str):
            listing += f"{row}:\n"
            continue
        line, text, sets, awaits = (*row, None, None)[:4]
        controls = 1 | (7 if sets is None else sets) << 5 | 7 << 8
        controls |= 0 if awaits is None else 1 << 11 + awaits
        listing += f'\t//## File ".nv_debug_ptx_txt", line {line}\n'
        listing += f"  /*0000*/  {text} ;  /* 0x{0:016x} */\n  /* 0x{controls << 41:016x} */\n"
    return machine_code_of("k", "entry function 'k' Used 8 registers", listing)


def frequencies_of(code, runs):
    """For one warp. `runs` gives each line's opcode and executions."""
    kernel = Kernel("k", "k", 0, {line: opcode for line, (opcode, _) in runs.items()}, {})
    sites = {line: Site(count, count, 32 * count) for line, (_, count) in runs.items()}
    launch = Launch(0, 1, 32, 0, 1, [(1, 1)], (0, 0, 1), sites)
    return Estimator(flow_of(code), kernel).estimate(launch)


LOAD, ADD = (2, "LDG.E R1, [R2]", 0), (3, "FADD R0, R0, R1", None, 0)
LOOP = {1: ("mov.u32", 1), 2: ("ld.global.f32", 401), 3: ("add.f32", 401), 4: ("bra", 401)}
LOOP[5] = ("ret", 1)
UNROLLED = code_of(
    (1, "IADD3 R0, RZ, RZ, RZ"),
    ".L_main",
    *[LOAD] * 4,
    *[ADD] * 4,
    (4, "@P0 BRA `(.L_main)"),
    ".L_rest",
    LOAD,
    ADD,
    (4, "@P0 BRA `(.L_rest)"),
    (5, "EXIT"),
)


def test_an_unrolled_loop_takes_the_laps_and_its_remainder_the_rest():
    found = frequencies_of(UNROLLED, LOOP).values()
    assert [frequency.executions for frequency in found] == [1, 100, 1, 1]


def test_loads_that_are_issued_together_are_waited_for_once():
    frequencies = frequencies_of(UNROLLED, LOOP)
    latencies = {one: 500 for one in UNROLLED.instructions if one.base == "LDG"}
    waits = Walk(frequencies, latencies, H100.figures).run()
    assert waits[0, 2, MEMORY_WAIT] == pytest.approx(101 * 499)


def test_the_path_for_denormal_numbers_never_runs():
    code = code_of(
        (1, "@!P0 BRA `(.L_fast)"),
        (1, "CALL.REL.NOINC `($__internal_0_$__cuda_sm3x_div_rn_noftz_f32_slowpath)"),
        ".L_fast",
        (2, "EXIT"),
        "$__internal_0_$__cuda_sm3x_div_rn_noftz_f32_slowpath",
        (2, "RET.REL.NODEC R2 `(k)"),
    )
    ran = frequencies_of(code, {1: ("div.rn.f32", 1), 2: ("ret", 1)})
    assert [one.base for block in ran for one in block.instructions] == ["BRA", "EXIT"]


def test_a_cache_keeps_things_for_as_long_as_misses_take_to_fill_it():
    half_new = [(0, 50), (caches.NEVER, 50)]
    ticks = caches.eviction_ticks([(half_new, 1)], per_tick=2, room=1000)
    assert ticks == pytest.approx(1000 - 1.25)
    assert caches.eviction_ticks([([(0, 50)], 1)], per_tick=2, room=1000) == caches.FOREVER


@pytest.mark.parametrize(
    ("lines", "bank_passes", "least", "most"), [(1, 1, 0, 2), (32, 4, 70, 100)]
)
def test_skipped_neighbours_share_a_matrix_s_rows_but_not_a_large_table_s_cells(
    lines, bank_passes, least, most
):
    bursts = 1 << 22  # A sample that stands for touching each of them 100 times.
    site = Site(global_requests=100 * bursts / lines, sectors=100 * bursts, lines=100 * bursts)
    site.bank_passes, site.truly_first = site.global_requests * bank_passes, 1 / 100
    site.allocation_bursts, site.l2_data = bursts, [(50, 50 * bursts), (caches.NEVER, 50 * bursts)]
    launch = Launch(0, 10_000, 256, 0, site.global_requests / 8, [], (0, 0, 1), {1: site})
    kernel, occupancy = (
        Kernel("k", "k", 0, {1: "ld.global.f32"}, {}),
        Occupancy(8, 64, 64, "", 0, 0, 0),
    )
    traffic = Traffic(launch, kernel, occupancy, H100, CacheUse(warm=True, invalidations=0))
    assert least < traffic.dram[1].read_bursts / bursts < most


def operation(kind, issued, name="", size=0, beside=()):
    return Operation(kind, issued, frozenset(beside), name, size, False, None)


def host_us(operations, kernel_us):
    kernels = {at: KernelRun("k", us, 1) for at, us in kernel_us.items()}
    return timeline_of(operations, kernels, ROUND_FIGURES, 0).host


def test_the_slower_of_the_host_and_the_device_sets_the_pace_of_launches():
    launches = [operation("launch", issued) for issued in range(10)]
    assert host_us(launches, dict.fromkeys(range(10), 2)) == 10 * 3 + 2 + 4
    assert host_us(launches, dict.fromkeys(range(10), 20)) == 3 + 10 * 20 + 4


def test_a_wait_after_each_launch_costs_a_round_trip_each():
    calls = [one for n in range(5) for one in (operation("launch", n), operation("wait", n + 1))]
    assert host_us(calls, dict.fromkeys(range(0, 10, 2), 2)) == 5 * 9


def test_a_copy_overlaps_a_kernel_only_in_another_stream():
    copy = operation("copy", 1, "host to device", 99_000)
    assert host_us([operation("launch", 0), copy], {0: 100}) == 3 + 100 + 100 + 4
    assert host_us([operation("launch", 0), replace(copy, beside={0})], {0: 100}) == 6 + 100 + 4


def test_an_allocation_is_placed_where_the_host_made_it_though_the_emulator_ran_it_first():
    calls = [operation("allocate", 1, "cudaMalloc", 4 << 20), operation("launch", 0)]
    assert host_us(calls, {1: 100}) == 3 + 100 + 4


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_card_opens_as_an_editor_saves_it(tmp_path, encoding):
    (tmp_path / "h100.json").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load_card(str(tmp_path / "h100.json")) == H100


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"format": 1', '"format": 2', 'needs "format": 1'),
        ('"clock_mhz"', '"clock"', "figures.clock_mhz must be a positive number"),
        ('"clock_mhz": ', '"clock_mhz": NaN, "was": ', "figures.clock_mhz must be"),
        ('"multiprocessors": 132', '"multiprocessors": 0', "limits.multiprocessors must be"),
        ('"architecture": 90', '"architecture": 120', "7.5 to 9.0"),
        ("{", "[" * 50_000, "is not a card file"),
        ("{", " " * 100_000 + "{", "larger than 100,000 bytes"),
    ],
    ids=range(7),
)
def test_a_bad_card_is_refused_with_the_reason(tmp_path, old, new, said):
    (tmp_path / "card.json").write_text(TEXT.replace(old, new, 1))
    with pytest.raises(PredictionError, match=said):
        load_card(str(tmp_path / "card.json"))


def test_a_record_that_was_cut_short_is_refused(tmp_path):
    (tmp_path / "record").write_text('{"format": 1, "operation_count": 30000, "operations": []}')
    with pytest.raises(PredictionError, match="30,000 launches"):
        read_record(tmp_path / "record")


def test_calibration_writes_a_card_that_loads_and_keeps_an_earlier_one(tmp_path, monkeypatch):
    readings = {"name": "NVIDIA GeForce RTX 4090", **asdict(H100.limits), **asdict(H100.figures)}
    program = tmp_path / "measure"
    lines = "".join(f"{name} {value}\n" for name, value in readings.items())
    program.write_text(f"#!/bin/sh\ncat <<END\n{lines}END\n")
    program.chmod(0o755)
    monkeypatch.setattr(calibrate, "CARDS", tmp_path)
    assert [calibrate.main([str(program)]) for _ in range(2)] == [0, 0]
    assert {path.name for path in tmp_path.glob("*.json")} == {"rtx4090.json", "rtx4090-2.json"}
    card = load_card(str(tmp_path / "rtx4090.json"))
    assert (card.limits, card.figures) == (H100.limits, H100.figures)
    assert "has not been measured" in card.label


def test_the_microbenchmarks_report_exactly_a_card_s_figures():
    sources = "".join(path.read_text() for path in (CARDS.parent / "calibration").glob("*.cu"))
    reported = {part.partition('"')[0] for part in sources.split('report("')[1:]}
    assert reported == set(json.loads(TEXT)["figures"])
