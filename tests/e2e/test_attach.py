# SPDX-License-Identifier: MIT
"""`list`, `ctl` and `--pid` on a program that is already running."""

import json
import os
import signal
import subprocess

import pytest

from harness import OFFSCREEN, VIRGLPROF, Capture, wait_until
from live import IDLE, running


def assert_whole(capture, frames=None):
    summary = capture.summary()
    assert summary["frames"] == summary["frames_timed"] == (frames or summary["frames"]) > 0
    assert summary["draws"] == summary["draws_joined"] == 3 * summary["frames"]
    assert (summary["records_dropped"], summary["truncated"]) == (0, False)
    assert summary["gpu_ns"] > 0 and summary["samples_invalid"] == 0


@pytest.mark.slow
def test_a_hundred_times_over(profiler):
    with running(profiler) as program:
        for number in range(100):
            assert_whole(program.record(1 + number % 5), 1 + number % 5)
            stubs = ["fragment,textures", "geometry,viewport", "host-draws", "draws"][number % 4]
            assert set(program.ctl("stub", stubs)["stubs"].split(",")) == set(stubs.split(","))
            assert program.ctl("stub", "none")["stubs"] is None
            assert_whole(program.record(2), 2)
        files = len(os.listdir(f"/proc/{program.pid}/fd"))
        threads = len(os.listdir(f"/proc/{program.pid}/task"))
        assert files < 15 and threads < 15
        assert program.ended_as_it_began()


def test_a_change_is_in_effect_when_ctl_returns(profiler):
    with running(profiler) as program:
        program.ctl("start", "-o", "a.vprof")
        before = program.ctl("status")["frames"]
        after = program.ctl("stub", "draws")["frames"]
        program.assert_draws_on()
        stopped = program.ctl("stop")
        rows = Capture(program.folder / "a.vprof").rows("frame")

    assert (stopped["state"], stopped["frames_recorded"]) == ("idle", len(rows))
    assert [row["frame"] for row in rows] == list(range(rows[0]["frame"], rows[-1]["frame"] + 1))
    assert {(row["draws"], row["stubs"]) for row in rows} == {(3, None), (0, "draws")}
    assert before <= min(row["frame"] for row in rows if row["stubs"]) <= after


def test_a_late_capture_knows_what_came_before(profiler):
    with running(profiler) as program:
        capture = program.record(3, "--contents", "shaders")
    assert [(row["context"], row["frames"]) for row in capture.rows("context")] == [(0, 0), (1, 3)]
    assert capture.rows("frame")[0]["frame"] > 0

    programs = capture.rows("program")
    assert [row["draws"] for row in programs] == [9, 0, 0]
    assert len({row["program_hash"] for row in programs}) == 3
    assert programs[0]["program_label"].startswith("textured")

    profiler.command("inspect", capture.path, "--extract", "out")
    sources = "".join(path.read_text() for path in (profiler.folder / "out").iterdir())
    assert "of the idle context" in sources and "never used" in sources


def test_run_gets_every_stretch_as_one_context(profiler):
    with running(profiler) as program:
        program.ctl("start", "--count", 4)
        program.record(2)
        program.ctl("start", "--count", 5, "--record", "all")
        capture = program.finish()
    assert_whole(capture, 9)
    calls = capture.rows("call")
    assert [row["call"] for row in calls] == list(range(len(calls)))
    assert len(capture.rows("context")) == 2


def test_contents_switch_while_recording(profiler):
    with running(profiler) as program:
        program.ctl("start", "-o", "a.vprof")
        for contents in ("swap-image", "none"):
            program.assert_draws_on()
            program.ctl("contents", contents)
        program.assert_draws_on()
        program.ctl("stop")
        assert program.ended_as_it_began()

    capture = Capture(profiler.folder / "a.vprof")
    slowed = [row["frame"] for row in capture.rows("frame") if row["contents"] == "swap-image"]
    items = json.loads(profiler.command("inspect", capture.path, "--format", "json").stdout)["rows"]
    assert [item["frame"] for item in items] == slowed != []
    summary = capture.summary()
    assert summary["frames_timed"] == summary["frames"] - len(slowed) > 40


def test_when_no_frame_comes(profiler):
    with running(profiler) as program:
        program.ctl("start", "-o", "a.vprof")
        program.assert_draws_on()
        with program.paused():
            process = program.try_ctl("stub", "fragment", "--timeout", 0.2)
            assert process.returncode == 1 and "no frame came" in process.stderr
            process = program.try_ctl("stop", "--timeout", 0.2)
            assert process.returncode == 0 and "without its last GPU times" in process.stderr
            summary = Capture(program.folder / "a.vprof").summary()
        # The last frame's sample is there if the GPU had finished by the end of its submit.
        assert not summary["truncated"] and summary["frames"] > 20
        assert summary["samples"]["unfinished"] <= 1
        assert {row["stubs"] for row in program.record(3).rows("frame")} == {"fragment"}


def test_a_program_that_never_swaps(profiler):
    with running(profiler, "steady", *OFFSCREEN, env={"VIRGLPROF_FRAME_ON": "finish"}) as program:
        process = program.try_ctl("stub", "none", "--frame-on", "marker", "--timeout", 0.2)
        assert process.returncode == 1 and "no frame came" in process.stderr
        assert_whole(program.record(4, "--frame-on", "finish"), 4)


