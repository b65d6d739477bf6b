# SPDX-License-Identifier: MIT
"""A list that outgrows its room in a format does not compile."""

import shutil

import pytest

from harness import ROOT, execute


@pytest.mark.parametrize(
    "header, old, new, why",
    [
        ("vprof_stubs.h", "X(LIGHTS, 6,", "X(LIGHTS, 7,", "a bit of its own"),
        ("vprof_stubs.h", "X(LIGHTS, 6,", "X(LIGHTS, 15,", "a tag has no room"),
        ("vprof_stubs.h", "'l', GUEST", "'g', GUEST", "a key of its own"),
        ("vprof_records.h", "held_ns)", "held_ns, more[64])", "MAX_FIELDS"),
    ],
)
def test_a_row_that_does_not_fit(tmp_path, header, old, new, why):
    folder = shutil.copytree(ROOT / "common", tmp_path / "common") / "format"
    path = folder / header
    path.write_text(path.read_text().replace(old, new))
    users = [folder / "vprof_stubs.c", folder / "vprof_metrics.c"]
    process = execute(["cc", "-D_GNU_SOURCE", "-fsyntax-only", f"-I{tmp_path}", *users])
    assert "static assertion failed" in process.stderr and why in process.stderr
