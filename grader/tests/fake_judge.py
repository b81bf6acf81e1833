"""Stands in for each of the judges, by the name under which it is installed.

It acts out the workbook's scenario.json, and adds each call to calls.jsonl beside it.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

NAMES = ("lab_device", "suite", "stopwatch", "copy_ceiling")
ACTS_OF_A_PROCESS = ("killed", "killed once", "sleep", "hoard", "wait", "silent")
SIGKILL = 9


class Judge:
    """One run of a judge. It needs no process of its own, unless `needs_process` says so."""

    def __init__(self, words, environment, say):
        self.words, self.environment, self.say = words, environment, say
        self.root = Path(words[0]).resolve().parents[2]
        self.scenario = json.loads((self.root / "scenario.json").read_text())

    @property
    def needs_process(self):
        acts = (self.scenario.get(f"{device}_groups", {}).values() for device in ("emu", "gpu"))
        is_asked = any(act in ACTS_OF_A_PROCESS for some in acts for act in some)
        return is_asked or "LAB_LAUNCHER" in self.environment

    def run(self):
        """Returns the exit status."""
        return getattr(self, Path(self.words[0]).name)() or 0

    def note_call(self, **what):
        settings = {key: text for key, text in self.environment.items() if key.startswith("LAB_")}
        with (self.root / "calls.jsonl").open("a") as calls:
            calls.write(json.dumps(what | settings) + "\n")

    def is_first_time(self):
        try:
            (self.root / "has-happened").mkdir()
        except FileExistsError:
            return False
        return True

    def flaws_of(self, driver, group):
        """A fake driver is its sources' text. `// FAILS group file` there is a wrong answer, and
        `// REFUSED group file` is too much work on the host if a caller says `// OFTEN`."""
        text = driver.read_text(errors="replace")
        files = re.findall(rf"// FAILS {group} (\S+)", text)
        if files:
            Path(self.environment["LAB_ARTIFACTS"], f"{group}.png").write_text("a picture")
        words = {"kind": "wrong-answer", "line": 2, "message": "it is wrong", "detail": "its code"}
        refused = re.findall(rf"// REFUSED {group} (\S+)", text) if "// OFTEN" in text else []
        return [words | {"file": file} for file in files] + [
            words | {"file": file, "kind": "not-allowed"} for file in refused
        ]

    def lab_device(self):
        scenario, asked = self.scenario, self.environment["LAB_DEVICE"]
        if asked == "gpu" and not scenario["gpu"]:
            self.say("no CUDA device")
            return 1
        kind = "gpu" if scenario["gpu"] and asked != "emu" else "emu"
        compute = scenario.get("compute", "9.0")
        card = {"name": f"Fake {kind}", "uuid": scenario.get("card", "fake"), "memory_bytes": 0}
        self.say(json.dumps({"device": kind, "peak_gb_per_s": 1.0, "compute": compute} | card))
        return 0

    def act_for(self, driver, device, group):
        if flaws := self.flaws_of(driver, group):
            return {"answers_right": False, "findings": flaws}
        act = self.scenario.get(device + "_groups", {}).get(group, {})
        if driver.suffix == ".debug":
            return self.scenario.get("unoptimised", act)
        if "LAB_SKIP_LARGE" in self.environment:
            return self.scenario.get("without large cases", act)
        return act

    def misbehave(self, act, student):
        if act == "killed" or (act == "killed once" and self.is_first_time()):
            os.kill(os.getpid(), SIGKILL)
        if act in ("sleep", "hoard"):
            _hoard = b"x" * (128 << 20 if act == "hoard" else 0)
            time.sleep(60)
        start = time.monotonic()
        while act == "wait" and student == "late" and not (self.root / "go").exists():
            if time.monotonic() > start + 60:
                sys.exit("nobody said go")
            time.sleep(0.05)

    def suite(self):
        if "--list" in self.words:
            self.say("sum: 2 tests\n|-- small\n`-- large")
            return
        group, device = self.words[-1].split("/")[1], self.environment["LAB_DEVICE"]
        driver = Path(self.environment["LAB_DRIVER"])
        named = re.search(r"// Student (\w+)", driver.read_text())
        self.note_call(group=group, student=named and named[1])
        act = self.act_for(driver, device, group)
        self.misbehave(act, named and named[1])
        if act == "silent":
            self.say(json.dumps({"group": group, "answers_right": True, "findings": []}))
            return
        if "LAB_LAUNCHER" in self.environment:
            command = [*self.environment["LAB_LAUNCHER"].split(), driver]
            assert os.spawnvp(os.P_WAIT, command[0], command) == 0
        line = {"group": group, "answers_right": True, "gpu_right": device == "gpu", "cases": 3}
        line |= act if isinstance(act, dict) else {}
        Path(self.environment["LAB_REPORT"]).write_text(json.dumps(line) + "\n")

    def stopwatch(self):
        words, scenario = self.words, self.scenario
        rounds, rows = int(words[2]), words[words.index("--") + 1 :]
        owners = [Path(word).parents[1].name for word in words if word.endswith("/cudaSum")]
        self.note_call(rows=rows, rounds=rounds, owners=owners)
        is_first = "held" in scenario and self.is_first_time()
        for flags in rows:
            student, reference = scenario.get("times", {}).get(flags, [1.0, 1.0])
            acts = {"student": student, "tuned": scenario.get("tuned")}
            sides = [
                {"status": "ok", "ms": [act] * rounds}
                if isinstance(act, float)
                else {"status": act}
                for act in (acts.get(owner, reference) for owner in owners)
            ]
            held = scenario.get("held", {}) if "always held" in scenario or is_first else {}
            for side, owner in zip(sides, owners, strict=True):
                side["held_ms"] = [held.get(owner, 0.0)] * len(side.get("ms", ()))
                side["ms"] = [ms + held.get(owner, 0.0) for ms in side.get("ms", ())]
            self.say(json.dumps({"case": flags, "bytes": 8, "sides": sides}))

    def copy_ceiling(self):
        for size in self.words[3:]:
            self.say(json.dumps({"bytes": int(size), "ms": [0.05]}))


if __name__ == "__main__":
    sys.exit(Judge(sys.argv, os.environ, print).run())
