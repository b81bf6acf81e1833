#!/usr/bin/env python3
"""Writes a page that steps through an exercise's kernels. See --help, and handouts/steps.md."""

import sys

from run_all import ROOT, use_recent_python

if __name__ == "__main__":
    use_recent_python()
    sys.path.append(str(ROOT / "common"))
    from stepping import cli

    sys.exit(cli.main(ROOT))
