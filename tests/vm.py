# SPDX-License-Identifier: MIT
"""Keeps a QEMU guest running, so that several tests share one boot."""

import contextlib
import itertools
import json
import os
import shlex
import shutil
import socket
import struct
import subprocess
from pathlib import Path

from harness import SCENE, TIMEOUT, VIRGLPROF, Capture, Profiler, wait_until

QEMU = "qemu-system-x86_64"
# Without KVM, so that every machine runs the same guest.
IN_VM = ["--transport", "qemu", "--vm-accel", "tcg"]
STOCK_MESA = [
    *("env", "-u", "LD_LIBRARY_PATH", "-u", "__EGL_VENDOR_LIBRARY_FILENAMES"),
    *("-u", "GBM_BACKENDS_PATH", "-u", "DRIRC_CONFIGDIR", "-u", "LD_AUDIT"),
]


def quoted(words):
    return shlex.join(str(word) for word in words)


class Guest(Profiler):
    """Its commands run in the VM, in a folder that both sides see."""

    def __init__(self, folder, shell):
        super().__init__(folder)
        self.shell = shell
        self.jobs = itertools.count()

    def start(self, *command, env=None):
        """Returns a function that waits for the command, and gives its CompletedProcess."""
        job = self.folder / f"job-{next(self.jobs)}"
        out, err, status = (Path(f"{job}.{end}") for end in ("out", "err", "status"))
        settings = [f"{name}={value}" for name, value in (env or {}).items()]
        # Its input never ends, since kmscube would take that for a key.
        self.shell.stdin.write(
            f"({quoted(['env', *settings, *command])} <>/tmp/silence >{quoted([out])}"
            f" 2>{quoted([err])}; echo $? >{quoted([status])}) &\n"
        )
        self.shell.stdin.flush()

        def finish():
            def ended():
                assert self.shell.poll() is None, (self.folder / "vm.log").read_text()
                return status.exists() and status.read_text().endswith("\n")

            wait_until(ended, TIMEOUT)
            texts = (path.read_text(errors="replace") for path in (out, err))
            return subprocess.CompletedProcess(command, int(status.read_text()), *texts)

        return finish

    def execute(self, *command, env=None):
        process = self.start(*command, env=env)()
        assert process.returncode == 0, process.stderr
        return process

    def command(self, *arguments, env=None):
        return self.start(VIRGLPROF, *arguments, env=env)()

    def start_scene(self, *arguments, options=()):
        """Returns a function that waits for the capture."""
        path = self.folder / f"capture-{next(self.numbers)}.vprof"
        finish = self.start(VIRGLPROF, "run", "-o", path, *options, "--", SCENE, *arguments)
        return lambda: Capture(path, finish())

    def monitor(self, command):
        with socket.socket(socket.AF_UNIX) as link, contextlib.chdir(self.folder):
            link.connect("qmp")
            with link.makefile("rw") as lines:
                for word in ("qmp_capabilities", command):
                    print(json.dumps({"execute": word}), file=lines, flush=True)
                    while "return" not in json.loads(lines.readline()):
                        pass

    def keep_rendering_off_the_vmm(self):
        """A GPU never takes the VMM's CPU, but llvmpipe's threads may, and finish meanwhile."""
        with socket.socket(socket.AF_UNIX) as link, contextlib.chdir(self.folder):
            link.connect("qmp")
            pid = struct.unpack("3i", link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))[0]
        for thread in Path(f"/proc/{pid}/task").iterdir():
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                if (thread / "comm").read_text().startswith("llvmpipe"):
                    os.sched_setscheduler(int(thread.name), os.SCHED_IDLE, os.sched_param(0))

    def power_off(self):
        """`run` would wait for the shell's jobs if that simply ended."""
        self.shell.terminate()
        self.shell.stdin.close()
        return self.shell.wait(TIMEOUT)


@contextlib.contextmanager
def booted(folder, display="x11", vmm=(), options=()):
    """`vmm` is a command that starts QEMU, in place of what `run` has set up for that."""
    env = dict(os.environ)
    if vmm:
        wrapper = folder / "bin" / QEMU
        wrapper.parent.mkdir()
        command = ["env", "-u", "LD_LIBRARY_PATH", *vmm, shutil.which(QEMU)]
        wrapper.write_text(f'#!/bin/sh\nexec {quoted(command)} "$@" 2>>host.log\n')
        wrapper.chmod(0o755)
        env["PATH"] = f"{wrapper.parent}:{env['PATH']}"
    else:
        options = ["--host-env", "VIRGLPROF_HOST=1", *options]

    monitor = ["--vm-arg=-qmp", "--vm-arg=unix:qmp,server=on,wait=off"]
    command = [VIRGLPROF, "run", "--bare", *IN_VM, "--vm-display", display, "--vm-share", folder]
    with (folder / "vm.log").open("w") as log:
        shell = subprocess.Popen(
            [*command, *monitor, *options, "--", "sh"],
            cwd=folder,
            env=env,
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            text=True,
        )
    guest = Guest(folder, shell)
    try:
        shell.stdin.write("mkfifo /tmp/silence\n")
        guest.execute("true")
        yield guest
    finally:
        with contextlib.suppress(BrokenPipeError):
            guest.power_off()


def assert_aligned(capture):
    """Every draw is joined, and the host takes no submit up before it is sent."""
    summary = capture.summary()
    assert summary["source"]["transport"] == "device"
    assert summary["draws_joined"] == summary["draws"] > 0
    assert not summary["truncated"] and not summary["records_dropped"]

    early = [row["early_ns"] for row in capture.rows("submit") if row["draws"]]
    assert len(early) >= summary["frames_timed"] and max(early) <= summary["clock"]["error_ns"]
    return summary
