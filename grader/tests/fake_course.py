"""Runs the command line over a fake workbook, and tells what its judges were asked."""

import csv
import json
import subprocess
import sys

from fake_workbook import ATTEMPT, ROOT, write_tree

from workbook import cli


class Course:
    def __init__(self, root, capsys):
        self.root, self._capsys = root, capsys

    def given(self, **scenario):
        (self.root / "scenario.json").write_text(json.dumps({"gpu": False} | scenario))

    def run(self, *flags):
        """Returns the exit status, and keeps both streams as `output`."""
        try:
            status = cli.main(["--sandbox", "off", *map(str, flags)], root=self.root)
        except SystemExit as refusal:
            status = refusal.code
        self.output = "".join(self._capsys.readouterr())
        return status

    def grade(self, *flags):
        assert self.run("--json", self.root / "out.json", *flags) == 0, self.output
        self.report = json.loads((self.root / "out.json").read_text())
        return self.report["exercises"]["sum"]

    def calls(self, key):
        path = self.root / "calls.jsonl"
        lines = path.read_text().splitlines() if path.exists() else []
        return [call for call in map(json.loads, lines) if key in call]

    def has_line(self, words):
        return words.split() in [line.split() for line in self.output.splitlines()]


def faulty(kind, right=True, **more):
    finding = {"kind": kind, "file": "sum.cu", "line": 5, "message": "it is bad"}
    return {"answers_right": right, "findings": [finding | more]}


class Class:
    """A folder of submissions beside the workbook, and the directory that it is graded into."""

    def __init__(self, course):
        self.course = course
        self.folder, self.out = course.root.parent / "download", course.root.parent / "the grades"
        self.flags = ["--class", self.folder, "--out", self.out]
        self._seen = 0

    def hand_in(self, **additions):
        for name, added in additions.items():
            write_tree(self.folder / name, {"sum/sum.cu": f"{ATTEMPT}// Student {name}\n{added}\n"})

    def grade(self, *flags):
        """Returns each student's points in the gradebook."""
        assert self.course.run(*self.flags, *flags) == 0, self.course.output
        return self.points()

    def points(self):
        with (self.out / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
            return {row["id"]: row["sum"] and float(row["sum"]) for row in csv.DictReader(file)}

    def record(self, name):
        return json.loads((self.out / "results" / name / "sum.json").read_text())

    def newly_checked(self):
        """A name for each time that a submission went to the emulator, since the last call."""
        calls = [call for call in self.course.calls("group") if call["group"] == "small"]
        names = [call["student"] or "" for call in calls if call["LAB_DEVICE"] == "emu"]
        new, self._seen = names[self._seen :], len(names)
        return sorted(new)

    def start(self, *flags, prefix=(), **options):
        """As a process of its own."""
        command = [*prefix, sys.executable, ROOT / "grader/run_all.py", *self.flags]
        command += ["--workbook", self.course.root, "--sandbox", "off", *flags]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
