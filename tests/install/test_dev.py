# SPDX-License-Identifier: MIT
"""The set-up steps of ./dev, on a tiny stand-in for an upstream tree."""

import hashlib
import tarfile

import pytest

import checkouts
from harness import ROOT, execute


def dev_function(root, script):
    return checkouts.dev_function(script, root, root / "cache")


def write_patch(root, old, new):
    (root / "patches/lib-1/0001.patch").write_text(
        f"--- a/file\n+++ b/file\n@@ -1 +1 @@\n-{old}\n+{new}\n"
    )


@pytest.fixture
def checkout(tmp_path):
    root = tmp_path / "my checkout"
    for folder in ("subprojects", "patches/lib-1", "cache/sources", "ours"):
        (root / folder).mkdir(parents=True)

    (tmp_path / "file").write_text("stock\n")
    tarball = root / "cache/sources/lib.tar.gz"
    with tarfile.open(tarball, "w:gz") as archive:
        archive.add(tmp_path / "file", "lib-1/file")
        archive.add(tmp_path / "file", "lib-1/other")
    (root / "subprojects/lib.wrap").write_text(
        "directory = lib-1\nsource_url = file:///nonexistent\nsource_filename = lib.tar.gz\n"
        f"source_hash = {hashlib.sha256(tarball.read_bytes()).hexdigest()}\n"
    )

    write_patch(root, "stock", "first")
    assert dev_function(root, "prepare_tree lib ours").returncode == 0
    return root


def test_a_changed_patch_touches_only_its_own_files(checkout):
    tree = checkout / "subprojects/lib-1"
    untouched = (tree / "other").stat().st_mtime_ns
    write_patch(checkout, "stock", "second")
    assert dev_function(checkout, "prepare_tree lib ours").returncode == 0
    assert (tree / "file").read_text() == "second\n"
    assert (tree / "other").stat().st_mtime_ns == untouched
    assert (tree / "src/virglprof/ours").resolve() == (checkout / "ours").resolve()


def test_a_patch_that_does_not_apply_is_named_and_the_next_run_recovers(checkout):
    write_patch(checkout, "something else", "second")
    process = dev_function(checkout, "prepare_tree lib ours")
    assert process.returncode == 1
    assert "patches/lib-1/0001.patch does not apply to subprojects/lib-1" in process.stderr

    write_patch(checkout, "stock", "third")
    assert dev_function(checkout, "prepare_tree lib ours").returncode == 0
    assert (checkout / "subprojects/lib-1/file").read_text() == "third\n"


def test_a_tarball_with_the_wrong_checksum_is_not_used(checkout):
    (checkout / "cache/sources/lib.tar.gz").write_text("cut short")
    process = dev_function(checkout, "debian_mirror() { :; }; fetch_tarball lib")
    assert (process.returncode, process.stdout) == (1, "")
    assert "could not get lib.tar.gz" in process.stderr


def test_another_system_gets_a_list_and_no_installation():
    process = dev_function(
        ROOT, "debian_release() { :; }; as_root() { exit 9; }; install_packages core demo"
    )
    assert process.returncode == 0
    assert {"libepoxy-dev", "glmark2-x11"} <= set(process.stderr.split())
    assert "neverball" not in process.stderr


@pytest.mark.parametrize(
    "arguments, why",
    [
        (["package", "--mesa=1.0"], "not '1.0'"),
        (["test", "--full", "--mesa", "1.0"], "not '1.0'"),
        (["build", "--mesa", "26.1.6", "--sanitize", "address"], "only one of"),
        (["test", "--quick", "--full"], "only one of"),
        (["build", "--fast"], "takes no '--fast'"),
    ],
)
def test_no_option_is_ignored(arguments, why):
    process = execute([ROOT / "dev", *arguments])
    assert process.returncode and why in process.stderr


def test_a_new_meson_is_found_behind_an_old_one(tmp_path):
    for name, version in [("old", "1.3.2"), ("new", "1.10.0")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "meson").write_text(f"#!/bin/sh\necho {version}\n")
        (tmp_path / name / "meson").chmod(0o755)
    script = f'PATH="{tmp_path}/old:{tmp_path}/new:$PATH"; find_meson; meson --version'
    assert dev_function(tmp_path, script).stdout == "1.10.0\n"
