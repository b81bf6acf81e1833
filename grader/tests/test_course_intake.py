"""Platforms' downloads, rosters and partners."""

import io
import re

import openpyxl
import pytest
from fake_term import zipped
from fake_workbook import write_tree
from made_up_class import OTHER_WORK, SCAN, WORK, take_in

from workbook.course.roster import read_roster
from workbook.errors import InputError

ROSTER = "id,name\n007,Zoë Müller\n012,José Núñez\n"
CANVAS_ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,Lab (12)
    Points Possible,,,,,100
"One, Ann",11,0022,ann,A,
"Two, Bo",22,0011,bo,A,
"Three, Cy",33,0033,cy,B,
"Student, Test",99,,abc,A,
"""
METADATA = """---
submission_5:
  :submitters:
  - :name: Ann One
    :sid: 0017
  - :name: Bo Two
    :sid:
    :email: bo@example.edu
...
submission_6:
  :submitters:
  - :name: Cy Three
    :sid: '3'
"""


@pytest.fixture(params=["zip", "folder"])
def take(request, tmp_path):
    def run(files, roster=None):
        write_tree(tmp_path, {"download.zip": zipped(files), "roster.csv": roster or ""})
        write_tree(tmp_path / "download", files)
        download = tmp_path / ("download.zip" if request.param == "zip" else "download")
        return take_in(download, roster and tmp_path / "roster.csv", tmp_path / "out")

    return run


def owners(cohort):
    return {s.key: [student.id for student in s.students] for s in cohort.submissions}


def absent(cohort):
    present = {student.id for s in cohort.submissions for student in s.students}
    return sorted(student.id for student in cohort.students if student.id not in present)


def unmatched(cohort):
    """The uploads and loose files that hold up the absent."""
    pattern = r"the sender of ([^ ,]+), .*(?:alias|team column|anonymous)|(\S+) is in no student's"
    found = [m[1] or m[2] for warning in cohort.warnings if (m := re.match(pattern, warning))]
    assert bool(found) == ("scan" in cohort.unowned)
    return tuple(sorted(found))


def scan_of(submission):
    return (submission.tree / SCAN).read_text()


def roster_of(tmp_path, content):
    roster = read_roster(write_tree(tmp_path, {"roster.csv": content}) / "roster.csv")
    return {key: enrolment.student.name for key, enrolment in roster.enrolments.items()}


def test_canvas_is_matched_by_its_own_id_and_says_who_was_late(take):
    files = {
        "oneann_11_501_scan-1.cu": WORK,
        "oneann_11_502_writeup.pdf": "%PDF",
        "twobo_LATE_22_503_my_lab_2_3.zip": zipped({SCAN: OTHER_WORK}),
    }
    cohort = take(files, CANVAS_ROSTER)
    ann, bo = cohort.submissions
    assert owners(cohort) == {"oneann-11": ["0022"], "twobo-22": ["0011"]}
    assert (scan_of(ann), ann.arrival.late, len(ann.writeups)) == (WORK, False, 1)
    assert (scan_of(bo), bo.arrival.late) == (OTHER_WORK, True)
    assert (absent(cohort), cohort.warnings) == (["0033"], ())


def test_moodle_tells_namesakes_apart_by_its_worksheet(take):
    files = {
        "Lab/王 芳_5_assignsubmission_file_/scan.cu": WORK,
        "Lab/王 芳_6_assignsubmission_file/scan.cu": OTHER_WORK,
    }
    worksheet = "Identifier,Full name,Status\nParticipant 6,王 芳,Submitted - 2 hours late\n"
    cohort = take(files, worksheet + "Participant 5,王 芳,Submitted\n")
    assert owners(cohort) == {"5": ["5"], "6": ["6"]}
    assert [(scan_of(s), s.arrival.late) for s in cohort.submissions] == [
        (WORK, False),
        (OTHER_WORK, True),
    ]
    by_name = take(files, "id,name\na,王芳\nb,王芳\n")
    assert unmatched(by_name) == ("5", "6")
    assert "could be 王芳 (a) or 王芳 (b)" in by_name.warnings[0]


def test_a_platform_number_that_is_another_students_id_is_not_trusted(take):
    cohort = take({"Ann One_2_assignsubmission_file/scan.cu": WORK}, "id,name\n1,Ann One\n2,Bo\n")
    assert absent(cohort) == ["1", "2"]
    assert unmatched(cohort) == ("ann-one-2",)


def test_a_namesake_is_not_merged_with_a_student_and_an_alias_settles_it(take):
    files = {"oneann_11_1_scan.cu": WORK, "oneann_12_2_scan.cu": OTHER_WORK}
    assert unmatched(take(files, "id,name\nA1,Ann One\n")) == ("oneann-11", "oneann-12")
    cohort = take(files, "id,name,alias\nA1,Ann One,oneann-12\n")
    assert owners(cohort) == {"oneann-11": ["11"], "oneann-12": ["A1"]}


def test_gradescope_submitters_share_a_submission(take):
    files = {"submission_metadata.yml": METADATA, "submission_5/scan.cu": WORK}
    files["submission_6/scan.cu"] = OTHER_WORK
    cohort = take({f"assignment_1_export/{name}": text for name, text in files.items()})
    assert owners(cohort) == {"0017": ["0017", "bo@example.edu"], "3": ["3"]}
    assert list(map(scan_of, cohort.submissions)) == [WORK, OTHER_WORK]


def test_repositories_are_matched_by_login_and_strangers_are_named(take):
    files = {f"lab3-ann/{SCAN}": WORK, "lab3-eve.zip": zipped({SCAN: WORK}), "notes.txt": ""}
    cohort = take(files, "id,name,github\n1,Ann One,Ann\n2,Bo Two,bo\n")
    assert owners(cohort) == {"lab3-ann": ["1"], "lab3-eve": ["lab3-eve"]}
    assert "notes.txt" in cohort.warnings[0]
    assert "lab3-eve, is not on the roster" in cohort.warnings[1]


def test_a_class_of_one_and_a_lone_submission_are_told_apart(take):
    assert owners(take({f"ann/lab/{SCAN}": WORK})) == {"ann": ["ann"]}
    with pytest.raises(InputError, match="--submission"):
        take({SCAN: WORK})


def test_a_path_that_escapes_refuses_that_student_alone(tmp_path):
    files = {"ann/scan.cu": WORK, "eve/../ann/scan.cu": OTHER_WORK, "../x/scan.cu": OTHER_WORK}
    download = write_tree(tmp_path, {"all.zip": zipped(files)}) / "all.zip"
    cohort = take_in(download, None, tmp_path / "out")
    ann, eve = cohort.submissions
    assert (scan_of(ann), ann.refusal) == (WORK, "")
    assert "leads out" in eve.refusal
    assert "lead out" in cohort.warnings[0]


@pytest.mark.parametrize("column", ["group\nann,1\nbo,1\ncy,2", "partner\nann,\nbo,ann\ncy,"])
def test_the_roster_makes_partners(take, column):
    cohort = take({"ann/scan.cu": WORK, "cy/scan.cu": WORK}, f"id,{column}")
    assert (owners(cohort), absent(cohort)) == ({"ann": ["ann", "bo"], "cy": ["cy"]}, [])


@pytest.mark.parametrize("cell", ["n/a", "#REF!", "NaN", "Default group", "TBD", "individual"])
def test_students_with_no_team_are_not_partners(take, cell):
    assert owners(take({"ann/scan.cu": WORK}, f"id,team\nann,{cell}\nbo,{cell}")) == {
        "ann": ["ann"]
    }


def test_a_tutorial_group_is_no_team(take):
    cohort = take({"s0/scan.cu": WORK}, "id,group\n" + "".join(f"s{n},Mon\n" for n in range(9)))
    assert (owners(cohort), len(absent(cohort))) == ({"s0": ["s0"]}, 8)


def test_partners_txt_adds_the_absent_but_never_takes_over_anothers_work(take):
    files = {f"{name}/scan.cu": WORK for name in ("ann", "cy", "di", "ed")}
    files |= {"ann/partners.txt": "Bo Two <bo@example.edu>\ncy\n"}
    files |= {"di/partners.txt": "di, ed", "ed/partners.txt": "di"}
    cohort = take(files, "id,name\nann,\nbo,Bo Two\ncy,\ndi,\ned,\n")
    assert owners(cohort) == {"ann": ["ann", "bo"], "cy": ["cy"], "di": ["di", "ed"]}
    assert not any(submission.ambiguities for submission in cohort.submissions)
    assert "cy is in the partners.txt of ann, but has other work" in cohort.warnings[0]


def test_staff_settle_an_ambiguity_and_a_refusal(take, tmp_path):
    files = {"ann/scan.cu": WORK, "ann/scan (1).cu": OTHER_WORK, "bo/work.7z": "7z"}
    ann, bo = take(files).submissions
    assert ann.ambiguities and bo.refusal
    offered = [path.read_text() for path in sorted(tmp_path.glob(f"out/ambiguous/ann/*/{SCAN}"))]
    assert offered == [OTHER_WORK, WORK]
    write_tree(tmp_path / "out/settled", {"ann/scan.cu": OTHER_WORK, "bo/scan.cu": WORK})
    ann, bo = take(files).submissions
    assert (ann.ambiguities, scan_of(ann), bo.refusal, scan_of(bo)) == ({}, OTHER_WORK, "", WORK)
    assert not (tmp_path / "out/ambiguous/ann").exists()


@pytest.mark.parametrize(
    "saved",
    [
        ROSTER.encode("utf-8-sig"),
        ROSTER.encode("cp1252"),
        ROSTER.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "sep=;\nCUDA, spring;\n\n" + ROSTER.replace(",", ";") + ";\nTotal;2\n",
        'Last name,First name,Student ID\nMüller,Zoë,="007"\n Núñez ,José,\'012\n',
        "Name;Vorname;Matrikelnummer\nMüller;Zoë;007\nNúñez;José;012\n",
        ROSTER + "007,Zoë Müller\n",
    ],
    ids=["bom", "cp1252", "utf-16", "title", "split name", "german", "repeated"],
)
def test_a_roster_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert roster_of(tmp_path, saved) == {"007": "Zoë Müller", "012": "José Núñez"}


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "Jiří Dvořák,Tomáš Černý"),
        ("cp1250", "Anna Kamińska,Łukasz Wójcik"),
        ("cp1250", "Ivan Kovačić,Ana Horvat"),
        ("cp1254", "Ayşe Kaya,Çağla Doğan"),
        ("cp1252", "John Smith,Ana Muñoz"),
        ("cp1252", "Søren Kjær,Hélène Lefèvre"),
        ("cp1251", "Иван Петров,Юля Ким"),
        ("mac-roman", "José Müller,Ann Lee"),
    ],
)
def test_names_keep_their_letters_in_an_old_code_page(tmp_path, encoding, names):
    expected = dict(zip("12", names.split(","), strict=True))
    saved = "id,name\n" + "".join(f"{number},{name}\n" for number, name in expected.items())
    assert roster_of(tmp_path, saved.encode(encoding)) == expected


def test_a_roster_that_two_code_pages_could_spell_is_refused_with_both(tmp_path):
    saved = "id,name\n1,Gergő Szűcs\n2,László Tóth\n3,Enikő Kovács\n".encode("cp1250")
    with pytest.raises(InputError, match="could mean Gergõ or Gergő: save it as CSV UTF-8"):
        roster_of(tmp_path, saved)


def test_rosters_in_gbk_and_xlsx(tmp_path):
    assert roster_of(tmp_path, "学号,姓名\n007,王芳\n".encode("gbk")) == {"007": "王芳"}
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in (["Lab"], ["SID", "Name"], [7, "Ann"]):
        book.active.append(row)
    book.active["A3"].number_format = "000"
    book.save(saved)
    assert roster_of(tmp_path, saved.getvalue()) == {"007": "Ann"}


@pytest.mark.parametrize(
    ("saved", "problem"),
    [
        (ROSTER + "007,Someone Else\n", r":4: .* another student, on line 2"),
        (ROSTER + "1.23457E+11,Ann\n", r":4: a spreadsheet has rounded"),
        (ROSTER + '3,"Ann\n4,Bo\n', r":4: a quote"),
        (ROSTER + "3,One, Ann\n", r":4: the row has more cells"),
        ("Ann,1\n", "no header"),
        ("id,name\n", "no student"),
        (b"PK\x03\x04 broken", "save it as CSV"),
    ],
)
def test_a_bad_roster_is_refused_with_line_and_cause(tmp_path, saved, problem):
    with pytest.raises(InputError, match=problem):
        roster_of(tmp_path, saved)


def gradescope(*submissions):
    """An export, from each submission's list of (name, id, address)."""
    files, lines = {}, []
    for number, submitters in enumerate(submissions):
        files[f"submission_{number}/scan.cu"] = WORK
        lines.append(f"submission_{number}:\n  :submitters:\n")
        lines += ["  - :name: {}\n    :sid: {}\n    :email: {}\n".format(*s) for s in submitters]
    return files | {"submission_metadata.yml": "".join(lines)}


