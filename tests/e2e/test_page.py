# SPDX-License-Identifier: MIT
"""The report's page, in a real browser."""

import re

import pytest
from selenium.webdriver.common.keys import Keys

import profiles
from browser import decoded
from harness import HOSTILE, ROOT, SCENE, Capture

TIMELINE = "canvas.timeline"
# The middle of a row of the timeline, and where its spans begin.
ROW_HEIGHT, FIRST_ROW, LABELS = 26, 35, 104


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


def headline(browser):
    return " ".join(browser.text("h1").split())


def view_of(browser):
    return [int(ns) for ns in browser.address()["view"].split("_")]


def click_on_lane(browser, lane, wanted):
    """Along it, until the panel's title begins so."""
    width = browser.one(TIMELINE).size["width"]
    for share in (0.7, 0.6, 0.8, 0.5, 0.4, 0.3, 0.2, 0.1, 0.9):
        browser.click(TIMELINE, LABELS + share * (width - LABELS), FIRST_ROW + lane * ROW_HEIGHT)
        if browser.text("#call").startswith(wanted):
            return
    pytest.fail(f"no {wanted} in lane {lane}")


def test_it_says_what_the_report_says(browser, capture, page):
    browser.open(page)
    words, facts = capture.words(), browser.facts("#verdict")
    assert words.startswith(headline(browser))
    frames = "Frames {frames} at {fps} fps (1% low {1% low}): median {median}, p95 {p95}, max {max}"
    assert frames.format(**facts) in words and f"GPU {facts['GPU']}" in words
    budget = browser.facts("#guest") | browser.facts("#host")
    assert all(f"{name} {budget[name]}" in words for name in "app driver wait decode GPU".split())
    limit, share = next(iter(browser.facts("#limits").items()))
    assert f"Limits {limit} {share}" in words

    for row in browser.table("#programs")[:3]:
        assert f"{row['Program']} {row['Steady GPU']} {row['Draws']} draw" in words
    for row in browser.table("#passes"):
        assert f"{row['Pass']} {row['Steady GPU']} {row['Draws']} draws" in words
    assert browser.facts("#trust")["Draws"] == "48 of 48 draws joined"
    assert browser.facts("#trust")["Guest Mesa"] == capture.summary()["source"]["versions"]["mesa"]

    order = [each.get_attribute("id") for each in browser.all("section")]
    assert order[:3] == ["verdict", "findings", "frames"] and order[-1] == "trust"


def test_the_title_has_no_argument(browser, page):
    browser.open(page)
    assert browser.driver.title == "scene - virglprof"
    assert "<title>scene - virglprof</title>" in page.read_text()


def test_a_click_opens_a_frame(browser, capture, page):
    browser.open(page)
    bars = browser.one("#frames .u-over").size
    for row in printed(capture, "--by", "frame")[2::7]:
        browser.click("#frames .u-over", (int(row["frame"]) + 0.5) / 12 * bars["width"], 100)
        assert browser.text("#frame-title").startswith(f"Frame {row['frame']}, {row['time']}:")

    browser.press("#frames", "Worst frame")
    assert open_frame(browser) == capture.summary()["worst_frame"]["frame"]


def test_choosing_a_draw_lights_up_its_halves(browser, capture, page):
    browser.open(page, "#frame=5")
    before = browser.picture(TIMELINE)
    draws = printed(capture, "--by", "draw", "--frames", 5)

    # The GPU is the last of seven rows, and the last draw has half of its time.
    click_on_lane(browser, 6, "draw_vbo")
    (row,) = [row for row in draws if browser.text("#call h3") == f"draw_vbo, call {row['call']}"]
    facts = browser.facts("#call")
    assert [facts[name] for name in ("Guest CPU", "Host CPU", "GPU")] == [
        row[name] for name in ("guest", "host", "gpu")
    ]

    # An outline is in the colour of text, which no span is.
    lit = browser.image(TIMELINE)
    for place in (1, 5, 6):
        top = FIRST_ROW + place * ROW_HEIGHT - 11
        edge = lit.crop((LABELS, top, lit.width, top + 1)).getdata()
        assert any(alpha > 200 and red < 80 for red, _, _, alpha in edge), place
    browser.keys(TIMELINE, Keys.ESCAPE)
    assert browser.picture(TIMELINE) == before


