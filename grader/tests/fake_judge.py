"""Stands in for each of the judges, by the name under which it is installed.

It acts out the workbook's scenario.json, and adds each call to calls.jsonl beside it. The tests
start it thousands of times, so it imports little.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SIGKILL = 9
START = time.monotonic()
SCENARIO = json.loads((ROOT / "scenario.json").read_text())


def note_call(**what):
    settings = {name: value for name, value in os.environ.items() if name.startswith("LAB_")}
    with (ROOT / "calls.jsonl").open("a") as calls:
        print(json.dumps(what | settings), file=calls)


def is_first_time():
    try:
        (ROOT / "has-happened").mkdir()
    except FileExistsError:
        return False
    return True


def flaws_of(driver, group):
    """A fake driver is its sources' text. `// FAILS group file` there is a wrong answer, and
    `// REFUSED group file` is too much work on the host if a caller says `// OFTEN`."""
    files = re.findall(rf"// FAILS {group} (\S+)", driver.read_text(errors="replace"))
    if files:
        Path(os.environ["LAB_ARTIFACTS"], f"{group}.png").write_text("a picture")
    words = {"kind": "wrong-answer", "line": 2, "message": "it is wrong", "detail": "its code"}
    text = driver.read_text(errors="replace")
    refused = re.findall(rf"// REFUSED {group} (\S+)", text) if "// OFTEN" in text else []
    return [words | {"file": file} for file in files] + [
        words | {"file": file, "kind": "not-allowed"} for file in refused
    ]


def lab_device():
    asked = os.environ["LAB_DEVICE"]
    if asked == "gpu" and not SCENARIO["gpu"]:
        sys.exit("no CUDA device")
    kind = "gpu" if SCENARIO["gpu"] and asked != "emu" else "emu"
    compute = SCENARIO.get("compute", "9.0")
    card = {"name": f"Fake {kind}", "uuid": SCENARIO.get("card", "fake"), "memory_bytes": 0}
    print(json.dumps({"device": kind, "peak_gb_per_s": 1.0, "compute": compute} | card))


def suite():
    if "--list" in sys.argv:
        print("sum: 2 tests\n|-- small\n`-- large")
        return
    group, device = sys.argv[-1].split("/")[1], os.environ["LAB_DEVICE"]
    student = re.search(r"// Student (\w+)", Path(os.environ["LAB_DRIVER"]).read_text())
    note_call(group=group, student=student and student[1])
    act = SCENARIO.get(device + "_groups", {}).get(group, {})
    if os.environ["LAB_DRIVER"].endswith(".debug"):
        act = SCENARIO.get("unoptimised", act)
    elif "LAB_SKIP_LARGE" in os.environ:
        act = SCENARIO.get("without large cases", act)
    if flaws := flaws_of(Path(os.environ["LAB_DRIVER"]), group):
        act = {"answers_right": False, "findings": flaws}
    if act == "killed" or (act == "killed once" and is_first_time()):
        os.kill(os.getpid(), SIGKILL)
    if act in ("sleep", "hoard"):
        _hoard = b"x" * (128 << 20 if act == "hoard" else 0)
        time.sleep(60)
    while act == "wait" and student[1] == "late" and not (ROOT / "go").exists():
        if time.monotonic() > START + 60:
            sys.exit("nobody said go")
        time.sleep(0.05)
    if act == "silent":
        print(json.dumps({"group": group, "answers_right": True, "findings": []}))
        return
    if "LAB_LAUNCHER" in os.environ:
        command = [*os.environ["LAB_LAUNCHER"].split(), os.environ["LAB_DRIVER"]]
        assert os.spawnvp(os.P_WAIT, command[0], command) == 0
    line = {"group": group, "answers_right": True, "gpu_right": device == "gpu", "cases": 3}
    line |= act if isinstance(act, dict) else {}
    Path(os.environ["LAB_REPORT"]).write_text(json.dumps(line) + "\n")


def stopwatch():
    rounds, rows = int(sys.argv[2]), sys.argv[sys.argv.index("--") + 1 :]
    owners = [Path(word).parents[1].name for word in sys.argv if word.endswith("/cudaSum")]
    note_call(rows=rows, rounds=rounds, owners=owners)
    is_first = "held" in SCENARIO and is_first_time()
    for flags in rows:
        student, reference = SCENARIO.get("times", {}).get(flags, [1.0, 1.0])
        acts = {"student": student, "tuned": SCENARIO.get("tuned")}
        sides = [
            {"status": "ok", "ms": [act] * rounds} if isinstance(act, float) else {"status": act}
            for act in (acts.get(owner, reference) for owner in owners)
        ]
        held = SCENARIO.get("held", {}) if "always held" in SCENARIO or is_first else {}
        for side, owner in zip(sides, owners, strict=True):
            side["held_ms"] = [held.get(owner, 0.0)] * len(side.get("ms", ()))
            side["ms"] = [ms + held.get(owner, 0.0) for ms in side.get("ms", ())]
        print(json.dumps({"case": flags, "bytes": 8, "sides": sides}))


def copy_ceiling():
    for size in sys.argv[3:]:
        print(json.dumps({"bytes": int(size), "ms": [0.05]}))


globals()[Path(__file__).name]()
