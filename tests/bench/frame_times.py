# SPDX-License-Identifier: MIT
"""Times a program's frames from outside, in the same way whether it is recorded or not.

The library that `compare` uses notes when each frame ends. Only frames that lie within one turn
count, and only once the program has started up.
"""

import os
import signal
import struct
import time
from itertools import pairwise
from pathlib import Path
from statistics import mean, stdev

from harness import BUILD
from turns import Run

TIMER = BUILD / "lib/virglprof/timer.so"
# As in tools/analysis/compare/frame_log.h.
HEAD, END, MOST_ENDS = struct.Struct("IIQ272x"), struct.Struct("QQII"), 1 << 21
SWAP = 1
ROOM = "GLIBC_TUNABLES=glibc.rtld.optional_static_tls=8192"
MOST_START_UP_SECONDS = 60
# Student's t for 95%, by degrees of freedom; from there on it is about 2.
T = [None, 12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16, 2.14]


def descendants(pid):
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


class TimedRun(Run):
    """Is ended after `turns` turns that follow its first `start_up` frames and `warm_up` seconds.

    In those seconds the samplers are still reading libraries and choosing their methods.
    """

    def __init__(self, folder, *variant, turns, start_up=5, warm_up=0.4, turn=0.05):
        self.log = os.memfd_create("frames")
        os.ftruncate(self.log, HEAD.size + END.size * MOST_ENDS)
        os.pwrite(self.log, HEAD.pack(SWAP, 0, 0), 0)
        log = f"VIRGLPROF_FRAME_LOG=/proc/{os.getpid()}/fd/{self.log}"
        timed = ["sh", "-c", 'LD_AUDIT=$0:$LD_AUDIT exec env "$@"', TIMER, log, ROOM, *variant[1]]
        super().__init__(folder, variant[0], timed, *variant[2:])
        self.turn, self.turns_left, self.start_up = turn, turns, start_up
        self.warm_up = warm_up
        self.start_up_seconds = None
        self.sides = self.first_timed = None
        self.frames = 0
        self.times_ns = {}
        self.cpu_ns = {"guest": 0, "host": 0}

    def count(self):
        return HEAD.unpack(os.pread(self.log, HEAD.size, 0))[2]

    def end_ns(self, frame):
        return END.unpack(os.pread(self.log, END.size, HEAD.size + END.size * frame))[0]

    def find_sides(self):
        """Each side's sampler counts with it. The X server is neither's."""
        self.sides = {"guest": [], "host": []}
        for pid in descendants(self.process.pid):
            if Path(f"/proc/{pid}/comm").read_text() != "Xvfb\n":
                self.sides["guest" if os.getpgid(pid) == self.pid else "host"].append(pid)

    def read_cpu(self):
        return {
            side: sum(time.clock_gettime_ns(~pid << 3 | 2) for pid in pids)
            for side, pids in self.sides.items()
        }

    def take_turn(self):
        first, seconds, start_ns = self.count(), self.seconds, time.monotonic_ns()
        if first >= self.start_up and self.seconds >= self.warm_up and not self.sides:
            self.find_sides()
            self.first_timed = first
        before = self.sides and self.read_cpu()
        going = super().take_turn()
        count = self.count()

        assert before or self.seconds < MOST_START_UP_SECONDS, f"no frames: {self.process.args}"
        if count and not first:
            self.start_up_seconds = seconds + (self.end_ns(0) - start_ns) / 1e9
        # The first frame that ends in a turn began in the last, and the next finds cold caches.
        ends = [self.end_ns(frame) for frame in range(first + 1, count)] if before else []
        for frame, (last_ns, end_ns) in enumerate(pairwise(ends), first + 2):
            if end_ns:
                self.times_ns[frame] = end_ns - last_ns
        if before and going:
            self.frames += count - first
            self.cpu_ns = {
                side: self.cpu_ns[side] + ns - before[side] for side, ns in self.read_cpu().items()
            }
            self.turns_left -= 1
        if going and not self.turns_left:
            os.killpg(self.pid, signal.SIGKILL)
            self.finish(killed=True)
        if not (going and self.turns_left):
            os.close(self.log)
        return going and self.turns_left

    @property
    def frame_ns(self):
        return mean(self.times_ns.values())

    def frame_cpu_ns(self, side):
        return self.cpu_ns[side] / self.frames


def interval(values, unit, digits=0):
    """The mean, and half of its 95% interval."""
    t = T[len(values) - 1] if len(values) <= len(T) else 2.05
    half = f" +-{t * stdev(values) / len(values) ** 0.5:.{digits}f}" if t else ""
    return f"{mean(values):+,.{digits}f}{unit}{half}"
