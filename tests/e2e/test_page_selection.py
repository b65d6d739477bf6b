# SPDX-License-Identifier: MIT
"""One selection drives the whole page, every row leads somewhere, and the address holds it all."""

import re

import pytest
from selenium.webdriver.common.keys import Keys

from harness import wait_until
from slow_paths import run_scene

CHART, BARS = "#frames .chart", "#frames .u-over"
UNITS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9}
FRAMES = 45
COMPILE = (0xEE, 0x82, 0x66)


@pytest.fixture(scope="module")
def stutter(module_profiler):
    """Frames 12 and 37 spin for 150 ms."""
    return module_profiler.scene("stutter", "--frames", FRAMES, "--text", "app")


@pytest.fixture(scope="module")
def page(stutter):
    return stutter.export("html")


def headline(browser):
    return " ".join(browser.text("h1").split())


def assert_describes(browser, capture, *options):
    """The figures are those of a report with these options."""
    words, facts = capture.words(*options), browser.facts("#verdict")
    frames = "Frames {frames} at {fps} fps (1% low {1% low}): median {median}, p95 {p95}, max {max}"
    assert frames.format(**facts) in words
    assert all(f"{name} {browser.facts('#guest')[name]}" in words for name in ("app", "wait"))

    stall = browser.table("#stalls")[0]
    number, unit, *in_all = stall["Wait"].split()
    shown_ns = (
        float(number) * UNITS[unit] * (1 if in_all else int(facts["frames"].replace(",", "")))
    )
    assert shown_ns == pytest.approx(sum(waits_of(capture, stall, *options)), rel=0.01)


def waits_of(capture, stall, *options):
    """Of a row of the page's table, in the timed frames."""
    whole = {row["frame"] for row in capture.rows("frame", *options)} - {0}
    return [
        row["wait_ns"]
        for row in capture.rows("stall", *options)
        if " on ".join(filter(None, [row["name"], row["object"]])) == stall["Call"]
        and (row["why"] or "unknown") == stall["Charged to"]
        and row["frame"] in whole
    ]


def drag(browser, first, last):
    width = browser.one(BARS).size["width"] / FRAMES
    actions = browser.point_at(BARS, (first + 0.5) * width, 100).click_and_hold()
    actions.move_by_offset(round((last - first) * width), 0).release().perform()
    browser.settle()


def test_a_drag_selects(browser, stutter, page):
    browser.open(page)
    whole = headline(browser)
    drag(browser, 15, 30)
    assert browser.text("#selection strong") == "Showing frames 15 to 30"
    assert_describes(browser, stutter, "--frames", "15-30")
    assert "spin" not in browser.text("#symbols")
    assert "frame 12" not in browser.text("#hitches")

    top = browser.box(BARS)["top"]
    drag(browser, 10, 14)
    assert browser.box(BARS)["top"] == pytest.approx(top, abs=2)
    assert "Frame 12 takes" in browser.text("#advice")
    assert browser.all("#flame-guest .flame div div")[0].text == "all threads"
    assert "spin" in browser.text("#flame-guest")

    browser.press("nav", "Show all frames")
    assert headline(browser) == whole and stutter.words().startswith(whole)


def test_hitches_are_marked_and_can_be_picked(browser, stutter, page):
    browser.open(page)
    marks = [each.get_attribute("title") for each in browser.all("#frames .hitch")]
    assert [int(re.search(r"\d+", title)[0]) for title in marks] == sorted(
        row["frame"] for row in stutter.rows("hitch")
    )
    browser.follow("#hitches", "frame 37")
    cause = next(row["cause"] for row in stutter.rows("hitch") if row["frame"] == 37)
    assert headline(browser).startswith("Frame 37 takes") and cause in headline(browser)
    assert browser.text("#frame-title").startswith("Frame 37,")

    browser.follow("#hitches", "Select them all")
    assert_describes(browser, stutter, "--hitches")
    assert stutter.words("--hitches").startswith(headline(browser))


def test_hitches_have_their_own_findings(browser, profiler):
    capture = profiler.scene("stutter", "--frames", FRAMES, "--text", "compile")
    browser.open(capture.export("html"), "#frames=hitches")
    shown = [card.get_attribute("data-id") for card in browser.all("#findings .finding")]
    assert shown == [finding["id"] for finding in capture.summary("--hitches")["findings"]]
    assert "late-compile" in shown


def test_the_reader_keeps_their_place(browser, page):
    browser.open(page, "#frames=15-30&at=stalls")
    top = browser.box("#stalls")["top"]
    browser.keys("#selection button", Keys.ENTER)
    assert browser.box("#stalls")["top"] == pytest.approx(top, abs=2)
    assert browser.driver.switch_to.active_element.text == "Stalls"

    browser.open(page)
    browser.keys(CHART, "+")
    browser.back()
    assert browser.driver.current_url == page.as_uri()


