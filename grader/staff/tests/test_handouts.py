"""The manual matches the product: its links, commands, points and examples."""

import functools
import re
import subprocess
import sys

import pytest
from release.answers import Answers
from solution_files import ROOT

from workbook.layout import open_workbook
from workbook.rubric import KINDS

WORKBOOK = open_workbook(ROOT)
EXERCISES = list(WORKBOOK.rubric.exercises.values())
HANDOUTS = ROOT / "handouts"
PAGES = sorted([ROOT / "README.md", *HANDOUTS.rglob("*.md"), *(ROOT / "solutions").rglob("*.md")])
SCRIPTS = {path.name: path for path in [ROOT / "common/emurun", *ROOT.glob("grader/*.py")]}

FENCED = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
FLAG = re.compile(r"(?<![\w-])(--[a-zA-Z][\w-]*|-[a-zA-Z])")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
each_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise.name)


def prose(page):
    return FENCED.sub("", page.read_text())


def section(page, title):
    match = re.search(rf"^(#+) {title}\n(.*?)(?=^(?!\1#)#+ |\Z)", page.read_text(), re.M | re.S)
    assert match, f"{page.name} has no section {title}"
    return match[2]


def handout(exercise):
    return HANDOUTS / f"{exercise.name}.md"


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def commands(page):
    """As lists of words: from code spans, shell blocks, and what follows a prompt."""
    lines = spans(page)
    for language, block in FENCED.findall(page.read_text()):
        prompt = "" if language == "sh" else r"\$ "
        lines += re.findall(rf"^ *{prompt}(.*)", block.replace("\\\n", ""), re.MULTILINE)
    for line in lines:
        for command in re.split(r"&&|;| \| ", re.sub(r'"[^"]*"|(^|\s)#.*', "", line)):
            if words := re.sub(r"^\s*(?:\w+=\S*\s+)*", "", command).split():
                yield words


@functools.cache
def targets_of(makefile):
    """Those of an exercise's rules count at the top too, since pages show both alike."""
    paths = [ROOT / makefile]
    if makefile == "Makefile":
        paths += [*ROOT.glob("common/make/*.mk"), ROOT / "grader/staff/staff.mk"]
        paths.append(ROOT / "common/emu/predict/calibrate.mk")
    text = "".join(path.read_text() for path in paths)
    if makefile != "Makefile" and "exercise.mk" in text:
        text += (ROOT / "common/make/exercise.mk").read_text()
    rules = re.findall(r"^([a-z][\w. -]*):(?!=)", text, re.MULTILINE)
    return {*" ".join(rules).split(), *(e.name for e in EXERCISES if makefile == "Makefile")}


@functools.cache
def script_flags(name):
    ran = subprocess.run([sys.executable, SCRIPTS[name], "--help"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return set(FLAG.findall(ran.stdout))


def driver_flags(exercise):
    """From its table of options, which spares building it."""
    tables = [*(ROOT / exercise.directory).glob("*.c"), ROOT / "common/harness/kit/options.c"]
    text = "".join(path.read_text() for path in tables)
    names, letters = re.findall(r'\.name = "(.*?)"', text), re.findall(r"\.letter = '(.)'", text)
    short_forms = re.findall(r"""_OPTION\("(.*?)", '(.)'""", text)
    short_forms += [("arraysize", "n")] * ("LAB_ARRAYSIZE_OPTION" in text)
    short_forms += [("input", "i")] * ("LAB_INPUT_OPTION" in text)
    names += [name for name, _ in short_forms]
    letters += [letter for _, letter in short_forms]
    return {*(f"--{name}" for name in names), *(f"-{letter}" for letter in letters)}


def flags_of(program):
    """None for a program that is not the workbook's."""
    name = program.split("/")[-1]
    if name in SCRIPTS:
        return script_flags(name)
    for exercise in EXERCISES:
        if re.fullmatch(rf"{exercise.program}(_ref|_tuned|_debug)?", name):
            return driver_flags(exercise)
    return None


@each_page
def test_links_and_anchors_resolve(page):
    broken = []
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page))):
        name, _, anchor = target.partition("#")
        path = page.parent / name if name else page
        if "://" not in target and not (path.exists() and (not anchor or anchor in anchors(path))):
            broken.append(target)
    assert not broken


@each_page
def test_make_targets_exist(page):
    unknown = []
    for words in commands(page):
        if words[0] == "make":
            line = " ".join(words[1:])
            place = re.search(r"-C (\S+)", line)
            makefile = f"{place[1]}/Makefile" if place and place[1].islower() else "Makefile"
            goals = re.sub(r"-[Cf] \S+", "", line).split()
            goals = [goal for goal in goals if re.fullmatch(r"[a-z][\w.-]*", goal)]
            unknown += [goal for goal in goals if goal not in targets_of(makefile)]
    assert not unknown


