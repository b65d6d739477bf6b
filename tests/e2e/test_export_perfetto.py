# SPDX-License-Identifier: MIT
"""`export --to perfetto` has the report's figures, on one clock."""

import re

import pytest

import profiles
from harness import HOSTILE, MS, ROOT, Capture, fault
from perfetto import needs_processor, query, slices


def chunks_of_lane(data, lane):
    return [found.start() for found in re.finditer(b"VPCK" + bytes([lane]), data)]


def of(found, category):
    return [each for each in found if each.category == category]


@pytest.fixture(scope="module", params=["pass", "serial"])
def capture(module_profiler, request):
    """The host's clock is a thousand seconds ahead."""
    options = ["--gpu-timing", request.param, *fault("clock")]
    return module_profiler.scene("labels", "--frames", 6, "--text", HOSTILE, options=options)


def expected_durations(capture):
    gpu = capture.rows("pass")
    return {
        "frame": [row["frame_ns"] for row in capture.rows("frame")],
        "guest": [
            row["guest_ns"] + row["guest_blocked_ns"] + row["wait_ns"]
            for row in capture.rows("call")
        ],
        "submit": [row["guest_ns"] + row["wait_ns"] for row in capture.rows("submit")],
    }, sum(row["gpu_ns"] for row in gpu)


def test_slices_are_the_reports_rows(capture):
    found = slices(capture.export("perfetto"))
    durations, gpu_ns = expected_durations(capture)
    for category, wanted in durations.items():
        assert [each.duration for each in of(found, category)] == wanted
    assert sum(each.duration for each in of(found, "gpu")) == gpu_ns
    assert sum(each.duration for each in of(found, "wait")) == sum(
        row["wait_ns"] for row in capture.rows("call")
    )


def test_each_draw_and_submit_leads_to_its_host_work(capture):
    found = slices(capture.export("perfetto"))
    on_host = {each.flow: each for each in found if each.category in ("host", "host-submit")}
    draws = [each for each in of(found, "guest") if each.name == "draw_vbo"]
    error_ns = capture.summary()["clock"]["error_ns"]

    assert [on_host[draw.flow].arguments["cpu_ns"] for draw in draws] == [
        row["host_ns"] for row in capture.rows("draw")
    ]
    for each in draws + of(found, "submit"):
        assert -error_ns <= on_host[each.flow].start - each.start < 20_000 * MS


def test_arguments_name_the_program_and_stay_text(capture):
    found = slices(capture.export("perfetto"))
    last = [each for each in found if each.name == "draw_vbo" and each.category == "guest"][-1]
    row = capture.rows("draw")[-1]
    for key in ("program", "program_hash", "frame", "call", "target"):
        assert last.arguments[key] == row[key]
    assert last.arguments["program_label"] == last.arguments["group"] == HOSTILE
    assert {"world/shadows", HOSTILE} <= {each.name for each in of(found, "group")}
    assert all(each.arguments["why"] for each in of(found, "wait"))


@needs_processor
def test_perfettos_own_processor_agrees(capture):
    durations, gpu_ns = expected_durations(capture)
    draws = len(capture.rows("draw"))
    rows = query(
        capture.export("perfetto"),
        """
        SELECT category, count(*), sum(dur) FROM slice GROUP BY category
        UNION ALL SELECT 'errors', count(*), 0 FROM stats WHERE value > 0 AND severity != 'info'
        UNION ALL SELECT 'nested', count(*), 0 FROM slice WHERE depth > 0 OR dur < 0
        UNION ALL SELECT 'flows', count(*), 0 FROM flow
           JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in
           WHERE a.name = 'draw_vbo' AND b.name = 'DRAW_VBO'
        UNION ALL SELECT 'draws', count(*), CAST(sum(value) AS INT) FROM counter
           JOIN counter_track t ON t.id = track_id WHERE t.name = 'draws'
        UNION ALL SELECT 'on ' || thread.name, count(*), 0 FROM slice
           JOIN thread_track t ON t.id = track_id JOIN thread USING (utid)
        """,
    )
    found = {name: (int(count), int(total)) for name, count, total in rows}
    for category, wanted in durations.items():
        assert found[category] == (len(wanted), sum(wanted))
    assert found["errors"] == found["nested"] == (0, 0) and found["gpu"][1] == gpu_ns
    assert (found["flows"][0], found["draws"]) == (draws, (6, draws))
    assert found["on scene"][0] == len(durations["guest"])


