# SPDX-License-Identifier: MIT
"""Measures the exports of a million calls, and the page in a browser."""

import time
from statistics import median

from browser import Browser
from harness import VIRGLPROF
from measure import time_and_memory

# Pans by a key press at each of the browser's frames, and gives the times between those.
PAN = """
const [key, done] = arguments, canvas = document.querySelector('canvas.timeline'), times = [];
canvas.scrollIntoView();
(function step() {
  times.push(performance.now());
  canvas.dispatchEvent(new KeyboardEvent('keydown', {key: key[Math.floor(times.length / 4) % 2]}));
  if (times.length <= 120) requestAnimationFrame(step);
  else done(times.slice(1).map((time, i) => time - times[i]));
})();
"""


def exports(profiler, rounds):
    capture = profiler.scene("draws", "--frames", 50)
    calls = sum(row["calls"] for row in capture.rows("frame"))
    report_seconds = time_and_memory(VIRGLPROF, "report", capture.path)[0]

    print(f"\n{f'export of {calls:,} calls':30}{'time':26}{'memory':10}size")
    for kind in ("html", "perfetto", "sqlite"):
        out = profiler.folder / f"large.{kind}"
        seconds, megabytes = time_and_memory(
            VIRGLPROF, "export", capture.path, "--to", kind, "-o", out
        )
        took = f"{seconds:.1f} s ({seconds / report_seconds:.0f} x report)"
        print(f"  {kind:28}{took:26}{f'{megabytes:.0f} MB':10}{out.stat().st_size / 1e6:.0f} MB")

    browser = Browser()
    try:
        openings = []
        for _ in range(rounds):
            start = time.monotonic()
            browser.open(profiler.folder / "large.html")
            openings.append(time.monotonic() - start)
        print(f"  {'the page opens in':28}{median(openings):.1f} s (the aim is under 2)")

        for name, button in [("one frame", "Fit"), ("the whole run", "Whole run")]:
            browser.press("#timeline", button)
            times = sorted(browser.driver.execute_async_script(PAN, "ad"))
            shown = (
                f"median {median(times):.0f} ms a step, p95 {times[len(times) * 95 // 100]:.0f} ms"
            )
            print(f"  {f'panning {name}':28}{shown} (60 Hz is 17)")
    finally:
        browser.close()
