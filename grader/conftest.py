"""An estimate runs every timed row at its real size, so only the tests that want one ask for it."""

import gc
import os

os.environ["LAB_ESTIMATE"] = "off"


def pytest_collection_finish():
    """The tests and their modules last to the end, so the garbage collector need not visit them."""
    gc.freeze()
