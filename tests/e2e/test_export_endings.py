# SPDX-License-Identifier: MIT
"""Exports say how each run ended, and tell the runs of one capture apart."""

import pytest

from harness import SCENE
from perfetto import needs_processor, query, slices
from test_export_sqlite import select

pytestmark = pytest.mark.unsanitized

SAID = "In run 2 of 2, the program crashed (SIGSEGV). Frame 4 is the last one recorded"


@pytest.fixture(scope="module")
def capture(module_profiler):
    """The first run exits after 3 frames, and the second crashes after 5."""
    script = 'mkdir ran 2>/dev/null && exec "$0" plain --frames 3; '
    script += 'exec "$0" crash-after-draw --frames 5'
    return module_profiler.run("--repeat", 2, "--", "sh", "-c", script, SCENE, status=139)


def test_sqlite(capture):
    database = capture.export("sqlite")
    rows = select(
        database,
        "SELECT run, repeat, ending, status, signal, last_frame, count(*)"
        " FROM runs JOIN frames USING (run) GROUP BY run",
    )
    assert [list(row.values()) for row in rows] == [
        [1, 0, "exit", 0, None, 2, 3],
        [2, 1, "signal", None, "SIGSEGV", 4, 5],
    ]
    assert select(database, "SELECT last_call FROM runs")[1] == {"last_call": "draw_vbo"}


def test_perfetto(capture):
    found = slices(capture.export("perfetto"))
    endings = [each for each in found if each.category == "ending"]
    clean, crash = sorted(endings, key=lambda each: each.start)
    assert (clean.name, clean.arguments["status"], clean.arguments["run"]) == ("exit", 0, 0)
    assert crash.name.startswith(SAID) and crash.arguments["signal"] == "SIGSEGV"
    assert crash.start == max(each.start + each.duration for each in found)


@needs_processor
def test_perfetto_names_each_runs_process(capture):
    rows = query(
        capture.export("perfetto"),
        "SELECT process.name FROM slice JOIN process_track ON track_id = process_track.id"
        " JOIN process USING (upid) WHERE category = 'ending' ORDER BY ts",
    )
    assert [name.split("/")[0] for name, in rows] == ["Run 1: ", "Run 2: [SIGSEGV] "]


def test_a_profile_has_no_place_for_it_so_the_command_says_it(profiler, capture):
    assert SAID in profiler.command("export", capture.path, "--to", "apitrace").stderr
