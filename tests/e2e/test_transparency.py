# SPDX-License-Identifier: MIT
"""The profiler changes nothing that a program can see, and survives what it does."""

import os
import resource
import signal
import subprocess

import pytest

from harness import OFFSCREEN, SCENE, Capture, execute, guest_environment, vtest_server

RECORDINGS = [
    [],
    ["--record", "all", "--counters"],
    ["--gpu-timing", "draw"],
    ["--gpu-timing", "serial"],
    ["--record", "off"],
    ["--frames", "2-3"],
]


@pytest.fixture(scope="module")
def bare_image(module_profiler):
    scene = module_profiler.scene("image", "--frames", 6, options=["--bare"]).scene
    assert scene["edges"] > 100000, "a blank image would prove nothing"
    return scene["hash"]


@pytest.mark.parametrize("options", RECORDINGS, ids=lambda options: " ".join(options) or "default")
def test_the_image_is_bit_identical(profiler, bare_image, options):
    assert profiler.scene("image", "--frames", 6, options=options).scene["hash"] == bare_image


def test_the_image_is_bit_identical_over_a_local_driver(profiler):
    scene = ["image", "--frames", 3, "--size", 64]
    wrapped = profiler.scene(*scene, options=["--transport", "none"])
    bare = profiler.scene(*scene, options=["--transport", "none", "--bare"])
    assert wrapped.scene["hash"] == bare.scene["hash"]
    assert not bare.path.exists()


def test_signals_do_not_break_the_connection(profiler):
    capture = profiler.scene(
        "signals", "--frames", 200, *OFFSCREEN, options=["--frame-on", "finish"]
    )
    assert capture.scene["signals"] > 50
    assert capture.summary()["draws_joined"] == 200 * 100


@pytest.fixture(scope="module")
def socket():
    with vtest_server({"VIRGLPROF_HOST": "1"}) as path:
        yield path


def wrapped(socket, *scene, **variables):
    env = {**guest_environment(socket), "VIRGLPROF_FRAME_ON": "finish"}
    env.update({name: str(value) for name, value in variables.items()})
    return execute([SCENE, *scene, *OFFSCREEN], env=env)


def test_without_an_output_the_wrapper_idles(socket, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    process = wrapped(socket, "plain")
    assert (process.returncode, process.stderr, os.listdir()) == (0, "", [])


def test_the_variables_alone_give_both_sides(socket, tmp_path):
    assert wrapped(socket, "plain", VIRGLPROF_OUTPUT=tmp_path / "100%%-%p.vprof").returncode == 0
    (path,) = tmp_path.iterdir()
    summary = Capture(path).summary()
    assert path.name == f"100%-{summary['pid']}.vprof"
    assert (summary["sides"], summary["draws_joined"], summary["truncated"]) == ("both", 20, False)


@pytest.mark.parametrize(
    "output, cause",
    [
        ("/nonexistent/a.vprof", "No such file or directory"),
        ("/dev/full", "No space left on device"),
    ],
)
def test_an_unwritable_output_warns_once_and_the_program_goes_on(socket, output, cause):
    process = wrapped(socket, "sleep", "--frames", 8, VIRGLPROF_OUTPUT=output)
    assert process.returncode == 0
    assert process.stderr.count("virglprof: ") == 1
    assert f"cannot write {output}: {cause}" in process.stderr


def test_a_file_size_limit_ends_the_capture_and_not_the_program(socket, tmp_path):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_FSIZE, (3 << 20, 3 << 20))

    path = tmp_path / "limited.vprof"
    env = {
        **guest_environment(socket),
        "VIRGLPROF_FRAME_ON": "finish",
        "VIRGLPROF_OUTPUT": str(path),
    }
    process = execute([SCENE, "draws", *OFFSCREEN], env=env, preexec_fn=limit)
    assert process.returncode == 0
    assert "File too large; recording stops" in process.stderr
    summary = Capture(path).summary()
    assert summary["truncated"] and 0 < summary["frames"] < 20


