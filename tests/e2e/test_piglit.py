# SPDX-License-Identifier: MIT
"""piglit gives the same results recording as bare, and the stubs make none of it crash."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

import piglit
from harness import Capture, guest_environment, vtest_server

pytestmark = piglit.needs_piglit

STUBS = ["geometry,viewport,textures,fragment,lights", "textures,fragment", "draws", "host-draws"]
# These take seconds each on llvmpipe, so only the long run has them.
LENGTHY = ("arb_pipeline_statistics_query-comp", "tex-miplevel-selection", "texsubimage")
LEVELS = [
    {"VIRGLPROF_RECORD": "calls"},
    {"VIRGLPROF_RECORD": "all", "VIRGLPROF_GPU_TIMING": "draw", "VIRGLPROF_COUNTERS": "1"},
]


@pytest.fixture
def run(display, tmp_path):
    """Runs the test of that number in one of four ways."""
    with vtest_server() as bare, vtest_server({"VIRGLPROF_HOST": "1"}) as hooked:
        wrapped = guest_environment(hooked)

        def run_test(way, number, command):
            output = {"VIRGLPROF_OUTPUT": str(tmp_path / f"{number}.vprof")}
            on_host = {"VIRGLPROF_STUB_ON_HOST": str(number // len(STUBS) % 2)}
            env = {
                "bare": guest_environment(bare, "virpipe"),
                "recording": {**wrapped, **output, **LEVELS[number % len(LEVELS)]},
                "guest-timed": {
                    **guest_environment(bare),
                    **output,
                    "VIRGLPROF_GPU_TIMING": ["pass", "serial"][number % 2],
                },
                "stubbed": {**wrapped, **on_host, "VIRGLPROF_STUB": STUBS[number % len(STUBS)]},
            }[way]
            return piglit.run(command, {**env, "DISPLAY": display.name}, tmp_path)

        yield run_test


def each(tests, check):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(
            zip(
                (name for name, _ in tests),
                pool.map(check, range(len(tests)), (c for _, c in tests)),
            )
        )


def compare(run, tests, passes_are_trusted, way="recording"):
    """Returns how many had each result. A difference counts unless the bare result varies too."""

    def check(number, command):
        ours = run(way, number, command)
        if passes_are_trusted and ours[0] == "pass":
            return ours, [ours]
        bare = [run("bare", number, command)]
        while ours not in bare and len(bare) < 4:
            bare.append(run("bare", number, command))
        return ours, bare

    results = each(tests, check)
    assert {name: found for name, found in results.items() if found[0] not in found[1]} == {}
    return Counter(ours[0] for ours, _ in results.values())


def test_fifty_give_the_same_results(run, tmp_path):
    quick = [test for test in piglit.chosen(230) if not test[1][0].startswith(LENGTHY)][:210:4]
    counts = compare(run, quick, passes_are_trusted=True)
    assert counts["pass"] > 30
    assert len(Capture(tmp_path).rows("context")) >= counts["pass"]


@pytest.mark.slow
@pytest.mark.unsanitized
def test_two_thousand_give_the_same_results(run):
    counts = compare(run, piglit.chosen(2300), passes_are_trusted=False)
    print(dict(counts))
    assert counts.total() - counts["skip"] >= 2000


@pytest.mark.slow
@pytest.mark.unsanitized
def test_the_guests_own_timestamps_change_no_result(run):
    counts = compare(run, piglit.chosen(500), passes_are_trusted=True, way="guest-timed")
    assert counts["pass"] > 300


@pytest.mark.slow
@pytest.mark.unsanitized
def test_stubs_make_nothing_crash_or_hang(run):
    def check(number, command):
        stubbed = run("stubbed", number, command)[0]
        return stubbed, run("bare", number, command)[0] if stubbed in ("crash", "timeout") else None

    results = each(piglit.chosen(2300), check)
    assert {name: pair for name, pair in results.items() if pair[1] not in (None, pair[0])} == {}
    assert Counter(stubbed for stubbed, _ in results.values())["fail"] > 500, "the stubs were on"
