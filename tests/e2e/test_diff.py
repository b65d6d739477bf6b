# SPDX-License-Identifier: MIT
"""`diff` finds a planted change, and does not take noise for one."""

import json
import random

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, SCENE, execute, guest_environment, vtest_server
from profiles import FRAME_NS, make, save

SERIAL = ["--gpu-timing", "serial"]


def noisy(seed, slower=1, costlier=lambda frame, name: 1, frames=201):
    chance = random.Random(seed)

    def change(frame, name, program, cpu_ns, gpu_ns):
        factor = chance.uniform(0.8, 1.2)
        return name, program, int(cpu_ns * factor), int(gpu_ns * factor * costlier(frame, name))

    return make(frames=frames, change=change, pace=lambda frame: slower * chance.uniform(0.7, 1.3))


def diff(profiler, old, new, *options):
    files = [
        side if hasattr(side, "name") else save(profiler, name, side)
        for name, side in (("old", old), ("new", new))
    ]
    return profiler.command("diff", *files, *options)


def result(profiler, old, new, *options):
    return json.loads(diff(profiler, old, new, "--format", "json", *options).stdout)


def outliers(rows, key):
    return [(row[key], row["metric"]) for row in rows if row["outlier"]]


def words(process):
    return " ".join(process.stdout.split())


def test_exact_figures(profiler):
    found = result(profiler, make(), make(pace=lambda frame: 1.5))
    row = found["frame_time"]
    assert (row["old_ns"], row["new_ns"], row["ratio"]) == (FRAME_NS, 1.5 * FRAME_NS, 1.5)
    assert [row["difference_ns"] for row in found["rows"]] == [FRAME_NS / 2, 0, 0]
    assert [row["metric"] for row in found["rows"]] == ["frame", "guest", "gpu"]


def test_noise_alone_is_not_a_change(profiler):
    process = diff(profiler, noisy(1), noisy(2), "--by", "function", "--fail-above", 0)
    assert process.returncode == 0 and " yes" not in process.stdout


@pytest.mark.parametrize("key", ["function", "program", "pass", "frame", "draw"])
def test_one_run_a_side_does_not_claim_to_know_the_noise(profiler, key):
    found = result(profiler, noisy(1), noisy(2, 2), "--by", key, "--fail-above", 10)
    for row in [found["frame_time"], *found["rows"]]:
        assert (row["significant"], row["low_ns"], row["high_ns"]) == (None, None, None)
    assert "cannot tell" in found["sentence"]
    assert found["regression"] and "rests on a single run" in found["verdict"]


@pytest.mark.parametrize(
    "key, column, value",
    [("function", "name", "glDrawArrays"), ("program", "program", 3), ("pass", "name", "pass 0")],
)
@pytest.mark.parametrize("frames", [201, 150], ids=["paired", "unpaired"])
def test_one_costlier_draw(profiler, key, column, value, frames):
    new = noisy(2, costlier=lambda frame, name: 2 if name == "glDrawArrays" else 1, frames=frames)
    rows = result(profiler, noisy(1), new, "--by", key, "--match", "guest|gpu")["rows"]
    assert (rows[0][column], rows[0]["metric"]) == (value, "gpu")
    assert rows[0]["difference_ns"] == approx(200_000, rel=0.1)


def test_a_traces_own_ups_and_downs_are_not_noise(profiler):
    old, new = (
        make(frames=41, pace=lambda frame: factor * (50 if frame < 5 else 1)) for factor in (1, 1.2)
    )
    assert diff(profiler, old, new, "--fail-above", "10%").returncode == 3


def test_by_draw_finds_the_very_draw(profiler):
    new = noisy(2, costlier=lambda frame, name: 4 if (frame, name) == (70, "glDrawElements") else 1)
    rows = result(profiler, noisy(1), new, "--by", "draw")["rows"]
    assert len(rows) == 201 * 2 * 2
    assert outliers(rows, "gl_call") == [(24 + 70 * 14, "gpu")]


def test_by_frame_finds_the_very_frame(profiler):
    new = make(frames=30, pace=lambda frame: 3 if frame == 17 else 1)
    process = diff(
        profiler, make(frames=32), new, "--by", "frame", "--format", "json", "--frames", "1-"
    )
    assert outliers(json.loads(process.stdout)["rows"], "frame") == [(17, "frame")]
    assert "2 frames in only one of the two" in process.stderr


def test_a_function_that_only_one_has(profiler):
    rows = result(profiler, make(), make().replace("glDrawBuffer", "glFlush"), "--by", "function")[
        "rows"
    ]
    assert {
        (row["name"], row["old_ns"], row["new_ns"], row["difference_ns"]) for row in rows[:2]
    } == {
        ("glDrawBuffer", 100, None, -100),
        ("glFlush", None, 100, 100),
    }


