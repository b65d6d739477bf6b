# SPDX-License-Identifier: MIT
"""However a program starts and ends, its frames are kept and the report says how it ended."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from harness import OFFSCREEN, SCENE, VIRGLPROF, Capture, execute

pytestmark = pytest.mark.headless

SEGFAULT = {"how": "signal", "status": None, "signal": "SIGSEGV"}
KERNEL_TELLS_STATUS = tuple(map(int, os.uname().release.split("-")[0].split(".")[:2])) >= (6, 15)


def first_lines(capture, *options):
    return " ".join(capture.report(*options).splitlines()[:2])


def start(profiler, *command):
    """Returns `run`, and the id of the endless scene that the command starts."""
    run = subprocess.Popen(
        [VIRGLPROF, "run", "-o", "a.vprof", "--", *command],
        cwd=profiler.folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    return run, int(run.stdout.readline().split()[1])


def children(pid):
    return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


@pytest.mark.parametrize("status", [0, 7])
def test_an_exit(profiler, status):
    capture = profiler.run("--", "sh", "-c", f'"$0" plain; exit {status}', SCENE, status=status)
    assert capture.summary()["ending"] == {"how": "exit", "status": status, "signal": None}
    assert ("exited with status" in first_lines(capture)) == bool(status)


@pytest.mark.unsanitized
def test_a_crash_leads_every_report(profiler):
    capture = profiler.run("--", SCENE, "crash-after-draw", "--frames", 100, status=139)
    said = (
        "The program crashed (SIGSEGV). Frame 99 is the last one recorded, "
        "and the last call is draw_vbo."
    )
    assert " ".join(capture.process.stderr.split()).startswith(said)
    for options in ([], ["--by", "function"], ["--plot", "time"]):
        assert first_lines(capture, *options).startswith(said)
        assert capture.summary(*options)["ending"] == SEGFAULT
    as_csv = profiler.command("report", capture.path, "--by", "frame", "--format", "csv")
    assert as_csv.stderr.startswith(f"virglprof: {said}")

    summary = capture.summary()
    assert (summary["frames"], summary["last_frame"], summary["last_call"]) == (100, 99, "draw_vbo")
    assert len(capture.rows("draw")) == 101


@pytest.mark.unsanitized
def test_a_crash_inside_the_driver_names_that_call(profiler):
    options = ["--record", "frames", "--keep-parts", "parts"]
    capture = profiler.run(*options, "--", SCENE, "crash-in-call", status=139)
    assert "is not recorded" not in capture.process.stderr
    for each in (capture, Capture(profiler.folder / "parts")):
        assert "19 is the last one recorded, and it was inside glBufferSubData" in each.words()


@pytest.mark.unsanitized
@pytest.mark.parametrize("last, status", [("exit $?", 139), ("true", 0)])
def test_a_crash_behind_a_script(profiler, last, status):
    capture = profiler.run("--", "sh", "-c", f'"$0" crash-after-draw; {last}', SCENE, status=status)
    if status or KERNEL_TELLS_STATUS:
        assert capture.summary()["ending"] == SEGFAULT
    else:
        assert first_lines(capture).startswith("The program ended abruptly")


@pytest.mark.unsanitized
def test_a_crash_of_a_lesser_process(profiler):
    script = '"$0" plain --frames 30; exec "$0" crash-after-draw --frames 1'
    capture = profiler.run("--", "sh", "-c", script, SCENE, status=139)
    summary = capture.summary()
    assert (summary["frames"], summary["ending"]) == (30, SEGFAULT)


@pytest.mark.unsanitized
def test_a_crash_is_placed_in_the_context_that_was_in_use(profiler):
    capture = profiler.run("--", SCENE, "crash-in-second-context", status=139)
    assert capture.summary("--context", 0)["frames"] == 20
    words = capture.words("--context", 0)
    assert "Frame 2 is the last one recorded in context 1, and it was inside" in words


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGSEGV])
@pytest.mark.unsanitized
def test_a_host_that_dies(profiler, death):
    run, _ = start(profiler, SCENE, "endless")
    (server,) = [
        pid for pid in children(run.pid) if "virgl_test" in Path(f"/proc/{pid}/comm").read_text()
    ]
    for renderer in children(server):
        os.kill(renderer, death)
    run.communicate(timeout=60)
    capture = Capture(profiler.folder / "a.vprof")
    assert capture.summary()["ending"] == {"how": "host-lost", "status": None, "signal": None}
    assert first_lines(capture).startswith(f"The program lost its host, which died of {death.name}")


@pytest.mark.parametrize("scene", ["quit", "destroy-and-quit", "exec-at-once"])
def test_no_frame_is_lost_without_exit_handlers(profiler, scene):
    capture = profiler.scene(scene, "--frames", 100, "--amount", 50)
    summary = capture.summary()
    assert [row["frame"] for row in capture.rows("frame")] == list(range(100))
    assert summary["draws"] == 5000 and summary["draws_joined"] >= 4900
    assert summary["ending"] == {"how": "exit", "status": 0, "signal": None}
    assert not summary["truncated"]


def test_a_game_that_shuts_gl_down_in_a_signal_handler_ends(profiler):
    summary = profiler.scene("gl-in-handler").summary()
    assert (summary["frames"], summary["ending"]["status"]) == (20, 0)


def test_the_host_s_file_is_whole_when_a_program_dies_as_it_waits(profiler):
    profiler.run("--keep-parts", "parts", "--", SCENE, "die-waiting", status=128 + signal.SIGALRM)
    (host,) = (profiler.folder / "parts").glob("host-*.vprof")
    assert not Capture(host).summary()["truncated"]


def test_closing_all_descriptors_between_two_uses_of_gl(profiler):
    capture = profiler.scene("close-between", *OFFSCREEN, options=["--frame-on", "finish"])
    rows = capture.rows("context")
    assert [(row["frames"], row["draws_joined"]) for row in rows] == [(20, 20)] * 2
    assert not capture.summary()["truncated"] and "recording stops" not in capture.process.stderr


def test_a_launcher_that_exits_first(profiler):
    capture = profiler.scene("detach", "--frames", 50)
    summary = capture.summary()
    assert capture.scene["reached_end"]
    assert (summary["frames"], summary["draws_joined"], summary["truncated"]) == (50, 50, False)


@pytest.mark.unsanitized
def test_the_status_is_that_of_a_game_that_outlives_its_launcher(profiler):
    script = '(while kill -0 $$ 2>&-; do sleep 0.01; done; exec "$0" crash-after-draw) &'
    capture = profiler.run("--", "sh", "-c", script, SCENE, status=139)
    assert capture.summary()["ending"] == SEGFAULT


def test_ctrl_c_stops_a_game_that_has_left_the_terminal(profiler):
    run, pid = start(profiler, "sh", "-c", 'setsid "$0" endless &', SCENE)
    run.send_signal(signal.SIGINT)
    run.communicate(timeout=30)
    summary = Capture(profiler.folder / "a.vprof").summary()
    assert summary["frames"] >= 20 and summary["ending"]["signal"] == "SIGTERM"
    assert not Path(f"/proc/{pid}").exists()


@pytest.mark.parametrize("game", ['"$0" plain', pytest.param("true", marks=pytest.mark.slow)])
def test_a_daemon_is_left_running_and_not_waited_for(profiler, game):
    script = f"sleep 600 <&- >&- 2>&- & echo $!; {game}"
    process = profiler.command("run", "--", "sh", "-c", script, SCENE, timeout=60)
    os.kill(int(process.stdout.split()[0]), signal.SIGKILL)
    assert process.returncode == 0 and "waiting for sleep" in process.stderr


@pytest.mark.unsanitized
def test_nor_is_a_helper_that_the_game_forked(profiler):
    process = profiler.command("run", "--", SCENE, "fork-helper", timeout=60)
    os.kill(json.loads(process.stdout)["helper"], signal.SIGKILL)
    assert process.returncode == 0 and "did not use GL, and is left running" in process.stderr


@pytest.mark.slow
@pytest.mark.unsanitized
def test_a_launcher_that_probes_gl_first(profiler):
    script = 'glxinfo -B >/dev/null; (sleep 4; "$0" plain) &'
    assert profiler.run("--", "sh", "-c", script, SCENE).summary()["frames"] == 20


def test_a_script_sees_its_orphan_go(profiler):
    script = "(true & echo $! >pid); while kill -0 $(cat pid) 2>&-; do sleep 0.01; done"
    assert profiler.command("run", "--", "sh", "-c", script, timeout=30).returncode == 0


def test_a_repeat_that_crashes_before_it_uses_gl(profiler):
    script = 'mkdir first 2>&- && exec "$0" plain; kill -SEGV $$'
    capture = profiler.run("--repeat", 3, "--", "sh", "-c", script, SCENE, status=139)
    assert capture.summary()["ending"] == SEGFAULT
    assert first_lines(capture).startswith("In run 2, before it used GL, the program crashed")


def test_repeated_runs_share_a_capture(profiler):
    capture = profiler.scene("plain", options=["--repeat", 3])
    summary = capture.summary()
    assert summary["runs"] == 3 and "of 3, whose mean frames are" in capture.words()
    assert sorted((each["run"], each["frames"]) for each in summary["contexts"]) == [
        (run, 20) for run in range(3)
    ]


@pytest.mark.unsanitized
def test_repeating_stops_at_a_crash(profiler):
    script = 'mkdir first 2>&- && exec "$0" plain --frames 30; exec "$0" crash-after-draw'
    capture = profiler.run("--repeat", 4, "--", "sh", "-c", script, SCENE, status=139)
    assert "stopped after run 2 of 4" in capture.process.stderr
    assert first_lines(capture).startswith("In run 2 of 2, the program crashed (SIGSEGV).")


def test_a_capture_made_without_run_does_not_guess():
    fixture = Path(__file__).parent.parent / "fixtures/format-1.3"
    summary = json.loads(execute([VIRGLPROF, "report", fixture, "--format", "json"]).stdout)
    assert summary["ending"] == {"how": "unknown", "status": None, "signal": None}
    assert summary["ending_text"] is None
