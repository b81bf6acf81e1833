"""make status, hint, watch, report and submit, over a fake workbook and results written for it."""

import io
import json
import os
import re
import subprocess
import sys
import time
import zipfile
from html.parser import HTMLParser

import pytest
from fake_workbook import ATTEMPT, ROOT, RUBRIC, STUB, make_workbook, write_tree

from workbook.build.sources import open_todos, read_sources, record_stubs
from workbook.findings import Finding
from workbook.layout import open_workbook
from workbook.report.results import Conditions, Report, write_report
from workbook.report.terminal import Terminal
from workbook.score.evidence import Device, Evidence, GroupRun, Timing
from workbook.score.scoring import score
from workbook.tutor import cli
from workbook.tutor.given import changed_given, record_given
from workbook.tutor.hand_in import pack
from workbook.tutor.ladders import OCCASIONS, load_ladders
from workbook.tutor.standing import standing_of
from workbook.tutor.status import print_status
from workbook.tutor.watch import Watcher

DONE = ATTEMPT.replace("    // TODO(1): Add them up.\n", "")
RACE = Finding("race", "two threads meet", "sum/sum.cu", 4)
WRONG = Finding("wrong-answer", "3 is not 4", "sum/sum.cu", 2)
LAB = """
[exercises.mean]
directory = "mean"
program = "cudaMean"
files = ["mean/mean.cu"]
uses = ["sum"]
section = "labs"
correctness = 1
groups = { small = 1 }
"""
HINTS = """ladder = [
    { when = ["todo"], todo = "2", groups = ["large"], hints = ["second part"] },
    { when = ["todo"], todo = "1", hints = ["begin"] },
    { when = ["race"], hints = ["own race"] },
    { when = ["wrong-answer"], hints = ["any group"] },
    { when = ["wrong-answer"], groups = ["large"], hints = ["large group"] },
    { when = ["wrong-answer"], says = ["off by one"], hints = ["named pattern"] },
    { when = ["slow"], says = ["2M"], hints = ["slow row"] },
]"""
GENERAL = 'ladder = [{ when = ["race"], hints = ["any race"] }]'


class Desk:
    def __init__(self, root, capsys):
        make_workbook(root)
        files = {"grader/rubric.toml": RUBRIC + LAB, "grader/hints.toml": GENERAL}
        write_tree(root, files | {"mean/mean.cu": STUB, "sum/hints.toml": HINTS})
        self.root, self.capsys, self.workbook = root, capsys, open_workbook(root)
        self.sum, self.mean = self.workbook.rubric.exercises.values()
        record_stubs(root, [self.sum, self.mean])

    def edit(self, text):
        write_tree(self.root, {"sum/sum.cu": text})

    def save(self, text=DONE, small=(), large=(), times_ms=()):
        """As if `text` had been checked, or graded on a card if there are times."""
        self.edit(text)
        evidence = Evidence(read_sources(self.root, self.sum, 10_000).digest())
        for name, findings in (("small", small), ("large", large)):
            evidence.groups[name] = GroupRun(not findings, tuple(findings))
        rows = zip(self.sum.rows.values(), times_ms, strict=False)
        evidence.timings = [Timing(flags, "ok", (ms,), (1.0,)) for flags, ms in rows]
        device = Device("gpu" if times_ms else "emu", "Fake")
        conditions = Conditions("2030-01-02T03:04:05+00:00", "", 1, "13.0", False)
        report = Report(
            device, conditions, self.workbook.rubric, [score(evidence, self.sum, device)]
        )
        name = "sum.graded.json" if times_ms else "sum.json"
        write_report(report, self.workbook.build / "results" / name)

    def run(self, *words):
        assert cli.main(self.root, words) == 0
        return self.capsys.readouterr().out

    def hints(self, *words):
        return re.findall(r"^Hint \d of \d: (.*)", self.run("hint", *words), re.MULTILINE)

    def submit(self):
        return "\n".join(pack(self.workbook, self.root / "submission.zip")[1])

    def page(self):
        self.run("report")
        return (self.workbook.build / "report.html").read_text()


