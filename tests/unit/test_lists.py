# SPDX-License-Identifier: MIT
"""A list that outgrows its room in a format does not compile."""

import shutil

import pytest

from harness import ROOT, execute

LAST_STUB = 'X(LIGHTS, "lights")'


@pytest.mark.parametrize(
    "header, old, new, why",
    [
        ("vprof_stubs.h", LAST_STUB, f'{LAST_STUB} X(MORE, "more")', "bit 7"),
        ("vprof_records.h", "held_ns)", "held_ns, more[64])", "MAX_FIELDS"),
    ],
    ids=["stubs", "fields"],
)
def test_one_too_many(tmp_path, header, old, new, why):
    folder = shutil.copytree(ROOT / "common", tmp_path / "common")
    path = folder / "format" / header
    path.write_text(path.read_text().replace(old, new))
    process = execute(["cc", "-D_GNU_SOURCE", "-fsyntax-only", f"-I{tmp_path}", path])
    assert "static assertion failed" in process.stderr and why in process.stderr
