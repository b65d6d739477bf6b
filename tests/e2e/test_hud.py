# SPDX-License-Identifier: MIT
"""The HUD's counters say what the report says."""

from statistics import mean, median

import pytest
from pytest import approx

from harness import SCENE, execute, fault, guest_environment, vtest_server
from live import IDLE

COUNTERS = "guest wait present host gpu draws submits upload readback compiles".split()
ALL = ",".join(f"virglprof-{name}" for name in COUNTERS)


def dumping(folder, layout=ALL):
    return {"GALLIUM_HUD": layout, "GALLIUM_HUD_PERIOD": "0", "GALLIUM_HUD_DUMP_DIR": str(folder)}


def dumped(folder, name):
    return [float(line) for line in (folder / f"virglprof_{name}").read_text().split()]


def test_help_lists_them(profiler):
    listed = profiler.scene("plain", "--frames", 1, env={"GALLIUM_HUD": "help"}).process.stdout
    assert set(ALL.split(",")) | {"fps"} <= set(listed.split())


@pytest.mark.parametrize("level", ["calls", "frames"])
def test_they_agree_with_the_report(profiler, level):
    env = dumping(profiler.folder, "fps+cpu," + ALL)
    capture = profiler.scene("passes", "--frames", 60, options=["--record", level], env=env)
    rows = capture.rows("frame")
    assert set(dumped(profiler.folder, "draws")) == {capture.summary()["per_frame"]["draws"]}
    assert "busy" not in capture.process.stderr and (profiler.folder / "fps").read_text()

    for name in ("gpu", "host", "wait", "present"):
        shown = dumped(profiler.folder, name)
        reported = [(row[f"{name}_ns"] or 0) / 1000 for row in rows]
        # The HUD misses the first and last frames, and repeats a value when the next is late.
        same = [any(value == approx(other, abs=1) for other in reported) for value in shown]
        assert len(set(shown)) > 15 and mean(same) > 0.9, (name, shown, reported)


def test_they_need_no_capture(profiler):
    env = dumping(profiler.folder)
    scene = profiler.scene("app", "--amount", 10, "--frames", 40, options=IDLE, env=env).scene
    assert median(dumped(profiler.folder, "guest")) == approx(scene["planted_ns"] / 1000, rel=0.3)
    assert min(dumped(profiler.folder, "gpu")) > 0
    for name in ("upload", "readback", "compiles"):
        assert set(dumped(profiler.folder, name)) == {0}


@pytest.mark.parametrize(
    "scene, name, key",
    [("upload", "upload", "upload_bytes"), ("readback", "readback", "readback_bytes")]
    + [("compile", "compiles", "links"), ("finish", "submits", "submits")],
)
def test_traffic(profiler, scene, name, key):
    capture = profiler.scene(scene, "--frames", 15, env=dumping(profiler.folder))
    expected = capture.summary("--frames", "3-")["per_frame"][key]
    assert expected > 0 and mean(dumped(profiler.folder, name)) == approx(expected, rel=0.05)


def test_a_stock_host_gives_no_host_values(profiler, display):
    with vtest_server(stock=True) as socket:
        env = {**guest_environment(socket), **dumping(profiler.folder), "DISPLAY": display.name}
        process = execute([SCENE, "draws", "--amount", 7, "--frames", 50], env=env)
    assert process.stderr.count("are unavailable: the host is stock") == 1
    assert set(dumped(profiler.folder, "draws")) == {7}
    assert [dumped(profiler.folder, name) for name in ("host", "compiles")] == [[]] * 2
    assert min(dumped(profiler.folder, "gpu")) > 0


def test_a_timer_of_zeros_gives_no_gpu_values(profiler):
    env = dumping(profiler.folder)
    capture = profiler.scene("plain", "--frames", 100, options=fault("zeros"), env=env)
    assert "gpu counter is unavailable" in capture.process.stderr
    assert dumped(profiler.folder, "host") and not dumped(profiler.folder, "gpu")


def test_one_context_renders_and_another_swaps(profiler):
    env = {**dumping(profiler.folder), "GALLIUM_HUD_SHARE": "0,1"}
    profiler.scene("shared", "--frames", 40, options=IDLE, env=env)
    assert median(dumped(profiler.folder, "draws")) == 5
    assert median(dumped(profiler.folder, "gpu")) > 1000


def test_the_default_layout_has_graphs_and_is_never_stubbed(profiler, display):
    arguments = ["--hud", "--stub", "fragment,viewport", "--", SCENE, "plain", "--size", 400]
    with display.running(profiler, *arguments, "--frames", 10**9):
        colors = display.wait_for(lambda found: found.shades[0, 255, 255] > 110)
    assert colors["white"] > 2000 and colors.shades[0, 255, 0] > 100


def test_its_traffic_is_not_the_programs(profiler):
    shown, plain = (
        profiler.scene("plain", "--frames", 60, options=options).summary("--frames", "5-")
        for options in (["--hud"], [])
    )
    assert shown["host_budget"]["upload_ns"] == plain["host_budget"]["upload_ns"] == 0
    assert shown["per_frame"]["round_trips"] == approx(plain["per_frame"]["round_trips"], abs=1)
    assert shown["per_frame"]["command_bytes"] < 3 * plain["per_frame"]["command_bytes"]
    assert "The HUD was on" in " ".join(shown["notes"])
