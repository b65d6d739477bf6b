# SPDX-License-Identifier: MIT
"""The tarball, the .deb and meson install, used by an ordinary user with the checkout gone."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import pytest

from checkouts import needs_root, succeed
from harness import BUILD, CACHE, MESA_VERSION, ROOT, execute
from roots import AS_NOBODY

pytestmark = [pytest.mark.slow, needs_root]

HIDE = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && shift 2 && exec "$@"'


@pytest.fixture(scope="module")
def packages():
    lines = succeed([ROOT / "dev", "package", "both", "--mesa", MESA_VERSION]).splitlines()
    assert [Path(line).parent for line in lines] == [ROOT / "build/dist"] * 2
    return dict(zip(("tarball", "deb"), lines))


def install(way, packages, folder):
    """Returns the prefix."""
    if way == "tarball":
        succeed(["tar", "-xf", packages[way], "-C", folder])
        return next(folder.iterdir())
    if way == "deb":
        succeed(["dpkg-deb", "-x", packages[way], folder])
        return folder / "usr"
    succeed(["meson", "install", "--no-rebuild", "-C", BUILD / "meson", "--destdir", folder])
    return folder / "opt/virglprof"


@pytest.fixture(scope="module", params=["tarball", "deb", "meson"])
def prefix(request, packages):
    # Not under pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory(suffix=" with a space") as name:
        (Path(name) / "installed").mkdir()
        installed = install(request.param, packages, Path(name) / "installed")
        Path(name).chmod(0o777)
        yield installed


def as_user(prefix, *command):
    home = next(folder for folder in prefix.parents if folder.name.endswith("space"))
    env = ["env", "-i", f"PATH={prefix}/bin:/usr/bin", f"HOME={home}", "LANG=C.UTF-8"]
    hidden = ["unshare", "--mount", "sh", "-c", HIDE, "sh", ROOT, CACHE]
    return execute([*hidden, *AS_NOBODY, *env, *command], cwd=home)


def test_glxgears_is_profiled(prefix):
    process = as_user(prefix, "virglprof", "run", "--", "timeout", 2, "glxgears")
    assert process.returncode == 124, process.stderr
    report = as_user(prefix, "virglprof", "report", "virglprof.vprof", "--format", "json")
    summary = json.loads(report.stdout)
    assert summary["frames"] > 20 and summary["draws_joined"] > 20
    assert MESA_VERSION in json.dumps(summary["source"])

    page = as_user(prefix, "virglprof", "export", "virglprof.vprof", "--to", "html", "-o", "a.html")
    assert page.returncode == 0, page.stderr


def test_a_throwaway_vm_boots(prefix):
    vm = ["--transport", "qemu", "--vm-accel", "tcg", "--vm-display", "none", "--format", "json"]
    process = as_user(prefix, "virglprof", "run", *vm, "--", prefix / "lib/virglprof/probe")
    assert process.returncode == 0, process.stderr
    assert re.search(r'"draws_joined": [1-9]|"gpu_ns": [1-9]', process.stderr)


def test_man_finds_the_pages_beside_the_command(prefix):
    assert "--gpu-timing" in as_user(prefix, "man", "virglprof", "run").stdout
    assert "VIRGLPROF-CAPTURE(5)" in as_user(prefix, "man", "5", "virglprof-capture").stdout


def test_nothing_can_take_the_place_of_the_system_s_mesa(prefix):
    files = [path.relative_to(prefix) for path in prefix.rglob("*") if not path.is_dir()]
    assert Path("share/bash-completion/completions/virglprof") in files
    assert [path for path in files if "virglprof" not in str(path)] == []
    assert {path.parts[0] for path in files} == {"bin", "lib", "share"}
    assert [path.name for path in (prefix / "lib").iterdir()] == ["virglprof"]


def test_no_library_is_looked_for_outside_the_installation(prefix):
    for path in [prefix / "bin/virglprof", *(prefix / "lib/virglprof").rglob("*")]:
        for found in re.findall(r"PATH\).*\[(.*)\]", execute(["readelf", "-d", path]).stdout):
            for folder in filter(None, found.split(":")):
                assert (
                    Path(folder.replace("$ORIGIN", str(path.parent)))
                    .resolve()
                    .is_relative_to(prefix)
                )


def test_apt_would_install_the_deb_and_remove_nothing(packages):
    plan = succeed(["apt-get", "--simulate", "install", packages["deb"]])
    assert "Inst virglprof" in plan and "\nRemv " not in plan
    depends = succeed(["dpkg-deb", "-f", packages["deb"], "Depends"])
    assert "libllvm" in depends and "libglib2.0" in depends and "virglrenderer" not in depends


def test_a_library_that_the_system_lacks_is_named(packages, tmp_path):
    prefix = install("tarball", packages, tmp_path)
    gallium = next(prefix.glob("lib/virglprof/guest/libgallium*"))
    gallium.write_bytes(gallium.read_bytes().replace(b"libexpat.so.1\0", b"libabsent.so1\0"))
    for command in (["doctor"], ["run", "--", shutil.which("glxinfo")]):
        process = execute([prefix / "bin/virglprof", *command], cwd=tmp_path)
        said = " ".join((process.stdout + process.stderr).split())
        assert process.returncode and "that this system lacks: libabsent.so1" in said
