"""A directory for a test that compiles in it: the caches of objects key on paths."""

import contextlib
import fcntl
import shutil

from emu.tests.emurun_support import BUILD


@contextlib.contextmanager
def fixed_directory(name):
    """Empty, the caller's alone, and at the same path under the build directory in every run."""
    home = BUILD / name
    home.parent.mkdir(parents=True, exist_ok=True)
    with home.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(home, ignore_errors=True)
        home.mkdir()
        yield home
