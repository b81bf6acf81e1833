#!/bin/sh
# Prints the path of a Python that is 3.MINOR or later, or nothing. The one with the workbook's
# tools comes first.
#
# Usage: find_python.sh ROOT [MINOR]        MINOR is 11 unless given.

program="import sys; sys.version_info < (3, ${2:-11}) and sys.exit(1); print(sys.executable)"
for python in "$1/.deps/venv/bin/python" "$1/.deps/python/bin/python3" python3 \
    python3.14 python3.13 python3.12 python3.11; do
    "$python" -ISc "$program" 2>/dev/null && break
done
