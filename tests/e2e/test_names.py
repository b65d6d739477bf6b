# SPDX-License-Identifier: MIT
"""Calls carry the names that the program knows them by."""

import csv
import io
import re
import shutil

import pytest
from pytest import approx

from harness import ROOT, SCENE, Capture, wait_until

HOSTILE = '=SUM(1,"2")\x1b[31m\n<b>é%s'


@pytest.fixture(scope="module")
def labelled(module_profiler):
    return module_profiler.scene("labels", "--frames", 5, "--text", HOSTILE)


def test_draws_have_their_program_group_and_target(labelled):
    flat, heavy = labelled.scene["flat_program"], labelled.scene["heavy_program"]
    assert [
        (row["program"], row["program_label"], row["group"], row["target"])
        for row in labelled.rows("draw", "--frames", "3")
    ] == [
        (flat, None, "world/shadows", 'framebuffer 1 "shadow map" (256x256)'),
        (flat, None, "world/shadows", 'framebuffer 1 "shadow map" (256x256)'),
        (flat, None, "world", "window (256x256)"),
        (heavy, HOSTILE, HOSTILE, "window (256x256)"),
    ]


def test_totals_by_group(labelled):
    assert {row["name"]: row["draws"] for row in labelled.rows("group")} == {
        None: 0,
        "world": 5,
        "world/shadows": 10,
        HOSTILE: 5,
    }


def test_an_upload_names_its_buffer(labelled):
    (upload,) = labelled.rows("call", "--frames", "3", "--match", "^buffer_subdata")
    assert (upload["gl_name"], upload["bytes"]) == ("glBufferSubData", 1024)
    assert re.fullmatch(r'buffer \d+ "particles" \(4.00 KiB\)', upload["object"])


def test_shader_creation_counts_for_its_program(labelled):
    created = {
        (row["program"], row["program_hash"])
        for row in labelled.rows("call", "--match", "create_.s_state|link_shader")
    }
    assert created == {(row["program"], row["program_hash"]) for row in labelled.rows("draw")}


@pytest.mark.parametrize("view", [[], ["--by", "group"], ["--by", "draw"], ["--by", "context"]])
def test_text_cannot_drive_the_terminal(labelled, view):
    text = labelled.report(*view)
    assert "\x1b" not in text
    assert "\\x1b[31m\\n<b>é%s" in text


def test_text_stays_text_in_csv(labelled):
    rows = list(csv.DictReader(io.StringIO(labelled.report("--by", "group", "--format", "csv"))))
    assert {row["name"] for row in rows} == {"", "world", "world/shadows", "'" + HOSTILE}


def test_a_label_that_is_not_utf8(profiler):
    capture = profiler.scene("labels", "--frames", 2, "--text", "caf\udce9")
    assert "caf\ufffd" in {row["name"] for row in capture.rows("group")}


def test_program_names_survive_a_shader_cache_hit(profiler):
    def run(*options):
        env = {"MESA_SHADER_CACHE_DIR": str(profiler.folder / "cache")}
        # The cache's key includes the host's free memory, where its GL tells that.
        steady = ["--host-env", "MESA_EXTENSION_OVERRIDE=-GL_ATI_meminfo -GL_NVX_gpu_memory_info"]
        return profiler.scene("labels", "--frames", 100, *options, options=steady, env=env)

    def from_cache(capture):
        return not capture.rows("function", "--match", "link_shader")

    # Mesa fills its cache from an idle-priority thread, which a short run may not leave time for.
    first = run()
    assert not from_cache(first)
    wait_until(lambda: from_cache(run()), seconds=120)
    second = run("--amount", 7)
    assert from_cache(second)

    def programs(capture):
        rows = {row["program"]: row["program_hash"] for row in capture.rows("program")}
        assert len(rows) == 2
        return [rows[capture.scene[name]] for name in ("flat_program", "heavy_program")]

    assert second.scene["flat_program"] == first.scene["flat_program"] + 7
    assert programs(second) == programs(first)
    assert len(set(programs(first)) - {None}) == 2


