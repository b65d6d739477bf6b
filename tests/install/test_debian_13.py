# SPDX-License-Identifier: MIT
"""Our host library in the place of Debian 13's, under its QEMU 10 and its libvirt."""

import json
import re

import pytest

from checkouts import needs_root, succeed
from roots import SMALL, System, packages_of
from vm import IN_VM, STOCK_MESA, quoted

pytestmark = [pytest.mark.slow, needs_root]

PACKAGES = (
    f"{SMALL} qemu-system-x86 qemu-system-gui weston glmark2-es2-wayland mesa-vulkan-drivers "
    "vulkan-tools libvirt-clients libvirt-daemon libvirt-daemon-driver-qemu apparmor"
)
OURS = "/opt/lib/virglprof/host/libvirglrenderer.so.1"
DEBIANS = "/usr/lib/x86_64-linux-gnu/libvirglrenderer.so.1"
VENUS = [
    f"--vm-arg={word}"
    for setting in ("venus=on", "blob=on", "hostmem=256M")
    for word in ("-global", f"virtio-gpu-gl-device.{setting}")
]
# As a user starts a VM of their own, with nothing set but what `host` sets.
UNDER_HOST = """#!/bin/sh
exec env -i PATH=/usr/bin DISPLAY="$DISPLAY" XAUTHORITY="$XAUTHORITY" \\
    /opt/bin/virglprof host -o {0} -- /usr/bin/qemu-system-x86_64 "$@" 2>{0}.log
"""
DOMAIN = """<domain type='qemu'><name>desk</name><memory unit='MiB'>256</memory>
<os><type arch='x86_64' machine='q35'>hvm</type><kernel>/opt/lib/virglprof/vm/kernel</kernel></os>
<devices><video><model type='virtio'><acceleration accel3d='yes'/></model></video>
<graphics type='sdl' display='DISPLAY'><gl enable='yes'/></graphics></devices>
</domain>"""
# QEMU's SDL window does not survive libvirt's sandbox.
SESSION = """set -e
mkdir -p .config/libvirt
printf 'seccomp_sandbox = 0\\nstdio_handler = "file"\\n' >.config/libvirt/qemu.conf
Xvfb -displayfd 1 -ac >display &
until [ -s display ]; do sleep 0.1; done
sed "s/DISPLAY/:$(cat display)/" domain.xml >desk.xml
virsh define desk.xml
virglprof libvirt desk -o "$1" >recipe
(virsh dumpxml desk | grep -v '</domain>'; grep '^ .*qemu:' recipe; echo '</domain>') >desk.xml
virsh define --validate desk.xml
virsh start desk
qemu=/proc/$(cat .cache/libvirt/qemu/run/desk.pid)
cat $qemu/maps $qemu/environ
virsh destroy desk
"""


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    system = System(tmp_path_factory.mktemp("trixie"), "trixie", PACKAGES)
    system.unpack("guest")
    system.unpack("host")
    assert "version 10." in system.succeed("qemu-system-x86_64", "--version")
    return system


def symbols(system, library, kind):
    system.succeed("cp", library, "library")
    lines = succeed(["nm", "-D", f"--{kind}-only", system.home / "library"]).splitlines()
    return {line.split()[-1].split("@")[0] for line in lines}


def test_ours_has_every_export_and_feature_of_debian_s(system):
    ours, debians = (symbols(system, library, "defined") for library in (OURS, DEBIANS))
    assert len(debians) > 40 and debians - ours == set()

    # Each optional part shows in the library that it calls.
    ours, debians = (
        {name for name in symbols(system, library, "undefined") if re.match("v[ak]|drm|gbm", name)}
        for library in (OURS, DEBIANS)
    )
    assert "vaInitialize" in debians and debians - ours == set()

    rows = json.loads(system.as_user("virglprof", "doctor", "--format", "json"))["rows"]
    checks = {row["check"]: row for row in rows}
    assert "ours has all that" in checks["virglrenderer"]["detail"]
    assert checks["QEMU"]["status"] == "ok"


def under_host(system, name):
    """Returns the start of a command whose QEMU records into the folder of this name."""
    wrapper = system.home / f"{name}-bin/qemu-system-x86_64"
    wrapper.parent.mkdir()
    wrapper.write_text(UNDER_HOST.format(f"/home/{name}"))
    wrapper.chmod(0o755)
    return ["env", f"PATH=/home/{name}-bin:/opt/bin:/usr/bin", "virglprof", "run", *IN_VM]


