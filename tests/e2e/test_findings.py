# SPDX-License-Identifier: MIT
"""Each rule fires on its scene and not on the mended twin, and says where and what to do."""

import csv
import io
import json
import re
import sqlite3

import pytest
from pytest import approx

from harness import ROOT, SCENE, Capture, execute, guest_environment, vtest_server
from slow_paths import RULES, by_id, run_scene, scene_of

# The function that takes the path, and words of the evidence. The host's own have no site.
SEEN = {
    "map-busy-buffer": ("write_batches", "80 writes a frame", '"ring" (4.00 MiB)'),
    "map-reads-back": ("write_batches", "80 maps a frame", "for a copy"),
    "buffer-readback": ("buffer_readback", "200 reads (50.0 KiB)"),
    "pixel-readback": ("pixel_readback", "100 reads", "framebuffer 1 (256x256)"),
    "upload-from-pbo": ("upload_from_pbo", "4 uploads"),
    "format-conversion": ("format_conversion", '"sky"', "GL_BGR with GL_INT", "r8g8b8a8_unorm"),
    "resource-churn": ("resource_churn", "100 new resources a frame", "(128x128)"),
    "small-uploads": ("small_uploads", "2,000 uploads (125 KiB)"),
    "unchanged-upload": ("unchanged_upload", "8 uploads (32.0 MiB)", '"sky"'),
    "finish": ("finish", "60 waits", "glFinish"),
    "frequent-flush": ("frequent_flush", "89 flushes", "glFlush"),
    "query-wait": ("query_wait", "60 reads"),
    "client-arrays": ("client_arrays", "40 copies"),
    "primitive-conversion": ("primitive_conversion", "200 conversions", "GL_QUADS"),
    "small-draws": ("small_draws", "small draws a frame", "program 1"),
    "large-uniform-block": ("large_uniform_block", "1,000 blocks"),
    "program-switches": ("program_switches", "984 switches"),
    "target-switches": ("target_switches", "198 returns", "framebuffer"),
    "software-fallback": ("software_fallback", "glBitmap"),
    "overdraw": (None, "12.0 times"),
    "compressed-fallback": ("compressed_fallback", "lacks etc2_rgb8"),
    "mipmaps-each-frame": ("mipmaps_each_frame", "2 calls", '"sky"'),
    "late-compile": ("late_compile", "2 programs"),
    "recompile": (None, "what changed is the alpha test"),
    "context-switches": ("context_switches", "20 switches"),
    "slow-blit": (None, "60 blits", "depth"),
    "host-swizzle": (None, "It takes the host"),
    "cpu-hotspot": (None, "glGetUniformLocation"),
}


def findings_of(capture, *options):
    return by_id(capture.summary(*options)["findings"])


def check_rule(profiler, rule):
    function, *words = SEEN[rule]
    finding = findings_of(run_scene(profiler, rule))[rule]

    assert [word for word in words if word not in finding["evidence"]] == [], finding["evidence"]
    assert function is None or f"{function} (slow_" in finding["backtrace"]
    assert finding["fix"] and finding["gain_ns"] > 0
    assert finding["gain_kind"] in ("ceiling", "modelled")
    assert rule not in findings_of(run_scene(profiler, rule, mended=True))


# These two are found only where they limit the frame.
@pytest.mark.parametrize("rule", sorted(set(RULES) - {"cpu-hotspot", "overdraw"}))
def test_a_rule_fires_on_the_fault_and_not_on_its_twin(profiler, rule):
    check_rule(profiler, rule)


@pytest.mark.timed
@pytest.mark.parametrize("rule", ["cpu-hotspot", "overdraw"])
def test_a_rule_of_the_limit(profiler, rule):
    check_rule(profiler, rule)


@pytest.mark.parametrize(
    "rule, scene, text",
    [
        ("mipmaps-each-frame", "fresh-mipmaps", "uploaded"),
        ("mipmaps-each-frame", "fresh-mipmaps", "drawn"),
        ("mipmaps-each-frame", "fresh-mipmaps", "blitted"),
        ("mipmaps-each-frame", "fresh-mipmaps", "based"),
        ("unchanged-upload", "fresh-mipmaps", "uploaded"),
        ("unchanged-upload", "fresh-mipmaps", "reset"),
        ("target-switches", "slow-target-switches", "blur"),
        ("program-switches", "slow-program-switches", "blended"),
    ],
)
def test_work_that_is_needed_is_no_finding(profiler, rule, scene, text):
    assert rule not in findings_of(profiler.scene(scene, "--text", text))


