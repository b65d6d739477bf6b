# SPDX-License-Identifier: MIT
"""Half an hour of a real game with everything on, beside the same game with nothing."""

import os
import re
import shutil
import signal
import time
from pathlib import Path
from statistics import median

from frame_times import descendants
from harness import Capture
from overhead import BARE, SUPERTUXKART
from turns import Run

MINUTES = 30
EVERYTHING = ["--hud", "--counters", "--host-env", "VIRGLPROF_HOST_CONTROL=1"]
# The computer drives every kart.
RACE = [SUPERTUXKART[0], "--no-start-screen", "--numkarts=4", "--profile-time=100000"]
RACE += [word for word in SUPERTUXKART[1:] if not word.startswith(("--race-now", "--numkarts"))]


def memory_mib(run):
    """What each side has written to, with its sampler."""
    sides = {"guest": 0, "host": 0}
    for pid in descendants(run.process.pid):
        status = Path(f"/proc/{pid}/status").read_text()
        if not status.startswith("Name:\tXvfb"):
            sizes = re.findall(r"^Rss(?:Anon|Shmem):\s+(\d+)", status, re.MULTILINE)
            sides["guest" if os.getpgid(pid) == run.pid else "host"] += sum(map(int, sizes)) / 1024
    return sides


def soak(profiler, _rounds):
    if not shutil.which(RACE[0]):
        print("\nSuperTuxKart is not installed")
        return
    env = {"HOME": str(profiler.folder)}
    runs = {
        "bare": Run(profiler.folder, BARE, RACE, env),
        "recorded": Run(profiler.folder, EVERYTHING, RACE, env),
    }
    samples = {name: [] for name in runs}
    try:
        for run in runs.values():
            os.killpg(run.pid, signal.SIGCONT)
        for _ in range(6 * MINUTES):
            time.sleep(10)
            for name, run in runs.items():
                samples[name].append(memory_mib(run))
    finally:
        for run in runs.values():
            os.killpg(run.pid, signal.SIGKILL)
            run.finish(killed=True)

    print(f"\nSuperTuxKart: MiB in each 5 of {MINUTES} minutes")
    for name, found in samples.items():
        for side in ("guest", "host"):
            stretches = [found[first:][:30] for first in range(0, len(found), 30)]
            sizes = [median(sample[side] for sample in stretch) for stretch in stretches]
            print(f"  {f'{name} {side}':20}" + "".join(f"{size:8.1f}" for size in sizes))
    summary = Capture(runs["recorded"].capture).summary()
    counts = {key: summary[key] for key in ("frames", "draws", "draws_joined", "records_dropped")}
    counts["CPU samples lost"] = sum(side["lost"] for side in summary["cpu_sampling"].values())
    counts["GPU samples rejected"] = summary["samples_invalid"]
    print("  " + ", ".join(f"{key} {count:,}" for key, count in counts.items()))
