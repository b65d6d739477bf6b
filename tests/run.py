# SPDX-License-Identifier: MIT
"""Runs the tests for ./dev test, and adds up the results. Its arguments are pytest's.

A test that judges a time needs the machine to itself, so there are two runs of pytest: one on all
cores, and then one of the tests that are marked `timed` or `slow`.
"""

import os
import sys

import pytest
from pytest import ExitCode

# One more than there are cores, since many tests mostly wait. Each may start a VM or a browser.
WORKERS = min(len(os.sched_getaffinity(0)) + 1, 8)
# A file stays with one worker, so that its tests share their captures.
PARTS = [["--part=parallel", f"--numprocesses={WORKERS}", "--dist=loadfile"], ["--part=serial"]]


class Totals:
    passed = failed = 0
    stop = False

    def pytest_terminal_summary(self, terminalreporter, exitstatus, config):
        stats = terminalreporter.stats
        self.passed += len(stats.get("passed", []))
        self.failed += len(stats.get("failed", [])) + len(stats.get("error", []))
        self.stop = 0 < config.option.maxfail <= self.failed


def main(arguments):
    totals, statuses = Totals(), set()
    for part in [[]] if "--quick" in arguments else PARTS:
        statuses.add(pytest.main([*part, *arguments], plugins=[totals]))
        if totals.stop or statuses & {ExitCode.INTERRUPTED, ExitCode.USAGE_ERROR}:
            break
    print(f"{totals.passed} passed, {totals.failed} failed")
    # With -k, one part may well have no test.
    return max(statuses - {ExitCode.NO_TESTS_COLLECTED} or statuses)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
