# SPDX-License-Identifier: MIT
"""Input past each limit of docs/safety.md gets a quick, clear refusal, under a cap on memory."""

import resource

import pytest

from container import chunk, packed
from harness import ROOT, VIRGLPROF, execute
from profiles import HEADER, make

pytestmark = pytest.mark.unsanitized

MIB = 1 << 20
FILE_HEADER = (ROOT / "tests/fixtures/format-1.4.vprof").read_bytes()[:16]
FRAME = bytes([19, 0, 0, 0])


def capped(tmp_path, data, *command):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (200 * MIB, 200 * MIB))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    (tmp_path / "input").write_bytes(data)
    return execute([VIRGLPROF, *(command or ["report"]), "input"], cwd=tmp_path, preexec_fn=cap)


@pytest.mark.parametrize(
    "command",
    [["report"], ["inspect"], ["export", "--to", "html", "-o", "out"]],
    ids=lambda c: c[0],
)
def test_a_capture_that_unpacks_to_gigabytes(tmp_path, command):
    bomb = chunk(packed(["zstd"], FRAME * (2 * MIB)), unpacked_size=8 * MIB)
    process = capped(tmp_path, FILE_HEADER + bomb * 500, *command)
    assert process.returncode == 1
    assert "input would unpack to 3.9" in process.stderr and "100 times" in process.stderr


def test_merge_never_writes_what_would_be_refused(tmp_path):
    alike = chunk(b"\0" + bytes([47, 0, 0, 0]) * 15_000)
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/a.vprof").write_bytes(FILE_HEADER + alike * 400 + chunk(FRAME))
    (tmp_path / "parts/b.vprof").write_bytes(FILE_HEADER + chunk(b"\0", lane=2))
    process = execute([VIRGLPROF, "merge", "parts", "-o", "merged"], cwd=tmp_path)
    assert process.returncode == 0, process.stderr
    assert capped(tmp_path, (tmp_path / "merged").read_bytes()).returncode == 0


def test_half_a_million_different_names_are_no_limit(profiler):
    capture = profiler.scene("numbered-groups", "--frames", 500, "--amount", 1000)
    command = ["report", "--by", "call", "--frames", "499", "--format", "csv"]
    process = capped(profiler.folder, capture.path.read_bytes(), *command)
    assert process.returncode == 0, process.stderr
    assert "frame 499, object 999" in process.stdout


def test_too_many_contexts(tmp_path):
    contexts = b"".join(chunk(b"\0", stream) for stream in range(1, 50_002))
    process = capped(tmp_path, FILE_HEADER + contexts)
    assert process.returncode == 1
    assert "input takes the number of contexts past 50,000" in process.stderr


@pytest.mark.parametrize(
    "oversized",
    [
        chunk(packed(["zstd"], bytes(64)), unpacked_size=0xFFFFFFFF),
        chunk(packed(["zstd"], bytes(9 * MIB)), unpacked_size=64),
        chunk(bytes([0, 4, 0x81, 0, 0, 1, *[0xFF] * 8, 0x7F])),
    ],
    ids=["chunk", "understated chunk", "record"],
)
def test_what_is_too_large_counts_as_damage(tmp_path, oversized):
    process = capped(tmp_path, FILE_HEADER + chunk(FRAME) + oversized + chunk(FRAME))
    assert process.returncode == 0
    assert "damaged" in process.stdout


@pytest.mark.parametrize("packer", [["cat"], ["zstd"], ["gzip", "-1"]], ids=lambda p: p[0])
def test_a_profile_with_an_endless_line(tmp_path, packer):
    process = capped(tmp_path, packed(packer, HEADER.encode() + b"call " * (4 * MIB)))
    assert process.returncode == 1
    assert "input" in process.stderr and "256 KiB" in process.stderr


def test_a_profile_that_needs_a_huge_window(tmp_path):
    process = capped(tmp_path, packed(["zstd", "--long=31"], HEADER.encode()))
    assert process.returncode == 1
    assert "input" in process.stderr and "memory" in process.stderr


def test_a_profile_with_too_many_functions(tmp_path):
    calls = "".join(f"call {n} 0 0 {n + 1} 1 0 0 0 0 0 0 gl{n}\n" for n in range(20_001))
    process = capped(tmp_path, (HEADER + calls).encode())
    assert process.returncode == 1 and "20000 different functions" in process.stderr


def test_a_profile_with_too_many_traces(tmp_path):
    process = capped(tmp_path, (make(frames=1) * 10_001).encode())
    assert process.returncode == 1 and "10000 traces" in process.stderr
