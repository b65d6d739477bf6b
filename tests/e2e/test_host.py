# SPDX-License-Identifier: MIT
"""`virglprof host` and its control socket, around a vtest server."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from pytest import approx

from harness import HOST, MS, OFFSCREEN, SCENE, TIMEOUT, VIRGLPROF, Capture, execute
from harness import guest_environment, is_listening, wait_until
from live import Connection, message

FAILED = 125
SERVER = [HOST / "virgl_test_server", "--use-egl-surfaceless"]


class Host:
    def __init__(self, profiler, socket, display):
        self.profiler, self.socket, self.display = profiler, socket, display
        self.programs = []
        self.said = None

    def environment(self, driver="virpipe", **variables):
        return {**guest_environment(self.socket, driver), "DISPLAY": self.display.name, **variables}

    def run(self, *scene, **variables):
        process = execute([SCENE, *scene], env=self.environment(**variables))
        assert process.returncode == 0, process.stderr

    def start(self, *scene, **variables):
        """Returns the program's row in `list`, once it is drawing."""
        name = f"scene-{os.getpid()}-{len(self.programs)}"
        command = [name, *map(str, scene), "--frames", "1000000"]
        env = {**os.environ, **self.environment(**variables)}
        self.programs.append(subprocess.Popen(command, executable=SCENE, env=env))

        def rows():
            found = json.loads(self.profiler.command("list", "--format", "json").stdout)["rows"]
            return [
                r for r in found if (r["name"], r["transport"]) == (name, "host") and r["frames"]
            ]

        wait_until(rows)
        return rows()[0]

    def ctl(self, row, *arguments):
        process = self.profiler.command("ctl", row["pid"], *arguments, "--format", "json")
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)

    def record(self, row, frames):
        self.ctl(row, "start", "-o", "late.vprof", "--count", frames, "--timeout", 30)
        return Capture(self.profiler.folder / "late.vprof").summary()


