# SPDX-License-Identifier: MIT
"""Keeps options, --help, the man pages, the docs and shell completion in step."""

import functools
import re

import pytest

from harness import BUILD, ROOT, VIRGLPROF, execute

COMMANDS = [path.stem.removeprefix("cmd_") for path in sorted(ROOT.glob("tools/cli/cmd_*.c"))]
DOCS = {path.name: path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]}
COMPLETION = BUILD / "share/bash-completion/completions/virglprof"
OPTION = r"(?<![\w-])--[a-z][\w-]*"


@functools.cache
def help_of(command):
    process = execute([VIRGLPROF, command, "--help"])
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout


def options_of(command):
    return set(re.findall(r"^  (?:-., )?(--[\w-]+)", help_of(command), re.MULTILINE))


def manual(name):
    env = {"MANPATH": str(BUILD / "share/man"), "MANWIDTH": "80"}
    process = execute(["man", "--warnings", name], env=env)
    assert (process.returncode, process.stderr) == (0, "")
    return process.stdout


def complete(line):
    script = """source "$1"; COMP_WORDS=("${@:2}"); COMP_CWORD=$(($# - 2))
        _virglprof; printf '%s\\n' "${COMPREPLY[@]}" """
    words = re.split(" ", line.replace("=", " = ").replace("=  ", "= "))
    return set(
        execute(["bash", "-c", script, "bash", COMPLETION, VIRGLPROF, *words]).stdout.split()
    )


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_and_example_is_in_the_manual(command):
    page = manual(f"virglprof-{command}")
    listed = page[page.index("\nOPTIONS") : page.index("\nEXAMPLES")]
    assert set(re.findall(r"^ {7}(?:-., )?(--[\w-]+)", listed, re.MULTILINE)) == options_of(command)

    examples = re.findall(
        r"^  (.*virglprof .*)", help_of(command).split("\nExample")[1], re.MULTILINE
    )
    assert any(f"virglprof {command}" in example for example in examples)
    assert all(" ".join(example.split()) in " ".join(page.split()) for example in examples)
    assert len(page[page.index("\nDETAILS") :].split()) > 60
    assert "](" not in page and "|---" not in page


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_docs_and_completes(command):
    documented = set(re.findall(OPTION, " ".join(DOCS.values()))) | {"--help", "--output"}
    assert options_of(command) - documented == set()
    assert complete(f"{command} --") == options_of(command)


def test_every_example_uses_options_that_exist():
    text = "\n".join([*DOCS.values(), *map(help_of, COMMANDS)])
    uses = re.findall(rf"virglprof ({'|'.join(COMMANDS)}) ([^`'\n#]*)", text)
    assert len(uses) > 60
    for command, rest in uses:
        ours = f" {rest} ".split(" -- ")[0]
        assert set(re.findall(OPTION, ours)) <= options_of(command), f"{command} {rest}"


def test_the_main_page_lists_every_command_and_variable():
    page = manual("virglprof")
    assert set(re.findall(r"virglprof-(\w+)\(1\)", page)) == set(COMMANDS) == complete("")
    assert {"VIRGLPROF_OUTPUT", "VIRGLPROF_HOST_ALLOW", "VIRGLPROF_MESA"} <= set(
        re.findall(r"\w+", page)
    )


def test_the_page_of_explain_has_each_finding_whole():
    page = manual("virglprof-explain").split("\nFINDINGS")[1]
    assert page.index("map-reads-back") < page.index("\n   finish") < page.index("glFinish();")


def test_the_format_has_a_page():
    page = manual("virglprof-capture")
    assert all(
        heading in page for heading in re.findall(r"^#+ (.*)", DOCS["format.md"], re.MULTILINE)
    )


def test_links_in_the_docs_lead_somewhere():
    for name, text in DOCS.items():
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
            folder = ROOT if name == "README.md" else ROOT / "docs"
            assert (folder / path).exists(), f"{name}: {path}"
            headings = re.findall(
                r"^#+ (.*)", DOCS.get((folder / (path or name)).name, ""), re.MULTILINE
            )
            anchors = {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}
            assert not anchor or anchor in anchors, f"{name}: {path}#{anchor}"


@pytest.mark.parametrize(
    "command, option, rest",
    [
        *(("run", option, "-- true") for option in "format transport record gpu-timing".split()),
        *(("run", option, "-- true") for option in "frame-on stub contents".split()),
        ("run", "vm-accel", "--transport qemu -- true"),
        ("run", "vm-display", "--transport qemu -- true"),
        ("report", "by", "file"),
        ("report", "plot", "file"),
        ("diff", "by", "old new"),
        ("export", "to", "file -o out"),
    ],
)
def test_completion_offers_the_values_that_an_option_takes(profiler, command, option, rest):
    refusal = profiler.command(command, f"--{option}=?", *rest.split()).stderr
    taken = set(re.split(", | or ", re.search(r"takes (.*), not '\?'", refusal)[1]))
    assert complete(f"{command} --{option} ") == complete(f"{command} --{option}=") == taken


def test_completion_inside_lists_and_after_the_options():
    assert complete("run --stub fragment,tex") == {"fragment,textures"}
    assert complete("ctl 12 st") == {"status", "start", "stop", "stub"}
    assert "glxgears" in complete("run -- glxg")
    assert complete("run -- game --re") == complete("report ") == set()