def test_a_hitch_outside_the_zoom_is_brought_into_view(browser, page):
    browser.open(page, "#zoom=20-30&frame=11&at=frames")
    browser.driver.switch_to.active_element.send_keys("h")
    assert browser.address() == {"frames": "hitch-12", "at": "frames"}


def test_a_context_is_named_as_on_the_command_line(browser, stutter, page):
    (row,) = stutter.rows("context")
    for name in (f"{row['pid']}:{row['context']}", "scene"):
        browser.open(page, f"#context={name}")
        assert not browser.text(".problems")


def test_selecting_by_keyboard(browser, page):
    browser.open(page, "#frame=10")
    browser.keys(CHART, Keys.SHIFT, Keys.RIGHT, Keys.RIGHT, Keys.RIGHT)
    assert browser.facts("#verdict")["frames"] == "4"
    browser.keys(CHART, "Z")
    assert browser.address() == {"frames": "10-13", "zoom": "5-18", "frame": "13", "at": "frames"}
    browser.keys(CHART, Keys.ESCAPE)
    assert not browser.text("#selection")
    browser.keys(CHART, "h")
    assert "the hitch at frame" in browser.text("#selection")


def test_flame_graphs(browser, stutter, page):
    browser.open(page, "#frames=hitch-12")
    spin = next(each for each in browser.all("#flame-guest .flame div div") if each.text == "spin")
    assert spin.size["width"] > 0.8 * browser.one("#flame-guest .flame").size["width"]
    colours = [
        each.value_of_css_property("background-color")
        for each in (spin, browser.one("#flame .legend .swatch"))
    ]
    assert colours[0] == colours[1] and browser.all("#flame .legend li")[0].text == "program"

    browser.keys("#flame input", "SPIN")
    assert int(re.search(r"(\d+)%\) matches", browser.text("#flame-guest h3"))[1]) > 80
    assert "spin" in [each.text for each in browser.all("#flame-guest .found")]

    browser.press("#flame", "Against the other frames")
    assert re.fullmatch(r"\+\d+ ms spin", browser.all("#flame-guest .found")[0].text)
    browser.keys("#flame-guest .flame", *[Keys.DOWN] * 30, Keys.ENTER)
    assert "against the other frames" in browser.text("#flame-guest .caption")
    assert "all threads" not in browser.text("#flame-guest .caption")


def test_the_flame_graphs_have_the_samples(browser, profiler):
    capture = profiler.scene("vertex", "--amount", 18000, "--frames", 10)
    browser.open(capture.export("html"))
    rows = capture.rows("symbol", "--frames", "1-9")
    for side in ("guest", "host"):
        samples = sum(row["samples"] for row in rows if row["side"] == side)
        if samples or side == "host":
            assert f"in {samples:,} sample" in browser.text(f"#flame-{side} h3")

    name = browser.table("#symbols")[0]["Function"]
    browser.follow("#symbols", name)
    assert browser.address()["search"] == name and browser.all("#flame .found")


def test_every_row_opens_its_calls(browser, stutter, page):
    calls = stutter.rows("call", "--frames", "15-30")
    browser.open(page, "#frames=15-30")
    stall = browser.table("#stalls")[0]
    for table, name, count in [
        ("#passes", "window", sum(row["name"] in ("draw_vbo", "clear") for row in calls)),
        ("#programs", "program", sum(row["program"] is not None for row in calls)),
        ("#functions", "clear", 16),
        ("#stalls", stall["Call"], len(waits_of(stutter, stall, "--frames", "15-30"))),
    ]:
        plain = browser.picture("canvas.timeline")
        browser.follow(table, name)
        title = browser.text("#frame-calls h3")
        assert title.startswith(name) and title.endswith(f": {count} calls in frames 15 to 30")
        assert browser.box("#timeline")["top"] < 200 and browser.picture("canvas.timeline") != plain

    assert browser.facts("#call")["Waited"].endswith(stall["Charged to"])
    browser.follow("#functions", "clear")
    frame = int(re.match(r"Frame (\d+)", browser.text("#frame-title"))[1])
    browser.driver.switch_to.active_element.send_keys(Keys.RIGHT)
    assert browser.text("#frame-title").startswith(f"Frame {frame + 1},")
    assert browser.text("#call h3").startswith("clear")


