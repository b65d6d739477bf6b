# SPDX-License-Identifier: MIT
"""./dev add-to and remove-from, on the real upstream trees."""

import json
import re
import shutil

import pytest

from checkouts import MESA, NEWER_VIRGLRENDERER, SECOND_MESA, SMALL_MESA, VIRGLRENDERER
from checkouts import contents, meson, succeed, unpack
from harness import ROOT, SCENE, execute

DECODER = "src/vrend_decode.c"
# Otherwise a line that a patch adds would change the messages of those below it.
NO_LINES = [f"-D{language}_args=-U__LINE__ -D__LINE__=0 -w" for language in ("c", "cpp")]
WITH_VENUS = ["-Dvenus=true", "-Dbuildtype=release"]


def dev(*arguments):
    return execute([ROOT / "dev", *arguments])


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    return unpack(VIRGLRENDERER, tmp_path_factory.mktemp("stock") / "tree")


@pytest.fixture
def tree(stock, tmp_path):
    return shutil.copytree(stock, tmp_path / "my tree", symlinks=True)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_adding_twice_and_removing_gives_the_tree_back(tree, stock):
    assert "Added virglprof to virglrenderer 1.1.0" in dev("add-to", tree).stdout
    added = contents(tree)
    assert b"VPROF" in added[DECODER][0] and "src/virglprof/virgl/vrend/vprof_host.c" in added

    written = (tree / DECODER).stat().st_mtime_ns
    assert dev("add-to", tree).returncode == 0
    assert contents(tree) == added and (tree / DECODER).stat().st_mtime_ns == written

    assert dev("remove-from", tree).returncode == 0
    assert contents(tree) == contents(stock)


def test_the_user_s_own_changes_are_kept(tree, stock):
    (tree / DECODER).write_text("/* before */\n" * 40 + (tree / DECODER).read_text())
    assert dev("add-to", tree).returncode == 0
    (tree / DECODER).write_text((tree / DECODER).read_text() + "/* after */\n")
    assert dev("remove-from", tree).returncode == 0
    expected = "/* before */\n" * 40 + (stock / DECODER).read_text() + "/* after */\n"
    assert (tree / DECODER).read_text() == expected


def test_a_patch_that_does_not_apply_is_named_and_changes_nothing(tree):
    edit(tree / DECODER, "#include", "#  include")
    (tree / "src/vrend_renderer.c").unlink()
    before = contents(tree)
    process = dev("add-to", tree)
    assert process.returncode == 1
    assert re.search(
        r"0002-hooks.patch: src/vrend_decode.c differs near line \d+\n", process.stderr
    )
    assert "0002-hooks.patch: there is no src/vrend_renderer.c" in process.stderr
    assert "this virglrenderer 1.1.0 does not fit. It has been changed" in process.stderr
    assert contents(tree) == before


def test_another_release_is_told_which_fit(tree):
    edit(tree / "meson.build", "version: '1.1.0'", "version: '0.10.4'")
    assert "0.10.4 has not been tried, and may not compile" in dev("add-to", tree).stderr
    dev("remove-from", tree)

    edit(tree / DECODER, "#include", "#  include")
    said = dev("add-to", tree).stderr
    assert "0.10.4 does not fit. virglprof has patches for 1.1.0 and 1.3.0 only" in said
    assert "for virglrenderer-1.1.0:" in said and "Nothing was changed" in said


def test_partial_keeps_what_each_patch_could_not_do_to_one_file(tree):
    (tree / DECODER).write_text("/* rewritten */\n")
    dev("add-to", tree, "--partial")
    rejects = (tree / f"{DECODER}.rej").read_text()
    assert "VPROF_HOST_SUBMIT_SCOPE" in rejects and "VPROF_HOST_CALL(nop" in rejects


def test_partial_leaves_the_rest_to_be_done_by_hand(tree):
    edit(tree / DECODER, "#include", "#  include")
    process = dev("add-to", tree, "--partial")
    assert process.returncode == 1 and "by hand" in process.stderr
    assert "vrend_profiler.h" in (tree / f"{DECODER}.rej").read_text()
    assert "virglprof" in (tree / "meson_options.txt").read_text()


