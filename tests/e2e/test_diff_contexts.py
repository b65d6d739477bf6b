# SPDX-License-Identifier: MIT
"""Which context `diff` compares, in a program that has one for each scene."""

import json


def glmark2(profiler, *scenes):
    """Each is a number of frames and of blurred windows."""
    benchmarks = [f"-bdesktop:duration=1000:nframes={n}:windows={windows}" for n, windows in scenes]
    return profiler.run("--", "glmark2", "--size", "200x200", *benchmarks).path


def test_both_sides_have_the_old_ones_main_context_and_the_others_are_mentioned(profiler):
    old, new = glmark2(profiler, (3, 1), (60, 1)), glmark2(profiler, (6, 100), (3, 1))

    def diff(*options):
        return json.loads(profiler.command("diff", old, new, "--format", "json", *options).stdout)

    found = diff()
    warnings = " ".join(found["warnings"])
    assert found["frame_time"] == diff("--context", 2)["frame_time"]
    assert "only the old's 2 with the new's 2" in warnings
    assert "glmark2, context 1, which are not compared here" in warnings
    assert "Several contexts" not in " ".join(diff("--context", 1)["warnings"])
