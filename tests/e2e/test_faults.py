# SPDX-License-Identifier: MIT
"""Things die, fill up and go away. The program is not harmed by us, and the capture opens."""

import contextlib
import os
import signal
import subprocess
import time

import pytest

from checkouts import needs_root
from harness import (
    BUILT_TESTS,
    OFFSCREEN,
    SCENE,
    TIMEOUT,
    VIRGLPROF,
    Capture,
    execute,
    guest_environment,
    vtest_server,
    wait_until,
)
from live import Connection, running


def endless(socket, output):
    """Starts a program that draws at most 100 frames a second, once it has drawn its first 20."""
    settings = {"VIRGLPROF_FRAME_ON": "finish", "VIRGLPROF_OUTPUT": str(output)}
    scene = subprocess.Popen(
        [SCENE, "endless", *OFFSCREEN],
        env={**os.environ, **guest_environment(socket), **settings},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert scene.stdout.readline().startswith("ready")
    return scene


def renderer_of(socket):
    """The server's child, which serves the one client."""
    found = execute(["pgrep", "--newest", "--full", f"socket-path={socket}"])
    return int(found.stdout)


def draw_on(scene, frames):
    """Returns how many it has drawn in all."""

    def drawn():
        with Connection(scene.pid) as connection:
            return int(connection.ask("status")["frames"])

    wanted = drawn() + frames
    wait_until(lambda: drawn() >= wanted, interval=0.05)
    return wanted


@pytest.mark.parametrize("victim", ["program", "server"])
def test_kill_9_loses_less_than_a_second(tmp_path, victim):
    with vtest_server({"VIRGLPROF_HOST_OUTPUT": str(tmp_path)}) as socket:
        scene = endless(socket, tmp_path / "guest.vprof")
        renderer = renderer_of(socket)
        drawn = draw_on(scene, 150)
        os.kill(scene.pid if victim == "program" else renderer, signal.SIGKILL)
        errors = scene.communicate(timeout=TIMEOUT)[1]

    # Stock Mesa dies too, when it loses its server.
    ends = [signal.SIGKILL] if victim == "program" else [signal.SIGABRT, signal.SIGPIPE]
    assert -scene.returncode in ends and "virglprof" not in errors
    guest = Capture(tmp_path / "guest.vprof").summary()
    assert guest["truncated"] and guest["draws_joined"] > 20
    assert guest["frames"] > drawn - 100

    host = Capture(next(tmp_path.glob("host-*.vprof"))).summary()
    assert host["truncated"] == (victim == "server") and host["frames"] > 20


def test_a_pipe_that_is_closed_ends_the_capture_and_not_the_program(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    reader = os.open(tmp_path / "fifo", os.O_RDONLY | os.O_NONBLOCK)
    capture = Capture(tmp_path / "read.vprof")

    def has_read_frames():
        with capture.path.open("ab") as file, contextlib.suppress(BlockingIOError):
            file.write(os.read(reader, 1 << 20))
        return capture.frames_so_far() >= 20

    with vtest_server({"VIRGLPROF_HOST": "1"}) as socket:
        scene = endless(socket, tmp_path / "fifo")
        wait_until(has_read_frames)
        os.close(reader)
        assert scene.stderr.readline().endswith("Broken pipe; recording stops\n")
        draw_on(scene, 30)
        scene.terminate()
        assert (scene.communicate()[1], scene.returncode) == ("", -signal.SIGTERM)
    assert capture.summary()["truncated"]


def test_unloading_mesa_leaves_nothing_behind(profiler):
    capture = profiler.run("--frame-on", "finish", "--", BUILT_TESTS / "unload")
    assert capture.scene["unloads"] == 3
    assert [row["frames"] for row in capture.rows("context")] == [10] * 3
    assert not capture.summary()["truncated"]


def test_unloading_mesa_while_the_pipe_is_full(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    pipe = os.open(tmp_path / "fifo", os.O_RDWR | os.O_NONBLOCK)
    os.write(pipe, bytes(1 << 20))
    with vtest_server({"VIRGLPROF_HOST": "1"}) as socket:
        env = {**os.environ, **guest_environment(socket), "VIRGLPROF_OUTPUT": tmp_path / "fifo"}
        with subprocess.Popen([BUILT_TESTS / "unload"], env=env, stderr=subprocess.PIPE) as program:
            assert b"gave up waiting" in program.stderr.readline()
            # A thread that was left behind is woken once Mesa is gone.
            while program.poll() is None:
                time.sleep(0.3)
                with contextlib.suppress(BlockingIOError):
                    os.read(pipe, 1 << 20)
    os.close(pipe)
    assert program.returncode == 0


@pytest.mark.slow
def test_contexts_past_the_host_s_limit_run_unrecorded(profiler):
    capture = profiler.scene("crowd", "--size", 8, *OFFSCREEN, options=["--frame-on", "finish"])
    assert capture.process.stderr.count("more than 64 contexts at once") == 1
    summary = capture.summary()
    assert len(summary["contexts"]) == 70
    joined = [capture.summary("--context", number)["draws_joined"] for number in (63, 64)]
    assert joined == [2, 0]


def test_the_system_s_mesa_leaves_our_shader_cache_its_size(profiler):
    """It runs in the host, and a file that it cut short would kill a guest that had it mapped."""
    cache = {"MESA_SHADER_CACHE_DIR": str(profiler.folder / "cache")}

    def sizes():
        return {path: path.stat().st_size for path in profiler.folder.glob("cache/*/index*")}

    profiler.scene("plain", env=cache)
    before = sizes()
    assert execute([SCENE, "plain", *OFFSCREEN], env=cache).returncode == 0
    assert sizes() == before != {}


def test_a_recording_in_place_keeps_the_earlier_one(profiler):
    with running(profiler) as program:
        path = program.folder / "a.vprof"
        program.ctl("start", "-o", path, "--count", 2)
        program.ctl("start", "-o", path, "--count", 3)
    assert [Capture(f"{path}{end}").summary()["frames"] for end in ("", "~")] == [3, 2]

    earlier = [each.read_bytes() for each in path.parent.glob("a.vprof*")]
    with vtest_server() as socket:
        env = {**guest_environment(socket), "VIRGLPROF_OUTPUT": str(path)}
        # Mesa would die of the limit as it made its cache.
        env["MESA_SHADER_CACHE_DISABLE"] = "true"
        execute(["prlimit", "--fsize=0", SCENE, "plain", *OFFSCREEN], env=env)
    assert {each.read_bytes() for each in path.parent.glob("a.vprof*")} == {b"", *earlier}


def on_a_small_disk(folder, script, *arguments):
    """Runs the script in a file system of 1 MiB. What it leaves there is copied to the folder."""
    (folder / "disk").mkdir()
    mount = "mount -t tmpfs -o size=1m none disk && cd disk"
    wrapped = f"{mount} && {{ {script}; s=$?; cp -a . ..; exit $s; }}"
    return execute(["unshare", "--mount", "sh", "-c", wrapped, "sh", *arguments], cwd=folder)


@needs_root
@pytest.mark.parametrize(
    "command",
    [
        ["run", "-o", "old.vprof", "--", SCENE, "draws", "--frames", 3],
        ["merge", "../parts", "-o", "old.vprof"],
        *(
            ["export", "../parts", "--to", to, "-o", "old.vprof"]
            for to in ("html", "sqlite", "perfetto")
        ),
    ],
    ids=lambda command: command[3 if command[0] == "export" else 0],
)
def test_a_full_disk_never_costs_an_earlier_file(profiler, command, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(profiler.folder))
    old = profiler.scene("plain", options=["--keep-parts", "parts"]).path
    if command[0] == "merge":
        command = ["merge", *sorted((profiler.folder / "parts").iterdir()), *command[2:]]
    script = 'cp "$1" old.vprof; shift; cat /dev/zero >filler 2>&-; "$@"'
    process = on_a_small_disk(profiler.folder, script, old, VIRGLPROF, *command)
    assert process.returncode in (1, 125)
    assert "No space left on device" in process.stderr or "disk is full" in process.stderr
    assert (profiler.folder / "old.vprof").read_bytes() == old.read_bytes()
    assert not list(profiler.folder.glob("*old.vprof?*"))


@needs_root
def test_a_disk_that_fills_under_a_recording(profiler):
    command = [VIRGLPROF, "run", "-o", "../kept.vprof", "--", SCENE, "draws", "--frames", 12]
    process = on_a_small_disk(profiler.folder, 'TMPDIR=$PWD "$@"', *command, "--amount", 10000)
    assert process.returncode == 0 and '"frame_ns"' in process.stdout
    assert process.stderr.count("No space left on device; recording stops") == 1
    summary = Capture(profiler.folder / "kept.vprof").summary()
    assert summary["truncated"] and 0 < summary["frames"] < 12
