# SPDX-License-Identifier: MIT
"""Every draw is counted, and tied to the host's work for it."""

import json

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, SCENE, Capture, fault


def assert_all_joined(summary, frames, draws_per_frame):
    assert summary["frames"] == frames
    assert summary["draws"] == summary["draws_joined"] == frames * draws_per_frame
    assert (summary["records_dropped"], summary["truncated"]) == (0, False)


@pytest.mark.parametrize(
    "api",
    [["--platform", "glx"], ["--platform", "egl"], ["--platform", "egl", "--gles"]],
    ids=["glx", "egl", "gles"],
)
def test_window_systems(profiler, api):
    summary = profiler.scene("draws", "--amount", 3, *api).summary()
    assert_all_joined(summary, 20, 3)
    assert summary["frames_timed"] == 19


@pytest.mark.parametrize("level", ["calls", "all"])
def test_a_frame_that_overflows_the_command_buffer(profiler, level):
    capture = profiler.scene(
        "draws", "--amount", 12000, "--frames", 3, "--platform", "egl", options=["--record", level]
    )
    assert_all_joined(capture.summary(), 3, 12000)

    submits = capture.rows("submit", "--frames", "1")
    assert [row["reason"] for row in submits] == ["buffer-full", "buffer-full", "swap"]
    assert submits[0]["bytes"] == approx(65 * 1024 * 4, abs=100)
    assert sum(row["draws"] for row in submits) == 12000

    draws = capture.rows("draw", "--frames", "1")
    # All of a short call's time may be off the CPU.
    assert all(row["guest_ns"] + row["guest_blocked_ns"] > 0 for row in draws)
    assert all(row["gl_driver_ns"] + row["host_blocked_ns"] > 0 for row in draws)
    assert sum(row["submits"] for row in draws) == 2


def test_each_range_of_a_multi_draw_is_a_draw(profiler):
    capture = profiler.scene("multidraw", "--frames", 4)
    assert_all_joined(capture.summary(), 4, 20)
    assert [row["draws"] for row in capture.rows("draw", "--frames", "2")] == [1] * 20


def test_pixel_paths_are_draws_and_mesas_own_quads_are_not(profiler):
    capture = profiler.scene("pixel-paths", "--frames", 4)
    assert_all_joined(capture.summary(), 4, 2)
    functions = {row["name"]: row for row in capture.rows("function")}
    assert (functions["clear_with_quad"]["calls"], functions["clear_with_quad"]["draws"]) == (4, 0)


def test_the_hud_is_not_the_programs_work(profiler):
    capture = profiler.scene("draws", "--amount", 3, env={"GALLIUM_HUD": "fps,cpu"})
    summary = capture.summary()
    assert_all_joined(summary, 20, 3)
    assert summary["per_frame"]["uploads"] == 0
    assert {row["name"]: row["calls"] for row in capture.rows("function")}["hud"] == 20


def test_a_cost_lands_on_the_draw_that_has_it(profiler):
    """In the same submit as a clear and a flush, which must get none of it."""
    calls = profiler.scene("vertex", "--frames", 3).rows("call", "--frames", "2")
    most_expensive = max(calls, key=lambda row: row["host_ns"])
    assert most_expensive["name"] == "draw_vbo"
    assert most_expensive["host_ns"] > 0.8 * sum(row["host_ns"] for row in calls)


def test_two_contexts_on_two_threads(profiler):
    capture = profiler.scene("threads", *OFFSCREEN, options=["--frame-on", "finish"])
    contexts = sorted(capture.rows("context"), key=lambda row: row["draws"])
    assert len(contexts) == 2
    for row, draws in zip(contexts, [7, 6000]):
        assert_all_joined(capture.summary("--context", row["context"]), 20, draws)


def test_two_windows_keep_their_own_frames(profiler):
    capture = profiler.scene("windows")
    summary = capture.summary()
    assert_all_joined(summary, 20, 3)
    (other,) = [row for row in summary["contexts"] if row["context"] != summary["context"]]
    assert_all_joined(capture.summary("--context", f"{other['pid']}:{other['context']}"), 10, 5)
    assert f"--context picks another: {other['context']} (10 frames)" in capture.words()


def test_children_get_their_own_files(profiler):
    capture = profiler.scene("fork", options=["--keep-parts", "parts"])
    contexts = sorted(capture.rows("context"), key=lambda row: row["frames"])
    assert [(row["frames"], row["draws_joined"]) for row in contexts] == [(5, 5), (20, 40)]
    assert {path.name for path in (profiler.folder / "parts").glob("guest-*")} == {
        f"guest-{row['pid']}.vprof" for row in contexts
    }


def test_exit_with_a_live_context_loses_nothing(profiler):
    capture = profiler.scene("abandon")
    assert_all_joined(capture.summary(), 20, 1)
    assert all(row["gpu_ns"] is not None for row in capture.rows("frame"))
    unfinished = capture.rows("draw", "--frames", "20")
    assert len(unfinished) == 3 and all(row["host_ns"] for row in unfinished)


@pytest.mark.parametrize("end", ["flush", "finish", "readback", "marker"])
def test_other_frame_boundaries(profiler, end):
    scene = ["draws", "--amount", 3, "--platform", "offscreen", "--end", end]
    assert_all_joined(profiler.scene(*scene, options=["--frame-on", end]).summary(), 20, 3)

    unframed = profiler.scene(*scene, options=["--frame-on", "swap"])
    assert unframed.summary()["frames"] == 0
    assert f"try --frame-on {end}" in unframed.words()
    assert len(unframed.rows("draw")) == 60


