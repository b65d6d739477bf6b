# SPDX-License-Identifier: MIT
"""`run` inside a QEMU guest, over virtio-gpu, with both sides coming through the ring."""

import json
import time
from statistics import median

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, SANDBOX, SCENE, VIRGLPROF, Capture, wait_until
from sampling import assert_shares
from vm import assert_aligned, booted

pytestmark = [pytest.mark.headless, pytest.mark.timed]

BY_FINISH = ["--frame-on", "finish"]
# Just long enough on the GPU to miss the look that QEMU takes at once.
TINY = ["fragment", "--amount", 5]


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    with booted(tmp_path_factory.mktemp("vm")) as running:
        running.keep_rendering_off_the_vmm()
        yield running


def offscreen(guest, *scene, frames=12):
    return guest.scene(*scene, "--frames", frames, *OFFSCREEN, options=BY_FINISH)


# First, since the X server takes the display for good once a program has asked for it.
def test_kmscube(guest):
    summary = assert_aligned(guest.run("--", "kmscube", "-c", 60))
    assert (summary["frames_timed"], summary["per_frame"]["draws"]) == (60, 6)
    assert summary["gpu_ns"] > 0 and "emulated" in " ".join(summary["notes"])


@pytest.mark.slow
def test_an_eglretrace_replay(guest, profiler):
    trace = guest.folder / "scene.trace"
    scene = [SCENE, "ratio", "--amount", 1, "--frames", 8, "--platform", "egl"]
    profiler.run("--bare", "--", "apitrace", "trace", "--api", "egl", "-o", trace, *scene)

    capture = guest.run(trace)
    summary = assert_aligned(capture)
    assert summary["source"]["command"].startswith("eglretrace")
    assert (summary["frames"], summary["draws"]) == (8, 32)
    assert {row["name"] for row in capture.rows("draw")} == {"glDrawArrays"}


@pytest.mark.parametrize("platform", [pytest.param("glx", marks=pytest.mark.slow), "egl"])
def test_x11_and_the_wait_for_it(guest, platform):
    """The scene does nothing but swap, so it neither works nor sleeps of itself."""
    summary = assert_aligned(guest.scene("plain", "--frames", 40, "--platform", platform))
    assert summary["guest_budget"]["present_ns"] > 3 * summary["guest_budget"]["idle_ns"]


def test_glfinish_after_tiny_work_is_the_vmms_fault(guest):
    capture = offscreen(guest, *TINY, frames=60)
    summary = assert_aligned(capture)
    assert summary["limit"] == "sync" and "It is the VMM, not your draws" in capture.words()

    # QEMU looks again after 10 ms.
    stalls = capture.rows("stall", "--frames", "1-58", "--match", "glFinish")
    late = [row["fence_poll_ns"] for row in stalls if row["wait_ns"] > 5 * MS]
    assert 5 * MS < median(late) < 11 * MS
    between = summary["between"]
    assert between["fence_ns"] > between["fence_poll_ns"] > 0.7 * between["fence_ns"]
    assert summary["fence_latency_ns"] > 2 * MS and "fence latency" in capture.words()

    kernel = summary["kernel"]
    assert kernel["wait_ns"] == approx(summary["guest_budget"]["wait_ns"], rel=0.3)
    assert 0 < kernel["submit_ns"] < kernel["wait_ns"] and " in submits, " in capture.words()


@pytest.mark.slow
def test_mapping_a_busy_buffer(guest):
    summary = offscreen(guest, "stall").summary()
    stall = summary["stalls"][0]
    assert (summary["limit"], stall["why"], stall["name"]) == ("gpu", "gpu", "glMapBuffer")
    assert '"corners"' in stall["object"]


@pytest.mark.slow
def test_many_small_uploads(guest):
    counts = offscreen(guest, "small-uploads", "--amount", 200).summary()["per_frame"]
    assert (counts["uploads"], counts["upload_bytes"]) == (200, 200 * 64)


@pytest.mark.slow
def test_a_command_buffer_that_fills(guest):
    submits = offscreen(guest, "draws", "--amount", 12000, frames=3).rows("submit", "--frames", "1")
    assert [row["reason"] for row in submits] == ["buffer-full", "buffer-full", "glFinish"]
    assert submits[0]["bytes"] > 250_000


