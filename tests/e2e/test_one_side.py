# SPDX-License-Identifier: MIT
"""A stock host, an unwrapped guest, and a host that does not trust its guest."""

import random
import socket
import struct
from contextlib import closing
from statistics import median

import pytest
from pytest import approx

from harness import OFFSCREEN, SCENE, Capture, execute, fault, guest_environment, vtest_server


def record_guest(server, path, *scene, **variables):
    process = execute(
        [SCENE, *scene, *OFFSCREEN],
        env={
            **guest_environment(server),
            "VIRGLPROF_OUTPUT": str(path),
            "VIRGLPROF_FRAME_ON": "finish",
            **variables,
        },
    )
    assert process.returncode == 0, process.stderr
    return Capture(path, process)


@pytest.mark.parametrize(
    "server",
    [{"stock": True}, {}, {"env": {"VIRGLPROF_HOST": "1", "VIRGLPROF_HOST_ALLOW": "stubs"}}],
    ids=["stock", "hooks-off", "times-not-allowed"],
)
def test_a_host_that_returns_nothing(tmp_path, server):
    with vtest_server(**server) as path:
        capture = record_guest(path, tmp_path / "gpu.vprof", "fragment", "--frames", 6)
        busy = record_guest(path, tmp_path / "app.vprof", "app", "--frames", 6)
        asleep = record_guest(path, tmp_path / "idle.vprof", "sleep", "--amount", 80, "--frames", 4)
        image = record_guest(path, tmp_path / "image.vprof", "image", "--frames", 3)
        plain = execute(
            [SCENE, "image", "--frames", 3, *OFFSCREEN], env=guest_environment(path, "virpipe")
        )

    summary = capture.summary()
    assert (summary["sides"], summary["draws"], summary["draws_joined"]) == ("guest", 6, 0)
    assert (summary["limit"], summary["gpu_timing"]) == ("gpu", "pass")
    assert set(summary["host_budget"].values()) == set(summary["clock"].values()) == {None}
    waits = [row["wait_ns"] / row["frame_ns"] for row in capture.rows("frame", "--frames", "1-")]
    assert 0.8 < median(waits) <= 1
    assert all(row["host_ns"] is None for row in capture.rows("call") + capture.rows("frame"))
    assert "One-sided: the host sent nothing back" in capture.words()

    # Where it has less than half a core, the limit of the busy one is rightly idle as well.
    assert busy.summary()["guest_budget"]["app_ns"] == approx(busy.scene["planted_ns"], rel=0.2)
    assert asleep.summary()["limit"] == "idle"
    assert image.scene["hash"] == Capture(None, plain).scene["hash"]


def test_a_host_may_refuse_serial_timing(tmp_path):
    with vtest_server({"VIRGLPROF_HOST": "1", "VIRGLPROF_HOST_ALLOW": "times"}) as path:
        capture = record_guest(path, tmp_path / "a.vprof", "plain", VIRGLPROF_GPU_TIMING="serial")
    assert capture.summary()["gpu_timing"] == "pass"
    assert "the host does not allow serial timing" in capture.words()


@pytest.mark.timed
def test_an_unwrapped_guest(profiler):
    hosts = profiler.folder / "100% host"
    run = profiler.scene(
        "passes", "--frames", 10, options=["--bare", "--host-env", f"VIRGLPROF_HOST_OUTPUT={hosts}"]
    )
    capture = Capture(*hosts.iterdir())
    summary = capture.summary()

    assert (summary["sides"], summary["frames"], summary["draws"]) == ("host", 10, 20)
    assert (summary["limit"], summary["truncated"], summary["samples_invalid"]) == ("gpu", False, 0)
    assert set(summary["guest_budget"].values()) == {None}
    assert summary["frame_stats"]["mean_ns"] == approx(run.scene["frame_ns"], rel=0.05)
    assert summary["gpu_ns"] == approx(run.scene["frame_ns"], rel=0.2)
    assert summary["source"]["command"] == "scene"
    assert "the guest was not wrapped" in capture.words()

    assert {row["name"]: row["draws"] for row in capture.rows("function")}["DRAW_VBO"] == 20
    assert [row["draws"] for row in capture.rows("pass", "--frames", "5")] == [0, 1, 1]
    assert [row["draws"] for row in capture.rows("submit", "--frames", "5")] == [2, 0]


