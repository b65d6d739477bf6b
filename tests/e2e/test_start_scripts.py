# SPDX-License-Identifier: MIT
"""What a start script does to the environment is survived, or else named."""

import os
import shutil
from pathlib import Path

import pytest

from checkouts import needs_root
from harness import SCENE, VIRGLPROF, execute

DRIRC = """<driconf><device><application name="scene" executable="glxinfo">
<option name="force_gl_vendor" value="from /etc/drirc" /></application></device></driconf>"""


def libraries():
    lines = execute(["/sbin/ldconfig", "-p"]).stdout.splitlines()[1:]
    return {line.split()[0]: line.split()[-1] for line in reversed(lines) if "=>" in line}


@pytest.mark.parametrize("platform", ["glx", "egl"])
@pytest.mark.parametrize("line", ["export LD_LIBRARY_PATH=$PWD/lib64", "unset LD_LIBRARY_PATH"])
def test_a_script_that_replaces_the_library_path(profiler, platform, line):
    script = f'{line}; exec "$0" plain --platform {platform}'
    capture = profiler.run("--", "sh", "-c", script, SCENE)
    assert capture.summary()["draws_joined"] == 20


@pytest.mark.unsanitized
def test_a_library_with_much_static_tls(profiler):
    """As jemalloc has. glibc cannot load it beside an audit library."""
    source = "__thread char block[8192]; char *get(void) { return block; }"
    build = "cc -shared -fPIC -ftls-model=initial-exec -x c - -o libtls.so".split()
    assert execute(build, input=source, cwd=profiler.folder).returncode == 0
    script = 'LD_LIBRARY_PATH=$PWD LD_PRELOAD=libtls.so exec "$0" plain --frames 7'
    assert profiler.run("--", "sh", "-c", script, SCENE).summary()["draws_joined"] == 7


def test_a_script_that_chooses_its_driver(profiler):
    process = profiler.command("run", "--", "env", "GALLIUM_DRIVER=softpipe", SCENE, "plain")
    assert "no capture: 'env' sets GALLIUM_DRIVER=softpipe" in process.stderr


@pytest.mark.unsanitized
def test_a_game_with_its_own_gl(profiler):
    own = profiler.folder / "libGL.so.1"
    shutil.copy(libraries()["libz.so.1"], own)
    process = profiler.command("run", "--", "env", f"LD_LIBRARY_PATH={profiler.folder}", "glxgears")
    assert f"brings its own GL, {own}" in process.stderr


@pytest.mark.unsanitized
def test_a_game_with_a_library_that_is_too_old_for_mesa(profiler):
    own = profiler.folder / "libstdc++.so.6"
    shutil.copy(libraries()["libz.so.1"], own)
    process = profiler.command("run", "--", "env", f"LD_LIBRARY_PATH={profiler.folder}", "glxgears")
    assert "cannot load virglprof's Mesa with the LD_LIBRARY_PATH that it has" in process.stderr
    assert str(own) in process.stderr


@needs_root
@pytest.mark.unsanitized
def test_the_systems_drirc_holds(profiler):
    for name in ("upper", "work"):
        os.mkdir(profiler.folder / name)
    Path(profiler.folder / "upper/drirc").write_text(DRIRC)
    script = 'mount -t overlay -o lowerdir=/etc,upperdir=upper,workdir=work none /etc && exec "$@"'
    command = ["unshare", "--mount", "sh", "-c", script, "sh", VIRGLPROF, "run", "--", "glxinfo"]
    process = execute(command, cwd=profiler.folder)
    assert "OpenGL vendor string: from /etc/drirc" in process.stdout
