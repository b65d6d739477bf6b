# SPDX-License-Identifier: MIT
"""Makes apitrace profiles with known contents, and finds the public ones."""

import lzma

import pytest

from harness import TRACES

HEADER = (
    "# call no gpu_start gpu_dura cpu_start cpu_dura vsize_start vsize_dura rss_start rss_dura"
    " pixels program name\n"
)
PUBLIC = TRACES.parent / "profiles"
needs_public = pytest.mark.skipif(not PUBLIC.exists(), reason=f"{PUBLIC} is absent")

# Name, program, CPU time and GPU time. A frame takes FRAME_NS.
FRAME = [
    ("glClear", 0, 2000, 50_000),
    ("glUseProgram", 0, 300, 0),
    ("glDrawBuffer", 3, 100, 0),
    ("glDrawArrays", 3, 4000, 200_000),
    ("glBindFramebuffer", 3, 500, 0),
    ("glUseProgram", 3, 700, 0),
    ("glDrawElements", 7, 9000, 600_000),
]
FRAME_NS = 7_000_000


def public(name):
    return lzma.decompress((PUBLIC / f"{name}.prof.xz").read_bytes()).decode()


def make(sides="cpu gpu", frames=10, change=lambda frame, *call: call, pace=lambda frame: 1):
    """`change` may alter each call, and `pace` stretches each frame."""
    lines, number, now = [HEADER], 10, 0
    for frame in range(frames):
        for call in FRAME:
            name, program, cpu_ns, gpu_ns = change(frame, *call)
            number, now = number + 2, now + int(FRAME_NS * pace(frame)) // len(FRAME)
            cpu = f"{now} {cpu_ns}" if "cpu" in sides else "0 0"
            # Under VirGL the GPU's starts are far below zero.
            gpu = f"{now - 32 * 10**12} {gpu_ns}" if "gpu" in sides and gpu_ns else "0 0"
            lines.append(f"call {number} {gpu} {cpu} 0 0 0 0 0 {program} {name}\n")
        lines.append("frame_end\n")
    return (
        "".join(lines) + f"Rendered {frames} frames in {now / 1e9} secs, average of 142.857 fps\n"
    )


def as_merged(text):
    return "".join(
        line[:-1] + " \n" if line.startswith("call") else line for line in text.splitlines(True)
    )


def save(profiler, name, content):
    path = profiler.folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path
