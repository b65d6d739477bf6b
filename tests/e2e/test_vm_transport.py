# SPDX-License-Identifier: MIT
"""--transport qemu: one command that boots a VM around a program."""

import pytest
from pytest import approx

from harness import MS, OFFSCREEN, SCENE, Capture, fault
from vm import IN_VM, assert_aligned, booted

FAILED = 125
BY_FINISH = ["--frame-on", "finish"]


def test_it_runs_as_if_here_and_sees_the_files_read_only(profiler):
    (profiler.folder / "kept").write_text("before\n")
    script = (
        f'cat kept -; echo after >kept; echo "$WORD" >&2; "$0" plain {" ".join(OFFSCREEN)}; exit 7'
    )
    options = [*IN_VM, *BY_FINISH, "--keep-parts", "parts, 1", "-o", "out.vprof"]
    process = profiler.command(
        "run", *options, "--", "sh", "-c", script, SCENE, input="typed\n", env={"WORD": "a 'b'"}
    )

    assert process.returncode == 7 and process.stdout.startswith("before\ntyped\n")
    assert process.stderr.startswith("a 'b'\n") and "over device" in process.stderr
    assert (profiler.folder / "kept").read_text() == "before\n"
    assert sorted(path.name[:4] for path in (profiler.folder / "parts, 1").iterdir()) == [
        "gues",
        "host",
    ]
    assert assert_aligned(Capture(profiler.folder / "out.vprof"))["frames"] == 20


def test_diagnose(profiler):
    scene = ["fragment", "--amount", 300, *OFFSCREEN]
    result = profiler.experiment("diagnose", *scene, options=[*IN_VM, *BY_FINISH, "--seconds", 10])
    assert (result["verdict"], result["source"]["transport"]) == ("fragment", "device")


@pytest.mark.slow
def test_shaders(profiler):
    options = [*IN_VM, *BY_FINISH, "--seconds", 8]
    result = profiler.experiment(
        "shaders", "fragment", "--amount", 300, *OFFSCREEN, options=options
    )
    assert result["rows"][0]["shader"].endswith(".fs") and result["rows"][0]["significant"]


@pytest.mark.slow
def test_wayland_with_both_sides(profiler):
    command = ["glmark2-es2-wayland", "-b", "build:nframes=40"]
    assert_aligned(profiler.run(*IN_VM, "--vm-display", "wayland", "--", *command))


def test_a_viewer_that_waits_for_vsync(tmp_path):
    """Xvfb has no vsync, so the wait is injected: 30 times a second."""
    with booted(tmp_path, options=fault("vsync")) as guest:
        kms = guest.run("--", "kmscube", "-c", 20).summary()
        x11 = guest.scene("plain", "--frames", 30).summary()
        options = ["--seconds", 4]
        diagnosis = guest.experiment("diagnose", "plain", options=options)

    assert kms["frame_stats"]["median_ns"] == approx(33 * MS, rel=0.3)
    assert kms["limit"] in ("app", "idle", "present", "sync") and "viewer" in kms["advice"]
    assert x11["limit"] == "present" and "vsync" in x11["advice"]
    assert diagnosis["verdict"] in ("present", "sync", "inconclusive")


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
