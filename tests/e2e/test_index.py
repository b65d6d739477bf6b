# SPDX-License-Identifier: MIT
"""A large capture's index changes nothing that is reported, and is not believed past its use."""

import random
import struct

import pytest

from container import chunk, packed
from harness import VIRGLPROF, Capture, Profiler, chunks, execute

GUEST, INDEX = 1, 10
TIMES = ["--record", "calls", "--sample", "off"]


@pytest.fixture(scope="module", params=["numbered-groups", "slow-program-switches"])
def indexed(request, tmp_path_factory):
    profiler = Profiler(tmp_path_factory.mktemp("index"))
    return profiler.scene(request.param, "--amount", 3000, "--frames", 40, options=TIMES)


def rewritten(capture, folder, change):
    """`change` takes a chunk's lane and its bytes, and returns those that take their place."""
    data = capture.path.read_bytes()
    parts = [change(lane, data[at:at + 40 + size]) for at, lane, size in chunks(data)]
    (folder / capture.path.name).write_bytes(data[:16] + b"".join(parts))
    return Capture(folder / capture.path.name)


def without_index(lane, whole):
    return b"" if lane == INDEX else whole


def in_index(change):
    """`change` takes and returns the records of one of its chunks."""

    def rewrite(lane, whole):
        if lane != INDEX or len(whole) == 40:
            return whole
        records = packed(["zstd", "-d"], whole[40:]) if whole[5] & 1 else whole[40:]
        return chunk(change(records), struct.unpack_from("<Q", whole, 8)[0], lane=INDEX)

    return rewrite


renamed_in_index = in_index(lambda records: records.replace(b"--amount", b"--AMOUNT"))


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--frames 35-37",
        "--frames 38-",
        *(f"--frames 35-36 --by {key}" for key in "call frame pass submit group command".split()),
        "--frames 35-36 --by resource",
    ],
)
def test_reports_are_the_same_without_it(indexed, tmp_path, options):
    plain = rewritten(indexed, tmp_path, without_index)
    assert plain.path.stat().st_size < indexed.path.stat().st_size
    found, expected = (each.summary(*options.split()) for each in (indexed, plain))
    assert found.get("rows", True) and found == expected


def test_it_stands_in_for_the_chunks(indexed, tmp_path):
    assert "--AMOUNT" in rewritten(indexed, tmp_path, renamed_in_index).report()


def test_damage_is_reported_wherever_it_is(indexed, tmp_path):
    seen = []

    def damage(lane, whole):
        seen.append(lane)
        if lane == GUEST and seen.count(GUEST) == 3:
            return whole[:-1] + bytes([whole[-1] ^ 1])
        return renamed_in_index(lane, whole)

    words = rewritten(indexed, tmp_path, damage).words("--frames", "35-37")
    assert "The file is damaged" in words and "--AMOUNT" not in words


def test_an_index_of_other_chunks_is_ignored(indexed, tmp_path):
    seen = []

    def shorten(lane, whole):
        seen.append(lane)
        return b"" if lane == GUEST and seen.count(GUEST) > 3 else renamed_in_index(lane, whole)

    shortened = rewritten(indexed, tmp_path, shorten)
    assert shortened.summary()["frames"] < 40 and "--AMOUNT" not in shortened.report()


@pytest.mark.slow
def test_an_index_with_wrong_records_crashes_nothing(indexed, tmp_path):
    chance = random.Random(1)

    def garble(records):
        changed = bytearray(records)
        for _ in range(3):
            changed[chance.randrange(len(changed))] = chance.choice([0, 1, 0x7F, 0xFF])
        return bytes(changed)

    for _ in range(20):
        path = rewritten(indexed, tmp_path, in_index(garble)).path
        process = execute([VIRGLPROF, "report", path, "--frames", "35-37"])
        assert process.returncode in (0, 1), process.stderr
