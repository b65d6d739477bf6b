# SPDX-License-Identifier: MIT
"""`virglprof host` around QEMU, and either side of a VM left as Debian ships it."""

import json
import os
import signal

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, SCENE, VIRGLPROF, Capture, Profiler, wait_until
from vm import STOCK_MESA, assert_aligned, booted

pytestmark = pytest.mark.headless

IMAGE = ["image", "--frames", 3, *OFFSCREEN]
HOST = [VIRGLPROF, "host", "--control", "-o", "captures", "--"]
# What libvirt forbids, but for spawn, without which QEMU's own SDL window does not open.
SANDBOX = "on,obsolete=deny,elevateprivileges=deny,resourcecontrol=deny"


def listed(host, name):
    rows = json.loads(host.command("list", "--format", "json").stdout)["rows"]
    vmm = int((host.folder / "host.log").read_text().split()[2])
    return [row for row in rows if (row["pid"], row["name"]) == (vmm, name)]


def start_endless(guest, host):
    """Returns the row of an unmodified program that is drawing."""
    guest.start(*STOCK_MESA, SCENE, "fragment", "--amount", 300, "--frames", 10**9)
    wait_until(lambda: any(row["frames"] > 5 for row in listed(host, "scene")), 120, 0.2)
    return listed(host, "scene")[-1]


def ctl(host, row, *arguments):
    process = host.command(
        "ctl", row["pid"], *arguments, "--context", row["context"], "--timeout", 30
    )
    assert process.returncode == 0, process.stderr


@pytest.fixture(scope="module")
def expected_image(module_profiler):
    return module_profiler.scene(*IMAGE, options=["--bare"]).scene


@pytest.fixture(scope="module")
def lifetime(tmp_path_factory):
    """What came of one VM, which is switched off while a program still draws."""
    host = Profiler(tmp_path_factory.mktemp("vm"))
    seen = {"host": host}
    with booted(
        host.folder, vmm=HOST, options=["--vm-arg=-sandbox", f"--vm-arg={SANDBOX}"]
    ) as guest:
        guest.execute(*STOCK_MESA, "kmscube", "-c", 39)
        seen["image"] = json.loads(guest.execute(*STOCK_MESA, SCENE, *IMAGE).stdout)
        for scene, frames in [("passes", 21), ("compile", 5), ("small-uploads", 12)]:
            guest.execute(*STOCK_MESA, SCENE, scene, "--frames", frames)
        seen["wrapped"] = guest.scene("ratio", "--amount", 1, "--frames", 9)

        row = seen["row"] = start_endless(guest, host)
        seen["top"] = host.command(
            "top", row["pid"], "--context", row["context"], "--format", "json"
        )
        ctl(host, row, "start", "-o", "real.vprof", "--count", 8)
        ctl(host, row, "stub", "fragment")
        ctl(host, row, "start", "-o", "stubbed.vprof", "--count", 8)
        seen["others"] = listed(host, "Xorg")
    seen["capture"] = Capture(host.folder / "captures")
    return seen


def summary_of(lifetime, name, frames):
    capture = lifetime["capture"]
    rows = capture.rows("context")
    (row,) = [row for row in rows if (row["command"], row["frames"]) == (name, frames)]
    return capture.summary("--context", row["context"])


def test_it_checks_the_library_and_names_the_programs(lifetime):
    said = (lifetime["host"].folder / "host.log").read_text()
    assert "has loaded the instrumented virglrenderer" in said and "kmscube, 40 frames" in said


def test_the_capture_is_whole_after_a_power_off(lifetime):
    summary = lifetime["capture"].summary("--context", lifetime["row"]["context"])
    assert summary["frames"] > 20 and not summary["truncated"] and not summary["records_dropped"]


def test_stock_mesa_renders_correctly(lifetime, expected_image):
    assert lifetime["image"]["hash"] == expected_image["hash"] and expected_image["edges"] > 1000


def test_the_frames_of_a_kms_program_are_guessed(lifetime):
    summary = summary_of(lifetime, "kmscube", 40)
    assert summary["frames_guessed"] and "frames are guessed" in " ".join(summary["notes"])
    assert summary["per_frame"]["draws"] == 6 and summary["gpu_ns"] > 0
    assert summary["passes"][0]["target"] == "window (1024x768)"
    assert summary["limit"] and summary["between"]["fence_ns"] is None


