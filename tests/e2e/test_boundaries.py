# SPDX-License-Identifier: MIT
"""With no option, a program's frames are found, and the report says where they end."""

import pytest

from harness import SCENE

PBUFFER = ["--platform", "offscreen"]


@pytest.mark.parametrize(
    "end, words",
    [
        ("swap", "a pbuffer's swap"),
        ("readback", "a readback"),
        ("finish", "glFinish"),
        ("flush", "glFlush"),
    ],
)
def test_a_program_that_shows_nothing(profiler, end, words):
    capture = profiler.scene("draws", "--amount", 3, *PBUFFER, "--end", end)
    assert [row["draws"] for row in capture.rows("frame")] == [3] * 20
    assert capture.summary()["frame_on"] == end and f"each ends at {words}" in capture.words()


def test_a_window_that_is_never_swapped(profiler):
    summary = profiler.scene("plain", "--end", "finish", options=["--frames", "5-9"]).summary()
    assert (summary["frames"], summary["frame_on"]) == (5, "finish")


@pytest.mark.parametrize("options", [[], ["--keep-slower-than", "0.001"]])
def test_what_comes_before_the_first_swap_is_frame_0(profiler, options):
    capture = profiler.scene("loading", options=options)
    assert [(row["frame"], row["draws"]) for row in capture.rows("frame")] == [(0, 6)] + [
        (frame, 1) for frame in range(1, 20)
    ]
    assert [row["frame"] for row in capture.rows("draw", "--frames", "1-")] == list(range(1, 20))
    assert capture.rows("submit")[-1]["frame"] <= 20
    assert capture.summary()["frame_on"] == "swap" and "each ends at" not in capture.words()


@pytest.mark.parametrize("first, last", [(0, 1), (1, 2), (1, 12), (3, 9), (12, 13)])
def test_a_range_is_of_swaps(profiler, first, last):
    capture = profiler.scene("loading", options=["--frames", f"{first}-{last}"])
    assert [(row["frame"], row["draws"]) for row in capture.rows("frame")] == [
        (frame, 1 if frame else 6) for frame in range(first, last + 1)
    ]


def test_flushes_within_a_frame(profiler):
    capture = profiler.scene("flushes", *PBUFFER, "--end", "readback")
    assert [row["draws"] for row in capture.rows("frame")] == [8] + [4] * 18


def test_a_worker_of_a_program_that_swaps_has_no_frames(profiler):
    capture = profiler.scene("early-worker")
    assert [row["frames"] for row in capture.rows("context")] == [0, 20]
    assert capture.summary()["context"] == 1


def test_a_splash_screen_does_not_hide_the_work(profiler):
    script = '"$0" plain --frames 1; "$0" plain --platform offscreen --end finish'
    assert profiler.run("--", "sh", "-c", script, SCENE).summary()["frames"] == 20


def test_a_program_that_never_waits_is_not_blamed(profiler):
    summary = profiler.scene("fragment", "--amount", 80, *PBUFFER, "--end", "swap").summary()
    assert summary["limit"] is None and "runs ahead of the host" in summary["verdict"]


@pytest.mark.slow
def test_an_experiment_on_a_program_that_never_waits(profiler):
    arguments = ["fragment", "--amount", 80, *PBUFFER, "--end", "swap"]
    result = profiler.experiment("diagnose", *arguments)
    assert result["verdict"] == "fragment"
    assert any("made to wait for the GPU" in note for note in result["notes"])
