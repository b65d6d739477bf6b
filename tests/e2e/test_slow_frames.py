# SPDX-License-Identifier: MIT
"""--keep-slower-than keeps every frame's figures, and the calls of only the slow ones."""

import pytest
from pytest import approx

from harness import MS, SCENE, Capture, execute, guest_environment, vtest_server
from live import running

SLOW = 150


def keep(milliseconds):
    return ["--keep-slower-than", milliseconds]


@pytest.fixture(scope="module")
def capture(module_profiler):
    return module_profiler.scene("hitch", "--frames", 300, options=keep(400))


@pytest.mark.timed
def test_the_planted_frame_is_the_one_kept(capture):
    rows = capture.rows("frame")
    assert [row["frame"] for row in rows] == list(range(300))
    assert [row["frame"] for row in rows if row["slow"]] == [SLOW]
    assert rows[SLOW]["frame_ns"] > 500 * MS and rows[SLOW]["limit"] == "app"

    kept = list(range(SLOW - 3, SLOW + 4))
    assert [row["frame"] for row in rows if row["kept"]] == kept
    assert sorted({row["frame"] for row in capture.rows("call")}) == kept
    assert f"1 frame over 400 ms: {SLOW} (" in capture.words()


@pytest.mark.timed
def test_kept_calls_have_their_names_numbers_and_host_times(capture):
    draws, rows = capture.rows("draw"), capture.rows("frame")
    assert {(row["program_label"], row["group"]) for row in draws} == {("flat", "scene")}
    assert all(row["host_ns"] + row["host_blocked_ns"] > 0 for row in draws)
    assert {row["target"] for row in draws} == {"window (256x256)"}
    assert capture.rows("call")[0]["call"] == sum(row["calls"] for row in rows[: SLOW - 3])

    summary = capture.summary()
    assert (summary["frames"], summary["frames_kept"], summary["frames_slow"]) == (300, 7, 1)
    assert summary["draws"] == summary["draws_joined"] == 7
    assert summary["samples"]["valid"] == 300 and not summary["truncated"]


@pytest.mark.timed
def test_the_figures_made_in_the_program_are_the_reports(capture):
    """A kept frame has both the figures and the calls that they were made from."""
    frame = capture.rows("frame")[SLOW + 1]
    assert frame["gpu_ns"] == sum(
        row["gpu_ns"] for row in capture.rows("pass", "--frames", SLOW + 1)
    )
    calls = capture.rows("call", "--frames", SLOW + 1)
    assert frame["calls"] == len(calls) and frame["submits"] == sum(row["submits"] for row in calls)
    assert frame["host_ns"] == approx(sum(row["host_ns"] for row in calls), rel=0.3)


@pytest.mark.timed
def test_with_no_slow_frame_the_verdict_stands(profiler):
    capture = profiler.scene("fragment", options=keep("5000.5"))
    summary = capture.summary()
    assert (summary["limit"], summary["frames_timed"], summary["draws"]) == ("gpu", 19, 0)
    assert all(row["gpu_ns"] > 0 and row["host_ns"] > 0 for row in capture.rows("frame"))
    assert summary["gpu_ns"] == approx(capture.scene["frame_ns"], rel=0.35)

    process = profiler.command("diff", capture.path, capture.path, "--by", "program")
    assert process.returncode == 1 and "only its slow frames" in process.stderr


def test_the_capture_does_not_grow_with_calls(profiler):
    capture = profiler.scene("draws", "--amount", 5000, "--frames", 100, options=keep(5000))
    assert capture.summary()["per_frame"]["draws"] == 5000
    assert capture.path.stat().st_size < 100 * 300


@pytest.mark.timed
def test_with_a_stock_host(profiler, display):
    path = profiler.folder / "guest.vprof"
    with vtest_server(stock=True) as socket:
        env = {**guest_environment(socket), "DISPLAY": display.name, "VIRGLPROF_OUTPUT": str(path)}
        env["VIRGLPROF_KEEP_SLOWER_THAN"] = "400"
        execute([SCENE, "hitch", "--frames", 152], env=env)
    rows = Capture(path).rows("frame")
    assert [row["frame"] for row in rows if row["kept"]] == list(range(147, 152))
    assert {row["host_ns"] for row in rows} == {None}


@pytest.mark.timed
def test_on_a_running_program(profiler):
    with running(profiler) as program:
        program.ctl("start", "-o", "a.vprof", *keep(400))
        program.assert_draws_on()
        with program.paused():
            paused_in = program.ctl("status")["frames"]
            program.try_ctl("stub", "none", "--timeout", 0.5)
        program.assert_draws_on()
        program.ctl("stop")
    rows = Capture(profiler.folder / "a.vprof").rows("frame")
    assert [(row["frame"], row["limit"]) for row in rows if row["slow"]] == [(paused_in, "idle")]


@pytest.mark.slow
def test_memory_is_bounded_when_no_frame_ends(profiler):
    options = [*keep(50), "--frame-on", "marker"]
    measured = ["/usr/bin/time", "-f", "%M", "-o", "peak", SCENE, "draws", "--frames"]
    peaks = []
    for frames in (5, 750):
        capture = profiler.run(*options, "--", *measured, frames)
        peaks.append(int((profiler.folder / "peak").read_text()) // 1024)
    assert peaks[1] - peaks[0] < 150
    assert capture.rows("context")[0]["unfinished_draws"] > 700 * 20000
