# SPDX-License-Identifier: MIT
"""What is made of CPU samples: the front end's share, hitches, tables, exports and names."""

import functools
import gzip
import http.server
import json
import re
import shutil
import sqlite3
import threading
from statistics import median

import pytest
from pytest import approx

import perfetto
from harness import MS, SCENE, Capture, Profiler, execute
from sampling import by_name, stripped_scene

FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


@pytest.fixture(scope="module")
def loading(tmp_path_factory):
    return Profiler(tmp_path_factory.mktemp("loading")).scene("levels", "--frames", 70)


@pytest.mark.parametrize(
    "scene, call, options",
    [
        ("convert", "glTexSubImage2D", []),
        ("lookups", "glGetUniformLocation", []),
        ("lookups", "glGetUniformLocation", ["--record", "frames"]),
    ],
)
@pytest.mark.timed
def test_the_front_end_is_not_blamed_on_the_program(profiler, scene, call, options):
    amount = 12 if scene == "convert" else 300000
    capture = profiler.scene(scene, "--amount", amount, "--frames", 30, options=options)
    summary = capture.summary()
    budget = summary["guest_budget"]
    assert (summary["limit"], summary["frontend_calls"][0]["gl_name"]) == ("frontend", call)
    assert 0.7 * budget["app_ns"] < budget["frontend_ns"] <= budget["app_ns"]
    assert ("GL_BGR with GL_INT" if scene == "convert" else f"is in {call}.") in summary["advice"]
    assert (summary["symbols"][0]["layer"], summary["symbols"][0]["gl_name"]) == ("frontend", call)
    assert f"{scene.removesuffix('s')}_frame (functions.c:" in summary["symbols"][0]["backtrace"]


@pytest.mark.timed
def test_pixels_in_the_textures_own_format_cost_the_front_end_little(profiler):
    summary = profiler.scene("convert", "--text", "same", "--amount", 12, "--frames", 60).summary()
    assert summary["guest_budget"]["frontend_ns"] < summary["frame_stats"]["mean_ns"] / 10


@pytest.mark.timed
def test_a_hitch_gets_the_function_that_all_of_its_time_is_under(loading):
    hitches = {row["frame"]: row for row in loading.rows("hitch")}
    for frame in (19, 39, 59):
        assert hitches[frame]["function"] == "load_level"
        assert hitches[frame]["cause"] == "load_level in the guest"
        assert re.match(r"load_level \(\S+\) < levels_frame", hitches[frame]["backtrace"])


@pytest.mark.timed
def test_the_table_takes_frames_a_phase_or_the_hitches(loading):
    assert "load_level" not in by_name(loading.rows("symbol", "--frames", "21-38"))
    # The scene's clock runs on, with no samples, while a hypervisor has taken its core away.
    loads = [by_name(loading.rows("symbol", "--frames", n))["load_level"] for n in (19, 39, 59)]
    assert median(row["total_ns"] for row in loads) == approx(90 * MS, rel=0.3)
    hitches = by_name(loading.rows("symbol", "--hitches"))
    assert hitches["load_level"]["total_ns"] > 3 * hitches["one_share"]["total_ns"]
    phase = loading.rows("phase")[0]["phase"]
    assert "load_level" in by_name(loading.rows("symbol", "--phase", phase))


@pytest.mark.timed
def test_diff_names_the_function_that_grew(profiler):
    old, new = (profiler.scene("shares", "--amount", ms, "--frames", 15).path for ms in (2, 6))
    process = profiler.command("diff", old, new, "--by", "symbol", "--format", "json")
    top = json.loads(process.stdout)["rows"][0]
    assert top["name"] == "four_shares"
    assert top["difference_ns"] == approx(16 * MS, rel=0.35)


def total_of(capture, name):
    return by_name(capture.rows("symbol"))[name]["total_ns"]


def test_folded_stacks_make_a_flame_graph(loading):
    path = loading.export("folded")
    lines = [line.rsplit(" ", 1) for line in path.read_text().splitlines()]
    below = sum(int(us) for stack, us in lines if ";main;levels_frame;load_level" in stack)
    assert below * 1000 == approx(total_of(loading, "load_level"), rel=0.01)

    graph = execute(["perl", FLAMEGRAPH, path])
    assert f"load_level ({below:,} samples" in graph.stdout and not graph.stderr


def test_pprofs_schema_reads_the_export(loading):
    """By the .proto file that pprof ships, which shares nothing with ours."""
    folder = "/usr/share/gocode/src/github.com/google/pprof/proto"
    raw = loading.path.with_suffix(".pb")
    raw.write_bytes(gzip.decompress(loading.export("pprof").read_bytes()))
    with raw.open() as stdin:
        command = ["protoc", f"-I{folder}", "--decode=perftools.profiles.Profile", "profile.proto"]
        profile = perfetto.parse(iter(execute(command, stdin=stdin).stdout.splitlines()))

    strings = profile["string_table"]
    names = {each["id"][0]: strings[each["name"][0]] for each in profile["function"]}
    at = {each["id"][0]: names[each["line"][0]["function_id"][0]] for each in profile["location"]}
    below = [s for s in profile["sample"] if "load_level" in map(at.get, s["location_id"])]
    assert sum(sample["value"][1] for sample in below) == total_of(loading, "load_level")


