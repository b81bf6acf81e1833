"""`make steps`. It joins the grader to the emulator's viewer, so it needs a checkout to run in."""
