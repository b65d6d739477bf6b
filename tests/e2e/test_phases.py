# SPDX-License-Identifier: MIT
"""A run that is not steady is described as a whole: its phases, and its hitches."""

import pytest
from pytest import approx

from harness import MS

pytestmark = pytest.mark.timed

PLANTED = [12, 37, 62, 87]


@pytest.mark.parametrize(
    "limit, cause",
    [
        ("upload", "glTex[Sub]Image on texture"),
        ("compile", "on the host"),
        ("app", "spin in the guest"),
        ("gpu", "window (256x256) on the GPU"),
    ],
)
def test_hitches_are_found_with_their_cause(profiler, limit, cause):
    capture = profiler.scene("stutter", "--frames", 100, "--text", limit)
    rows = [row for row in capture.rows("hitch") if row["frame"] in PLANTED]
    assert [row["limit"] for row in rows] == [limit] * len(PLANTED), rows
    assert all(cause in row["cause"] for row in rows), rows

    summary = capture.summary()
    assert summary["limit"] == limit and summary["hitch_share"] > 0.3
    assert "of the time goes on" in summary["verdict"]
    # An upload's longer copy may be on either side.
    assert cause.removesuffix(" on texture") in summary["verdict"]
    assert summary["frame_stats"]["low_1_percent_ns"] == summary["frame_stats"]["max_ns"]


def test_a_first_draw_under_new_state_is_a_compile(profiler):
    options = ["--host-env", "MESA_SHADER_CACHE_DISABLE=true"]
    capture = profiler.scene("stutter", "--frames", 100, "--text", "blend", options=options)
    frames = [row for row in capture.rows("frame") if row["frame"] in PLANTED[1:]]
    assert [(row["limit"], row["links"]) for row in frames] == [("compile", 0)] * 3


def test_a_slow_draw_whose_state_is_always_new_is_not(profiler):
    summary = profiler.scene("vertex", "--text", "animated", "--frames", 10).summary()
    assert summary["limit"] == "host-cpu"


def test_only_the_hitches(profiler):
    capture = profiler.scene("stutter", "--frames", 100, "--text", "app")
    rows = capture.rows("hitch")
    frames = sorted(row["frame"] for row in rows)
    assert min(row["excess_ns"] for row in rows if row["frame"] in PLANTED) > 130 * MS

    assert [row["frame"] for row in capture.rows("frame", "--hitches")] == frames
    assert capture.rows("hitch", "--hitches") == rows
    alone = capture.summary("--hitches")
    assert (alone["frames_timed"], alone["limit"]) == (len(frames), "app")

    nothing = profiler.command("report", capture.path, "--hitches", "--frames", "0")
    assert nothing.returncode == 1 and "there is no hitch" in nothing.stderr


@pytest.mark.parametrize("contexts", ["one", pytest.param("anew", marks=pytest.mark.slow)])
def test_a_menu_and_a_level(profiler, contexts):
    capture = profiler.scene("menu-and-level", "--text", contexts)
    summary, rows = capture.summary(), capture.rows("phase")
    assert summary["limit"] == summary["phases"][0]["limit"] == "gpu"
    assert [row["phase"] for row in rows] == list(range(len(rows)))

    def time_of(limit):
        return sum(row["wall_ns"] for row in rows if row["limit"] == limit)

    planted = capture.scene["menu_ns"], capture.scene["level_ns"]
    assert (time_of("app"), time_of("gpu")) == approx(planted, rel=0.3), rows
    assert "phases, the limit is gpu for" in summary["verdict"]
    assert "phases, the limit is gpu for" in " ".join(capture.process.stderr.split())

    menu = next(row for row in rows if row["limit"] == "app")
    alone = capture.summary("--phase", menu["phase"])
    assert (alone["limit"], alone["frames_timed"]) == ("app", menu["frames"])
    assert len(capture.rows("frame", "--phase", menu["phase"])) == menu["frames"]

    missing = profiler.command("report", capture.path, "--phase", len(rows))
    assert missing.returncode == 1 and f"has no phase {len(rows)}" in missing.stderr


def test_a_program_that_blocks_now_and_then_is_limited_by_the_gpu(profiler):
    """It only flushes, so it runs ahead until the transport is full."""
    arguments = ["--amount", 20, "--frames", 1200, "--platform", "offscreen", "--end", "flush"]
    summary = profiler.scene("fragment", *arguments).summary()
    assert summary["frame_stats"]["median_ns"] < summary["frame_stats"]["mean_ns"] / 5
    assert summary["limit"] == "gpu" and summary["hitch_share"] < 0.2
