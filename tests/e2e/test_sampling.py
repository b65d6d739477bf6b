# SPDX-License-Identifier: MIT
"""CPU samples find planted functions by either method, and change nothing in the program."""

from pathlib import Path

import pytest
from pytest import approx

from harness import MS, ROOT, SANDBOX, SCENE, Capture, Profiler
from harness import execute, guest_environment, vtest_server, wait_until
from live import running
from sampling import SHARES, assert_shares, by_name, profiler_for

# Each function then lasts several of the kernel's ticks.
LONG = ["--amount", 12, "--frames", 16]


@pytest.fixture(params=["perf", "timer"])
def method(request):
    return request.param


@pytest.fixture
def sampler(method, tmp_path):
    return profiler_for(method, tmp_path)


@pytest.mark.timed
def test_planted_functions_get_their_shares_and_lines(sampler, method):
    capture = sampler.scene("shares", *LONG)
    rows, summary = capture.rows("symbol"), capture.summary()
    assert_shares(rows)
    assert [row["symbol"] for row in rows[:2]] == ["four_shares", "two_shares"]
    assert [row["self_ns"] for row in rows] == sorted((r["self_ns"] for r in rows), reverse=True)

    top, caller = rows[0], by_name(rows)["simulate"]
    assert (top["module"], top["side"], top["layer"]) == ("scene", "guest", "program")
    assert top["total_ns"] == approx(16 * 4 * 12.13 * MS, rel=0.3)
    assert "BURNER(four_shares" in source_line(top)
    assert caller["self_ns"] < caller["total_ns"] / 20 and caller["total_ns"] > top["total_ns"]

    assert summary["cpu_sampling"]["guest"]["method"] == method
    assert (summary["limit"], summary["symbols"][0]["symbol"]) == ("app", "four_shares")
    assert summary["advice"].startswith(f"four_shares (functions.c:{top['line']}) takes")
    assert summary["guest_budget"]["frontend_ns"] < summary["guest_budget"]["app_ns"] / 10


def source_line(row):
    assert row["file"].endswith("tests/scenes/functions.c")
    return (ROOT / "tests/scenes/functions.c").read_text().splitlines()[row["line"] - 1]


@pytest.mark.timed
def test_a_worker_that_blocks_every_signal_is_sampled(sampler):
    capture = sampler.scene("worker-shares", "--text", "physics", *LONG)
    rows = capture.rows("symbol")
    assert_shares(rows)
    assert {row["thread"] for row in rows if row["symbol"] in SHARES} == {"physics"}
    assert 'program, thread "physics"' in capture.words()


@pytest.mark.parametrize(
    "way", ["sleeps", "handlers", "children", "coroutine", "small-stack", "generated", "locks-down"]
)
def test_a_fragile_program_notices_nothing(sampler, method, way):
    summary = sampler.scene(f"fragile-{way}", "--frames", 32).summary()
    sampling = summary["cpu_sampling"]["guest"]
    assert (summary["frames"], sampling["method"]) == (32, method)
    assert sampling["samples"] > 0
    if method == "timer" and way == "small-stack":
        assert any("1 thread of the program could not be sampled" in n for n in summary["notes"])


def test_a_thread_that_has_not_run_yet_is_not_given_up(sampler):
    summary = sampler.scene("fragile-new-threads", "--frames", 32).summary()
    assert summary["cpu_sampling"]["guest"]["samples"] > 0
    assert [note for note in summary["notes"] if "could not be sampled" in note] == []


def test_a_timer_keeps_away_from_io_uring(tmp_path):
    capture = profiler_for("timer", tmp_path).scene("fragile-io-uring", "--frames", 32)
    if not capture.scene["has_ring"]:
        pytest.skip("this kernel refuses io_uring")
    assert "a CPU timer would interrupt its io_uring" in capture.words()


@pytest.mark.timed
def test_a_thread_that_wakes_late_and_a_long_system_call(sampler):
    capture = sampler.scene("late-worker", "--frames", 60)
    rows = by_name(capture.rows("symbol"))
    assert 100 * MS < rows["parse_map"]["total_ns"] < 200 * MS
    assert rows["read_zeros"]["total_ns"] == approx(capture.scene["kernel_ns"], rel=0.4)


def test_generated_code_is_called_that(sampler):
    rows = sampler.scene("fragile-generated", "--frames", 40).rows("symbol", "--frames", "1-")
    assert {"[generated]", "[unknown]"} & set(by_name(rows))