def test_the_host_alone_has_passes_shaders_and_fences(lifetime):
    summary = summary_of(lifetime, "scene", 21)
    targets = [row["target"].split()[0] for row in summary["passes"]]
    assert sorted(targets[:2]) == ["framebuffer", "window"]
    assert sum(row["draws"] for row in summary["programs"]) == 2 * summary["frames_timed"]
    assert summary["between"]["fence_poll_ns"] > 0


def test_the_host_alone_has_compiles_and_transfers(lifetime):
    compiling = summary_of(lifetime, "scene", 5)
    assert compiling["per_frame"]["links"] >= 1 and compiling["host_budget"]["compile_ns"] > MS
    assert summary_of(lifetime, "scene", 12)["per_frame"]["upload_bytes"] == 200 * 64


def test_merge_picks_one_program_out_of_the_folder(lifetime):
    host, wrapped = lifetime["host"], lifetime["wrapped"]
    process = host.command("merge", wrapped.path, "captures", "-o", "merged.vprof")
    assert process.returncode == 0, process.stderr
    summary = assert_aligned(Capture(host.folder / "merged.vprof"))
    assert summary["frames"] == 9 and summary["contexts"] == wrapped.summary()["contexts"]


@pytest.mark.slow
def test_experiments_choose_the_program_and_not_its_display_server(tmp_path):
    host = Profiler(tmp_path)
    with booted(tmp_path, vmm=HOST) as guest:
        pid = start_endless(guest, host)["pid"]
        diagnosis, shaders = (
            json.loads(host.command(command, "--pid", pid, "--format", "json").stdout)
            for command in ("diagnose", "shaders")
        )
    assert (diagnosis["source"]["name"], diagnosis["verdict"]) == ("scene", "fragment")
    assert shaders["rows"][0]["shader"].endswith(".fs")


def test_control_reaches_an_unmodified_program(lifetime):
    captures = [Capture(lifetime["host"].folder / f"{name}.vprof") for name in ("real", "stubbed")]
    real, stubbed = (capture.summary() for capture in captures)
    real_ns, stubbed_ns = (capture.least("gpu_ns") for capture in captures)
    assert (real["frames"], stubbed["frames"], len(real["contexts"])) == (8, 8, 1)
    assert stubbed_ns < real_ns / 4
    assert "Stubbed by the host: fragment." in stubbed["notes"]
    assert [row["stubs"] for row in lifetime["others"]] == [None]

    top = json.loads(lifetime["top"].stdout)
    # A GPU time counts in the frame that it comes in, so a short reading can have one too many.
    assert real_ns / 2 < top["gpu_ns"] < 2 * top["frame_ns"] and top["rows"][0]["draws"] > 0.9


@pytest.mark.slow
def test_our_guest_on_a_stock_host_under_wayland(tmp_path, expected_image):
    with booted(tmp_path, "wayland", vmm=["env"]) as guest:
        image = guest.scene(*IMAGE)
        stall = guest.scene("stall", "--frames", 6, *OFFSCREEN, options=["--frame-on", "finish"])
        glmark2 = guest.run("--", "glmark2-es2-wayland", "-b", "build:nframes=20")

    assert image.scene["hash"] == expected_image["hash"]
    summary = stall.summary()
    assert (summary["sides"], summary["limit"]) == ("guest", "gpu")
    assert {"no-blob", "software-host"} <= {finding["id"] for finding in summary["findings"]}
    assert summary["stalls"][0]["name"] == "glMapBuffer" and summary["kernel"]["wait_ns"] > MS
    assert summary["between"]["queue_ns"] is None and summary["between"]["fence_ns"] > 0
    assert glmark2.summary()["frames"] == approx(20, abs=1)


@pytest.mark.slow
def test_the_capture_is_readable_after_a_kill(tmp_path):
    host = Profiler(tmp_path)
    with booted(tmp_path, vmm=HOST) as guest:
        row = start_endless(guest, host)
        wait_until(lambda: listed(host, "scene")[-1]["frames"] > 100, 120, 0.2)
        os.kill(row["pid"], signal.SIGKILL)
    summary = Capture(tmp_path / "captures").summary("--context", row["context"])
    assert summary["truncated"] and summary["frames"] > 50