@pytest.mark.parametrize("slower, percent, status", [(1.3, 10, 3), (1.3, 50, 0), (0.7, 10, 0)])
def test_fail_above(profiler, slower, percent, status):
    process = diff(
        profiler, noisy(1), noisy(2, slower), "--fail-above", percent, "--format", "json"
    )
    assert (process.returncode, json.loads(process.stdout)["regression"]) == (status, status == 3)


def test_one_hitch_does_not_fail_but_is_mentioned(profiler):
    process = diff(
        profiler,
        make(frames=40),
        make(frames=40, pace=lambda n: 1 + 20 * (n == 9)),
        "--fail-above",
        10,
    )
    assert process.returncode == 0 and "above 10% but within the scatter" in process.stderr


def test_too_few_frames_to_know_the_noise_still_fail(profiler):
    process = diff(profiler, make(frames=3), make(frames=3, pace=lambda n: 2), "--fail-above", 10)
    assert process.returncode == 3 and "cannot tell" in words(process)


def test_a_single_frame_is_compared_in_totals(profiler):
    assert (
        result(profiler, make(frames=1), make(frames=1), "--by", "program")["rows"][0]["ratio"] == 1
    )
    process = diff(profiler, make(), make(frames=1), "--fail-above", 5)
    assert process.returncode == 1 and "new has no timed frame" in process.stderr


def test_captures_with_a_planted_regression(profiler):
    old, new = (profiler.scene("fragment", "--amount", n).path for n in (20, 200))
    process = diff(profiler, old, new, "--by", "pass", "--fail-above", 100, "--format", "json")
    found = json.loads(process.stdout)
    assert process.returncode == 3 and found["warnings"] == []
    assert (found["rows"][0]["name"], found["rows"][0]["metric"]) == ("window", "gpu")
    assert found["rows"][0]["ratio"] > 3


def test_programs_are_matched_by_source_and_then_by_name(profiler):
    """The same expensive source has another name in each scene, and `raster` has another source."""
    fragment, swelling, raster = (
        profiler.scene(scene, "--amount", 5, options=SERIAL).path
        for scene in ("fragment", "swelling", "raster")
    )
    options = ["--by", "program", "--match", "^[0-9a-f]{8,}$"]
    rows = result(profiler, fragment, swelling, *options)["rows"]
    assert {(row["old_program"], row["program"], row["note"]) for row in rows} == {(4, 1, None)}
    rows = result(profiler, swelling, raster, *options)["rows"]
    assert {(row["program"], row["note"]) for row in rows} == {(1, "its source changed")}


def test_different_set_ups_are_warned_of(profiler):
    old = profiler.scene("plain").path
    options = [*SERIAL, "--stub", "fragment", "--host-env", "GALLIUM_DRIVER=softpipe"]
    new = profiler.run(*options, "--", SCENE, "plain", "--size", 64).path
    warnings = diff(profiler, old, new).stderr
    assert "The host's renderer differs: llvmpipe" in warnings
    assert "The resolution differs: 256x256, then 64x64." in warnings
    assert "The option gpu-timing differs: auto, then serial." in warnings
    assert "The option stub differs: none, then fragment." in warnings
    assert "One is an apitrace profile" in diff(profiler, old, make()).stderr
    assert "differs: --pcpu, then --pcpu --pgpu" in diff(profiler, make("cpu"), make()).stderr


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["a"], "name two captures"),
        (["a", "b", "--fail-above", "-1"], "takes a percentage"),
        (["a", "b", "--fail-above", ""], "takes a percentage"),
        (["a", "b", "--fail-above", "2,5"], "takes a percentage"),
        (["a", "b", "--fail-above", "p99=2,5"], "'5' has no figure"),
        (["a", "b", "--fail-above", "10,p99="], "not 'p99='"),
        (["a", "b", "--fail-above", "p98=1"], "no figure 'p98'; it has mean, p99, hitches, draws,"),
        (["a", "b", "--by", "stall"], "--by takes function, program, pass, frame, draw or symbol"),
    ],
)
def test_bad_usage(profiler, arguments, message):
    process = profiler.command("diff", *arguments)
    assert process.returncode == 2 and message in process.stderr


@pytest.mark.parametrize("frames", [201, 190], ids=["paired", "unpaired"])
@pytest.mark.parametrize("factor", [5, 1000])
def test_a_slowdown_in_part_of_the_run_fails(profiler, frames, factor):
    new = make(frames=frames, pace=lambda frame: factor if frame > 160 else 1)
    assert diff(profiler, noisy(1), new, "--fail-above", 10).returncode == 3


def test_a_cost_added_to_uneven_frames_fails(profiler):
    old, new = (make(frames=5, pace=lambda n: added + 50 ** (n % 2)) for added in (0, 5))
    assert diff(profiler, old, new, "--fail-above", 10).returncode == 3


