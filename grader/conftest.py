"""An estimate runs every timed row at its real size, so only the tests that want one ask for it."""

import os

os.environ["LAB_ESTIMATE"] = "off"
