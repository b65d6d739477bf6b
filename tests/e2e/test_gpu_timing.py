# SPDX-License-Identifier: MIT
"""The three timer modes, counters, and timers that lie."""

from statistics import median

import pytest
from pytest import approx

from harness import GLES_HOST, MS, SOFTPIPE_HOST, fault


def draw_shares(capture):
    """Each of a frame's four draws as a share of their sum: the median over frames."""
    times = [row["gpu_ns"] for row in capture.rows("draw", "--frames", "1-")]
    frames = [times[i : i + 4] for i in range(0, len(times), 4)]
    return [median(frame[i] / sum(frame) for frame in frames) for i in range(4)]


RATIO = approx([1 / 15, 2 / 15, 4 / 15, 8 / 15], rel=0.25)
# A pixel costs as much as 4 turns of the loop before it has taken any. Many turns on few pixels
# keep that out of the ratio.
TRUE_RATIO = ["ratio", "--size", 128, "--amount", 256]


@pytest.mark.parametrize("host", [[], GLES_HOST], ids=["gl", "gles"])
@pytest.mark.timed
def test_serial_mode_finds_1_2_4_8_on_llvmpipe(profiler, host):
    capture = profiler.scene(*TRUE_RATIO, "--frames", 10, options=["--gpu-timing", "serial", *host])
    assert capture.summary()["gpu_timing"] == "serial"
    assert draw_shares(capture) == RATIO
    assert "sum is not the frame time" in capture.words()


def serial_draws(profiler, name):
    options = ["--gpu-timing", "serial", *fault(name)]
    capture = profiler.scene("draws", "--amount", 2, "--frames", 4, options=options)
    assert capture.summary()["samples_invalid"] == 0
    return [row["gpu_ns"] for row in capture.rows("draw", "--frames", "1-")]


def test_serial_time_leaves_out_the_wait_for_a_core(profiler):
    """The fault wakes the host's thread 20 ms after each glFinish."""
    assert 0 < min(serial_draws(profiler, "late")) < 10 * MS


@pytest.mark.parametrize("name", ["zeros", "no-bits"])
def test_serial_mode_needs_no_timer(profiler, name):
    assert all(0 < ns < 1000 * MS for ns in serial_draws(profiler, name))


@pytest.mark.parametrize("mode", ["draw", "auto"])
@pytest.mark.timed
def test_draw_mode_finds_1_2_4_8_on_softpipe(profiler, mode):
    capture = profiler.scene(
        "ratio",
        "--size",
        16,
        "--amount",
        150,
        "--frames",
        8,
        options=["--gpu-timing", mode, *SOFTPIPE_HOST],
    )
    summary = capture.summary()
    assert "softpipe" in summary["source"]["host_renderer"]
    assert (summary["gpu_timing"], summary["samples_invalid"]) == ("draw", 0)
    assert draw_shares(capture) == RATIO


def test_the_self_test_knows_a_tiled_renderer_without_its_name(profiler):
    summary = profiler.scene("plain", options=fault("unnamed")).summary()
    assert (summary["source"]["host_renderer"], summary["gpu_timing"]) == ("unnamed", "pass")


def test_draw_mode_on_a_tiled_renderer_is_warned_against(profiler):
    assert (
        "draw timing is wrong" in profiler.scene("plain", options=["--gpu-timing", "draw"]).words()
    )


