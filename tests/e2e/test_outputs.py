# SPDX-License-Identifier: MIT
"""No command that writes a file loses what was there."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys

import pytest

import profiles
from harness import SCENE, TIMEOUT, VIRGLPROF, execute, wait_until


@pytest.fixture(scope="module")
def capture(module_profiler):
    options = ["--contents", "shaders", "--keep-parts", "parts"]
    return module_profiler.scene("plain", "--frames", 12, options=options).path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def column(path, sql):
    with contextlib.closing(sqlite3.connect(path)) as database:
        return [value for value, in database.execute(sql)]


def succeed(profiler, *arguments):
    process = profiler.command(*arguments)
    assert process.returncode == 0, process.stderr
    return process.stderr


@pytest.mark.parametrize("kind", ["html", "perfetto", "sqlite", "apitrace", "merge", "diff"])
def test_earlier_files_are_kept(profiler, capture, kind):
    command = {
        "merge": ["merge", capture.parent / "parts", "-o"],
        "diff": ["diff", capture, capture, "--html"],
    }.get(kind, ["export", capture, "--to", kind, "-o"])

    for text in ("first", "second", "third"):
        (profiler.folder / "out").write_text(text)
        said = succeed(profiler, *command, "out")
    assert "the earlier out is kept as out~, and the one before as out.~2~" in said
    found = contents(profiler.folder)
    assert len(found.pop("out")) > 100
    assert found == {"out.~1~": b"first", "out.~2~": b"second", "out~": b"third"}


@pytest.mark.slow
@pytest.mark.parametrize("command", ["diagnose", "shaders"])
def test_an_experiment_keeps_an_earlier_page(profiler, command):
    (profiler.folder / "out").write_text("mine")
    succeed(profiler, command, "--html", "out", "--", SCENE, "pair", "--frames", 10**9)
    assert (profiler.folder / "out~").read_text() == "mine"


@pytest.mark.parametrize("kind", ["html", "perfetto", "sqlite", "apitrace"])
def test_an_empty_file_or_the_same_again_needs_no_backup(profiler, capture, kind):
    (profiler.folder / "out").touch()
    for _ in range(2):
        assert "earlier" not in succeed(profiler, "export", capture, "--to", kind, "-o", "out")
    assert os.listdir(profiler.folder) == ["out"]


def test_a_link_that_is_named_is_followed_and_its_file_kept(profiler, capture):
    (profiler.folder / "real").write_text("mine")
    (profiler.folder / "out").symlink_to("real")
    succeed(profiler, "export", capture, "--to", "html", "-o", "out")
    found = contents(profiler.folder)
    assert (profiler.folder / "out").is_symlink() and found["real"].startswith(b"<!DOCTYPE")
    assert found["real~"] == b"mine"


def test_commands_at_once_lose_nothing(profiler, tmp_path_factory):
    """Each has its output open and waits for its input, so that they all finish together."""
    inputs = tmp_path_factory.mktemp("inputs")
    texts = [profiles.make().replace("glDrawArrays", f"glDrawArrays{i}") for i in range(12)]
    assert len(set(texts)) == len(texts)
    export = ["export", "-", "--to", "apitrace"]
    wanted = [execute([VIRGLPROF, *export], input=text).stdout.encode() for text in texts]
    (profiler.folder / "out").write_text("mine")
    (profiler.folder / "out~").write_text("older")

    with open(inputs / "log", "w") as log:
        commands = [
            subprocess.Popen(
                [VIRGLPROF, *export, "-o", profiler.folder / "out"],
                stdin=subprocess.PIPE,
                stderr=log,
            )
            for _ in texts
        ]
    for command, text in zip(commands, texts):
        command.stdin.write(text.encode())
        command.stdin.flush()
    wait_until(lambda: len(os.listdir(profiler.folder)) == 2 + len(texts))
    for command in commands:
        command.stdin.close()
    assert [command.wait(TIMEOUT) for command in commands] == [0] * len(texts)
    assert sorted(contents(profiler.folder).values()) == sorted([b"mine", b"older", *wanted])


@pytest.mark.parametrize("command", ["export", "diff"])
def test_a_capture_in_a_folder_is_an_input_too(profiler, capture, command):
    (profiler.folder / "in").mkdir()
    shutil.copy(capture, profiler.folder / "in/a.vprof")
    rest = ["--to", "html", "-o"] if command == "export" else [capture, "--html"]
    process = profiler.command(command, "in", *rest, "in/a.vprof")
    assert process.returncode == 1 and "in/a.vprof is also an input" in process.stderr
    assert contents(profiler.folder / "in") == {"a.vprof": capture.read_bytes()}


def test_a_history_is_kept_with_its_log(profiler, capture):
    export = ["export", capture, "--to", "sqlite", "-o", "runs.db", "--name"]
    succeed(profiler, *export, "old", "--append")
    crash = """import os, sqlite3
database = sqlite3.connect("runs.db")
database.executescript("PRAGMA journal_mode = WAL; INSERT INTO runs (name) VALUES ('logged')")
os._exit(0)"""
    execute([sys.executable, "-c", crash], cwd=profiler.folder)
    assert (profiler.folder / "runs.db-wal").exists()

    assert "--append adds a run" in succeed(profiler, *export, "new")
    succeed(profiler, *export, "newer")
    assert [
        column(profiler.folder / name, "SELECT name FROM runs")
        for name in ("runs.db.~1~", "runs.db~", "runs.db")
    ] == [["old", "logged"], ["new"], ["newer"]]


def test_appending_to_a_file_of_one_byte(profiler, capture):
    (profiler.folder / "one").write_text("x")
    process = profiler.command("export", capture, "--to", "sqlite", "--append", "-o", "one")
    assert process.returncode == 1 and (profiler.folder / "one").read_text() == "x"


def test_another_programs_database_is_left_alone(profiler, capture):
    column(profiler.folder / "shop.db", "CREATE TABLE orders (x)")
    before = contents(profiler.folder)
    process = profiler.command("export", capture, "--to", "sqlite", "-o", "shop.db")
    assert process.returncode == 1 and "it is another program's database" in process.stderr
    assert contents(profiler.folder) == before


@pytest.mark.parametrize("folder", ["real", "link"])
def test_extract_keeps_edits_and_writes_through_no_link(profiler, capture, folder):
    real = profiler.folder / "real"
    real.mkdir()
    (profiler.folder / "link").symlink_to("real")
    extract = ["inspect", capture, "--extract", folder]
    succeed(profiler, *extract)
    first = contents(real)
    assert "kept" not in succeed(profiler, *extract) and contents(real) == first

    edited, linked = sorted(first)[:2]
    (real / edited).write_text("edited")
    (profiler.folder / "notes").write_text("notes")
    (real / linked).unlink()
    (real / linked).symlink_to("../notes")
    assert "kept 2 earlier files that differed" in succeed(profiler, *extract)
    assert contents(real) == {**first, f"{edited}~": b"edited", f"{linked}~": b"notes"}
    assert (real / f"{linked}~").is_symlink() and contents(profiler.folder) == {"notes": b"notes"}
