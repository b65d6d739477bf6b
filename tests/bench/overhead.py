# SPDX-License-Identifier: MIT
"""What recording adds to a program's frames, beside what its peers add."""

import shutil
import sys
from functools import partial
from statistics import mean, median

from frame_times import TimedRun, interval
from harness import SCENE, TRACES, Capture
from turns import take_turns

DRAWS = 20000
BARE = ["--bare"]
TRACER = ["apitrace", "trace", "-o", "traced.trace"]
GLMARK2_SCENES = ["build", "shadow", "ideas"]
# The player's kart stays on the grid, so every run has much the same view.
SUPERTUXKART = (
    "/usr/games/supertuxkart --race-now --track=sandtrack --numkarts=1 --no-sound --windowed"
    " --screensize=640x480"
).split()
# Runs of one program differ more than the turns of one run do, so there are many short ones.
RUNS_A_ROUND = 4


def measure(profiler, runs, variants, **settings):
    """Returns, for each variant but `bare`, pairs of runs: the bare one and its own."""
    pairs = {name: [] for name in variants if name != "bare"}
    make = partial(TimedRun, **{"turns": 16, **settings})
    for number in range(runs):
        print(f"  run {number + 1} of {runs}", end="\r", file=sys.stderr)
        made = take_turns(profiler.folder, variants, number, make)
        for name, found in pairs.items():
            found.append((made["bare"], made[name]))
    return pairs


def ratio(bare, own):
    return own.frame_ns / bare.frame_ns


def ratio_of_same_frames(bare, own):
    """For a program whose frames differ from each other, but not from run to run.

    A frame of many times the usual length is where a replay starts again.
    """
    most_ns = 4 * median(bare.times_ns.values())
    both = [frame for frame, ns in bare.times_ns.items() if ns < most_ns and frame in own.times_ns]
    return sum(own.times_ns[frame] for frame in both) / sum(bare.times_ns[frame] for frame in both)


def slowdown(pairs, compare=ratio):
    return interval([100 * (compare(*pair) - 1) for pair in pairs], "%", 1)


def added_cpu(pairs, side):
    return [own.frame_cpu_ns(side) - bare.frame_cpu_ns(side) for bare, own in pairs]


def start_up(pairs):
    return interval(
        [1000 * (own.start_up_seconds - bare.start_up_seconds) for bare, own in pairs], " ms"
    )


def stated_cost(profiler, command, start_up=5, **_):
    """What the Cost line says after the start-up. It runs alone: a host is awake in all turns."""
    make = partial(TimedRun, turns=3, turn=1, start_up=start_up)
    run = take_turns(profiler.folder, {"alone": ([], command)}, 0, make)["alone"]
    capture = Capture(run.capture)
    # Each replay has a context of its own, and the last is cut short.
    contexts = [row["context"] for row in capture.rows("context") if row["frames"] > 1]
    later = ["--context", contexts[-2]] if contexts[1:] else ["--frames", f"{run.first_timed}-"]
    summary = capture.summary(*later)
    costs = {side: summary["overhead"][f"{side}_ns"] for side in ("guest", "host")}
    return costs, sum(costs.values()) / summary["frame_stats"]["mean_ns"]


def tiny_draws(profiler, rounds):
    scene = [SCENE, "draws", "--frames", 10**6]
    variants = {
        "bare": (BARE, scene),
        "bare again": (BARE, scene),
        "--record off": (["--record", "off"], scene),
        "--record frames": (["--record", "frames"], scene),
        "--record calls": ([], scene),
        "--keep-slower-than": (["--keep-slower-than", 10**5], scene),
        "apitrace trace": (BARE, TRACER + scene),
    }
    pairs = measure(profiler, RUNS_A_ROUND * rounds, variants, turns=8, turn=0.1)

    print(f"{f'CPU added to a draw, of {DRAWS:,}':34}{'guest':18}{'host':18}frame")
    for name, found in pairs.items():
        sides = [[ns / DRAWS for ns in added_cpu(found, side)] for side in ("guest", "host")]
        print(
            f"  {name:32}" + "".join(f"{interval(ns, ' ns'):18}" for ns in sides) + slowdown(found)
        )
    stated = stated_cost(profiler, scene)[0]
    print(
        f"  {'its Cost line, for calls':32}"
        + "".join(f"{f'{ns / DRAWS:.0f} ns':18}" for ns in stated.values())
    )
    print("  (the aims: 3 ns off, 20 for frames, and otherwise 60 on each side)")


def compare_programs(profiler, runs, title, programs, compare=ratio, **settings):
    print(f"\n{title:22}{'frame':10}{'bare again':15}{'recorded':15}{'Cost line':11}", end="")
    print(f"{'start-up':16}apitrace trace")
    for name, command in programs.items():
        variants = {"bare": (BARE, command), "again": (BARE, command), "on": ([], command)}
        if command[0] == "glmark2":
            variants["peer"] = (BARE, TRACER + command)
        pairs = measure(profiler, runs, variants, **settings)
        frame_ns = mean(bare.frame_ns for bare, _ in pairs["on"])
        stated = f"{stated_cost(profiler, command, **settings)[1]:.1%}"
        print(
            f"  {name:20}{f'{frame_ns / 1e6:.2f} ms':10}{slowdown(pairs['again'], compare):15}"
            f"{slowdown(pairs['on'], compare):15}{stated:11}{start_up(pairs['on']):16}"
            + (slowdown(pairs["peer"]) if "peer" in pairs else "")
        )
    print("  (the aim is 1.5%, with the Cost line within a factor of 1.5)")


def glmark2_command(scene):
    return ["glmark2", "--size", "800x600", "-b", f"{scene}:duration=999"]


def glmark2(profiler, rounds):
    programs = {scene: glmark2_command(scene) for scene in GLMARK2_SCENES}
    compare_programs(profiler, RUNS_A_ROUND * rounds, "glmark2, 800x600", programs)


def traces(profiler, rounds):
    """The public ones where they are at hand, and one of many draws that is made here."""
    made = profiler.run(*BARE, "--", *TRACER, "glmark2", "-b", "ideas:nframes=600:duration=999")
    paths = {"glmark2 ideas": made.path.parent / TRACER[-1]}
    paths.update({path.stem: path for path in sorted(TRACES.glob("[gr]*.trace"))})
    programs = {name: ["glretrace", "--benchmark", *[path] * 50] for name, path in paths.items()}
    settings = {"compare": ratio_of_same_frames, "turns": 10, "turn": 0.1}
    compare_programs(profiler, RUNS_A_ROUND * rounds, "a replayed trace", programs, **settings)


def game(profiler, rounds):
    if not shutil.which(SUPERTUXKART[0]):
        print("\nSuperTuxKart is not installed")
        return
    programs = {"SuperTuxKart": ["env", f"HOME={profiler.folder}", *SUPERTUXKART]}
    compare_programs(profiler, 2 * rounds, "a game", programs, start_up=60, turn=0.3)
