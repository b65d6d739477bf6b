# SPDX-License-Identifier: MIT
"""A thread that is off the CPU may be asleep, capped, starved, paused or waiting for another."""

import os
import signal
import time

import pytest
from pytest import approx

from harness import MS, Capture
from live import running

pytestmark = pytest.mark.timed


def test_a_wait_for_a_busy_thread_names_it(profiler):
    summary = profiler.scene("physics", "--text", "physics", "--frames", 40).summary()
    assert (summary["limit"], summary["waits_for"]["thread"]) == ("app", "physics")
    assert 'it waits for its thread "physics"' in summary["verdict"]


@pytest.mark.parametrize("way", ["sleep", "lock"])
def test_sleep_beside_a_busy_thread_is_sleep(profiler, way):
    summary = profiler.scene("background", "--text", way, "--frames", 30).summary()
    assert (summary["limit"], summary["waits_for"]["thread"]) == ("idle", None)


def test_a_thread_that_is_preempted_is_starved(profiler):
    summary = profiler.scene("preempted", "--frames", 20).summary()
    assert summary["limit"] == "starved"
    assert summary["limit_shares"]["app_ns"] == approx(10 * MS, rel=0.2)


@pytest.mark.parametrize("text, limit", [("copy", "readback"), ("heavy", "gpu")])
def test_a_wait_is_followed_into_a_workers_context(profiler, text, limit):
    summary = profiler.scene("handoff", "--text", text, "--frames", 40).summary()
    assert (summary["context"], summary["limit"], summary["waits_for"]["context"]) == (0, limit, 1)
    assert summary["stalls"][0]["name"] == ("glReadPixels" if text == "copy" else "glFinish")


def test_a_wait_in_another_context_of_the_same_thread(profiler):
    summary = profiler.scene("worker", "--frames", 20).summary()
    assert (summary["limit"], summary["passes"][0]["group"]) == ("gpu", "context 0")


def test_a_frame_limiter(profiler):
    scene = ["sleep-limited", "--text", "uneven", "--amount", 5, "--frames", 120]
    summary = profiler.scene(*scene).summary()
    assert summary["limit"] == "capped" and "by a frame limiter" in summary["verdict"]
    assert summary["cap"]["period_ns"] == approx(27 * MS, rel=0.01)
    assert 15 * MS < summary["headroom_ns"] < 27 * MS


def test_a_wait_for_the_x_servers_copy_is_no_cap(profiler):
    summary = profiler.scene("plain", "--platform", "egl", "--size", 800, "--frames", 120).summary()
    assert summary["limit"] != "capped" and summary["cap"]["period_ns"] is None


def test_a_program_that_is_stopped_was_paused(profiler):
    with running(profiler) as program:
        program.ctl("start", "-o", program.folder / "a.vprof")
        program.assert_draws_on()
        os.kill(program.pid, signal.SIGSTOP)
        time.sleep(2)
        os.kill(program.pid, signal.SIGCONT)
        program.assert_draws_on()
        program.ctl("stop")
        summary = Capture(program.folder / "a.vprof").summary()
    assert summary["pauses"] == 1 and summary["paused_ns"] > 1800 * MS
    assert summary["frame_stats"]["max_ns"] < 1000 * MS
    assert any("was paused" in note for note in summary["notes"])
