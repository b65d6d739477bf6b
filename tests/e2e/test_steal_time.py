# SPDX-License-Identifier: MIT
"""A report says when the hypervisor kept the CPUs from the VM that it was recorded in."""

import struct

import pytest

from container import chunk
from harness import MS, Capture, chunks

LAUNCH = 6


@pytest.fixture(scope="module")
def recorded(module_profiler):
    return module_profiler.scene("draws", "--frames", 5).path.read_bytes()


def info(key, value):
    text = f"{key}{value}".encode()
    return b"\0\2\x81\0\0" + bytes([len(key), len(text)]) + text


@pytest.mark.parametrize(
    "steal_ms, machine_ms, percents",
    [(3000, 6000, [50]), (7000, 6000, [100]), (3000, 60_000, []), (300, 600, []), (0, 0, [])],
)
def test_much_of_it_gets_a_note(recorded, tmp_path, steal_ms, machine_ms, percents):
    offset = next(at for at, lane, _ in chunks(recorded) if lane == LAUNCH)
    (stream,) = struct.unpack_from("<Q", recorded, offset + 8)
    records = info("steal_ns", steal_ms * MS) + info("machine_ns", machine_ms * MS)
    path = tmp_path / "stolen.vprof"
    path.write_bytes(recorded + chunk(records, stream, lane=LAUNCH))

    notes = [note for note in Capture(path).summary()["notes"] if "steal time" in note]
    assert [note.split(" of ")[0] for note in notes] == [
        f"The hypervisor kept {percent}%" for percent in percents
    ]
