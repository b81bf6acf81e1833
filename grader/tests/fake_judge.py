"""Stands in for each of the judges, by the name under which it is installed.

It acts out the workbook's `scenario`, and adds each call to calls.jsonl beside it. The tests start
it over a thousand times, and importing json, re and pathlib would take longer than all the rest.
"""

import marshal
import os
import sys
import time

ROOT = __file__.rsplit("/", 3)[0]
SIGKILL = 9
START = time.monotonic()
ESCAPES = {code: f"\\u{code:04x}" for code in [*range(32), *b'"\\']}


def read(path):
    with open(path, "rb") as file:
        return file.read()


def write(path, text, mode="w"):
    with open(path, mode) as file:
        file.write(text)


def as_json(value):
    if isinstance(value, dict):
        return "{" + ",".join(f"{as_json(key)}:{as_json(value[key])}" for key in value) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(as_json, value)) + "]"
    if isinstance(value, str):
        return f'"{value.translate(ESCAPES)}"'
    return "null" if value is None else str(value).lower()


SCENARIO = marshal.loads(read(f"{ROOT}/scenario"))


def words_after(mark):
    """In the driver, which is its sources' text."""
    text = read(os.environ["LAB_DRIVER"]).decode(errors="replace")
    return [[*rest.split(), ""][0] for rest in text.split(mark)[1:]]


def note_call(**what):
    settings = {name: value for name, value in os.environ.items() if name.startswith("LAB_")}
    write(f"{ROOT}/calls.jsonl", as_json(what | settings) + "\n", "a")


def is_first_time():
    try:
        os.mkdir(f"{ROOT}/has-happened")
    except FileExistsError:
        return False
    return True


def flaws_of(group):
    """`// FAILS group file` is a wrong answer, and `// REFUSED group file` is too much work on the
    host if a caller says `// OFTEN`."""
    files = words_after(f"// FAILS {group} ")
    if files:
        write(f"{os.environ['LAB_ARTIFACTS']}/{group}.png", "a picture")
    words = {"kind": "wrong-answer", "line": 2, "message": "it is wrong", "detail": "its code"}
    refused = words_after(f"// REFUSED {group} ") if words_after("// OFTEN") else []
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
    print(as_json({"device": kind, "peak_gb_per_s": 1.0, "compute": compute} | card))


def suite():
    if "--list" in sys.argv:
        print("sum: 2 tests\n|-- small\n`-- large")
        return
    group, device = sys.argv[-1].split("/")[1], os.environ["LAB_DEVICE"]
    student = next(iter(words_after("// Student ")), None)
    note_call(group=group, student=student)
    act = SCENARIO.get(device + "_groups", {}).get(group, {})
    if os.environ["LAB_DRIVER"].endswith(".debug"):
        act = SCENARIO.get("unoptimised", act)
    elif "LAB_SKIP_LARGE" in os.environ:
        act = SCENARIO.get("without large cases", act)
    if flaws := flaws_of(group):
        act = {"answers_right": False, "findings": flaws}
    if act == "killed" or (act == "killed once" and is_first_time()):
        os.kill(os.getpid(), SIGKILL)
    if act in ("sleep", "hoard"):
        _hoard = b"x" * (128 << 20 if act == "hoard" else 0)
        time.sleep(60)
    while act == "wait" and student == "late" and not os.path.exists(f"{ROOT}/go"):
        if time.monotonic() > START + 60:
            sys.exit("nobody said go")
        time.sleep(0.05)
    if act == "silent":
        print(as_json({"group": group, "answers_right": True, "findings": []}))
        return
    if "LAB_LAUNCHER" in os.environ:
        command = [*os.environ["LAB_LAUNCHER"].split(), os.environ["LAB_DRIVER"]]
        assert os.spawnvp(os.P_WAIT, command[0], command) == 0
    line = {"group": group, "answers_right": True, "gpu_right": device == "gpu", "cases": 3}
    line |= act if isinstance(act, dict) else {}
    write(os.environ["LAB_REPORT"], as_json(line) + "\n")


def stopwatch():
    rounds, rows = int(sys.argv[2]), sys.argv[sys.argv.index("--") + 1 :]
    owners = [word.split("/")[-3] for word in sys.argv if word.endswith("/cudaSum")]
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
        print(as_json({"case": flags, "bytes": 8, "sides": sides}))


def copy_ceiling():
    for size in sys.argv[3:]:
        print(as_json({"bytes": int(size), "ms": [0.05]}))


globals()[os.path.basename(__file__)]()
