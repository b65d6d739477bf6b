# SPDX-License-Identifier: MIT
"""Our parsers, on damaged input: seeded and quick by default, and under libFuzzer with --full."""

import gzip
import lzma
import random
import re
import shutil
import struct
from pathlib import Path

import pytest

from checkouts import meson
from harness import BUILD, BUILT_TESTS, ROOT, chunks, execute
from profiles import make

FUZZ_BUILD = ROOT / "build/fuzz"
FOUND = Path(__file__).parent / "found"
# How many damaged copies of each seed the quick test tries.
TARGETS = {"capture": 150, "profile": 150, "options": 1000, "tags": 10, "control": 100}
SECONDS = 60
MACHINE = """[binaries]
c = ['ccache', 'clang']
[properties]
virglprof_libfuzzer = true
virglprof_c_args = ['-fsanitize=fuzzer-no-link,undefined', '-fno-sanitize-recover=all']
[built-in options]
b_sanitize = 'address'
b_lundef = false
c_link_args = ['-fsanitize=undefined']
debug = true
optimization = '1'
"""
ALL_CONTENTS = "swap-image,textures,uniforms,vertices,shaders"


def as_pieces(*paths):
    """Uncompressed captures, in the form that tests/fuzz/capture.c takes."""
    streams, pieces = {}, b""
    for data in (path.read_bytes() for path in paths):
        for offset, lane, size in chunks(data):
            stream = streams.setdefault(data[offset + 8 : offset + 16], len(streams))
            payload = data[offset + 40 : offset + 40 + size][:0xFFFF]
            pieces += struct.pack("<BBH", lane | data[offset + 5] << 3, stream, len(payload))
            pieces += payload
    return pieces


def capture_seeds(profiler):
    yield from (path.read_bytes() for path in sorted(ROOT.glob("tests/fixtures/**/*.vprof")))
    for number, (scene, options) in enumerate(
        [
            ("readback", ["--counters", "--gpu-timing", "serial"]),
            ("plain", ["--record", "all", "--stub", "fragment"]),
            ("plain", ["--contents", ALL_CONTENTS]),
        ]
    ):
        arguments = [scene, "--frames", 4, "--size", 8, "--amount", 2]
        profiler.scene(*arguments, options=["--keep-parts", number, *options])
        guest, host = sorted((profiler.folder / str(number)).iterdir())
        yield as_pieces(guest, host)
    yield as_pieces(host)


def profile_seeds():
    cpu, gpu = (make(side, frames=4).encode() for side in ("cpu", "gpu"))
    utf16 = gpu.decode().encode("utf-16")
    return [cpu, gpu, cpu + b"\f" + gpu, gzip.compress(gpu, mtime=0), lzma.compress(cpu), utf16]


def tag_seeds():
    """Each gives a context a ring and asks for a recording, and then goes on at random."""
    start = bytes([0, 1, 2, 6, 15, 3, 0, 6, 0x98, 4, 1, 0, 0, 0, 0xFF, 4])
    return [start + random.Random(number).randbytes(150) for number in range(6)]


@pytest.fixture(scope="module")
def seeds(module_profiler):
    commands = b"start path=a count=2 lease=1 patience=0\nstub stubs=fragment,viewport context=0"
    texts = "geometry,fragment none swap-image 12-18446744073709551615 16.7ms 2.5e3us 4194304"
    by_target = {
        "capture": [b"\0" + seed for seed in capture_seeds(module_profiler)],
        "profile": [b"\0" + seed for seed in profile_seeds()],
        "options": [b"\0" + text for text in texts.encode().split()],
        "tags": tag_seeds(),
        "control": [
            b"\2" + commands,
            b"\0watch\nstop\nwait patience=1",
            b"\1\7\0\0\0\1\0\0\0status\0",
        ],
    }
    for target, inputs in by_target.items():
        folder = module_profiler.folder / target
        folder.mkdir()
        for number, data in enumerate(inputs):
            (folder / f"seed-{number}").write_bytes(data)
        for path in FOUND.glob(f"{target}-*"):
            shutil.copy(path, folder)
    return module_profiler.folder


def installed(program, folder):
    """A copy beside the files that a page is made of."""
    (folder / "bin").mkdir()
    (folder / "lib").symlink_to(BUILD / "lib")
    renderer = next(program.parents[2].glob("subprojects/virglrenderer-*/src"))
    return shutil.copy(program, folder / "bin"), {"LD_LIBRARY_PATH": str(renderer)}


@pytest.mark.parametrize("target", TARGETS)
def test_cut_anywhere_or_any_byte_changed(seeds, target, tmp_path):
    program, env = installed(BUILT_TESTS / "fuzz" / f"fuzz-{target}", tmp_path)
    files = sorted((seeds / target).iterdir())
    process = execute([program, 1, TARGETS[target], *files], env=env, cwd=tmp_path)
    assert process.returncode == 0, f"{tmp_path}/last-input: {process.stderr[-3000:]}"
    assert process.stdout == f"{len(files) * (TARGETS[target] + 1)} inputs\n"


@pytest.fixture(scope="module")
def fuzzers():
    if not (FUZZ_BUILD / "build.ninja").exists():
        FUZZ_BUILD.mkdir(exist_ok=True)
        (FUZZ_BUILD / "machine.ini").write_text(MACHINE)
        machine = ["--native-file", FUZZ_BUILD / "machine.ini"]
        meson(ROOT, "setup", "--wrap-mode=nodownload", "-Dmesa_version=none", *machine, FUZZ_BUILD)
    meson(ROOT, "ninja", "-C", FUZZ_BUILD, *(f"tests/fuzz/fuzz-{target}" for target in TARGETS))
    return FUZZ_BUILD / "tests/fuzz"


@pytest.mark.slow
@pytest.mark.parametrize("target", TARGETS)
def test_libfuzzer_finds_nothing(seeds, fuzzers, target, tmp_path):
    program, env = installed(fuzzers / f"fuzz-{target}", tmp_path)
    corpus = FUZZ_BUILD / "corpus" / target
    corpus.mkdir(parents=True, exist_ok=True)
    # The host's GL driver leaks as it starts. The soak test is what looks for the host's leaks.
    env["ASAN_OPTIONS"] = f"detect_leaks={int(target not in ('tags', 'control'))}"
    env["G_SLICE"] = "always-malloc"
    limits = [f"-max_total_time={SECONDS}", "-timeout=20", "-malloc_limit_mb=1024"]
    process = execute(
        [program, *limits, "-close_fd_mask=3", f"-artifact_prefix={FUZZ_BUILD}/{target}-"]
        + [corpus, seeds / target],
        env=env,
        cwd=tmp_path,
    )
    assert process.returncode == 0, process.stderr[-5000:]
    assert int(re.search(r"Done (\d+) runs", process.stderr)[1]) > 300