@pytest.mark.slow
def test_pprof_itself_reads_the_export(loading):
    top = execute(["go", "tool", "pprof", "-top", "-unit=ms", loading.export("pprof")]).stdout
    cumulative = re.search(r"([\d.]+)ms +\S+ +load_level", top)[1]
    assert float(cumulative) * MS == approx(total_of(loading, "load_level"), rel=0.01)


@perfetto.needs_processor
def test_perfetto_has_the_samples_inside_their_frames(loading):
    rows = perfetto.query(
        loading.export("perfetto"),
        """SELECT DISTINCT slice.name FROM perf_sample JOIN stack_profile_callsite site ON
           site.id = callsite_id JOIN stack_profile_frame frame ON frame.id = frame_id
           JOIN slice ON category = 'frame' AND perf_sample.ts BETWEEN slice.ts AND slice.ts + dur
           WHERE frame.name = 'parse_map'""",
    )
    assert {row[0] for row in rows[-3:]} == {"frame 19", "frame 39", "frame 59"}
    assert len(rows) <= 4


def test_sqlite_has_the_table(loading):
    with sqlite3.connect(loading.export("sqlite")) as database:
        rows = database.execute("SELECT total_ns FROM symbols WHERE symbol = 'load_level'")
        assert rows.fetchall() == [(total_of(loading, "load_level"),)]


def test_an_export_with_no_samples_is_refused(profiler):
    capture = profiler.scene("shares", "--frames", 3, options=["--sample", "off"])
    for kind in ("folded", "pprof"):
        process = profiler.command("export", capture.path, "--to", kind, "-o", "out")
        assert process.returncode and "has no CPU samples" in process.stderr
        assert not (profiler.folder / "out").exists()


def assert_named(capture):
    row = by_name(capture.rows("symbol", "--frames", "1-"))["four_shares"]
    assert row["where"].startswith("functions.c:")
    stalls = [row["backtrace"] for row in capture.rows("stall") if row["backtrace"]]
    assert stalls and all(re.search(r"\bmain \(main.c:\d+\)", each) for each in stalls)


def test_names_outlast_the_program_and_a_merge(profiler):
    program = shutil.copy(SCENE, profiler.folder / "game")
    capture = profiler.run("--keep-parts", "parts", "--", program, "shares", "--frames", 15)
    assert profiler.command("merge", "parts", "-o", "merged.vprof").returncode == 0
    shutil.copy("/bin/true", program)
    assert_named(capture)
    assert_named(Capture(profiler.folder / "merged.vprof"))


@pytest.mark.timed
def test_a_stripped_program_keeps_its_functions_apart_until_its_debug_file_comes(profiler):
    program, debug = stripped_scene(profiler.folder)
    assert not execute(["objcopy", f"--add-gnu-debuglink={debug}", program]).returncode
    capture = profiler.run("--", program, "shares", "--amount", 5, "--frames", 15)
    first, second = capture.rows("symbol", "--frames", "1-")[:2]
    assert re.fullmatch(r"game\+0x[0-9a-f]+", first["symbol"])
    assert first["self_ns"] / second["self_ns"] == approx(2, rel=0.35)
    assert "Function names were stripped from game." in capture.words()

    shutil.move(debug, profiler.folder)
    assert_named(capture)


def test_debuginfod_is_asked_when_the_capture_is_written_and_not_by_a_report(profiler):
    program, debug = stripped_scene(profiler.folder)
    build_id = re.search(r"Build ID: (\w+)", execute(["readelf", "-n", program]).stdout)[1]
    served = profiler.folder / f"served/buildid/{build_id}/debuginfo"
    served.parent.mkdir(parents=True)
    shutil.move(debug, served)

    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=profiler.folder / "served")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {
            "DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}",
            "DEBUGINFOD_CACHE_PATH": str(profiler.folder / "cache"),
            "no_proxy": "127.0.0.1",
        }
        capture = profiler.run("--", program, "shares", "--frames", 15, env=env)
        shutil.rmtree(profiler.folder / "cache")
        requests.clear()
        assert profiler.command("report", capture.path, "--by", "symbol", env=env).returncode == 0
        server.shutdown()
    assert not requests
    assert_named(capture)


def test_a_systems_stripped_program_names_its_package(profiler):
    benchmark = "ideas:nframes=200:duration=1000"
    capture = profiler.run("--", "glmark2", "--size", "64x64", "-b", benchmark)
    if not any("glmark2+0x" in (row["where"] or "") for row in capture.rows("stall")):
        pytest.skip("glmark2's debug files are installed")
    assert "glmark2 (glmark2-x11-dbgsym has them)" in capture.words()


@pytest.mark.parametrize(
    "mangled, name",
    [
        ("_ZN6engine5World4stepIfEEvT_.constprop.0", "engine::World::step<float>"),
        ("_ZN4game7physics4step17h0123456789abcdefE", "game::physics::step"),
        ("_RNvNtCs1234_4game7physics4step", "game::physics::step"),
    ],
)
def test_cxx_and_rust_are_demangled(profiler, mangled, name):
    program = profiler.folder / "game"
    rename = f"--redefine-sym=four_shares={mangled}"
    assert not execute(["objcopy", rename, SCENE, program]).returncode
    rows = profiler.run("--", program, "shares", "--frames", 15).rows("symbol", "--frames", "1-")
    assert name in by_name(rows)
