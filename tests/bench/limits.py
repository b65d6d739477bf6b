# SPDX-License-Identifier: MIT
"""Whether `limit` names the stage that is worth making faster, on the model GPU."""

import random
from collections import Counter
from dataclasses import replace

from model_gpu import PACES, PERSONALITIES, STAGES, Mix, Run

MIXES = 104
SEED = 1
# Halving the named stage must gain this much of what halving the best one does, less the noise.
NEARLY = 0.85
NOISE = 0.02


def mixes():
    choose = random.Random(SEED)
    for number in range(MIXES):
        personality = PERSONALITIES[number % len(PERSONALITIES)]
        app, host, gpu, other = (round(1200 * 10 ** choose.random()) for _ in range(4))
        other *= personality == "competing"
        yield Mix(personality, choose.choice(PACES), app, host, gpu, other)


def gains(profiler, mix):
    """By cost, as parts of the frame. The profiler is off."""

    def frame_ns(changed):
        return Run(profiler, changed, 24, ["--bare"]).frame_ns

    whole_ns = frame_ns(mix)
    return {
        cost: 1 - frame_ns(replace(mix, **{cost: getattr(mix, cost) // 2})) / whole_ns
        for cost in STAGES.values()
        if getattr(mix, cost)
    }


def limits(profiler, _rounds):
    right, timed, count = Counter(), Counter(), Counter()
    print(f"\n{MIXES} mixes of program, host and GPU cost")
    for mix in mixes():
        run = Run(profiler, mix, 64)
        limit = run.capture.summary()["limit"]
        gained = gains(profiler, mix)
        capped = limit == "capped" and mix.personality == "vsync"
        named = 0 if capped else gained.get(STAGES.get(limit), -1)
        is_right = named >= NEARLY * max(gained.values()) - NOISE

        count[mix.personality] += 1
        right[mix.personality] += is_right
        off = [(error, ns) for error, ns in run.pass_errors() if error > ns / 10]
        timed[mix.personality] += not off
        for error, ns in off:
            print(f"  {mix.personality}: a pass of {ns / 1e3:.0f} us was {error / 1e3:.0f} us off")
        if not is_right:
            halved = ", ".join(f"{cost} {gain:.0%}" for cost, gain in gained.items())
            print(f"  {mix} was called {limit}; halving gains {halved}")

    print(f"{'personality':30}{'mixes':10}{'right limit':16}passes within 10%")
    for name in PERSONALITIES:
        print(f"  {name:28}{count[name]:<10}{right[name]:<16}{timed[name]}")
    print(f"  {'all':28}{MIXES:<10}{right.total():<16}{timed.total()}   (the aim is 97%, and all)")
