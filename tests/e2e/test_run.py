# SPDX-License-Identifier: MIT
"""`run`: exit statuses, messages, and cleaning up."""

import json
import os
import pty
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import SCENE, VIRGLPROF, Capture, wait_until

pytestmark = pytest.mark.headless

FAILED = 125


def processes_with(text):
    """Those whose command line holds the text; ours name their private folder."""
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if text.encode() in path.read_bytes():
                found.append(path.parent.name)
        except OSError:
            pass
    return found


@pytest.fixture
def private_tmp():
    with tempfile.TemporaryDirectory() as folder:
        yield folder


def test_the_program_keeps_its_streams_and_status(profiler):
    process = profiler.command(
        "run", "--", "sh", "-c", 'cat; "$0" plain >/dev/null; exit 7', SCENE, input="typed\n"
    )
    assert (process.returncode, process.stdout) == (7, "typed\n")
    assert "\nLimits " in process.stderr
    assert os.listdir(profiler.folder) == ["virglprof.vprof"]


def test_a_summary_as_json_is_all_of_standard_error(profiler):
    capture = profiler.scene("plain", options=["--format", "json"])
    assert json.loads(capture.process.stderr) == capture.summary()


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["--", "no-such-program"], 127, "cannot run 'no-such-program': not found"),
        (["--", "/etc/passwd"], 126, "cannot run '/etc/passwd': it is not executable"),
        (["--", "true"], 0, "'true' never used GL"),
        (["--", "false"], 1, "'false' ended with status 1 before it made a GL context"),
        (["--", "sh", "-c", "kill -9 $$"], 137, "ended with status 137"),
        ([], FAILED, "say what to profile"),
        (["--"], FAILED, "say what to profile"),
        (["--fast", "--", "true"], FAILED, "Unknown option --fast"),
        (["--record", "lots", "--", "true"], FAILED, "--record takes off, frames, calls or all"),
        (["--gpu-timing", "x", "--", "true"], FAILED, "--gpu-timing takes"),
        (["--transport", "pigeon", "--", "true"], FAILED, "--transport takes"),
        (["--frames", "9-3", "--", "true"], FAILED, "--frames takes FIRST-LAST"),
        (["--host-env", "NAME", "--", "true"], FAILED, "--host-env takes NAME=VALUE"),
        (["--bare", "--keep-parts", "d", "--", "true"], FAILED, "--bare records nothing"),
        (["glxgears"], FAILED, "'glxgears' is a program; put -- in front of it"),
        (["glxgears", "-info"], FAILED, "go after '--'"),
        (["gone.trace"], FAILED, "there is no trace named gone.trace"),
        (["/etc/passwd"], FAILED, "/etc/passwd is not an apitrace file"),
        (
            ["-o", "/nonexistent/a", "--", "true"],
            FAILED,
            "cannot write /nonexistent/a: No such file",
        ),
        (["-o", ".", "--", "true"], FAILED, "it is a folder"),
        (["-o", "/dev/full", "--", "true"], FAILED, "it is not a regular file"),
        (["--keep-parts", "/proc/x", "--", "true"], FAILED, "cannot write to the folder /proc/x"),
    ],
)
def test_messages(profiler, private_tmp, arguments, status, message):
    process = profiler.command("run", *arguments, env={"TMPDIR": private_tmp})
    assert (process.returncode, process.stdout) == (status, "")
    assert message in process.stderr
    assert os.listdir(profiler.folder) == os.listdir(private_tmp) == []
    assert processes_with(private_tmp) == []


def test_an_unknown_local_driver(profiler):
    process = profiler.command(
        "run", "--transport", "none", "--", "true", env={"GALLIUM_DRIVER": "voodoo"}
    )
    assert process.returncode == FAILED
    assert "the driver 'voodoo'" in process.stderr


def test_a_host_without_gl_is_named_as_the_cause(profiler):
    process = profiler.command("run", "--host-env", "GALLIUM_DRIVER=voodoo", "--", SCENE, "plain")
    assert process.returncode != 0
    assert "the vtest server could not start the host's GL" in process.stderr


def test_a_run_without_a_capture_keeps_the_old_one(profiler):
    old = profiler.folder / "virglprof.vprof"
    old.write_text("precious")
    profiler.command("run", "--", "true")
    assert old.read_text() == "precious"


