# SPDX-License-Identifier: MIT
"""Programs and traces that were not made for virglprof."""

import os
import re
import shutil
import subprocess

import pytest

from harness import SCENE, TRACES, VIRGLPROF, Capture, execute, wait_until


def run_for_frames(profiler, frames, program, **variables):
    """Stops a program that never ends, once its growing capture has this many frames."""
    parts = Capture(profiler.folder / "parts")
    with subprocess.Popen(
        [VIRGLPROF, "run", "--keep-parts", "parts", "--", program],
        cwd=profiler.folder,
        env={**os.environ, **variables},
    ) as run:
        try:
            wait_until(lambda: parts.frames_so_far() >= frames, interval=0.3)
        finally:
            run.terminate()
    return Capture(profiler.folder / "virglprof.vprof")


def assert_profiled(summary):
    assert summary["sides"] == "both"
    assert summary["frames_timed"] >= 3 and summary["draws"] > 0
    assert summary["limit"] is not None
    assert summary["records_dropped"] == 0
    # A program that is killed may leave work on the GPU.
    assert summary["samples_invalid"] == (
        summary["samples"]["unfinished"] if summary["truncated"] else 0
    )


def test_glxinfo(profiler):
    capture = profiler.run("--", "glxinfo")
    assert "OpenGL renderer string: virgl" in capture.process.stdout
    assert "The program ended no frame" in capture.process.stderr


def test_glxgears(profiler):
    capture = run_for_frames(profiler, 200, "glxgears")
    summary = capture.summary()
    assert_profiled(summary)
    assert summary["draws_joined"] == summary["draws"]
    assert (summary["source"]["width"], summary["source"]["height"]) == (300, 300)
    assert [row["program"] for row in capture.rows("program")] == [0]


@pytest.mark.parametrize("program, api", [("glmark2", "GL"), ("glmark2-es2", "GLES")])
def test_glmark2(profiler, program, api):
    benchmark = "shadow:nframes=40:duration=1000"
    capture = profiler.run("--", program, "--size", "400x300", "--benchmark", benchmark)
    summary = capture.summary()
    assert_profiled(summary)
    assert summary["draws_joined"] == summary["draws"]
    assert summary["source"]["api"] == api

    # glmark2 counts its first frame, from the moment that its set-up is done.
    frames = capture.rows("frame", "--context", summary["context"])
    first = frames[0]
    own_ms = float(re.search(r"FrameTime: ([\d.]+) ms", capture.process.stdout)[1])
    total_ns = sum(row["frame_ns"] for row in frames[1:])
    assert total_ns * 0.95 <= own_ms * 1e6 * len(frames) <= (total_ns + first["frame_ns"]) * 1.05


@pytest.mark.slow
def test_neverball(profiler):
    program = shutil.which("neverball") or "/usr/games/neverball"
    capture = run_for_frames(profiler, 15, program, SDL_AUDIODRIVER="dummy")
    summary = capture.summary()
    assert_profiled(summary)
    assert summary["draws_joined"] == summary["draws"]


@pytest.mark.parametrize(
    "name, frames",
    [
        ("glxgears", 376),
        ("rotations", 69),
        ("fbo-render", 57),
        pytest.param("shadowmaps", 561, marks=pytest.mark.slow),
    ],
)
def test_public_traces(profiler, name, frames):
    if not TRACES.is_dir():
        pytest.skip(f"there are no public traces in {TRACES}")
    summary = profiler.run(TRACES / f"{name}.trace").summary()
    assert_profiled(summary)
    assert summary["frames"] == frames
    assert summary["draws_joined"] == summary["draws"]


@pytest.mark.parametrize(
    "platform, api, replayer", [("glx", "gl", "glretrace"), ("egl", "egl", "eglretrace")]
)
def test_a_replay_has_apitraces_call_numbers_and_names(profiler, platform, api, replayer):
    trace = profiler.folder / "-my scene.trace"
    profiler.run(
        "--bare",
        "--",
        "apitrace",
        "trace",
        "--api",
        api,
        "-o",
        trace,
        SCENE,
        "ratio",
        "--amount",
        1,
        "--frames",
        5,
        "--platform",
        platform,
    )
    dump = execute(["apitrace", "dump", "--color=never", trace]).stdout
    numbers = [int(number) for number in re.findall(r"^(\d+) glDrawArrays", dump, re.MULTILINE)]
    assert len(numbers) == 20

    capture = profiler.run(trace)
    assert capture.summary()["source"]["command"].startswith(replayer)
    assert [(row["gl_call"], row["name"]) for row in capture.rows("draw")] == [
        (number, "glDrawArrays") for number in numbers
    ]
    swaps = capture.rows("call", "--frames", "3", "--match", "^flush|^fence")
    assert swaps[-1]["name"] == "SwapBuffers"
    assert len(swaps) >= 3 and {row["gl_call"] for row in swaps} == {None}
    assert capture.summary()["frames"] == 5


@pytest.mark.slow
def test_every_glmark2_scene(profiler):
    capture = profiler.run(
        "--counters",
        "--record",
        "all",
        "--",
        "glmark2",
        "--size",
        "400x300",
        "--benchmark",
        ":duration=0.5",
    )
    contexts = [row for row in capture.rows("context") if row["frames"]]
    assert len(contexts) > 20
    assert all(row["draws_joined"] == row["draws"] for row in contexts)