def test_a_platform_number_alone_counts_only_where_the_class_bears_it_out(take):
    files = {"Bob Smith_2_assignsubmission_file/scan.cu": WORK}
    assert unmatched(take(files, "id,name\n1,Robert Smith\n2,Cy Three\n")) == ("bob-smith-2",)
    files["Cy Three_3_assignsubmission_file/scan.cu"] = WORK
    cohort = take(files, "id,name\n2,Robert Smith\n3,Cy Three\n")
    assert owners(cohort) == {"bob-smith-2": ["2"], "cy-three-3": ["3"]}


def test_gradescope_students_who_typed_the_same_id_stay_apart(take):
    cohort = take(gradescope([("Ann", "N/A", "a@x.edu")], [("Bo", "n/a", "b@x.edu")]))
    assert owners(cohort) == {"a@x.edu": ["a@x.edu"], "b@x.edu": ["b@x.edu"]}


def test_a_mistyped_id_does_not_give_the_work_to_its_owner(take):
    files = gradescope([("Ann", "12", "a@x.edu")])
    cohort = take(files, "id,name,email\n11,Ann,a@x.edu\n12,Bo,b@x.edu\n")
    assert owners(cohort) == {"12": ["11"]}
    cohort = take(files, "id,name\n11,Ann\n12,Bo\n")
    assert (absent(cohort), unmatched(cohort)) == (["11", "12"], ("12",))


