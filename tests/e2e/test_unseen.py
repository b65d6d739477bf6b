# SPDX-License-Identifier: MIT
"""Time asleep is not CPU time, and what the driver is not told of is not zero."""

import pytest

from harness import MS

# Over vtest nothing is mapped coherently.
LOCAL = ["--transport", "none"]

WAYLAND = """
export XDG_RUNTIME_DIR=$PWD WAYLAND_DISPLAY=wayland-test
env -u LD_LIBRARY_PATH -u LD_AUDIT weston --backend=headless-backend.so --use-pixman \\
   --socket=wayland-test --no-config --idle-time=0 >/dev/null 2>&1 &
until [ -S wayland-test ]; do sleep 0.01; done
timeout -k 5 -s INT 2 weston-simple-egl
kill -9 $!
wait
"""


@pytest.mark.unsanitized
def test_waiting_for_the_compositor_is_not_cpu_time(profiler):
    capture = profiler.run("--", "sh", "-c", WAYLAND)
    summary = capture.summary()
    assert summary["frame_stats"]["median_ns"] > 10 * MS
    assert summary["guest_ns"] < summary["frame_stats"]["mean_ns"] / 4


@pytest.mark.parametrize("timing, column", [("off", "guest_blocked_ns"), ("auto", "wait_ns")])
def test_a_call_that_sleeps_in_a_local_driver(profiler, timing, column):
    options = [*LOCAL, "--gpu-timing", timing]
    capture = profiler.scene("fragment", "--amount", 200, "--end", "readback", options=options)
    rows = capture.rows("call", "--frames", "1-19", "--match", "^texture_map$")
    assert sum(row[column] for row in rows) > 4 * sum(row["guest_ns"] for row in rows)
    summary = capture.summary()
    assert summary["guest_ns"] < summary["frame_stats"]["mean_ns"] / 4


def test_uploads_are_not_known_while_a_buffer_is_mapped_coherently(profiler):
    capture = profiler.scene("mapping", options=LOCAL)
    unknown = [row["frame"] for row in capture.rows("frame") if row["upload_bytes"] is None]
    assert unknown == [5, 6, 7, 8, 9]
    assert capture.summary()["per_frame"]["upload_bytes"] is None
    assert capture.summary("--frames", "10-")["per_frame"]["upload_bytes"] is not None
    assert "uploads not known" in capture.words()


def test_what_mesa_itself_writes_coherently_is_counted(profiler):
    per_frame = profiler.scene("immediate-mode", options=LOCAL).summary()["per_frame"]
    assert 30000 * 8 <= per_frame["upload_bytes"] < 30000 * 10
    assert per_frame["readback_bytes"] == 0
