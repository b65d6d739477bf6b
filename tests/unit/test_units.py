# SPDX-License-Identifier: MIT
"""Runs each cmocka program in this folder."""

from pathlib import Path

import pytest

from harness import BUILT_TESTS, execute


@pytest.mark.parametrize("name", sorted(path.stem for path in Path(__file__).parent.glob("*.c")))
def test_unit(name):
    process = execute([BUILT_TESTS / f"unit-{name}"])
    assert process.returncode == 0, process.stdout + process.stderr
    assert "[       OK ]" in process.stdout
