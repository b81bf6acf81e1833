"""A program gives the same findings and output as a client of a server as it does alone."""

import os
import re
import subprocess

import pytest

from emu.launcher.build import Toolchain, Variant
from emu.tests.emurun_support import TESTS, architecture_of, without_expected_warning

REMOTE = TESTS / "remote"
# A client has no options and no counts, and only emurun watches the host's pages.
CASES = [
    (path.parent.name, name)
    for path in sorted(
        [*TESTS.glob("host/*.cu"), *TESTS.glob("device/*.cu"), *TESTS.glob("modern/*.cu")]
    )
    for name, body in re.findall(
        r"^CASE\((\w+)\)(.*?)^}", path.read_text(), re.MULTILINE | re.DOTALL
    )
    if path.name != "watched.cu" and not re.search(r"\bemu_\w+\(", body)
]
CLIENT_GONE = 3
GARBAGE = re.findall(r'\{"(\w+)",\s+\{', (REMOTE / "garbage.c").read_text())


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    toolchain, built = Toolchain(), {}

    def program(source, split):
        if (source, split) not in built:
            sources = [source, REMOTE / "split.c"] if split else [source]
            folder = tmp_path_factory.mktemp("remote")
            made = toolchain.build(sources, [], Variant.DEBUG, folder, architecture_of(source))
            built[source, split] = made.path
        return built[source, split]

    return program


def run(program, *arguments, **settings):
    done = subprocess.run(
        [program, *arguments],
        cwd=TESTS,
        env={**os.environ, "LAB_DEVICE": "emu", "EMU_REPORT": "/dev/stderr", **settings},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    return done.returncode, done.stdout, re.sub(r"0x[0-9a-f]{9,}", "ADDRESS", done.stderr)


@pytest.mark.parametrize(("folder", "name"), CASES)
def test_case_goes_as_it_does_alone(build, folder, name):
    source = TESTS / folder / "main.cu"

    assert run(build(source, split=True), name) == run(build(source, split=False), name)


@pytest.mark.parametrize(
    "source", sorted((TESTS / "conformance").glob("*.cu")), ids=lambda path: path.stem
)
def test_client_prints_what_a_card_printed(build, source):
    expected = source.with_suffix(".expected").read_text()

    status, output, said = run(build(source, split=True))

    assert (status, output, without_expected_warning(source, said)) == (0, expected, "")


def test_server_knows_a_kernels_registers(tmp_path):
    sources = [TESTS / "resources/kernels.cu", REMOTE / "split.c"]
    program = Toolchain().build(sources, [], Variant.OPTIMISED, tmp_path, "90a").path

    status, _, said = run(program, "1024")
    assert status == 1 and "cudaErrorLaunchOutOfResources" in said
    assert run(program, "256") == (0, "", "")
    assert len(run(program)[1].splitlines()) == 3  # No occupancy differs from the calculator's.


@pytest.mark.parametrize("name", GARBAGE)
def test_garbage_is_the_programs_crash(build, name):
    status, _, said = run(build(REMOTE / "garbage.c", split=True), name)

    assert status == 1
    assert "error: crash: the program sent the emulator something that is no CUDA call" in said


def test_no_call_makes_the_server_follow_a_wild_pointer(build):
    for seed in range(60):
        status, _, said = run(build(REMOTE / "garbage.c", split=True), str(seed))

        assert status in (0, 1, CLIENT_GONE), said
        assert not re.search(r"crash: (host code|cuda\w+)|the emulator failed", said), seed
