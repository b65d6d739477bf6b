# SPDX-License-Identifier: MIT
"""`diff --fail-above` on p99, hitches and counts."""

import json

import pytest

from harness import Capture
from profiles import FRAME_NS, make, save


def stuttering(slow_frames, frames=201):
    return make(frames=frames, pace=lambda frame: 4 if frame in slow_frames else 1)


def judge(profiler, old, new, *limits):
    files = [
        side.path if isinstance(side, Capture) else save(profiler, name, side)
        for name, side in (("old", old), ("new", new))
    ]
    options = [word for limit in limits for word in ("--fail-above", limit)]
    process = profiler.command("diff", *files, *options, "--format", "json")
    found = json.loads(process.stdout)
    assert process.returncode == (3 if found["regression"] else 0)
    assert " ".join(process.stderr.replace("virglprof: ", "").split()).endswith(
        found["verdict"] or ""
    )
    return found, {gate["name"]: gate for gate in found["gates"]}


def test_slow_frames_fail_where_the_mean_passes(profiler):
    new = stuttering(range(10, 200, 20))
    found, gates = judge(profiler, stuttering([]), new, "50,p99=20", "hitches=0%")
    assert {name: gate["fails"] for name, gate in gates.items()} == {
        "mean": False,
        "p99": True,
        "hitches": True,
    }
    assert found["basis"] == "p99"
    assert (gates["p99"]["old"], gates["p99"]["new"]) == (FRAME_NS, 4 * FRAME_NS)
    assert "Fails: p99 went from 7.00 ms to 28.0 ms, 300.0% more" in found["verdict"]
    assert "Fails: hitches went from 0 to 10 a run" in found["verdict"]

    reported = Capture(profiler.folder / "new")
    assert found["new"]["p99_ns"] == reported.summary()["frame_stats"]["p99_ns"]
    assert found["new"]["hitches"] == len(reported.rows("hitch")) == 10
    shown = profiler.command("diff", "old", "new").stdout
    assert "p99 is 7.00 ms, then 28.0 ms: +300.0%; hitches in a run: 0, then 10" in shown


def test_stray_slow_frames_pass_and_are_mentioned(profiler):
    found, gates = judge(profiler, stuttering([], 50), stuttering([9, 30], 50), "p99=0,hitches=0")
    assert not found["regression"] and {gate["basis"] for gate in gates.values()} == {"scatter"}


@pytest.mark.parametrize("every, fails", [(20, False), (8, True)])
def test_a_longer_run_may_have_more_hitches(profiler, every, fails):
    old, new = stuttering(range(10, 200, 20)), stuttering(range(10, 600, every), 601)
    assert judge(profiler, old, new, "hitches=10")[0]["regression"] == fails


@pytest.mark.parametrize("frames, basis", [([], None), ([9], "scatter"), (range(201), "limit")])
def test_a_count_must_grow_in_more_than_a_stray_frame(profiler, frames, basis):
    def change(frame, name, *rest):
        return ("glDrawArrays" if name == "glClear" and frame in frames else name, *rest)

    _, gates = judge(profiler, make(frames=201), make(frames=201, change=change), "draws=0")
    assert gates["draws"]["basis"] == basis


def test_counts_of_captures(profiler):
    old, new = profiler.scene("plain"), profiler.scene("readback", "--amount", 3)
    found, gates = judge(profiler, old, new, "round_trips=0,readbacks=500,links=0")
    assert [gate["fails"] for gate in gates.values()] == [True, True, False]
    assert (gates["readbacks"]["old"], gates["readbacks"]["new"]) == (0, 3)
    assert found["basis"] == "round_trips"
    assert not judge(profiler, new, old, "round_trips=0")[0]["regression"]

    process = profiler.command("diff", old.path, new.path, "--fail-above", "pixels=5")
    assert process.returncode == 1 and "no count of pixels" in process.stderr
    assert "--counters" in process.stderr


def test_round_trips_are_counted_without_calls(profiler):
    old = profiler.scene("finish", "--frames", 4)
    new = profiler.scene("finish", "--frames", 4, options=["--record", "frames"])
    trips = [capture.summary()["per_frame"]["round_trips"] for capture in (old, new)]
    assert trips[0] == trips[1] >= 200