def test_an_alias_settles_one_of_a_teams_submitters(take):
    files = gradescope([("Ann", "11", "a@x.edu"), ("Bob", "21", "b@x.edu")])
    assert "put 21 in the student's alias" in take(files, "id,name\n11,Ann\n12,Bo\n").warnings[0]
    assert owners(take(files, "id,name,alias\n11,Ann,\n12,Bo,21\n")) == {"11": ["11", "12"]}


def test_a_sender_whom_the_platforms_ids_rule_out_holds_up_nobody(take):
    cohort = take({"oneann_11_1_scan.cu": WORK, "studenttest_99_2_scan.cu": WORK}, CANVAS_ROSTER)
    assert (unmatched(cohort), len(cohort.warnings)) == ((), 1)
    assert unmatched(take({"twobo_98_2_scan.cu": WORK}, CANVAS_ROSTER)) == ("twobo-98",)


def test_work_that_cannot_be_opened_or_placed_is_no_absence(take):
    cohort = take({"ann/scan.cu": WORK, "bo.rar": "Rar!", "cy_scan.cu": WORK}, "id\nann\nbo\ncy\n")
    assert owners(cohort) == {"ann": ["ann"], "bo": ["bo"]}
    assert "bo.rar" in cohort.submissions[1].refusal
    assert unmatched(cohort) == ("cy_scan.cu",)


