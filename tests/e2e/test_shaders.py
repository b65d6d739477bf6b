# SPDX-License-Identifier: MIT
"""`shaders` charges a planted cost to the right program and stage."""

import json
import re

import pytest

from harness import SCENE, SOFTPIPE_HOST, fault

COSTS = ("total_ns", "per_draw_ns", "low_ns", "high_ns", "per_frame_ns")
QUICK = ["--seconds", 10]


def by_name(result):
    """Checks what must hold of any result, on the way."""
    totals = [row["total_ns"] or 0 for row in result["rows"]]
    assert totals == sorted(totals, reverse=True)
    for row in result["rows"]:
        assert all(row[key] is None or row[key] > 0 for key in COSTS)
        assert row["significant"] == (row["total_ns"] is not None)
        if row["significant"]:
            assert row["low_ns"] <= row["total_ns"] <= row["high_ns"]
            assert row["total_ns"] == pytest.approx(row["per_draw_ns"] * row["draws"], rel=0.01)
    return {row["shader"]: row for row in result["rows"]}


def shaders(profiler, *arguments, options=()):
    return by_name(profiler.experiment("shaders", *arguments, options=[*QUICK, *options]))


@pytest.mark.slow
def test_vertex_work_that_feeds_only_a_varying_is_the_vertex_shaders(profiler):
    program = profiler.scene("varying", "--frames", 1).scene["program"]
    rows = shaders(profiler, "varying", "--amount", 15000)
    assert list(rows)[0] == f"{program}.vs"
    assert (rows[f"{program}.fs"]["total_ns"] or 0) < 0.15 * rows[f"{program}.vs"]["total_ns"]


@pytest.mark.slow
def test_the_hosts_fragment_stub_keeps_that_work_too(profiler):
    env = {"VIRGLPROF_STUB_ON_HOST": "1"}
    result = profiler.experiment("shaders", "varying", "--amount", 15000, options=QUICK, env=env)
    costs = {row["stage"]: row["total_ns"] or 0 for row in result["rows"]}
    assert costs["fs"] < 0.15 * costs["vs"]


@pytest.mark.parametrize("side", ["guest", "host"])
@pytest.mark.timed
def test_two_fragment_shaders_in_a_known_ratio(profiler, side):
    names = profiler.scene("pair", "--frames", 1).scene
    env = {"VIRGLPROF_STUB_ON_HOST": str(int(side == "host"))}
    rows = by_name(profiler.experiment("shaders", "pair", options=QUICK, env=env))
    heavy, cheap = rows[f"{names['expensive_program']}.fs"], rows[f"{names['cheap_program']}.fs"]
    assert list(rows.values())[:2] == [heavy, cheap]
    assert cheap["draws"] == 2 * heavy["draws"]
    assert 2.5 < heavy["total_ns"] / cheap["total_ns"] < 5.5


@pytest.mark.parametrize(
    "scene, stage",
    [("raster", "raster"), ("discard", "fs"), ("tessellation", "vs"), ("worker", "fs")],
)
@pytest.mark.slow
def test_nearly_all_is_in_one_stage(profiler, scene, stage):
    rows = profiler.experiment("shaders", scene, options=["--seconds", 5])["rows"]
    assert len({(row["shader"], row["program_hash"]) for row in rows}) == len(rows)
    assert rows[0]["stage"] == stage
    assert rows[0]["total_ns"] > 0.7 * sum(row["total_ns"] or 0 for row in rows)


@pytest.mark.slow
def test_of_two_that_cost_the_same_neither_wins(profiler):
    result = profiler.experiment("shaders", "twins", options=["--seconds", 4])
    assert result["tie"] and result["sentence"].startswith("No one shader stands out")
    assert {row["description"] for row in result["rows"][:2]} == {"Rain", "Snow"}


@pytest.mark.slow
def test_it_ends_though_nothing_costs_enough_to_measure(profiler):
    process = profiler.command("shaders", "--", SCENE, "mipmaps", "--frames", 10**9)
    assert process.returncode == 1 and "nothing was drawn" in process.stderr


@pytest.mark.timed
def test_compute(profiler):
    program = profiler.scene("dispatch", "--frames", 1).scene["program"]
    assert list(shaders(profiler, "dispatch"))[0] == f"{program}.cs"


@pytest.mark.slow
def test_an_impossible_sample_enters_no_sum(profiler):
    options = [*QUICK, "--gpu-timing", "draw", *SOFTPIPE_HOST, *fault("huge")]
    result = profiler.experiment("shaders", "fragment", "--size", 16, options=options)
    assert result["samples_invalid"] > 0
    first = list(by_name(result).values())[0]
    assert first["stage"] == "fs" and first["per_draw_ns"] < result["elapsed_ns"] / 20


@pytest.mark.slow
def test_a_trace_gives_one_replays_draws(profiler):
    profiler.run(
        "--bare", "--", "apitrace", "trace", "-o", "a.trace", SCENE, "jumping", "--frames", 50
    )
    result = json.loads(profiler.command("shaders", *QUICK, "--format", "json", "a.trace").stdout)
    first = list(by_name(result).values())[0]
    assert (first["stage"], first["draws"], result["frames"]) == ("fs", 49, 49)
    assert result["paired"]


@pytest.mark.timed
def test_the_table(profiler):
    scene = [SCENE, "effects", "--size", 64, "--text", "/dev/null", "--frames", 10**9]
    text = profiler.command("shaders", "--seconds", 5, "--top", 11, "--", *scene).stdout
    headings = "shader +description +total +draws +per_draw +low +high +per_frame +note"
    assert re.search(f"\n{headings}\n", text)
    assert re.search(r"\.(fs|vs|raster) +(.* )?below noise +[\d,]+ +- +- ", text)
    assert re.search("discard,? (or )?depth", text) and "and 1 more; --top 0 shows all" in text


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["--", SCENE, "plain", "--frames", 5], 1, "The program exited too soon, after 5 frames"),
        (["--gpu-timing", "pass", "--", "true"], 2, "--gpu-timing takes serial or draw"),
        (["--gpu-timing", "draw", "--", SCENE, "plain"], 1, "do not time single draws"),
        (
            ["--host-env=VIRGLPROF_HOST_ALLOW=stubs", "--host-env=VIRGLPROF_HOST_OUTPUT=host"]
            + ["--", SCENE, "plain"],
            1,
            "the host keeps its times to itself",
        ),
        (
            ["--host-env", "VIRGLPROF_HOST_ALLOW=times", "--", SCENE, "plain"],
            1,
            "does not allow serial",
        ),
    ],
)
def test_what_cannot_be_measured_is_an_error(profiler, arguments, status, message):
    process = profiler.command("shaders", *arguments)
    assert (process.returncode, process.stdout) == (status, "") and message in process.stderr
