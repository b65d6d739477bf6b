# SPDX-License-Identifier: MIT
"""Runs each cmocka program in this folder."""

from pathlib import Path

import pytest

from harness import BUILD, execute

PROGRAMS = [path for path in Path(__file__).parent.glob("*.c") if "\nmain(" in path.read_text()]


@pytest.mark.parametrize("name", sorted(path.stem for path in PROGRAMS))
def test_unit(name, pytestconfig, tmp_path):
    program = BUILD / ("quick" if pytestconfig.option.quick else "meson") / "tests/unit" / name
    assert program.exists(), f"add '{name}' to tests/unit/meson.build"
    process = execute([program], cwd=tmp_path)
    assert process.returncode == 0, process.stdout + process.stderr
    assert "[       OK ]" in process.stdout
