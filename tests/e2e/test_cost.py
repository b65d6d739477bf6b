# SPDX-License-Identifier: MIT
"""What keeps recording cheap loses nothing, and the report says what it did cost."""

import pytest
from pytest import approx

from sampling import by_name, profiler_for


@pytest.mark.timed
def test_the_cost_is_that_of_the_chosen_frames(profiler):
    scene = ["draws", "--text", "burst", "--amount", 30000, "--frames", 40]
    capture = profiler.scene(*scene, options=["--sample", "off"])
    quiet, busy = (capture.summary("--frames", frames)["overhead"] for frames in ("5-18", "25-38"))
    for side in ("guest_ns", "host_ns"):
        # No draw is recorded in under 10 ns.
        assert busy[side] > max(30000 * 10, 3 * quiet[side]) and quiet[side] > 0
    assert "Cost recording took about" in capture.words()


@pytest.mark.timed
def test_untimed_draws_are_counted_and_their_flushes_are_seen(profiler):
    by_calls, by_frames = (
        profiler.scene("draws", "--frames", 30, options=["--record", level]).summary()
        for level in ("calls", "frames")
    )
    for key in ("draws", "submits", "command_bytes"):
        assert by_frames["per_frame"][key] == approx(by_calls["per_frame"][key], rel=0.01)
    budget = by_frames["guest_budget"]
    assert by_frames["limit"] == "host-cpu" and budget["wait_ns"] > 5 * budget["idle_ns"]
    # One draw in seven is timed.
    assert budget["driver_ns"] > budget["app_ns"] / 3


@pytest.mark.timed
@pytest.mark.parametrize("rate, moves", [(499, True), (997, False)])
def test_a_thread_that_often_wakes_is_moved_from_perf_to_a_timer(tmp_path, rate, moves):
    profiler = profiler_for("perf", tmp_path)
    capture = profiler.scene("quick-shares", "--frames", 1200, options=["--sample", rate])
    sampling = capture.summary()["cpu_sampling"]["guest"]
    assert (sampling["method"], sampling["moved_to_timer"] > 0) == ("perf", moves)
    total_ns = by_name(capture.rows("symbol"))["simulate"]["total_ns"]
    assert total_ns == approx(1200 * 7 * 130_000, rel=0.35)
