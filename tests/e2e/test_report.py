# SPDX-License-Identifier: MIT
"""`report`: keys, formats, filters, and files that are not what they should be."""

import csv
import gzip
import io
import json
import random
import struct

import pytest

from harness import MESA_VERSION, ROOT, SCENE, VIRGLPROF, Capture, chunks, execute

COSTS = ["guest_ns", "host_ns", "gpu_ns"]
CALL = ["pid", "context", "frame", "call", "gl_call", "name", "program", *COSTS]
COLUMNS = {
    "frame": ["pid", "context", "frame", "frame_ns", "draws", *COSTS],
    "call": CALL,
    "draw": CALL,
    "function": ["name", "calls", "draws", *COSTS],
    "program": ["program", "program_hash", "calls", "draws", *COSTS],
    "group": ["name", "calls", "draws", *COSTS],
    "pass": ["pid", "context", "frame", "pass", "target"],
    "submit": ["pid", "context", "frame", "submit", "reason", "bytes"],
    "stall": ["pid", "context", "frame", "call", "gl_call", "name"],
    "context": ["pid", "context", "frames", "draws"],
    "phase": ["phase", "pid", "context", "first_frame", "last_frame"],
}


@pytest.fixture(scope="module")
def capture(module_profiler):
    return module_profiler.scene(
        "labels", options=["--gpu-timing", "serial", "--keep-parts", "parts"]
    )


@pytest.mark.parametrize("key", COLUMNS)
def test_every_format_has_the_same_rows(capture, key):
    table = capture.summary("--by", key)
    assert (table["schema"], table["gpu_timing"]) == (1, "serial")
    assert list(table["rows"][0])[: len(COLUMNS[key])] == COLUMNS[key]

    as_csv = list(csv.DictReader(io.StringIO(capture.report("--by", key, "--format", "csv"))))
    assert as_csv == [
        {
            name: "" if value is None else format(value, "g" * isinstance(value, float))
            for name, value in row.items()
        }
        for row in table["rows"]
    ]
    assert len(capture.report("--by", key).splitlines()) == 1 + len(as_csv)


def test_the_summary_has_the_fixed_keys(capture):
    summary = capture.summary()
    assert {
        "schema",
        "frames",
        "frames_timed",
        "draws",
        "draws_joined",
        "records_dropped",
        "samples_invalid",
        "truncated",
        "gpu_ns",
        "gpu_timing",
        "limit",
    } <= set(summary)
    assert {
        key: list(summary[key]) for key in ["frame_stats", "guest_budget", "host_budget", "clock"]
    } == {
        "frame_stats": ["mean_ns", "median_ns", "p95_ns", "p99_ns", "max_ns", "low_1_percent_ns"],
        "guest_budget": ["app_ns", "idle_ns", "driver_ns", "wait_ns", "present_ns", "frontend_ns"],
        "host_budget": ["decode_ns", "gl_driver_ns", "compile_ns", "upload_ns", "readback_ns"],
        "clock": ["offset_ns", "drift_ppm", "error_ns"],
    }

    source = summary["source"]
    assert source["command"].endswith("scene labels")
    assert source["guest_renderer"].startswith("virgl") and "llvmpipe" in source["host_renderer"]
    versions = source["versions"]
    assert (versions["mesa"], versions["virglrenderer"]) == (MESA_VERSION, "1.1.0")
    assert (source["width"], source["height"], source["options"]["gpu_timing"]) == (
        256,
        256,
        "serial",
    )
    assert (
        execute([VIRGLPROF, "--version"]).stdout == f"virglprof {source['versions']['virglprof']}\n"
    )

    (row,) = csv.DictReader(io.StringIO(capture.report("--format", "csv")))
    assert int(row["frame_stats.median_ns"]) == summary["frame_stats"]["median_ns"]


def test_statistics_leave_out_frame_0(capture):
    times = sorted(row["frame_ns"] for row in capture.rows("frame") if row["frame"])
    stats = capture.summary()["frame_stats"]
    assert (stats["median_ns"], stats["max_ns"]) == (times[9], times[-1])
    assert stats["mean_ns"] == pytest.approx(sum(times) / 19, abs=1)


def test_the_tables_add_up(capture):
    for cost in COSTS:
        total = sum(row[cost] or 0 for row in capture.rows("call"))
        assert total > 0
        for key in ["function", "group"]:
            assert sum(row[cost] or 0 for row in capture.rows(key)) == total
    assert (
        sum(row["gpu_ns"] for row in capture.rows("pass"))
        == sum(row["gpu_ns"] for row in capture.rows("frame"))
        == sum(row["gpu_ns"] for row in capture.rows("submit", "--frames", "0-19"))
    )


