# SPDX-License-Identifier: MIT
"""Holds each finding's stated gain against what its fix really gains."""

from statistics import median

from slow_paths import RULES, by_id, run_scene

# Long enough that the sampler's start, when it reads symbols, is a small part of a run.
RUN_NS = 1_500_000_000


def one_round(profiler, rule, frames):
    """The real gain is between two runs in which nothing is recorded."""
    slow_ns = run_scene(profiler, rule, False, frames, recorded=False).scene["frame_ns"]
    findings = run_scene(profiler, rule, False, frames).summary()["findings"]
    quick_ns = run_scene(profiler, rule, True, frames, recorded=False).scene["frame_ns"]
    finding = by_id(findings).get(rule, {"gain_ns": 0, "gain_kind": "not found"})
    return slow_ns, quick_ns, finding["gain_ns"], finding["gain_kind"], findings[0]["id"]


def findings(profiler, rounds, rules=RULES):
    near = low_ceilings = 0
    print(f"\n{'finding':24}{'frame':>9}{'mended':>9}{'stated':>9}{'of real':>9}")
    for rule in rules:
        frames = RUN_NS // run_scene(profiler, rule, recorded=False).scene["frame_ns"]
        *times, kinds, firsts = zip(*(one_round(profiler, rule, frames) for _ in range(rounds)))
        slow, quick, stated = (median(column) / 1e6 for column in times)
        ratio = stated / (slow - quick)
        near += abs(ratio - 1) <= 0.25
        low_ceilings += kinds[0] == "ceiling" and ratio < 1
        rival = "" if firsts.count(rule) > rounds / 2 else f", after {firsts[0]}"
        print(f"  {rule:22}{slow:9.2f}{quick:9.2f}{stated:9.2f}{ratio:9.0%}  {kinds[0]}{rival}")
    print(f"  {near} of {len(rules)} within 25%, and {low_ceilings} ceilings below the real gain")
    print("  (the aims are four in five, and none)")
