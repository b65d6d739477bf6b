# SPDX-License-Identifier: MIT
"""A frame has its GPU time, or the reason why not."""

import pytest

from harness import Capture, fault


def reasons(capture):
    frames = capture.rows("frame")
    assert all((row["gpu_ns"] is None) != (row["gpu_missing"] is None) for row in frames)
    return {row["gpu_missing"] for row in frames}


@pytest.mark.parametrize("work", ["clear", "fill"])
def test_a_context_that_swaps_once_and_is_left_alive(profiler, work):
    capture = profiler.scene("splash", "--text", work, "--amount", 20, "--frames", 3)
    (frame,) = capture.rows("frame", "--context", 0)
    assert frame["gpu_ns"] is not None and frame["gpu_ns"] > 0
    summary = capture.summary("--context", 0)
    assert (summary["samples_invalid"], summary["gpu_missing"]) == (0, "no-timed-frames")


@pytest.mark.parametrize(
    "reason, scene, options",
    [
        (None, [], []),
        ("off", [], ["--gpu-timing", "off"]),
        ("rejected", [], fault("zeros")),
        ("mid-pass", ["--end", "marker"], ["--frame-on", "marker"]),
    ],
)
def test_the_reason_is_given(profiler, reason, scene, options):
    capture = profiler.scene("plain", "--frames", 4, *scene, options=options)
    assert reasons(capture) == {reason}
    assert capture.summary()["gpu_missing"] == capture.rows("context")[0]["gpu_missing"] == reason
    said = f"3 frames without GPU time ({reason})" in capture.words()
    assert said == (reason in ("rejected", "mid-pass"))


def test_a_guest_alone(profiler):
    profiler.scene("plain", "--frames", 4, options=["--keep-parts", "parts"])
    (guest,) = (profiler.folder / "parts").glob("guest-*")
    assert reasons(Capture(guest)) == {"no-host"}


def test_results_that_never_came(profiler):
    capture = profiler.scene("splash", "--text", "clear", "--frames", 3, options=fault("never"))
    assert [row["gpu_missing"] for row in capture.rows("frame", "--context", 0)] == ["unread"]
