# SPDX-License-Identifier: MIT
"""Runs the scenes of tests/scenes/images.c, and reads their pixels."""

import struct
from collections import Counter

from harness import SCENE

SIZE = 64
CELL = 8
NAMES = {
    (0, 0, 0): None,
    (1, 0, 0): "red",
    (0, 1, 0): "green",
    (0, 0, 1): "blue",
    (1, 0, 1): "magenta",
    (1, 1, 0): "yellow",
    (1, 1, 1): "white",
}
STUBS = ["draws", "host-draws", "geometry", "viewport", "textures", "fragment", "lights"]


class Image:
    def __init__(self, data):
        self.data = data

    def __eq__(self, other):
        return self.data == other.data

    def pixel(self, x, y):
        return tuple(self.data[4 * (y * SIZE + x) :][:4])

    def count(self, places):
        names = Counter(NAMES[tuple(map(bool, self.pixel(x, y)[:3]))] for x, y in places)
        return {name: count for name, count in names.items() if name}

    def colors(self):
        """How many pixels have each colour but black."""
        return self.count((x, y) for x in range(SIZE) for y in range(SIZE))

    def cell(self, number):
        row, column = divmod(number, SIZE // CELL)
        return self.count(
            (column * CELL + x, row * CELL + y) for x in range(CELL) for y in range(CELL)
        )


def draw(profiler, scene, options=(), env=None, frames=2, arguments=("--platform", "egl")):
    """Returns the capture, and every image that the scene saved."""
    path = profiler.folder / "images"
    path.write_bytes(b"")
    command = [SCENE, scene, "--size", SIZE, "--frames", frames, "--text", path, *arguments]
    capture = profiler.run(*options, "--", *command, env=env)
    data, size = path.read_bytes(), SIZE * SIZE * 4
    return capture, [Image(data[start : start + size]) for start in range(0, len(data), size)]


def alternate(profiler, *arms):
    """Variables that have the wrapper switch between sets of stubs, every few frames.

    The file is a struct vprof_experiment, as `diagnose` writes it.
    """
    sets = [sum(1 << STUBS.index(stub) for stub in arm.split(",") if stub) for arm in arms]
    path = profiler.folder / "experiment"
    plan = [1, 0, 2, 2, 0, len(sets), *sets, *[0] * (20 - len(sets)), *range(20), 0, 0]
    path.write_bytes(struct.pack("<4s48I7I", b"VPX4", *plan, 1, *[0] * 6))
    return {"VIRGLPROF_EXPERIMENT": str(path)}
