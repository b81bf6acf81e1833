"""Runs a Python command's `main` in the test's own process, which spares Python's start.

A few tests of each command start the real thing. The rest, of what it does, come here.
"""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
from unittest import mock

STREAMS = {"stdin": "r", "stdout": "w", "stderr": "w"}  # In the order of their descriptors.


@contextlib.contextmanager
def _redirected(descriptor, name, file):
    """For Python, and for the programs that it starts."""
    kept = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        with (
            open(descriptor, STREAMS[name], buffering=1, closefd=False) as stream,
            mock.patch.object(sys, name, stream),
        ):
            yield
    finally:
        os.dup2(kept, descriptor)
        os.close(kept)


def run_main(main, words, cwd, environment):
    """As subprocess.run with no input, and the output as text. `main` finds `words` in sys.argv."""
    words = [*map(str, words)]
    with contextlib.ExitStack() as held:
        files = [held.enter_context(tempfile.TemporaryFile("w+")) for _ in STREAMS]
        with contextlib.ExitStack() as changes:
            for descriptor, (name, file) in enumerate(zip(STREAMS, files, strict=True)):
                changes.enter_context(_redirected(descriptor, name, file))
            changes.enter_context(contextlib.chdir(cwd))
            changes.enter_context(mock.patch.dict(os.environ, environment, clear=True))
            changes.enter_context(mock.patch.object(sys, "argv", words))
            blocked = signal.pthread_sigmask(signal.SIG_BLOCK, ())
            changes.callback(signal.pthread_sigmask, signal.SIG_SETMASK, blocked)
            try:
                status = main()
            except SystemExit as refusal:
                status = refusal.code
        for file in files:
            file.seek(0)
        return subprocess.CompletedProcess(words, status, files[1].read(), files[2].read())
