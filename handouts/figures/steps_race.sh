#!/bin/sh
# Makes steps_race.png. Needs `make setup-dev` and Chromium.
set -eu
figures=$(cd "$(dirname "$0")" && pwd)
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

cd "$figures/../.."
common/emurun --steps "$folder/race.html" handouts/examples/faults.cu -- race || true
PYTHONPATH=common/emu/tests .deps/venv/bin/python - "$folder/race.html" "$figures/steps_race.png" <<'PYTHON'
import pathlib, sys
from steps_browser import Viewer, chromium
with chromium() as browser:
    viewer = Viewer(browser).open(pathlib.Path(sys.argv[1]))
    viewer.click("#finding .link")
    viewer.page.screenshot(path=sys.argv[2])
PYTHON