def test_names_that_differ_only_in_case_are_pooled_with_a_warning(take):
    cohort = take({"Ann/scan.cu": WORK, "ann/saxpy.cu": WORK})
    assert owners(cohort) == {"Ann": ["Ann"]}
    assert "Ann and ann differ only in case" in cohort.warnings[0]


def test_names_in_a_zip_from_western_windows_are_read(tmp_path):
    packed = zipped({"Jos? M?ller/scan.cu": WORK, "bo/scan.cu": WORK})
    packed = packed.replace(b"Jos? M?ller", "José Müller".encode("cp850"))
    cohort = take_in(write_tree(tmp_path, {"a.zip": packed}) / "a.zip", None, tmp_path)
    assert list(owners(cohort).values()) == [["bo"], ["José Müller"]]


@pytest.mark.parametrize(
    ("line", "team"),
    [
        ("Wei Zang", ["ann"]),
        ("Zang, Wei", ["ann"]),
        ("Wei Zang 0031", ["ann", "0031"]),
        ("Partner: wei", ["ann", "wei"]),
        ("ann and wei", ["ann", "wei"]),
    ],
)
def test_half_of_a_name_makes_nobody_a_partner(take, line, team):
    files = {"ann/scan.cu": WORK, "ann/partners.txt": line}
    cohort = take(files, "id,name\nann,Ann One\nwei,Wei Li\n0031,Wei Zhang\n")
    unfit = [warning for warning in cohort.warnings if "fits no one student" in warning]
    assert (owners(cohort), len(unfit)) == ({"ann": team}, 2 - len(team))
    assert len(cohort.warnings) == len(unfit) + (line == "Wei Zang")


