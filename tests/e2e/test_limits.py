# SPDX-License-Identifier: MIT
"""Each scene plants one cost. The report must name it and size it."""

import pytest
from pytest import approx

from harness import GLES_HOST, MS

pytestmark = pytest.mark.timed


def found_in_guest(part):
    return lambda summary: summary["guest_budget"][part]


def host_cpu(summary):
    # On a busy machine the host's thread is off the CPU for part of its commands.
    return sum(summary["host_budget"].values()) + summary["host_blocked_ns"]


def uploading(summary):
    """The copy in the guest, and the one on the host."""
    return (
        summary["guest_budget"]["driver_ns"]
        + summary["host_budget"]["upload_ns"]
        + summary["host_blocked_ns"]
    )


def reading_back(summary):
    return summary["guest_budget"]["wait_ns"] + summary["guest_budget"]["driver_ns"]


PLANTED = [
    ("app", "app", found_in_guest("app_ns")),
    ("sleep", "idle", found_in_guest("idle_ns")),
    ("fragment", "gpu", lambda summary: summary["gpu_ns"]),
    ("draws", "host-cpu", host_cpu),
    ("readback", "readback", reading_back),
    ("upload", "upload", uploading),
    ("compile", "compile", lambda summary: summary["host_budget"]["compile_ns"]),
    ("vertex", "host-cpu", lambda summary: host_cpu(summary) - summary["host_budget"]["decode_ns"]),
]


@pytest.fixture(scope="module")
def empty_frame_ns(module_profiler):
    return module_profiler.scene("plain", options=["--bare"]).scene["frame_ns"]


@pytest.mark.parametrize("scene, limit, found", PLANTED, ids=[case[0] for case in PLANTED])
def test_planted_cost(profiler, empty_frame_ns, scene, limit, found):
    # Each must outweigh the few milliseconds for which a busy machine puts off a waking.
    capture = profiler.scene(scene, "--frames", 30, *["--amount", 16] * (scene == "upload"))
    summary = capture.summary()
    # Where the scene cannot time its cost directly, it is all that it adds to an empty frame.
    planted_ns = capture.scene["planted_ns"] or capture.scene["frame_ns"] - empty_frame_ns

    assert summary["limit"] == limit
    # The scene's clock also runs while the other side works or wakes.
    assert 0.7 * planted_ns < found(summary) < 1.2 * planted_ns
    assert summary["frame_stats"]["mean_ns"] == approx(capture.scene["frame_ns"], rel=0.05)
    parts = [ns for key, ns in summary["guest_budget"].items() if key != "frontend_ns"]
    assert sum(parts) == approx(summary["frame_stats"]["mean_ns"], abs=5)
    assert summary["draws_joined"] == summary["draws"] > 0


def test_the_drivers_copy_of_an_upload_is_not_the_profilers(profiler):
    rows = profiler.scene("upload").rows("symbol", "--frames", "1-")
    assert next(row for row in rows if row["side"] == "guest")["layer"] == "guest-driver"


@pytest.mark.parametrize(
    "scene, limit",
    [("fragment", "gpu"), ("compile", "compile"), ("draws", "host-cpu"), ("upload", "upload")],
)
def test_recording_only_frames_finds_the_same_limit(profiler, scene, limit):
    capture = profiler.scene(scene, "--frames", 10, options=["--record", "frames"])
    assert capture.summary()["limit"] == limit
    assert capture.rows("call") == []
    assert all(row["draws"] and row["host_ns"] for row in capture.rows("frame"))


@pytest.mark.parametrize("scene", [["stall"], ["fragment", "--end", "readback"]], ids=" ".join)
def test_a_transfer_that_waits_for_rendering_is_not_blamed(profiler, scene):
    summary = profiler.scene(*scene, "--frames", 10).summary()
    assert (summary["limit"], summary["stalls"][0]["why"]) == ("gpu", "gpu")
    assert "most expensive pass" in summary["advice"]


