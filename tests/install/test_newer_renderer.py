# SPDX-License-Identifier: MIT
"""The hooks in virglrenderer 1.3.0, whose source is taken from ../shared/data."""

import json
import shutil
import sys

import pytest

from checkouts import NEWER_VIRGLRENDERER, contents, meson, passed, succeed, unpack
from harness import BUILD, ROOT, SCENE, execute
from vm import IN_VM

# As docs/trees.md gives them.
OPTIONS = ["-Dvirglprof=true", "-Dvenus=true", "-Dvideo=true", "-Dbuildtype=release"]
HOST_TESTS = "join gpu_timing passes stubs findings transparency host vm_host"


def test_add_to_takes_its_own_patches_and_remove_from_gives_it_back(tmp_path):
    tree = unpack(NEWER_VIRGLRENDERER, tmp_path / "tree")
    before = contents(tree)
    process = execute([ROOT / "dev", "add-to", tree, "--fixes"])
    assert (process.returncode, process.stderr) == (0, "")
    assert f"patches for {NEWER_VIRGLRENDERER}" in process.stdout
    succeed([ROOT / "dev", "remove-from", tree])
    assert contents(tree) == before


def test_both_releases_have_the_same_hooks():
    def hooks(folder):
        lines = [line for patch in folder.glob("*.patch") for line in patch.read_text().split("\n")]
        return sorted(line for line in lines if line.startswith("+ ") and "vprof" in line.lower())

    older, newer = map(hooks, sorted((ROOT / "patches").glob("virglrenderer-*")))
    assert len(older) > 30 and older == newer


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newer")
    tree = unpack(NEWER_VIRGLRENDERER, folder / "tree")
    succeed([ROOT / "dev", "add-to", tree, "--fixes"])
    meson(tree, "setup", "build", *OPTIONS, "--prefix", folder / "usr", "--libdir", "lib")
    meson(tree, "install", "-C", "build")
    return folder / "usr"


@pytest.mark.slow
@pytest.mark.parametrize("options", [[], IN_VM], ids=["vtest", "qemu"])
def test_run_uses_it(profiler, prefix, options):
    env = {"VIRGLPROF_VIRGLRENDERER": str(prefix / "lib")}
    capture = profiler.run(*options, "--", SCENE, "draws", "--amount", 10, "--frames", 5, env=env)
    assert capture.summary()["draws_joined"] == 50
    assert "1.3.0" in json.dumps(capture.summary()["source"])


@pytest.mark.slow
def test_the_host_s_tests_pass_on_it(prefix, tmp_path):
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, tmp_path / folder)
    (tmp_path / "meson").symlink_to(BUILD / "meson")
    for path in [prefix / "lib/libvirglrenderer.so.1", *prefix.glob("*/virgl_*_server")]:
        shutil.copy(path, tmp_path / "lib/virglprof/host")

    files = [f"tests/e2e/test_{name}.py" for name in HOST_TESTS.split()]
    command = [sys.executable, "tests/run.py", *files]
    assert passed(succeed(command, {"VIRGLPROF_BUILD": str(tmp_path)}, cwd=ROOT)) > 100
