# SPDX-License-Identifier: MIT
"""Several programs on one host: who uses it, and choosing one by its name."""

import json
import shutil
import tempfile

import pytest
from pytest import approx

from harness import SCENE
from live import running


@pytest.mark.timed
def test_each_process_has_its_rate_and_its_share(profiler):
    for name in ("light", "heavy"):
        shutil.copy(SCENE, profiler.folder / name)
    light = "./light sleep --amount 47 --frames 40"
    capture = profiler.run("--", "sh", "-c", f"{light} & {light} & ./heavy fragment; wait")

    rows = capture.rows("process", "--sort", "gpu_share")
    assert [row["name"] for row in rows] == ["heavy", "light", "light"]
    assert rows[1]["fps"] == approx(20, rel=0.25) and rows[1]["pid"] != rows[2]["pid"]
    assert 1 >= rows[0]["gpu_share"] > 5 * rows[1]["gpu_share"] and 0 < rows[0]["host_share"] < 1
    assert "3 processes, by their share of the host" in capture.report()

    assert capture.summary("--context", "heavy")["pid"] == rows[0]["pid"]
    refused = profiler.command("report", capture.path, "--context", "light")
    assert refused.returncode == 1 and "2 processes are named 'light'" in refused.stderr
    assert all(row["context"] in refused.stderr for row in rows[1:])


def test_running_programs_by_name_and_side_by_side(profiler, monkeypatch):
    name = f"own-{profiler.folder.name[-8:]}"
    monkeypatch.setattr("live.SCENE", shutil.copy(SCENE, profiler.folder / name))
    with running(profiler) as program:
        status = profiler.command("ctl", name, "status", "--format", "json")
        assert json.loads(status.stdout)["pid"] == program.pid

        listed = profiler.command("top", name, "--by", "process", "--format", "json")
        (row,) = json.loads(listed.stdout)["rows"]
        assert (row["pid"], row["name"]) == (program.pid, name)
        assert row["fps"] > 0 and 0 < row["host_share"] <= 1 and 0 <= row["gpu_share"] <= 1


@pytest.mark.timed
def test_a_wayland_client_is_capped_by_its_compositor(profiler):
    script = (
        "weston --backend=headless-backend.so --use-gl --socket=w --idle-time=0 --width=200 "
        '--height=200 & until [ -S "$XDG_RUNTIME_DIR/w" ]; do sleep 0.1; done; '
        "WAYLAND_DISPLAY=w glmark2-es2-wayland --size 64x64 --swap-mode fifo -b clear:nframes=80; "
        "kill $!; wait"
    )
    with tempfile.TemporaryDirectory() as folder:
        capture = profiler.run("--", "sh", "-c", script, env={"XDG_RUNTIME_DIR": folder})
    summary = capture.summary("--context", "glmark2-es2-wayland")
    assert summary["limit"] == "capped" and "the compositor" in summary["verdict"]
    assert summary["cap"]["missed_refreshes"] is not None and "vtest" not in summary["advice"]
    assert "weston" in [row["name"] for row in capture.rows("process")]
