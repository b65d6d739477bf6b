# SPDX-License-Identifier: MIT
"""The HTML pages, in a real browser."""

import base64
import io
import json
import re

import pytest
from PIL import Image
from selenium.webdriver.common.keys import Keys

import profiles
from browser import Browser
from harness import HOSTILE, PLANTED, ROOT, SCENE, Capture

TIMELINE = "canvas.timeline"
# The middle of a row of the timeline, and where its spans begin.
ROW_HEIGHT, FIRST_ROW, LABELS = 26, 35, 104


@pytest.fixture(scope="module")
def chromium():
    running = Browser()
    yield running
    running.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert chromium.complaints() == []


@pytest.fixture(scope="module")
def capture(module_profiler):
    options = ["--gpu-timing", "serial"]
    return module_profiler.scene("ratio", "--amount", 20, "--frames", 12, options=options)


@pytest.fixture(scope="module")
def page(capture):
    return capture.export("html")


def printed(capture, *options):
    """The rows of a terminal table."""
    headings, *rows = (
        re.split(r"\s{2,}", line.strip()) for line in capture.report(*options).splitlines()
    )
    return [dict(zip(headings, row)) for row in rows]


def open_frame(browser):
    return int(re.match(r"Frame (\d+)", browser.text("#frame-title"))[1])


def test_it_says_what_the_report_says(browser, capture, page):
    browser.open(page)
    words, facts = capture.words(), browser.facts("#verdict")
    assert words.startswith(browser.text("h1"))
    frames = "Frames {frames} at {fps} fps (1% low {1% low}): median {median}, p95 {p95}, max {max}"
    assert frames.format(**facts) in words and f"GPU {facts['GPU']}" in words
    assert all(part in words for part in f"{facts['Guest']}, {facts['Host']}".split(", "))

    for row in browser.table("#programs")[:3]:
        assert f"{row['Program']} {row['Steady GPU']} {row['Draws']} draw" in words
    for row in browser.table("#passes"):
        assert f"{row['Target']} {row['Steady GPU']} {row['Draws']} draws" in words
    stall = browser.table("#stalls")[0]
    assert f"{stall['Call']} {stall['Wait']}" in words
    assert browser.facts("#trust")["Draws"] == "48 of 48 draws joined"

    order = [each.get_attribute("id") for each in browser.all("section")]
    assert order == "verdict frames timeline programs passes stalls functions trust".split()


def test_a_click_opens_a_frame(browser, capture, page):
    browser.open(page)
    bars = browser.one("#frames .u-over").size
    for row in printed(capture, "--by", "frame")[2::7]:
        browser.click("#frames .u-over", (int(row["frame"]) + 0.5) / 12 * bars["width"], 100)
        assert browser.text("#frame-title").startswith(f"Frame {row['frame']}, {row['time']}:")

    browser.press("#frames", "Worst frame")
    assert open_frame(browser) == capture.summary()["worst_frame"]["frame"]