def test_a_capture_of_frames_alone_has_the_waits(profiler):
    capture = profiler.scene(*scene_of("map-reads-back"), options=["--record", "frames"])
    assert findings_of(capture)["map-reads-back"]["gain_kind"] == "ceiling"


def test_a_read_into_a_pack_buffer_is_told_to_do_without(profiler):
    capture = profiler.scene("slow-pixel-readback", "--text", "packed")
    finding = findings_of(capture)["pixel-readback"]
    assert "pack buffer" in finding["evidence"]
    assert finding["fix"].startswith("Read straight into the program's memory")


@pytest.mark.timed
@pytest.mark.parametrize("rule", ["format-conversion", "small-draws", "map-reads-back"])
def test_the_first_finding_is_the_fault_and_its_gain_is_real(profiler, rule):
    fault, twin = (profiler.scene(*scene_of(rule, mended, 40)) for mended in (False, True))
    summary = fault.summary()
    first = summary["findings"][0]

    assert (first["id"], first["gain_kind"], first["who"]) == (rule, "modelled", "author")
    # The twin's run is so short that a few waits for a CPU would double its mean.
    mended_ns = twin.summary()["frame_stats"]["median_ns"]
    assert first["gain_ns"] == approx(fault.scene["frame_ns"] - mended_ns, rel=0.4)
    assert summary["advice"] == f"{first['evidence']} {first['fix']}"


def measure(profiler, rule, *options):
    return by_id(profiler.experiment("diagnose", f"slow-{rule}", *options)["findings"])[rule]


@pytest.mark.timed
@pytest.mark.parametrize(
    "rule",
    ["map-reads-back"]
    + [
        pytest.param(rule, marks=pytest.mark.slow)
        for rule in ["mipmaps-each-frame", "frequent-flush", "finish", "unchanged-upload"]
        + ["resource-churn"]
    ],
)
def test_diagnose_applies_the_fix(profiler, rule):
    finding = measure(profiler, rule)
    assert (finding["gain_kind"], finding["image"]) == ("measured", "same")
    assert 0 < finding["low_ns"] <= finding["gain_ns"] <= finding["high_ns"]
    assert "slow_transfers.c" in finding["site"]


@pytest.fixture(scope="module")
def flushing(module_profiler):
    return module_profiler.scene(*scene_of("frequent-flush"))


def test_the_report_leads_with_findings(flushing):
    lines = flushing.report().splitlines()
    first = lines.index("") + 1
    assert lines[first].startswith("1. ") and not any(line.startswith("4. ") for line in lines)
    assert "[frequent-flush] Seen 89 flushes a frame" in flushing.words()
    assert "[software-host] Seen Its GL is llvmpipe" in flushing.words("--by", "finding")


def test_the_table_has_the_summarys_rows(flushing):
    rows = flushing.rows("finding")
    # A table has six digits of a count that is not whole.
    assert rows == [pytest.approx(row, rel=1e-5) for row in flushing.summary()["findings"]]
    assert rows == sorted(rows, key=lambda row: -(row["gain_ns"] or 0))

    header = next(csv.reader(io.StringIO(flushing.report("--by", "finding", "--format", "csv"))))
    assert header[:10] == "id title who gain_ns gain_kind low_ns high_ns evidence site fix".split()
    stored = sqlite3.connect(flushing.export("sqlite")).execute("select id from findings")
    assert {row["id"] for row in rows} <= {id for id, in stored}


def test_ignore_and_fail_on(profiler, flushing):
    def status(*options):
        return profiler.command("report", flushing.path, *options).returncode

    every = ",".join(findings_of(flushing))
    assert status("--fail-on", "finish, frequent-flush") == status("--fail-on", "any") == 3
    assert status("--fail-on", "frequent-flush", "--by", "frame") == 3
    assert status("--fail-on", "finish") == status("--fail-on", "any", "--ignore", every) == 0
    assert "[frequent-flush]" not in flushing.report("--ignore", "frequent-flush")

    refused = profiler.command("report", flushing.path, "--fail-on", "flush")
    assert refused.returncode == 2 and "--fail-on: no finding is called 'flush'" in refused.stderr
    assert status("--fail-on", "any", "--frames", "0-0") == 1


def test_diff_says_what_came_and_went(profiler, flushing):
    other = profiler.scene(*scene_of("finish"))
    process = profiler.command("diff", flushing.path, other.path, "--format", "json")
    result = json.loads(process.stdout)
    assert "finish" in result["findings_came"] and "software-host" not in result["findings_came"]
    assert "finish" in profiler.command("diff", other.path, flushing.path).stdout.split("Went")[1]


