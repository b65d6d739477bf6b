# SPDX-License-Identifier: MIT
"""`host` refuses a VM that our virglrenderer would break, and no other.

The VMMs here are stand-ins, linked as the real ones are. Each says that it started. Unless a
test says otherwise the library is a user's own, without Venus.
"""

import json
import os
import shlex
import shutil

import pytest

from harness import HOST, VIRGLPROF, execute

FAILED = 125
QEMU = "qemu-system-x86_64"
VENUS = "virtio-vga-gl,blob=on,venus=on"
NEWER = "virgl_renderer_resource_map_fixed"
SONAME = "libvirglrenderer.so.1"
OWN = "VIRGLPROF_VIRGLRENDERER"
MODULE = "lib/x86_64-linux-gnu/qemu/hw-display-virtio-gpu-gl.so"

MAIN = """int puts(const char *); char *getenv(const char *); int getchar(void);
    int main(void) { puts("started"); return getenv("STAY") && getchar() < -1; }"""


def calls(*functions):
    return "".join(f"void {f}(void); void call_{f}(void) {{ {f}(); }}" for f in functions)


def build(path, source, *options):
    path.parent.mkdir(parents=True, exist_ok=True)
    process = execute(["cc", "-fPIC", "-xc", "-", "-xnone", "-o", path, *options], input=source)
    assert process.returncode == 0, process.stderr


def altered(folder, old, new):
    folder.mkdir(exist_ok=True)
    assert old in (HOST / SONAME).read_bytes()
    (folder / SONAME).write_bytes((HOST / SONAME).read_bytes().replace(old, new))
    return str(folder)


def variables_of(root):
    return {"PATH": f"{root}/bin:{os.environ['PATH']}", OWN: str(root / "plain")}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """A system whose library is newer than ours, and has everything."""
    root = tmp_path_factory.mktemp("system")
    library = root / "lib" / SONAME
    build(
        library,
        f"void virgl_renderer_init(void) {{}} void {NEWER}(void) {{}}"
        + 'char server[] = "/virgl_render_server";'
        + calls("vaInitialize", "drmOpenWithType", "gbm_detect_device_info"),
        "-shared",
        f"-Wl,-soname,{SONAME}",
    )
    linked = [library, "-Wl,--allow-shlib-undefined"]
    old, new = calls("virgl_renderer_init"), calls("virgl_renderer_init", NEWER)
    build(root / "bin" / QEMU, MAIN + old, *linked)
    shutil.copy(root / "bin" / QEMU, root / "bin/crosvm")
    build(root / "new/bin/crosvm", MAIN + new, *linked)
    build(root / "new/bin" / QEMU, MAIN)
    build(root / "new" / MODULE, new, "-shared", *linked)
    shutil.copytree(root / "new", root / "fences")
    fences = 'char name[] = "virtio_gpu_virgl_async_fence_bh";'
    build(root / "fences" / MODULE, old + fences, "-shared", *linked)
    build(root / "own/crosvm", MAIN + new, *linked, f"-Wl,--disable-new-dtags,-rpath,{root}/lib")
    (root / "venus.cfg").write_text('[device]\n driver = "virtio-vga-gl"\n venus = "on"\n')
    altered(root / "plain", b"virgl_render_server", b"nothing_of_the_kind")
    return root


@pytest.fixture
def host(profiler, root):
    def start(command, *options, **variables):
        env = {**variables_of(root), **variables}
        words = shlex.split(command.replace("ROOT", shlex.quote(str(root))))
        return profiler.command("host", *options, "--", *words, env=env, input="")

    return start


def assert_refused(process, *why):
    assert (process.returncode, process.stdout) == (FAILED, "")
    assert all(words in process.stderr for words in ("nothing was started", *why)), process.stderr


def assert_started(process):
    assert "started" in process.stdout and "nothing was" not in process.stderr, process.stderr