@pytest.mark.parametrize("name, options", [("plain", []), ("venus", VENUS)])
def test_weston_with_several_clients(system, name, options):
    """Two are wrapped, and one is on Debian's Mesa."""
    glmark2 = "glmark2-es2-wayland --size 200x200 -b"
    stock = quoted([*STOCK_MESA, "-u", "GALLIUM_DRIVER"])
    clients = (
        f"{glmark2} build:nframes=40 & {glmark2} texture:nframes=50 & "
        f"{stock} {glmark2} shading:nframes=60; wait"
    )
    vm = [*under_host(system, name), *options, "--vm-display", "wayland"]
    system.as_user(*vm, "-o", f"{name}.vprof", "--", "sh", "-c", clients)
    assert "has loaded the instrumented" in (system.home / f"{name}.log").read_text()

    rows = system.report(f"{name}.vprof", "--by", "context")["rows"]
    wrapped = [row for row in rows if "glmark2" in row["command"] and row["frames"] >= 39]
    assert len(wrapped) == 2
    for row in wrapped:
        summary = system.report(f"{name}.vprof", "--context", row["context"])
        assert summary["source"]["transport"] == "device" and summary["gpu_ns"] > 0
        assert summary["draws_joined"] == summary["draws"] >= 39

    rows = system.report(name, "--by", "process")["rows"]
    busy = [row["name"][:7] for row in rows if row["gpu_share"]]
    assert "weston" in busy and busy.count("glmark2") == 3


def test_vulkan_goes_through_our_render_server_while_gl_is_profiled(system):
    system.succeed("chmod", "-x", "/usr/libexec/virgl_render_server")
    script = (
        "VK_DRIVER_FILES=$(ls /usr/share/vulkan/icd.d/virtio*) vulkaninfo --summary && "
        "/opt/lib/virglprof/probe"
    )
    vm = [*under_host(system, "vulkan"), *VENUS, "--vm-display", "none"]
    assert "Virtio-GPU Venus (" in system.as_user(*vm, "-o", "gl.vprof", "--", "sh", "-c", script)
    assert system.report("gl.vprof")["sides"] == "both"
    said = (system.home / "vulkan.log").read_text()
    assert "wrote /home/vulkan/host-" in said and "left a process running" not in said


def test_the_guest_s_tarball_alone_in_a_vm_of_debian_13(system):
    system.succeed("tar", "-xf", system.copy_in(packages_of("guest")["tarball"]))
    (command,) = system.home.glob("virglprof-guest-*/bin/virglprof")
    vm = [*under_host(system, "alone"), "--bare", "--vm-display", "wayland", "--vm-share", "/home"]
    inside = [*STOCK_MESA, f"/home/{command.relative_to(system.home)}", "run", "-o", "alone.vprof"]
    system.as_user(*vm, "--", *inside, "--", "glmark2-es2-wayland", "-b", "build:nframes=20")
    summary = system.report("alone.vprof")
    assert summary["source"]["transport"] == "device"
    assert summary["draws_joined"] == summary["draws"] >= 19


def test_the_host_s_tarball_alone_boots_a_stock_guest(system):
    system.succeed("tar", "-xf", system.copy_in(packages_of("host")["tarball"]))
    (command,) = system.home.glob("virglprof-host-*/bin/virglprof")
    vm = ["run", *IN_VM, "--stock-guest", "--vm-display", "wayland", "-o", "stock.vprof"]
    program = ["glmark2-es2-wayland", "-b", "build:nframes=20"]
    system.as_user(f"/home/{command.relative_to(system.home)}", *vm, "--", *program)
    summary = system.report("stock.vprof", "--context", "glmark2-es2-way")
    assert summary["sides"] == "host" and summary["frames"] >= 19 and summary["gpu_ns"] > 0


def test_libvirt_and_apparmor_take_the_recipe(system):
    output = "/home/it's <a> \"b\" *{c,d}"
    (system.home / "domain.xml").write_text(DOMAIN)
    seen = system.as_user("sh", "-c", SESSION, "sh", output)
    assert OURS in seen and f"VIRGLPROF_HOST_OUTPUT={output}\0" in seen

    recipe = (system.home / "recipe").read_text().partition("AppArmor")[2]
    (system.home / "rules").write_text("".join(re.findall("(?m)^  .*\n", recipe)))
    system.succeed("install", "-D", "rules", re.search(r"(/etc/\S+)\.\n", recipe)[1])
    parsed = system.succeed("apparmor_parser", "-QKd", "/etc/apparmor.d/libvirt/TEMPLATE.qemu")
    assert f"({OURS})" in parsed and r"""(/home/it's <a> "b" \*\{c\,d\}/host-*)""" in parsed
