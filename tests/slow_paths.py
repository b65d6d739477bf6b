# SPDX-License-Identifier: MIT
"""The scenes that take one slow path each, by the id of their finding."""

RULES = """
    map-busy-buffer map-reads-back buffer-readback pixel-readback upload-from-pbo format-conversion
    resource-churn small-uploads unchanged-upload finish frequent-flush query-wait client-arrays
    primitive-conversion small-draws large-uniform-block program-switches target-switches
    software-fallback overdraw compressed-fallback mipmaps-each-frame late-compile recompile
    context-switches slow-blit host-swizzle cpu-hotspot
""".split()


def scene_of(rule, mended=False, frames=20):
    return [f"slow-{rule}", "--frames", frames, *(["--text", "mended"] if mended else [])]


def run_scene(profiler, rule, mended=False, frames=20, recorded=True):
    options = ["--counters"] * (rule == "overdraw") if recorded else ["--record", "off"]
    if rule == "host-swizzle" and not mended:
        options += ["--host-env", "VTEST_USE_GLES=1"]
    return profiler.scene(*scene_of(rule, mended, frames), options=options)


def by_id(findings):
    return {finding["id"]: finding for finding in findings}
