# SPDX-License-Identifier: MIT
"""Lets several runs of a program take turns on the machine, so that its moods fall on all alike.

One after another, the runs of a shared machine differ by a third. That would hide a cost of 3%.
"""

import json
import os
import random
import select
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from harness import VIRGLPROF, wait_until

# For what the program had queued to run out, so that it takes nothing from the next.
REST = 0.01
WAIT_FOR_TURN = 'echo $$; kill -STOP $$; exec "$@"'


class Run:
    """`virglprof run`, with the program stopped before it begins, in a group with its children."""

    turn = 0.1

    def __init__(self, folder, options, command, env=None, prefix=()):
        self.output = tempfile.TemporaryFile("w+")
        self.capture = Path(tempfile.mkdtemp(dir=folder)) / "run.vprof"
        words = [*prefix, VIRGLPROF, "run", "-o", self.capture, *options, "--"]
        words += ["setsid", "sh", "-c", WAIT_FOR_TURN, "sh", *command]
        self.process = subprocess.Popen(
            list(map(str, words)),
            cwd=self.capture.parent,
            env={**os.environ, **(env or {})},
            stdout=self.output,
            stderr=subprocess.DEVNULL,
        )
        wait_until(lambda: b"\n" in os.pread(self.output.fileno(), 20, 0))
        self.pid = int(os.pread(self.output.fileno(), 20, 0))
        self.handle = os.pidfd_open(self.pid)
        wait_until(lambda: ") T " in Path(f"/proc/{self.pid}/stat").read_text())
        self.seconds = 0.0
        self.text = ""

    def take_turn(self):
        """Returns whether the program has more to do."""
        start = time.monotonic()
        os.killpg(self.pid, signal.SIGCONT)
        ended = select.select([self.handle], [], [], self.turn)[0]
        if not ended:
            try:
                os.killpg(self.pid, signal.SIGSTOP)
            except ProcessLookupError:
                ended = True
        self.seconds += time.monotonic() - start
        if ended or select.select([self.handle], [], [], REST)[0]:
            self.finish()
            return False
        return True

    def finish(self, killed=False):
        assert self.process.wait() == 0 or killed, self.process.args
        os.close(self.handle)
        with self.output:
            self.output.seek(0)
            self.text = self.output.read()

    @property
    def scene(self):
        return json.loads(self.text.splitlines()[-1])


def take_turns(folder, variants, seed, make=Run):
    """Each variant is the options of `run`, a command, and perhaps variables and a launcher."""
    runs = {name: make(folder, *variant) for name, variant in variants.items()}
    going, order = list(runs.values()), random.Random(seed)
    try:
        while going:
            going = [run for run in order.sample(going, len(going)) if run.take_turn()]
    finally:
        for run in going:
            if run.process.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
    return runs
