# SPDX-License-Identifier: MIT
"""What `inspect` extracts is what tests/scenes/supplied.c supplied."""

import csv
import json

import pytest
from PIL import Image
from pytest import approx

from harness import OFFSCREEN, chunks
from images import draw

EVERYTHING = "swap-image,draw-image,textures,uniforms,vertices,shaders"
RED, BLUE = (255, 0, 0), (0, 0, 255)
DRIVERS = pytest.mark.parametrize("transport", ["vtest", "none"])


def inspect(profiler, capture, *options):
    process = profiler.command("inspect", capture.path, "--format", "json", *options)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)["rows"]


def extract(profiler, scene, contents, *options, arguments=(), frame=1, env=None):
    capture = profiler.scene(
        f"supplied-{scene}",
        *("--size", 16, "--frames", 2, *arguments),
        options=["--contents", contents, *options],
        env=env,
    )
    rows = inspect(profiler, capture, "--frame", frame, "--extract", profiler.folder / "out")
    return capture, rows


def table(path):
    with open(path, newline="") as file:
        return list(csv.reader(file))


def numbers(path):
    return [[float(cell) for cell in row] for row in table(path)[1:]]


def halves(path):
    """The colours of the upper half, and of the lower."""
    pixels = list(Image.open(path).convert("RGB").getdata())
    return set(pixels[: len(pixels) // 2]), set(pixels[len(pixels) // 2 :])


@DRIVERS
def test_images(profiler, transport):
    options = ["--transport", transport]
    env = {"GALLIUM_HUD": ".x0.y0fps"}
    capture, rows = extract(profiler, "images", "swap-image,draw-image", *options, env=env)
    first, second, resolved, swap = rows
    assert halves(first["file"]) == ({RED}, {RED})
    assert halves(second["file"]) == halves(swap["file"]) == ({BLUE}, {RED})
    assert (swap["kind"], Image.open(swap["file"]).size) == ("swap-image", (16, 16))

    assert halves(resolved["file"]) == ({BLUE}, {(0, 0, 0)})
    assert numbers(resolved["file"].replace(".png", ".csv"))[3] == [3, 0, 0, 0, 2, 1]
    draws = capture.rows("draw", "--frames", 1)
    assert [row["call"] for row in rows[:3]] == [row["call"] for row in draws]


def test_a_frame_that_no_swap_ends_has_an_image(profiler):
    rows = extract(profiler, "images", "swap-image", "--frame-on", "finish", arguments=OFFSCREEN)[1]
    assert [halves(row["file"]) for row in rows] == [({BLUE}, {RED})]


@DRIVERS
def test_textures(profiler, transport):
    capture, rows = extract(profiler, "textures", "textures", "--transport", transport, frame=0)
    files = {row["name"]: row["file"] for row in rows}
    for name, size in [("../plain", 24), ("srgb", 24), ("face", 16), ("from a buffer", 24)]:
        assert Image.open(files[name]).tobytes() == bytes(range(size))
    assert rows[0]["detail"] == "texture 1, level 1, 3x2 byte at 1,2,0"
    assert files["face"].endswith("layer-2.png")

    second_layer = files["volume"].replace("layer-0", "layer-1")
    assert Image.open(second_layer).tobytes() == bytes(range(16, 32))
    reals = table(files["reals"].replace(".png", ".csv"))
    assert reals == [["x", "y", "r", "g", "b", "a"], ["0", "0", "-1.5", "0.1", "3", "1e+10"]]
    assert list(Image.open(files["compressed"]).getdata()) == [(255, 0, 0, 255)] * 9
    assert [row["contents"] for row in capture.rows("frame")] == ["textures", None]


@DRIVERS
def test_uniforms(profiler, transport):
    capture, rows = extract(profiler, "uniforms", "uniforms,shaders", "--transport", transport)
    assert {row["name"]: (row["detail"], row["value"]) for row in rows if row["value"]} == {
        "matrix": ("mat2x3", "1 2 3 4 5 6"),
        "weights": ("float[3]", "0.1 -2 1e-20"),
        "light.place": ("ivec2", "-3 4"),
        "light.on": ("bool", "1"),
        "frame": ("uint", "1"),
        "image": ("sampler2D", "5"),
        "tint": ("vec3", "7 8 9"),
        "turn": ("mat2", "1 3 2 4"),
        "Pair[0].depth": ("float", "7"),
        "Pair[1].depth": ("float", "8"),
    }

    lines = table(rows[0]["file"])
    assert [line[5] for line in lines if line[1] == "weights"] == ["0.1", "-2", "1e-20"]
    assert ["attribute", "position", "vec2", "0", "", ""] in lines
    assert "uniform Block { vec3 tint;" in open(rows[-1]["file"]).read()

    shown = profiler.command("inspect", capture.path, "--call", rows[0]["call"]).stdout
    assert "1 2 3 4 5 6" in shown and "2  uniform mat2x3 matrix;" in shown


def positions(first, last):
    return [[i, i, -i / 2] for i in range(first, last + 1)]


@DRIVERS
def test_vertices(profiler, transport):
    rows = extract(profiler, "vertices", "vertices", "--transport", transport)[1]
    draws = {}
    for row in rows:
        draws.setdefault(row["call"], {})[row["name"] or row["kind"]] = numbers(row["file"])
    client, buffers, quad, other_quad, indirect, immediate = draws.values()

    for found in (client, buffers):
        assert [index for _, index in found["indices"]] == [5, 3, 65535, 4, 7]
    assert (client["position"], client["shift"]) == (positions(3, 7), [[0, 9]])
    assert client["shade"] == [approx([i, *[i / 255] * 3, 1]) for i in range(3, 8)]
    assert (buffers["position"], buffers["shift"]) == (positions(4, 8), [[0, -10], [1, 20]])
    assert (quad["position"], other_quad["position"]) == (positions(1, 4), positions(6, 9))
    assert indirect["position"] == positions(2, 4)
    assert [row[1:] for row in immediate["gl_Vertex"]] == [[0.25, 0.5], [-0.25, 1]]


def test_identical_data_is_stored_once(profiler):
    def stored(frames):
        parts = profiler.folder / f"parts-{frames}"
        options = ["--contents", EVERYTHING, "--keep-parts", parts]
        capture = profiler.scene("supplied-images", "--frames", frames, options=options)
        assert len(inspect(profiler, capture, "--frame", frames - 1)) > 10
        data = next(parts.glob("guest-*")).read_bytes()
        return sum(size for _, lane, size in chunks(data) if lane == 5)

    assert stored(2) == stored(12) > 0


def test_slowed_frames_are_marked_and_left_out(profiler):
    capture = profiler.scene("plain", options=["--contents", "draw-image"])
    summary = capture.summary()
    assert (summary["frames"], summary["frames_slowed"], summary["frames_timed"]) == (20, 20, 0)
    assert summary["draws_joined"] == 20 and summary["frame_stats"]["mean_ns"] is None
    assert "Capturing contents slowed the frames" in capture.words()
    assert {row["readbacks"] for row in capture.rows("frame")} == {0}


@pytest.mark.parametrize("scene", ["all-textures", "targets", "draw-kinds", "pixel-cells", "lit"])
@pytest.mark.slow
def test_the_programs_image_is_unchanged(profiler, scene):
    assert draw(profiler, scene, ["--contents", EVERYTHING])[1] == draw(profiler, scene)[1]


def test_what_is_not_there(profiler):
    process = profiler.command("inspect", profiler.scene("plain").path)
    assert process.returncode == 1 and "holds no contents" in process.stderr

    capture = profiler.scene("plain", options=["--contents", "swap-image"])
    process = profiler.command("inspect", capture.path, "--frame", 99)
    assert process.returncode == 1 and "has no contents there" in process.stderr
    process = profiler.command("inspect", capture.path, "--extract", capture.path)
    assert process.returncode == 1 and "cannot make the folder" in process.stderr

    data = bytearray(capture.path.read_bytes())
    data[next(offset for offset, lane, _ in chunks(data) if lane == 5) + 50] ^= 1
    capture.path.write_bytes(data)
    rows = inspect(profiler, capture, "--extract", "out")
    assert all("its data is missing" in row["note"] and not row["file"] for row in rows)
    assert capture.summary()["draws_joined"] == 20


def test_an_index_outside_its_declared_range_is_not_followed(profiler):
    rows = extract(profiler, "stray-index", "vertices")[1]
    assert [len(numbers(row["file"])) for row in rows if row["name"] == "position"] == [3]
