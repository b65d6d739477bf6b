# SPDX-License-Identifier: MIT
"""A counter's row in the table of metrics takes it to every output."""

import contextlib
import csv
import sqlite3
from statistics import median

import pytest

from harness import ROOT, Capture
from perfetto import inflated
from test_hud import dumped, dumping

KEY = "resources_created"


@pytest.mark.parametrize(
    "options",
    [[], ["--record", "frames"], ["--keep-slower-than", "5000"], ["--transport", "none"]],
    ids=["calls", "frames", "thinned", "no-host"],
)
def test_it_is_counted_however_frames_are_recorded(profiler, options):
    capture = profiler.scene("new-buffers", "--frames", 12, options=options)
    assert {row[KEY] for row in capture.rows("frame", "--frames", "3-")} == {7}


def test_it_reaches_each_output(profiler):
    env = dumping(profiler.folder, "virglprof-resources")
    capture = profiler.scene("new-buffers", "--amount", 11, "--frames", 40, env=env)
    assert set(dumped(profiler.folder, "resources")) == {11}

    frames = ["--frames", "3-"]
    assert capture.summary(*frames)["per_frame"][KEY] == 11
    assert "11 new resources" in capture.report(*frames)
    table = capture.report("--by", "frame", "--format", "csv").splitlines()
    assert median(int(row[KEY]) for row in csv.DictReader(table)) == 11
    with contextlib.closing(sqlite3.connect(capture.export("sqlite"))) as database:
        assert database.execute(f"SELECT {KEY} FROM frames WHERE frame = 9").fetchall() == [(11,)]
    assert b"new resources" in inflated(capture.export("perfetto"))
    assert b"new resources" in capture.export("html", *frames).read_bytes()


def test_a_capture_from_before_it_has_null_and_not_zero():
    capture = Capture(ROOT / "tests/fixtures/format-1.3")
    assert {row[KEY] for row in capture.rows("frame")} == {None}
    assert capture.summary()["per_frame"][KEY] is None
