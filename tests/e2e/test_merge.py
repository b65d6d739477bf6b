# SPDX-License-Identifier: MIT
"""What `merge` refuses, and why."""

import os

import pytest

from harness import Capture


@pytest.fixture(scope="module")
def files(module_profiler):
    """The parts of two runs, and a host's view of a guest that was not wrapped."""
    found = {}
    for run in ("a", "b"):
        module_profiler.scene("plain", options=["--keep-parts", run])
        found[f"guest-{run}"], found[f"host-{run}"] = sorted(
            (module_profiler.folder / run).iterdir()
        )

    folder = module_profiler.folder / "unwrapped"
    module_profiler.scene(
        "plain", options=["--bare", "--host-env", f"VIRGLPROF_HOST_OUTPUT={folder}"]
    )
    (found["host-unwrapped"],) = folder.iterdir()
    return found


@pytest.mark.parametrize(
    "names, message",
    [
        (
            ["guest-a", "host-b"],
            "is from a different run: none of its contexts is in the host's capture",
        ),
        (
            ["guest-a", "host-a", "host-b"],
            "is from a different run: none of its contexts is in the guest's",
        ),
        (["guest-a", "host-a", "host-unwrapped"], "its guest (scene) was not wrapped"),
        (["guest-a", "guest-b"], "these are all guests' captures"),
        (["host-a", "host-b"], "a guest's is needed too"),
        (["guest-a", "missing"], "cannot open missing: No such file or directory"),
    ],
)
def test_refusals_leave_an_old_output_alone(profiler, files, names, message):
    (profiler.folder / "out.vprof").write_text("precious")
    process = profiler.command(
        "merge", *[files.get(name, name) for name in names], "-o", "out.vprof"
    )
    assert process.returncode == 1
    assert message in process.stderr
    assert os.listdir(profiler.folder) == ["out.vprof"]
    assert (profiler.folder / "out.vprof").read_text() == "precious"


@pytest.mark.parametrize(
    "arguments, message",
    [(["a", "b"], "with -o FILE"), (["a", "-o", "b"], "at least one of the host's")],
)
def test_bad_usage(profiler, arguments, message):
    process = profiler.command("merge", *arguments)
    assert process.returncode == 2 and message in process.stderr


def test_the_order_of_the_files_does_not_matter(profiler, files):
    assert profiler.command("merge", files["host-a"], files["guest-a"], "-o", "m").returncode == 0
    assert Capture(profiler.folder / "m").summary()["draws_joined"] == 20


@pytest.mark.parametrize("lost_bytes", [10, 130])
def test_a_truncated_part_stays_truncated(profiler, files, lost_bytes):
    data = files["host-a"].read_bytes()
    (profiler.folder / "cut").write_bytes(data[:-lost_bytes])
    process = profiler.command("merge", files["guest-a"], "cut", "-o", "m")
    assert process.returncode == 0 and "cut is truncated" in process.stderr
    assert Capture(profiler.folder / "m").summary()["truncated"]


def test_report_says_when_files_are_from_different_runs(profiler, files):
    process = profiler.command("report", files["guest-a"], files["host-b"])
    assert "the host's capture is from a different run" in process.stdout
