# SPDX-License-Identifier: MIT
"""Runs ./dev and its parts, and makes the source trees that a user of them would have."""

import functools
import os
import re
import shutil
import subprocess

import pytest

from harness import CACHE, ROOT, execute

HOUR = 3600
MESA, SECOND_MESA, VIRGLRENDERER = "mesa-25.0.7", "mesa-26.1.6", "virglrenderer"
NEWER_VIRGLRENDERER = "virglrenderer-1.3.0"

# The least that serves a guest over vtest, with GLX and EGL.
SMALL_MESA = [
    f"-D{option}"
    for option in (
        "gallium-drivers=virgl,softpipe vulkan-drivers= platforms=x11 glx=dri glvnd=enabled "
        "llvm=disabled video-codecs= gallium-va=disabled valgrind=disabled libunwind=disabled "
        "lmsensors=disabled zstd=disabled buildtype=release"
    ).split()
]


def can_mount():
    return os.geteuid() == 0 and execute(["unshare", "--mount", "true"]).returncode == 0


needs_root = pytest.mark.skipif(not can_mount(), reason="only root can make a mount namespace")


def succeed(command, env=None, **options):
    """Runs a step that may take long, and returns its standard output."""
    process = execute(
        command, env={"VIRGLPROF_CACHE": str(CACHE), **(env or {})}, timeout=HOUR, **options
    )
    assert process.returncode == 0, (process.stdout + process.stderr)[-6000:]
    return process.stdout


def passed(output):
    """How many tests a ./dev test passed, if it failed none."""
    counts = re.fullmatch(r"(\d+) passed, 0 failed", output.splitlines()[-1])
    return int(counts[1]) if counts else 0


def dev_function(script, root=ROOT, cache=CACHE, env=None):
    sources = "".join(
        f'. "{ROOT}/scripts/{name}.sh"; ' for name in ("output", "packages", "download", "sources")
    )
    return execute(
        ["bash", "-euo", "pipefail", "-c", sources + script],
        env={"ROOT": str(root), "CACHE": str(cache), **(env or {})},
        timeout=HOUR,
    )


@functools.cache
def tarball(name):
    if name == NEWER_VIRGLRENDERER:
        path = ROOT.parent / f"shared/data/{name}.tar.xz"
        if not path.exists():
            pytest.skip(f"the source of {name} is not in ../shared/data")
        return str(path)

    process = dev_function(f"fetch_tarball {name}")
    if process.returncode:
        pytest.skip(f"the source of {name} cannot be had: {process.stderr.splitlines()[-1]}")
    return process.stdout.strip()


def unpack(name, tree):
    tree.mkdir(parents=True)
    subprocess.run(["tar", "-xf", tarball(name), "--strip-components=1", "-C", tree], check=True)
    return tree


def contents(tree):
    return {
        str(path.relative_to(tree)): (path.read_bytes(), path.stat().st_mode)
        for path in tree.rglob("*")
        if path.is_file()
    }


def clone(folder):
    """A clone from a git URL, of this checkout as it is now and not as it was last committed."""
    origin = folder.parent / "origin"
    names = succeed(["git", "ls-files", "-z", "-co", "--exclude-standard"], cwd=ROOT).split("\0")
    for name in filter(lambda name: name and os.path.lexists(ROOT / name), names):
        (origin / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, origin / name, follow_symlinks=False)
    for step in ("init", "add -A", "-c user.name=test -c user.email=test@invalid commit -m all"):
        succeed(["git", *step.split()], cwd=origin)
    succeed(["git", "clone", origin.as_uri(), folder])
    shutil.rmtree(origin)
    return folder


def meson(tree, *arguments):
    """Paths are hashed relative to the tree, so that the next run hits the compiler cache."""
    path = os.pathsep.join(p for p in os.get_exec_path() if not p.rstrip("/").endswith("/shims"))
    env = {"PATH": path, "CCACHE_BASEDIR": str(tree.parent)}
    return succeed(arguments if arguments[0] == "ninja" else ["meson", *arguments], env, cwd=tree)
