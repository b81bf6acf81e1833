"""Settings for all the workbook's tests."""

import gc
import os
import tempfile

MEMORY = "/dev/shm"
ROOM_BYTES = 4 << 30

# An estimate runs every timed row at its real size, so only the tests that want one ask for it.
os.environ["LAB_ESTIMATE"] = "off"


def pytest_configure():
    """The tests write gigabytes that nobody keeps. A container's /dev/shm is often unfit."""
    if "TMPDIR" not in os.environ and os.access(MEMORY, os.W_OK):
        memory = os.statvfs(MEMORY)
        if memory.f_bavail * memory.f_frsize >= ROOM_BYTES and not memory.f_flag & os.ST_NOEXEC:
            os.environ["TMPDIR"] = tempfile.tempdir = MEMORY


def pytest_collection_finish():
    """The tests and their modules last to the end, so the garbage collector need not visit them."""
    gc.freeze()
