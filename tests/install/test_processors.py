# SPDX-License-Identifier: MIT
"""The module on other processors: compiled for two, and run in a Mesa of each."""

import pytest

from checkouts import MESA, SMALL_MESA, VIRGLRENDERER, meson, succeed, unpack
from cross import ARM64, I386
from harness import MS, OFFSCREEN, ROOT, SCENE, Capture, execute, guest_environment, vtest_server

pytestmark = pytest.mark.slow


def configure(name, processor, folder):
    tree = unpack(name, folder / name)
    succeed([ROOT / "dev", "add-to", tree, "--fixes"])
    options = SMALL_MESA if name == MESA else ["-Dplatforms=egl", "-Dbuildtype=release"]
    places = ["--prefix", folder / "prefix", "--libdir", "lib"]
    meson(
        tree,
        "setup",
        "build",
        "-Dvirglprof=true",
        *options,
        *places,
        *processor.meson_options(folder),
    )
    return tree


@pytest.mark.parametrize("processor", [I386, ARM64], ids=lambda processor: processor.debian)
@pytest.mark.parametrize("name, part", [(MESA, "gallium"), (VIRGLRENDERER, "virgl")])
def test_the_module_compiles_without_a_warning(name, part, processor, tmp_path):
    tree = configure(name, processor, tmp_path)
    library = f"src/virglprof/{part}/libvirglprof.a"
    output = meson(tree, "ninja", "-C", "build", library)
    assert [line for line in output.splitlines() if "warning:" in line and "vprof" in line] == []

    machine = "Intel 80386" if processor is I386 else "AArch64"
    headers = succeed(["readelf", "-h", tree / "build" / library])
    assert headers.count(machine) == headers.count("Machine:") > 20


def build_guest(processor, folder):
    """Returns the folder of its Mesa, and its scene."""
    meson(configure(MESA, processor, folder), "install", "-C", "build")
    programs = ("sandbox.c", "unload.c")
    sources = [path for path in ROOT.glob("tests/scenes/*.c") if path.name not in programs]
    succeed(
        [f"{processor.triplet}-gcc", "-O2", "-g", "-D_GNU_SOURCE", *sources, *processor.flags]
        + ["-lepoxy", "-lX11", "-lm", f"-Wl,--dynamic-linker={processor.loader}"]
        + ["-o", folder / "scene"]
    )
    return folder / "prefix/lib", folder / "scene"


@pytest.fixture(scope="module")
def guest_32(tmp_path_factory):
    """The environment of a 32-bit guest, and the command of its scene."""
    mesa, scene = build_guest(I386, tmp_path_factory.mktemp("i386"))
    return {"VIRGLPROF_MESA": str(mesa), "LD_LIBRARY_PATH": I386.library_path}, scene


def timeless(rows):
    return [[row[key] for key in ("frame", "name", "program")] for row in rows]


@pytest.mark.parametrize("way", ["ring", "parts"])
def test_a_32_bit_program_s_capture_reads_the_same(profiler, guest_32, way):
    env, scene = guest_32
    options = ["--keep-parts", way] if way == "parts" else []
    arguments = ["draws", "--amount", 300, "--frames", 20]
    narrow = profiler.run(*options, "--", scene, *arguments, env=env)
    wide = profiler.run("--", SCENE, *arguments)

    for key in ("frames", "draws", "draws_joined", "records_dropped", "truncated"):
        assert narrow.summary()[key] == wide.summary()[key]
    assert narrow.summary()["draws_joined"] == 300 * 20
    assert timeless(narrow.rows("draw")) == timeless(wide.rows("draw"))
    hashes = [{row["program_hash"] for row in c.rows("program")} for c in (narrow, wide)]
    assert hashes[0] == hashes[1] != set()


def test_a_32_bit_program_s_planted_cost_is_found(profiler, guest_32):
    env, scene = guest_32
    summary = profiler.run("--", scene, "app", "--amount", 20, "--frames", 20, env=env).summary()
    assert summary["limit"] == "app"
    assert 15 * MS < summary["guest_budget"]["app_ns"] < 30 * MS
    assert abs(summary["clock"]["offset_ns"]) < MS


def test_a_32_bit_program_follows_the_64_bit_command_s_experiment(profiler, guest_32):
    env, scene = guest_32
    target = ["--", scene, "fragment", "--amount", 80, "--frames", 10**9]
    process = profiler.command("diagnose", "--format", "json", *target, env=env)
    assert '"verdict": "fragment"' in process.stdout, process.stdout + process.stderr


def test_debian_s_32_bit_glxgears(profiler, guest_32):
    gears = [I386.loader, next(I386.root.glob("usr/bin/glxgears*"))]
    summary = profiler.run("--", "timeout", 2, *gears, env=guest_32[0], status=124).summary()
    assert summary["frames"] > 20
    assert summary["draws_joined"] >= 0.9 * summary["draws"] > 0


def test_an_arm_guest_on_a_stock_gles_host_as_in_termux(tmp_path):
    mesa, scene = build_guest(ARM64, tmp_path)
    emulator = ["qemu-aarch64", "-E", f"LD_LIBRARY_PATH={mesa}:{ARM64.library_path}"]
    with vtest_server({"VTEST_USE_GLES": "1"}, stock=True) as socket:
        env = {**guest_environment(socket), "VIRGLPROF_OUTPUT": str(tmp_path / "arm.vprof")}
        process = execute([*emulator, scene, "passes", "--size", 512, *OFFSCREEN], env=env)
    assert process.returncode == 0, process.stderr

    capture = Capture(tmp_path / "arm.vprof", process)
    summary = capture.summary()
    assert (summary["sides"], summary["limit"], summary["samples_invalid"]) == ("guest", "gpu", 0)
    assert summary["gpu_ns"] == pytest.approx(capture.scene["frame_ns"], rel=0.25)
