# SPDX-License-Identifier: MIT
"""A host has several guests and several captures, and keeps each apart from the others."""

import os
import re
import socket
import subprocess
import threading
from pathlib import Path

import pytest

from harness import BUILT_TESTS, GUEST, OFFSCREEN, SCENE, VIRGLPROF, Capture, chunks, execute
from harness import guest_environment, wait_until
from live import Connection, message, running
from test_host import hosting

WRAPPED = "virglprof:virpipe"
SHIMS = ["env", "LD_PRELOAD=libshims.so"]


def stalled_pipe(path):
    """Returns its reading end. It is full of zeros."""
    os.mkfifo(path)
    reader = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    writer = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    os.write(writer, bytes(1 << 20))
    os.close(writer)
    os.set_blocking(reader, True)
    return os.fdopen(reader, "rb")


def record_in_guest(host, name, *scene, **variables):
    path = host.profiler.folder / name
    host.run(*scene, "--frames", 4, driver=WRAPPED, VIRGLPROF_OUTPUT=str(path), **variables)
    return Capture(path)


@pytest.mark.parametrize("allowed", [None, "times,stubs,serial,others"])
def test_what_a_guest_gets_by_default(profiler, display, allowed):
    with hosting(profiler, display, env=allowed and {"VIRGLPROF_HOST_ALLOW": allowed}) as host:
        guest = record_in_guest(host, "guest.vprof", "finish", VIRGLPROF_GPU_TIMING="serial")

    summary = guest.summary()
    assert summary["sides"] == "both" and summary["draws_joined"] == summary["draws"]
    assert (summary["between"]["others_ns"] is not None) == bool(allowed)
    assert summary["gpu_timing"] == ("serial" if allowed else "pass")
    environment = summary["source"]["environment"]
    assert {bool(environment[key]) for key in ("vmm", "host_kernel", "host_cpu")} == {bool(allowed)}
    words = guest.words()
    for refused in ("serial", "others"):
        assert (f"Add {refused} to its VIRGLPROF_HOST_ALLOW" in words) != bool(allowed)

    # A context's number would tell how many the host has had.
    data = guest.path.read_bytes()
    lanes = b"".join(data[at + 40 :][:size] for at, lane, size in chunks(data) if lane == 2)
    assert b"sub_context" in lanes and b"number" not in lanes


def test_a_guest_is_not_shown_the_hosts_names_for_objects(profiler, display):
    """GL gives them out in one series, to every context of a VMM."""
    with hosting(profiler, display, "-o", "out") as host:
        record_in_guest(host, "guest.vprof", "passes")
    programs = sorted(row["program"] for row in Capture(profiler.folder / "out").rows("program"))
    assert programs and max(programs) <= 2 * len(programs)
    source = Capture(profiler.folder / "out").summary()["source"]
    assert (source["name"], source["environment"]["vmm"]) == ("scene", "virgl_test_server")


def test_list_says_what_the_host_is_recording(profiler, display):
    with hosting(profiler, display, "--control", "-o", "out") as host:
        row = host.start("sleep")
        (path,) = (profiler.folder / "out").iterdir()
        assert (row["state"], row["output"]) == ("recording", str(path))
        assert row["frames_recorded"] == row["frames"]

        refusal = profiler.command("ctl", row["pid"], "stop").stderr
        assert f"{path} is written until the VMM ends" in refusal
        done = host.ctl(row, "start", "-o", "late.vprof", "--count", 3, "--timeout", 30)
        assert (Path(done["output"]).name, done["frames_recorded"]) == ("late.vprof", 3)
        assert host.ctl(row, "status")["output"] == str(path)


def test_a_context_has_one_number_in_every_command(profiler, display):
    with hosting(profiler, display, "--control", "-o", "out") as host:
        rows = [host.start("sleep"), host.start("plain", driver=WRAPPED)]
        # The host begins anew when its guest asks to be recorded, and again when that ends.
        guest = {"pid": host.programs[1].pid}
        host.ctl(guest, "start", "-o", "guest.vprof", "--count", 2, "--timeout", 30)
        for row in rows:
            assert host.ctl(row, "status")["context"] == row["context"]
            assert host.record(row, 2)["context"] == row["context"]

    stored = {row["context"]: row for row in Capture(profiler.folder / "out").rows("context")}
    for row in rows:
        assert stored[row["context"]]["command"] == row["name"] and stored[row["context"]]["frames"]
        assert re.search(rf"--context {row['context']} +{row['name']}", host.said)


