# SPDX-License-Identifier: MIT
"""`compare`, on planted differences."""

import csv
import json

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, SCENE, TRACES
from vm import IN_VM

ENDLESS = ["--frames", 10**9]
BRIEF = ["--rounds", 4, "--duration", 0.3]


def compare(profiler, *arguments):
    process = profiler.command("compare", "--format", "json", *arguments)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def part(result, name):
    return next(row for row in result["parts"] if row["part"] == name)


def test_the_baseline_is_the_gl_that_the_host_has(profiler):
    scene = [SCENE, "plain", "--frames", 6, "--size", 32]
    host = ["--host-env", "LP_NATIVE_VECTOR_WIDTH=128"]
    result = compare(profiler, "--rounds", 4, *host, "--html", "page.html", "--", *scene)
    local, virgl = result["variants"]

    assert [row["variant"] for row in result["rows"]] == ["local", "virgl"]
    assert local["renderer"] == virgl["host_renderer"] and "128 bits" in local["renderer"]
    assert virgl["renderer"].startswith("virgl")
    assert local["gl_version"].endswith(result["source"]["versions"]["host_gl"].split()[-1])
    assert result["paired"] and local["width"] == virgl["width"] == 32
    for variant in local, virgl:
        timed = [(run["first_frame"], run["last_frame"]) for run in variant["rounds"]]
        assert timed == [(1, 5)] * 4
    mean_ns = sum(run["frame_ns"] for run in virgl["rounds"]) / 4
    assert sum(row["with_ns"] for row in result["parts"]) == approx(mean_ns, abs=20)
    assert (profiler.folder / "page.html").stat().st_size


@pytest.mark.slow
@pytest.mark.parametrize("scene, name", [("app", "app"), ("sleep", "idle")])
def test_a_planted_cost_is_found_in_a_program_that_never_ends(profiler, scene, name):
    settings = ["--base=-- --amount 11", "--with=-- --amount 35"]
    result = compare(profiler, *settings, "--duration", 0.4, "--", SCENE, scene, *ENDLESS)
    base, other = result["rows"]

    assert result["verdict"] == "slower" and not result["paired"]
    assert other["low"] < other["ratio"] < other["high"]
    assert other["ratio"] == approx(other["frame_ns"] / base["frame_ns"], rel=0.001)
    assert other["frame_ns"] - base["frame_ns"] == approx(24 * MS, rel=0.25)
    assert result["parts"][0]["part"] == name
    assert part(result, name)["difference_ns"] == approx(24 * MS, rel=0.25)


@pytest.mark.slow
def test_a_slow_host_is_put_down_to_the_host(profiler):
    settings = "--with=--host-env GALLIUM_DRIVER=softpipe"
    result = compare(profiler, settings, "--frames", "2-9", "--", SCENE, "fragment", "--amount", 4)

    assert result["verdict"] == "slower" and result["paired"]
    assert result["variants"][1]["host_renderer"] == "softpipe"
    assert result["parts"][0]["part"] == "host-cpu"


@pytest.mark.slow
def test_round_trips_make_virgl_slower_than_the_local_driver(profiler):
    result = compare(profiler, "--duration", 0.3, "--", SCENE, "finish", "--size", 16, *ENDLESS)

    assert result["verdict"] == "slower"
    assert part(result, "sync")["base_ns"] == 0 < part(result, "sync")["low_ns"]


@pytest.mark.slow
def test_the_same_on_both_sides_shows_no_difference(profiler):
    result = compare(profiler, "--with", "UNUSED=1", *BRIEF, "--", SCENE, "sleep", *ENDLESS)
    assert result["verdict"] in ("same", "inconclusive")
    assert result["rows"][1]["ratio"] == approx(1, abs=0.1)


@pytest.mark.slow
def test_a_limiter_is_not_taken_for_a_tie(profiler):
    scene = [SCENE, "sleep-limited", "--amount", 1, "--size", 32, *ENDLESS]
    result = compare(profiler, "--rounds", 5, "--duration", 1, "--", *scene)
    assert result["verdict"] == "capped"


@pytest.mark.slow
@pytest.mark.parametrize("end", ["finish", "readback", "flush"])
def test_a_program_that_never_swaps(profiler, end):
    scene = [SCENE, "sleep", "--amount", 7, "--frames", 20, *OFFSCREEN, "--end", end]
    result = compare(profiler, "--rounds", 4, "--", *scene)

    assert result["frame_on"] == end
    assert all(7 * MS < row["frame_ns"] < 14 * MS for row in result["rows"])
    assert any("made to wait" in note for note in result["notes"]) == (end == "flush")


@pytest.mark.slow
@pytest.mark.skipif(not TRACES.exists(), reason="the public traces are absent")
def test_a_trace_as_csv(profiler):
    options = ["--rounds", 4, "--frames", "3-9", "--format", "csv"]
    process = profiler.command("compare", *options, TRACES / "glxgears.trace")
    local, virgl = csv.DictReader(process.stdout.splitlines())

    assert list(local)[:5] == ["variant", "frame_ns", "ratio", "low", "high"]
    assert float(local["ratio"]) == 1 and float(virgl["low"]) < float(virgl["high"])


@pytest.mark.slow
def test_in_a_guest_the_baseline_is_llvmpipe(profiler):
    scene = [SCENE, "plain", "--frames", 6, "--size", 32, *OFFSCREEN]
    options = [*IN_VM, "--vm-display", "none", "--rounds", 4, "--html", "page.html"]
    result = compare(profiler, *options, "--", *scene)
    local, virgl = result["variants"]

    assert local["renderer"].startswith("llvmpipe") and virgl["renderer"].startswith("virgl")
    assert any("emulated" in note for note in result["notes"])
    assert (profiler.folder / "page.html").stat().st_size


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["--", SCENE, "crash-after-draw", "--frames", 5], 1, "SIGSEGV after 5 frames, in the var"),
        (["--", "true"], 1, "ended 0 frames"),
        (["--frames", "50-60", "--", SCENE, "plain", "--frames", 3], 1, "did not reach frame 50"),
        (["--with", "fast", "--", "true"], 2, "in --with: a variable takes NAME=VALUE, not 'fast'"),
        (["--base=--transport qemu", "--", "true"], 2, "in --base: --transport takes"),
        (["--whole", "--duration", 1, "--", "true"], 2, "both say when a run ends"),
    ],
)
def test_no_answer_is_given_without_grounds(profiler, arguments, status, words):
    process = profiler.command("compare", *arguments)
    assert (process.returncode, process.stdout) == (status, "")
    assert words in process.stderr


@pytest.mark.slow
def test_time_may_be_up_while_a_run_starts(profiler):
    """Each run after the first few never gets to its first frame."""
    script = f"echo >> runs; [ $(wc -l < runs) -le 6 ] || sleep 99; {SCENE} plain --frames 6"
    result = compare(profiler, "--seconds", 8, "--rounds", 50, "--", "sh", "-c", script)
    assert result["ending"] == "time-up" and result["rounds"] >= 1
