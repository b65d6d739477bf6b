# SPDX-License-Identifier: MIT
"""A replay's objects have the trace's numbers, and glretrace's own calls are not the trace's."""

import json
import re

import pytest

from harness import SCENE, TRACES, execute

FRAMES = 12


@pytest.fixture(scope="module")
def traced(module_profiler):
    """The trace, and the numbers that the scene had."""
    whole, cut = module_profiler.folder / "whole.trace", module_profiler.folder / "cut.trace"
    scene = [SCENE, "renumbered", "--frames", FRAMES, "--size", 64]
    numbers = module_profiler.run("--bare", "--", "apitrace", "trace", "-o", whole, *scene).scene
    dump = execute(["apitrace", "dump", "--color=never", whole]).stdout
    first, last = map(int, re.findall(r"^(\d+) gl(?:Push|Pop)DebugGroup", dump, re.M))
    execute(["apitrace", "trim", f"--calls=0-{first - 1},{last + 1}-", "-o", cut, whole])
    return cut, numbers


@pytest.fixture(scope="module")
def capture(module_profiler, traced):
    return module_profiler.run("--contents", "shaders,uniforms,textures,draw-image", traced[0])


def programs(numbers):
    return [numbers[key] for key in ("program", "short", "long", "assembly")]


def drawing_programs(profile):
    found = re.findall(r"^call (\d+) .* (\d+) glDraw(?:Arrays|Elements) *$", profile, re.M)
    return {int(call): int(program) for call, program in found}


def test_programs(capture, traced):
    wanted = programs(traced[1]) * FRAMES
    assert [row["program"] for row in capture.rows("draw")] == wanted
    assert list(drawing_programs(capture.export("apitrace").read_text()).values()) == wanted
    links = [row["program"] for row in capture.rows("call") if row["name"] == "glLinkProgram"]
    assert traced[1]["program"] in links and min(filter(None, links)) > 20


def test_framebuffers_textures_and_buffers(capture, traced):
    numbers, calls = traced[1], capture.rows("call", "--frames", 1)
    targets = {row["target"] for row in calls if row["draws"]}
    assert targets == {f"framebuffer {numbers['framebuffer']} (64x64)", "window (64x64)"}
    assert {row["object"] for row in calls if row["bytes"] and row["gl_call"]} - {None} == {
        f"texture {numbers['texture']} (3x1)",
        "a texture (5x1)",
        f"buffer {numbers['buffer']} (7 B)",
    }


def test_contents(profiler, capture, traced):
    numbers = traced[1]
    process = profiler.command(
        "inspect", capture.path, "--frame", 1, "--extract", "out", "--format", "json"
    )
    rows = json.loads(process.stdout)["rows"]
    assert {row["program"] for row in rows if row["name"] == "u"} == {numbers["program"]}
    assert [row["detail"].split(",")[0] for row in rows if row["kind"] == "texture"] == [
        f"texture {numbers['texture']}",
        "texture unknown",
    ]
    images = [row["detail"] for row in rows if row["kind"] == "draw-image"]
    assert images[0].startswith(f"framebuffer {numbers['framebuffer']},")
    assert {path.name for path in (profiler.folder / "out").glob("*-fragment.glsl")} == {
        f"program-{number}-fragment.glsl"
        for number in (numbers["program"], numbers["short"], "unknown")
    }


def test_only_program(profiler, traced):
    trace, numbers = traced
    stubbed = profiler.run("--stub", "draws", "--only-program", numbers["program"], trace)
    assert [row["program"] for row in stubbed.rows("draw")] == programs(numbers)[1:] * FRAMES


def test_a_replay_without_markers_says_whose_numbers_it_has(profiler, capture, traced):
    assert "the replay's numbers" in profiler.run("--", "glretrace", "-b", traced[0]).words()
    assert "the replay's numbers" not in capture.words()


@pytest.mark.slow
def test_shaders_and_diagnose(profiler, traced):
    trace, numbers = traced
    process = profiler.command("shaders", "--format", "json", trace)
    assert json.loads(process.stdout)["rows"][0]["shader"] == f"{numbers['program']}.fs"
    process = profiler.command("diagnose", "--only-program", numbers["program"], trace)
    assert process.returncode == 0 and "never used" not in process.stdout + process.stderr


def test_glretraces_own_calls(profiler, capture, traced):
    dump = execute(["apitrace", "dump", "--color=never", traced[0]]).stdout
    flush, clear, finish = map(int, re.findall(r"^(\d+) gl(?:Flush|Clear|Finish)\(", dump, re.M))
    calls = [row for row in capture.rows("call") if row["frame"] == FRAMES and row["gl_name"]]
    assert list(dict.fromkeys((row["gl_call"], row["name"]) for row in calls))[-5:] == [
        (flush, "glFlush"),
        (None, "glretrace's flush"),
        (clear, "glClear"),
        (finish, "glFinish"),
        (None, "glretrace's finish"),
    ]
    assert profiler.run("--frame-on", "finish", traced[0]).summary()["frames"] == 1


@pytest.mark.slow
@pytest.mark.skipif(not TRACES.exists(), reason=f"{TRACES} is absent")
@pytest.mark.parametrize(
    "name, replayer", [("shadowmaps", "glretrace"), ("fbo-render", "eglretrace")]
)
def test_programs_are_those_of_glretraces_profile(profiler, name, replayer):
    trace = TRACES / f"{name}.trace"
    quick = ["--stub", "host-draws"]
    theirs = profiler.run(*quick, "--", replayer, "--pcpu", "--min-cpu-time=0", trace)
    ours = drawing_programs(profiler.run(*quick, trace).export("apitrace").read_text())
    assert ours and ours == drawing_programs(theirs.process.stdout)
