# SPDX-License-Identifier: MIT
"""`diagnose` names a planted bottleneck, and says so when it cannot."""

import csv
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest

from harness import MS, OFFSCREEN, PLANTED, SCENE, VIRGLPROF, execute, wait_until

ENDLESS = ["--frames", 10**9]
# Most end in a third of this. The rest is for when the machine is busy.
QUICK = ["--seconds", 20]


def diagnose(profiler, *arguments, options=(), env=None):
    result = profiler.experiment("diagnose", *arguments, options=[*QUICK, *options], env=env)
    result["stubs"] = {row["stub"]: row for row in result["rows"]}
    return result


def share(result, stub):
    return result["stubs"][stub]["saving_ns"] / result["frame_ns"]


# These take the most rounds, or are a part of another verdict.
SLOW = {"state", "frontend", "multisample", "lights", "raster", "blit", "upload", "compile"}
SLOW |= {"texture", "overdraw", "compute", "draw-calls"}


@pytest.mark.parametrize(
    "verdict", [pytest.param(name, marks=[pytest.mark.slow] * (name in SLOW)) for name in PLANTED]
)
@pytest.mark.timed
def test_a_planted_cost_gets_its_verdict(profiler, verdict):
    result = diagnose(profiler, *PLANTED[verdict])
    assert (result["schema"], result["verdict"], result["reason"]) == (1, verdict, None), result
    assert list(result["stubs"]) == [
        *("placebo", "textures", "fragment", "viewport", "geometry"),
        *("host-draws", "draws", "lights"),
    ]
    assert abs(share(result, "placebo")) < 0.25

    for stub, planted in [("textures", "texture"), ("lights", "lights")]:
        row = result["stubs"][stub]
        if verdict == planted:
            assert row["low_ns"] < row["saving_ns"] < row["high_ns"] and share(result, stub) > 0.5
        else:
            assert row["saving_ns"] is None and row["note"].startswith("not applicable")


@pytest.mark.slow
def test_without_a_time_limit_it_goes_on_until_there_is_an_answer(profiler):
    result = profiler.experiment("diagnose", "sleep", "--amount", 150)
    assert (result["verdict"], result["ending"]) == ("idle", "clear")
    assert result["elapsed_ns"] > 20000 * MS


@pytest.mark.slow
def test_the_frame_time_is_the_unstubbed_one(profiler):
    result = diagnose(profiler, "sleep", "--amount", 10)
    assert result["verdict"] == "idle" and not result["limiter"]
    assert 10 * MS < result["frame_ns"] < 20 * MS


@pytest.mark.timed
def test_a_scene_that_changes_as_it_runs(profiler):
    result = diagnose(profiler, "swelling")
    assert result["verdict"] == "fragment"
    assert any("as the scene changed" in note for note in result["notes"])


@pytest.mark.parametrize("scene", ["sleep-limited", "spin-limited"])
@pytest.mark.slow
@pytest.mark.timed
def test_a_frame_limiter(profiler, scene):
    result = diagnose(profiler, scene, "--amount", 40)
    assert (result["verdict"], result["limiter"]) == ("capped", True), result
    assert re.search(
        r"frame limiter or vsync holds the program at 3[678]\.\d fps", result["sentence"]
    )


@pytest.mark.slow
def test_work_that_no_stub_removes_and_nothing_times(profiler):
    host = ["--host-env=VIRGLPROF_HOST_ALLOW=stubs", "--host-env=VIRGLPROF_HOST_OUTPUT=host"]
    result = diagnose(profiler, "mipmaps", options=host)
    assert result["verdict"] == "inconclusive" and "no stub removes" in result["reason"]


@pytest.mark.parametrize(
    "scene, verdict",
    [
        ("discard", "fragment"),
        ("tessellation", "vertex"),
        ("worker", "fragment"),
        ("readback", "readback"),
        ("handoff", "fragment"),
        ("handoff --text copy", "readback"),
    ],
)
@pytest.mark.slow
def test_costs_that_the_plain_ladder_would_misplace(profiler, scene, verdict):
    assert diagnose(profiler, *scene.split())["verdict"] == verdict


