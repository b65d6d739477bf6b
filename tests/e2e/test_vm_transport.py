# SPDX-License-Identifier: MIT
"""--transport qemu: one command that boots a VM around a program."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, SCENE, VIRGLPROF, Capture, fault, wait_until
from vm import IN_VM, assert_aligned, booted

pytestmark = pytest.mark.headless

FAILED = 125
BY_FINISH = ["--frame-on", "finish"]


def test_it_runs_as_if_here_and_sees_the_files_read_only(profiler):
    (profiler.folder / "kept").write_text("before\n")
    script = (
        f'cat kept -; echo after >kept; echo "$WORD" >&2; "$0" plain {" ".join(OFFSCREEN)}; exit 7'
    )
    options = [*IN_VM, *BY_FINISH, "--keep-parts", ".", "-o", "out.vprof"]
    process = profiler.command(
        "run", *options, "--", "sh", "-c", script, SCENE, input="typed\n", env={"WORD": "a 'b'"}
    )

    assert process.returncode == 7 and process.stdout.startswith("before\ntyped\n")
    assert process.stderr.startswith("a 'b'\n") and "over device" in process.stderr
    assert (profiler.folder / "kept").read_text() == "before\n"
    parts = sorted(path.name.split("-")[0] for path in profiler.folder.glob("*-*.vprof"))
    assert parts == ["guest", "host"]
    assert assert_aligned(Capture(profiler.folder / "out.vprof"))["frames"] == 20


@pytest.mark.slow
def test_diagnose(profiler):
    scene = ["fragment", "--amount", 300, *OFFSCREEN]
    result = profiler.experiment(
        "diagnose", *scene, options=[*IN_VM, *BY_FINISH, "--seconds", 10, "--html", "page.html"]
    )
    assert (result["verdict"], result["source"]["transport"]) == ("fragment", "device")
    assert result["sentence"] in (profiler.folder / "page.html").read_text()


@pytest.mark.slow
def test_shaders(profiler):
    options = [*IN_VM, *BY_FINISH, "--seconds", 8]
    result = profiler.experiment(
        "shaders", "fragment", "--amount", 300, *OFFSCREEN, options=options
    )
    assert result["rows"][0]["shader"].endswith(".fs") and result["rows"][0]["significant"]


@pytest.mark.slow
def test_a_wayland_client_is_shown_and_has_both_sides(tmp_path):
    """This one draws only when the compositor asks it to."""
    with booted(tmp_path, "wayland") as guest:
        guest.start(VIRGLPROF, "run", "--record", "off", "--", "weston-simple-egl")
        listing = [VIRGLPROF, "list", "--format", "json"]
        wait_until(lambda: json.loads(guest.execute(*listing).stdout)["rows"], 120)
        (row,) = json.loads(guest.execute(*listing).stdout)["rows"]
        guest.execute(
            VIRGLPROF,
            "ctl",
            row["pid"],
            "start",
            "--count",
            20,
            "-o",
            "shown.vprof",
            "--timeout",
            60,
        )
    assert assert_aligned(Capture(tmp_path / "shown.vprof"))["frames"] == 20


@pytest.mark.slow
def test_qemu_does_not_outlive_a_killed_command(profiler):
    command = [VIRGLPROF, "run", *IN_VM, "--", "sh", "-c", "echo up; exec kmscube"]
    env = {**os.environ, "TMPDIR": str(profiler.folder)}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as run:
        assert run.stdout.readline() == b"up\n" and run.stdout.readline()
        children = Path(f"/proc/{run.pid}/task/{run.pid}/children").read_text().split()
        names = [Path(f"/proc/{pid}/comm").read_text() for pid in children]
        run.kill()

    def has_ended(pid):
        with contextlib.suppress(OSError):
            return not Path(f"/proc/{pid}/cmdline").read_bytes()
        return True

    assert len([name for name in names if not name.startswith("virglprof-sampl")]) == 2
    wait_until(lambda: all(map(has_ended, children)))


@pytest.mark.slow
def test_a_guest_that_wakes_late_is_not_the_vmms_fault(profiler):
    """The host draws before it makes the fence, and a real-time thread has the one vCPU."""
    scene = f'"$0" plain --frames 200 {" ".join(OFFSCREEN)}'
    hog = (
        "while time.sleep(0.0005) is None:\n t = time.time()\n while time.time() < t + 0.005: pass"
    )
    script = f"chrt -f 10 /usr/bin/python3 -Sc 'import time\n{hog}' & {scene}"
    options = [*IN_VM, *BY_FINISH, "--host-env", "LP_NUM_THREADS=0"]
    summary = profiler.run(*options, "--", "sh", "-c", script, SCENE).summary("--frames", "50-")
    assert summary["between"]["fence_poll_ns"] < summary["between"]["fence_ns"] / 2
    assert "It is the VMM" not in summary["advice"]


@pytest.mark.slow
def test_a_viewer_that_waits_for_vsync(tmp_path):
    """Xvfb has no vsync, so the wait is injected: 30 times a second."""
    with booted(tmp_path, options=fault("vsync")) as guest:
        kms = guest.run("--", "kmscube", "-c", 20).summary()
        x11 = guest.scene("plain", "--frames", 120).summary()
        options = ["--seconds", 4]
        diagnosis = guest.experiment("diagnose", "plain", options=options)

    assert kms["frame_stats"]["median_ns"] == approx(33 * MS, rel=0.3)
    assert kms["limit"] in ("app", "idle", "present", "sync") and "viewer" in kms["advice"]
    assert x11["limit"] == "capped" and "by vsync" in x11["verdict"]
    assert diagnosis["verdict"] in ("present", "sync", "capped", "inconclusive")


@pytest.mark.parametrize(
    "options, message",
    [
        (["--vm-display", "x11"], "the --vm options need --transport qemu"),
        ([*IN_VM, "--vm-share", "absent"], "cannot share absent with the VM: No such file"),
        ([*IN_VM, "--vm-arg=-nonsense"], "-nonsense: invalid option"),
    ],
)
def test_what_cannot_boot_says_why(profiler, options, message):
    process = profiler.command("run", *options, "--", "true")
    assert process.returncode == FAILED and message in process.stderr


def test_without_qemu(profiler):
    process = profiler.command("run", *IN_VM, "--", "/bin/true", env={"PATH": str(profiler.folder)})
    assert process.returncode == FAILED and "needs qemu-system-x86_64" in process.stderr


@pytest.mark.slow
def test_a_program_that_is_not_there(profiler):
    process = profiler.command("run", *IN_VM, "--", "no-such-program")
    assert process.returncode == 127 and "no-such-program" in process.stderr


@pytest.mark.slow
def test_the_vms_weston_is_recorded_too(profiler):
    command = ["glmark2-es2-wayland", "--size", "200x200", "-b", "clear:nframes=60"]
    capture = profiler.run(*IN_VM, "--vm-display", "wayland", "--", *command)
    rows = {row["name"]: row for row in capture.rows("process")}
    assert rows["weston"]["host_share"] > 0 and rows["glmark2-es2-wayland"]["fps"] > 0
    assert capture.summary()["sides"] == "both" and not capture.summary()["truncated"]