def test_run_keeps_the_hosts_side_of_a_guest_that_escapes_the_wrapper(profiler):
    capture = profiler.run(
        "--keep-parts", "parts", "--", "env", "GALLIUM_DRIVER=virpipe", SCENE, "plain"
    )
    assert (capture.summary()["sides"], capture.summary()["draws"]) == ("host", 20)


@pytest.mark.timed
def test_a_local_driver(profiler):
    capture = profiler.scene(
        *("fragment", "--size", 32, "--frames", 5),
        options=["--transport", "none"],
        env={"GALLIUM_DRIVER": "softpipe"},
    )
    summary = capture.summary()
    assert (summary["sides"], summary["draws"], summary["limit"]) == ("guest", 5, "guest-driver")
    assert summary["source"]["guest_renderer"] == "softpipe"
    assert "the driver is not virgl" in capture.words()


def test_a_guest_cannot_fill_the_hosts_disk(profiler):
    hosts = profiler.folder / "hosts"
    capture = profiler.scene(
        "draws",
        "--frames",
        40,
        options=[
            "--host-env",
            f"VIRGLPROF_HOST_OUTPUT={hosts}",
            "--host-env",
            "VIRGLPROF_HOST_MAX_MIB=2",
        ],
    )
    (path,) = hosts.iterdir()
    assert path.stat().st_size <= 2 << 20
    assert Capture(path).summary()["truncated"]
    assert "has reached its size limit" in capture.process.stderr
    summary = capture.summary()
    assert (summary["draws_joined"], summary["records_dropped"]) == (800000, 0)


def test_a_host_whose_capture_has_ended_stops_timing(profiler):
    count = profiler.folder / "results"
    settings = [f"OUTPUT={profiler.folder}", "MAX_MIB=1", "GPU_TIMING=draw"]
    options = [f"--host-env=VIRGLPROF_HOST_{setting}" for setting in settings]
    options += [*fault("none"), f"--host-env=FAULT_RESULT_COUNT={count}", "--bare"]
    profiler.scene("draws", "--frames", 200, "--amount", 2000, options=options)
    assert 10_000 < int(count.read_text()) < 200_000


class RawGuest:
    """Speaks just enough of the vtest protocol to send our own server bad tags."""

    SUBMIT, BUSY_WAIT, CREATE_RENDERER = 6, 7, 8

    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(60)
        self.socket.connect(str(path))
        self.socket.sendall(struct.pack("<II4s", 4, self.CREATE_RENDERER, b"raw"))

    def close(self):
        self.socket.close()

    def send(self, request, dwords):
        self.socket.sendall(struct.pack(f"<II{len(dwords)}I", len(dwords), request, *dwords))

    def submit_nop(self, body):
        self.send(self.SUBMIT, [len(body) << 16, *body])

    def is_served(self):
        self.send(self.BUSY_WAIT, [0, 1])
        with self.socket.makefile("rb") as replies:
            return len(replies.read(12)) == 12


def test_malformed_tags_do_no_harm(tmp_path):
    chance = random.Random(1)
    with vtest_server({"VIRGLPROF_HOST_OUTPUT": str(tmp_path)}) as path, closing(
        RawGuest(path)
    ) as guest:
        for number in range(600):
            kind, level, timing = chance.randrange(4), chance.randrange(5), chance.randrange(6)
            tag = [
                0x46525056,
                1 | kind << 16,
                chance.randrange(1000),
                0,
                number % 200,
                chance.getrandbits(32),
                chance.getrandbits(32),
                chance.getrandbits(32),
                level | timing << 8 | 1 << 16,
            ]
            guest.submit_nop(tag[: chance.choice([9, 9, 9, 4, 0])])
        assert guest.is_served()

    capture = Capture(*tmp_path.iterdir())
    assert len(capture.rows("context")) > 10
    assert not capture.summary()["truncated"]