def test_fit_shows_just_what_was_clicked(browser, capture, page):
    browser.open(page, "#frame=5")
    (frame,) = capture.rows("frame", "--frames", 5)
    browser.press("#timeline", "Fit")
    assert view_of(browser)[1] == pytest.approx(1.06 * frame["frame_ns"], abs=1)

    click_on_lane(browser, 6, "draw_vbo")
    draws = capture.rows("draw", "--frames", 5)
    (draw,) = [row for row in draws if row["call"] == int(browser.address()["call"])]
    browser.press("#timeline", "Fit")
    assert view_of(browser)[1] == pytest.approx(1.06 * draw["gpu_ns"], rel=0.01)
    browser.press("#timeline", "Both sides")
    assert view_of(browser)[1] > 1.06 * draw["gpu_ns"]


def test_a_host_buffer_says_what_it_holds(browser, capture, page):
    browser.open(page, "#frame=5")
    click_on_lane(browser, 4, "Command buffer")
    number = browser.text("#call h3").split()[-1]
    (row,) = [row for row in printed(capture, "--by", "submit") if row["submit"] == number]
    facts = browser.facts("#call")
    assert (facts["Size"], facts["Sent for"]) == (row["bytes"], row["reason"])
    assert "draw_vbo" in [row["Call"] for row in browser.table("#call")]
    browser.follow("#call", facts["Sent by"])
    assert browser.text("#call h3") == facts["Sent by"]


def test_it_works_by_keyboard(browser, capture, page):
    browser.open(page)
    browser.keys("#frames .chart", Keys.END, Keys.LEFT, Keys.LEFT)
    assert open_frame(browser) == 9

    browser.keys(TIMELINE, Keys.RIGHT, Keys.RIGHT)
    second = capture.rows("draw", "--frames", 9)[1]
    assert browser.text("#call h3") == f"draw_vbo, call {second['call']}"
    pictures = set()
    for key in "wDSf":
        browser.keys(TIMELINE, key)
        pictures.add(browser.picture(TIMELINE))
    assert len(pictures) == 4

    browser.open(page, f"#frame=9&call={second['call']}")
    assert browser.text("#call h3") == f"draw_vbo, call {second['call']}"


def test_a_table_sorts_and_filters(browser, capture, page):
    browser.open(page)
    rows = capture.rows("function", "--sort", "guest_ns", "--frames", "1-11")
    by_guest = [row["name"] for row in rows]
    for heading, names in [
        ("Guest", by_guest),
        ("Guest", by_guest[::-1]),
        ("Function", sorted(by_guest)),
    ]:
        browser.press("#functions", heading)
        assert [row["Function"] for row in browser.table("#functions")] == names
    assert browser.one("#functions th[aria-sort=ascending]").text == "Function"

    browser.keys("#functions input", "FLUSH")
    flushes = sorted(name for name in by_guest if "flush" in name)
    assert [row["Function"] for row in browser.table("#functions")] == flushes != []


def test_the_deciding_column_is_seen_on_a_phone(browser, page):
    with browser.narrowed(400):
        browser.open(page)
        assert browser.driver.execute_script("return document.documentElement.scrollWidth") <= 400
        for name in ("#passes", "#programs", "#stalls", "#functions", "#frame-calls"):
            assert browser.box(f"{name} th[aria-sort=descending]")["right"] <= 400, name
        shares = [int(row["Share"].rstrip("%")) for row in browser.table("#functions")]
        assert shares == sorted(shares, reverse=True) and shares[0] > shares[-1]


def test_both_themes_and_more_than_colour(browser, page):
    browser.open(page)
    looks = []
    for theme in ("light", "dark"):
        looks.append(
            (browser.one("body").value_of_css_property("color"), browser.picture(TIMELINE))
        )
        browser.press("header", f"Theme: {theme}")
    assert looks[0][0] != looks[1][0] and looks[0][1] != looks[1][1]

    swatches = browser.all("#frames .legend .swatch")
    patterns = {each.value_of_css_property("background-image") for each in swatches}
    assert len(patterns) == len(swatches) > 3