@pytest.mark.parametrize("command", ["add-to", "remove-from"])
@pytest.mark.parametrize("name", ["virgl/vrend/vprof_host.c", "notes.txt"])
def test_an_edit_to_the_module_is_never_lost(tree, command, name):
    dev("add-to", tree)
    (tree / "src/virglprof" / name).write_text("mine")
    before = contents(tree)
    process = dev(command, tree)
    assert process.returncode == 1 and f"src/virglprof/{name}" in process.stderr
    assert contents(tree) == before


def test_other_folders_are_refused(tree):
    for command, folder, reason in [
        ("add-to", tree / "src", "is not the top of a Mesa or virglrenderer source tree"),
        ("add-to", tree / "absent", "is not a folder"),
        ("remove-from", tree, "does not have virglprof in it"),
    ]:
        process = dev(command, folder)
        assert (process.returncode, process.stderr) == (1, f"dev: {folder} {reason}\n")


def test_a_folder_that_holds_no_build_is_named(profiler, tmp_path):
    (tmp_path / "libvirglrenderer.so.1").write_text("stock")
    for name, reason in [
        ("MESA", "has no libgallium"),
        ("VIRGLRENDERER", "without -Dvirglprof=true"),
    ]:
        process = profiler.command("run", "--", SCENE, env={f"VIRGLPROF_{name}": "."})
        assert process.returncode == 125
        assert reason in process.stderr and str(tmp_path) in process.stderr


@pytest.mark.slow
def test_run_uses_the_user_s_virglrenderer(profiler, tree, tmp_path):
    edit(tree / "meson.build", "version: '1.1.0'", "version: '1.1.77'")
    succeed([ROOT / "dev", "add-to", tree])
    meson(
        tree, "setup", "build", "-Dvirglprof=true", "--prefix", tmp_path / "usr", "--libdir", "lib"
    )
    meson(tree, "install", "-C", "build")
    env = {"VIRGLPROF_VIRGLRENDERER": "usr/lib"}
    summary = profiler.scene("draws", "--amount", 10, "--frames", 5, env=env).summary()
    assert summary["draws_joined"] == 50
    assert "1.1.77" in json.dumps(summary["source"])


def code_of(tree, sources):
    """Compiles the files, and returns each object without what only a debugger reads."""
    entries = json.loads((tree / "build/compile_commands.json").read_text())
    assert not any("virglprof" in entry["file"] for entry in entries)
    objects = sorted(e["output"] for e in entries if e["file"].removeprefix("../") in sources)
    meson(tree, "ninja", "-C", "build", *objects)
    return {name: succeed(["objdump", "-sr", name], cwd=tree / "build") for name in objects}


@pytest.mark.slow
@pytest.mark.parametrize("name", [VIRGLRENDERER, NEWER_VIRGLRENDERER, MESA, SECOND_MESA])
def test_with_the_option_off_the_code_is_stock(name, tmp_path):
    tree = unpack(name, tmp_path / "tree")
    before = contents(tree)
    assert name in succeed([ROOT / "dev", "add-to", tree]).split("patches for ")[1]

    # Every header that is patched is included by one of the files that are, or by this one.
    sources = {path for path, file in contents(tree).items() if before.get(path, file) != file}
    sources.add("src/gallium/targets/dri/dri_target.c")
    is_mesa = name.startswith("mesa")
    options = NO_LINES + SMALL_MESA if is_mesa else NO_LINES[:1] + WITH_VENUS
    # Nothing of ours may be needed.
    (tree / "src/virglprof").rename(tmp_path / "module")
    meson(tree, "setup", "build", *options)
    patched = code_of(tree, sources)
    (tmp_path / "module").rename(tree / "src/virglprof")

    succeed([ROOT / "dev", "remove-from", tree])
    without = code_of(tree, sources)
    assert len(without) >= (25 if is_mesa else 3)
    assert [path for path in without if patched[path] != without[path]] == []