def test_calls_never_nest_on_a_clock_that_loses(profiler):
    capture = profiler.scene("fragment", "--frames", 25, options=fault("slow-clock"))
    calls = of(slices(capture.export("perfetto")), "guest")
    assert [call.duration for call in calls] == expected_durations(capture)[0]["guest"]
    assert all(a.start + a.duration <= b.start for a, b in zip(calls, calls[1:]))


def test_each_thread_has_a_track(profiler):
    found = slices(profiler.scene("threads", "--frames", 5, "--amount", 10).export("perfetto"))
    assert (
        len({each.track for each in found if each.name == "draw_vbo" and each.category == "guest"})
        > 1
    )


def test_frames_and_stubs(profiler):
    capture = profiler.scene("plain", options=["--stub", "fragment"])
    found = slices(capture.export("perfetto", "--frames", "5-7"))
    assert [each.name for each in of(found, "frame")] == ["frame 5", "frame 6", "frame 7"]
    assert [each.name for each in of(found, "host")].count("DRAW_VBO") == 3
    assert {each.arguments["stubs"] for each in of(found, "guest")} == {"fragment"}


def test_frames_alone_still_have_the_hosts_work(profiler):
    capture = profiler.scene("fragment", "--frames", 5, options=["--record", "frames"])
    found = slices(capture.export("perfetto"))
    assert not of(found, "guest") and len(of(found, "frame")) == 5 and of(found, "host")
    assert sum(each.duration for each in of(found, "gpu")) == sum(
        row["gpu_ns"] for row in capture.rows("frame")
    )


def test_the_host_alone(tmp_path):
    capture = Capture(ROOT / "tests/fixtures/format-1.3/host.vprof")
    found = slices(capture.export("perfetto", "--context", 0, folder=tmp_path))
    rows = capture.rows("call", "--context", 0)
    assert [(each.name, each.arguments["call"]) for each in of(found, "host")] == [
        (row["name"], row["call"]) for row in rows
    ]


@pytest.mark.parametrize("sides", ["cpu gpu", "cpu", "gpu"])
def test_an_apitrace_profile(profiler, sides):
    profile = Capture(profiles.save(profiler, "a.prof", profiles.make(sides)))
    found = slices(profile.export("perfetto"))
    assert len(of(found, "guest")) == (70 if "cpu" in sides else 0)
    assert len({each.track for each in of(found, "gpu")}) == ("gpu" in sides)
    starts = [each.start for each in of(found, "frame")[1:]]
    assert {b - a for a, b in zip(starts, starts[1:])} == {profiles.FRAME_NS}


def test_uneven_frames_of_a_profile_hold_their_own_calls(profiler):
    text = profiles.make("cpu", pace=lambda frame: 1 + 9 * (frame % 2))
    found = slices(Capture(profiles.save(profiler, "a.prof", text)).export("perfetto"))
    assert len({frame.track for frame in of(found, "frame")}) == 1
    for frame in of(found, "frame"):
        inside = [c for c in of(found, "guest") if 0 <= c.start - frame.start < frame.duration]
        assert [call.arguments["frame"] for call in inside] == [frame.arguments["frame"]] * 7


def test_the_work_of_lost_calls_goes_to_no_other(profiler):
    whole = profiler.scene("app", "--frames", 20, "--amount", 20, options=["--keep-parts", "p"])
    guest = next((profiler.folder / "p").glob("guest*"))
    data = bytearray(guest.read_bytes())
    places = chunks_of_lane(data, 1)
    for place in places[len(places) // 2 :][:3]:
        data[place + 41] ^= 1
    guest.write_bytes(data)

    capture = Capture(profiler.folder / "p")
    found = slices(capture.export("perfetto", folder=profiler.folder))
    draws = [each.arguments.get("call") for each in of(found, "host") if each.name == "DRAW_VBO"]
    owned = [call for call in draws if call is not None]
    assert (
        len(set(owned))
        == len(owned)
        == len(capture.rows("draw"))
        < len(draws)
        == len(whole.rows("draw"))
    )