@pytest.mark.parametrize(
    "command, why",
    [
        (f"{QEMU} -m 1G -device {VENUS}", "venus=on, which needs Venus"),
        (f"{QEMU} --device driver=virtio-gpu-gl-pci,venus", "would lose GL"),
        (f"""{QEMU} -device '{{"driver": "virtio-vga-gl", "venus": true}}'""", "-Dvenus=true"),
        (f"{QEMU} -global virtio-gpu-gl-device.venus=true -device virtio-vga-gl", "venus=on"),
        (f"{QEMU} -device virtio-vga-gl,id=a -set device.a.venus=on", "venus=on"),
        (f"{QEMU} -readconfig ROOT/venus.cfg", "venus=on"),
        (f"{QEMU} -device virtio-vga-gl,drm_native_context=on", "DRM native contexts"),
        (f"env -u A B=1 nice -n 5 timeout 9 {QEMU} -device {VENUS}", "venus=on"),
        (f"sh -ec 'exec {QEMU} \"$@\"' sh -device {VENUS}", "venus=on"),
        (f"ROOT/new/bin/{QEMU} -device virtio-vga-gl", f"lacks {NEWER}"),
        (f"ROOT/fences/bin/{QEMU} -device virtio-vga-gl -display egl-headless", "is 1.1.0"),
        ("ROOT/new/bin/crosvm run --gpu backend=virglrenderer", f"lacks {NEWER}"),
        ("crosvm run --gpu --gpu-render-server path=/a kernel", "fall back to 2D"),
        ("crosvm run --gpu context-types=virgl2:venus kernel", "context-types=venus"),
        ("crosvm run --gpu=context-types=drm kernel", "DRM native contexts"),
        # The system's own.
        (f"/usr/bin/{QEMU} -display none -device {VENUS}", "venus=on"),
        ("timeout 9 /usr/bin/virgl_test_server --venus --socket-path=socket", "--venus"),
    ],
)
def test_refused(host, profiler, command, why):
    assert_refused(host(command), why)
    assert not list(profiler.folder.iterdir())


@pytest.mark.parametrize(
    "command",
    [
        f"{QEMU} -device virtio-vga-gl -display egl-headless",
        f"{QEMU} -device {VENUS},venus=off",
        f"{QEMU} -device virtio-vga-gl -name venus=on -append {VENUS}",
        f"{QEMU} -device virtio-vga -global virtio-gpu-gl-device.venus=on",
        f"ROOT/new/bin/{QEMU} -device virtio-vga",
        f"ROOT/fences/bin/{QEMU} -device virtio-vga-gl -display sdl,gl=on",
        f"env -u LD_LIBRARY_PATH {QEMU} -device {VENUS}",
        "crosvm run --gpu backend=virglrenderer,context-types=virgl2 kernel",
        "crosvm run --gpu backend=gfxstream,vulkan=true kernel",
    ],
)
def test_not_refused(host, command):
    assert_started(host(command))


def test_a_vmm_that_is_tied_to_its_own_library_is_not_refused(host):
    assert "nothing was" not in host("ROOT/own/crosvm run --gpu context-types=venus").stderr


def test_force(host):
    assert_started(host(f"{QEMU} -device {VENUS}", "--force"))


