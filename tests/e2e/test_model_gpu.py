# SPDX-License-Identifier: MIT
"""Times and verdicts on a GPU that runs beside the CPU, and behaves as real drivers do."""

import pytest
from pytest import approx

from harness import MS, OFFSCREEN
from model_gpu import PERSONALITIES, Mix, Run

pytestmark = pytest.mark.timed

TILERS = ["tiler", "last-tile", "blocking"]


@pytest.mark.parametrize("personality", PERSONALITIES)
def test_pass_times_are_the_schedules(profiler, personality):
    run = Run(profiler, Mix(personality, "late", 500, 1500, 30000, 5000), 12)
    summary = run.capture.summary()
    assert summary["gpu_timing"] == ("pass" if personality in TILERS else "draw")
    assert summary["samples_invalid"] == 0
    assert all(error < ns / 10 for error, ns in run.pass_errors()), run.pass_errors()


def test_a_driver_that_blocks_is_not_made_to(profiler):
    run = Run(profiler, Mix("blocking", "queued", 500, 500, 20000), 30)
    assert run.times("reload") == []
    assert len([ns for _, ns in run.times("stall") if ns > MS]) <= 2


@pytest.mark.parametrize(
    "mix, limit",
    [
        (Mix("immediate", "late", 12000, 500, 21000), "gpu"),
        (Mix("tiler", "early", 12000, 500, 21000), "gpu"),
        (Mix("immediate", "late", 21000, 500, 9000), "app"),
        (Mix("immediate", "serial", 21000, 500, 9000), "app"),
        (Mix("immediate", "queued", 500, 19000, 9000), "host-cpu"),
        (Mix("spinning", "queued", 500, 500, 19000), "gpu"),
        (Mix("threaded", "serial", 500, 19000, 3000), "host-cpu"),
    ],
    ids=str,
)
def test_the_limit_is_on_the_critical_path(profiler, mix, limit):
    summary = Run(profiler, mix, 32).capture.summary()
    assert summary["limit"] == limit
    if limit == "gpu":
        assert summary["utilisation"]["gpu"] > 0.6 > summary["utilisation"]["host"]
        room_ns = summary["frame_stats"]["mean_ns"] - mix.app * 1000
        assert summary["headroom_ns"] == approx(room_ns, abs=5 * MS)
    assert any("thread of its own" in note for note in summary["notes"]) == (
        mix.personality == "threaded"
    )


def test_a_gpu_that_starts_late_is_not_the_vmms_fault(profiler):
    summary = Run(profiler, Mix("competing", "serial", 500, 500, 2000, 19000), 16).capture.summary()
    assert summary["limit"] == "sync" and "another program that has the GPU" in summary["advice"]
    assert summary["between"]["gpu_queue_ns"] == approx(19 * MS, rel=0.2)
    assert summary["between"]["fence_ns"] < 5 * MS


def test_vsync(profiler):
    summary = Run(profiler, Mix("vsync", "late", 1000, 500, 3000), 120).capture.summary()
    assert summary["limit"] == "capped" and " fps by vsync" in summary["verdict"]
    assert summary["cap"]["period_ns"] == approx(1000 * MS / 60, rel=0.004)
    assert 6 * MS < summary["headroom_ns"] < 14 * MS


def test_zink_on_lavapipe(profiler):
    """A real driver with a thread of its own, that submits late. Its true times are not known."""
    settings = ["GALLIUM_DRIVER=zink", "LIBGL_ALWAYS_SOFTWARE=1"]
    options = [word for setting in settings for word in ("--host-env", setting)]
    capture = profiler.scene("fragment", *OFFSCREEN, options=["--frame-on", "finish", *options])
    summary = capture.summary()
    assert summary["source"]["host_renderer"].startswith("zink")
    assert summary["draws_joined"] == summary["draws"] == 20
    # Zink's fence can come before its last work ends, and a VMM is never made to wait for that.
    assert summary["samples_invalid"] == summary["samples"]["unfinished"] <= 1
    assert summary["limit"] == "gpu"
    assert summary["gpu_ns"] == approx(capture.scene["frame_ns"], rel=0.3)
