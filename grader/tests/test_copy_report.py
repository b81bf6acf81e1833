"""The copy report, on the workbook's own solutions dressed up as a class's."""

import html
import random
import re
import subprocess
import sys

import pytest
from fake_course import Class
from fake_workbook import ATTEMPT, ROOT, write_tree

from workbook.course import copies, overlap
from workbook.course.copies import Work, copy_report

NAME = "scan/scan.cu"
STUB = (ROOT / NAME).read_text()
SCAN = (ROOT / "solutions" / NAME).read_text()
OTHER_DESIGNS = [path.read_text() for path in sorted(ROOT.glob("solutions/scan/correct/*.cu"))]


def work(label, text, fails=False, students=None):
    return Work(NAME, text, frozenset(students or [label]), label, fails)


def disguised(text):
    """With other names, no comments, and other spacing."""
    bare = re.sub(r"//.*", "", text).replace("    ", "\t").replace(")\n{", ") {")
    return "\n\n" + re.sub(r"\b(leaves|i|n|stride|result|input|tree)\b", r"my_\1_2", bare)


def made_up(seed, lines=30):
    """The stub with code that is nobody else's."""
    chance = random.Random(seed)
    terms = (f"a {chance.choice('+-*&|^')} {chance.randrange(9999)}" for _ in range(2 * lines))
    body = "".join(f"    a = ({one}) + f({next(terms)});\n" for one in terms)
    return f"{STUB}\nint own(int a)\n{{\n{body}    return a;\n}}\n"


@pytest.fixture
def report(tmp_path):
    return lambda *works: copy_report(works, ROOT, tmp_path / "cache")


def headings(page):
    found = re.findall(r"<(?:summary|li)>(<b>.*?)</(?:summary|li)>", page, re.DOTALL)
    return [" ".join(html.unescape(re.sub("<[^>]*>", "", one)).split()) for one in found]


def test_pairs_are_ranked_with_renaming_seen_through_and_other_designs_left_out(report):
    wrong = made_up(1)
    padded = disguised(SCAN).replace("cudaMemcpy(", "note(1); cudaMemcpy(") + made_up(2)
    works = [work("ann", SCAN), work("bo", disguised(SCAN)), work("cy", padded)]
    works += [work("di", wrong, fails=True), work("ed", wrong, fails=True)]
    works += [work(f"own{index}", text) for index, text in enumerate(OTHER_DESIGNS)]
    first, second, third, *rest = headings(report(*works))
    assert first == "100% di ↔ ed identical both fail"
    assert second == "100% ann ↔ bo same but for names, comments or spacing"
    assert re.fullmatch(r"(\d\d|100)% ann, bo ↔ cy", third)
    assert len(OTHER_DESIGNS) > 1
    assert rest == []


def test_the_stub_counts_for_nothing(report):
    works = [work(f"s{seed}", made_up(seed, lines=2)) for seed in range(4)]
    works += [work("idle", STUB), work("idle too", STUB), work("blank", ""), work("blank too", "")]
    assert "No two files are much alike" in report(*works)


def test_what_much_of_the_class_wrote_counts_for_nothing_but_a_ring_is_one_match(report):
    works = [work(f"s{seed}", SCAN + made_up(seed, lines=3)) for seed in range(12)]
    works += [work(f"ring{index:02}", made_up(99)) for index in range(30)]
    (only,) = headings(report(*works))
    assert only.count("ring") == 30


def test_a_renamed_copy_of_common_code_comes_last(report):
    works = [work(f"s{seed}", SCAN + made_up(seed, lines=3)) for seed in range(12)]
    works += [work("ann", SCAN), work("bo", disguised(SCAN))]
    works += [work("cy", made_up(50)), work("di", made_up(50).replace("return a", "return 1"))]
    first, last = headings(report(*works))
    assert re.fullmatch(r"9\d% cy ↔ di", first)
    assert last == "100% ann ↔ bo same but for names, comments or spacing common code"


def test_equal_files_are_caught_however_little_they_add(report):
    text = STUB + "int a;\n"
    assert headings(report(work("ann", text), work("bo", text))) == ["100% ann ↔ bo identical"]


def test_partners_are_not_paired_with_each_other(report):
    team = [work(label, SCAN + f"// {label}\n", students=["ann", "bo"]) for label in ("ann", "bo")]
    assert headings(report(*team)) == []
    assert len(headings(report(*team, work("cy", SCAN)))) == 1