def test_two_hosts_in_one_folder_each_list_their_own(profiler, display):
    with hosting(profiler, display) as first:
        with hosting(profiler, display) as second:
            first.run("plain", "--frames", 5)
            second.run("plain", "--frames", 7)
    assert [re.findall(r"(\d) frames", host.said) for host in (first, second)] == [["5"], ["7"]]


@pytest.mark.slow
def test_a_stalled_capture_costs_the_others_nothing(profiler, display):
    """Each frame has 100 kB of records, and 4 MiB may wait for the pipe."""
    with hosting(profiler, display, "--control", "-o", "out") as host:
        with stalled_pipe(profiler.folder / "pipe") as pipe:
            row = host.start("draws", "--amount", 10000, "--size", 8)
            host.ctl(row, "start", "-o", "pipe", "--timeout", 30)
            wait_until(lambda: host.ctl(row, "status")["frames_recorded"] > 70, 120, 0.1)

            path = profiler.folder / "piped.vprof"
            reader = threading.Thread(target=lambda: path.write_bytes(pipe.read().lstrip(b"\0")))
            reader.start()
            wait_until(lambda: host.ctl(row, "status")["frames_recorded"] > 80, 120, 0.1)
            host.ctl(row, "stop")
            reader.join()

    assert Capture(path).summary()["records_dropped"] > 10000
    assert Capture(profiler.folder / "out").summary()["records_dropped"] == 0


@pytest.mark.slow
def test_stop_gives_up_on_a_stalled_pipe(profiler, display):
    with hosting(profiler, display, "--control", "-o", "/dev/null") as host:
        rows = [host.start("sleep", driver=WRAPPED), {"pid": host.programs[0].pid}]
        pipes = [stalled_pipe(profiler.folder / str(row["pid"])) for row in rows]
        for row in rows:
            host.ctl(row, "start", "-o", row["pid"], "--timeout", 30)

        commands = [[VIRGLPROF, "ctl", str(row["pid"]), "stop"] for row in rows]
        stops = [subprocess.Popen(each, stderr=subprocess.PIPE, text=True) for each in commands]
        for row, stop, pipe in zip(rows, stops, pipes):
            assert "has stopped taking data" in stop.communicate()[1] and stop.returncode == 1
            with pipe:
                assert not any(pipe.read()), "it has let go of the pipe"
            assert host.record(row, 2)["frames"] == 2


def test_a_program_goes_on_while_a_large_file_is_emptied(profiler):
    path = profiler.folder / "large"
    path.write_text("an earlier capture")
    env = {"SHIM_SLOW_FILE": str(path), "LD_LIBRARY_PATH": f"{BUILT_TESTS}"}
    with running(profiler, "reborn", env=env, prefix=SHIMS) as program:
        with Connection(program.pid) as connection, path.open("a") as file:
            socket.send_fds(connection.socket, [message("start")], [file.fileno()])
            wait_until(path.with_suffix(".begun").exists)
            try:
                program.tell("fork")
                wait_until(Path(f"/proc/{program.pid}/task/{program.pid}/children").read_text)
            finally:
                path.with_suffix(".done").touch()
            assert connection.reply()[1]["state"] == "recording"


@pytest.mark.parametrize("privileged", [False, True])
def test_a_privileged_program_is_not_wrapped(privileged):
    env = {
        **guest_environment("none", "virglprof:llvmpipe"),
        "LD_LIBRARY_PATH": f"{GUEST}:{BUILT_TESTS}",
        "GALLIUM_HUD": "help",
        **({"SHIM_SET_GROUP_ID": "1"} if privileged else {}),
    }
    process = execute([*SHIMS, SCENE, "plain", "--frames", 1, *OFFSCREEN], env=env)
    assert "frametime" in process.stdout and ("virglprof-gpu" in process.stdout) != privileged