def test_a_draw_has_its_images(browser, profiler):
    options = ["--contents", "draw-image,swap-image,uniforms,shaders"]
    capture = profiler.scene("supplied-images", "--frames", 3, "--size", 16, options=options)
    second = capture.rows("draw", "--frames", 1)[1]
    browser.open(capture.export("html"), f"#call={second['call']}")

    for within in ("#call", "#frame-calls"):
        shown = browser.one(f"{within} img")
        image = decoded(shown.get_attribute("src"))
        assert (image.getpixel((8, 2)), image.getpixel((8, 13))) == ((0, 0, 255), (255, 0, 0))
        assert shown.get_property("naturalWidth") == 16
    assert browser.one("#call .uniforms").get_property("textContent").startswith("uniform ")
    assert "void main" in browser.one("#call pre").get_property("textContent")

    browser.keys("#call figure button", Keys.ENTER)
    assert browser.box("dialog img")["height"] > 500
    browser.keys("dialog button", Keys.ESCAPE)
    assert not browser.all("dialog")

    browser.follow("#programs", "program")
    assert "void main" in browser.text("#frame-calls")
    assert "inspect" not in browser.text("#verdict")
    browser.follow("#verdict", "The timeline")
    assert browser.box("#timeline")["top"] < 200


def test_a_matrix_keeps_its_shape(browser, profiler):
    capture = profiler.scene(
        "slow-large-uniform-block", "--amount", 1, "--frames", 2, options=["--contents", "uniforms"]
    )
    with browser.narrowed(400):
        browser.open(capture.export("html"), f"#call={capture.rows('draw')[0]['call']}")
        browser.one("#call .items summary").click()
        cells = [each.rect for each in browser.all("#call .matrix > span")[:16]]
        assert len({cell["x"] for cell in cells}) == 4
        assert max(cell["x"] + cell["width"] for cell in cells) <= 400


def test_users_text_stays_text(browser, profiler):
    capture = profiler.scene("labels", "--frames", 3, "--text", HOSTILE)
    browser.open(capture.export("html"), f"#call={capture.rows('draw')[-1]['call']}")
    assert browser.facts("#call")["Group"] == HOSTILE
    assert any(HOSTILE in row["Program"] for row in browser.table("#programs"))
    assert HOSTILE in [row["Group"] for row in browser.table("#groups")]
    assert (
        browser.one(".source code").get_property("textContent")
        == capture.summary()["source"]["command"]
    )
    assert not browser.all("img, b") and len(browser.all("script")) == 1


@pytest.mark.parametrize("sides", ["cpu gpu", "cpu", "gpu"])
def test_an_apitrace_profile(browser, profiler, sides):
    profile = Capture(profiles.save(profiler, "a.prof", profiles.make(sides)))
    browser.open(profile.export("html"), "#frame=4")
    assert profile.words().startswith(headline(browser))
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
    assert capture.words().startswith(headline(browser).partition(".")[0])
    assert bool(browser.all("#call h3")) == bool(capture.rows("draw"))


def test_a_host_alone_has_its_fences(browser, tmp_path):
    capture = Capture(ROOT / "tests/fixtures/format-1.3/host.vprof")
    browser.open(capture.export("html", folder=tmp_path))
    assert "Fences " + browser.facts("#trust")["Fences"] in capture.words()


def test_a_capture_with_no_frame(browser, profiler):
    capture = profiler.scene("plain", "--frames", 3, "--platform", "offscreen", "--end", "marker")
    browser.open(capture.export("html"))
    browser.press("#frame-calls", "draw_vbo")
    assert browser.text("h1").startswith("The program ended no frame") and browser.all("#call h3")


@pytest.mark.unsanitized
def test_a_crash_is_the_first_line(browser, profiler, page):
    capture = profiler.run("--", SCENE, "crash-after-draw", "--frames", 5, status=139)
    browser.open(capture.export("html"))
    first = browser.text("#verdict").splitlines()[0]
    assert first.startswith("The program crashed (SIGSEGV). Frame 4 is the last one recorded")
    assert "virglprof run --bare" in browser.text(".ending")
    browser.follow(".ending", "Open the last call")
    assert browser.text("#call h3").endswith(f"call {capture.rows('call')[-1]['call']}")

    browser.open(page)
    assert not browser.all(".ending") and browser.facts("#trust")["Ending"] == "exit status 0"


def test_a_page_says_which_run_it_has(browser, profiler):
    capture = profiler.scene("plain", "--frames", 3, options=["--repeat", 2])
    browser.open(capture.export("html"))
    assert sorted(row["Run"] for row in browser.table("#overview")) == ["1", "2"]

    _, second = sorted(capture.summary()["contexts"], key=lambda row: row["run"])
    browser.open(capture.export("html", "--context", f"{second['pid']}:{second['context']}"))
    assert "This is run 2 of 2." in browser.text("#verdict")
    assert "left out 1 other context" in browser.text("#verdict") and not browser.all("#overview")
