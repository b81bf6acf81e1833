"""What is built from a trusted tree is kept, within a bound; what is built from another is not."""

import pytest
from fake_workbook import ATTEMPT, write_tree

from workbook.build import trusted
from workbook.build.kept import kept_folder
from workbook.build.machine import open_machine
from workbook.layout import open_workbook
from workbook.sandbox.process import Runner
from workbook.score.attempt import Plan, open_attempt


@pytest.fixture
def machine(course):
    return open_machine(open_workbook(course.root), Runner(), "emu")


@pytest.fixture
def attempt_at(machine, tmp_path):
    def start(text, trusted=True):
        tree = write_tree(tmp_path / "work", {"sum/sum.cu": f"{ATTEMPT}// {text}\n"})
        plan = Plan(1, tree, trusted=trusted)
        return open_attempt(machine, machine.workbook.rubric.exercises["sum"], plan)

    return start


@pytest.fixture
def built(attempt_at):
    def build(text, **options):
        with attempt_at(text, **options) as attempt:
            assert attempt.build()
            assert text in attempt.job.driver.read_text()
            return attempt.job.driver

    return build


def test_equal_sources_are_built_once_and_a_change_is_built_apart(built):
    driver = built("first")
    made_ns = driver.stat().st_mtime_ns

    assert built("second") != driver
    assert built("first") == driver
    assert driver.stat().st_mtime_ns == made_ns


def test_nothing_of_a_strangers_is_kept(built, machine):
    assert not built("first", trusted=False).exists()
    assert not (machine.workbook.build / "trusted").exists()


def test_the_least_recently_used_makes_way_unless_it_is_in_use(built, attempt_at, monkeypatch):
    monkeypatch.setattr(trusted, "KEPT_BUILDS", 2)
    first, second = built("first"), built("second")
    built("first")
    third = built("third")
    assert [path.exists() for path in (first, second, third)] == [True, False, True]

    with attempt_at("first"):
        built("third")
        built("fourth")
        assert first.exists()
    built("fifth")
    assert not first.exists()


def test_making_room_takes_a_folders_namesake_and_spares_files(tmp_path):
    """The predictions' secret lies among their folders, and is older than any."""
    write_tree(tmp_path, {"kept/secret": "s", "trees/old/a.cu": "", "trees/other/a.cu": ""})
    for name in ("old", "new"):
        with kept_folder(Runner(), tmp_path / "kept" / name, 1, tmp_path / "trees"):
            assert (tmp_path / "kept" / name).is_dir()

    left = {str(path.relative_to(tmp_path)) for path in tmp_path.glob("*/*") if not path.suffix}
    assert left == {"kept/secret", "kept/new", "trees/other"}
