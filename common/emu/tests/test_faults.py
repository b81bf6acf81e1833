"""Each program in faults/ is named at a marked line, and its -DFIXED form is clean.

nvcc takes seconds to start on even an empty file, so the programs are compiled together, each form
in a namespace of its own, and an argument picks one.
"""

import re

import pytest

from emu.tests.emurun_support import TESTS, emurun, findings_in, kept_source

PROGRAMS = sorted((TESTS / "faults").glob("*.cu"))
each_program = pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)


def bundle_text():
    headers, bodies, choices = {"#include <string.h>": None}, [], []
    for program in PROGRAMS:
        text = program.read_text()
        headers |= dict.fromkeys(re.findall(r"^#include <.*>", text, re.MULTILINE))
        macros = ["FIXED", *re.findall(r"^#define (\w+)", text, re.MULTILINE)]
        for name, define in [(program.stem, ""), (f"{program.stem}_fixed", "#define FIXED")]:
            bodies += [define, f"namespace {name} {{", f'#include "{program}"', "}"]
            bodies += [f"#undef {macro}" for macro in macros]
            choices.append(f'if (!strcmp(argv[1], "{name}")) return {name}::main();')
    return "\n".join([*headers, *bodies, "int main(int, char **argv) {", *choices, "return 9; }\n"])


@pytest.fixture(scope="module")
def bundle():
    return kept_source("all_faults.cu", bundle_text())


@each_program
def test_fault_is_named_at_a_marked_line(bundle, program):
    lines = program.read_text().splitlines()
    kind = lines[0].removeprefix("// kind: ")
    marked = {number for number, line in enumerate(lines, 1) if "// FAULT" in line}

    done = emurun(bundle, "--", program.stem)

    found = {finding[:4] for finding in findings_in(done.stderr)}
    severity = "warning" if kind == "leak" else "error"  # The program's exit reclaims memory.
    wanted = {(f"faults/{program.name}", line, severity, kind) for line in marked}
    assert found & wanted, done.stderr
    assert done.returncode == int(severity == "error")


@each_program
def test_fixed_form_is_clean(bundle, program):
    done = emurun(bundle, "--", f"{program.stem}_fixed")

    assert findings_in(done.stderr) == []
    assert (done.returncode, done.stdout) == (0, "PASS\n"), done.stderr