@pytest.mark.parametrize("end", ["swap", "marker"])
def test_a_range_of_frames(profiler, end):
    capture = profiler.scene(
        "draws", "--amount", 3, "--end", end, options=["--frames", "5-9", "--frame-on", end]
    )
    assert_all_joined(capture.summary(), 5, 3)
    assert [row["frame"] for row in capture.rows("frame")] == [5, 6, 7, 8, 9]
    assert [row["frame"] for row in capture.rows("draw")] == sorted([5, 6, 7, 8, 9] * 3)
    assert sum(row["draws"] for row in capture.rows("submit")) == 15


def test_uploads_are_counted_exactly_and_tied_to_their_transfers(profiler):
    capture = profiler.scene("small-uploads", "--frames", 4)
    (frame,) = capture.rows("frame", "--frames", "2")
    assert (frame["uploads"], frame["upload_bytes"]) == (200, 200 * 64)

    uploads = [row for row in capture.rows("call", "--frames", "2") if row["bytes"]]
    assert len(uploads) == 200
    assert all(row["upload_ns"] + row["host_blocked_ns"] > 0 for row in uploads)
    assert sum(row["upload_ns"] for row in uploads) == frame["upload_ns"]


def test_a_readback_gets_the_hosts_copy(profiler):
    capture = profiler.scene("readback", "--amount", 10, "--frames", 4)
    maps = [row for row in capture.rows("call", "--frames", "2") if row["name"] == "texture_map"]
    assert [(row["gl_name"], row["bytes"]) for row in maps] == [("glReadPixels", 64)] * 10
    assert all(row["readback_ns"] + row["host_blocked_ns"] > 0 for row in maps)


def test_separate_files_give_the_same_draws_as_the_ring(profiler):
    def draws(capture):
        return [
            (row["frame"], row["call"], row["program"], row["group"], row["host_ns"] > 0)
            for row in capture.rows("draw")
        ]

    ring = profiler.scene("labels")
    profiler.scene("labels", options=["--keep-parts", "parts"])
    guest, host = sorted((profiler.folder / "parts").iterdir())
    assert (Capture(guest).summary()["sides"], Capture(host).summary()["sides"]) == (
        "guest",
        "host",
    )

    assert profiler.command("merge", guest, host, "-o", "merged.vprof").returncode == 0
    merged = Capture(profiler.folder / "merged.vprof")
    assert_all_joined(merged.summary(), 20, 4)
    assert draws(merged) == draws(ring)
    assert merged.summary()["clock"]["error_ns"] < MS


def test_merging_drops_what_the_ring_already_returned(profiler):
    hosts = profiler.folder / "hosts"
    capture = profiler.scene("labels", options=["--host-env", f"VIRGLPROF_HOST_OUTPUT={hosts}"])
    assert (
        profiler.command("merge", capture.path, *hosts.iterdir(), "-o", "m.vprof").returncode == 0
    )
    assert Capture(profiler.folder / "m.vprof").rows("call") == capture.rows("call")


def test_on_one_machine_the_clocks_agree_within_the_stated_error(profiler):
    clock = profiler.scene("plain").summary()["clock"]
    assert abs(clock["offset_ns"]) <= clock["error_ns"] < MS


@pytest.mark.timed
def test_a_host_clock_that_is_ahead_and_gaining(profiler):
    """The fault puts it 1000 seconds ahead, gaining 500 ppm."""
    capture = profiler.scene("fragment", "--frames", 100, options=fault("clock"))
    summary = capture.summary()
    assert summary["clock"]["offset_ns"] == approx(1000 * 1000 * MS, abs=5 * MS)
    assert summary["clock"]["drift_ppm"] == approx(500, abs=150)
    assert summary["limit"] == "gpu"
    assert summary["limit_shares"]["sync_ns"] < summary["limit_shares"]["gpu_ns"] / 5


def test_each_pause_is_found_though_no_ping_was_due(profiler):
    """The fault moves the host's clock on by a second at every tenth frame."""
    capture = profiler.scene("plain", "--frames", 45, options=fault("pauses"))
    summary = capture.summary()
    assert summary["pauses"] == 4
    assert summary["paused_ns"] == approx(4000 * MS, abs=100 * MS)
    for row in capture.rows("submit"):
        assert row["early_ns"] <= summary["clock"]["error_ns"] and row["queue_ns"] < 900 * MS


def test_transfers_without_a_tag_go_to_their_own_context(profiler):
    capture = profiler.scene("one-uploads", "--frames", 4, "--platform", "egl")
    moved = [
        sum(
            row["transfer_bytes"] or 0
            for row in capture.rows("submit", "--frames", "2", "--context", context)
        )
        for context in (0, 1)
    ]
    assert moved == [0, 150 * 64]


def test_contexts_before_and_after_exec(profiler):
    capture = profiler.scene("exec")
    assert sorted(capture.summary("--context", number)["draws"] for number in (0, 1)) == [5, 40]


def test_a_range_that_is_never_reached(profiler):
    options = ["--frames", "100-200", "--format", "json"]
    process = profiler.run(*options, "--", SCENE, "plain", status=125).process
    summary = json.loads(process.stderr[: process.stderr.rindex("}") + 1])
    assert (summary["frames"], summary["advice"]) == (0, None)
    assert "ended before frames 100-200" in summary["verdict"]
