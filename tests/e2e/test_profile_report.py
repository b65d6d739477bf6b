# SPDX-License-Identifier: MIT
"""`report` on an apitrace profile stands in for analyze and profileshader.py."""

import csv
import random
import statistics
from collections import Counter

import pytest

from harness import Capture
from profiles import FRAME, FRAME_NS, HEADER, make, needs_public, public, save


def opened(profiler, text):
    return Capture(save(profiler, "a.prof", text))


def test_the_summary(profiler):
    profile = opened(profiler, make())
    summary = profile.summary()
    assert (summary["frames"], summary["frames_timed"], summary["draws"]) == (10, 9, 20)
    assert summary["frame_stats"]["median_ns"] == summary["frame_stats"]["max_ns"] == FRAME_NS
    assert (summary["guest_ns"], summary["gpu_ns"]) == (16_600, 850_000)
    assert (summary["sides"], summary["samples_invalid"]) == ("apitrace", 0)

    unmeasured = [summary[key] for key in ("limit", "draws_joined")]
    unmeasured += [*summary["guest_budget"].values(), *summary["host_budget"].values()]
    assert set(unmeasured + [summary["per_frame"]["uploads"]]) == {None}
    assert "In a frame of 7.00 ms, the calls take 16.6 us on the CPU and 850 us on the GPU." in (
        profile.words()
    )


@pytest.mark.parametrize("side, absent", [("cpu", "gpu_ns"), ("gpu", "guest_ns")])
def test_a_side_that_was_not_profiled_is_null(profiler, side, absent):
    profile = opened(profiler, make(side))
    assert {row[absent] for key in ("call", "frame", "function") for row in profile.rows(key)} == {
        None
    }
    assert profile.summary()["frame_stats"]["mean_ns"] == FRAME_NS


def test_a_timer_that_gives_only_zeros(profiler):
    text = make().replace(" 50000 ", " 0 ").replace(" 200000 ", " 0 ").replace(" 600000 ", " 0 ")
    profile = opened(profiler, text)
    assert profile.summary()["gpu_ns"] is None and "GPU time is unavailable" in profile.words()


@pytest.mark.parametrize("count", [1, 2, 7, 5000])
def test_statistics_by_function(profiler, count):
    chance = random.Random(count)
    times = {
        name: [int(chance.lognormvariate(9, 2)) % 10**8 for _ in range(count)] for name in "ab"
    }
    lines = [
        f"call {number} 9 {ns // 3 + 1} 9 {ns} 0 0 0 0 0 0 {name}\n"
        for name in times
        for number, ns in enumerate(times[name])
    ]
    rows = opened(profiler, HEADER + "".join(lines)).rows("function")

    for row in rows:
        values = times[row["name"]]
        assert (row["calls"], row["guest_ns"]) == (count, sum(values))
        assert (row["guest_min_ns"], row["guest_max_ns"]) == (min(values), max(values))
        assert row["guest_median_ns"] == pytest.approx(statistics.median(values), abs=0.5)
        assert row["guest_mean_ns"] == pytest.approx(statistics.mean(values), abs=0.5)
        assert row["gpu_median_ns"] == pytest.approx(statistics.median(values) / 3, abs=1.5)
        deviation = pytest.approx(statistics.stdev(values), abs=0.5) if count > 1 else None
        assert row["guest_stddev_ns"] == deviation
        assert row["guest_share"] == pytest.approx(sum(values) / sum(sum(times.values(), [])), 1e-5)
    assert len(rows) == 2


def test_a_table_shows_the_statistics_of_the_side_that_it_is_sorted_by(profiler):
    profile = opened(profiler, make())
    assert "gpu_median" in profile.report("--by", "function")
    table = profile.report("--by", "function", "--sort", "guest_median_ns", "--match", "Draw[AE]")
    assert "gpu_median" not in table
    assert [line.split()[0] for line in table.splitlines()[1:]] == [
        "glDrawElements",
        "glDrawArrays",
    ]


