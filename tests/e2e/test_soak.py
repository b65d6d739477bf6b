# SPDX-License-Identifier: MIT
"""Ten minutes of recording, while contexts and shaders come and go."""

import os
import re
import subprocess
import time
from pathlib import Path
from statistics import median

import pytest

from harness import OFFSCREEN, SCENE, Capture, execute, guest_environment, vtest_server, wait_until

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

SECONDS = 600
WARM_UP = 120
# Each context that is recorded holds over 4 MB, and hundreds are made.
MOST_GROWTH_KIB = 3000


def memory_kib(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(map(int, re.findall(r"^Rss(?:Anon|Shmem):\s+(\d+)", status, re.MULTILINE)))


def growth(samples):
    steady = samples[WARM_UP:]
    return median(steady[-60:]) - median(steady[:60])


def start(socket, driver, **settings):
    command = [SCENE, "soak", "--amount", str(SECONDS + 5), *OFFSCREEN]
    env = {**os.environ, **guest_environment(socket, driver), **settings}
    scene = subprocess.Popen(command, env=env, stdout=subprocess.PIPE)
    server = ["pgrep", "--full", f"socket-path={socket}"]
    wait_until(lambda: len(execute(server).stdout.split()) > 1)
    return scene, int(execute([*server, "--newest"]).stdout)


def test_memory_stays_flat_on_both_sides(tmp_path):
    """The stock stack runs in step beside it, since what Mesa and the renderer keep is not ours."""
    settings = {"VIRGLPROF_OUTPUT": str(tmp_path / "guest.vprof"), "VIRGLPROF_FRAME_ON": "finish"}
    host = {"VIRGLPROF_HOST_OUTPUT": str(tmp_path), "VIRGLPROF_HOST_CONTROL": "1"}
    with vtest_server() as bare_socket, vtest_server(host) as socket:
        bare, bare_host = start(bare_socket, "virpipe")
        ours, our_host = start(socket, "virglprof:virpipe", **settings)
        samples = {pid: [] for pid in (bare.pid, bare_host, ours.pid, our_host)}
        for _ in range(SECONDS - 10):
            time.sleep(1 - time.monotonic() % 1)
            for pid, found in samples.items():
                found.append(memory_kib(pid))
        assert (bare.communicate() and bare.returncode, ours.communicate() and ours.returncode) == (
            0,
            0,
        )

    grown = {pid: growth(found) for pid, found in samples.items()}
    print("KiB grown by the bare guest and host, and by ours:", *grown.values())
    assert grown[ours.pid] - max(grown[bare.pid], 0) < MOST_GROWTH_KIB
    assert grown[our_host] - max(grown[bare_host], 0) < MOST_GROWTH_KIB

    summary = Capture(tmp_path / "guest.vprof").summary()
    assert len(summary["contexts"]) > 500
    assert summary["draws_joined"] == summary["draws"] > 100_000
    assert (summary["records_dropped"], summary["truncated"]) == (0, False)