@each_page
def test_programs_and_their_flags_exist(page):
    unknown = []
    for program, *arguments in commands(page):
        known = flags_of(program)
        if known is not None:
            own = arguments[: arguments.index("--")] if "--" in arguments else arguments
            unknown += [f"{program} {f}" for f in FLAG.findall(" ".join(own)) if f not in known]
        elif re.fullmatch(r"\./cuda\w+|(\.\./)*(grader|common)/\w+\.py", program):
            unknown.append(program)
    assert not unknown


def test_every_figure_is_shown():
    shown = "".join(page.read_text() for page in PAGES)
    figures = [path for path in HANDOUTS.glob("figures/*") if path.suffix in (".svg", ".png")]
    assert not [path.name for path in figures if f"figures/{path.name})" not in shown]


def test_no_page_hint_or_example_repeats_a_solution():
    public = [ROOT / "README.md", *HANDOUTS.rglob("*.md"), *HANDOUTS.rglob("*.cu")]
    public += [ROOT / exercise.directory / "hints.toml" for exercise in EXERCISES]
    assert not Answers(WORKBOOK).found_in((str(path), path.read_bytes()) for path in public)


@each_exercise
def test_a_handout_has_the_outline(exercise):
    text = handout(exercise).read_text()
    parts = ["**Goal:**", "**Time:**", "(primer.md)", f"**Edit:** `{exercise.files[0]}`"]
    parts += ["## The problem", "## First run", "## Predict, measure, explain", "## Grading"]
    parts += ["## If you are stuck", "`make hint`"]
    assert not [part for part in parts if part not in text]


@each_exercise
def test_a_handouts_loose_flags_are_its_drivers(exercise):
    loose = [span for span in spans(handout(exercise)) if re.match(r"-(-\w|[a-zA-Z]\b)", span)]
    assert set(FLAG.findall(" ".join(loose))) <= driver_flags(exercise)


@each_exercise
def test_a_handouts_points_are_the_rubrics(exercise):
    grading = section(handout(exercise), "Grading")
    shown = dict(re.findall(r"^\| `(\w+)` \| ([\d.]+) \|", grading, re.MULTILINE))
    weights = WORKBOOK.rubric.document["exercises"][exercise.name]["groups"]
    assert {group: float(value) for group, value in shown.items()} == weights
    if "| group | points |" in grading:
        assert sum(weights.values()) == exercise.correctness
    text = " ".join(grading.split()).replace("Ten points", "10 points")
    for points in filter(None, (exercise.correctness, exercise.speed)):
        assert re.search(rf"(?<![\d.]){points:g} (points|for correctness|for speed)", text)
    if exercise.speed:
        rule = exercise.speed_rule
        assert f"F = {rule.slack:g} * reference + {rule.grace_ms:g} ms" in text
        assert f"{rule.zero_at:g} * F" in text
        assert re.search(rf" {exercise.speed / len(exercise.rows):g} (points|for) each", text)
        assert not [label for label in exercise.rows if not re.search(rf"\b{label}\b", text)]


@each_exercise
def test_every_question_has_a_model_answer(exercise):
    def numbers(text):
        return re.findall(r"^(\d)\. ", text, re.MULTILINE)

    questions = numbers(section(handout(exercise), "Predict, measure, explain"))
    assert numbers(section(ROOT / "solutions/writeup.md", exercise.name)) == questions != []


def test_the_writeup_and_its_marking_guide_agree_with_the_rubric():
    asked = re.findall(r"^### (.*) \((\d+) points?\)", prose(HANDOUTS / "writeup.md"), re.M)
    marked = re.findall(r"^\| (\d\. .*?) \| (\d+) \|", prose(ROOT / "solutions/writeup.md"), re.M)
    assert asked == marked
    assert sum(int(points) for _, points in asked) == WORKBOOK.rubric.writeup_points


@pytest.mark.parametrize("kind", [*KINDS, "unsupported", "machine"])
def test_every_kind_of_finding_has_an_example(kind):
    page = HANDOUTS / "debugging.md"
    assert kind in anchors(page)
    heading = r"\(\d+\): error: " if kind == "compile-error" else rf":\d+: error: {kind}: "
    assert re.search(r"\.cu" + heading, page.read_text())


def test_the_debugging_pages_example_prints_what_is_shown():
    """This one names the file's first kernel and its `main`, so any line that moves shows."""
    command = "../../common/emurun faults.cu -- out-of-bounds"
    ran = subprocess.run(
        command.split(), cwd=HANDOUTS / "examples", capture_output=True, text=True, timeout=300
    )
    findings = re.findall(r"^faults\.cu:.*\n", ran.stderr, re.MULTILINE)
    assert f"$ {command}\n{''.join(findings)}```" in (HANDOUTS / "debugging.md").read_text()
