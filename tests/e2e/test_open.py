# SPDX-License-Identifier: MIT
"""`--open` hands a whole page to the user's browser."""

import os

import pytest

from harness import SCENE, wait_until


@pytest.fixture
def opened(profiler):
    """The variables under which a browser copies its page, and the copy once it is there."""
    folder = profiler.folder / "my bin"
    folder.mkdir()
    script = folder / "xdg-open"
    script.write_text(
        f'#!/bin/sh\ncp -- "$1" "{folder}/part" && mv "{folder}/part" "{folder}/seen"\n'
    )
    script.chmod(0o755)

    def seen():
        wait_until((folder / "seen").exists)
        return (folder / "seen").read_bytes()

    return {"PATH": f"{folder}:{os.environ['PATH']}", "BROWSER": ""}, seen


def test_run(profiler, opened):
    env, seen = opened
    name = "-it's $(a) game"
    process = profiler.command(
        "run", "--open", f"--output={name}.vprof", "--", SCENE, "plain", env=env
    )
    assert process.returncode == 0 and (profiler.folder / f"{name}.vprof").exists()
    assert seen() == (profiler.folder / f"{name}.html").read_bytes()
    assert b"<title>scene - virglprof</title>" in seen()


def test_export(profiler, opened):
    _, seen = opened
    capture = profiler.scene("plain")
    env = {"BROWSER": f"sh '{profiler.folder}/my bin/xdg-open'"}
    assert profiler.command("export", capture.path, "--open", env=env).returncode == 0
    assert seen() == capture.path.with_suffix(".html").read_bytes()

    (profiler.folder / "my bin/seen").unlink()
    env = {"BROWSER": f"absent:sh '{profiler.folder}/my bin/xdg-open' %s more"}
    assert profiler.command("export", capture.path, "--open", env=env).returncode == 0
    assert seen() == capture.path.with_suffix(".html").read_bytes()

    process = profiler.command(
        "export", capture.path, "--open", "-o", "b.html", env={"BROWSER": "absent"}
    )
    assert process.returncode == 1 and "wrote b.html, but could not start" in process.stderr
    assert (profiler.folder / "b.html").read_bytes() == seen()


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["export", "a.vprof", "--open", "--to", "sqlite"], "--open goes with --to html"),
        (["export", "a.vprof", "--open", "-o", "-"], "needs a file"),
        (["run", "--open", "--bare", "--", SCENE], "no report for --open"),
    ],
)
def test_what_cannot_be_shown_is_refused(profiler, arguments, message):
    process = profiler.command(*arguments)
    assert process.returncode in (2, 125) and message in process.stderr
    assert not list(profiler.folder.iterdir())