def test_a_stuck_disk_drops_and_counts_records_and_does_not_stall(socket, tmp_path):
    """The pipe is read only once the program has drawn more than its buffers hold."""
    fifo, path = tmp_path / "fifo", tmp_path / "drained.vprof"
    os.mkfifo(fifo)
    reader = os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)
    env = {
        **os.environ,
        **guest_environment(socket),
        "VIRGLPROF_FRAME_ON": "finish",
        "VIRGLPROF_OUTPUT": str(fifo),
    }
    with subprocess.Popen([SCENE, "flood", *OFFSCREEN], env=env, stdout=subprocess.PIPE) as scene:
        assert scene.stdout.readline() == b"flooded\n"
        os.set_blocking(reader, True)
        with os.fdopen(reader, "rb") as pipe:
            path.write_bytes(pipe.read())
        # It prints its result after the capture has ended, and would die of a closed pipe.
        scene.communicate()
    assert scene.returncode == 0

    capture = Capture(path)
    summary = capture.summary()
    assert summary["records_dropped"] > 100000 and not summary["truncated"]
    assert "Records were dropped" in capture.words()
    # What comes after the gap is joined and numbered as if nothing had happened.
    last = capture.rows("draw", "--frames", "59")
    assert len(last) == 3 and all(row["host_ns"] and row["program"] for row in last)
    assert capture.rows("frame")[-1]["gpu_ns"] is not None


def test_a_warning_into_a_closed_pipe_does_not_kill_the_program(socket):
    reader, writer = os.pipe()
    os.close(reader)
    env = {**os.environ, **guest_environment(socket), "VIRGLPROF_RECORD": "lots"}
    command = [SCENE, "plain", *OFFSCREEN]
    status = subprocess.call(command, env=env, stdout=subprocess.DEVNULL, stderr=writer)
    os.close(writer)
    assert status == 0


def test_a_child_does_not_write_over_its_parents_capture(profiler):
    path = profiler.folder / "one.vprof"
    profiler.run("--", "env", f"VIRGLPROF_OUTPUT={path}", SCENE, "fork")
    (child,) = profiler.folder.glob("one-*.vprof")
    assert (Capture(path).summary()["draws_joined"], Capture(child).summary()["draws"]) == (40, 5)
    assert not Capture(path).summary()["truncated"]


def test_a_wrong_variable_is_named_and_ignored(socket, tmp_path):
    path = tmp_path / "a.vprof"
    process = wrapped(socket, "plain", VIRGLPROF_OUTPUT=path, VIRGLPROF_RECORD="lots")
    assert "VIRGLPROF_RECORD: 'lots' is not off, frames, calls or all" in process.stderr
    assert Capture(path).summary()["draws"] == 20


def test_an_unknown_driver_is_named(socket):
    process = wrapped(socket, "plain", GALLIUM_DRIVER="virglprof:voodoo")
    assert process.returncode == 1
    assert process.stderr.count("GALLIUM_DRIVER names 'voodoo', which is not a driver") == 1


def test_plain_virglprof_wraps_the_default_driver(socket, tmp_path):
    path = tmp_path / "a.vprof"
    assert (
        wrapped(socket, "plain", GALLIUM_DRIVER="virglprof", VIRGLPROF_OUTPUT=path).returncode == 0
    )
    assert Capture(path).summary()["source"]["guest_renderer"].startswith("llvmpipe")


def test_exit_from_a_signal_handler_inside_the_driver(profiler):
    for _ in range(5):
        capture = profiler.run("--", "timeout", 60, SCENE, "exit-in-handler")
        assert capture.summary()["draws_joined"] == 20


def test_a_draw_whose_program_has_been_deleted(profiler):
    """glibc is told to spoil freed memory at once."""
    spoil = ["env", "GLIBC_TUNABLES=glibc.malloc.tcache_count=0", "MALLOC_PERTURB_=165"]
    capture = profiler.run("--", *spoil, SCENE, "late-bitmap", "--frames", 3)
    assert capture.summary()["draws_joined"] == 3


@pytest.mark.parametrize("level", ["off", "calls"])
def test_a_program_that_closes_our_descriptors_keeps_its_own_files(profiler, level):
    options = ["--record", level, "--frame-on", "finish"]
    assert profiler.scene("close-descriptors", *OFFSCREEN, options=options).scene["strays"] == 0
    assert not any(path.stat().st_size for path in profiler.folder.glob("own-*"))


@pytest.mark.parametrize("control", ["0", "1"])
def test_a_program_can_end_with_its_main_thread(profiler, control):
    options, env = ["--frame-on", "finish"], {"VIRGLPROF_CONTROL": control}
    summary = profiler.scene("end-main-thread", *OFFSCREEN, options=options, env=env).summary()
    assert (summary["frames"], summary["truncated"]) == (20, False)