def test_the_lines_in_common_are_marked_at_their_own_numbers(report):
    taken = made_up(1, lines=6).removeprefix(STUB)
    texts = {"ann": "\n\n\n" + made_up(2, lines=3) + taken, "bo": taken + made_up(3, lines=3)}
    page = report(*(work(label, text) for label, text in texts.items()))
    for side, text in zip(page.split('<div class="source">')[1:], texts.values(), strict=True):
        marked = {int(number) for number in re.findall(r'class="other"><i>(\d+)', side)}
        start = text[: text.index(taken)].count("\n") + 4
        assert set(range(start, start + 6)) <= marked
        lines = text.split("\n")
        for own in ("__global__", made_up(2, 3).split("\n")[-5], made_up(3, 3).split("\n")[-5]):
            assert not [number for number in marked if own in lines[number - 1]]


@pytest.mark.parametrize(
    "text",
    ["a" + " " * 900_000, "a" + " \n" * 400_000, "// Nothing.\n", "\0"],
    ids=["spaces", "lines", "comment", "nul"],
)
def test_odd_files_are_compared_without_delay(report, text):
    assert len(headings(report(work("ann", text + "b"), work("bo", text + "b")))) == 1


def test_what_students_wrote_stays_text(report):
    text = made_up(1).replace("return a;", 'return "</span><script>\x1b\udce9{{ 7 * 7 }}"[0];')
    page = report(work("<img src=x>", text), work("bo", text))
    assert not re.search("<script|<img|\x1b", page)
    assert "&lt;/span&gt;&lt;script&gt;??{{ 7 * 7 }}" in page
    assert page == report(work("<img src=x>", text), work("bo", text))


def test_only_what_changed_is_read_again_and_a_damaged_cache_is_made_anew(
    report, monkeypatch, tmp_path
):
    works = [work("ann", SCAN), work("bo", disguised(SCAN)), work("cy", made_up(1))]
    before, read, form_of = report(*works), [], overlap.form_of
    monkeypatch.setattr(overlap, "form_of", lambda text: read.append(text) or form_of(text))
    assert report(*reversed(works)) == before
    assert read == []
    assert len(headings(report(*works, work("di", made_up(1) + "\n")))) == 2
    assert read == [made_up(1) + "\n", STUB]
    for path in (tmp_path / "cache").iterdir():
        path.write_text("[1")
    assert report(*works) == before


def test_a_class_full_of_copies_keeps_the_page_small(report, monkeypatch):
    monkeypatch.setattr(copies, "MAX_LISTED", 15)
    texts = [made_up(seed // 2, lines=5) + f"int a = {seed};\n" for seed in range(40)]
    page = report(*(work(f"s{seed}", text) for seed, text in enumerate(texts)))
    assert (len(headings(page)), page.count('class="sides"')) == (15, 10)
    assert "5 more, and 5 less alike" in page


def test_a_class_page_names_equal_wrong_files_and_no_grade_moves(course):
    cohort, wrong = Class(course), f"{ATTEMPT}// FAILS large sum.cu\n"
    write_tree(cohort.folder, {"ann/sum/sum.cu": wrong, "bob/sum/sum.cu": wrong})
    cohort.hand_in(cy="", di="int more;")
    team = {"sum/sum.cu": f"{ATTEMPT}int ours;\n", "partners.txt": "ed\nflo\n"}
    for name in ("ed", "flo"):
        write_tree(cohort.folder / name, team)
    assert cohort.grade() == {"ann": 1, "bob": 1, "cy": 4, "di": 4, "ed": 4, "flo": 4}
    section = (
        (cohort.out / "class.html").read_text().split('class="copies"')[1].split("</section>")[0]
    )
    assert headings(section) == ["100% ann ↔ bob identical both fail"]
    assert "bob" not in (cohort.out / "feedback/ann.html").read_text()


def test_it_does_without_matplotlib_and_leaves_no_stand_in_for_others():
    program = "import sys, workbook.course.copydetect_names; print(*sys.modules)"
    command = [sys.executable, "-c", program]
    loaded = subprocess.check_output(command, cwd=ROOT / "grader", text=True).split()
    assert "copydetect" in loaded
    assert [name for name in loaded if name.startswith("matplotlib")] == []
