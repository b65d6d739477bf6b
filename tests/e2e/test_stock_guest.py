# SPDX-License-Identifier: MIT
"""`run --stock-guest`: what the host alone says of planted costs."""

import json

import pytest
from pytest import approx

from harness import MS, SCENE
from vm import IN_VM

STOCK = ["--stock-guest"]


def findings(summary):
    return {finding["id"] for finding in summary["findings"]}


@pytest.mark.timed
@pytest.mark.parametrize(
    "scene, limit, finding",
    [
        ("app", "app", None),
        ("fragment", "gpu", None),
        ("draws", "host-cpu", "small-draws"),
        ("compile", "compile", "late-compile"),
    ],
)
def test_planted_cost(profiler, scene, limit, finding):
    capture = profiler.scene(scene, "--frames", 20, options=STOCK)
    summary = capture.summary()

    assert (summary["sides"], summary["frames"], summary["limit"]) == ("host", 20, limit)
    assert not finding or finding in findings(summary)
    assert summary["limit_shares"]["idle_ns"] is None
    if scene == "app":
        assert summary["verdict"].startswith("The guest limits the frame")
        assert summary["limit_shares"]["app_ns"] == approx(capture.scene["frame_ns"], rel=0.3)


@pytest.mark.timed
def test_hitches_and_phases(profiler):
    stutter = profiler.scene("stutter", "--frames", 45, "--text", "app", options=STOCK)
    long = {
        row["frame"]: row["limit"] for row in stutter.rows("hitch") if row["excess_ns"] > 100 * MS
    }
    assert long.items() >= {(12, "app"), (37, "app")}

    phases = profiler.scene("menu-and-level", options=STOCK).rows("phase")
    assert (phases[0]["limit"], phases[-1]["limit"]) == ("app", "gpu")


def test_reading_a_few_pixels_ends_no_frame(profiler):
    summary = profiler.scene("readback", "--frames", 5, options=STOCK).summary()
    assert (summary["frames"], summary["per_frame"]["readbacks"]) == (5, 100)


def test_a_program_with_no_window_has_its_totals(profiler):
    command = ["glmark2", "--off-screen", "-s", "64x64", "-b", "shading:nframes=20"]
    capture = profiler.run(*STOCK, "--", *command)
    assert max(row["draws"] for row in capture.summary()["passes"]) >= 20


def test_what_one_side_cannot_see_has_not_gone(profiler):
    scene = ["slow-map-busy-buffer", "--frames", 8]
    both, host = profiler.scene(*scene), profiler.scene(*scene, options=STOCK)
    result = json.loads(profiler.command("diff", both.path, host.path, "--format", "json").stdout)
    assert "map-busy-buffer" in findings(both.summary()) and not result["findings_went"]
    assert "The old has both sides, and the new only the host" in " ".join(result["warnings"])


def test_a_full_command_buffer_is_no_flush(profiler):
    summary = profiler.scene("slow-large-uniform-block", "--frames", 8, options=STOCK).summary()
    assert "large-uniform-block" in findings(summary) and "frequent-flush" not in findings(summary)


def test_the_host_takes_the_options_that_it_can(profiler):
    options = [*STOCK, "--gpu-timing", "serial", "--counters", "--stub", "fragment"]
    capture = profiler.scene("fragment", "--frames", 4, options=options)
    summary = capture.summary()
    assert summary["gpu_timing"] == "serial" and summary["per_frame"]["pixels"] > 0
    assert "Stubbed by the host: fragment" in capture.words()


@pytest.mark.unsanitized
def test_a_crash_is_told_and_fails_the_gate(profiler):
    old = profiler.scene("plain", options=STOCK)
    new = profiler.run(*STOCK, "--", SCENE, "crash-after-draw", status=139)
    assert old.summary()["ending"] == {"how": "exit", "status": 0, "signal": None}
    assert "The program crashed (SIGSEGV)" in new.process.stderr
    assert profiler.command("diff", old.path, new.path, "--fail-above", 1e6).returncode == 3


def test_diff_matches_passes_by_target_and_blames_no_setting(profiler):
    old, new = (profiler.scene(name, "--frames", 5, options=STOCK) for name in ("plain", "passes"))
    process = profiler.command("diff", old.path, new.path, "--by", "pass", "--format", "json")
    rows = [row for row in json.loads(process.stdout)["rows"] if not row["name"].startswith("(")]
    assert {(row["name"], row["note"]) for row in rows} == {
        ("window", None),
        ("framebuffers (256x256)", "only in the new"),
    }
    assert "HOST_ALLOW" not in profiler.command("diff", old.path, new.path).stdout


def test_repeated_runs_give_diff_its_interval(profiler):
    old, new = (
        profiler.scene("app", "--amount", amount, "--frames", 8, options=[*STOCK, "--repeat", 3])
        for amount in (1, 60)
    )
    found = json.loads(profiler.command("diff", old.path, new.path, "--format", "json").stdout)
    assert (found["old"]["runs"], found["new"]["runs"]) == (3, 3)
    assert found["frame_time"]["low_ns"] < found["frame_time"]["high_ns"]


@pytest.mark.parametrize(
    "options, message",
    [
        (["--hud"], "takes no --hud"),
        (["--stub", "lights"], "only that can stub lights"),
        (["--transport", "none"], "needs a host that virglprof starts"),
    ],
)
def test_what_needs_the_wrapper_is_refused(profiler, options, message):
    process = profiler.command("run", *STOCK, *options, "--", SCENE)
    assert process.returncode == 125 and message in process.stderr


def test_the_page_has_the_limit(profiler, browser):
    capture = profiler.scene("app", "--frames", 12, options=STOCK)
    browser.open(capture.export("html"), "#frames=3-8")
    assert browser.text("h1").startswith("The guest limits the frame")
    assert next(iter(browser.facts("#limits"))) == "app"


@pytest.mark.slow
@pytest.mark.headless
def test_the_throwaway_vm_boots_the_systems_own_mesa(profiler):
    script = f"echo [$LD_LIBRARY_PATH$LD_AUDIT]; {SCENE} fragment --amount 900 --frames 20"
    capture = profiler.run(*STOCK, *IN_VM, "--", "sh", "-c", script)
    summary = capture.summary()
    assert capture.process.stdout.startswith("[]") and "emulated" in capture.process.stderr
    assert (summary["source"]["name"], summary["sides"], summary["limit"]) == (
        "scene",
        "host",
        "gpu",
    )