def test_programs_count_only_draws_as_draws(profiler):
    rows = opened(profiler, make()).rows("program")
    assert [(row["program"], row["calls"], row["draws"], row["gpu_ns"]) for row in rows] == [
        (7, 10, 10, 6_000_000),
        (3, 40, 10, 2_000_000),
        (0, 20, 0, 500_000),
    ]


def test_which_names_are_draws(profiler):
    draws = """glDrawArraysInstancedARB glDrawRangeElementsBaseVertex glMultiDrawElementsIndirect
        glDrawTransformFeedback glCallList glCallLists glBegin glRectf glDrawPixels glBitmap"""
    others = "glDrawBuffers glClear glBeginQuery glDispatchCompute glBlitFramebuffer glNewList"
    text = "".join(f"call 1 0 0 1 1 0 0 0 0 0 0 {name}\n" for name in f"{draws} {others}".split())
    assert [row["name"] for row in opened(profiler, text).rows("draw")] == draws.split()


def test_calls_in_a_range_of_frames_above_thresholds(profiler):
    profile = opened(profiler, make())
    rows = profile.rows("call", "--frames", "2-3", "--min-cpu", "3us", "--min-gpu", "0.2ms")
    assert [(row["frame"], row["gl_call"], row["name"]) for row in rows] == [
        (2, 46, "glDrawArrays"),
        (2, 52, "glDrawElements"),
        (3, 60, "glDrawArrays"),
        (3, 66, "glDrawElements"),
    ]
    assert len(profile.rows("call", "--min-cpu", "4001")) == 10


def test_frames_and_passes(profiler):
    profile = opened(profiler, make(pace=lambda frame: 1 + frame))
    frames = profile.rows("frame", "--frames", "1-")
    assert [row["frame_ns"] for row in frames] == [FRAME_NS * n for n in range(2, 11)]
    assert {(row["calls"], row["draws"]) for row in frames} == {(len(FRAME), 2)}
    assert [row["gpu_ns"] for row in profile.rows("pass", "--frames", "4")] == [250_000, 600_000]


@pytest.mark.parametrize("format_", ["table", "csv", "json"])
def test_every_table_works(profiler, format_):
    profile = opened(profiler, make())
    for key in "frame call draw function program group pass submit stall context".split():
        assert profile.report("--by", key, "--format", format_, "--top", 3)


@pytest.mark.parametrize("frame", [0, 4, 9])
@pytest.mark.parametrize("ns", [1_576_112_078_355, 3 * 10**9, -7, 2**63 - 1])
def test_an_impossible_duration_is_left_out_and_counted(profiler, frame, ns):
    def change(at, name, program, cpu_ns, gpu_ns):
        return (
            (name, program, ns, ns)
            if (at, name) == (frame, "glDrawElements")
            else (name, program, cpu_ns, gpu_ns)
        )

    profile = opened(profiler, make(change=change))
    row = profile.rows("function", "--match", "Elements")[0]
    assert (row["calls"], row["guest_ns"], row["gpu_ns"]) == (10, 9 * 9000, 9 * 600_000)
    assert profile.summary()["samples_invalid"] == 2


def test_a_long_duration_that_the_clock_bears_out_is_kept(profiler):
    def change(frame, name, program, cpu_ns, gpu_ns):
        long = (frame, name) == (3, "glDrawArrays")
        return name, program, 2 * 10**9 if long else cpu_ns, 4 * 10**9 if long else gpu_ns

    profile = opened(profiler, make(change=change, pace=lambda frame: 2100 if frame == 3 else 1))
    assert profile.summary()["samples_invalid"] == 0
    assert profile.rows("call", "--top", 1)[0]["gpu_ns"] == 4 * 10**9


def test_each_trace_is_a_context(profiler):
    profile = opened(profiler, make(frames=3) + make(frames=5).replace(HEADER, ""))
    assert [row["frames"] for row in profile.rows("context")] == [3, 5]
    assert (profile.summary()["frames"], profile.summary("--context", 0)["frames"]) == (5, 3)