@pytest.mark.slow
def test_a_few_expensive_draws_are_not_blamed_on_their_number(profiler):
    assert "too few for that to be their fixed cost" in diagnose(profiler, "zoomed-pixel")["reason"]


def test_what_keeps_the_stubs_from_meaning_much_is_noted(profiler):
    options = ["--seconds", 2, "--only-program", 999, "--host-env", "VIRGLPROF_HOST_STUB=fragment"]
    notes = " ".join(diagnose(profiler, "plain", options=options)["notes"])
    assert "program 999 never drew" in notes and "The host stubs fragment throughout" in notes


@pytest.mark.slow
def test_only_one_program(profiler):
    names = profiler.scene("pair", "--frames", 1).scene
    result = diagnose(profiler, "pair", options=["--only-program", names["expensive_program"]])
    assert 0.55 < share(result, "draws") < 0.88


@pytest.mark.parametrize("driver", ["llvmpipe", pytest.param("softpipe", marks=pytest.mark.slow)])
@pytest.mark.timed
def test_a_local_driver(profiler, driver):
    size = 256 if driver == "llvmpipe" else 16
    result = diagnose(
        profiler,
        *PLANTED["fragment"],
        *("--size", size),
        options=["--transport", "none"],
        env={"GALLIUM_DRIVER": driver},
    )
    assert result["verdict"] == "fragment" and driver in result["source"]["guest_renderer"]
    assert result["stubs"]["host-draws"]["note"] == "not applicable: there is no host"


@pytest.mark.timed
def test_a_program_that_never_waits_for_the_host(profiler):
    arguments = [*PLANTED["fragment"], *OFFSCREEN, "--end", "flush"]
    result = diagnose(profiler, *arguments, options=["--frame-on", "flush"])
    assert result["verdict"] == "fragment"


@pytest.mark.slow
def test_a_trace_is_replayed_often_and_paired_by_frame(profiler):
    """Its frames differ twentyfold, and one replay has too few of them."""
    profiler.run(
        "--bare", "--", "apitrace", "trace", "-o", "a.trace", SCENE, "jumping", "--frames", 50
    )
    process = profiler.command("diagnose", "--format", "json", "a.trace")
    result = json.loads(process.stdout)
    assert (result["verdict"], result["paired"]) == ("fragment", True), result
    assert result["replays"] > 3 and "Rendered" not in process.stderr


@pytest.mark.timed
def test_the_table_and_the_progress_bar(profiler):
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        map(str, [VIRGLPROF, "diagnose", *QUICK, "--", SCENE, *ENDLESS, *PLANTED["fragment"]]),
        env={**os.environ, "TERM": "xterm"},
        stdout=subprocess.PIPE,
        stderr=theirs,
        text=True,
    ) as process:
        os.close(theirs)
        terminal = b""
        try:
            while chunk := os.read(ours, 4096):
                terminal += chunk
        except OSError:
            os.close(ours)
        text = process.stdout.read()

    assert re.search(
        r"Experimenting \[█+.* s of at most 20, \d+ rounds\x1b\[K\r", terminal.decode()
    )
    assert re.match(r"Fragment shading limits the frame: it takes \d+% of it.\nSimplify", text)
    assert re.search(r"\n\+ fragment +[\d.]+ ms +[\d.]+ ms to [\d.]+ ms +\|█{15,}░* *\|\n", text)
    assert "until the answer was clear" in text
    assert max(map(len, text.splitlines())) <= 88


