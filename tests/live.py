# SPDX-License-Identifier: MIT
"""Starts the scenes of tests/scenes/live.c, and talks to them."""

import contextlib
import json
import os
import socket
import struct
import subprocess

from harness import SCENE, TIMEOUT, VIRGLPROF, Capture, wait_until

IDLE = ["--record", "off"]


def message(*texts, version=1):
    """By docs/control.md."""
    body = b"".join(text.encode() + b"\0" for text in texts)
    return struct.pack("<II", len(body), version) + body


class Connection:
    def __init__(self, pid):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(30)
        self.socket.connect(f"\0virglprof.{pid}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def reply(self):
        """Its word, and its keys; or None if the program hung up."""
        header = self.socket.recv(8, socket.MSG_WAITALL)
        if not header:
            return None
        body = self.socket.recv(struct.unpack("<II", header)[0], socket.MSG_WAITALL)
        word, *pairs = body.decode(errors="replace").split("\0")[:-1]
        return word, dict(pair.split("=", 1) for pair in pairs)

    def send(self, data):
        self.socket.sendall(data)
        return self.reply()

    def ask(self, *texts):
        word, keys = self.send(message(*texts))
        assert word == "ok", keys
        return keys


class Program:
    def __init__(self, profiler, process):
        self.profiler = profiler
        self.folder = profiler.folder
        self.process = process
        wait_until(lambda: any(row["frames"] for row in self.listed()))
        self.pid = self.listed()[0]["pid"]

    def listed(self):
        rows = json.loads(self.profiler.command("list", "--format", "json").stdout)["rows"]
        return [row for row in rows if str(self.folder) in (row["command"] or "")]

    def try_ctl(self, *arguments):
        return self.profiler.command("ctl", self.pid, *arguments)

    def ctl(self, *arguments):
        process = self.try_ctl(*arguments, "--timeout", 30, "--format", "json")
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)

    def record(self, frames, *options, name="late.vprof"):
        self.ctl("start", "-o", name, "--count", frames, *options)
        return Capture(self.folder / name)

    def tell(self, word):
        (self.folder / word).touch()

    def assert_draws_on(self):
        before = self.ctl("status")["frames"]
        wait_until(lambda: self.ctl("status")["frames"] > before + 20)

    @contextlib.contextmanager
    def paused(self):
        self.tell("pause")
        wait_until((self.folder / "paused").exists)
        yield
        for name in ("pause", "paused"):
            (self.folder / name).unlink()

    def finish(self):
        """Returns what `run` captured."""
        self.tell("stop")
        errors = self.process.communicate(timeout=TIMEOUT)[1]
        assert self.process.returncode == 0, errors
        return Capture(self.folder / "run.vprof")

    def ended_as_it_began(self):
        self.finish()
        first, last = ((self.folder / name).read_bytes() for name in ("first", "last"))
        return first == last and len(set(first)) > 10


@contextlib.contextmanager
def running(
    profiler, scene="steady", *arguments, options=IDLE, env=None, prefix=(), meanwhile=None
):
    target = [
        *prefix,
        SCENE,
        scene,
        "--size",
        64,
        "--frames",
        10**9,
        "--text",
        profiler.folder,
        *arguments,
    ]
    with subprocess.Popen(
        [str(word) for word in (VIRGLPROF, "run", "-o", "run.vprof", *options, "--", *target)],
        cwd=profiler.folder,
        env={**os.environ, **(env or {})},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            if meanwhile:
                meanwhile()
            yield Program(profiler, process)
        finally:
            (profiler.folder / "stop").touch()
            process.terminate()
