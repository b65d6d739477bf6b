# SPDX-License-Identifier: MIT
"""How often `diff --fail-above` is wrong, beside a neighbour that comes and goes.

Each program is captured several times as it is, and as often with frames 15% longer. Every two
captures are then compared, so the comparisons share captures and are not independent.
"""

import contextlib
import itertools
import os
import random
import signal
import subprocess
import sys
import threading

from harness import SCENE, Capture
from turns import take_turns

REPEAT = 5
FRAMES = 300
REGRESSION = 0.15
THRESHOLD = 10
SHORTEST_SPELL, LONGEST_SPELL = 0.3, 6


def scene(name, *options):
    return lambda amount, frames: [SCENE, name, *options, "--amount", amount, "--frames", frames]


def glmark2(steps, frames):
    loop = f"loop:fragment-steps={steps}:nframes={frames}:duration=999"
    return ["glmark2", "--size", "160x120", "-b", loop]


# A command whose frame grows in step with an amount, and the amount for the old side.
PROGRAMS = {
    "guest CPU": (scene("arithmetic"), 1200),
    "host CPU": (scene("draws"), 3000),
    "GPU": (scene("fragment", "--size", 128), 50),
    "glmark2 loop": (glmark2, 100),
}


@contextlib.contextmanager
def neighbour():
    """In half of its spells it is away. In the others it keeps some or all of the cores busy."""
    loops = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(os.cpu_count())]
    done = threading.Event()

    def come_and_go():
        while not done.is_set():
            busy = random.choice([0, random.randint(1, len(loops))])
            for place, loop in enumerate(loops):
                loop.send_signal(signal.SIGCONT if place < busy else signal.SIGSTOP)
            done.wait(SHORTEST_SPELL * (LONGEST_SPELL / SHORTEST_SPELL) ** random.random())

    thread = threading.Thread(target=come_and_go)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        for loop in loops:
            loop.kill()
            loop.wait()


def slower_amount(profiler, command, amount):
    """From how much longer the quickest frames are with twice the amount."""
    variants = {each: ([], command(each, 2 * FRAMES)) for each in (amount, 2 * amount)}
    once, twice = (
        sorted(row["frame_ns"] for row in Capture(run.capture).rows("frame"))[FRAMES // 20]
        for run in take_turns(profiler.folder, variants, 0).values()
    )
    return round(amount + REGRESSION * once * amount / (twice - once))


def collect(profiler, count):
    """Returns, for each program and number of runs, its usual captures and then the slower."""
    amounts = {
        name: [amount, slower_amount(profiler, command, amount)]
        for name, (command, amount) in PROGRAMS.items()
    }
    print("\nThe amounts:", "; ".join(f"{name} {a} and {b}" for name, (a, b) in amounts.items()))
    captures = {name: {runs: ([], []) for runs in (REPEAT, 1)} for name in PROGRAMS}
    jobs = list(itertools.product(PROGRAMS, (REPEAT, 1), (0, 1)))
    with neighbour():
        for number in range(count):
            print(f"  round {number + 1} of {count}", end="\r", file=sys.stderr)
            for name, runs, slower in random.sample(jobs, len(jobs)):
                command = PROGRAMS[name][0](amounts[name][slower], FRAMES)
                made = profiler.run("--repeat", runs, "--", *command)
                captures[name][runs][slower].append(made.path)
    return captures


def failures(profiler, pairs, limit=THRESHOLD):
    statuses = [profiler.command("diff", *pair, "--fail-above", limit).returncode for pair in pairs]
    assert set(statuses) <= {0, 3}
    return statuses.count(3), len(statuses)


def rate(count, total):
    return f"{count} of {total}, {100 * count / total:.1f}%"


def judge(profiler, captures, runs):
    title = f"--fail-above {THRESHOLD}, --repeat {runs}"
    print(f"{title:30}{'false alarms':24}{REGRESSION:.0%} caught")
    totals = [0] * 4
    for name, by_runs in captures.items():
        usual, slower = by_runs[runs]
        same = [*itertools.permutations(usual, 2), *itertools.permutations(slower, 2)]
        counts = [*failures(profiler, same), *failures(profiler, itertools.product(usual, slower))]
        totals = [total + count for total, count in zip(totals, counts)]
        print(f"  {name:28}{rate(*counts[:2]):24}{rate(*counts[2:])}")
    print(f"  {'all':28}{rate(*totals[:2]):24}{rate(*totals[2:])}")


def gate(profiler, rounds):
    count = rounds + 1
    captures = collect(profiler, count)
    for runs in (REPEAT, 1):
        judge(profiler, captures, runs)
    print(f"  each line is from {count} captures of each amount, with {FRAMES} frames in a run")
    print(f"  (the aims with --repeat {REPEAT}: at most 2%, and at least 90%)")


STUTTER = [SCENE, "stutter", "--frames", FRAMES]
READBACK = [SCENE, "readback", "--frames", 50, "--amount"]
# A command as it is, the same with a planted fault or None, and the limits that should catch that.
FAULTS = {
    "20 ms in 1 frame of 25": (
        STUTTER,
        [*STUTTER, "--text", "app", "--amount", 20],
        ["p99=20", "hitches=0"],
    ),
    "21 readbacks for 20": ([*READBACK, 20], [*READBACK, 21], ["round_trips=0"]),
    "glmark2 loop": (glmark2(100, FRAMES), None, []),
}


def gates(profiler, rounds):
    """The limits on other figures than the mean."""
    captures = {(name, runs): ([], []) for name in FAULTS for runs in (REPEAT, 1)}
    jobs = [(*key, side) for key in captures for side in (0, 1) if FAULTS[key[0]][side]]
    with neighbour():
        for _ in range(rounds + 1):
            for name, runs, side in random.sample(jobs, len(jobs)):
                made = profiler.run("--repeat", runs, "--", *FAULTS[name][side])
                captures[name, runs][side].append(made.path)

    print(f"{'':56}{'false alarms':24}caught")
    for (name, runs), (usual, faulty) in captures.items():
        same = [*itertools.permutations(usual, 2), *itertools.permutations(faulty, 2)]
        for limit in ("p99=20", "hitches=0", "round_trips=0"):
            pairs = itertools.product(usual, faulty)
            caught = rate(*failures(profiler, pairs, limit)) if limit in FAULTS[name][2] else ""
            alarms = rate(*failures(profiler, same, limit))
            print(f"  {name:26}--repeat {runs}  {limit:16}{alarms:24}{caught}")
