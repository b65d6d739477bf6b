# SPDX-License-Identifier: MIT
"""The gate of `diff` tells a slower program from a busier machine."""

import contextlib
import json
import os
import subprocess

import pytest


@contextlib.contextmanager
def busy_machine():
    loop = ["sh", "-c", "while :; do :; done"]
    loops = [subprocess.Popen(loop) for _ in range(4 * os.cpu_count())]
    try:
        yield
    finally:
        for each in loops:
            each.kill()
            each.wait()


@pytest.mark.slow
def test_a_neighbour_is_no_regression_and_hides_none(profiler):
    def capture(amount):
        options = ["--repeat", 2]
        return profiler.scene("app", "--amount", amount, "--frames", 10, options=options).path

    def gate(old, new):
        process = profiler.command("diff", old, new, "--fail-above", 30, "--format", "json")
        return process.returncode, json.loads(process.stdout)

    quiet, slower = capture(20), capture(40)
    with busy_machine():
        disturbed = capture(20)

    status, found = gate(quiet, disturbed)
    assert found["frame_time"]["ratio"] > 1.3 and not found["frame_time"]["significant"]
    assert (status, found["basis"]) == (0, "machine")
    status, found = gate(disturbed, slower)
    assert status == 3 and found["new"]["cpu_ns"] == pytest.approx(2 * found["old"]["cpu_ns"], 0.2)
