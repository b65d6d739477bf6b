# SPDX-License-Identifier: MIT
"""What recording adds to a program, beside what its peers add."""

import os
import re
import sys
from statistics import median

from harness import SCENE, TRACES, Capture
from piglit import PIGLIT
from turns import take_turns

DRAWS = 20000
FRAMES = 100
BARE = ["--bare"]
TRACER = ["apitrace", "trace", "-o", "traced.trace"]
GLMARK2_FRAMES = {"build": 1000, "shadow": 300, "ideas": 500}


def measure(profiler, rounds, variants):
    """Returns, for each variant but `bare`, a pair of runs a round: the bare one and its own."""
    pairs = {name: [] for name in variants if name != "bare"}
    for number in range(rounds):
        print(f"  round {number + 1} of {rounds}", end="\r", file=sys.stderr)
        runs = take_turns(profiler.folder, variants, number)
        for name, found in pairs.items():
            found.append((runs["bare"], runs[name]))
    return pairs


def spread(values, unit, digits=0):
    low, middle, high = (f"{pick(values):+,.{digits}f}" for pick in (min, median, max))
    return f"{middle}{unit} ({low} to {high})"


def slowdown(pairs, scale=1):
    return spread([100 * (scale * own.seconds / bare.seconds - 1) for bare, own in pairs], "%", 1)


def estimate(pairs, side):
    return median(Capture(own.capture).summary()["overhead"][f"{side}_ns"] for _, own in pairs)


def tiny_draws(profiler, rounds):
    scene = [SCENE, "draws", "--frames", FRAMES]
    few = FRAMES // 10
    variants = {
        "bare": (BARE, scene),
        "bare again": (BARE, scene),
        "virglprof, idle": (["--record", "off"], scene),
        "virglprof, frames": (["--record", "frames"], scene),
        "virglprof, calls": ([], scene),
        "virglprof, slow frames": (["--keep-slower-than", 1000], scene),
        "apitrace trace": (BARE, TRACER + scene),
        "GALLIUM_TRACE": (BARE, [*scene[:-1], few], {"GALLIUM_TRACE": os.devnull}),
    }
    pairs = measure(profiler, rounds, variants)

    print(f"{f'{DRAWS:,} tiny draws a frame':30}{'guest CPU added to a draw':36}run time")
    for name, found in pairs.items():
        added = [(own.scene["cpu_ns"] - bare.scene["cpu_ns"]) / DRAWS for bare, own in found]
        scale = FRAMES / few if name == "GALLIUM_TRACE" else 1
        print(f"  {name:28}{spread(added, ' ns'):36}{slowdown(found, scale)}")
    guest, host = (estimate(pairs["virglprof, calls"], side) / DRAWS for side in ("guest", "host"))
    print(f"  its own estimate for calls: {guest:.0f} ns in the guest, {host:.0f} on the host")
    print("  (the aims: 5 ns idle; 75 ns and 15% for calls)")


def compare_programs(profiler, rounds, programs, peer_name):
    print(f"{'run time':26}{'with --gpu-timing off':26}{peer_name}")
    for name, (command, peer) in programs.items():
        variants = {
            "bare": (BARE, command),
            "on": ([], command),
            "off": (["--gpu-timing", "off"], command),
            "peer": (BARE, peer),
        }
        pairs = measure(profiler, rounds, variants)
        print(f"  {name:28}" + "".join(f"{slowdown(found):26}" for found in pairs.values()))
    print("  (the aim is 3%)")


def glmark2(profiler, rounds):
    programs = {}
    for scene, frames in GLMARK2_FRAMES.items():
        command = ["glmark2", "--size", "800x600", "-b", f"{scene}:nframes={frames}:duration=999"]
        programs[scene] = command, TRACER + command
    print(f"\n{'glmark2, 800x600':30}", end="")
    compare_programs(profiler, rounds, programs, "apitrace trace")


def traces(profiler, rounds):
    """The public ones where they are at hand, and one of many draws that is made here."""
    made = profiler.run(*BARE, "--", *TRACER, "glmark2", "-b", "ideas:nframes=300:duration=999")
    paths = {"glmark2 ideas": made.path.parent / TRACER[-1]}
    paths.update({path.stem: path for path in sorted(TRACES.glob("[gr]*.trace"))})
    programs = {
        name: (["glretrace", "--benchmark", path], ["glretrace", "--pcpu", "--pgpu", path])
        for name, path in paths.items()
    }
    print(f"\n{'replaying a trace':30}", end="")
    compare_programs(profiler, rounds, programs, "glretrace --pcpu --pgpu")


def draw_overhead(profiler, rounds):
    """It runs for a set time by the wall clock, so its runs cannot take turns."""
    program = PIGLIT / "bin/drawoverhead"

    def draw_ns(test, options, prefix=()):
        output = profiler.run(*options, "--", *prefix, program, "-test", test).process.stdout
        output = re.sub(r"\x1b\[[\d;]*m", "", output)
        return 1e6 / float(re.search(rf"^ *{test},.*, +([\d.]+), ", output, re.MULTILINE)[1])

    print(f"\n{'piglit drawoverhead':30}{'time added to a draw':36}apitrace trace")
    for test, name in {1: "no state change"}.items():
        ours, peer = [], []
        for _ in range(rounds):
            bare_ns = draw_ns(test, BARE)
            ours.append(draw_ns(test, []) - bare_ns)
            peer.append(draw_ns(test, BARE, TRACER) - bare_ns)
        print(f"  {name:28}{spread(ours, ' ns'):36}{spread(peer, ' ns')}")
