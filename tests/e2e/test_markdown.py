# SPDX-License-Identifier: MIT
"""`--format markdown`, as GitHub's own parser renders it."""

import datetime
import html
import os
import re

import pytest

from harness import ROOT, Capture, execute

HOSTILE = (
    r"a|b \| `x` ``y *z* _u_ [l](http://e.org) <b>h</b> &amp; ~~s~~ $m$ www.e.org"
    "\n# @all #12 !3 :smile:"
)
SHOWN = HOSTILE.replace("\n", "\\n")
OURS = set("h2 h3 p strong ul ol li table thead tbody tr th td code pre".split())


def render(text):
    """Checks that nothing but our own layout came of it, and that a site would link nothing."""
    options = ["--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
    page = execute(["cmark-gfm", *options], input=text).stdout
    assert set(re.findall(r"<(\w+)", page)) <= OURS
    assert not re.search(r"[@#!$|*]|:smile:", re.sub(r"(?s)<code.*?</code>", "", page))
    return page


def words(page):
    return html.unescape(re.sub("<[^>]*>", "", page))


def tables(page):
    return [
        [
            [words(cell) for cell in re.findall(r"<t[hd]\b[^>]*>(.*)</t[hd]>", row)]
            for row in table.split("<tr>")[1:]
        ]
        for table in re.findall(r"(?s)<table>.*?</table>", page)
    ]


def environment(page):
    assert page.endswith("</table>\n")
    return {title: values for title, *values in tables(page)[-1][1:]}


@pytest.fixture(scope="module")
def capture(module_profiler):
    return module_profiler.scene("labels", "--frames", 8, "--text", HOSTILE)


def test_the_summary(capture):
    page = render(capture.report("--format", "markdown"))
    summary = capture.summary()
    assert f"<p><strong>{summary['verdict']}</strong></p>" in html.unescape(page)
    assert "<pre" not in page and "<li><strong>Frames:</strong> 7 at " in page
    assert f"--text {SHOWN}" in words(page)
    assert any(SHOWN in row[0] for table in tables(page) for row in table)

    facts = environment(page)
    system = os.uname()
    assert facts["Guest kernel"] == facts["Host kernel"] == [f"Linux {system.release}"]
    assert facts["Guest CPU"] == facts["Host CPU"] and system.machine in facts["Host CPU"][0]
    assert facts["VMM"] == ["virgl_test_server"]
    assert facts["Host Mesa"][0] in summary["source"]["versions"]["host_gl"]
    assert [text for (text,) in facts.values()] == list(summary["source"]["environment"].values())
    date = datetime.datetime.strptime(facts["Date"][0], "%Y-%m-%dT%H:%M:%S%z")
    assert abs(date.timestamp() - capture.path.stat().st_mtime) < 300


def test_every_table_has_its_rows_and_warnings(module_profiler, capture):
    views = re.search(r"takes (.*), not", module_profiler.command("report", "--by", "?").stderr)[1]
    for view in set(re.split(", | or ", views)) - {"finding"}:
        text, document = (
            module_profiler.command("report", capture.path, "--by", view, "--format", each)
            for each in ("table", "markdown")
        )
        page = render(document.stdout)
        assert [" ".join(row).split() for row in tables(page)[0]][0] == text.stdout.split("\n")[
            0
        ].split()
        assert len(tables(page)[0]) == len(text.stdout.splitlines()) and document.stderr == ""
        for warning in text.stderr.splitlines():
            assert warning.removeprefix("virglprof: ") in words(page)
    groups = tables(render(capture.report("--by", "group", "--format", "markdown")))[0]
    assert {row[0] for row in groups} == {"name", "-", "world", "world/shadows", SHOWN}


def test_findings_are_a_list_and_a_chart_is_code(capture):
    page = render(capture.report("--by", "finding", "--format", "markdown"))
    assert page.count("<ol>") == 1
    assert page.count("<li><strong>Fix:</strong>") == len(capture.rows("finding")) > 0
    assert "frame 1 " in render(capture.report("--plot", "time", "--format", "markdown")).split(
        "<pre>"
    )[1]


def test_an_old_capture_has_not_this_machines_environment():
    old = Capture(ROOT / "tests/fixtures/format-1.4.vprof")
    facts = environment(render(old.report("--format", "markdown")))
    assert facts["Guest kernel"] == facts["Host CPU"] == facts["Date"] == ["not recorded"]
    assert facts["Guest Mesa"] == [old.summary()["source"]["versions"]["mesa"]]


def test_diff(profiler, capture):
    old = profiler.scene("plain", "--size", 64)
    options = ["--fail-above", "draws=0", "--format", "markdown"]
    process = profiler.command("diff", old.path, capture.path, *options)
    page = render(process.stdout)
    assert process.returncode == 3 and "<strong>Fails: draws went from 1 to 4 a frame" in page
    assert "<li>The resolution differs" in page and "different programs" not in process.stderr
    assert environment(page)["Guest Mesa"][1] == "the same"


def test_a_gate_that_fails_says_why_on_both_streams_and_loses_no_note(profiler, capture):
    def report(*options):
        return profiler.command("report", capture.path, "--format", "markdown", *options)

    failed = report("--fail-on", "software-host")
    assert failed.returncode == 3
    assert "found software-host" in failed.stdout and "found software-host" in failed.stderr
    refused = report("--fail-on", "any", "--by", "frame", "--frames", "0-0")
    assert refused.returncode == 1 and "The GPU was timed" in refused.stdout


def test_doctor(profiler):
    page = render(profiler.command("doctor", "--format", "markdown").stdout)
    assert ["wrapper", "ok"] in [row[:2] for row in tables(page)[0]]
    assert ["not recorded"] not in environment(page).values()


def test_other_commands_refuse_it_and_errors_stay_errors(profiler, capture):
    process = profiler.command("list", "--format", "markdown")
    assert process.returncode == 2 and "takes table, csv or json, not 'markdown'" in process.stderr
    options = ["--plot", "time", "--frames", "900-", "--format", "markdown"]
    process = profiler.command("report", capture.path, *options)
    assert process.returncode == 1 and "no whole frame to plot" in process.stderr