def test_a_program_in_a_sandbox_is_left_alone_and_the_report_says_why(profiler):
    capture = profiler.run("--", SANDBOX, "strict", SCENE, "shares", "--frames", 5)
    summary = capture.summary()
    assert summary["cpu_sampling"]["guest"]["method"] is None
    assert summary["guest_budget"]["frontend_ns"] is None
    assert "The program's CPU was not sampled: it is in a sandbox" in capture.words()


def test_a_sandbox_around_everything_kills_nothing(tmp_path):
    capture = Profiler(tmp_path, [SANDBOX, "strict"]).scene("shares", "--frames", 20)
    for whose in ("program", "VMM"):
        assert f"The {whose}'s CPU was not sampled: perf events are refused" in capture.words()


@pytest.mark.parametrize(
    "how", [{"options": ["--sample", "off"]}, {"env": {"VIRGLPROF_SAMPLE": "off"}}]
)
def test_it_can_be_turned_off(profiler, how):
    capture = profiler.scene("shares", "--frames", 5, **how)
    summary = capture.summary()
    assert capture.rows("symbol") == summary["symbols"] == []
    assert summary["guest_budget"]["frontend_ns"] is summary["limit_shares"]["frontend_ns"] is None
    assert "The guest's CPU was not sampled" in capture.summary("--by", "symbol")["notes"][-2]


@pytest.mark.timed
def test_the_rate_can_be_chosen(sampler):
    sampling = sampler.scene("shares", *LONG, options=["--sample", 50]).summary()["cpu_sampling"]
    assert sampling["guest"]["period_ns"] == sampling["host"]["period_ns"] == 20 * MS
    assert sampling["guest"]["samples"] == approx(16 * 85 / 20, rel=0.4)


@pytest.mark.parametrize("rate", ["0", "fast", "10001", "-5"])
def test_a_wrong_rate_is_refused(profiler, rate):
    process = profiler.command("run", "--sample", rate, "--", "true")
    assert process.returncode and "a rate from 1 to 10000, or off" in process.stderr


@pytest.mark.timed
def test_the_hosts_functions_are_named_with_their_call(sampler):
    capture = sampler.scene("draws", "--amount", 20000, "--frames", 40)
    rows = [row for row in capture.rows("symbol", "--frames", "1-") if row["side"] == "host"]
    assert by_name(rows)["vrend_draw_vbo"]["layer"] == "host-decoder"
    # A function's call is that of its own samples, and the decoder's may have none.
    assert "draw_vbo" in {row["gl_name"] for row in rows if row["layer"] == "host-driver"}
    assert {row["side"] for row in capture.summary()["symbols"]} == {"host"}


def record_by_hand(tmp_path, host_env):
    path = tmp_path / "guest.vprof"
    with vtest_server({"VIRGLPROF_HOST": "1", **host_env}) as socket:
        env = {**guest_environment(socket), "VIRGLPROF_OUTPUT": str(path)}
        process = execute([SCENE, "draws", "--amount", 20000, "--frames", 30], env=env)
    assert process.returncode == 0, process.stderr
    return Capture(path)


def test_a_guest_gets_nothing_of_the_hosts_code_by_default(tmp_path):
    capture = record_by_hand(tmp_path, {})
    assert {row["side"] for row in capture.rows("symbol")} == {"guest"}
    assert b"libvirglrenderer" not in capture.path.read_bytes()
    assert "'samples' in VIRGLPROF_HOST_ALLOW" in capture.summary("--by", "symbol")["notes"][-1]


def test_the_hosts_owner_can_allow_it(tmp_path):
    capture = record_by_hand(tmp_path, {"VIRGLPROF_HOST_ALLOW": "times,samples"})
    assert by_name(capture.rows("symbol"))["vrend_draw_vbo"]["side"] == "host"
    assert b"virgl_test_server" not in capture.path.read_bytes()


def test_samples_are_counted_once_however_many_contexts_there_are(profiler):
    benchmarks = ["-b", "ideas:nframes=200:duration=1000"] * 2
    capture = profiler.run("--", "glmark2", "--size", "64x64", *benchmarks)
    summary, rows = capture.summary(), capture.rows("symbol")
    guest = sum(row["samples"] for row in rows if row["side"] == "guest")
    assert 0.5 < guest / summary["cpu_sampling"]["guest"]["samples"] <= 1


def test_a_running_program_is_sampled_only_while_it_is_recorded(profiler):
    with running(profiler) as program:
        maps = Path(f"/proc/{program.pid}/maps")
        for name in ("first.vprof", "second.vprof"):
            wait_until(lambda: "virglprof-sampler" not in maps.read_text())
            summary = program.record(200, name=name).summary()
            assert summary["cpu_sampling"]["guest"]["samples"] > 0
            assert summary["guest_budget"]["frontend_ns"] is not None
