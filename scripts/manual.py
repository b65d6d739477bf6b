# SPDX-License-Identifier: MIT
"""Writes the man pages, from the command's --help and from docs/.

usage: manual.py VIRGLPROF OUTPUT_FOLDER

Nothing is written twice, so the manual cannot fall out of step. That is also why lowdown sets the
pages and not scdoc: it reads the Markdown that the docs are in, tables included.
"""

import json
import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"

# What describes each page: a whole file, its opening ("file#"), or one of its sections.
SOURCES = {
    "run": ["usage.md#run", "stubs.md"],
    "diagnose": ["experiments.md#", "experiments.md#diagnose", "experiments.md#Method"],
    "shaders": ["experiments.md#", "experiments.md#shaders", "experiments.md#Method"],
    "report": ["reports.md", "cpu.md"],
    "explain": ["findings.md"],
    "diff": ["diff.md"],
    "compare": ["compare.md"],
    "merge": ["usage.md#merge", "apitrace.md#merge", "apitrace.md#Input"],
    "export": ["export.md", "page.md"],
    "inspect": ["contents.md"],
    "list": ["live.md#", "live.md#list and ctl"],
    "ctl": ["live.md#", "live.md#list and ctl", "live.md#Slow frames only"],
    "top": ["live.md#", "live.md#top"],
    "host": ["vms.md#virglprof host", "vms.md#Setting up a VMM"],
    "libvirt": ["vms.md#libvirt"],
    "doctor": ["usage.md#doctor"],
}


def escape(text: str) -> str:
    return re.sub(r"([\\`*_<>\[\]|#&])", r"\\\1", text)


def excerpt(source: str) -> str:
    """Returns that part of the docs, with its headings one level below a man page's."""
    name, has_section, section = source.partition("#")
    text = (DOCS / name).read_text()
    title, _, text = text.partition("\n")
    if has_section:
        text = (text.split(f"\n## {section}\n")[1] if section else text).split("\n## ")[0]
    if section and not (name == "apitrace.md" and section in SOURCES):
        title = section

    text = re.sub(r"^(!\[|<!--).*\n", "", text, flags=re.MULTILINE)
    text = re.sub(r"\[Performance\]\([^)]+\)", "performance.md", text)
    text = re.sub(r"\[([^\]]+)\]\([^)]+\)", r"\1", text)
    text = re.sub(r"^###+ ", "## ", text, flags=re.MULTILINE)
    return f"## {title.lstrip('# ')}\n{as_lists(text)}\n"


def as_lists(text: str) -> str:
    """Turns tables into tagged paragraphs: their cells are too long for a terminal's columns."""

    def convert(table: re.Match[str]) -> str:
        head, _, *rows = (re.split(r"(?<!\\)\|", line)[1:-1] for line in table[0].splitlines())
        # With more columns, each cell gets its heading.
        entries = [f"*{head[0].strip()}*\n: *{head[1].strip()}*\n"] if len(head) == 2 else []
        for tag, *cells in rows:
            parts = [
                (f"*{name.strip()}*: " if len(cells) > 1 and name.strip() else "") + cell.strip()
                for name, cell in zip(head[1:], cells)
                if cell.strip()
            ]
            entries.append(f"{tag.strip() or '-'}\n: " + "  \n  ".join(parts) + "\n")
        return "\n".join(entries).replace("\\|", "|")

    return re.sub(r"(?:^\|.*\n?)+", convert, text, flags=re.MULTILINE)


def description(sources: list[str]) -> str:
    """The first heading is dropped, since the page's own stands for it."""
    return "".join(excerpt(source) for source in sources).partition("\n")[2]


