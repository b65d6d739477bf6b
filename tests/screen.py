# SPDX-License-Identifier: MIT
"""An X display whose pixels a test can read, for programs that save no image themselves."""

import contextlib
import os
import struct
import subprocess
from collections import Counter

from harness import VIRGLPROF, wait_until
from images import NAMES


class Colors(Counter):
    """Pixels by name, and in `shades` by value. Black is left out."""

    def __init__(self, pixels):
        self.shades = Counter(pixel[2::-1] for pixel in struct.iter_unpack("4B", pixels))
        del self.shades[0, 0, 0]
        super().__init__()
        for shade, count in self.shades.items():
            self[NAMES.get(tuple(map(bool, shade)))] += count


class Display:
    def __init__(self, folder, width=400, height=300):
        self.size = width * height * 4
        self.file = folder / "Xvfb_screen0"
        screen = ["-screen", "0", f"{width}x{height}x24", "-fbdir", folder]
        self.server = subprocess.Popen(
            ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-nocursor", "-noreset", *screen],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        self.name = ":" + self.server.stdout.readline().strip()

    def close(self):
        self.server.terminate()
        self.server.communicate()

    def colors(self):
        return Colors(self.file.read_bytes()[-self.size :])

    def wait_for(self, condition):
        seen = []
        wait_until(lambda: seen.append(self.colors()) or condition(seen[-1]), interval=0.05)
        return seen[-1]

    @contextlib.contextmanager
    def running(self, profiler, *arguments, **variables):
        """Has `virglprof run` show a program here, and ends it afterwards."""
        self.wait_for(lambda colors: not colors)
        with subprocess.Popen(
            [VIRGLPROF, "run", *map(str, arguments)],
            cwd=profiler.folder,
            env={**os.environ, "DISPLAY": self.name, **variables},
        ) as run:
            try:
                yield run
            finally:
                run.terminate()