SCRIPTS = {
    "plain": (True, f"set -eu\ncd / && exec {QEMU} \\\n  -device {VENUS} >/dev/stdout 2>&1"),
    "variables": (True, f'V=${{V:-on}}\nG="-device virtio-vga-gl,venus=$V"\n{QEMU} $G -m $(nproc)'),
    "array": (True, f'a=(\n -m 1G # size\n)\na+=(-device {VENUS})\n{QEMU} "${{a[@]}}"'),
    "checks": (True, f'[ -e / ] || exit 1\nif false; then\nexit 2\nfi\n{QEMU} -device "$1"'),
    "or-exit": (True, f"cd / || exit\n{QEMU} -device {VENUS}"),
    "comment": (False, f"# {QEMU} -device {VENUS}\n{QEMU} -device virtio-vga-gl # ,venus=on"),
    "echo": (False, f"echo {QEMU} -device {VENUS}\n{QEMU}"),
    "branch": (False, f"if false; then\n{QEMU} -device {VENUS}\nelse\n{QEMU}\nfi"),
    "case": (False, f"V=on\ncase a in a) V=off ;; esac\n{QEMU} -device virtio-vga-gl,venus=$V"),
    "function": (False, f"f() {{\n{QEMU} -device {VENUS}\n}}\nfalse && f\n{QEMU}"),
    "early": (False, f"true && exec {QEMU}\n{QEMU} -device {VENUS}"),
    "document": (False, f"cat <<END\n{QEMU} -device {VENUS}\nEND\n{QEMU}"),
    "shift": (False, f'shift\n{QEMU} -device "${{1:-virtio-vga-gl}}"'),
    "unset": (False, f"unset LD_LIBRARY_PATH\n{QEMU} -device {VENUS}"),
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_script(host, profiler, name):
    refused, text = SCRIPTS[name]
    (profiler.folder / "vm").write_text(f"#!/usr/bin/env bash\n{text}\n")
    (profiler.folder / "vm").chmod(0o755)
    (assert_refused if refused else assert_started)(host(f"./vm {VENUS}"))


@pytest.mark.parametrize(
    "text",
    [
        f"if true; then V=,venus=on; fi; {QEMU} -device virtio-vga-gl$V",
        f"{QEMU} --version; if true; then {QEMU} -device {VENUS}; fi",
    ],
)
def test_a_script_that_cannot_be_read_is_warned_of(host, profiler, root, text):
    (profiler.folder / "vm").write_text(text)
    assert "cannot tell what" in host("sh vm", LD_LIBRARY_PATH=str(root / "lib")).stderr


def test_what_a_script_hid_is_said_once_the_vmm_runs(profiler, root):
    """The VMM lasts until its input ends, which is when the reason has been given."""
    os.mkfifo(profiler.folder / "said")
    hidden = f"if true; then STAY=1 {QEMU} -device {VENUS}; fi"
    script = 'timeout 30 sed "/shut the VM down/{w found\nq}" said | "$@" 2>said'
    command = ["sh", "-c", script, "sh", VIRGLPROF, "host", "--", "sh", "-c", hidden]
    execute(command, cwd=profiler.folder, env=variables_of(root))
    assert "venus=on, which needs Venus" in (profiler.folder / "found").read_text()


def test_crosvm_on_a_system_with_minigbm(host, root):
    system = {"LD_LIBRARY_PATH": str(root / "lib")}
    assert_refused(host("crosvm run --gpu backend=virglrenderer", **system), "minigbm")
    assert_started(host(f"{QEMU} -device virtio-vga-gl", **system))


def test_our_own_library_has_venus_but_no_native_contexts(host):
    assert_started(host(f"{QEMU} -device {VENUS}", **{OWN: ""}))
    assert_refused(host(f"{QEMU} -device {VENUS},drm_native_context=on", **{OWN: ""}), "DRM native")


def test_a_library_that_cannot_be_loaded_is_refused(host, tmp_path):
    own = altered(tmp_path / "own", b"libva.so.2\0", b"libno.so.2\0")
    assert_refused(host(f"{QEMU} -device virtio-vga-gl", **{OWN: own}), "lacks: libno.so.2")


def test_doctor(profiler, root):
    env = {"PATH": f"{root}/new/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": str(root / "lib")}
    process = profiler.command("doctor", "--format", "json", env=env)
    checks = {row["check"]: row for row in json.loads(process.stdout)["rows"]}
    assert process.returncode == 0
    assert {checks[name]["status"] for name in ("virglrenderer", "QEMU", "crosvm")} == {"warning"}
    lacked = checks["virglrenderer"]["detail"].split(" has: ")[1]
    assert lacked == f"DRM native contexts, minigbm allocation, {NEWER}"
    assert NEWER in checks["QEMU"]["detail"]
