# SPDX-License-Identifier: MIT
"""What a command writes, and says, grows no faster than the number of contexts."""

import struct

import pytest

from container import fletcher
from harness import ROOT, chunks

PARTS = ROOT / "tests/fixtures/format-1.3"


def copies(side, numbers, whole=True):
    """The side's capture, with its one context under a new stream id for each number."""
    data = (PARTS / f"{side}.vprof").read_bytes()
    body, end = [], b""
    for offset, lane, size in chunks(data):
        header, payload = data[offset:][:32], data[offset:][40:][:size]
        if not lane:
            end = data[offset:]
        for number in numbers if lane else ():
            header = header[:8] + struct.pack("<Q", number + 1) + header[16:]
            body.append(header + struct.pack("<Q", fletcher(header)) + payload)
    return data[:16] + b"".join(body) + (end if whole else b"")


def save(profiler, count):
    path = profiler.folder / f"{count}.vprof"
    path.write_bytes(copies("guest", range(count)))
    return path


@pytest.mark.parametrize("kind", ["sqlite", "perfetto", "html"])
def test_an_export_is_linear(profiler, kind):
    sizes = []
    for count in (40, 160):
        process = profiler.command("export", save(profiler, count), "--to", kind, "-o", count)
        assert process.returncode == 0, process.stderr
        sizes.append((profiler.folder / str(count)).stat().st_size)
    assert sizes[0] < sizes[1] < 4.2 * sizes[0]


@pytest.mark.parametrize(
    "kind, words",
    [
        ("html", "only lists 50 lesser contexts; --context"),
        ("apitrace", "149 other contexts have frames too, such as --context "),
    ],
)
def test_the_other_contexts_take_one_line(profiler, kind, words):
    process = profiler.command("export", save(profiler, 150), "--to", kind, "-o", "out")
    (line,) = [line for line in process.stderr.splitlines() if "context" in line]
    assert words in line


def test_truncated_parts_take_one_line(profiler):
    (profiler.folder / "hosts").mkdir()
    for number in range(50):
        (profiler.folder / f"hosts/{number}.vprof").write_bytes(copies("host", [number], False))
    process = profiler.command("merge", save(profiler, 50), "hosts", "-o", "out")
    assert process.stderr == (
        "virglprof: hosts/0.vprof and 49 other files are truncated or damaged; "
        "what they hold was merged\n"
    )
