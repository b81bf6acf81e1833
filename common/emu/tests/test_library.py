"""The emulator's shape: which folder may use which, what is global, and its use as a library."""

import re
import subprocess
from pathlib import Path

import pytest

from emu.tests.emurun_support import TESTS

EMU = TESTS.parent
LAYERS = (
    "base",
    "ptx",
    "ir",
    "device",
    "isa",
    "checks",
    "models",
    "cudart",
    "remote",
    "host",
    "server",
)
OBSERVER_LAYERS = ("checks", "models")
SOURCES = sorted(
    path.relative_to(EMU) for layer in LAYERS for path in (EMU / layer).rglob("*.[ch]")
)
CASES = re.findall(r"^ +CASE\((\w+)\),", (TESTS / "library" / "cases.c").read_text(), re.MULTILINE)


def folder_of(path):
    """A layer, or one observer's folder in it."""
    return path.parts[:2] if path.parts[0] in OBSERVER_LAYERS else path.parts[:1]


def may_use(user, used):
    """Only host/ may use a check or a model, other than the check or model itself."""
    user, used = folder_of(user), folder_of(used)
    if user == used:
        return True
    if used[0] in OBSERVER_LAYERS:
        return user == ("host",)
    return LAYERS.index(used[0]) < LAYERS.index(user[0])


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def build():
    made = output_of("make", "-s", "--no-print-directory", "-C", TESTS / "library")
    return Path(made.splitlines()[-1])


@pytest.fixture(scope="module")
def symbols(build):
    """Each object's source, with each of its symbols' name, class, type and section."""
    sources = {}
    for source in (path for path in SOURCES if path.suffix == ".c"):
        widths = list(build.glob(f"{source.with_suffix('')}.v[0-9]*.o"))
        sources |= dict.fromkeys(map(str, widths or [build / source.with_suffix(".o")]), source)
    listing = output_of("nm", "--format=sysv", "--print-file-name", *sources)
    table = (re.split(r" *[|:] *", line, maxsplit=7) for line in listing.splitlines())
    return [(sources[row[0]], row[1], row[3], row[4], row[7]) for row in table if len(row) == 8]


@pytest.mark.parametrize(
    ("user", "used", "allowed"),
    [
        ("isa/a.c", "device/b.h", True),
        ("device/a.c", "isa/b.h", False),
        ("isa/a.c", "checks/race/b.h", False),
        ("checks/race/a.c", "checks/race/b.h", True),
        ("checks/race/a.c", "checks/bounds/b.h", False),
        ("models/profile/a.c", "checks/race/b.h", False),
        ("cudart/a.c", "models/profile/b.h", False),
        ("cudart/a.c", "host/b.h", False),
        ("host/a.c", "checks/race/b.h", True),
    ],
)
def test_rule_of_the_layers(user, used, allowed):
    assert may_use(Path(user), Path(used)) == allowed


def test_all_code_lies_in_a_layer():
    folders = {path.relative_to(EMU).parts[0] for path in EMU.rglob("*.[ch]")}

    assert folders == {*LAYERS, "emu.h", "tests"}


def test_includes_point_one_way():
    includes = [
        (source, name)
        for source in SOURCES
        for name in re.findall(r'#\s*include\s*(?:"|<(?=emu/))([^">]+)', (EMU / source).read_text())
        if name != "emu/emu.h"
    ]

    assert len(includes) > len(SOURCES) / 2
    assert [pair for pair in includes if not pair[1].startswith("emu/") or ".." in pair[1]] == []
    assert [
        (source, name) for source, name in includes if not may_use(source, Path(name[4:]))
    ] == []


def test_calls_point_one_way(symbols):
    """A declaration in a lower header, or emu.h, could hide a call upwards from the test above."""
    homes = {name: source for source, name, kind, _, _ in symbols if kind in "TDRBi"}
    uses = [(source, name) for source, name, kind, _, _ in symbols if kind == "U" and name in homes]

    assert len(uses) > len(SOURCES)
    assert [(source, name) for source, name in uses if not may_use(source, homes[name])] == []


def test_executor_names_no_observer():
    observers = {folder_of(path)[1] for path in SOURCES if path.parts[0] in OBSERVER_LAYERS}
    naming = re.compile(rf"\b(emu_?)?({'|'.join(observers)})(_\w+|(?<=[a-z])(?-i:[A-Z])\w+)", re.I)
    found = [
        (source, match[0])
        for source in SOURCES
        if source.parts[0] in ("device", "isa")
        for match in naming.finditer(re.sub(r"//.*", "", (EMU / source).read_text()))
    ]

    assert {"race", "uninit", "profile"} <= observers
    assert found == []


def test_each_folder_opens_with_its_contract():
    for folder in {folder_of(path) for path in SOURCES}:
        header = EMU.joinpath(*folder, f"{folder[-1]}.h")

        assert header.read_text().startswith("// "), header


def test_library_has_one_mutable_global(symbols):
    """Constants that hold pointers lie in .data.rel.ro. Statics and thread-locals all count."""
    mutable = [
        name
        for _, name, kind, type_, section in symbols
        if type_ in ("OBJECT", "TLS", "COMMON")
        and kind != "U"
        and not section.startswith((".rodata", ".data.rel.ro"))
    ]

    assert mutable == ["emu_process"]


@pytest.mark.parametrize("case", CASES)
def test_library_case_passes_and_leaks_nothing(build, case):
    folder = build / "tests" / "library"

    assert output_of(folder / "cases", folder / "kernels.ptx", case) == ""