def test_the_address_holds_the_zoom_and_back_returns(browser, page):
    browser.open(page)
    browser.follow("#hitches", "frame 12")
    browser.press("#frames", "Zoom to selection")
    browser.follow("#functions", "draw_vbo")
    browser.keys("canvas.timeline", "w", "w", "d")
    assert {"zoom", "view", "calls", "frames"} <= browser.address().keys()
    canvases = ["canvas.timeline", f"{CHART} canvas"]
    pictures = [browser.picture(each) for each in canvases]
    link = "#" + browser.driver.current_url.split("#")[1]

    browser.back()
    assert browser.address() == {"frames": "hitch-12", "zoom": "7-17", "at": "frames"}
    assert browser.text("#frame-calls h3") == "Its calls"
    browser.back()
    assert not browser.text("#selection") and browser.driver.current_url == page.as_uri()

    browser.open(page, link)
    assert [browser.picture(each) for each in canvases] == pictures
    assert 0 < browser.box("#timeline")["top"] < 200


@pytest.mark.parametrize(
    "part",
    ["frame=999", "call=x", "frames=9-2", "calls=passes-7", "view=1", "context=8", "fram=3", "nil"],
)
def test_a_bad_address_is_told(browser, page, part):
    browser.open(page, f"#{part}")
    assert part.split("=")[0] in browser.text(".problems") and browser.text("#frame-title")
    browser.follow("nav", "Frames")
    assert not browser.text(".problems") and browser.address() == {"at": "frames"}


def test_a_compile_is_one_frames(browser, profiler):
    capture = profiler.scene("stutter", "--frames", 30, "--text", "compile", "--end", "finish")
    browser.open(capture.export("html"))
    stalls = {row["Charged to"]: row for row in browser.table("#stalls")}
    assert stalls["compile"]["Wait"].endswith(" in all") and stalls["compile"]["Frames"] == "1"
    assert "in all, in 1 frame" in browser.text("#host")

    # The bar is cut off, and keeps the colour of its cause.
    image = browser.image(f"{CHART} canvas").convert("RGB")
    bars, canvas = browser.box(BARS), browser.box(f"{CHART} canvas")
    x = round(bars["left"] - canvas["left"] + 12.3 / 30 * bars["width"])
    column = [image.getpixel((x + i, y)) for y in range(image.height) for i in range(8)]
    assert column.count(COMPILE) > 0.3 * 8 * bars["height"]

    browser.follow("#hitches", "frame 12")
    assert "costs" in browser.text(".finding[data-id=late-compile] summary")
    assert list(browser.table("#programs")[0])[:3] == ["Program", "Share", "Compiling"]
    browser.follow("#programs", "program")
    assert "on the host" in browser.facts("#call")["Compiled"]


def test_a_finding_leads_to_its_frames_and_calls(browser, profiler):
    capture = run_scene(profiler, "finish")
    browser.open(capture.export("html"))
    row = next(row for row in capture.rows("finding") if row["id"] == "finish")
    card = ".finding[data-id=finish]"
    facts = browser.facts(card)
    assert (facts["Seen"], facts["Fix"]) == (row["evidence"], row["fix"])
    assert facts["At"].startswith(row["site"])
    assert re.search(r"[\d.]+ \w+ a frame", facts["Gain"])[0] in capture.words()

    frames = int(re.match(r"its (\d+) frames", facts["Show"])[1])
    assert frames > capture.summary()["frames_timed"] / 2
    browser.follow(card, f"its {frames} frames")
    assert browser.text("#selection strong") == f"Showing the {frames} frames with finish"
    browser.follow(card, "its calls")
    assert browser.facts("#call")["GL call"] == "glFinish"
    assert "(finish)" in browser.facts("#call")["Finding"]


def test_a_phase_has_its_own_verdict(browser, profiler):
    capture = profiler.scene("menu-and-level")
    browser.open(capture.export("html"))
    phases = capture.rows("phase")
    assert len(browser.all("#frames .phase")) == len(phases) >= 2
    for row in sorted(phases, key=lambda row: -row["wall_ns"])[:2]:
        browser.follow("#phases", f"phase {row['phase']}")
        assert capture.words("--phase", row["phase"]).startswith(headline(browser))
        assert_describes(browser, capture, "--phase", row["phase"])


def test_every_context_is_there(browser, profiler):
    capture = profiler.scene("menu-and-level", "--text", "anew")
    browser.open(capture.export("html"))
    rows = browser.table("#overview")
    assert [row["Context"][-1] for row in rows] == ["1", "0"]
    level, menu = (browser.box(f"#overview tr:nth-child({row}) .phase") for row in (1, 2))
    assert menu["right"] <= level["left"] + 2

    browser.follow("#overview", rows[1]["Context"])
    wait_until(lambda: "context 0" in browser.text("#overview [aria-current]"))
    assert capture.words("--context", 0).startswith(headline(browser))
    assert_describes(browser, capture, "--context", 0)
    browser.back()
    assert capture.words().startswith(headline(browser))
