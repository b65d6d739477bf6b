# SPDX-License-Identifier: MIT
"""A recording that is written in place never costs the user a file."""

import os
import subprocess
import tempfile

import pytest

from checkouts import needs_root
from harness import HOST, OFFSCREEN, SCENE, VIRGLPROF, Capture, Profiler, execute
from harness import guest_environment, is_listening, vtest_server, wait_until
from live import running
from test_host import SERVER


def texts_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def backups_in(folder):
    return {path.name: path.read_text() for path in folder.glob("*~")}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    with running(Profiler(tmp_path_factory.mktemp("program"))) as found:
        yield found


@pytest.fixture(scope="module")
def socket():
    with vtest_server() as found:
        yield found


@pytest.fixture(params=["ctl", "variable"])
def record(request, program, socket):
    def by_ctl(path):
        process = program.try_ctl("start", "-o", path, "--count", 2, "--timeout", 30)
        assert process.returncode == 0 and "vprof~" in process.stderr

    def by_variable(path):
        env = {"VIRGLPROF_OUTPUT": str(path), "VIRGLPROF_FRAME_ON": "finish"}
        command = [SCENE, "plain", "--frames", 2, *OFFSCREEN]
        assert execute(command, env={**guest_environment(socket), **env}).returncode == 0

    return by_ctl if request.param == "ctl" else by_variable


def test_no_backup_replaces_another(tmp_path, record):
    for name, text in {"a.vprof": "new", "a.vprof~": "older", "a.vprof.~1~": "oldest"}.items():
        (tmp_path / name).write_text(text)
    record(tmp_path / "a.vprof")
    kept = {"a.vprof~": "new", "a.vprof.~1~": "oldest", "a.vprof.~2~": "older"}
    assert backups_in(tmp_path) == kept
    assert Capture(tmp_path / "a.vprof").summary()["frames"] == 2


def test_the_file_behind_a_link_is_kept(tmp_path, record):
    (tmp_path / "real.vprof").write_text("an earlier capture, of some length")
    (tmp_path / "link.vprof").symlink_to("real.vprof")
    record(tmp_path / "link.vprof")
    assert backups_in(tmp_path) == {"real.vprof~": "an earlier capture, of some length"}
    assert Capture(tmp_path / "real.vprof").summary()["frames"] == 2
    assert (tmp_path / "link.vprof").is_symlink()


def test_a_refused_start_leaves_the_folder_as_it_was(tmp_path, program):
    (tmp_path / "a.vprof").write_text("an earlier capture, of some length")
    (tmp_path / "a.vprof~").write_text("the one before")
    before = texts_in(tmp_path)
    program.ctl("start", "-o", "busy.vprof")
    refusals = [program.try_ctl("start", "-o", tmp_path / name) for name in ("a.vprof", "b.vprof")]
    program.ctl("stop")
    assert all("is recording already" in process.stderr for process in refusals)
    assert texts_in(tmp_path) == before


def test_programs_that_start_at_once_keep_every_file(tmp_path, socket):
    (tmp_path / "a.vprof").write_text("an earlier capture, of some length")
    (tmp_path / "a.vprof~").write_text("the one before")
    earlier = set(texts_in(tmp_path).values())
    env = {**os.environ, **guest_environment(socket), "VIRGLPROF_OUTPUT": tmp_path / "a.vprof"}
    command = [SCENE, "plain", "--frames", "2", *OFFSCREEN]
    programs = [subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) for _ in range(4)]
    assert [each.wait() for each in programs] == [0] * 4

    captures = [path for path in tmp_path.iterdir() if path.read_bytes() not in earlier]
    assert earlier <= set(texts_in(tmp_path).values())
    pids = sorted(Capture(path).rows("context")[0]["pid"] for path in captures)
    assert pids == sorted(each.pid for each in programs)


@needs_root
def test_a_file_that_cannot_be_kept_is_not_written(tmp_path, program):
    path = tmp_path / "a.vprof"
    path.write_text("an earlier capture, of some length")
    tmp_path.chmod(0o555)
    bound = ["setpriv", "--bounding-set=-dac_override", VIRGLPROF]
    process = execute([*bound, "ctl", program.pid, "start", "-o", path, "--count", 1])
    assert process.returncode == 1 and "Permission denied" in process.stderr
    assert texts_in(tmp_path) == {"a.vprof": b"an earlier capture, of some length"}


def test_a_host_whose_process_id_was_used_before(tmp_path):
    env = {**os.environ, "LD_LIBRARY_PATH": HOST, "VIRGLPROF_HOST_OUTPUT": tmp_path}
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/socket"
        command = [*SERVER, "--no-loop-or-fork", "--socket-path", path]
        with subprocess.Popen(command, env=env) as vmm:
            (tmp_path / f"host-{vmm.pid}.vprof").write_text("earlier")
            wait_until(lambda: is_listening(path))
            execute([SCENE, "plain", *OFFSCREEN], env=guest_environment(path, "virpipe"))
    assert (tmp_path / f"host-{vmm.pid}.vprof").read_text() == "earlier"
    assert Capture(tmp_path / f"host-{vmm.pid}-2.vprof").summary()["sides"] == "host"
