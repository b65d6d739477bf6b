# SPDX-License-Identifier: MIT
"""The control socket answers bad clients, and the program draws on."""

import contextlib
import os
import random
import socket
import struct
import subprocess

import pytest

from harness import SCENE, VIRGLPROF, Capture, wait_until
from live import Connection, message, running

NOBODY = 65534


@pytest.fixture(scope="module")
def program(module_profiler):
    with running(module_profiler) as found:
        yield found
        assert found.ended_as_it_began()


@pytest.mark.parametrize(
    "data, words",
    [
        (message("dance"), "unknown command 'dance'"),
        (message("status", version=2), "version 1 of the control protocol, not version 2"),
        (message(), "does not end with a zero byte"),
        (struct.pack("<II", 6, 1) + b"status", "does not end with a zero byte"),
        (message("stub"), "needs stubs=LIST"),
        (message("stub", "stubs=all"), "'all' is not a value of stubs"),
        (message("start", "count=-1"), "'-1' is not a value of count"),
        (message("start", "path=/no/such/folder/x"), "No such file"),
        (message("experiment"), "sealed memfd"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_command_leaves_the_connection_usable(program, data, words):
    with Connection(program.pid) as connection:
        word, keys = connection.send(data)
        assert word == "error" and words in keys["message"]
        assert connection.ask("status", "from-the-future=1")["state"] == "idle"


def test_oversized(program):
    with Connection(program.pid) as connection:
        word, keys = connection.send(struct.pack("<II", 2**32 - 1, 1))
        assert word == "error" and "too long" in keys["message"]
        assert connection.reply() is None


@pytest.mark.parametrize("size, ends", [(3, True), (11, True), (11, False)])
def test_truncated(program, size, ends):
    with Connection(program.pid) as connection:
        connection.socket.sendall(message("status")[:size])
        if ends:
            connection.socket.shutdown(socket.SHUT_WR)
        program.assert_draws_on()
        word, keys = connection.reply()
        assert word == "error" and "truncated" in keys["message"]


def test_a_command_may_come_in_pieces_or_with_the_next(program):
    with Connection(program.pid) as connection:
        for byte in message("status"):
            connection.socket.sendall(bytes([byte]))
        connection.socket.sendall(message("stub", "stubs=none") + message("status"))
        connection.socket.shutdown(socket.SHUT_WR)
        assert [connection.reply()[0] for _ in range(3)] == ["ok"] * 3


def test_silent_clients_keep_nobody_out(program):
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(Connection(program.pid))
        assert program.record(2).summary()["frames"] == 2


def test_a_client_that_never_reads_is_dropped(program):
    with Connection(program.pid) as connection, pytest.raises(ConnectionError):
        for _ in range(100_000):
            connection.socket.sendall(message("status"))
    program.assert_draws_on()


def test_garbage(program):
    chance = random.Random(1)
    for _ in range(200):
        body = chance.randbytes(chance.randrange(200))
        with Connection(program.pid) as connection:
            connection.socket.sendall(chance.choice([b"", struct.pack("<II", len(body), 1)]) + body)
    program.assert_draws_on()


def test_a_plan_that_could_shrink_is_refused(program):
    with Connection(program.pid) as connection, open(os.memfd_create("plan"), "wb") as plan:
        socket.send_fds(connection.socket, [message("experiment")], [plan.fileno()] * 2)
        assert "sealed memfd" in connection.reply()[1]["message"]


def test_what_is_leased_lapses(program):
    path = program.folder / "leased.vprof"
    program.ctl("stub", "lights")
    with Connection(program.pid) as connection:
        assert connection.ask("stub", "stubs=fragment", "lease=1")["in_effect"] == "1"
        connection.ask("start", f"path={path}", "lease=1")
        program.assert_draws_on()
    wait_until(lambda: program.ctl("status")["state"] == "idle")
    assert program.ctl("status")["stubs"] == "lights"
    assert {row["stubs"] for row in Capture(path).rows("frame")} == {"fragment"}
    program.ctl("stub", "none")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_another_user_is_refused(program):
    os.seteuid(NOBODY)
    try:
        connection = Connection(program.pid)
    finally:
        os.seteuid(0)
    with connection:
        with contextlib.suppress(ConnectionError):
            connection.socket.sendall(message("stub", "stubs=draws"))
        word, keys = connection.reply()
    assert word == "error" and "permission denied" in keys["message"]
    assert program.ctl("status")["stubs"] is None


def test_a_name_that_is_taken(profiler):
    """The shell becomes the scene, so its process id is known before it listens."""
    wrapper = profiler.folder / "wrapper"
    wrapper.write_text('echo $$ >pid; until [ -e go ]; do sleep 0.01; done; exec "$@"')
    pid = profiler.folder / "pid"

    with socket.socket(socket.AF_UNIX) as squatter:

        def squat():
            wait_until(lambda: pid.exists() and pid.read_text().endswith("\n"))
            squatter.bind(f"\0virglprof.{int(pid.read_text())}")
            (profiler.folder / "go").touch()

        with running(profiler, prefix=["sh", wrapper], meanwhile=squat) as program:
            squatter.listen()
            assert program.record(2).summary()["pid"] == int(pid.read_text())


def test_it_can_be_turned_off(profiler):
    images = profiler.folder / "first"
    command = [VIRGLPROF, "run", "--", SCENE, "steady", "--text", profiler.folder]
    env = {**os.environ, "VIRGLPROF_CONTROL": "0"}
    with subprocess.Popen(command, cwd=profiler.folder, env=env) as run:
        wait_until(images.exists)
        listed = profiler.command("list", "--format", "csv").stdout
        (profiler.folder / "stop").touch()
    assert run.returncode == 0 and str(profiler.folder) not in listed
