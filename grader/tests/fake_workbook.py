"""A workbook of one exercise, `sum`, with gcc for nvcc and fake_judge.py for the judges."""

import json
import sys
import tomllib
from pathlib import Path

from workbook.rubric import parse_rubric

ROOT = Path(__file__).resolve().parents[2]

# The real rubric's rules, so that the tests hold its defaults too.
RUBRIC = (
    (ROOT / "grader/rubric.toml").read_text().split("[exercises.")[0]
    + """
[exercises.sum]
directory = "sum"
program = "cudaSum"
files = ["sum/sum.cu"]
headers = ["sum/sum.h"]
correctness = 4
groups = { small = 1, large = 3 }
speed = 6
rows = { 1M = "-n 1M", 2M = "-n 2M" }
"""
)

STUB = '#include "sum.h"\nint sum(int n)\n{\n    // TODO(1): Add them up.\n    return 0;\n}\n'
ATTEMPT = STUB.replace("return 0", "return n")

# Nearly all submissions differ only in their comments, and gcc would be half of their tests' time.
# So one that has no line but these gets an empty object. Any other is really compiled.
_SOUND_LINES = r"""
 *//.*
#include "(\.\./sum/)?sum\.h"
int sum\(int n\)
[{}]
    return n;
int (mean|peak)\(int n\) \{ return sum\(n\) / n; \}
"""
_COMPILE = """
compile = mkdir -p $(@D) && if grep -aqvxEf ../common/sound_lines $<; \\
    then gcc -I$(2) -MD -x c -c $< -o $(1).o; \\
    else echo '!<arch>' >$(1).o && echo '$(1).o: $<' >$(1).d; fi
"""

_MAKEFILE = """
include ../common/compile.mk
JUDGES := $(addprefix $(BUILD)/,sum/suite sum/stopwatch common/lab_device common/copy_ceiling)
judges: $(JUDGES)
$(JUDGES):
\tinstall -D ../common/judge.py $@
all drivers: $(OBJ)/sum/cudaSum
$(OBJ)/sum/cudaSum: $(SUBMISSION)/sum/sum$(SUFFIX).cu
\t$(call compile,$(@D)/sum,$(CURDIR)) && cp $< $@
\tcp $< $@.debug
"""

# A second exercise, which calls the first.
_MEAN_RUBRIC = """
[exercises.mean]
directory = "mean"
program = "cudaMean"
files = ["mean/mean.cu"]
uses = ["sum"]
correctness = 2
groups = { small = 1, large = 1 }
"""
MEAN = '#include "../sum/sum.h"\nint mean(int n) { return sum(n) / n; }\n'

_MEAN_MAKEFILE = """
include ../common/compile.mk
judges: $(BUILD)/mean/suite
$(BUILD)/mean/suite:
\tinstall -D ../common/judge.py $@
drivers: $(OBJ)/mean/mean.o $(OBJ)/sum/sum.o
\tcat $(SUBMISSION)/mean/mean.cu $(SUBMISSION)/sum/sum.cu >$(OBJ)/mean/cudaMean
$(OBJ)/%.debug.o: $(OBJ)/%.o
\tcp $< $@
$(OBJ)/%.o: $(SUBMISSION)/%.cu
\t$(call compile,$(@:.o=),../$(*D))
"""

_PROBE = "printf '%s\\n' NVCC=$1/cuda/nvcc CUDA_INCLUDE=$1/cuda CUDA_LIB=$1/cuda CRITERION=/usr"

_SANITIZER = """#!/bin/sh
tool=$2
while [ "$1" != --log-file ]; do shift; done
cat "${0%/*}/$tool.log" >"$2" 2>/dev/null || echo '========= ERROR SUMMARY: 0 errors' >"$2"
"""


def rubric_of(text=RUBRIC):
    return parse_rubric(tomllib.loads(text), "rubric.toml")


def write_tree(tree, files):
    for name, text in files.items():
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        (tree / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tree


def make_workbook(root):
    judge = Path(__file__).with_name("fake_judge.py").read_text()
    files = {
        "grader/rubric.toml": RUBRIC,
        "common/judge.py": f"#!{sys.executable} -IS\n{judge}",
        "common/setup/probe.sh": _PROBE,
        "common/compile.mk": _COMPILE,
        "common/sound_lines": _SOUND_LINES,
        "cuda/libcudart_static.a": "!<arch>\n",
        "cuda/compute-sanitizer": _SANITIZER,
        ".build/emu/libemu.a": "!<arch>\n",
        "sum/Makefile": _MAKEFILE,
        "sum/sum.h": "int sum(int n);\n",
        "sum/sum.cu": STUB,
        "solutions/sum/sum.cu": ATTEMPT,
        "scenario.json": json.dumps({"gpu": False}),
    }
    write_tree(root, files)
    (root / "cuda/compute-sanitizer").chmod(0o755)


def add_mean(root):
    files = {
        "grader/rubric.toml": RUBRIC + _MEAN_RUBRIC,
        "mean/Makefile": _MEAN_MAKEFILE,
        "mean/mean.cu": "",
        "solutions/mean/mean.cu": MEAN,
    }
    write_tree(root, files)
