# SPDX-License-Identifier: MIT
"""`doctor`, and the command's own help."""

import json
import shutil

import pytest

from harness import VIRGLPROF, execute

pytestmark = pytest.mark.headless


def doctor(env=None, command=VIRGLPROF):
    process = execute([command, "doctor", "--format", "json"], env=env)
    return process.returncode, {row["check"]: row for row in json.loads(process.stdout)["rows"]}


def test_a_working_set_up():
    status, checks = doctor()
    assert status == 0
    assert [checks[name]["status"] for name in ("wrapper", "host", "GPU timer", "clocks")] == [
        "ok"
    ] * 4
    assert "llvmpipe" in checks["host"]["detail"]
    assert execute([VIRGLPROF, "doctor"]).stdout.endswith("Profiling works here.\n")


@pytest.mark.parametrize(
    "check, name, value",
    [
        ("another vendor's GL", "__GLX_VENDOR_LIBRARY_NAME", "nvidia"),
        ("zink", "MESA_LOADER_DRIVER_OVERRIDE", "zink"),
        ("Venus", "VK_DRIVER_FILES", "/usr/share/vulkan/icd.d/virtio_icd.json"),
        ("Flatpak", "FLATPAK_ID", "org.example.Game"),
        ("Steam's runtime", "STEAM_RUNTIME", "1"),
        ("indirect GLX", "LIBGL_ALWAYS_INDIRECT", "1"),
    ],
)
def test_what_would_bypass_the_wrapper(check, name, value):
    finding = doctor({name: value})[1][check]
    assert finding["status"] == "warning"
    assert f"{name}={value}" in finding["detail"] and finding["fix"]


def test_a_games_own_libgl(tmp_path):
    (tmp_path / "libGL.so.1").touch()
    finding = doctor({"LD_LIBRARY_PATH": str(tmp_path)})[1]["a private libGL"]
    assert finding["status"] == "warning" and str(tmp_path) in finding["detail"]


def test_a_host_without_gl():
    status, checks = doctor({"GALLIUM_DRIVER": "voodoo"})
    assert (status, checks["host"]["status"]) == (1, "problem")
    assert "GALLIUM_DRIVER" in checks["host"]["fix"]


def test_a_command_away_from_its_libraries(tmp_path):
    status, checks = doctor(command=shutil.copy(VIRGLPROF, tmp_path))
    assert status == 1 and "is missing" in checks["installation"]["detail"]


def test_a_link_to_the_command_works(tmp_path):
    (tmp_path / "link").symlink_to(VIRGLPROF)
    assert doctor(command=tmp_path / "link")[0] == 0


@pytest.mark.parametrize("command", ["run", "report", "merge", "doctor"])
def test_help_has_an_example(command):
    assert f"\n  {command} " in execute([VIRGLPROF, "--help"]).stdout
    process = execute([VIRGLPROF, command, "--help"])
    assert (
        process.returncode == 0 and f"\n  virglprof {command}" in process.stdout.split("Example")[1]
    )


def test_an_unknown_command():
    process = execute([VIRGLPROF, "frobnicate"])
    assert process.returncode == 2 and "unknown command 'frobnicate'" in process.stderr


def test_a_display_that_is_not_there():
    assert doctor({"DISPLAY": ":987"})[1]["display"]["status"] == "warning"
