# SPDX-License-Identifier: MIT
"""`export --to apitrace` gives old scripts a profile with both columns from one run."""

import re

import pytest

from harness import SCENE, Capture, execute
from profiles import HEADER

SERIAL = ["--gpu-timing", "serial"]


def export(profiler, capture):
    process = profiler.command("export", capture.path, "--to", "apitrace", "-o", "out.prof")
    assert process.returncode == 0, process.stderr
    return Capture(profiler.folder / "out.prof", process)


def costs(capture, key, *columns):
    return [[row[column] for column in columns] for row in capture.rows(key)]


@pytest.mark.timed
def test_it_reads_back_with_the_same_times(profiler):
    capture = profiler.scene("pair", "--amount", 16, options=[*SERIAL, "--counters"])
    profile = export(profiler, capture)
    assert profile.process.stderr == ""

    columns = ("frame", "program", "guest_ns", "gpu_ns", "pixels")
    assert costs(profile, "draw", *columns) == costs(capture, "draw", *columns)
    assert len(profile.rows("draw")) == 60 and profile.summary()["samples_invalid"] == 0
    ours, theirs = (side.summary()["frame_stats"]["median_ns"] for side in (capture, profile))
    assert abs(theirs / ours - 1) < 0.1


def test_the_form_is_glretraces(profiler):
    header, *body, last = (
        export(profiler, profiler.scene("plain", options=SERIAL)).path.read_text().splitlines()
    )
    assert header + "\n" == HEADER and body.count("frame_end") == 20
    assert all(re.fullmatch(r"frame_end|call( \d+){11} \w+", line) for line in body)
    assert re.fullmatch(r"Rendered 20 frames in [\d.]+ secs, average of [\d.]+ fps", last)

    draws = [
        [int(word) for word in line.split()[2:6]] for line in body if line.endswith("draw_vbo")
    ]
    assert all(
        0 < cpu_start < gpu_start + 10**6 < cpu_start + 10**10
        for gpu_start, _, cpu_start, _ in draws
    )


def test_a_replay_keeps_apitraces_numbers_and_names(profiler):
    profiler.run("--bare", "--", "apitrace", "trace", "-o", "a.trace", SCENE, "pair", "--amount", 8)
    profile = export(profiler, profiler.run(*SERIAL, "a.trace"))
    dump = execute(["apitrace", "dump", "--color=never", profiler.folder / "a.trace"]).stdout
    names = {int(number): name for number, name in re.findall(r"^(\d+) (\w+)\(", dump, re.M)}

    calls = costs(profile, "call", "gl_call", "name")
    assert all(names[number] == name for number, name in calls)
    assert len({number for number, _ in calls}) == len(calls)
    assert [name for _, name in calls].count("glDrawArrays") == 60


def test_pass_timing_gets_a_warning_that_names_the_option(profiler):
    profile = export(profiler, profiler.scene("plain"))
    assert "No draw has a GPU time" in profile.process.stderr
    assert "--gpu-timing serial" in profile.process.stderr
    assert {row["gpu_ns"] for row in profile.rows("call")} == {None}


def test_failures_write_nothing(profiler):
    frames_only = profiler.scene("plain", options=["--record", "frames"]).path
    for arguments, status, message in [
        ([frames_only, "--to", "apitrace", "-o", "out"], 1, "record with --record calls"),
        ([frames_only, "--to", "apitrace", "-o", frames_only], 1, "is also an input"),
        ([frames_only, "-o", "out"], 2, "--to perfetto, html, sqlite, apitrace, folded or pprof"),
        ([frames_only, "--to", "pdf", "-o", "out"], 2, "not 'pdf'"),
    ]:
        process = profiler.command("export", *arguments)
        assert process.returncode == status and message in process.stderr
    assert list(profiler.folder.iterdir()) == [frames_only]


def test_vertices_that_mesa_put_off_stay_draws(profiler):
    tracing = ["apitrace", "trace", "-o", "a.trace", SCENE, "immediate", "--frames", 5]
    profiler.run("--bare", "--", *tracing)
    capture = profiler.run("--gpu-timing", "serial", "a.trace")
    profiler.command("export", capture.path, "--to", "apitrace", "-o", "a.prof")
    ours, exported = (
        found.rows("draw") for found in (capture, Capture(profiler.folder / "a.prof"))
    )
    assert [row["gpu_ns"] for row in exported] == [row["gpu_ns"] for row in ours] and len(
        ours
    ) == 10