def test_passes_of_a_profile_and_a_capture_match_by_place(profiler):
    rows = result(profiler, make(), profiler.scene("passes").path, "--by", "pass")["rows"]
    assert {row["note"] for row in rows if row["name"] == "pass 0"} == {None}


def test_a_filtered_profile_is_warned_of(profiler):
    long_calls = make("cpu", change=lambda frame, *call: (*call[:2], call[2] + 1000, 0))
    assert "without --min-cpu-time=0" in diff(profiler, make("cpu"), long_calls).stderr


@pytest.mark.parametrize(
    "scene, amounts, key, names, metric",
    [
        ("readback", (1, 100), "function", ["texture_map"], "wait"),
        ("sleep", (1, 60), "function", ["(outside the driver)"], "idle"),
        ("sleep", (1, 60), "pass", ["(outside the driver)"], "idle"),
        ("fragment", (5, 200), "program", ["(whole passes)"], "gpu"),
    ],
)
def test_the_top_row_is_where_the_change_went(profiler, scene, amounts, key, names, metric):
    old, new = (profiler.scene(scene, "--amount", n, "--frames", 12).path for n in amounts)
    found = result(profiler, old, new, "--by", key)
    assert found["rows"][0]["name"] in names and found["rows"][0]["metric"] == metric
    if key == "function":
        parts = [row for row in found["rows"] if row["metric"] in ("guest", "wait", "idle")]
        assert sum(row["difference_ns"] for row in parts) == approx(
            found["frame_time"]["difference_ns"], rel=0.02
        )


@pytest.mark.parametrize("key", ["function", "program", "pass", "draw"])
def test_a_profiles_time_between_calls_has_a_row(profiler, key):
    top = result(profiler, make(), make(pace=lambda frame: 2), "--by", key, "--top", 1)["rows"][0]
    assert (top["name"], top["difference_ns"]) == ("(between calls)", FRAME_NS)


def test_different_programs_are_named_first(profiler):
    other = profiler.folder / "other"
    other.symlink_to(SCENE)
    old, new = (profiler.run("--", program, "plain").path for program in (SCENE, other))
    assert words(diff(profiler, old, new)).startswith("These are different programs")
    finish = profiler.scene("finish", "--amount", 1).path
    assert "different arguments" in result(profiler, old, finish)["warnings"][0]
    assert "different traces" in diff(profiler, make(), make(frames=20)).stdout


@pytest.mark.parametrize("frames", [1, 10])
@pytest.mark.unsanitized
def test_a_crash_fails_the_gate(profiler, frames):
    old = profiler.scene("plain").path
    new = profiler.run("--", SCENE, "crash-after-draw", "--frames", frames, status=139).path
    process = diff(profiler, old, new, "--fail-above", 1e6)
    assert process.returncode == 3 and "crashed (SIGSEGV)" in process.stdout.splitlines()[0]
    found = result(profiler, old, new, "--fail-above", 1e6)
    assert (found["regression"], found["new"]["ending"]["signal"]) == (True, "SIGSEGV")


def test_a_new_exit_status_fails_the_gate(profiler):
    old = profiler.scene("plain").path
    new = profiler.run("--", "sh", "-c", '"$0" plain; exit 1', SCENE, status=1).path
    process = diff(profiler, old, new, "--fail-above", 1e6)
    assert process.returncode == 3 and "exited with status 1" in process.stdout.splitlines()[0]
    assert diff(profiler, new, new, "--fail-above", 1e6).returncode == 0


@pytest.mark.unsanitized
def test_a_crash_that_run_did_not_see_fails_the_gate(profiler):
    with vtest_server({"VIRGLPROF_HOST": "1"}) as socket:
        for name in ("plain", "crash-after-draw"):
            env = {**guest_environment(socket), "VIRGLPROF_OUTPUT": str(profiler.folder / name)}
            execute([SCENE, name, *OFFSCREEN, "--frames", 2000, "--size", 16], env=env)
    process = profiler.command("diff", "plain", "crash-after-draw", "--fail-above", 1e6)
    assert process.returncode == 3 and "ends early" in process.stdout.splitlines()[0]


def test_the_spread_between_runs_is_the_noise(profiler):
    """Each run's frames are steady, and the runs take turns between two lengths."""
    script = 'echo >>runs; exec "$0" sleep --frames 5 --amount $(($1 + $(wc -l <runs) % 2 * $2))'

    def capture(base, step):
        return profiler.run("--repeat", 3, "--", "sh", "-c", script, SCENE, base, step).path

    uneven = result(profiler, capture(1, 100), capture(1, 100))
    assert (uneven["old"]["runs"], uneven["frame_time"]["significant"]) == (3, False)
    assert uneven["frame_time"]["high_ns"] - uneven["frame_time"]["low_ns"] > 200 * MS
