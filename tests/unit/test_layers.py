# SPDX-License-Identifier: MIT
"""The check of the layout finds each way to break it."""

import runpy
from pathlib import Path

import pytest

from harness import ROOT

complaints = runpy.run_path(ROOT / "scripts/lint_layers.py")["complaints"]


def check(sources):
    return complaints({Path(name): text for name, text in sources.items()})


def including(user, header):
    return {header: "", user: f'#include "{header}"\n'}


@pytest.mark.parametrize(
    "user, header",
    [
        ("tools/cli/a.c", "tools/util/b.h"),
        ("tools/util/a.c", "common/control/b.h"),
        ("gallium/driver/a.c", "gallium/stubs/b.h"),
        ("tools/run/vm/a.c", "tools/run/launch/b.h"),
    ],
)
def test_a_layer_may_use_those_below(user, header):
    assert check(including(user, header)) == []


@pytest.mark.parametrize(
    "user, header",
    [
        ("tools/model/a.c", "tools/sources/capture/b.h"),
        ("common/format/a.c", "common/meter/b.h"),
        ("gallium/stubs/a.c", "gallium/control/b.h"),
        ("virgl/vrend/a.c", "gallium/core/b.h"),
        ("common/control/a.c", "tools/util/b.h"),
    ],
)
def test_no_layer_may_use_one_above_or_beside_it(user, header):
    (complaint,) = check(including(user, header))
    assert complaint.startswith(f"{user} includes {header}, but")


@pytest.mark.parametrize(
    "sources, words",
    [
        ({"tools/loose.c": ""}, "tools/loose.c is in no layer"),
        (
            {"tools/run/a/x.h": '#include "run/b/y.h"', "tools/run/b/y.h": '#include "../a/x.h"'},
            "folders include each other",
        ),
        (
            {"hud/a.h": "struct vprof_x {", "tools/cli/b.h": "enum vprof_x {"},
            "vprof_x is defined in hud/a.h and tools/cli/b.h",
        ),
        ({"virgl/core/a.c": "struct vrend_context *context;"}, "names vrend"),
        ({"virgl/core/a.c": "glFlush();"}, "names glFlush"),
    ],
)
def test_other_faults(sources, words):
    (complaint,) = check(sources)
    assert words in complaint