def test_explain_has_a_page_for_each_rule_and_the_manual_a_row(profiler):
    rows = json.loads(profiler.command("explain", "--format", "json").stdout)["rows"]
    manual = (ROOT / "docs" / "findings.md").read_text()

    assert set(RULES) == {row["id"] for row in rows if row["before"]}
    listed = re.findall(r"^\| `([\w-]+)` \| (.+) \|$", manual.split("## Gains")[0], re.MULTILINE)
    assert listed == [(row["id"], row["title"]) for row in rows]
    assert all(row["why"] and row["fix"] for row in rows)
    page = profiler.command("explain", "map-reads-back").stdout
    assert page.index("Before") < page.index("After") < page.rindex("GL_MAP_INVALIDATE_RANGE_BIT")
    assert profiler.command("explain", "limit").returncode == 2


def test_the_set_up_is_found_by_run_and_by_doctor(profiler):
    env = {"VIRGL_DEBUG": "xfer"}
    finding = findings_of(profiler.scene("plain", env=env))["debug-flags"]
    assert (finding["who"], finding["gain_ns"]) == ("admin", None)
    assert finding["evidence"] == "VIRGL_DEBUG has xfer."

    rows = json.loads(profiler.command("doctor", "--format", "json", env=env).stdout)["rows"]
    slow = {row["check"]: row["fix"] for row in rows if row["status"] == "slow"}
    assert {"software-host", "present-copy", "debug-flags"} <= set(slow)
    assert "rendernode=" in slow["software-host"]


@pytest.mark.parametrize(
    "rule",
    "small-draws program-switches target-switches frequent-flush small-uploads "
    "large-uniform-block late-compile recompile slow-blit".split()
    # Other load hides these.
    + [pytest.param(id, marks=pytest.mark.timed) for id in ("pixel-readback", "resource-churn")],
)
def test_the_host_alone_advises_a_guest_with_no_wrapper(tmp_path, rule):
    with vtest_server({"VIRGLPROF_HOST": "1", "VIRGLPROF_HOST_OUTPUT": str(tmp_path)}) as socket:
        command = [SCENE, *scene_of(rule), "--text", "large"]
        process = execute(command, env=guest_environment(socket, "virpipe"))
    assert process.returncode == 0, process.stderr

    summary = Capture(max(tmp_path.glob("*.vprof"), key=lambda path: path.stat().st_size)).summary()
    assert summary["sides"] == "host"
    assert by_id(summary["findings"])[rule]["gain_kind"] == "ceiling"


def test_resources(profiler):
    capture = profiler.scene(*scene_of("resource-churn", frames=5))
    table = capture.summary("--by", "resource")
    sky = table["rows"][0]
    assert sky["name"] == 'texture 1 "sky" (1024x1024)'
    assert (sky["format"], sky["levels"], sky["maker"]) == ("r8g8b8a8_unorm", 11, "the program")
    assert (sky["uploads"], sky["upload_bytes"], sky["bytes"]) == (1, 4 << 20, (4**12 - 4) // 3)
    assert "texture" in sky["binding"] and "slow_transfers.c" in sky["where"]

    churned = [row for row in table["rows"] if row["size"] == "128x128"]
    assert len(churned) == 500
    assert {row["frames"] for row in churned if row["made_frame"] < 4} == {2}
    held = sky["bytes"] + 100 * 4 * 128 * 128
    assert held < table["live_bytes"] <= table["peak_bytes"] < held + (4 << 20)


def test_mesas_own_buffers_say_what_they_are_for(profiler):
    top = profiler.scene(*scene_of("client-arrays", frames=3)).rows("resource", "--frames", "1-")[0]
    assert (top["kind"], top["maker"]) == ("buffer", "Mesa, for client arrays or glBegin")


def test_commands(profiler):
    capture = profiler.scene(*scene_of("pixel-readback", frames=6))
    rows = {row["command"]: row for row in capture.rows("command", "--frames", "1-4")}
    frames = capture.rows("frame", "--frames", "1-4")

    assert (rows["DRAW_VBO"]["count"], rows["DRAW_VBO"]["bytes"]) == (4, 4 * 52)
    assert rows["submit"]["bytes"] == sum(frame["command_bytes"] for frame in frames)
    assert rows["wait for a resource"]["count"] >= 400
    assert sum(row["data_bytes"] or 0 for row in rows.values()) >= 400 * 4


def test_each_state_command_has_a_time(profiler):
    rows = profiler.scene(*scene_of("small-draws", frames=3)).rows("command")
    constants = next(row for row in rows if row["command"] == "SET_CONSTANT_BUFFER")
    assert constants["count"] == approx(18000, abs=10) and constants["host_ns"] > 18000