def test_a_command_that_exits_too_soon_is_not_run_again(profiler):
    script = f'echo started; echo warned >&2; "{SCENE}" plain --frames 10'
    process = profiler.command("diagnose", "--format", "csv", "--", "sh", "-c", script)
    rows = list(csv.DictReader(process.stdout.splitlines()))
    assert process.returncode == 0 and process.stderr.count("started\nwarned\n") == 1
    assert {(row["verdict"], row["saving_ns"]) for row in rows} == {("inconclusive", "")}
    assert "exited too soon, after 10 frames" in process.stderr


@pytest.mark.parametrize(
    "command, reason",
    [
        (["true"], "exited without making a GL context"),
        ([SCENE, "plain", "--end", "marker"], "debug markers, though: try --frame-on marker"),
        ([SCENE, "sleep", "--amount", 400], "Raise --seconds"),
        ([SCENE, "fragment", "--amount", 60000, "--size", 512], "If it is only slow, raise"),
    ],
)
def test_other_reasons_for_no_verdict(profiler, command, reason):
    process = profiler.command("diagnose", "--seconds", 2, "--", *command)
    assert process.returncode == 0, process.stderr
    assert process.stdout.startswith("Inconclusive.") and reason in " ".join(process.stdout.split())


def test_a_crash_names_the_stub(profiler):
    process = profiler.command("diagnose", "--", SCENE, "fragile", *ENDLESS)
    assert (process.returncode, process.stdout) == (1, "")
    assert "died of SIGABRT, while fragment was stubbed" in process.stderr


def test_a_failure_with_no_stub_on(profiler):
    process = profiler.command("diagnose", "--", "sh", "-c", "exit 3")
    assert process.returncode == 1
    assert "'sh' exited with status 3, while nothing was stubbed" in process.stderr


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def test_all_that_the_program_started_is_ended(profiler):
    script = f'trap "" TERM; "{SCENE}" plain --frames 1000000000 & echo $! > pid; wait'
    process = profiler.command("diagnose", "--seconds", 2, "--", "sh", "-c", script)
    assert process.returncode == 0, process.stderr
    assert not is_alive(int((profiler.folder / "pid").read_text()))


def test_what_the_shell_started_is_left_alone(profiler):
    script = (
        f'exec "{VIRGLPROF}" diagnose --seconds 1 -- sleep 100 > >(cat > out; echo done >> out)'
    )
    execute(["bash", "-c", script], cwd=profiler.folder)
    out = profiler.folder / "out"
    wait_until(lambda: out.read_text().endswith("done\n"))
    assert out.read_text().startswith("Inconclusive.")


@pytest.mark.timed
def test_a_launcher_that_leaves_the_program_running(profiler):
    script = f'"{SCENE}" fragment --amount 80 --frames 1000000000 &'
    process = profiler.command("diagnose", *QUICK, "--", "sh", "-c", script)
    assert process.stdout.startswith("Fragment shading limits the frame")


def test_ctrl_c_gives_what_there_is(profiler):
    command = ["sh", "-c", "touch started; exec sleep 1000"]
    with subprocess.Popen(
        [VIRGLPROF, "diagnose", "--seconds", "1000", "--format", "json", "--", *command],
        cwd=profiler.folder,
        stdout=subprocess.PIPE,
    ) as process:
        wait_until((profiler.folder / "started").exists)
        process.send_signal(signal.SIGINT)
        result = json.load(process.stdout)
    assert (result["verdict"], result["ending"]) == ("inconclusive", "interrupted")


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        ([], 2, "say what to profile"),
        (["glxgears"], 2, "virglprof diagnose -- glxgears"),
        (["--seconds", "0", "--", "true"], 2, "--seconds takes a number from 1 to 86400, not '0'"),
        (["--seconds", "nan", "--", "true"], 2, "not 'nan'"),
        (["--seconds", "5s", "--", "true"], 2, "not '5s'"),
        (["--", "no-such-program"], 1, "cannot run 'no-such-program': not found"),
    ],
)
def test_bad_usage(profiler, arguments, status, message):
    process = profiler.command("diagnose", *arguments)
    assert process.returncode == status and message in process.stderr
