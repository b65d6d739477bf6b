# SPDX-License-Identifier: MIT
"""Follows the tutorial's commands, from the copy of the manual that is installed."""

import os
import re
import shutil

from harness import BUILD, VIRGLPROF, execute

DOCS = BUILD / "share/doc/virglprof/docs"


def test_the_tutorial_leads_to_its_fix(tmp_path):
    text = (DOCS / "tutorial.md").read_text()
    env = {"PATH": f"{VIRGLPROF.parent}:{os.environ['PATH']}", "BROWSER": "true"}
    said = {}
    shutil.copy(DOCS / "sparks.c", tmp_path)
    for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL):
        for command in block.splitlines():
            process = execute(["sh", "-c", command], env=env, cwd=tmp_path)
            assert process.returncode == 0, process.stderr
            said[command] = process.stdout + process.stderr

    before, after = (said[command] for command in said if command.startswith("virglprof run"))
    (diff,) = (said[command] for command in said if command.startswith("virglprof diff"))
    for line in re.findall(r"^(?:1\. |   At ).*", text, re.MULTILINE):
        assert line in before and line not in after
    assert re.search(r"shorter.*^Went .*map-busy-buffer", diff, re.DOTALL | re.MULTILINE)

    headings = set(re.findall(r"^([A-Z][a-z]+(?: frame)?)  ", before, re.MULTILINE))
    assert headings <= set(re.findall(r"`([A-Z][a-z ]+)`", text))