@contextlib.contextmanager
def hosting(profiler, display, *options, prefix=(), env=None, server=SERVER):
    with tempfile.TemporaryDirectory() as folder:
        host = Host(profiler, Path(folder) / "socket", display)
        command = [VIRGLPROF, "host", *options, "--", *server, "--socket-path", host.socket]
        with subprocess.Popen(
            [*prefix, *command],
            cwd=profiler.folder,
            env={**os.environ, **(env or {})},
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                wait_until(lambda: is_listening(host.socket))
                yield host
            finally:
                for program in host.programs:
                    program.kill()
                    program.wait()
                process.terminate()
                host.said = process.communicate(timeout=TIMEOUT)[1]


def test_it_records_every_program(profiler, display):
    with hosting(profiler, display) as host:
        host.run("passes", "--frames", 7)
        host.run("plain", "--frames", 30, driver="virglprof:virpipe")
    assert "has loaded the instrumented virglrenderer" in host.said
    assert "scene, 7 frames" in host.said

    capture = Capture(profiler.folder / "virglprof-host")
    unmodified, idle = sorted(
        (row for row in capture.rows("context") if row["frames"]), key=lambda row: row["frames"]
    )
    assert unmodified["frames"] == 7 and idle["frames"] == approx(28, abs=2)
    assert capture.summary("--context", unmodified["context"])["frames_guessed"]
    summary = capture.summary("--context", idle["context"])
    assert not summary["frames_guessed"] and "wrapped but not recording" in summary["notes"][0]


def test_merge_takes_a_folder_that_holds_other_programs(profiler, display):
    guest = profiler.folder / "guest.vprof"
    with hosting(profiler, display, "-o", "all", env={"VIRGLPROF_HOST_ALLOW": "none"}) as host:
        host.run("plain", "--frames", 50)
        host.run("ratio", "--frames", 4, driver="virglprof:virpipe", VIRGLPROF_OUTPUT=str(guest))
    assert Capture(guest).summary()["sides"] == "guest"

    assert profiler.command("merge", guest, "all", "-o", "out.vprof").returncode == 0
    summary = Capture(profiler.folder / "out.vprof").summary()
    assert (summary["draws_joined"], summary["contexts"]) == (
        16,
        Capture(guest).summary()["contexts"],
    )
    both = profiler.command("report", guest, "all", "--format", "json")
    assert json.loads(both.stdout)["draws_joined"] == 16

    stranger = profiler.scene("plain", options=["--keep-parts", "parts"])
    (other,) = (stranger.path.parent / "parts").glob("guest-*")
    process = profiler.command("merge", other, "all", "-o", "bad.vprof")
    assert process.returncode == 1 and "from a different run" in process.stderr

    (profiler.folder / "empty").mkdir()
    process = profiler.command("merge", guest, "empty", "-o", "bad.vprof")
    assert process.returncode == 1 and "empty is a folder with no capture" in process.stderr


def test_the_capture_is_readable_after_a_kill(profiler, display):
    with hosting(profiler, display, "--control", "-o", "out") as host:
        row = host.start("sleep", "--amount", 5)
        wait_until(lambda: host.ctl(row, "status")["frames"] > 100)
        os.kill(row["pid"], signal.SIGKILL)
    summary = Capture(profiler.folder / "out").summary()
    assert summary["truncated"] and summary["frames"] > 50 and "it ends early" in host.said


@pytest.mark.parametrize("driver", ["virpipe", "virglprof:virpipe"])
def test_control(profiler, display, driver):
    with hosting(profiler, display, "--control", "-o", "/dev/null") as host:
        row = host.start("fragment", driver=driver)
        real = host.record(row, 6)
        assert host.ctl(row, "stub", "fragment", "--context", row["context"])["stubs"] == "fragment"
        stubbed = host.record(row, 20)
        stubbed_ns = Capture(profiler.folder / "late.vprof").least("gpu_ns")
        host.ctl(row, "stub", "none")

        with Connection(row["pid"]) as connection:
            assert connection.ask("stub", "stubs=host-draws", "lease=1")["stubs"] == "host-draws"
        wait_until(lambda: host.ctl(row, "status")["stubs"] is None)
        assert host.ctl(row, "start", "-o", "open.vprof")["state"] == "recording"
        top = profiler.command("top", row["pid"]).stdout
        stopped = host.ctl(row, "stop")

    assert (real["frames"], stubbed["frames"], real["truncated"]) == (6, 20, False)
    assert real["samples_invalid"] == 0 and real["gpu_ns"] > 4 * stubbed_ns
    again = Capture(profiler.folder / "open.vprof").summary()
    assert again["frames"] == stopped["frames_recorded"] and again["gpu_ns"] > 4 * stubbed_ns
    assert re.search(r"the host spends .* on its CPU and .* on the GPU", top) and "app" not in top
    assert not (profiler.folder / "virglprof-host").exists()


def experiment(profiler, command, program):
    process = profiler.command(command, "--pid", program, "--format", "json")
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


@pytest.mark.timed
def test_diagnose_on_a_program_that_is_not_wrapped(profiler, display):
    with hosting(profiler, display, "--control", "-o", os.devnull) as host:
        row = host.start("fragment", "--amount", 100)
        assert experiment(profiler, "diagnose", row["pid"])["verdict"] == "fragment"


@pytest.mark.slow
def test_one_experiment_after_another_leaves_no_stub_behind(profiler, display):
    with hosting(profiler, display, "--control", "-o", "out") as host:
        row = host.start("fragment", "--amount", 300)
        diagnosis = experiment(profiler, "diagnose", row["name"])
        shaders = experiment(profiler, "shaders", row["pid"])
        after = host.record(row, 5)

    assert diagnosis["verdict"] == "fragment"
    assert shaders["rows"][0]["shader"].endswith(".fs")
    assert after["gpu_ns"] > diagnosis["frame_ns"] / 3
    assert not any(
        "Stubbed" in note for note in Capture(profiler.folder / "out").summary()["notes"]
    )


@pytest.mark.slow
@pytest.mark.parametrize("scene, verdict", [("app", "app"), ("vertex", "vertex")])
def test_the_hosts_other_verdicts(profiler, display, scene, verdict):
    with hosting(profiler, display, "--control", "-o", os.devnull) as host:
        assert experiment(profiler, "diagnose", host.start(scene)["pid"])["verdict"] == verdict


def test_an_experiment_ends_with_its_program(profiler, display):
    with hosting(profiler, display, "--control", "-o", os.devnull) as host:
        row = host.start("sleep", "--amount", 200)
        command = [VIRGLPROF, "diagnose", "--pid", str(row["pid"]), "--format", "json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            wait_until(lambda: host.ctl(row, "status")["state"] != row["state"])
            host.programs[0].terminate()
            assert json.loads(process.communicate(timeout=TIMEOUT)[0])["ending"] == "exited"


def test_what_a_vmm_refuses(profiler, display):
    with hosting(profiler, display, "--control") as host:
        pid = host.start("sleep")["pid"]
        for command, why in [
            (["ctl", pid, "stub", "lights"], "only a guest can stub lights"),
            (["ctl", pid, "stub", "fragment", "--context", 99], "its guest has no context 99"),
            (["ctl", pid, "contents", "shaders"], "only a wrapped program takes contents"),
            (["ctl", pid, "stop"], "it is not recording"),
            (["diagnose", "--pid", pid, "--context", 99], "its guest has no context 99"),
            (["diagnose", "--pid", pid, "--only-program", 3], "only a wrapped program takes"),
        ]:
            process = profiler.command(*command)
            assert process.returncode == 1 and why in process.stderr
        with Connection(pid) as connection:
            assert connection.send(message("start", "path=named.vprof"))[0] == "error"
            assert connection.send(message("dance"))[0] == "error"
    assert not (profiler.folder / "named.vprof").exists()


def test_venus_starts_the_render_server_beside_the_library(profiler, display):
    with hosting(profiler, display, "--control", server=[*SERVER, "--venus"]) as host:
        pid = host.start("plain")["pid"]
        (child,) = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        assert Path(f"/proc/{child}/exe").samefile(HOST / "virgl_render_server")


def test_there_is_no_socket_unless_it_is_asked_for(profiler, display):
    with hosting(profiler, display, "-o", "out") as host:
        host.programs.append(
            subprocess.Popen([SCENE, "sleep", "--frames", "9999"], env=host.environment())
        )
        wait_until(lambda: list((profiler.folder / "out").iterdir()))
        pid = re.search(r"\d+", next((profiler.folder / "out").iterdir()).name)[0]
        process = profiler.command("ctl", pid, "status")
    assert process.returncode == 1 and "virglprof host --control" in process.stderr


@pytest.mark.parametrize("allowed, shown", [("times,others", True), ("times", False)])
def test_the_host_may_keep_others_time_to_itself(profiler, allowed, shown):
    options = ["--host-env", f"VIRGLPROF_HOST_ALLOW={allowed}"]
    between = profiler.scene("finish", "--frames", 5, options=options).summary()["between"]
    assert (between["others_ns"] is not None) == shown and between["fence_ns"] > 0.1 * MS


def test_the_hooks_keep_to_crosvms_sandbox(profiler):
    """These are the system calls of its GPU process's filter that a thread or a file needs."""
    permitted = set(
        "access brk clock_gettime clock_nanosleep clone clone3 close exit fcntl flock fstat"
        " ftruncate futex getdents64 getpid getrandom gettid madvise mkdir mmap mprotect mremap"
        " munmap newfstatat openat poll rseq rt_sigprocmask sched_yield set_robust_list"
        " uname write".split()
    )
    if execute(["strace", "-o", os.devnull, "true"]).returncode:
        pytest.skip("strace cannot trace here")

    def calls(name, env):
        log, socket = profiler.folder / name, f"{folder}/{name}"
        server = [*SERVER, "--no-loop-or-fork", "--socket-path", socket]
        env = {**os.environ, "LD_LIBRARY_PATH": str(HOST), **env}
        with subprocess.Popen(["strace", "-f", "-qq", "-o", log, *server], env=env):
            wait_until(lambda: is_listening(socket))
            guest = {**guest_environment(socket), "VIRGLPROF_OUTPUT": str(log) + ".vprof"}
            assert execute([SCENE, "passes", "--frames", 3, *OFFSCREEN], env=guest).returncode == 0
        return set(re.findall(r"^\d+ +(\w+)\(", log.read_text(), re.MULTILINE))

    with tempfile.TemporaryDirectory() as folder:
        without = calls("off", {})
        added = calls("on", {"VIRGLPROF_HOST_OUTPUT": str(profiler.folder / "out")}) - without
    assert Capture(profiler.folder / "on.vprof").summary()["sides"] == "both"
    assert "recvmsg" in without or "read" in without
    assert added <= permitted


@pytest.mark.parametrize(
    "arguments, status, why",
    [
        (["qemu", "-m", "1G"], FAILED, "the VMM and its own options go after '--'"),
        (["--"], FAILED, "say what to start"),
        (["--stub", "lights", "--", "true"], FAILED, "only a guest can stub lights"),
        (["-o", "/proc/none", "--", "true"], FAILED, "cannot write to the folder /proc/none"),
        (["--", "no-such-vmm"], 127, "no-such-vmm"),
        (["--", "true"], FAILED, "'true' was not seen to load virglrenderer"),
        (["--", "sh", "-c", "exit 9"], 9, "was not seen to load virglrenderer"),
    ],
)
def test_what_goes_wrong_is_named(profiler, arguments, status, why):
    process = profiler.command("host", *arguments)
    assert process.returncode == status and why in process.stderr
    assert not list(profiler.folder.iterdir())


def test_a_vmm_that_loads_another_library(profiler):
    """The server lasts until the script's input ends."""
    script = """env -u LD_LIBRARY_PATH virgl_test_server --socket-path="$TMPDIR/socket" &
        cat; kill $!"""
    command = [VIRGLPROF, "host", "--", "timeout", str(TIMEOUT), "sh", "-c", script]
    with subprocess.Popen(
        command, cwd=profiler.folder, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        said = process.stderr.readline()
        process.communicate()
    assert process.returncode == FAILED
    assert re.search(r"has loaded /usr/lib/\S+/libvirglrenderer.so\S* instead", said)
