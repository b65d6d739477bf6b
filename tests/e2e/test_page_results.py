# SPDX-License-Identifier: MIT
"""The pages of `diagnose`, `shaders`, `diff` and `compare`, in a real browser."""

import json

import pytest

import profiles
from harness import PLANTED, SCENE
from slow_paths import run_scene


def headline(browser):
    return " ".join(browser.text("h1").split())


def bar_lengths(browser, within):
    """In pixels, from the top down."""
    image = browser.image(f"{within} canvas").convert("RGB")
    rows = [list(image.crop((0, y, image.width, y + 1)).getdata()) for y in range(image.height)]
    return [row.count((0x6F, 0xB3, 0xE8)) for row in rows]


@pytest.mark.slow
def test_diagnose(browser, profiler):
    result = profiler.experiment("diagnose", *PLANTED["fragment"], options=["--html", "page.html"])
    browser.open(profiler.folder / "page.html")
    assert headline(browser) == result["sentence"]
    rows = {row["Stub"]: row for row in browser.table("#stubs")}
    assert [name.lstrip("+ ") for name in rows] == [row["stub"] for row in result["rows"]]
    assert all(rows["+ fragment"][name].endswith("s") for name in ("Saves", "From", "To"))
    assert "noise" in rows["placebo"]["It removes"] and "pixel" in rows["+ viewport"]["It removes"]
    assert browser.table("#parts")[0]["It is"] == "Fragment shading"
    shown = [each.get_attribute("data-id") for each in browser.all(".finding")]
    assert shown == [row["id"] for row in result["findings"]]

    most = max(row["saving_ns"] or 0 for row in result["rows"]) / result["frame_ns"]
    width = browser.one("#stubs .u-over").size["width"]
    assert 0.5 * most < max(bar_lengths(browser, "#stubs")) / width <= most


@pytest.mark.slow
def test_shaders(browser, profiler):
    result = profiler.experiment("shaders", "pair", options=["--html", "page.html"])
    browser.open(profiler.folder / "page.html")
    assert headline(browser) == result["sentence"] and max(bar_lengths(browser, "#shaders")) > 400
    assert [row["Shader"] for row in browser.table("#shaders")] == [
        row["shader"] for row in result["rows"]
    ]
    assert browser.facts("#shaders").keys() == {"vs", "fs", "raster"}


def test_diff(browser, profiler):
    def costlier(frame, name, program, cpu_ns, gpu_ns):
        return name, program, cpu_ns, (1 + (program == 7)) * gpu_ns + frame % 3 * bool(gpu_ns)

    old = profiles.save(profiler, "<b>old.prof", profiles.make(frames=60))
    new = profiles.save(
        profiler, "new.prof", profiles.make(frames=60, change=costlier, pace=lambda _: 1.5)
    )
    options = ["--by", "function", "--fail-above", 10, "--format", "json", "--html", "page.html"]
    process = profiler.command("diff", old, new, *options)
    assert process.returncode == 3

    browser.open(profiler.folder / "page.html")
    assert headline(browser) == json.loads(process.stdout)["sentence"]
    rest, first = browser.table("#changes")[:2]
    assert rest["What"] == "(between calls): untimed" and first.get("Beyond noise") not in (
        "yes",
        "no",
    )
    assert first["What"] == "glDrawElements: gpu"
    assert [first["Old"], first["Difference"], first["Ratio"]] == ["600 us", "+600 us", "2.00"]
    assert "rests on a single run" in browser.text("#verdict")
    assert "<b>old.prof" in browser.facts("#verdict")["Old"]


def test_a_diff_leads_to_its_cause(browser, profiler):
    old, new = (run_scene(profiler, "finish", mended, frames=10) for mended in (True, False))
    profiler.command("diff", old.path, new.path, "--html", "page.html")
    browser.open(profiler.folder / "page.html")

    commands = [each.get_property("textContent") for each in browser.all("#verdict .source code")]
    assert commands == [each.summary()["source"]["command"] for each in (old, new)]
    assert browser.text(".finding[data-id=finish] summary").endswith("came")
    trips = next(
        row
        for row in browser.table("#causes .panels > :last-child")
        if row["Count"] == "round trips"
    )
    assert float(trips["Difference"]) >= 50
    assert any(row["What"].endswith(": wait") for row in browser.table("#by-function")[:3])
    assert browser.driver.title == "scene - virglprof"


def test_compare(browser, profiler):
    scene = [SCENE, "plain", "--frames", 6, "--size", 32]
    options = ["--rounds", 4, "--format", "json", "--html", "page.html"]
    result = json.loads(profiler.command("compare", *options, "--", *scene).stdout)
    browser.open(profiler.folder / "page.html")
    assert headline(browser) == result["sentence"]
    assert [row["Ratio"] for row in browser.table("#variants")] == [
        f"{row['ratio']:.2f}" for row in result["rows"]
    ]
    assert [row["Part"] for row in browser.table("#parts")] == [
        row["part"] for row in result["parts"]
    ]
    assert browser.all("#rounds canvas")


def test_a_page_that_cannot_be_written_is_refused_first(profiler):
    process = profiler.command("diagnose", "--html", "absent/page.html", "--", SCENE, "plain")
    assert (process.returncode, process.stdout) == (1, "")
    assert "cannot write absent/page.html" in process.stderr


@pytest.mark.parametrize("command", ["diagnose", "shaders"])
def test_a_page_never_replaces_the_trace(profiler, command):
    trace = profiler.folder / "game.trace"
    profiler.run("--bare", "--", "apitrace", "trace", "-o", trace, SCENE, "plain")
    before = trace.read_bytes()
    process = profiler.command(command, "--html", trace, trace)
    assert process.returncode == 1 and "is also an input" in process.stderr
    assert trace.read_bytes() == before


def test_a_comparison_says_what_it_left_out(browser, profiler):
    old = profiles.save(profiler, "old.prof", profiles.make(frames=600))
    new = profiles.save(profiler, "new.prof", profiles.make(frames=610))
    profiler.command("diff", old, new, "--by", "frame", "--html", "page.html")
    browser.open(profiler.folder / "page.html")
    assert "10 frames in only one of the two" in browser.text("#trust")
    assert "at most 500 rows" in browser.text("#trust")
    assert "Only the first 8 rows are drawn" in browser.text("#changes")