@pytest.fixture
def desk(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("BUILD", raising=False)
    monkeypatch.setenv("LAB_DEVICE", "emu")
    monkeypatch.chdir(tmp_path)
    return Desk(tmp_path, capsys)


def test_status_follows_an_exercise_from_stub_to_pass(desk):
    assert "Next: read handouts/sum.md, edit sum/sum.cu, and run" in desk.run("status")
    desk.edit(ATTEMPT)
    assert re.search(r"sum +untested +- +never checked; 1 TODO open", desk.run("status"))
    desk.save(large=[RACE])
    assert re.search(r"sum +fail +1 / 4 +1 of 2 groups pass \(race\)", desk.run("status"))
    desk.save()
    out = desk.run("status")
    assert re.search(r"sum +pass +4 / 4 +correct; speed pending", out)
    assert "handouts/writeup.md" in out and "handouts/mean.md" in out


def test_a_result_of_other_code_is_stale_and_shows_no_points(desk, monkeypatch):
    desk.save()
    desk.edit(DONE + "int more;\n")
    assert re.search(r"sum +stale +- +edited since", desk.run("status"))
    monkeypatch.chdir("sum")
    assert "Next: run `make check`" in desk.run("status")


def test_a_result_is_stale_once_a_header_or_a_test_changes(desk):
    desk.save()
    later = time.time() + 3600
    os.utime(desk.root / "sum/sum.h", (later, later))
    assert re.search(r"sum +pass", desk.run("status"))
    os.utime(desk.workbook.build / "results/sum.json", (1, 1))
    assert re.search(r"sum +stale +- +headers or tests changed", desk.run("status"))


def test_a_missing_file_is_to_be_restored_and_not_edited(desk):
    (desk.root / "sum/sum.cu").rename(desk.root / "sum/Sum.cu")
    for words in (["status"], ["hint"], ["hint", "--only", "mean"]):
        assert "`git restore sum/sum.cu`" in desk.run(*words)


@pytest.mark.parametrize("original", ["release", "commit"])
def test_a_change_to_given_code_is_told_by_check_and_by_submit(desk, original):
    if original == "release":
        record_given(desk.root, [desk.sum])
        write_tree(desk.root, {"sum/sum.h": "int sum(int n);\r\n"})
    else:
        script = "git init -q && git add sum && git -c user.name=a -c user.email=a@b commit -qm."
        subprocess.run(script, shell=True, check=True)
    desk.edit(DONE)
    assert changed_given(desk.workbook, [desk.sum]) == []
    write_tree(desk.root, {"sum/sum.h": "int sum(int n);\n#define MINE 1\n"})
    assert "sum/sum.h has been changed, but is not handed in" in desk.submit()
    command = [sys.executable, ROOT / "grader/run_all.py", "--workbook=.", "--check", "--only=sum"]
    checked = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "sum/sum.h:1: warning: this file has been changed" in checked.stdout


def test_submit_warns_of_code_that_failed_or_was_not_checked(desk):
    desk.save(large=[RACE])
    assert "sum did not pass its last check: 1 of 2 groups pass (race)" in desk.submit()
    desk.edit(DONE + "int more;\n")
    assert "sum may not pass: edited since its last check" in desk.submit()
    desk.save()
    assert "sum" not in desk.submit()


def test_submit_leaves_no_answers_behind_in_silence(desk):
    template = "# Write-up\n\n### 1\n\n_Your answer._\n"
    write_tree(desk.root, {"handouts/writeup.md": template, "writeup.pdf": "%PDF"})
    assert "writeup" not in desk.submit()
    write_tree(desk.root, {"handouts/writeup.md": template.replace("_Your answer._", "Mine.")})
    desk.submit()
    with zipfile.ZipFile(desk.root / "submission.zip") as submission:
        assert b"Mine." in submission.read("writeup.md")
    write_tree(desk.root, {"writeup.md": ""})
    assert "writeup.md is empty\nthe answers in handouts/writeup.md are left out" in desk.submit()


def test_a_damaged_result_counts_as_none(desk):
    desk.save()
    (desk.workbook.build / "results/sum.json").write_text('{"format": 1, "exer')
    assert "never checked" in desk.run("status")


def test_times_outlast_a_passing_check_but_not_an_edit(desk):
    desk.save(times_ms=(1.0, 100.0))
    desk.save()
    assert "too slow in 1 of 2 timed rows" in desk.run("status")
    assert desk.hints() == ["slow row"]
    desk.save(DONE + "int more;\n")
    assert "speed pending" in desk.run("status")


@pytest.mark.parametrize(
    ("screen", "no_color", "colored"), [(True, "", True), (True, "1", False), (False, "", False)]
)
def test_colour_only_where_it_is_welcome(desk, monkeypatch, screen, no_color, colored):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    stream = type("Stream", (io.StringIO,), {"isatty": lambda _: screen})()
    print_status(desk.workbook, [standing_of(desk.workbook, desk.sum)], Terminal(stream))
    assert ("\033[" in stream.getvalue()) == colored


def test_a_status_counts_its_seconds_until_the_next_line(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr("workbook.report.terminal.TICK_SECONDS", 0.001)
    stream = type("Stream", (io.StringIO,), {"isatty": lambda _: True})()
    terminal, deadline = Terminal(stream), time.monotonic() + 60
    terminal.show_status("compiling")
    terminal.show_status("testing")
    while stream.getvalue().count("testing... (") < 3:
        assert time.monotonic() < deadline
        time.sleep(0.001)
    terminal.print("done")
    time.sleep(0.05)

    later = stream.getvalue().partition("testing...")[2]
    assert re.fullmatch(r"(\r\033\[Ktesting\.\.\. \(\d+ s\))+\r\033\[Kdone\n", later)


def test_hints_come_one_at_a_time_and_start_again_with_a_new_failure(desk):
    desk.save(small=[WRONG, RACE])
    assert desk.hints() == ["any race"]
    desk.save("\n" + DONE, small=[Finding("race", "two others meet", "sum/sum.cu", 5)])
    assert desk.hints() == desk.hints() == ["any race", "own race"]
    desk.save(small=[WRONG])
    assert desk.hints() == ["any group"]
    desk.save(small=[RACE])
    assert desk.hints() == ["any race"]


@pytest.mark.parametrize(
    ("text", "failures", "hint"),
    [
        (DONE, {"large": [WRONG]}, "large group"),
        (DONE, {"large": [Finding("wrong-answer", "no", fix="off by one")]}, "named pattern"),
        (ATTEMPT, {"small": [WRONG]}, "begin"),
        (ATTEMPT, {"small": [WRONG, RACE]}, "any race"),
        (ATTEMPT.replace("(1)", "(2)"), {"small": [WRONG], "large": [WRONG]}, "any group"),
        (ATTEMPT.replace("(1)", "(2)"), {"large": [WRONG]}, "second part"),
    ],
)
def test_the_hint_fits_the_failure(desk, text, failures, hint):
    desk.save(text, **failures)
    assert desk.hints() == [hint]


def test_a_stub_gets_its_first_hint_with_no_check_and_its_caller_is_sent_to_it(desk):
    assert desk.hints() == ["begin"]
    assert "calls sum/sum.cu, which is a stub" in desk.run("hint", "--only", "mean")
    assert not (desk.root / "calls.jsonl").exists()


def test_hint_checks_edited_code_first(desk):
    desk.save(small=[WRONG])
    desk.edit(DONE + "int more;\n")
    finding = {"kind": "race", "message": "two threads meet", "file": "sum/sum.cu", "line": 4}
    scenario = {"gpu": False, "emu_groups": {"small": {"findings": [finding]}}}
    write_tree(desk.root, {"scenario.json": json.dumps(scenario)})
    assert desk.hints() == ["any race"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("[[ladder", "is not valid TOML"),
        ('ladder = [{ when = ["rase"], hints = ["x"] }]', "did you mean race?"),
        ('ladder = [{ when = ["race"], hints = [] }]', "ladder[0].hints must list"),
    ],
)
def test_bad_hints_are_refused_by_name(desk, text, complaint):
    write_tree(desk.root, {"sum/hints.toml": text})
    assert cli.main(desk.root, ["hint"]) == 2
    assert complaint in desk.capsys.readouterr().err


def test_watch_sees_a_save_by_renaming_once_and_a_touch_never(desk):
    source, seen = desk.root / "sum/sum.cu", []
    steps = [
        lambda: os.utime(source),
        lambda: source.rename(source.with_suffix(".old")),
        lambda: None,
        lambda: source.write_text(DONE[:9]),
        lambda: source.write_text(DONE),
        *[lambda: None] * 4,
    ]
    with pytest.raises(IndexError, match="pop from empty list"):
        for exercise in Watcher(desk.workbook, [desk.sum, desk.mean]).changes(
            lambda _: steps.pop(0)()
        ):
            seen.append((exercise.name, source.read_text()))
    assert seen == [("sum", DONE)]


def test_watch_keeps_a_save_made_during_a_check(desk):
    polls = iter(range(9))
    changes = Watcher(desk.workbook, [desk.mean]).changes(lambda _: next(polls))
    for text in (ATTEMPT, DONE):
        desk.edit(text)
        assert next(changes) == desk.mean


def test_the_report_stands_alone_and_keeps_text_as_text(desk):
    pictures = desk.workbook.build / "pictures/student"
    roles = ("expected", "actual", "difference")
    write_tree(pictures, {f"{role}.ppm": b"P6\n1 1\n255\n\1\2\3" for role in roles})
    detail = "".join(f"{role:<10} {pictures}/{role}.ppm\n" for role in roles)
    finding = Finding("wrong-answer", "<script>1</script>", "sum/sum.cu", 5, detail=detail)
    desk.save(ATTEMPT.replace("return n", "return n<u>2").replace("them", "<u>"), small=[finding])
    page, tags = desk.page(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    assert not {"script", "u", "link"} & {tag for tag, _ in tags}
    assert [a["src"][:15] for _, a in tags if "src" in a] == ["data:image/png;"] * 3
    assert "return n&lt;u&gt;2" in page and "3 / 4" in page


def test_the_report_shows_only_costs_of_the_present_code(desk):
    desk.save()
    line = {"file": "", "line": 0, "toolkit": False, "counts": {"warp_instructions": 4321}}
    kernel = {"name": "add", "launches": 1, "blocks": 1, "threads": 1, "lines": [line]}
    counts = desk.workbook.build / "student/sum/profile.json"
    write_tree(counts.parent, {counts.name: json.dumps({"format": 1, "kernels": [kernel]})})
    assert "4,321" in desk.page()
    os.utime(counts, (1, 1))
    assert "No costs were counted" in desk.page()


def test_the_real_hints_cover_every_kind_and_todo():
    general = load_ladders(ROOT / "grader")
    assert {occasion for ladder in general for occasion in ladder.when} == set(OCCASIONS)
    for exercise in open_workbook(ROOT).rubric.exercises.values():
        ladders = load_ladders(ROOT / exercise.directory)
        todos = open_todos((ROOT / exercise.files[0]).read_text())
        labels = {re.search(r"\((\w+)\)", text)[1] for _, text in todos}
        assert {ladder.todo for ladder in ladders if ladder.todo} == labels, exercise.name
        assert {group for ladder in ladders for group in ladder.groups} <= set(exercise.groups)


def test_the_real_hints_listen_for_phrases_that_are_said():
    def words_under(directory):
        code = "".join(path.read_text() for path in directory.rglob("*.c"))
        return re.sub(r'"\s+"', "", code)

    of_checks = words_under(ROOT / "common/emu/checks") + " of 'image'"
    of_checks += words_under(ROOT / "common/harness/kit")
    of_checks += (ROOT / "render/block_scan.cuh").read_text()
    for exercise in open_workbook(ROOT).rubric.exercises.values():
        said = words_under(ROOT / exercise.directory) + of_checks + " ".join(exercise.rows)
        ladders = load_ladders(ROOT / exercise.directory)
        assert not [words for ladder in ladders for words in ladder.says if words not in said]
    said, ladders = words_under(ROOT / "common"), load_ladders(ROOT / "grader")
    assert not [words for ladder in ladders for words in ladder.says if words not in said]
