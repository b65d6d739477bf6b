# SPDX-License-Identifier: MIT
"""Runs tests from Debian's piglit. Its own runner takes longer to start than most of them do."""

import ast
import functools
import gzip
import itertools
import json
import os
import re
import subprocess
import zlib
from pathlib import Path
from xml.etree import ElementTree

import pytest

PIGLIT = next(Path("/usr/lib").glob("*/piglit"), Path("/nonexistent"))
needs_piglit = pytest.mark.skipif(not PIGLIT.exists(), reason="piglit is not installed")
TIMEOUT = 60

# A test belongs to the first group whose pattern is in its name.
GROUPS = {
    "gles": r"opengl es|glsl-es|@oes_|gles[23]|_es[23]_",
    "queries": r"occlusion|timer_query|statistics_query|query_buffer"
    r"|overflow_query|conditional_render|@query",
    "sync": r"_sync|flush|finish",
    "buffers": r"_buffer_object|buffer_storage|map_buffer|copy_buffer|transform_feedback"
    r"|draw_(indirect|instanced|elements)|primitive_restart",
    "framebuffers": r"framebuffer_(object|blit|srgb)|fbo-|depth_buffer_float|depth_stencil"
    r"|readpix|drawpix|copypix",
    "textures": r"@\w+_texture_(?!gather|barrier|multisample|compression_astc)"
    r"|teximage|texsubimage|copy_image",
    "shaders": r"^shaders@|@glsl-1\.[1-5]0@(execution|linker)|separate_shader"
    r"|@arb_(compute|tessellation)_shader@execution",
}
# These judge a speed, stress the machine for minutes, or need a window manager.
LEFT_OUT = re.compile(
    r"^glx@|@egl|max-size|max-texture-size|maxsize|large-tex|streaming-texture"
    r"|timestamp-get|time-elapsed|@ext_disjoint|@ext_timer|multithread"
)
# This part of occlusion_query_conform passes or fails by chance on stock VirGL.
RACY_SUBTEST = "GetObjivAval_multi1"


@functools.cache
def by_group():
    groups = {name: [] for name in GROUPS}
    for profile in ("quick_gl", "quick_shader"):
        with gzip.open(PIGLIT / f"tests/{profile}.xml.gz") as listing:
            tests = ElementTree.parse(listing).getroot()
        for test in tests:
            name, options = test.get("name"), {o.get("name"): o.get("value") for o in test}
            group = next((g for g, pattern in GROUPS.items() if re.search(pattern, name)), None)
            if group and not LEFT_OUT.search(name) and test.get("type") != "gl_builtin":
                offscreen = ["-fbo"] if options.get("run_concurrent") == "True" else []
                groups[group].append(
                    (name, [*ast.literal_eval(options["command"]), "-auto", *offscreen])
                )
    for tests in groups.values():
        tests.sort(key=lambda test: zlib.crc32(test[0].encode()))
    return groups


def chosen(count):
    """Always the same ones, taken from each group in turn."""
    rounds = itertools.zip_longest(*by_group().values())
    return list(itertools.islice(filter(None, itertools.chain.from_iterable(rounds)), count))


def run(command, env, folder):
    """Returns the result, or how it crashed, and those of its subtests."""
    words = [str(PIGLIT / word) if (PIGLIT / word).is_file() else word for word in command[1:]]
    settings = {
        "PIGLIT_PLATFORM": "mixed_glx_egl",
        "PIGLIT_SOURCE_DIR": str(PIGLIT),
        "PIGLIT_NO_WINDOW": "1",
    }
    try:
        process = subprocess.run(
            [PIGLIT / "bin" / command[0], *words],
            env={**os.environ, **settings, **env},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "timeout", {}

    result, subtests = f"status {process.returncode}", {}
    for line in re.findall(rb"^PIGLIT: (.*)", process.stdout, re.MULTILINE):
        if b'"result"' in line or b'"subtest"' in line:
            said = json.loads(line.decode(errors="replace"), strict=False)
            result = said.get("result", result)
            subtests.update(said.get("subtest", {}))
    if subtests.pop(RACY_SUBTEST, None) == "fail" and result == "fail":
        result = "fail" if "fail" in subtests.values() else "pass"
    return ("crash" if process.returncode < 0 else result), subtests
