# SPDX-License-Identifier: MIT
"""Each kind of GPU work is charged to its own pass, whatever comes before and after it."""

import pytest

from harness import SOFTPIPE_HOST, fault

WORK = ["compute", "copy", "blit", "resolve", "mipmaps", "clear"]
TARGETS = {"compute": "compute", "clear": "framebuffer", "fill": "window", "point": "window"}


def among(draw, work):
    return [draw] + [step for name in work for step in (name, draw)]


def measure(profiler, steps, *options, size=("--size", 256, "--amount", 60)):
    """Each pass's name and least GPU time, and each step's least time by the scene's own clock.

    Other load only ever adds time. The scene leaves its even frames to run as they will.
    """
    capture = profiler.scene(
        "steps", *size, "--frames", 10, "--text", ",".join(steps), options=options
    )
    assert capture.summary()["samples_invalid"] == 0
    passes = {}
    for row in capture.rows("pass", "--frames", "2-"):
        if row["frame"] % 2 == 0 and row["group"]:
            assert row["target"].startswith(TARGETS.get(row["group"], "blits"))
            passes.setdefault((row["pass"], row["group"]), []).append(row["gpu_ns"])
    return [(name, min(times)) for (_, name), times in passes.items()], capture.scene


def assert_found(passes, alone, names):
    shares = [(name, ns / alone[name]) for name, ns in passes if name in names]
    assert {name for name, _ in shares} == set(names)
    assert all(1 / 3 < share < 3 for _, share in shares), shares


def assert_points_are_free(passes):
    least = min(ns for name, ns in passes if name != "point")
    assert max(ns for name, ns in passes if name == "point") < least / 3, passes


@pytest.mark.parametrize("mode", ["pass", "draw", "serial"])
@pytest.mark.timed
def test_a_point_is_not_charged_for_the_work_around_it(profiler, mode):
    passes, alone = measure(profiler, among("point", WORK), "--gpu-timing", mode)
    assert [name for name, _ in passes] == among("point", WORK)
    assert_found(passes, alone, WORK)
    assert_points_are_free(passes)


@pytest.mark.timed
def test_expensive_draws_and_the_work_between_them_each_keep_their_time(profiler):
    passes, alone = measure(profiler, among("fill", WORK), "--gpu-timing", "pass")
    assert_found(passes, alone, ["fill", *WORK])


@pytest.mark.parametrize("mode", ["pass", "draw"])
@pytest.mark.timed
def test_on_a_renderer_that_runs_commands_in_order(profiler, mode):
    steps = ["point", "clear", "point", "blit", "point"]
    options = ["--gpu-timing", mode, *SOFTPIPE_HOST]
    passes, alone = measure(profiler, steps, *options, size=("--size", 64))
    assert_found(passes, alone, ["blit"])
    assert dict(passes)["clear"] > alone["clear"] / 10


@pytest.mark.timed
def test_barriers_compiles_and_small_copies_move_no_time(profiler):
    steps = ["fill", "barrier", "compute", "point", "compile", "copy", "point", "small-copy"]
    passes, alone = measure(profiler, [*steps, "fill"], "--gpu-timing", "pass")
    assert_found(passes, alone, ["fill", "compute", "copy"])
    assert all(ns < alone["fill"] / 3 for name, ns in passes if name in ("point", "small-copy"))


def test_a_stream_of_small_copies_is_not_flushed_one_by_one(profiler):
    count = profiler.folder / "flushes"
    options = ["--gpu-timing", "pass", *fault("none"), "--host-env", f"FAULT_FLUSH_COUNT={count}"]
    capture = profiler.scene("steps", "--text", "stream", "--frames", 1, options=options)
    assert len(capture.rows("pass")) >= 2000 and capture.rows("frame")[0]["gpu_ns"]
    assert int(count.read_text()) < 200
