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


def test_a_version_that_a_suite_has_dropped_is_found_elsewhere(checkout):
    """The first suite has moved on to another release, and upstream's file is gone."""
    kept = (checkout / "cache/sources/lib.tar.gz").rename(checkout / "kept")
    with (checkout / "subprojects/lib.wrap").open("a") as wrap:
        wrap.write(f"debian_source = lib new old\nsource_fallback_url = {kept.as_uri()}\n")

    def fetch(in_old_suite):
        apt = f'private_apt() {{ if [ "$2" = old ]; then {in_old_suite}; else touch lib-2; fi; }}'
        process = dev_function(checkout, f"{apt}; fetch_tarball lib")
        assert (checkout / "cache/sources/lib.tar.gz").read_bytes() == kept.read_bytes()
        (checkout / "cache/sources/lib.tar.gz").unlink()
        return process.stderr

    assert "curl" not in fetch('cp "$ROOT/kept" lib.tar.gz')
    assert "nonexistent" in fetch("return 100")


def test_the_default_build_asks_for_no_other_mesa():
    """Any other may leave the archive at any time."""
    script = "prepare_tree() { echo $1; }; unpack_uplot() { :; }; MESA=25.0.7; prepare_sources"
    assert dev_function(ROOT, script).stdout.split() == [checkouts.MESA, checkouts.VIRGLRENDERER]
    for patch in (ROOT / "patches" / checkouts.MESA).rglob("*.patch"):
        assert not patch.is_symlink()


@pytest.mark.slow
def test_meson_comes_from_debian_13_once_the_backports_are_gone(tmp_path):
    script = """eval "real_$(declare -f private_apt)"
        private_apt() { [ "$2" != bookworm-backports ] && real_private_apt "$@"; }
        PYTHONPATH=$(fetch_backport meson)/usr/lib/python3/dist-packages \\
            "$CACHE/meson/usr/bin/meson" --version"""
    process = checkouts.dev_function(script, cache=tmp_path)
    assert "from trixie" in process.stderr and process.stdout.startswith("1.7."), process.stderr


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
        (["package", "guest", "client"], "not 'client'"),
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