def test_a_refused_start_harms_no_file(profiler):
    old = profiler.folder / "old.vprof"
    old.write_text("precious")
    with running(profiler, options=[]) as program:
        for name in ("old.vprof", "new.vprof"):
            process = program.try_ctl("start", "-o", name)
            assert process.returncode == 1 and "is recording already" in process.stderr
        program.ctl("stop")
        assert "it is not recording" in program.try_ctl("stop").stderr
        assert "cannot write no/such" in program.try_ctl("start", "-o", "no/such").stderr

        process = program.try_ctl("start", "-o", "/dev/full", "--count", 1000)
        assert process.returncode == 1 and "No space left" in process.stderr
        assert_whole(program.record(2), 2)
    assert old.read_text() == "precious" and not (profiler.folder / "new.vprof").exists()


def test_a_program_that_ends_before_the_count(profiler):
    with running(profiler) as program:
        command = [VIRGLPROF, "ctl", str(program.pid), "start", "-o", "a.vprof", "--count", "9" * 9]
        with subprocess.Popen(command, cwd=profiler.folder, stderr=subprocess.PIPE) as ctl:
            wait_until(lambda: (program.ctl("status")["frames_recorded"] or 0) > 5)
            program.finish()
            assert b"ended after" in ctl.stderr.read() and ctl.wait() == 1
    assert_whole(Capture(profiler.folder / "a.vprof"))


def test_fork_and_exec(profiler):
    with running(profiler, "reborn") as program:
        program.ctl("start", "-o", "a.vprof")
        program.tell("fork")
        wait_until(lambda: len(program.listed()) == 2)
        assert program.ctl("stop")["frames_recorded"] > 0
        assert not Capture(program.folder / "a.vprof").summary()["truncated"]

        program.tell("exec")
        names = {"again", "child"}
        wait_until(lambda: {row["name"] for row in program.listed() if row["frames"]} == names)
        for row in program.listed():
            program.pid = row["pid"]
            assert_whole(program.record(2), 2)


def test_a_stopped_program_is_listed(profiler):
    with running(profiler) as program:
        os.kill(program.pid, signal.SIGSTOP)
        try:
            rows = json.loads(profiler.command("list", "--format", "json").stdout)["rows"]
        finally:
            os.kill(program.pid, signal.SIGCONT)
    assert {row["pid"]: row["state"] for row in rows}[program.pid] == "not answering"


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        ([os.getpid(), "status"], 1, "is not listening"),
        ([2**22 + 1, "status"], 1, "there is no process"),
        (["gears", "status"], 2, "'gears' is not a process id"),
        ([1, "halt"], 2, "not 'halt'"),
        ([1, "stub"], 2, "takes a list"),
        ([1, "stub", "pixels"], 2, "not 'pixels'"),
        ([1, "stop", "--count", 3], 2, "--count goes with start"),
        ([1, "start", "--count", 0], 2, "1 or more"),
        ([1, "start", "--keep-slower-than", "-4"], 2, "takes milliseconds"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_usage(profiler, arguments, status, words):
    process = profiler.command("ctl", *arguments)
    assert process.returncode == status and words in process.stderr


def experiment(program, command, *options):
    process = program.profiler.command(command, "--pid", program.pid, "--format", "json", *options)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


@pytest.mark.timed
def test_diagnose_and_shaders_leave_it_as_it_was(profiler):
    with running(profiler, "fragment", "--amount", 80, "--size", 256, options=[]) as program:
        program.ctl("stub", "lights")
        assert experiment(program, "diagnose", "--seconds", 10)["verdict"] == "fragment"
        assert experiment(program, "shaders", "--seconds", 4)["rows"][0]["stage"] == "fs"
        status = program.ctl("status")
        assert (status["state"], status["stubs"]) == ("recording", "lights")
        program.assert_draws_on()
        program.ctl("stop")
        capture = Capture(status["output"])
        assert {row["stubs"] for row in capture.rows("frame")} == {None, "lights"}
        assert capture.summary()["draws_joined"] == capture.summary()["frames"]


def start_diagnose(program):
    command = [VIRGLPROF, "diagnose", "--pid", str(program.pid), "--seconds", "600"]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: program.ctl("status")["state"] == "experiment")
    program.assert_draws_on()
    return process


def test_a_killed_diagnose_leaves_no_stub(profiler):
    with running(profiler, options=IDLE) as program:
        with start_diagnose(program) as diagnose:
            assert "is running on it" in program.try_ctl("stub", "draws").stderr
            diagnose.kill()
        wait_until(lambda: program.ctl("status")["state"] == "idle")
        program.assert_draws_on()
        assert program.ended_as_it_began()


def test_diagnose_says_when_its_program_dies(profiler):
    with running(profiler) as program, start_diagnose(program) as diagnose:
        os.kill(program.pid, signal.SIGKILL)
        assert "crashed or was killed, while" in diagnose.stderr.read() and diagnose.wait() == 1


def test_the_contents_of_one_recording_end_with_it(profiler):
    with running(profiler) as program:
        assert program.record(2, "--contents", "swap-image").summary()["frames_slowed"] == 2
        assert_whole(program.record(5), 5)


def test_its_own_capture_takes_one_set_of_options(profiler):
    with running(profiler) as program:
        program.ctl("start", "--count", 3)
        refused = program.try_ctl("start", "--count", 3, "--record", "frames")
        assert refused.returncode == 1 and "recorded with other options" in refused.stderr
        program.ctl("start", "--count", 3)
        assert_whole(program.finish(), 6)
