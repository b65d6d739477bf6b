# SPDX-License-Identifier: MIT
"""Runs the tests for ./dev test, and adds up the results. Its arguments are pytest's.

A test that judges a time needs the machine to itself, so there are two runs of pytest: one on all
cores, and then one of the tests that are marked `timed` or `slow`. In a VM even that is not
enough, so a timed test that fails while the hypervisor holds back the CPUs is run once more.
"""

import os
import sys
import time

import pytest
from pytest import ExitCode

# One more than there are cores, since many tests mostly wait. Each may start a VM or a browser.
WORKERS = min(len(os.sched_getaffinity(0)) + 1, 8)
# A file stays with one worker, so that its tests share their captures.
PARTS = [["--part=parallel", f"--numprocesses={WORKERS}", "--dist=loadfile"], ["--part=serial"]]
# Of all CPUs' time during a test. About 1% is usual.
MOST_STEAL = 0.05


def steal_seconds():
    with open("/proc/stat") as file:
        return int(file.readline().split()[8]) / os.sysconf("SC_CLK_TCK")


class StealWatch:
    """Turns such a failure into a skip, and keeps the test's name."""

    def __init__(self):
        self.postponed = set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self):
        self.start, self.steal = time.monotonic(), steal_seconds()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_makereport(self, item, call):
        report = (yield).get_result()
        if report.failed and call.when == "call" and item.get_closest_marker("timed"):
            cpu_seconds = (time.monotonic() - self.start) * os.cpu_count()
            share = (steal_seconds() - self.steal) / cpu_seconds
            if share > MOST_STEAL:
                self.postponed.add(item.nodeid)
                report.outcome = "skipped"
                why = f"{item.name} failed with {share:.0%} steal time, and is run again"
                report.longrepr = str(item.path), item.location[1] + 1, why


class Only:
    def __init__(self, names):
        self.names = names

    def pytest_collection_modifyitems(self, items):
        items[:] = [item for item in items if item.nodeid in self.names]


class Totals:
    passed = failed = 0
    stop = False

    def pytest_terminal_summary(self, terminalreporter, exitstatus, config):
        stats = terminalreporter.stats
        self.passed += len(stats.get("passed", []))
        self.failed += len(stats.get("failed", [])) + len(stats.get("error", []))
        self.stop = 0 < config.option.maxfail <= self.failed


def main(arguments):
    totals, watch, statuses = Totals(), StealWatch(), set()
    for part in [[]] if "--quick" in arguments else PARTS:
        statuses.add(pytest.main([*part, *arguments], plugins=[totals, watch]))
        if totals.stop or statuses & {ExitCode.INTERRUPTED, ExitCode.USAGE_ERROR}:
            break
    if watch.postponed and ExitCode.INTERRUPTED not in statuses:
        statuses.add(pytest.main(arguments, plugins=[totals, Only(watch.postponed)]))
    print(f"{totals.passed} passed, {totals.failed} failed")
    # With -k, one part may well have no test.
    return max(statuses - {ExitCode.NO_TESTS_COLLECTED} or statuses)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
