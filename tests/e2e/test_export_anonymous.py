# SPDX-License-Identifier: MIT
"""`export --anonymous` keeps planted secrets out of every format, and changes no figure."""

import base64
import contextlib
import gzip
import json
import re
import shutil
import sqlite3
import zlib

import pytest

from harness import BUILD, SCENE, Capture
from perfetto import inflated
from profiles import make, save

FORMATS = ["perfetto", "html", "sqlite", "apitrace", "folded", "pprof"]
LABEL = 'secret-label "in quotes" secret-tail'
SCENES = [
    ["labels", "--frames", 5, "--text", LABEL],
    ["stall", "--frames", 3, "--text", "secret-argument"],
    ["physics", "--frames", 8, "--text", "secret-thread"],
]
# The scenes' own labels and groups, their source file, and the text of a shader.
SECRETS = [
    *["secret-label", "secret-tail", "secret-argument", "secret-thread", "secret-folder"],
    *["secret-file", "shadow map", "world/shadows", "particles", "features.c", str(BUILD)],
    "#version",
]


def decoded(path):
    """All of its text, with whatever is packed inside it."""
    data = inflated(path) if path.suffix == ".perfetto" else path.read_bytes()
    parts = [gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data]
    for packed in re.findall(rb"[A-Za-z0-9+/]{40,}=*", data) if data.startswith(b"<!") else []:
        with contextlib.suppress(ValueError, zlib.error):
            parts.append(base64.b64decode(packed))
            parts.append(zlib.decompress(parts[-1], zlib.MAX_WBITS | 32))
    return b"\n".join(parts).decode(errors="replace").replace("\\/", "/")


def export(capture, kind, *options):
    folder = capture.path.parent / "-".join(["out", *map(str, options)])
    folder.mkdir(exist_ok=True)
    return capture.export(kind, *options, folder=folder)


@pytest.fixture(scope="module")
def planted(module_profiler):
    folder = module_profiler.folder / "secret-folder"
    folder.mkdir()
    game = shutil.copy(SCENE, folder / "my - game")
    script = "; ".join('"$0" ' + " ".join(f"'{word}'" for word in words) for words in SCENES)
    options = ["--contents", "shaders,uniforms", "--sample", 2000]
    made = module_profiler.run(*options, "--", "sh", "-c", script, game)
    return Capture(made.path.rename(folder / "secret-file.vprof"))


def contexts(capture):
    return [f"{each['pid']}:{each['context']}" for each in capture.summary()["contexts"]]


def found_in(capture, *options):
    outputs = [(kind, []) for kind in FORMATS]
    outputs += [("html", ["--context", context]) for context in contexts(capture)]
    found = {}
    for kind, choice in outputs:
        text = decoded(export(capture, kind, *choice, *options))
        found.setdefault(kind, set()).update(secret for secret in SECRETS if secret in text)
    return found


def test_no_secret_is_left(planted):
    plain = found_in(planted)
    assert set().union(*plain.values()) == set(SECRETS)
    assert all(plain[kind] for kind in FORMATS if kind != "apitrace")
    assert found_in(planted, "--anonymous") == {kind: set() for kind in FORMATS}


def numbers_in(path):
    """Each table's rows, without their text."""
    with contextlib.closing(sqlite3.connect(path)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {
            table: sorted(
                repr([cell for cell in row if not isinstance(cell, str)])
                for row in database.execute(f"SELECT * FROM {table}")
            )
            for (table,) in tables
        }


def test_figures_and_names_stay(planted):
    path = export(planted, "sqlite", "--anonymous")
    assert numbers_in(path) == numbers_in(export(planted, "sqlite"))
    with contextlib.closing(sqlite3.connect(path)) as database:
        groups = {group for (group,) in database.execute('SELECT "group" FROM draws')}
        (summary,) = database.execute("SELECT summary FROM summaries").fetchone()
    assert groups == {None, "group 1", "group 1/group 2", "group 3"}
    source = json.loads(summary)["source"]
    assert source["command"] == source["name"] == planted.summary()["source"]["name"] == "my - game"
    assert re.search(r"touch_busy_buffer \(file \d+:\d+\)", decoded(path))


@pytest.mark.parametrize("kind", ["perfetto", "html", "sqlite"])
def test_a_profile_loses_its_name_and_messages(profiler, kind):
    profile = Capture(save(profiler, "secret-file.prof", make() + "error: no secret-trace\n"))
    assert "secret-file" in decoded(export(profile, kind))
    assert "secret" not in decoded(export(profile, kind, "--anonymous"))
    assert profile.summary()["source"]["name"] == "secret-file.prof"


@pytest.mark.parametrize("title", ["game: secret room", "./game --user=/home/secret"])
def test_a_name_that_was_written_over(profiler, title):
    command = ["--", "bash", "-c", 'exec -a "$1" "$0" plain', SCENE, title]
    made, unwrapped = profiler.run(*command), profiler.run("--stock-guest", *command)
    assert made.summary()["source"]["name"] == SCENE.name
    for capture in made, unwrapped:
        assert "secret" not in decoded(export(capture, "sqlite", "--anonymous"))


@pytest.mark.slow
def test_a_replay_loses_its_trace(profiler):
    tracing = ["apitrace", "trace", "-o", "secret.trace", SCENE, *SCENES[0]]
    profiler.run("--bare", "--", *tracing)
    replay = profiler.run("secret.trace")
    assert replay.summary()["source"]["name"] == SCENE.name
    assert "secret.trace" in decoded(export(replay, "perfetto"))
    for kind in ("perfetto", "html", "sqlite", "apitrace"):
        assert "secret" not in decoded(export(replay, kind, "--anonymous"))


def test_the_guests_own_gpu_times_are_read_alike(profiler):
    capture = profiler.scene("fragment", "--frames", 5, options=["--stock-host"])
    with contextlib.closing(sqlite3.connect(export(capture, "sqlite", "--anonymous"))) as database:
        ((text,),) = database.execute("select summary from summaries")
    anonymous, whole = json.loads(text), capture.summary()
    assert "The host renders in software." in anonymous["verdict"]
    assert anonymous["notes"] == whole["notes"]