def test_new_programs_are_told_apart_even_under_one_name(profiler):
    rows = profiler.scene("compile", "--frames", 6).rows("program")
    assert sorted(row["draws"] for row in rows) == [0] + [1] * 6


def test_a_dispatch_has_its_program_and_gpu_time(profiler):
    capture = profiler.scene("compute", "--frames", 4, options=["--gpu-timing", "serial"])
    dispatches = capture.rows("call", "--match", "launch_grid")
    assert [row["program"] for row in dispatches] == [capture.scene["compute_program"]] * 4
    assert all(row["gpu_ns"] and row["host_ns"] for row in dispatches)
    assert capture.summary()["draws"] == 0


def test_state_calls_are_recorded_only_on_request(profiler):
    def functions(level):
        capture = profiler.scene("labels", "--frames", 3, options=["--record", level])
        return {row["name"]: row for row in capture.rows("function")}

    everything, calls = functions("all"), functions("calls")
    assert everything["bind_fs_state"]["calls"] >= 6
    assert everything["bind_fs_state"]["host_ns"] > 0
    assert "bind_fs_state" not in calls and "set_framebuffer_state" not in calls
    assert everything["draw_vbo"]["draws"] == calls["draw_vbo"]["draws"] == 12


@pytest.mark.timed
def test_a_stall_names_its_call_resource_and_line(profiler):
    capture = profiler.scene("stall", "--frames", 8, "--platform", "egl")
    source = (ROOT / "tests/scenes/features.c").read_text().splitlines()
    line = 1 + next(i for i, text in enumerate(source) if "glMapBufferRange" in text)

    stall = capture.rows("stall", "--frames", "1-")[0]
    assert (stall["name"], stall["function"], stall["why"]) == ("glMapBuffer", "buffer_map", "gpu")
    assert '"corners"' in stall["object"]
    assert stall["where"] == f"touch_busy_buffer (features.c:{line})"
    assert re.search(r" < stall \(features.c:\d+\) < .*main ", stall["backtrace"])
    assert stall["gpu_busy_ns"] > stall["wait_ns"] / 2

    assert capture.summary()["stalls"][0]["wait_ns"] / 7 == approx(
        capture.scene["planted_ns"], rel=0.2
    )
    assert f"at touch_busy_buffer (features.c:{line})" in capture.words()
    assert [row["reason"] for row in capture.rows("submit", "--frames", "3")] == ["upload", "swap"]


def test_stalls_from_two_places_keep_their_own_backtraces(profiler):
    rows = profiler.scene("two-stalls", "--frames", 9).rows("stall", "--frames", "1-")
    seen = {(row["frame"] % 2, row["backtrace"]) for row in rows if row["name"] == "glMapBuffer"}
    assert len(seen) == len({backtrace for _, backtrace in seen}) == 2


def test_many_small_readbacks_rank_first_with_count_bytes_and_place(profiler):
    stall, *others = profiler.scene("readback", "--frames", 6).summary()["stalls"]
    assert (stall["name"], stall["why"]) == ("glReadPixels", "readback")
    # A read that waits mostly for the GPU is in a row of that cause.
    reads = [stall, *(row for row in others if row["name"] == "glReadPixels")]
    assert sum(row["bytes"] for row in reads) == 500 * 64
    assert sum(row["calls"] for row in reads) >= 500
    assert stall["backtrace"].startswith("readback (costs.c:")


def test_a_rebuilt_program_does_not_lend_its_names(profiler):
    copy = shutil.copy(SCENE, profiler.folder / "game")
    capture = profiler.run("--keep-parts", "parts", "--", copy, "stall", "--frames", 3)
    shutil.copy(shutil.which("glxgears"), copy)
    unnamed = Capture(profiler.folder / "parts")
    assert re.fullmatch(r"game\+0x[0-9a-f]+", unnamed.rows("stall", "--frames", "1-")[0]["where"])
    assert capture.rows("stall", "--frames", "1-")[0]["where"].startswith("touch_busy_buffer")