def test_a_misspelt_partner_gets_neither_the_grade_nor_a_zero(take):
    files = {"ann/scan.cu": WORK, "ann/partners.txt": "Wei Zhnag"}
    cohort = take(files, "id,name\nann,Ann One\n31,Wei Zhang\n32,Bo Two\n")
    assert (owners(cohort), {who for who, _ in cohort.doubted}) == ({"ann": ["ann"]}, {"31"})
    assert "may be meant by 'Wei Zhnag' in partners.txt of ann" in cohort.warnings[-1]


def test_a_word_for_nobody_names_a_partner_only_if_it_is_their_id(take):
    files = {"ann/scan.cu": WORK, "ann/partners.txt": "Team: Rockets\nNone\nNa"}
    assert owners(take(files)) == {"ann": ["ann"]}
    assert owners(take(files, "id\nann\nna\n")) == {"ann": ["ann", "na"]}


def test_a_roster_on_several_sheets_is_named(tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet()):
        sheet.append(["id"])
        sheet.append([sheet.title])
    book.save(tmp_path / "roster.xlsx")
    assert "on several sheets" in read_roster(tmp_path / "roster.xlsx").warnings[0]


def test_settling_that_hides_a_resubmission_or_leaves_files_out_is_doubted(take, tmp_path):
    write_tree(tmp_path / "out/settled", {f"{name}/scan.cu": WORK for name in ("ann", "bo", "cy")})
    files = {"ann/scan.cu": OTHER_WORK, "bo/work.7z": "7z", "cy/scan_final.cu": WORK}
    ann, bo, cy = take(files).submissions
    assert "the upload has one that differs" in ann.doubts[0]
    assert "what settled/ lacks earns 0: saxpy/saxpy.cu" in bo.doubts[0]
    assert cy.doubts == ()