@pytest.mark.parametrize(
    "host, size",
    [([], ["--size", 256]), (SOFTPIPE_HOST, ["--size", 32, "--amount", 100])],
    ids=["llvmpipe", "softpipe"],
)
@pytest.mark.timed
def test_pass_mode_times_passes_and_never_draws(profiler, host, size):
    capture = profiler.scene(
        "passes", *size, "--frames", 36, options=["--gpu-timing", "pass", *host]
    )
    times = {}
    for row in capture.rows("pass", "--frames", "1-"):
        if row["draws"]:
            times.setdefault(row["target"].split()[0], []).append(row["gpu_ns"])
    # Within each frame, since the machine's speed can double from one frame to the next.
    ratios = [expensive / cheap for expensive, cheap in zip(times["framebuffer"], times["window"])]
    assert median(ratios) == approx(4, rel=0.3)

    assert all(row["gpu_ns"] is None for row in capture.rows("draw") + capture.rows("program"))
    assert "Programs, by host CPU time" in capture.words()
    assert "--gpu-timing serial" in capture.words()


@pytest.mark.parametrize("host, pixels", [([], 256 * 256), (GLES_HOST, None)], ids=["gl", "gles"])
def test_counters(profiler, host, pixels):
    capture = profiler.scene("ratio", "--amount", 1, "--frames", 3, options=["--counters", *host])
    counts = [(row["vertices"], row["primitives"], row["pixels"]) for row in capture.rows("draw")]
    assert counts == [(3, 1, pixels)] * 12
    assert capture.summary()["per_frame"]["vertices"] == 12


@pytest.mark.parametrize("mode", ["pass", "draw", "serial"])
@pytest.mark.timed
def test_the_programs_own_queries_stay_right(profiler, mode):
    capture = profiler.scene(
        "queries",
        "--frames",
        6,
        "--size",
        48,
        "--amount",
        320,
        options=["--gpu-timing", mode, "--counters", *SOFTPIPE_HOST],
    )
    assert capture.scene["wrong_counts"] == 0
    assert capture.scene["elapsed_ns"] == approx(capture.scene["planted_ns"], rel=0.2)
    # The pixel counter gives way while the program's own is running.
    assert [row["pixels"] for row in capture.rows("draw", "--frames", "3")] == [None, 48 * 48]
    (frame,) = capture.rows("frame", "--frames", "3")
    (draws,) = capture.rows("function", "--frames", "3", "--match", "draw_vbo")
    assert (frame["vertices"], frame["pixels"]) == (draws["vertices"], draws["pixels"]) == (6, None)


def test_the_programs_occlusion_queries_on_llvmpipe(profiler):
    capture = profiler.scene("queries", "--frames", 6, options=["--counters"])
    assert capture.scene["wrong_counts"] == 0
    assert 0 < capture.scene["elapsed_ns"] <= capture.scene["planted_ns"]
    assert capture.rows("stall", "--frames", "1-")[0]["function"] == "get_query_result"


def test_a_timer_of_zeros_is_unavailable_and_not_cpu_bound(profiler):
    capture = profiler.scene("fragment", "--frames", 10, options=fault("zeros"))
    summary = capture.summary()
    assert (summary["gpu_ns"], summary["limit"]) == (None, None)
    assert summary["samples_invalid"] == summary["samples"]["zero"] >= 10
    assert "GPU time is unavailable" in capture.words()


def test_a_timer_of_no_bits_is_unavailable(profiler):
    capture = profiler.scene("fragment", "--frames", 10, options=fault("no-bits") + GLES_HOST)
    assert (capture.summary()["gpu_ns"], capture.summary()["limit"]) == (None, None)
    assert "GPU time is unavailable: the host's GL has no timestamp queries" in capture.words()


def assert_gpu_times_are_sane(capture):
    frames = capture.rows("frame", "--frames", "1-")
    measured = [row for row in frames if row["gpu_ns"] is not None]
    assert len(measured) >= 5
    assert all(row["gpu_ns"] <= row["frame_ns"] + MS for row in measured)
    assert median(row["gpu_ns"] / row["frame_ns"] for row in measured) > 0.7


