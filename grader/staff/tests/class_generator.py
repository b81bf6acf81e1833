"""Writes a made-up class, as a folder of submissions, from the staff's solutions and the stubs."""

import argparse
import random

from solution_files import CORRECT, DIRECTORIES, ROOT, SOLUTIONS, WRONG, reference_of

CORE = ("saxpy", "scan", "find_repeats", "render")
MOST_STUDENTS = 10_000

# Of every twenty files, about how many are of each kind.
_SHARES = {"reference": 11, "correct": 2, "wrong": 5, "stub": 2}

# Blocks too small for the card: right, and slow enough that the points depend on the times.
_SLOWER = {
    "scan": ("THREADS = 256", "THREADS = 32"),
    "find_repeats": ("THREADS = 256", "THREADS = 32"),
    "render": ("TILE_WIDTH = 32, TILE_HEIGHT = 16", "TILE_WIDTH = 16, TILE_HEIGHT = 8"),
}


def _sources_by_kind(directory):
    return {
        "reference": [reference_of(directory).read_text()],
        "correct": [p.read_text() for p in CORRECT if p.parents[1] == SOLUTIONS / directory],
        "wrong": [wrong.source for wrong in WRONG if wrong.directory == directory],
        "stub": [(ROOT / directory / f"{directory.name}.cu").read_text()],
    }


def write_class(folder, students, names=CORE, seed=1):
    """The first student hands in the references. A larger class begins with the smaller one."""
    chooser = random.Random(seed)
    pools = {d: _sources_by_kind(d) for d in DIRECTORIES if d.name in names}
    for number in range(students):
        for directory, pool in pools.items():
            kinds = [kind for kind in _SHARES if pool[kind]] if number else ["reference"]
            (kind,) = chooser.choices(kinds, [_SHARES[kind] for kind in kinds])
            path = folder / f"student{number:04}" / directory / f"{directory.name}.cu"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"{chooser.choice(pool[kind])}// Student {number}: {kind}.\n")


def write_slow_student(folder, names=CORE):
    """A class of one. The references would earn full marks however noisy their times were."""
    write_class(folder, 1, names)
    for name in _SLOWER.keys() & set(names):
        (path,) = folder.rglob(f"{name}.cu")
        fast, slow = _SLOWER[name]
        assert fast in path.read_text(), f"the reference of {name} no longer has {fast}"
        path.write_text(path.read_text().replace(fast, slow))


def class_size(text):
    if not text.isdecimal() or not 1 <= int(text) <= MOST_STUDENTS:
        raise argparse.ArgumentTypeError(f"must be from 1 to {MOST_STUDENTS}")
    return int(text)


def exercise_names(text):
    names, known = text.replace(",", " ").split(), [d.name for d in DIRECTORIES]
    if not set(names) <= set(known):
        raise argparse.ArgumentTypeError(f"the choices are {', '.join(known)}")
    return names or CORE