def test_the_summary_fits_a_screen_and_leads_with_the_answer(capture):
    lines = capture.report().splitlines()
    assert " ".join(lines).startswith(capture.summary()["verdict"])
    # A busy machine adds hitches: a heading, three causes, a stack, a gap, and two longer lines.
    rest = lines[next(i for i, line in enumerate(lines) if line.startswith("Program")) - 3 :]
    assert len(rest) <= (48 if capture.summary()["hitches"] else 41)
    assert len(lines) - len(rest) <= 24, "three findings take no more"
    assert max(map(len, lines)) <= 88
    assert "█" in capture.report() or "▌" in capture.report()
    assert execute([VIRGLPROF, "report", capture.path], env={"LC_ALL": "C"}).stdout.isascii()


def test_the_summary_s_columns_keep_their_places(capture):
    released = (ROOT / "tests/fixtures/summary-columns.txt").read_text().split()
    assert capture.report("--format", "csv").split(",")[: len(released)] == released


def test_top_sort_frames_and_match(capture):
    draws = capture.rows("draw")
    assert capture.rows("draw", "--top", 3) == sorted(draws, key=lambda row: -row["gpu_ns"])[:3]
    assert capture.rows("draw", "--sort", "host") == sorted(draws, key=lambda row: -row["host_ns"])
    assert capture.rows("frame", "--sort", "time") == capture.rows("frame", "--sort", "frame_ns")
    assert {row["steady_gpu_ns"] for row in capture.rows("program", "--frames", "2")} == {None}
    assert capture.rows("draw", "--frames", "2-3") == draws[8:16]
    assert capture.rows("draw", "--match", "/shadows$") == [
        row for row in draws if row["group"] == "world/shadows"
    ]
    assert capture.summary("--frames", "2-5")["draws"] == 16
    assert capture.rows("draw", "--frames", "900-") == []
    assert "the capture has frames 0 to 19" in capture.report("--frames", "900-")


def test_long_tables(profiler):
    capture = profiler.scene("draws", "--frames", 3)
    times = [
        int(row["host_ns"])
        for row in csv.DictReader(io.StringIO(capture.report("--by", "draw", "--format", "csv")))
    ]
    assert len(times) == len(capture.report("--by", "draw").splitlines()) - 1 == 60000
    assert [row["host_ns"] for row in capture.rows("draw", "--top", 5)] == sorted(times)[:-6:-1]


def test_separate_files_are_joined_without_merging(capture):
    parts = list((capture.path.parent / "parts").iterdir())
    assert (
        json.loads(execute([VIRGLPROF, "report", *parts, "--format", "json"]).stdout)
        == capture.summary()
    )


@pytest.mark.parametrize(
    "options, status, message",
    [
        (["--by", "colour"], 2, "--by takes frame, call, draw"),
        (["--phase", "0", "--frames", "1-2"], 2, "--phase chooses a context and its frames"),
        (["--hitches", "--plot", "time"], 2, "--hitches goes with the summary or a table"),
        (["--format", "xml"], 2, "--format takes table, csv, json or markdown, not 'xml'"),
        (["--by", "draw", "--top", "-1"], 2, "--top takes a number from 1 up"),
        (["--by", "draw", "--sort", "size"], 2, "no column 'size'; it has pid, context"),
        (["--by", "draw", "--match", "("], 2, "--match: "),
        (["--top", "3"], 2, "choose one with --by"),
        (["--frames", "a-b"], 2, "--frames takes FIRST-LAST"),
        (["--loud"], 2, "Unknown option --loud"),
        (["--context", "9"], 1, "has no context '9'"),
    ],
)
def test_bad_options(capture, options, status, message):
    process = execute([VIRGLPROF, "report", capture.path, *options])
    assert (process.returncode, process.stdout) == (status, "")
    assert message in process.stderr


