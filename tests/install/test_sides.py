# SPDX-License-Identifier: MIT
"""The guest's package and the host's, each built once and used in Debian 12 and in Debian 13."""

import json
import re

import pytest

from checkouts import dev_function, needs_root, succeed
from harness import ROOT, execute
from roots import AS_NOBODY, SMALL, System, packages_of

pytestmark = [pytest.mark.slow, needs_root]

GEARS = ["sh", "-c", "timeout 2 glxgears; true"]
STOCK_GEARS = """virglprof host -o captures -- virgl_test_server --use-egl-surfaceless &
until [ -S /tmp/.virgl_test ]; do sleep 0.1; done
Xvfb -displayfd 1 >display &
until [ -s display ]; do sleep 0.1; done
DISPLAY=:$(cat display) LIBGL_ALWAYS_SOFTWARE=1 GALLIUM_DRIVER=virpipe timeout 3 glxgears
kill %1; wait %1; true"""


@pytest.fixture(params=["bookworm", "trixie"])
def system(request, tmp_path):
    if request.param == "bookworm" and dev_function("debian_release").stdout != "bookworm\n":
        pytest.skip("what is built on a newer system needs its glibc")
    return System(tmp_path, request.param, SMALL)


def assert_guest_is_profiled(system):
    system.as_user("virglprof", "run", "-o", "gears.vprof", "--", *GEARS)
    summary = system.report("gears.vprof")
    assert summary["frames"] > 20 and summary["source"]["transport"] == "vtest"
    assert summary["per_frame"]["draws"] >= 3
    return summary


def assert_host_is_profiled(system):
    system.as_user("bash", "-c", STOCK_GEARS)
    summary = system.report("captures")
    assert summary["frames"] > 20 and summary["gpu_ns"] > 0


def assert_refused(system, why, *arguments):
    process = system.execute("virglprof", *arguments)
    assert process.returncode == 125 and why in process.stderr, process.stderr


@pytest.mark.parametrize("side, lacks", [("guest", "host|vm"), ("host", "guest")])
def test_it_has_one_side_and_no_llvm(side, lacks, tmp_path):
    packages = packages_of(side)
    succeed(["tar", "-xf", packages["tarball"], "-C", tmp_path, "--strip-components=1"])
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert not [path for path in files if re.search(f"lib/virglprof/({lacks})/", str(path))]

    headers = execute(["readelf", "-d", *files]).stdout
    assert "libc.so.6" in headers and "LLVM" not in headers
    if dev_function("debian_release").stdout == "bookworm\n":
        versions = re.findall(r"GLIBC_2\.(\d+)", execute(["readelf", "-V", *files]).stdout)
        assert max(map(int, versions)) <= 35
    assert "llvm" not in succeed(["dpkg-deb", "-f", packages["deb"], "Depends"])
    assert packages["tarball"].parent == ROOT / "build/dist"


def test_the_guest_s_tarball_and_then_the_host_s_over_it(system):
    system.unpack("guest")
    assert assert_guest_is_profiled(system)["sides"] == "guest"
    assert system.as_user("virglprof", "doctor").endswith("Profiling works here.\n")
    for kind in ("html", "perfetto", "sqlite", "pprof"):
        system.as_user("virglprof", "export", "gears.vprof", "--to", kind, "-o", f"gears.{kind}")
        assert (system.home / f"gears.{kind}").stat().st_size > 100

    system.as_user("virglprof", "run", "--transport", "none", "-o", "own.vprof", "--", *GEARS)
    assert "softpipe" in json.dumps(system.report("own.vprof")["source"])
    assert_refused(system, "from the guest's package", "host", "--", "true")
    assert_refused(system, "from the guest's package", "run", "--transport", "qemu", "--", "true")

    system.apt("remove", "virgl-server")
    assert_refused(system, "(Debian: virgl-server)", "run", "--", "true")
    system.unpack("host")
    assert assert_guest_is_profiled(system)["draws_joined"] > 60


def test_each_deb_installs_in_the_place_of_the_other(system):
    system.apt("install", system.copy_in(packages_of("guest")["deb"]))
    assert_guest_is_profiled(system)

    system.apt("install", system.copy_in(packages_of("host")["deb"]))
    assert_host_is_profiled(system)
    assert_refused(system, "from the host's package", "run", "--", "glxgears")
    assert system.execute(*AS_NOBODY, "virglprof", "doctor").returncode == 0

    system.apt("purge", "virglprof-host")
    assert system.succeed("find", "/usr", "-name", "*virglprof*") == ""
