# SPDX-License-Identifier: MIT
"""The guest times the GPU itself: on the distribution's virglrenderer, and on a local driver."""

import json
import re
from statistics import median

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, PLANTED, SCENE, Capture, execute, guest_environment, vtest_server
from model_gpu import Mix, Run
from slow_paths import RULES, by_id, scene_of
from vm import IN_VM

STOCK = ["--stock-host"]
LOCAL = ["--transport", "none"]
# With no library of ours in its path, QEMU loads the distribution's.
STOCK_VM = [*IN_VM, "--vm-display", "none", "--host-env", "LD_LIBRARY_PATH="]


@pytest.fixture(scope="module")
def stock():
    """Options and variables that put a command's program on the distribution's vtest server."""
    with vtest_server(stock=True) as socket:
        env = {"GALLIUM_DRIVER": "virpipe", "VTEST_SOCKET_NAME": str(socket)}
        yield {"options": LOCAL, "env": env}


def assert_finds_both_passes(capture):
    """The scene's first pass has four times the work of its second, and they are all its frame."""
    summary = capture.summary()
    rows = [row for row in capture.rows("pass", "--frames", "1-") if row["draws"]]
    heavy, light = (median(row["gpu_ns"] for row in rows[i::2]) for i in (0, 1))

    assert (summary["sides"], summary["gpu_timing"], summary["limit"]) == ("guest", "pass", "gpu")
    assert summary["samples_invalid"] == 0 and summary["host_budget"]["decode_ns"] is None
    assert summary["gpu_ns"] == approx(capture.scene["frame_ns"], rel=0.25)
    assert 2.5 < heavy / light < 6


@pytest.mark.timed
def test_passes_on_the_distributions_host(profiler, stock):
    capture = profiler.scene("passes", "--frames", 10, **stock)
    assert_finds_both_passes(capture)
    assert "The GPU was timed from the guest. The host's work is not seen" in capture.words()


@pytest.mark.timed
def test_passes_on_a_local_driver(profiler):
    assert_finds_both_passes(profiler.scene("passes", "--frames", 10, options=LOCAL))


@pytest.mark.timed
@pytest.mark.parametrize(
    "scene, limit", [("draws", "host-cpu"), ("upload", "upload"), ("compile", "compile")]
)
def test_the_hosts_own_work_is_not_put_down_to_the_gpu(profiler, stock, scene, limit):
    summary = profiler.scene(scene, "--frames", 10, **stock).summary()
    assert summary["limit"] == limit
    assert summary["gpu_ns"] < summary["frame_stats"]["mean_ns"] / 3


def test_timing_adds_no_submit_or_round_trip_and_changes_no_pixel(profiler):
    scene = ["image", "--frames", 4, *OFFSCREEN]
    timed = profiler.scene(*scene, options=STOCK)
    untimed = profiler.scene(*scene, options=[*STOCK, "--gpu-timing", "off"])

    assert timed.scene["hash"] == untimed.scene["hash"]
    assert timed.summary()["gpu_ns"] > 0 and untimed.summary()["gpu_missing"] == "off"
    assert len(timed.rows("submit")) == len(untimed.rows("submit"))
    assert not [row for row in timed.rows("stall") if row["function"] == "draw_vbo"]


def test_a_selection_on_the_page_says_no_more_than_the_report(profiler, browser):
    capture = profiler.scene("fragment", "--frames", 8, "--amount", 80, options=STOCK)
    browser.open(capture.export("html"), "#frames=2-6")
    assert browser.text("h1").startswith("The host or its GPU limits the frame")


def test_waiting_for_our_own_timestamps_is_no_stall_of_the_programs(profiler):
    options = [*STOCK, "--gpu-timing", "serial"]
    capture = profiler.scene("draws", "--amount", 600, "--frames", 3, options=options)
    assert "draw_vbo" not in {row["function"] for row in capture.rows("stall")}
    assert all(row["gpu_ns"] is not None for row in capture.rows("draw"))


@pytest.mark.unsanitized
def test_a_crash_and_thinned_frames_keep_their_gpu_times(profiler):
    crashed = profiler.run(*STOCK, "--", SCENE, "crash-after-draw", status=139)
    thinned = profiler.scene("plain", options=[*STOCK, "--keep-slower-than", 5000])

    for capture in crashed, thinned:
        rows = capture.rows("frame")
        assert len(rows) == 20 and all(row["gpu_ns"] for row in rows[1:-1])
        assert {row["host_ns"] for row in rows} == {None}


