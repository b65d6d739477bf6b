# SPDX-License-Identifier: MIT
"""Results fit the terminal that they are written to."""

import contextlib
import os
import pty
import re
import subprocess
import termios
import unicodedata

import pytest

from harness import VIRGLPROF

LABEL = "影の描画 " + "a-long-label-" * 5
WIDTHS = pytest.mark.parametrize("columns", [40, 60, 80, 200])
# The columns that name a view's rows, and the one that --top ranks them by.
KEPT = {
    "frame": ["frame", "time"],
    "call": ["call", "name", "host"],
    "function": ["name", "host"],
    "program": ["program", "program_label", "host"],
    "group": ["name", "host"],
    "pass": ["frame", "pass", "target", "gpu"],
    "submit": ["submit", "gpu"],
    "stall": ["call", "name", "wait"],
    "context": ["context"],
    "phase": ["phase", "wall"],
    "hitch": ["frame", "excess"],
    "process": ["name"],
    "symbol": ["symbol", "self"],
    "finding": ["id"],
    "resource": ["resource", "traffic_bytes"],
    "command": ["command", "host"],
}


def in_terminal(columns, *arguments):
    """Returns the lines of its standard output, having checked that they fit."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, columns))
    command = [str(word) for word in (VIRGLPROF, *arguments)]
    data = b""
    with subprocess.Popen(command, stdout=theirs, stderr=subprocess.DEVNULL) as process:
        os.close(theirs)
        with contextlib.suppress(OSError):
            while more := os.read(ours, 65536):
                data += more
    os.close(ours)
    assert process.returncode == 0

    lines = re.sub(r"\x1b\[\d*m", "", data.decode()).splitlines()
    for line in lines:
        assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) <= columns, line
    return lines


@pytest.fixture(scope="module")
def capture(module_profiler):
    return module_profiler.scene("labels", "--frames", 200, "--text", LABEL)


@WIDTHS
def test_tables_keep_their_names_and_order_and_say_what_is_left_out(capture, columns):
    for view, kept in KEPT.items():
        options = ["--by", view, "--top", 5]
        lines = in_terminal(columns, "report", capture.path, *options)
        shown = lines[0].split()
        for name in kept:
            assert any(name.startswith(heading.rstrip(".")) for heading in shown), (view, name)

        note = re.search(r"\(No room for (.*)\. A pipe", " ".join(lines))
        everything = capture.report(*options).splitlines()[0].split()
        assert len(shown) + (len(note[1].split(", ")) if note else 0) == len(everything)


@WIDTHS
@pytest.mark.parametrize("view", ["frame", "call", "pass", "submit"])
def test_a_table_in_its_own_order_keeps_its_cost_too(capture, columns, view):
    lines = in_terminal(columns, "report", capture.path, "--by", view, "--frames", 3)
    assert KEPT[view][-1] in lines[0].split()


@WIDTHS
def test_other_results(capture, columns):
    assert "The host meanwhile" in "\n".join(in_terminal(columns, "report", capture.path))
    assert len(in_terminal(columns, "report", capture.path, "--plot", "time")) > 12
    assert any(
        "difference" in line
        for line in in_terminal(columns, "diff", capture.path, capture.path, "--by", "pass")
    )
    assert in_terminal(columns, "explain")[0].startswith("id ")


def test_a_wide_terminal_has_whole_names_and_a_pipe_is_as_ever(capture):
    for options in ([], ["--by", "group"]):
        lines = in_terminal(200, "report", capture.path, *options)
        assert any(LABEL in line for line in lines if not line.startswith("Program "))
    assert LABEL not in capture.report("--by", "group")


def test_doctor():
    assert in_terminal(40, "doctor")[-1] == "Profiling works here."


@pytest.mark.parametrize("columns", [40, 80])
def test_a_matrix_goes_on_in_its_cell(profiler, columns):
    bones = ["slow-large-uniform-block", "--amount", 2, "--frames", 2]
    capture = profiler.scene(*bones, options=["--contents", "uniforms"])
    call = capture.rows("draw")[-1]["call"]
    piped = profiler.command("inspect", capture.path, "--call", call).stdout
    values = re.search(r"mat4\S* +(?:\d+  )?(.*)", piped)[1].split()

    lines = in_terminal(columns, "inspect", capture.path, "--call", call)
    cells = " ".join(line[lines[0].index("value") :] for line in lines[1:])
    assert len(values) >= 16 and " ".join(values) in cells
