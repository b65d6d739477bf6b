# SPDX-License-Identifier: MIT
"""A ranking is in the order of the figure that it shows."""

import re

import pytest

UNITS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}


def rankings(capture):
    """The rows under each heading of the summary, as names and nanoseconds."""
    found = {}
    for heading, rows in re.findall(r"^(\w+), by .*\n((?:  .*\n)+)", capture.report(), re.M):
        found[heading + "*" * (heading in found)] = [
            (name.strip(), float(number) * UNITS[unit or "ns"])
            for name, number, unit in re.findall(r"^  (.{44}) +([\d.]+) ?(\w*)  ", rows, re.M)
        ]
    return found


@pytest.mark.parametrize("mode", ["pass", "serial", "off"])
@pytest.mark.timed
def test_the_summary_with_one_slow_frame(profiler, mode):
    capture = profiler.scene("one-slow-frame", "--frames", 8, options=["--gpu-timing", mode])
    found = rankings(capture)
    assert (len(found["Passes"]), len(found["Programs"])) == (2, 2)
    for rows in found.values():
        assert [ns for _, ns in rows] == sorted((ns for _, ns in rows), reverse=True)

    steady, spiking = capture.summary()["passes"]
    if mode == "off":
        assert steady["host_ns"] >= spiking["host_ns"] and steady["steady_gpu_ns"] is None
    else:
        assert found["Passes"][0][0] == steady["target"] == "window (256x256)"
        assert steady["gpu_ns"] < spiking["gpu_ns"]
        assert steady["steady_gpu_ns"] > spiking["steady_gpu_ns"]
        assert re.search(r"framebuffer .* 1 draw, peak [\d.]+ m?s", capture.report())


@pytest.mark.timed
def test_a_compile_is_not_spread_over_the_other_frames(profiler):
    capture = profiler.scene("stutter", "--frames", 30, "--text", "compile", "--end", "finish")
    stalls = {row["why"]: row for row in capture.summary()["stalls"] if row["name"] == "glFinish"}
    assert stalls["compile"]["calls"] == stalls["compile"]["frames"] == 1
    waits = [row["wait_ns"] for row in capture.rows("stall", "--frames", 12)]
    assert stalls["compile"]["wait_ns"] == max(waits)

    words = capture.words()
    assert re.search(r"few frames have glFinish [\d.]+ m?s 1 wait for a compile", words)
    assert re.search(r"compile [\d.]+ m?s in all, in 1 frame", words)
    programs = capture.rows("program", "--frames", 12, "--sort", "compile_ns")
    assert programs[0]["compile_ns"] > programs[0]["host_ns"] / 2
    without_compiles = {
        f"program {row['program']}": row["host_ns"] - (row["compile_ns"] or 0)
        for row in capture.rows("program")
    }
    ranked = rankings(capture)
    assert ranked["Programs"]
    for name, ns in ranked["Programs"] + ranked.get("Programs*", []):
        assert ns <= without_compiles[name] * 1.01, name  # The summary rounds to three digits.
