# SPDX-License-Identifier: MIT
"""`run` never costs the user a capture, its own or an earlier one."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest

from checkouts import needs_root
from harness import SCENE, VIRGLPROF, Capture, wait_until
from test_faults import on_a_small_disk

FAILED = 125


@pytest.fixture
def earlier(profiler):
    path = profiler.folder / "virglprof.vprof"
    path.write_text("precious")
    return path


@pytest.mark.parametrize(
    "options, status, reason",
    [
        (["--record", "off"], 0, "recording was off"),
        (["--frames", "500-600"], FAILED, "the program did not reach those frames"),
    ],
)
def test_a_run_that_records_nothing(profiler, earlier, options, status, reason):
    process = profiler.command("run", *options, "--", SCENE, "plain")
    assert process.returncode == status
    assert f"virglprof.vprof is left as it was, because {reason}" in process.stderr
    assert os.listdir(profiler.folder) == [earlier.name] and earlier.read_text() == "precious"


def test_calls_without_frames_get_a_name_of_their_own(profiler, earlier):
    process = profiler.command("run", "--frame-on", "marker", "--", SCENE, "plain")
    assert process.returncode == 0 and earlier.read_text() == "precious"
    assert len(Capture(profiler.folder / "virglprof-no-frames.vprof").rows("draw")) == 20


@needs_root
def test_a_full_temporary_folder(profiler, earlier):
    script = 'cat /dev/zero >filler 2>&-; TMPDIR=$PWD "$@"'
    command = [VIRGLPROF, "run", "-o", earlier, "--", SCENE, "plain"]
    process = on_a_small_disk(profiler.folder, script, *command)
    assert process.returncode == FAILED and earlier.read_text() == "precious"
    assert "is full; make room, or set TMPDIR" in process.stderr


def test_runs_in_one_folder_keep_each_other(profiler, earlier):
    runs = [
        subprocess.Popen(
            [VIRGLPROF, "run", "--", SCENE, "plain", "--frames", str(frames)], cwd=profiler.folder
        )
        for frames in (5, 7)
    ]
    assert [run.wait(60) for run in runs] == [0, 0]
    assert {Capture(f"{earlier}{end}").summary()["frames"] for end in ("", "~")} == {5, 7}
    assert b"precious" in [path.read_bytes() for path in profiler.folder.iterdir()]


def test_the_recording_of_a_killed_run_is_named(profiler):
    with tempfile.TemporaryDirectory() as temporary:
        env = {"TMPDIR": temporary}
        with subprocess.Popen(
            [VIRGLPROF, "run", "--", SCENE, "endless"],
            cwd=profiler.folder,
            env={**os.environ, **env},
            stdout=subprocess.PIPE,
        ) as run:
            pid = int(run.stdout.readline().split()[1])
            (folder,) = Path(temporary).iterdir()
            assert str(folder) not in profiler.command("run", "--", "true", env=env).stderr
            run.kill()
        wait_until(lambda: not Path(f"/proc/{pid}/cwd").exists())

        notice = f"left its recording in {folder}"
        assert notice in profiler.command("run", "--", "true", env=env).stderr
        assert notice in " ".join(profiler.command("doctor", env=env).stdout.split())
        assert Capture(folder).summary()["frames"] >= 20
