# SPDX-License-Identifier: MIT
"""`top`, in a real terminal."""

import json
import re
import shlex
import tempfile

import pytest
from pytest import approx

from harness import VIRGLPROF, Capture, execute, wait_until
from live import running


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *arguments):
        return execute(["tmux", "-u", "-f", "/dev/null", "-S", self.socket, *arguments]).stdout

    def open(self, program):
        command = f"{shlex.quote(str(VIRGLPROF))} top {program.pid}; echo status $?; sleep 300"
        self.tmux(
            "new-session", "-d", "-x", 80, "-y", 24, "-c", program.folder, "sh", "-c", command
        )
        return self.shows(r"program +draws")

    def shows(self, pattern):
        wait_until(lambda: re.search(pattern, self.text()), interval=0.05)
        return self.text()

    def text(self):
        return self.tmux("capture-pane", "-p")

    def press(self, *keys):
        self.tmux("send-keys", *keys)


@pytest.fixture
def terminal():
    with tempfile.TemporaryDirectory() as folder:
        found = Terminal(f"{folder}/tmux")
        yield found
        found.tmux("kill-server")


def test_keys(profiler, terminal):
    with running(profiler) as program:
        screen = terminal.open(program)
        assert "limits the frame" in screen and "The host meanwhile" in screen
        assert re.search(r"draws 3,.*\n(.*\n)+ +\d+ +3\.00 .* textured \\x1b\[31m", screen)

        terminal.press("f", "t")
        terminal.shows(r"\[textures\]\[fragment\]")
        assert program.ctl("status")["stubs"] == "textures,fragment"
        terminal.press("f", "Down", "o")
        terminal.shows(r"\[textures\] fragment .*\n.*only program \d")
        terminal.press("n", "d")
        terminal.shows("draws 0,")

        terminal.press("d", "r")
        terminal.shows(r"Recording: [1-9]")
        terminal.press("r")
        terminal.shows(r"Wrote [\d,]+ frames")
        summary = Capture(profiler.folder / f"virglprof-{program.pid}-1.vprof").summary()
        assert summary["draws"] == summary["draws_joined"] > 0 and not summary["truncated"]

        terminal.tmux("resize-window", "-x", 20, "-y", 5)
        terminal.press("g")
        terminal.tmux("resize-window", "-x", 100, "-y", 30)
        terminal.shows(r"\[geometry\]")
        terminal.press("q")
        terminal.shows("status 0")
        wait_until(lambda: program.ctl("status")["stubs"] is None)
        program.assert_draws_on()
        assert program.ended_as_it_began()


def test_stubs_lapse_when_the_terminal_closes(profiler, terminal):
    with running(profiler) as program:
        terminal.open(program)
        terminal.press("v")
        wait_until(lambda: program.ctl("status")["stubs"] == "viewport")
        terminal.tmux("kill-server")
        wait_until(lambda: program.ctl("status")["stubs"] is None)


@pytest.mark.slow
def test_it_watches_a_recording_without_disturbing_it(profiler, terminal):
    with running(profiler, options=[]) as program:
        terminal.open(program)
        with program.paused():
            terminal.shows("No frame has come for")
        terminal.shows("limits the frame")
        capture = program.finish()
        terminal.shows(r"has ended(.*\n)+status 0")

    summary = capture.summary()
    assert summary["draws_joined"] == 3 * summary["frames"] and len(summary["contexts"]) == 2
    assert capture.rows("frame")[-1]["frame"] == summary["frames"] - 1


@pytest.mark.timed
def test_one_reading_finds_the_most_expensive_program(profiler):
    serial = ["--record", "off", "--gpu-timing", "serial"]
    with running(profiler, "pair", "--size", 256, options=serial) as program:
        reading = json.loads(profiler.command("top", program.pid, "--format", "json").stdout)
        assert "Programs, by GPU time" in profiler.command("top", program.pid).stdout

    heavy, cheap = reading["rows"]
    assert (reading["limit"], reading["gpu_timing"]) == ("gpu", "serial")
    assert (heavy["draws"], cheap["draws"]) == (1, 2) and heavy["gpu_ns"] > 2 * cheap["gpu_ns"]
    assert heavy["gpu_ns"] + cheap["gpu_ns"] == approx(reading["gpu_ns"], rel=0.2)
