# SPDX-License-Identifier: MIT
"""Our patches are in the form that upstream takes."""

import re

import pytest

from checkouts import MESA, NEWER_VIRGLRENDERER, SECOND_MESA, VIRGLRENDERER, succeed, tarball
from harness import ROOT


def git(tree, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@invalid"]
    return succeed(["git", *identity, *arguments], cwd=tree)


def commit_stock_files(name, patches, tree):
    """Only those that the patches change, since all of Mesa would take long."""
    changed = {f"*/{n}" for p in patches for n in re.findall(r"(?m)^--- a/(\S+)", p.read_text())}
    options = ["--strip-components=1", "--wildcards", "--no-wildcards-match-slash"]
    succeed(["tar", "-xf", tarball(name), *options, *changed], cwd=tree)
    for step in ("init", "add -A", "commit -m stock", "tag stock"):
        git(tree, *step.split())


@pytest.mark.parametrize(
    "name",
    [VIRGLRENDERER, NEWER_VIRGLRENDERER, MESA, pytest.param(SECOND_MESA, marks=pytest.mark.slow)],
)
def test_git_am_takes_the_series_and_each_fix_alone(name, tmp_path):
    folder = min((ROOT / "patches").glob(f"{name}*"))
    series, fixes = (sorted(folder.glob(pattern)) for pattern in ("*.patch", "fixes/*.patch"))
    commit_stock_files(name, series + fixes, tmp_path)
    for numbered in (series, fixes):
        assert [int(patch.name[:4]) for patch in numbered] == list(range(1, len(numbered) + 1))

    git(tmp_path, "am", *series, *fixes)
    reasons = git(tmp_path, "log", "-z", "--format=%b", "stock..").split("\0")[:-1]
    assert len(reasons) == len(series + fixes) and all(reasons)

    for fix in fixes:
        git(tmp_path, "checkout", "--detach", "stock")
        git(tmp_path, "am", fix)
        assert not re.search("vprof|virglprof", git(tmp_path, "diff", "stock"), re.IGNORECASE)