@pytest.mark.parametrize(
    "host, scene",
    [([], []), (SOFTPIPE_HOST, ["--size", 32, "--amount", 100])],
    ids=["pass", "draw"],
)
@pytest.mark.timed
def test_a_36_bit_counter_that_wraps(profiler, host, scene):
    capture = profiler.scene("fragment", *scene, "--frames", 120, options=fault("wrap") + host)
    assert capture.scene["frame_ns"] * 119 > 300 * MS, "the run must outlast the wrap"
    assert capture.summary()["source"]["timestamp_bits"] == 36
    assert capture.summary()["samples_invalid"] == 0
    assert_gpu_times_are_sane(capture)


@pytest.mark.parametrize(
    "name, status, host",
    [("backward", "backward", []), ("huge", "impossible", []), ("disjoint", "disjoint", GLES_HOST)],
)
@pytest.mark.timed
def test_bad_samples_are_rejected_and_counted(profiler, name, status, host):
    capture = profiler.scene("fragment", "--frames", 40, options=fault(name) + host)
    summary = capture.summary()
    assert summary["samples_invalid"] == summary["samples"][status] >= 5
    assert summary["gpu_ns"] == approx(capture.scene["frame_ns"], rel=0.25)
    assert summary["passes"][0]["gpu_ns"] is not None
    assert f"{summary['samples_invalid']} {status}" in capture.words()
    assert_gpu_times_are_sane(capture)


def time_50000_draws_a_frame(profiler, *options):
    scene = ["draws", "--amount", 50000, "--frames", 3, "--size", 16]
    return profiler.scene(*scene, options=["--gpu-timing", "draw", *SOFTPIPE_HOST, *options])


def test_50000_draws_a_frame_are_all_timed(profiler):
    capture = time_50000_draws_a_frame(profiler)
    summary = capture.summary()
    assert summary["draws_joined"] == 150000
    assert summary["samples"]["valid"] >= 150000 and summary["samples_invalid"] == 0


def test_the_query_pool_is_bounded_when_results_never_come(profiler):
    count = profiler.folder / "queries"
    capture = time_50000_draws_a_frame(
        profiler, *fault("never"), "--host-env", f"FAULT_QUERY_COUNT={count}"
    )
    summary = capture.summary()
    assert 90000 < int(count.read_text()) <= 2 * 50000 + 10
    assert summary["samples"]["pool_full"] >= 100000
    assert summary["samples_invalid"] >= 150000
    assert (summary["draws_joined"], summary["gpu_ns"]) == (150000, None)


@pytest.mark.timed
def test_one_spike_does_not_reorder_a_ranking(profiler):
    capture = profiler.scene("outlier", "--frames", 10, options=["--gpu-timing", "serial"])
    first, second = capture.rows("program")
    assert first["program"] == capture.scene["steady_program"]
    assert first["gpu_ns"] < second["gpu_ns"]
    assert capture.summary()["programs"][0]["program"] == capture.scene["steady_program"]


@pytest.mark.parametrize(
    "options", [[], ["--gpu-timing", "draw", "--counters"]], ids=["pass", "draw"]
)
def test_contexts_destroyed_with_queries_pending(profiler, options):
    capture = profiler.scene("churn", "--frames", 8, options=options)
    contexts = capture.rows("context")
    assert [(row["draws_joined"], row["unfinished_draws"]) for row in contexts] == [(8, 0)] + [
        (0, 1)
    ] * 8
    assert [row["frames"] for row in contexts] == [8] + [0] * 8
    assert all(row["gpu_ns"] for row in capture.rows("pass"))


@pytest.mark.parametrize("level", ["calls", "frames"])
def test_a_pass_that_spans_frames_is_given_to_none_of_them(profiler, level):
    capture = profiler.scene(
        "fragment",
        "--end",
        "marker",
        "--frames",
        10,
        "--amount",
        50,
        options=["--frame-on", "marker", "--record", level],
    )
    assert [row["gpu_ns"] for row in capture.rows("frame")] == [None] * 10
    assert all(row["gpu_ns"] is None for row in capture.rows("pass") if row["draws"])
    assert "ends in mid-pass" in capture.words()