@pytest.mark.parametrize(
    "alter, message",
    [
        (lambda data: b"", "is empty"),
        (lambda data: b"1 2 3\n", "is not a virglprof capture"),
        (lambda data: data[:12], "ends inside its header"),
        (lambda data: data[:16], "holds no GL context: it ends before its first records"),
        (lambda data: data.replace(b"\r\n", b"\n"), "as by a transfer in text mode"),
        (gzip.compress, "is read only from a file, and not compressed"),
        (lambda data: data[:8] + struct.pack("<H", 2) + data[10:], "is in capture format 2."),
    ],
)
def test_bad_files(capture, tmp_path, alter, message):
    path = tmp_path / "bad.vprof"
    path.write_bytes(alter(capture.path.read_bytes()))
    process = execute([VIRGLPROF, "report", path])
    assert process.returncode == 1
    assert process.stderr.startswith(f"virglprof: {path} ") and message in process.stderr


def test_a_full_output_is_an_error(capture):
    process = execute(["sh", "-c", '"$0" report "$1" >/dev/full', VIRGLPROF, capture.path])
    assert process.returncode == 1 and "No space left on device" in process.stderr


@pytest.fixture(scope="module")
def many_chunks(module_profiler):
    """As the wrapper writes it: a few chunks for each fortieth of a second. With samples, a
    frame's `frontend_ns` would depend on the frames before it."""
    path = module_profiler.folder / "raw.vprof"
    module_profiler.run("--sample", "off", "--", "env", f"VIRGLPROF_OUTPUT={path}", SCENE, "sleep")
    return Capture(path)


def test_a_capture_cut_anywhere_opens_up_to_its_last_whole_chunk(many_chunks, tmp_path):
    data = many_chunks.path.read_bytes()
    whole = many_chunks.rows("frame")
    cut = Capture(tmp_path / "cut.vprof")
    counts = []
    for size in sorted(random.Random(1).sample(range(len(data) // 2, len(data)), 12)):
        cut.path.write_bytes(data[:size])
        frames = cut.rows("frame")
        assert cut.summary()["truncated"]
        assert [row["frame_ns"] for row in frames] == [
            row["frame_ns"] for row in whole[: len(frames)]
        ]
        counts.append(len(frames))
    assert counts == sorted(counts) and counts[-1] > 10


@pytest.mark.parametrize("lane", [1, 2, 3], ids=["guest", "host", "gpu"])
@pytest.mark.parametrize("byte", [9, 45], ids=["header", "payload"])
def test_damage_loses_only_the_damaged_chunk(many_chunks, tmp_path, lane, byte):
    data = bytearray(many_chunks.path.read_bytes())
    offsets = [offset for offset, its_lane, size in chunks(data) if its_lane == lane and size]
    data[offsets[len(offsets) // 2] + byte] ^= 0x10
    damaged = Capture(tmp_path / "damaged.vprof")
    damaged.path.write_bytes(data)

    assert damaged.summary()["truncated"] and "The file is damaged" in damaged.words()
    whole = {row["frame"]: row for row in many_chunks.rows("frame")}
    frames = damaged.rows("frame")
    assert len(frames) >= 16 and frames[-1] == whole[19]
    assert all(row["gpu_ns"] in (None, whole[row["frame"]]["gpu_ns"]) for row in frames)


def test_contents_and_thinned_frames_of_format_1_3_still_open(profiler):
    """The answers are those of the release that wrote it."""
    fixture = Capture(ROOT / "tests/fixtures/format-1.3-contents.vprof")
    expected = json.loads(fixture.path.with_suffix(".json").read_text())
    items = profiler.command("inspect", fixture.path, "--format", "json", "--extract", "out")
    for rows, wanted in [
        (fixture.rows("frame"), expected["frames"]),
        (json.loads(items.stdout)["rows"], expected["items"]),
    ]:
        assert [{key: row[key] for key in wanted[0]} for row in rows] == wanted


def as_known(found, expected):
    """Without the keys that later releases have added."""
    if not isinstance(expected, dict):
        return found
    return {key: as_known(found[key], value) for key, value in expected.items()}


@pytest.mark.parametrize("name", ["format-1.3", "format-1.4.vprof", "format-1.5.vprof"])
def test_a_capture_of_each_format_still_opens(name):
    """The first is from a VM, and has an unmodified program beside a wrapped one. The second has
    two runs: one whose start-up was taken for frames, and one that crashed. The third has CPU
    samples, of a program that is not on this machine."""
    fixture = Capture(ROOT / "tests/fixtures" / name)
    answers = fixture.path.with_name(name.removesuffix(".vprof") + ".json")
    for context, expected in json.loads(answers.read_text()).items():
        summary = fixture.summary("--context", context)
        assert as_known(summary, expected) == expected
