# SPDX-License-Identifier: MIT
"""No stub crashes a real program or raises a GL error, on either side.

A GL error on the host ends the guest's connection, so the status shows those.
"""

import re

import pytest

from harness import GLES_HOST, TRACES, execute
from images import STUBS, alternate

ARMS = ["", *STUBS, "geometry,viewport,textures,fragment,lights"]
SIDES = {
    "guest": ([], {}),
    "host": ([], {"VIRGLPROF_STUB_ON_HOST": "1"}),
    "gles-host": (GLES_HOST, {"VIRGLPROF_STUB_ON_HOST": "1"}),
    "llvmpipe": (["--transport", "none"], {}),
}
SLOW = pytest.mark.slow


def run_switching(profiler, side, *target, options=()):
    side_options, env = SIDES[side]
    env = {**env, **alternate(profiler, *ARMS), "MESA_DEBUG": "1"}
    capture = profiler.run("--record", "frames", *side_options, *options, *target, env=env)
    assert "User error" not in capture.process.stderr
    return capture


def glmark2_scenes(program):
    names = re.findall(r"^\[Scene\] (\S+)", execute([program, "--list-scenes"]).stdout, re.M)
    variants = ["bump:bump-render=height", "desktop:effect=shadow", "texture:texture-filter=mipmap"]
    return [name for name in names if name != "clear"] + variants


@SLOW
@pytest.mark.parametrize(
    "program, side",
    [
        ("glmark2", "guest"),
        ("glmark2", "host"),
        ("glmark2", "llvmpipe"),
        ("glmark2-es2", "guest"),
        ("glmark2-es2", "gles-host"),
    ],
)
def test_glmark2(profiler, program, side):
    """Each scene has frames enough for a whole round, wherever in one it starts."""
    scenes = glmark2_scenes(program)
    frames = 4 * len(ARMS)
    benchmarks = [f"--benchmark={scene}:nframes={frames}:duration=1000" for scene in scenes]
    capture = run_switching(profiler, side, "--", program, "--size", "64x64", *benchmarks)

    assert capture.process.stdout.count("FPS:") == len(scenes) > 15
    used = {}
    for row in capture.rows("frame"):
        used.setdefault(row["context"], set()).add(row["stubs"])
    assert sum(
        {"draws", "geometry", "viewport", "fragment"} <= stubs for stubs in used.values()
    ) == len(scenes)


@pytest.mark.skipif(not TRACES.exists(), reason=f"{TRACES} is absent")
@pytest.mark.parametrize("side", ["guest", "host", pytest.param("llvmpipe", marks=SLOW)])
@pytest.mark.parametrize(
    "trace",
    ["glxgears", "fbo-render", *(pytest.param(t, marks=SLOW) for t in ("rotations", "shadowmaps"))],
)
def test_public_traces(profiler, trace, side):
    capture = run_switching(profiler, side, TRACES / f"{trace}.trace")
    assert {"draws", "geometry", "viewport", "fragment"} <= {
        row["stubs"] for row in capture.rows("frame")
    }
