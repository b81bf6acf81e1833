"""cudaCircuit's command line, its generators, large circuits, and the handout's opening kernel."""

import random
import re

import pytest
from circuit_program import buses, circuit, refusal, run
from solution_files import ROOT

from emu.tests.emurun_support import kept_source

LAB = ROOT / "scan/circuit"
MULTIPLIER = LAB / "multiplier.blif"
MILLION = 1_000_000


@pytest.mark.parametrize("part", ["levels", "pipeline", "cpu"])
def test_set_prints_the_output_bus_in_decimal(part):
    assert buses(MULTIPLIER, "-p", part, a=3, b=5) == {"f": 15}


def test_generated_circuits_do_arithmetic_at_any_width():
    draw = random.Random(1)
    for bits in (1, 2, 33, 300):
        for a, b in [(draw.getrandbits(bits), draw.getrandbits(bits)), (2**bits - 1,) * 2]:
            assert buses("-gadder", "-n", bits, a=a, b=hex(b)) == {"f": a + b}
            assert buses("-gmultiplier", "-n", bits, "-pcpu", a=bin(a), b=b) == {"f": a * b}
    assert buses("-gadder", "-n100", a=10**27, b=0) == {"f": 10**27}


def test_inputs_that_are_not_set_are_named():
    ran = circuit("-gexample", "--set", "c=1")
    assert ran.stdout.endswith("\nf=1\n") and "Not set, so 0: a, b" in ran.stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ([MULTIPLIER, "--set", "a=16"], "needs 5 bits, and the bus has 4"),
        ([MULTIPLIER, "--set", "f=1"], "no input bus 'f'; the circuit has a (4 bits), b (4 bits)"),
        ([MULTIPLIER, "--set", "a=-1"], "whole number"),
        ([MULTIPLIER, "--set", "a=0x"], "whole number"),
        ([MULTIPLIER, "--set", "a="], "whole number"),
        ([MULTIPLIER, "--set", "a"], "BUS=VALUE"),
        ([MULTIPLIER, "-n", "3"], "read as it is"),
        (["-u"], "needs --part pipeline"),
        (["-gadder", "-d3"], "need --generate random"),
        (["-gmultiplier", "-n1025"], "at most 1024 bits"),
        (["-gadder", "-n1000", "-w1M", "-plevels"], "lower --words"),
    ],
)
def test_bad_flags_are_refused(words, said):
    assert said in refusal(*words)


def test_both_parts_run_by_default():
    ran = circuit("-gexample", "-b5")
    assert ran.returncode == 0, ran.stderr
    assert "Your levels: 1 x 128 patterns, correct, 2 launches" in ran.stdout
    assert "Your pipeline: 5 x 128 patterns, correct" in ran.stdout


def test_unbalanced_pipeline_is_wrong_and_names_the_short_path():
    ran = circuit("-gexample", "-ppipeline", "--unbalanced")
    assert ran.returncode == 1
    assert "net 4 (level 2) reads net 2 (level 0)" in ran.stderr


def chain(path, nodes):
    """f = a xor b xor b ..., written from the output back, so that the walk is as deep."""
    body = "".join(f".names n{i} b n{i + 1}\n01 1\n10 1\n" for i in reversed(range(nodes)))
    path.write_text(f".inputs a b\n.outputs f\n.conn n{nodes} f\n{body}.conn a n0\n.end\n")
    return path


def test_a_million_nodes_deep(tmp_path):
    assert buses(chain(tmp_path / "deep.blif", MILLION + 1), "-pcpu", a=0, b=1) == {"f": 1}
    assert buses(chain(tmp_path / "launches.blif", 10_001), a=1, b=1) == {"f": 0}


def test_a_million_nodes_wide(tmp_path):
    path = tmp_path / "wide.blif"
    body = "".join(f".names a b n{i}\n{i & 1}1 1\n" for i in range(MILLION))
    path.write_text(f".inputs a b\n.outputs n{MILLION - 1}\n{body}.end\n")
    assert buses(path, a=1, b=1) == {f"n{MILLION - 1}": 1}


def test_balancing_that_explodes_is_refused_and_stops_nothing_else():
    adder = ["-gadder", "-n3000"]
    assert "the limit is 8388608" in refusal(*adder, "-ppipeline")
    assert buses(*adder, a=2**2999, b=2**2999) == {"f": 2**3000}
    ran = circuit(*adder)
    assert ran.returncode == 0 and "No pipeline" in ran.stdout and "correct" in ran.stdout


def test_opening_kernel_is_diagnosed_as_the_handout_shows(monkeypatch):
    monkeypatch.chdir(LAB)
    ran = run(ROOT / "common/emurun", "first_try.cu")
    assert ran.returncode == 1
    heading = re.compile(r"^first_try\.cu:\d+: (?:error|note): [a-z]+:", re.M)
    shown = set(heading.findall((ROOT / "handouts/circuit.md").read_text()))
    assert set(heading.findall(ran.stderr)) == shown and len(shown) >= 3


def test_opening_kernel_is_right_after_the_two_repairs():
    source = (LAB / "first_try.cu").read_text().replace("__shared__ ", "")
    launch = "simulate<<<GATES, THREADS>>>"
    source = source.replace(f"{launch}(1, DEPTH);", f"{launch}(1, 1); {launch}(2, 2);")
    ran = run(ROOT / "common/emurun", "--only", "debug", kept_source("repaired.cu", source))
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout == "48 of 48 words are right\n"
