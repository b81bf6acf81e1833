"""Measures stepping views: python steps_benchmark.py PAGE.html...

Times are the processor time of Chromium's main thread, so other work on the machine does not count.
A step is a jump of the slider to a random place, the dearest kind, up to its painted frame.
"""

import random
import statistics
import sys
from itertools import pairwise
from pathlib import Path

from steps_browser import Viewer, chromium

JUMPS = 30
JUMP = """async share => {
    const slider = document.getElementById("slider");
    slider.value = Math.floor(share * slider.max);
    slider.dispatchEvent(new Event("input"));
    await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
}"""


def measure(browser, path):
    viewer = Viewer(browser)
    protocol = viewer.page.context.new_cdp_session(viewer.page)
    protocol.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_ms():
        metrics = protocol.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    before = busy_ms()
    viewer.open(path)
    marks = [busy_ms()]
    chance = random.Random(1)
    for share in (chance.random() for _ in range(JUMPS)):
        viewer.page.evaluate(JUMP, share)
        marks.append(busy_ms())
    steps = [later - earlier for earlier, later in pairwise(marks)]
    print(
        f"{path.name}: {path.stat().st_size / 1e6:.2f} MB, {viewer.text('#position').split()[-1]} "
        f"steps, opens in {marks[0] - before:.0f} ms, a step takes "
        f"{statistics.median(steps):.0f} ms (at most {max(steps):.0f})",
        *viewer.complaints,
    )
    viewer.page.close()


if __name__ == "__main__":
    with chromium() as one_browser:
        for name in sys.argv[1:]:
            measure(one_browser, Path(name).resolve())
