# SPDX-License-Identifier: MIT
"""Runs the scene `mix` on the model GPU of faults/model_gpu.c, and reads the true schedule."""

from dataclasses import dataclass
from statistics import median

from harness import BUILT_TESTS, HOST

PERSONALITIES = "immediate tiler last-tile blocking spinning threaded competing vsync".split()
PACES = "serial late early queued".split()
PASSES = 3

# The cost that each limit stands for.
STAGES = {"app": "app", "host-cpu": "host", "gpu": "gpu", "sync": "other"}


@dataclass(frozen=True)
class Mix:
    """The costs are in microseconds a frame. `other` is the competing context's, for each batch."""

    personality: str
    pace: str
    app: int
    host: int
    gpu: int
    other: int = 0


class Run:
    def __init__(self, profiler, mix, frames=48, options=()):
        log = profiler.folder / f"schedule-{next(profiler.numbers)}"
        settings = [
            f"LD_LIBRARY_PATH={HOST}:{BUILT_TESTS}",
            "LD_PRELOAD=libmodel_gpu.so",
            f"MODEL_GPU={mix.personality}",
            f"MODEL_GPU_OTHER_US={mix.other}",
            f"MODEL_GPU_LOG={log.name}",
        ]
        self.capture = profiler.scene(
            *["mix", "--platform", "offscreen", "--end", "marker", "--frames", frames],
            *["--text", f"{mix.pace} {mix.app} {mix.host} {mix.gpu}"],
            options=[
                *["--frame-on", "marker", *options],
                *(word for setting in settings for word in ("--host-env", setting)),
            ],
        )
        self.events = [line.split() for line in log.read_text().splitlines()]
        # The self-test's come first.
        self.passes = self.times("pass")[-frames * PASSES:]

    def times(self, kind):
        """The start and length of each."""
        return [(int(start), int(ns)) for what, start, ns in self.events if what == kind]

    @property
    def frame_ns(self):
        """As the GPU saw it, once the queues had filled."""
        starts = [start for start, _ in self.passes[len(self.passes) // 3::PASSES]]
        return median((b - a) / 4 for a, b in zip(starts, starts[4:]))

    def pass_errors(self):
        """For each of a frame's passes: by how much it is off in the median frame, and its cost."""
        found = [row["gpu_ns"] for row in self.capture.rows("pass") if row["draws"]]
        assert len(found) == len(self.passes)
        errors = [
            abs(ns - true_ns) if ns is not None else true_ns
            for ns, (_, true_ns) in zip(found, self.passes)
        ]
        return [(median(errors[i::PASSES]), self.passes[i][1]) for i in range(PASSES)]
