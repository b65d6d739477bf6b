# SPDX-License-Identifier: MIT
"""Measures virglprof's overhead, capture size and report speed beside its peers'.

Each round runs every variant once, in a shuffled order, and a figure is the
median over rounds of its ratio to, or difference from, that round's bare run.
"""

import argparse
import os
import random
import re
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
from exports import exports  # noqa: E402
from measure import time_and_memory  # noqa: E402
from old_tools import apitrace_profiles  # noqa: E402
from harness import PLANTED, SCENE, VIRGLPROF, Capture, Profiler, execute  # noqa: E402
from vm import booted  # noqa: E402

DRAWS = 20000
LARGE_FRAMES = 500


def interleave(rounds, variants):
    """Returns, for each variant but the first, a (bare, its own) pair of results a round."""
    pairs = {name: [] for name in list(variants)[1:]}
    for number in range(rounds):
        print(f"  round {number + 1} of {rounds}", end="\r", file=sys.stderr)
        order = random.Random(number).sample(list(variants), len(variants))
        results = {name: variants[name]() for name in order}
        for name, found in pairs.items():
            found.append((results["bare"], results[name]))
    return pairs


def spread(values, unit):
    return f"{median(values):+.0f}{unit} ({min(values):+.0f} to {max(values):+.0f})"


def slowdown(pairs, frame_ns):
    return spread([100 * (frame_ns(own) / frame_ns(bare) - 1) for bare, own in pairs], "%")


def tiny_draws(profiler, rounds):
    def variant(*options, prefix=(), env=None, frames=40):
        return lambda: profiler.run(
            *options, "--", *prefix, SCENE, "draws", "--frames", frames, env=env
        ).scene

    pairs = interleave(
        rounds,
        {
            "bare": variant("--bare"),
            "virglprof, idle": variant("--record", "off"),
            "virglprof, frames": variant("--record", "frames"),
            "virglprof, calls": variant(),
            "virglprof, slow frames": variant("--keep-slower-than", 1000),
            "apitrace trace": variant("--bare", prefix=["apitrace", "trace", "-o", "draws.trace"]),
            "GALLIUM_TRACE": variant("--bare", env={"GALLIUM_TRACE": os.devnull}, frames=4),
        },
    )
    print(f"{f'{DRAWS:,} tiny draws a frame':30}{'guest CPU added to a draw':36}frame time")
    for name, found in pairs.items():
        added = spread([(own["cpu_ns"] - bare["cpu_ns"]) / DRAWS for bare, own in found], " ns")
        print(f"  {name:28}{added:36}{slowdown(found, lambda scene: scene['frame_ns'])}")


def glmark2(profiler, rounds):
    def variant(scene, *options):
        def measure():
            output = profiler.run(
                *options, "--", "glmark2", "--size", "800x600", "--benchmark", f"{scene}:duration=2"
            ).process.stdout
            return float(re.search(r"FrameTime: ([\d.]+) ms", output)[1])

        return measure

    print(f"\n{'glmark2, 800x600':30}{'frame time':36}with --gpu-timing off")
    for scene in ("build", "shadow", "ideas"):
        pairs = interleave(
            rounds,
            {
                "bare": variant(scene, "--bare"),
                "on": variant(scene),
                "off": variant(scene, "--gpu-timing", "off"),
            },
        )
        print(f"  {scene:28}{slowdown(pairs['on'], float):36}{slowdown(pairs['off'], float)}")


def large_capture(profiler, _rounds):
    profiler.scene("draws", "--frames", LARGE_FRAMES, options=["--keep-parts", "parts"])
    parts = sorted((profiler.folder / "parts").iterdir())
    merged = profiler.folder / "merged.vprof"
    draws = DRAWS * LARGE_FRAMES

    print(f"\n{draws:,} draws")
    for name, command in [
        ("sha256sum of the parts", ["sha256sum", *parts]),
        ("merge", [VIRGLPROF, "merge", *parts, "-o", merged]),
        ("report", [VIRGLPROF, "report", merged]),
    ]:
        seconds, megabytes = time_and_memory(*command)
        print(f"  {name:28}{seconds:.1f} s, {megabytes:.0f} MB")

    summary = Capture(merged).summary()
    assert summary["draws_joined"] == draws
    print(f"  {'merged capture':28}{merged.stat().st_size / draws:.1f} bytes a draw")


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
    "capture": large_capture,
    "clocks": clocks,
    "exports": exports,
    "diagnose": verdicts,
    "profiles": apitrace_profiles,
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
        print(f"Medians of {rounds} rounds against --bare, with the range\n")
        for name in arguments.only or PARTS:
            PARTS[name](profiler, rounds)


if __name__ == "__main__":
    main()