def help_of(virglprof: str, *command: str) -> str:
    return subprocess.run(
        [virglprof, *command, "--help"],
        env={**os.environ, "LC_ALL": "C.UTF-8"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    ).stdout


def findings(virglprof: str) -> list[str]:
    """All that `explain` says of each."""
    listed = subprocess.check_output([virglprof, "explain", "--format", "json"])
    parts = ["# FINDINGS"]
    for rule in json.loads(listed)["rows"]:
        parts += [f"## {rule['id']}", *(escape(rule[key]) for key in ("title", "why", "fix"))]
        for key in ("before", "after") if rule["before"] else ():
            parts += [f"{key.title()}:", textwrap.indent(rule[key], "    ")]
    return parts


def command_page(virglprof: str, command: str, job: str) -> str:
    usage, *blocks = help_of(virglprof, command).strip().split("\n\n")
    first_options = next(i for i, block in enumerate(blocks) if block.startswith("Help Options"))
    synopsis = usage.split(command, 1)[1].replace("…", "...")
    examples = [block for block in blocks if block.startswith("Example")]
    summary = [
        re.sub(r"^  ", "    ", block, flags=re.MULTILINE) if block[0] == " " else escape(block)
        for block in blocks[:first_options]
    ]
    options = [
        f"**{escape(names)}**" + (f" *{escape(value)}*" if value else "") + f"\n: {escape(text)}\n"
        for block in reversed(blocks[first_options : first_options + 2])
        for names, value, text in re.findall(
            r"^  ((?:-., )?--[\w-]+)(?:=(\S+))? +(.*)", block, re.MULTILINE
        )
    ]
    return "\n\n".join(
        [f"# NAME\n\nvirglprof-{command} - {escape(job[0].lower() + job[1:])}"]
        + [f"# SYNOPSIS\n\n**virglprof {command}**{escape(synopsis)}", "# DESCRIPTION", *summary]
        + ["# OPTIONS", *options, "# EXAMPLES"]
        + ["\n".join("  " + line for line in block.splitlines()[1:]) for block in examples]
        + ["# DETAILS", description(SOURCES[command])]
        + (findings(virglprof) if command == "explain" else [])
        + [see_also(["virglprof(1)"])]
    )


def see_also(pages: list[str]) -> str:
    names = ", ".join(f"**{page.replace('(', '**(')}" for page in pages)
    return f"# SEE ALSO\n\n{names}\n\nThe manual is in share/doc/virglprof, as under /usr.\n"


def main_page(jobs: dict[str, str]) -> str:
    opening = excerpt("usage.md#")
    return "\n\n".join(
        ["# NAME\n\nvirglprof - time a GL program on both sides of VirGL"]
        + ["# SYNOPSIS\n\n**virglprof** *COMMAND* \\[*OPTION*...\\]  \n**virglprof --version**"]
        + [
            "# COMMANDS",
            *(f"**virglprof-{name}**(1)\n: {escape(job)}" for name, job in jobs.items()),
        ]
        + ["# OUTPUT AND EXIT STATUS", opening[opening.index("Results go") :]]
        + ["# EXAMPLES\n\n    virglprof run -- glxgears\n    virglprof diagnose -- ./game"]
        + ["# ENVIRONMENT", description(["setup.md#By hand", "trees.md#Using the build"])]
        + [see_also(["virglprof-capture(5)", "apitrace(1)"])]
    )


def format_page() -> str:
    return "\n\n".join(
        ["# NAME\n\nvirglprof-capture - the format of virglprof's .vprof files", "# DESCRIPTION"]
        + [excerpt("format.md"), see_also(["virglprof(1)", "virglprof-merge(1)"])]
    )


def write(folder: Path, name: str, markdown: str, version: str) -> None:
    title, section = name.upper().split(".")
    fields = {"title": title, "section": section, "source": version, "date": " "}
    roff = subprocess.run(
        ["lowdown", "-s", "-Tman", "--out-no-smarty", "--parse-no-metadata", "--parse-no-autolink"]
        + [f"-M{key}={value}" for key, value in fields.items()],
        input=markdown,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    ).stdout
    # No hyphenation or filling: either would break an option's name.
    roff = re.sub(r"^(\.TH .*\n)", r"\1.nr HY 0\n.nh\n.ad l\n", roff, count=1, flags=re.MULTILINE)
    roff = roff.replace("\n.nf\n", "\n.in +4\n.nf\n").replace("\n.fi\n", "\n.fi\n.in\n")
    (folder / name).write_text(roff, encoding="utf-8")


def main() -> None:
    virglprof, folder = os.path.abspath(sys.argv[1]), Path(sys.argv[2])
    version = subprocess.check_output([virglprof, "--version"], text=True).strip()
    jobs = dict(re.findall(r"^  (\w+) +(.*)", help_of(virglprof), re.MULTILINE))

    for command, job in jobs.items():
        write(folder, f"virglprof-{command}.1", command_page(virglprof, command, job), version)
    write(folder, "virglprof-capture.5", format_page(), version)
    write(folder, "virglprof.1", main_page(jobs), version)


if __name__ == "__main__":
    main()