def test_a_drag_zooms_the_frames(browser, page):
    browser.open(page, "#frame=1")
    width = browser.one("#frames .u-over").size["width"]
    drag = browser.point_at("#frames .u-over", 6.5 / 12 * width, 100).click_and_hold()
    drag.move_by_offset(width // 4, 0).release().perform()
    assert open_frame(browser) == 1
    browser.click("#frames .u-over", width / 8, 100)
    assert open_frame(browser) == 6


def test_choosing_a_draw_lights_up_its_halves(browser, capture, page):
    browser.open(page, "#frame=5")
    before = browser.picture(TIMELINE)
    draws = printed(capture, "--by", "draw", "--frames", 5)

    # The GPU is the last of seven rows, and the last draw has half of its time.
    width = browser.one(TIMELINE).size["width"]
    for share in (0.7, 0.6, 0.8, 0.5, 0.4, 0.3, 0.2):
        browser.click(TIMELINE, LABELS + share * (width - LABELS), FIRST_ROW + 6 * ROW_HEIGHT)
        if browser.text("#call").startswith("draw_vbo"):
            break
    (row,) = [row for row in draws if browser.text("#call h3") == f"draw_vbo, call {row['call']}"]
    facts = browser.facts("#call")
    assert [facts[name] for name in ("Guest CPU", "Host CPU", "GPU")] == [
        row[name] for name in ("guest", "host", "gpu")
    ]

    # An outline is in the colour of text, which no span is.
    lit = Image.open(io.BytesIO(base64.b64decode(browser.picture(TIMELINE).split(",")[1])))
    for place in (1, 5, 6):
        top = FIRST_ROW + place * ROW_HEIGHT - 11
        edge = lit.crop((LABELS, top, lit.width, top + 1)).getdata()
        assert any(alpha > 200 and red < 80 for red, _, _, alpha in edge), place
    browser.keys(TIMELINE, Keys.ESCAPE)
    assert browser.picture(TIMELINE) == before


def test_it_works_by_keyboard(browser, capture, page):
    browser.open(page)
    browser.keys("#frames .chart", Keys.END, Keys.LEFT, Keys.LEFT)
    assert open_frame(browser) == 9

    browser.keys(TIMELINE, Keys.RIGHT, Keys.RIGHT)
    second = capture.rows("draw", "--frames", 9)[1]
    assert browser.text("#call h3") == f"draw_vbo, call {second['call']}"
    pictures = set()
    for key in "wdsf":
        browser.keys(TIMELINE, key)
        pictures.add(browser.picture(TIMELINE))
    assert len(pictures) == 4

    browser.open(page, f"#frame=9&call={second['call']}")
    assert browser.text("#call h3") == f"draw_vbo, call {second['call']}"


def test_each_ranking_is_in_the_order_of_a_column(browser, profiler):
    options = ["--gpu-timing", "serial"]
    browser.open(profiler.scene("one-slow-frame", "--frames", 8, options=options).export("html"))
    for within, heading in [
        ("#programs", "Steady GPU"),
        ("#passes", "Steady GPU"),
        ("#stalls", "Wait"),
        ("#functions", "Largest"),
    ]:
        shown = [row[heading] for row in browser.table(within)]
        browser.press(within, heading)
        assert shown == [row[heading] for row in browser.table(within)]


def test_a_table_sorts(browser, capture, page):
    browser.open(page)
    by_guest = [row["name"] for row in capture.rows("function", "--sort", "guest_ns")]
    for heading, names in [
        ("Guest", by_guest),
        ("Guest", by_guest[::-1]),
        ("Function", sorted(by_guest)),
    ]:
        browser.press("#functions", heading)
        assert [row["Function"] for row in browser.table("#functions")] == names
    assert browser.one("#functions th[aria-sort=ascending]").text == "Function"


def test_both_themes_and_more_than_colour(browser, page):
    browser.open(page)
    looks = []
    for _ in range(2):
        looks.append(
            (browser.one("body").value_of_css_property("color"), browser.picture(TIMELINE))
        )
        browser.press("header", "Dark theme")
    assert looks[0][0] != looks[1][0] and looks[0][1] != looks[1][1]

    patterns = set()
    for swatch in browser.all(".legend .swatch"):
        data = swatch.value_of_css_property("background-image").split(",")[1].rstrip('")')
        pixels = list(Image.open(io.BytesIO(base64.b64decode(data))).getdata())
        patterns.add(tuple(pixel == max(pixels) for pixel in pixels))
    assert len(patterns) == len(browser.all(".legend li")) > 3


def test_a_draw_has_its_images(browser, profiler):
    options = ["--contents", "draw-image,swap-image,uniforms,shaders"]
    capture = profiler.scene("supplied-images", "--frames", 3, "--size", 16, options=options)
    second = capture.rows("draw", "--frames", 1)[1]
    browser.open(capture.export("html"), f"#call={second['call']}")

    for within in ("#call", "#frame-calls"):
        shown = browser.one(f"{within} img")
        image = Image.open(io.BytesIO(base64.b64decode(shown.get_attribute("src").split(",")[1])))
        assert (image.getpixel((8, 2)), image.getpixel((8, 13))) == ((0, 0, 255), (255, 0, 0))
        assert shown.get_property("naturalWidth") == 16
    texts = [each.get_property("textContent") for each in browser.all("#call pre")]
    assert texts[0].startswith("uniform ") and "void main" in texts[1]


def test_users_text_stays_text(browser, profiler):
    capture = profiler.scene("labels", "--frames", 3, "--text", HOSTILE)
    browser.open(capture.export("html"), f"#call={capture.rows('draw')[-1]['call']}")
    assert browser.facts("#call")["Group"] == HOSTILE
    assert any(HOSTILE in row["Program"] for row in browser.table("#programs"))
    assert (
        browser.one(".source code").get_property("textContent")
        == capture.summary()["source"]["command"]
    )
    assert not browser.all("img, b") and len(browser.all("script")) == 1


@pytest.mark.parametrize("sides", ["cpu gpu", "cpu", "gpu"])
def test_an_apitrace_profile(browser, profiler, sides):
    profile = Capture(profiles.save(profiler, "a.prof", profiles.make(sides)))
    browser.open(profile.export("html"), "#frame=4")
    assert profile.words().startswith(browser.text("h1"))
    browser.press("#frame-calls", "glDrawElements")
    facts = browser.facts("#call")
    assert facts.get("GPU") == ("600 us" if "gpu" in sides else None)
    assert facts.get("Guest CPU") == ("9.00 us" if "cpu" in sides else None)
    assert browser.facts("#trust")["GPU timing"].endswith("draw" if "gpu" in sides else "off")


@pytest.mark.parametrize("name", ["format-1.3-contents.vprof", "format-1.3/host.vprof"])
def test_older_thinned_and_one_sided_captures(browser, tmp_path, name):
    capture = Capture(ROOT / "tests/fixtures" / name)
    browser.open(capture.export("html", folder=tmp_path))
    assert ("No calls" in browser.text("#frame-calls")) == (not capture.rows("call"))
    browser.keys(TIMELINE, Keys.RIGHT)
    assert capture.words().startswith(browser.text("h1"))
    assert bool(browser.all("#call h3")) == bool(capture.rows("draw"))


def test_a_host_alone_has_its_fences(browser, tmp_path):
    capture = Capture(ROOT / "tests/fixtures/format-1.3/host.vprof")
    browser.open(capture.export("html", folder=tmp_path))
    assert "Fences " + browser.facts("#verdict")["Between"] in capture.words()


def test_a_capture_with_no_frame(browser, profiler):
    capture = profiler.scene("plain", "--frames", 3, "--platform", "offscreen", "--end", "marker")
    browser.open(capture.export("html"))
    browser.press("#frame-calls", "draw_vbo")
    assert browser.text("h1").startswith("The program ended no frame") and browser.all("#call h3")


def bar_lengths(browser, within):
    """In pixels, from the top down."""
    picture = browser.picture(f"{within} canvas").split(",")[1]
    image = Image.open(io.BytesIO(base64.b64decode(picture))).convert("RGB")
    rows = [list(image.crop((0, y, image.width, y + 1)).getdata()) for y in range(image.height)]
    return [row.count((0x6F, 0xB3, 0xE8)) for row in rows]


@pytest.mark.slow
def test_diagnose(browser, profiler):
    result = profiler.experiment("diagnose", *PLANTED["fragment"], options=["--html", "page.html"])
    browser.open(profiler.folder / "page.html")
    assert browser.text("h1") == result["sentence"]
    rows = {row["Stub"]: row for row in browser.table("#stubs")}
    assert list(rows) == [row["stub"] for row in result["rows"]]
    assert all(rows["fragment"][name].endswith("s") for name in ("Saves", "From", "To"))

    most = max(row["saving_ns"] or 0 for row in result["rows"]) / result["frame_ns"]
    width = browser.one("#stubs .u-over").size["width"]
    assert 0.5 * most < max(bar_lengths(browser, "#stubs")) / width <= most


@pytest.mark.slow
def test_shaders(browser, profiler):
    result = profiler.experiment("shaders", "pair", options=["--html", "page.html"])
    browser.open(profiler.folder / "page.html")
    assert browser.text("h1") == result["sentence"] and max(bar_lengths(browser, "#shaders")) > 400
    assert [row["Shader"] for row in browser.table("#shaders")] == [
        row["shader"] for row in result["rows"]
    ]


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
    assert browser.text("h1") == json.loads(process.stdout)["sentence"]
    rest, first = browser.table("#changes")[:2]
    assert rest["What"] == "(between calls)" and first.get("Beyond noise") not in ("yes", "no")
    assert [first["What"], first["Old"], first["Ratio"]] == ["glDrawElements", "600 us", "2.00"]
    assert "rests on a single run" in browser.text("#verdict")
    assert "<b>old.prof" in browser.facts("#verdict")["Old"]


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
    assert "Only the first 24 rows are drawn" in browser.text("#changes")


@pytest.mark.unsanitized
def test_a_crash_is_the_first_line(browser, profiler, page):
    capture = profiler.run("--", SCENE, "crash-after-draw", "--frames", 5, status=139)
    browser.open(capture.export("html"))
    first = browser.text("#verdict").splitlines()[0]
    assert first.startswith("The program crashed (SIGSEGV). Frame 4 is the last one recorded")

    browser.open(page)
    assert not browser.all(".ending") and browser.facts("#trust")["Ending"] == "exit status 0"


def test_a_page_says_which_run_it_has(browser, profiler):
    capture = profiler.scene("plain", "--frames", 3, options=["--repeat", 2])
    first, second = sorted(capture.summary()["contexts"], key=lambda row: row["run"])
    browser.open(capture.export("html", "--context", f"{second['pid']}:{second['context']}"))
    assert "This is run 2 of 2." in browser.text("#verdict")
    assert f"{first['pid']}:{first['context']} (run 1, 3 frames)" in browser.text("#trust")
