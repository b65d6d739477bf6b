# SPDX-License-Identifier: MIT
"""Measures virglprof's overhead, capture size and report speed beside its peers'.

docs/performance.md has the method.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from cpu_samples import cpu_samples  # noqa: E402
from exports import exports  # noqa: E402
from findings import findings  # noqa: E402
from gate import gate, gates  # noqa: E402
from limits import limits  # noqa: E402
from measure import time_and_memory  # noqa: E402
from old_tools import apitrace_profiles  # noqa: E402
from overhead import DRAWS, game, glmark2, tiny_draws, traces  # noqa: E402
from programs import programs  # noqa: E402
from soak import soak  # noqa: E402
from harness import PLANTED, SCENE, VIRGLPROF, Capture, Profiler, execute  # noqa: E402
from vm import booted  # noqa: E402

LARGE_FRAMES = 500


def large_capture(profiler, frames):
    folder = profiler.folder / f"parts-{frames}"
    run = [VIRGLPROF, "run", "--keep-parts", folder, "-o", profiler.folder / "merged.vprof"]
    time_and_memory(*run, "--", SCENE, "draws", "--frames", frames)
    parts = sorted(folder.iterdir())
    merged = profiler.folder / "merged.vprof"
    draws, ten = DRAWS * frames, f"{frames // 2}-{frames // 2 + 9}"

    print(f"\n{draws:,} draws")
    for name, command in [
        ("sha256sum of the parts", ["sha256sum", *parts]),
        ("merge", [VIRGLPROF, "merge", *parts, "-o", merged]),
        ("report", [VIRGLPROF, "report", merged]),
        ("report of ten frames", [VIRGLPROF, "report", merged, "--frames", ten]),
    ]:
        seconds, megabytes = time_and_memory(*command)
        print(f"  {name:28}{seconds:.2f} s, {megabytes:.0f} MB")

    assert Capture(merged).summary()["draws_joined"] == draws
    print(f"  {'merged capture':28}{merged.stat().st_size / draws:.1f} bytes a draw")
    shutil.rmtree(folder)


def large_captures(profiler, _rounds):
    large_capture(profiler, LARGE_FRAMES)
    large_capture(profiler, 10 * LARGE_FRAMES)


def verdicts(profiler, rounds):
    print(f"\n{'diagnose, by planted cost':30}{'right':10}{'placebo covers 0':20}time to answer")
    totals = [0, 0]
    for verdict, scene in PLANTED.items():
        results = [profiler.experiment("diagnose", *scene) for _ in range(rounds)]
        placebos = [result["rows"][0] for result in results]
        counts = [
            sum(result["verdict"] == verdict for result in results),
            sum(row["low_ns"] <= 0 <= row["high_ns"] for row in placebos),
        ]
        totals = [total + count for total, count in zip(totals, counts)]
        seconds = median(result["elapsed_ns"] for result in results) / 1e9
        print(f"  {verdict:28}{counts[0]:<10}{counts[1]:<20}{seconds:.1f} s")
    runs = rounds * len(PLANTED)
    print(f"  {f'of {runs} runs':28}{totals[0]:<10}{totals[1]}   (the aim for each is 95% or more)")


def clocks(profiler, rounds):
    print(f"\n{'clock error':30}{'stated':36}the most that a command seemed early")
    with booted(profiler.folder) as guest:
        for name, capture in [
            ("vtest, a plain scene", lambda: profiler.scene("plain", "--frames", 300)),
            ("QEMU, kmscube", lambda: guest.run("--", "kmscube", "-c", 300)),
        ]:
            errors, early = [], []
            for _ in range(rounds):
                made = capture()
                errors.append(made.summary()["clock"]["error_ns"] / 1000)
                early += [row["early_ns"] or 0 for row in made.rows("submit")]
            stated = f"{median(errors):.0f} us ({min(errors):.0f} to {max(errors):.0f})"
            print(f"  {name:28}{stated:36}{max(early) / 1000:.0f} us")
    print("  (the aim is under 100 us)")


PARTS = {
    "draws": tiny_draws,
    "glmark2": glmark2,
    "traces": traces,
    "game": game,
    "sampling": cpu_samples,
    "findings": findings,
    "capture": large_captures,
    "clocks": clocks,
    "exports": exports,
    "limits": limits,
    "diagnose": verdicts,
    "programs": programs,
    "profiles": apitrace_profiles,
    "gate": gate,
    "gates": gates,
    "soak": soak,
}


def main():
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part alone")
    arguments = parser.parse_args()
    rounds = arguments.rounds

    with tempfile.TemporaryDirectory() as folder:
        profiler = Profiler(Path(folder))
        renderer = profiler.scene("plain").summary()["source"]["host_renderer"]
        processor = re.search(r"Model name:\s*(.*)", execute(["lscpu"], env={"LC_ALL": "C"}).stdout)
        print(f"{os.cpu_count()} cores, {processor[1] if processor else 'unknown'}; {renderer}")
        print("Costs are against --bare, with their 95% intervals\n")
        for name in arguments.only or PARTS:
            PARTS[name](profiler, rounds)


if __name__ == "__main__":
    main()