def test_a_transfer_that_keeps_the_program_from_its_work(profiler):
    """The draw outweighs the time slice that the program may lose to it inside glFlush."""
    summary = profiler.scene("stall-then-work", "--frames", 6, "--amount", 800).summary()
    gains = {finding["id"]: finding["gain_ns"] for finding in summary["findings"]}
    overlap_ns = min(summary["guest_budget"]["app_ns"], summary["gpu_ns"])
    assert gains["map-busy-buffer"] == approx(overlap_ns, rel=0.3)


def test_waiting_for_an_idle_host_is_sync(profiler):
    summary = profiler.scene("finish", "--frames", 10).summary()
    assert summary["limit"] == "sync"
    assert summary["stalls"][0]["name"] == "glFinish"
    assert summary["per_frame"]["round_trips"] >= 200


def test_copying_a_large_window_is_present(profiler):
    capture = profiler.scene("draws", "--amount", 1, "--size", 1024, "--frames", 30)
    summary = capture.summary()
    assert summary["limit"] == "present"
    assert summary["guest_budget"]["present_ns"] > summary["frame_stats"]["mean_ns"] / 3


def test_a_gles_program_on_a_gles_host(profiler):
    capture = profiler.scene("fragment", "--platform", "egl", "--gles", options=GLES_HOST)
    summary = capture.summary()
    assert summary["source"]["versions"]["host_gl"].startswith("OpenGL ES")
    assert (summary["source"]["api"], summary["limit"]) == ("GLES", "gpu")
    assert summary["gpu_ns"] == approx(capture.scene["frame_ns"], rel=0.2)
    assert summary["samples_invalid"] == 0


def test_compile_time_is_not_gpu_time(profiler):
    capture = profiler.scene("compile", "--frames", 10)
    summary = capture.summary()
    assert summary["gpu_ns"] < summary["host_budget"]["compile_ns"] / 10
    assert 0 < summary["compile_estimated_ns"] <= summary["host_budget"]["compile_ns"]
    assert summary["per_frame"]["links"] >= 1
    assert "estimated from first draws" in capture.words()


def test_vertex_work_on_a_software_host_is_explained(profiler):
    assert "software renderer does vertex work" in profiler.scene("vertex", "--frames", 5).words()


def test_one_slow_frame_is_the_worst_but_not_the_limit(profiler):
    summary = profiler.scene("spike").summary()
    assert summary["worst_frame"]["frame"] == 7
    assert summary["worst_frame"]["limit"] == "app"
    assert summary["frame_stats"]["max_ns"] >= 400 * MS > 10 * summary["frame_stats"]["median_ns"]
    assert summary["limit_shares"]["app_ns"] < 2 * MS


def test_without_gpu_timing_a_gpu_wait_names_no_limit(profiler):
    summary = profiler.scene("fragment", "--frames", 8, options=["--gpu-timing", "off"]).summary()
    assert (summary["limit"], summary["gpu_ns"], summary["gpu_timing"]) == (None, None, "off")


def test_a_host_that_runs_behind(profiler):
    """glFlush does not wait, so the guest runs ahead of a slow GPU."""
    behind = profiler.scene(
        "fragment", "--platform", "offscreen", "--end", "flush", options=["--frame-on", "flush"]
    ).summary()
    in_step = profiler.scene("fragment", "--frames", 8).summary()
    assert behind["host_lag_frames"] > 1
    assert in_step["host_lag_frames"] < 0.1


def test_a_context_handed_between_threads(profiler):
    summary = profiler.scene("hand-over", "--platform", "egl").summary()
    assert summary["limit"] == "idle"
    assert summary["guest_budget"]["idle_ns"] >= 19 * MS


def test_blits_that_the_driver_waits_for_are_gpu_time(profiler):
    capture = profiler.scene("mipmaps", "--frames", 12)
    summary = capture.summary()
    assert (summary["limit"], summary["passes"][0]["target"]) == ("gpu", "blits and copies")
    assert summary["gpu_ns"] == approx(capture.scene["frame_ns"], rel=0.2)