@pytest.mark.slow
def test_many_small_readbacks(guest):
    summary = offscreen(guest, "readback", "--amount", 100, frames=4).summary()
    assert (summary["limit"], summary["stalls"][0]["name"]) == ("readback", "glReadPixels")
    counts = summary["per_frame"]
    assert (counts["readbacks"], counts["readback_bytes"]) == (100, 100 * 64)


@pytest.mark.slow
def test_one_program_compiles_and_holds_up_another(guest):
    """And neither is told what the other was doing."""
    compiler = guest.start_scene("compile", "--frames", 25, *OFFSCREEN, options=BY_FINISH)
    victim = guest.start_scene(*TINY, "--frames", 400, *OFFSCREEN, options=BY_FINISH)()
    compiler = compiler()
    theirs, ours = assert_aligned(compiler), assert_aligned(victim)

    assert theirs["pid"] != ours["pid"] and len(theirs["contexts"]) == len(ours["contexts"]) == 1
    assert (theirs["draws"], ours["draws"]) == (25, 400)
    assert (theirs["per_frame"]["links"], ours["per_frame"]["links"]) == (1, 0)
    assert theirs["host_budget"]["compile_ns"] > 5 * theirs["gpu_ns"]
    assert ours["host_budget"]["compile_ns"] == 0

    held_ns = ours["between"]["others_ns"] * ours["frames_timed"]
    compiled_ns = sum(row["host_ns"] for row in compiler.rows("frame"))
    assert 0.1 * compiled_ns < held_ns < 1.2 * compiled_ns


@pytest.mark.slow
def test_the_clocks_hold_across_a_pause(guest):
    scene = [SCENE, "steady", "--size", 64, "--frames", 10**9, "--text", guest.folder, *OFFSCREEN]
    finish = guest.start(VIRGLPROF, "run", "-o", "paused.vprof", *BY_FINISH, "--", *scene)
    wait_until((guest.folder / "first").exists)
    paused_ns = 0
    # The clocks are fitted over time, so the stretches between the pauses are planted too.
    for _ in range(2):
        time.sleep(0.8)
        guest.monitor("stop")
        start_ns = time.monotonic_ns()
        time.sleep(0.7)
        paused_ns += time.monotonic_ns() - start_ns
        guest.monitor("cont")
    time.sleep(0.3)
    (guest.folder / "stop").touch()

    capture = Capture(guest.folder / "paused.vprof", finish())
    summary = assert_aligned(capture)
    assert summary["pauses"] >= 1 and summary["paused_ns"] == approx(paused_ns, rel=0.3)
    assert summary["clock"]["error_ns"] < 5 * MS and "as when a VM is paused" in capture.words()
    # Only a submit that was on its way just then has waited for a pause.
    assert sum((row["queue_ns"] or 0) > 500 * MS for row in capture.rows("submit")) <= 4


@pytest.mark.slow
def test_the_hud_has_the_hosts_times(guest):
    env = {"GALLIUM_HUD_PERIOD": "0", "GALLIUM_HUD_DUMP_DIR": guest.folder}
    capture = guest.scene("passes", "--amount", 40, "--frames", 40, options=["--hud"], env=env)
    shown = [float(word) for word in (guest.folder / "virglprof_gpu").read_text().split()]
    assert median(shown) == approx(
        median(row["gpu_ns"] or 0 for row in capture.rows("frame")) / 1000, rel=0.3
    )


def test_doctor(guest):
    found = json.loads(guest.execute(VIRGLPROF, "doctor", "--format", "json").stdout)
    assert found["ok"] and "llvmpipe" in json.dumps(found)


@pytest.mark.slow
@pytest.mark.parametrize("method", ["perf", "timer"])
def test_planted_functions_are_found_and_no_vcpu_is_sampled(guest, method):
    path = guest.folder / f"{method}.vprof"
    scene = [SCENE, "worker-shares", "--amount", 12, "--frames", 100, *OFFSCREEN]
    launcher = [SANDBOX, "no-perf"] if method == "timer" else []
    guest.execute(*launcher, VIRGLPROF, "run", "-o", path, "--", *scene)

    sampling, rows = Capture(path).summary()["cpu_sampling"], Capture(path).rows("symbol")
    assert sampling["guest"]["method"] == method
    assert_shares(rows)
    # The vCPU was busy for all of the planted time.
    host_ns = sum(row["self_ns"] for row in rows if row["side"] == "host")
    assert 0 < host_ns < sum(row["self_ns"] for row in rows if row["side"] == "guest") / 3
    assert sampling["host"]["samples"] < sampling["guest"]["samples"]
