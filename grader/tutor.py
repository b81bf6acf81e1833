#!/usr/bin/env python3
"""Guides a student between checks: `make status`, `hint`, `watch`, `report` and `predict`."""

import sys
from pathlib import Path

from workbook.tutor.cli import main

if __name__ == "__main__":
    sys.exit(main(Path(__file__).resolve().parents[1]))