def test_plots(profiler):
    profile = opened(profiler, make(frames=77, pace=lambda frame: 4 if frame == 30 else 1))
    title, top, *_, bottom, _, axis = profile.report("--plot", "time").splitlines()
    assert title == "Frame time: mean 7.28 ms, most 28.0 ms in frame 30"
    assert top == "   28.0 ms |" + " " * 29 + "█" and bottom.endswith("|" + "█" * 76)
    assert axis.split() == ["frame", "1", "76"]

    assert profile.report("--plot", "calls").startswith("Calls a frame: mean 7,")
    points = profile.report(
        "--plot", "gpu", "--match", "Draw", "--frames", "0-1", "--format", "csv"
    )
    assert list(csv.reader(points.split())) == [
        ["frame", "gpu_ns"],
        ["0", "800000"],
        ["1", "800000"],
    ]


def test_plots_and_statistics_of_a_capture(profiler):
    capture = profiler.scene("draws", "--amount", 30)
    assert capture.report("--plot", "draws").startswith("Draws a frame: mean 30,")
    times = [row["host_ns"] for row in capture.rows("draw")]
    row = capture.rows("function", "--match", "draw_vbo")[0]
    assert row["host_median_ns"] == pytest.approx(statistics.median(times), abs=0.5)


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--min-cpu", "1ms"], 2, "--min-cpu applies to a table"),
        (["--by", "call", "--min-gpu", "fast"], 2, "--min-gpu takes a time"),
        (["--by", "call", "--plot", "time"], 2, "choose one"),
        (["--plot", "time", "--match", "x"], 2, "--match chooses calls"),
        (["--plot", "host"], 1, "host_ns was not measured"),
        (["a.prof"], 1, "'virglprof merge -cpu FILE -gpu FILE' joins two"),
    ],
)
def test_bad_requests(profiler, options, status, message):
    process = profiler.command("report", opened(profiler, make()).path, *options)
    assert process.returncode == status and message in process.stderr


@needs_public
def test_a_public_profile_by_program(profiler):
    """The first glClear lasts as long as the machine had been up."""
    text = public("rotations.gpu")
    totals = Counter()
    for words in (line.split() for line in text.splitlines() if line.startswith("call")):
        totals[int(words[11])] += int(words[3]) * (int(words[3]) < 10**12)

    profile = opened(profiler, text)
    rows = profile.rows("program")
    assert {row["program"]: row["gpu_ns"] or 0 for row in rows} == totals
    assert (sum(row["draws"] for row in rows), profile.summary()["samples_invalid"]) == (5576, 1)


@needs_public
def test_a_public_profiles_pixels(profiler):
    rows = opened(profiler, public("glxgears.ppd.gpu")).rows("call", "--frames", 5)
    assert {row["name"] for row in rows if row["pixels"]} == {"glCallList"}


def test_a_profile_of_nothing_but_zeros(profiler):
    words = Capture(save(profiler, "a", make(sides=""))).words()
    assert "Every time in the profile is 0" in words and "GPU time is unavailable" in words


def test_frames_go_by_the_gpu_when_the_cpu_timed_few(profiler):
    few, rest = make(frames=40).splitlines(True), make("gpu", frames=40).splitlines(True)
    summary = Capture(save(profiler, "a", "".join(few[:25] + rest[25:]))).summary()
    assert (summary["frames_timed"], summary["frame_stats"]["mean_ns"]) == (39, FRAME_NS)


def test_an_impossible_start_makes_no_frame(profiler):
    lines = make("gpu").splitlines(True)
    words = lines[31].split(" ")
    lines[31] = " ".join([*words[:2], str(5 * 10**13), *words[3:]])
    summary = Capture(save(profiler, "a", "".join(lines))).summary()
    assert (summary["frame_stats"]["max_ns"], summary["samples_invalid"]) == (FRAME_NS, 1)


def test_statistics_of_calls_that_have_no_gpu_time(profiler):
    table = Capture(save(profiler, "a", make())).report("--by", "function", "--match", "glUse")
    assert "guest_median" in table and "gpu_median" not in table
