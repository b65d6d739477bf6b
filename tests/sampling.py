# SPDX-License-Identifier: MIT
"""What the tests of CPU samples share."""

import shutil

import pytest
from pytest import approx

from harness import SANDBOX, SCENE, Profiler, execute

SHARES = {"one_share": 1 / 7, "two_shares": 2 / 7, "four_shares": 4 / 7}


def perf_is_allowed():
    return not execute(["perf", "stat", "-e", "cpu-clock:u", "true"]).returncode


def profiler_for(method, folder):
    if method == "perf" and not perf_is_allowed():
        pytest.skip("this machine refuses perf events")
    return Profiler(folder, [SANDBOX, "no-perf"] if method == "timer" else [])


def by_name(rows):
    """Each function's hottest row."""
    return {row["symbol"]: row for row in reversed(rows)}


def shares_in(rows):
    times = {name: by_name(rows)[name]["total_ns"] for name in SHARES}
    return {name: ns / sum(times.values()) for name, ns in times.items()}


def assert_shares(rows):
    assert shares_in(rows) == approx(SHARES, rel=0.15)


def stripped_scene(folder):
    """A copy without names, and the debug file that has them."""
    program, debug = folder / "game", folder / "elsewhere/game.debug"
    debug.parent.mkdir()
    shutil.copy(SCENE, program)
    assert not execute(["objcopy", "--only-keep-debug", program, debug]).returncode
    assert not execute(["strip", program]).returncode
    return program, debug