def test_a_host_that_records_for_itself_is_left_to_it(tmp_path):
    variables = {"VIRGLPROF_HOST_OUTPUT": str(tmp_path / "host"), "VIRGLPROF_HOST_ALLOW": "stubs"}
    with vtest_server(variables) as socket:
        env = {**guest_environment(socket), "VIRGLPROF_OUTPUT": str(tmp_path / "guest.vprof")}
        assert execute([SCENE, "plain", *OFFSCREEN], env=env).returncode == 0

    assert Capture(tmp_path / "guest.vprof").summary()["gpu_missing"] == "no-host"
    assert not [row for row in Capture(tmp_path / "host").rows("command") if "QUERY" in str(row)]


@pytest.mark.slow
@pytest.mark.parametrize("pace", ["serial", "late", "queued"])
@pytest.mark.parametrize(
    "limit, costs",
    [("gpu", (1000, 1000, 9000)), ("host-cpu", (1000, 9000, 1500)), ("app", (9000, 1000, 1500))],
)
def test_a_gpu_that_runs_in_order_is_timed_exactly(profiler, pace, limit, costs):
    options = [*STOCK, "--host-env", "MODEL_GPU_NAME=AMD model"]
    run = Run(profiler, Mix("immediate", pace, *costs), options=options)

    assert run.capture.summary()["limit"] == limit
    assert all(error_ns < true_ns / 20 for error_ns, true_ns in run.pass_errors())


@pytest.mark.slow
@pytest.mark.parametrize("personality", ["tiler", "last-tile"])
def test_on_a_tiler_the_host_and_the_gpu_are_not_told_apart(profiler, personality):
    run = Run(profiler, Mix(personality, "serial", 1000, 600, 12000), options=STOCK)

    assert run.capture.summary()["gpu_ns"] == approx(12 * MS, rel=0.15)
    assert re.match(r"The host or its GPU limits the frame: ([5-9]\d|100)%", run.capture.words())


@pytest.mark.slow
def test_a_driver_that_waits_for_timestamps_is_given_none_unasked(profiler):
    options = [*STOCK, "--host-env", "MODEL_GPU_NAME=Mali-G52 (Panfrost)"]
    capture = Run(profiler, Mix("blocking", "serial", 100, 100, 900), 8, options).capture

    assert capture.summary()["gpu_missing"] == "off"
    assert "only with --gpu-timing pass" in capture.words()


@pytest.mark.slow
@pytest.mark.parametrize(
    "verdict", sorted(set(PLANTED) - {"overdraw", "state", "frontend", "app", "lights"})
)
def test_diagnose(profiler, stock, verdict):
    assert profiler.experiment("diagnose", *PLANTED[verdict], **stock)["verdict"] == verdict


@pytest.mark.slow
def test_shaders_ranks_as_our_host_does(profiler, stock):
    ours, theirs, local = (
        profiler.experiment("shaders", "pair", **how)["rows"]
        for how in ({}, stock, {"options": LOCAL})
    )
    for rows in theirs, local:
        assert [row["shader"] for row in rows[:2]] == [row["shader"] for row in ours[:2]]
        assert rows[0]["per_draw_ns"] / rows[1]["per_draw_ns"] == approx(
            ours[0]["per_draw_ns"] / ours[1]["per_draw_ns"], rel=0.35
        )


@pytest.mark.slow
def test_each_of_more_draws_than_there_are_queries_is_timed(profiler):
    options = [*STOCK, "--gpu-timing", "serial"]
    capture = profiler.scene("draws", "--amount", 1500, "--frames", 3, options=options)
    draws = [row for row in capture.rows("call") if row["function"] == "draw_vbo"]
    assert len(draws) == 4500 and all(row["gpu_ns"] is not None for row in draws)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rule", sorted(set(RULES) - {"overdraw", "slow-blit", "host-swizzle", "recompile"})
)
def test_the_findings_that_a_guest_can_see(profiler, rule):
    assert rule in by_id(profiler.scene(*scene_of(rule), options=STOCK).summary()["findings"])
    mended = profiler.scene(*scene_of(rule, mended=True), options=STOCK)
    assert rule not in by_id(mended.summary()["findings"])


@pytest.mark.slow
def test_in_qemu_on_the_distributions_host(profiler):
    assert_finds_both_passes(
        profiler.scene("passes", "--frames", 12, "--size", 512, *OFFSCREEN, options=STOCK_VM)
    )
    assert profiler.scene("draws", "--frames", 5, *OFFSCREEN, options=STOCK_VM).summary()["gpu_ns"]

    # Large, so that it outweighs the 10 ms for which QEMU may leave a fence.
    scene = [SCENE, "pair", "--frames", 10**9, "--size", 768, *OFFSCREEN]
    for command, key, words in ("diagnose", "verdict", "fragment"), ("shaders", "sentence", "4.fs"):
        process = profiler.command(command, "--format", "json", *STOCK_VM, "--", *scene)
        assert process.returncode == 0, process.stderr
        assert json.loads(process.stdout)[key].startswith(words)
