# SPDX-License-Identifier: MIT
"""`libvirt`, on domains' files. tests/install/test_debian_13.py gives its lines to the real one."""

import re
from xml.etree import ElementTree

import pytest

from harness import HOST, HOSTILE

QEMU = "{http://libvirt.org/schemas/domain/qemu/1.0}"
VIDEO = "<video><model type='virtio'><acceleration accel3d='yes'/></model></video>"


def domain(devices=VIDEO, rest="", graphics="<graphics type='egl-headless'/>"):
    return f"""<?xml version="1.0"?><!-- a note -->
        <domain type='kvm' xmlns:qemu='{QEMU[1:-1]}'><name>my desk</name>
        <metadata><name>other</name></metadata>
        <devices><emulator>/usr/bin/qemu-system-x86_64</emulator>{devices}{graphics}</devices>
        {rest}</domain>"""


def recipe(profiler, xml, *options):
    (profiler.folder / "vm.xml").write_text(xml)
    return profiler.command("libvirt", *options, "vm.xml")


def element_in(process):
    assert process.returncode == 0, process.stderr
    return re.search(r"(?s)<qemu:commandline .*</qemu:commandline>", process.stdout)[0]


def children(process, tag):
    found = ElementTree.fromstring(element_in(process)).iter(QEMU + tag)
    return [(child.get("name"), child.get("value")) for child in found]


def test_by_default_it_only_serves_guests(profiler):
    process = recipe(profiler, domain())
    assert children(process, "env") == [("LD_LIBRARY_PATH", str(HOST)), ("VIRGLPROF_HOST", "1")]
    assert "virsh edit 'my desk'" in process.stdout and "before </domain>" in process.stdout
    assert re.findall(r'(?m)^  "(.*)" (\w+),', process.stdout) == [
        (f"{HOST}/libvirglrenderer.so.1", "mr")
    ]


def test_the_domain_s_own_settings_are_kept_and_a_second_time_adds_nothing(profiler):
    own = """<qemu:commandline><qemu:arg value='-device'/>
        <qemu:arg value='virtio-vga-gl,venus=on,id=&lt;&apos;'/>
        <qemu:env name='LD_LIBRARY_PATH' value='/mine'/><qemu:env name='A' value='b=c'/>
        </qemu:commandline>"""
    first = recipe(profiler, domain("", own), "--control", "-o", HOSTILE)
    assert children(first, "arg") == [(None, "-device"), (None, "virtio-vga-gl,venus=on,id=<'")]
    assert dict(children(first, "env")) == {
        "LD_LIBRARY_PATH": f"{HOST}:/mine",
        "A": "b=c",
        "VIRGLPROF_HOST": "1",
        "VIRGLPROF_HOST_OUTPUT": f"{profiler.folder}/{HOSTILE}",
        "VIRGLPROF_HOST_CONTROL": "1",
    }
    assert "in the place of its" in first.stdout and 'virgl_render_server" rmix' in first.stdout
    assert "other users cannot enter" in first.stderr

    second = recipe(profiler, domain("", element_in(first)), "--control", "-o", HOSTILE)
    assert second.stdout == first.stdout


OTHER_ARGUMENT = "<qemu:commandline><qemu:arg value='-no-hpet'/></qemu:commandline>"
NATIVE = """<qemu:override><qemu:device alias='video0'><qemu:frontend>
    <qemu:property name='drm_native_context' type='bool' value='true'/>
    </qemu:frontend></qemu:device></qemu:override>"""


@pytest.mark.parametrize(
    "xml, options, why",
    [
        (domain(VIDEO.replace("yes", "no")), [], "my desk does not use VirGL"),
        (domain(graphics="<graphics type='spice'><gl enable='no'/></graphics>"), [], "needs GL"),
        (domain(rest=OTHER_ARGUMENT, graphics=""), [], "needs GL"),
        (domain(VIDEO.replace("<model", "<driver name='vhostuser'/><model")), [], "vhost-user-gpu"),
        (domain(rest=NATIVE), [], "needs DRM native contexts"),
        (domain(), ["-o", "a\nb"], "not plain text"),
        (domain()[:-20], [], "vm.xml is not a libvirt domain"),
        ("<network><name>a</name></network>", [], "it begins with <network>"),
        ("<domain/>", [], "it has no <name>"),
        ("", [], "vm.xml is not a libvirt domain"),
    ],
    ids=range(10),
)
def test_refused(profiler, xml, options, why):
    process = recipe(profiler, xml, *options)
    assert (process.returncode, process.stdout) == (1, "") and why in process.stderr


def test_the_edit_goes_to_the_libvirt_that_was_named(profiler):
    process = recipe(profiler, domain(), "--connect", "qemu:///system")
    assert "virsh -c 'qemu:///system' edit 'my desk'" in process.stdout


def test_force(profiler):
    assert children(recipe(profiler, domain(rest=NATIVE), "--force"), "env")


def test_without_virsh_a_name_is_no_use(profiler):
    process = profiler.command("libvirt", "desk", env={"PATH": "/nonexistent"})
    assert process.returncode == 1 and "libvirt-clients" in process.stderr