def test_the_output_may_not_be_an_input(profiler):
    (profiler.folder / "level.dat").write_text("precious")
    process = profiler.command("run", "-o", "./level.dat", "--", SCENE, "plain", "level.dat")
    assert process.returncode == FAILED and "is also an input" in process.stderr


def test_a_recording_that_cannot_be_saved_is_kept(profiler, private_tmp):
    (profiler.folder / "out").mkdir()
    process = profiler.command(
        "run",
        "-o",
        "out/a.vprof",
        "--",
        "sh",
        "-c",
        'rmdir out; "$0" plain',
        SCENE,
        env={"TMPDIR": private_tmp},
    )
    (kept,) = Path(private_tmp).glob("*/*")
    assert process.returncode == FAILED
    assert f"the recording is kept in {kept.parent}" in process.stderr
    assert Capture(kept).summary()["draws_joined"] == 20


def test_dev_null_gives_a_summary_alone(profiler):
    process = profiler.command("run", "-o", "/dev/null", "--", SCENE, "plain")
    assert process.returncode == 0 and "\nLimits " in process.stderr
    assert Path("/dev/null").is_char_device()


def test_awkward_paths(profiler):
    folder = profiler.folder / "a b%p'é" / ("long" * 30)
    folder.mkdir(parents=True)
    for _ in range(2):
        capture = profiler.scene(
            "plain", options=["--keep-parts", folder], env={"TMPDIR": str(folder)}
        )
        assert [row["draws_joined"] for row in capture.rows("context")] == [20]
    assert len(os.listdir(folder)) == 4


def test_a_users_own_wrapper_variable_does_not_reach_the_server(profiler):
    capture = profiler.scene("plain", env={"GALLIUM_DRIVER": "virglprof:virpipe"})
    assert "llvmpipe" in capture.summary()["source"]["host_renderer"]


def test_an_existing_display_is_used(profiler):
    inner = profiler.folder / "inner.vprof"
    script = (
        "unset LD_LIBRARY_PATH __EGL_VENDOR_LIBRARY_FILENAMES; echo $DISPLAY; "
        '"$0" run -o "$1" -- sh -c \'echo $DISPLAY; "$0" plain\' "$2"'
    )
    process = profiler.command("run", "--bare", "--", "sh", "-c", script, VIRGLPROF, inner, SCENE)
    outer_display, inner_display = process.stdout.splitlines()[:2]
    assert outer_display == inner_display != ""
    assert Capture(inner).summary()["draws_joined"] == 20


def start_endless(profiler, private_tmp, **options):
    run = subprocess.Popen(
        [VIRGLPROF, "run", "--", SCENE, "endless"],
        cwd=profiler.folder,
        env={**os.environ, "TMPDIR": private_tmp},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **options,
    )
    word, pid = run.stdout.readline().split()
    assert word == "ready"
    assert len(processes_with(private_tmp)) >= 3, "the server, its child and Xvfb"
    return run, int(pid)


def assert_kept_and_clean(profiler, private_tmp, run, status):
    _, errors = run.communicate(timeout=60)
    assert run.returncode == status
    assert "\nLimits " in errors and "Truncated" in errors
    summary = Capture(profiler.folder / "virglprof.vprof").summary()
    assert summary["draws_joined"] >= 20 and summary["truncated"]
    assert os.listdir(private_tmp) == processes_with(private_tmp) == []


def test_ctrl_c_in_a_terminal(profiler, private_tmp):
    keyboard, terminal = pty.openpty()

    def take_terminal():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        os.close(os.open(os.ttyname(0), os.O_RDWR))

    run, _ = start_endless(
        profiler, private_tmp, stdin=terminal, start_new_session=True, preexec_fn=take_terminal
    )
    os.write(keyboard, b"\x03")
    assert_kept_and_clean(profiler, private_tmp, run, 128 + signal.SIGINT)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_command_alone(profiler, private_tmp, number):
    run, _ = start_endless(
        profiler, private_tmp, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    run.send_signal(number)
    assert_kept_and_clean(profiler, private_tmp, run, 128 + number)


def test_a_killed_program(profiler, private_tmp):
    run, pid = start_endless(profiler, private_tmp)
    os.kill(pid, signal.SIGKILL)
    assert_kept_and_clean(profiler, private_tmp, run, 128 + signal.SIGKILL)


def test_a_killed_command_leaves_no_process(profiler, private_tmp):
    run, _ = start_endless(profiler, private_tmp)
    run.kill()
    run.communicate(timeout=60)
    wait_until(lambda: not processes_with(private_tmp))
