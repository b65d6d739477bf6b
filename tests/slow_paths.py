# SPDX-License-Identifier: MIT
"""The scenes that take one slow path each, by the id of their finding."""

GLES_HOST = ["--host-env", "VTEST_USE_GLES=1"]

# Options of `run` that each needs.
RULES = {
    "map-busy-buffer": [],
    "map-reads-back": [],
    "buffer-readback": [],
    "pixel-readback": [],
    "upload-from-pbo": [],
    "format-conversion": [],
    "resource-churn": [],
    "small-uploads": [],
    "unchanged-upload": [],
    "finish": [],
    "frequent-flush": [],
    "query-wait": [],
    "client-arrays": [],
    "primitive-conversion": [],
    "small-draws": [],
    "large-uniform-block": [],
    "program-switches": [],
    "target-switches": [],
    "software-fallback": [],
    "overdraw": ["--counters"],
    "compressed-fallback": [],
    "mipmaps-each-frame": [],
    "late-compile": [],
    "recompile": [],
    "context-switches": [],
    "slow-blit": [],
    "host-swizzle": GLES_HOST,
    "cpu-hotspot": [],
}


def scene_of(rule, mended=False, frames=20):
    return [f"slow-{rule}", "--frames", frames, *(["--text", "mended"] if mended else [])]


def by_id(findings):
    return {finding["id"]: finding for finding in findings}
