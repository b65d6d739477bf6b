# SPDX-License-Identifier: MIT
"""`merge -cpu -gpu` stands in for ChromeOS's merge."""

import resource
import subprocess

import pytest

from harness import SCENE, VIRGLPROF
from profiles import HEADER, as_merged, make, needs_public, public, save

CPU, GPU, BOTH = make("cpu"), make("gpu"), as_merged(make())


def merge(profiler, cpu, gpu, *options, **settings):
    files = ["-cpu", save(profiler, "a.prof", cpu).name, "-gpu", save(profiler, "b.prof", gpu).name]
    return profiler.command("merge", *files, *options, **settings)


def without(text, *numbers):
    starts = tuple(f"call {number} " for number in numbers)
    return "".join(line for line in text.splitlines(True) if not line.startswith(starts))


def cpu_columns(text):
    return [
        (line.split()[1], *line.split()[4:6]) for line in text.splitlines() if line[:4] == "call"
    ]


@pytest.mark.parametrize(
    "flags",
    [
        ["-cpu", "a", "-gpu", "b"],
        ["-gpu=b", "-cpu=a"],
        ["--cpu", "a", "--gpu=b"],
        ["-cpu", "-", "-gpu", "b"],
    ],
)
def test_the_old_spellings(profiler, flags):
    save(profiler, "a", CPU), save(profiler, "b", GPU)
    process = profiler.command("merge", *flags, input=CPU)
    assert (process.returncode, process.stdout, process.stderr) == (0, BOTH, "")


@needs_public
def test_the_output_is_the_old_tools_byte_for_byte(profiler):
    process = merge(profiler, public("glxgears.cpu"), public("glxgears.gpu"), "-o", "out")
    assert (profiler.folder / "out").read_bytes() == public("glxgears.merged").encode()
    assert (process.stdout, process.stderr) == ("", "")


@needs_public
@pytest.mark.parametrize("name", ["glxgears.loop", "glxgears.ppd", "glxgears.stderr", "rotations"])
def test_public_pairs(profiler, name):
    process = merge(profiler, public(f"{name}.cpu"), public(f"{name}.gpu"))
    assert cpu_columns(process.stdout) == cpu_columns(public(f"{name}.cpu"))
    assert process.stderr.count("1 line of other text left out") == 2 * name.endswith("stderr")


@needs_public
def test_a_public_cpu_profile_without_its_short_calls(profiler):
    cpu = public("glxgears.default-min.cpu")
    process = merge(profiler, cpu, public("glxgears.gpu"))
    assert [call for call in cpu_columns(process.stdout) if call[1] != "0"] == cpu_columns(cpu)
    assert "5,759 of 7,934 calls lacked a CPU time" in process.stderr


def test_what_glretrace_prints_here(profiler):
    profiler.run(
        "--bare", "--", "apitrace", "trace", "-o", "a.trace", SCENE, "lit", "--text", "/dev/null"
    )
    cpu, gpu = (
        profiler.run("--bare", "--", "glretrace", "-b", flag, "--loop=2", "a.trace").process.stdout
        for flag in ("--pcpu", "--pgpu")
    )
    process = merge(profiler, cpu, gpu)
    assert len(cpu_columns(process.stdout)) == len(cpu_columns(gpu)) > 60
    assert [call for call in cpu_columns(process.stdout) if call[1] != "0"] == cpu_columns(cpu)


def test_a_loop_in_which_a_call_is_only_sometimes_long_enough(profiler):
    def looped(columns):
        return HEADER + "".join(
            f"call 5 {column} 0 0 0 0 0 0 glClear\nframe_end\n" if column else "frame_end\n"
            for column in columns
        )

    process = merge(profiler, looped(["0 0 10 1", None, "0 0 30 3"]), looped(["7 7 0 0"] * 3))
    assert cpu_columns(process.stdout) == [("5", "10", "1"), ("5", "0", "0"), ("5", "30", "3")]
    assert "1 of 3 calls lacked a CPU time" in process.stderr


def test_calls_that_threads_have_put_out_of_order(profiler):
    def swapped(text):
        lines = text.splitlines(True)
        lines[2], lines[3] = lines[3], lines[2]
        return "".join(lines)

    process = merge(profiler, without(swapped(CPU), 16), swapped(GPU))
    assert without(process.stdout, 16) == without(swapped(BOTH), 16)


def test_a_call_that_only_the_cpu_profile_has(profiler):
    process = merge(profiler, CPU, without(GPU, 14, 24))
    assert process.stdout == without(BOTH, 14, 24)
    assert "2 calls of a.prof left out" in process.stderr


@pytest.mark.parametrize("header", [HEADER, ""])
def test_further_traces(profiler, header):
    def twice(sides):
        return make(sides) + make(sides, frames=3).replace(HEADER, header)

    assert merge(profiler, twice("cpu"), twice("gpu")).stdout == as_merged(twice("cpu gpu"))


def test_impossible_durations_pass_through(profiler):
    gpu = GPU.replace(" 50000 ", " 1576112078355 ", 1).replace(" 50000 ", " -5 ", 1)
    output = merge(profiler, CPU, gpu).stdout
    assert " 1576112078355 " in output and " -5 " in output


@pytest.mark.parametrize(
    "cpu, gpu, message",
    [
        (
            CPU,
            "\n" + GPU.replace("glDrawArrays", "glFlush", 1),
            "call 18 is glDrawArrays with program 3 in a.prof, line 5, "
            "but glFlush with program 3 in b.prof, line 6",
        ),
        (CPU.replace(" 7 glDraw", " 8 glDraw"), GPU, "with program 8 in a.prof, line 8, but"),
        (GPU, CPU, "the files are swapped: b.prof has the CPU times"),
        (GPU, GPU, "a.prof, given to -cpu, has no CPU times"),
        (CPU, CPU, "b.prof, given to -gpu, is a CPU profile too"),
        (
            CPU.replace("\ncall ", "\ncall 999"),
            GPU,
            "no call of a.prof is in the same frame of b.prof",
        ),
        (CPU + "call 1 2 3\n", GPU, "a.prof, line 83: this call has 3 columns"),
        (CPU, "", "b.prof is empty"),
    ],
    ids=["function", "program", "swapped", "two-gpu", "two-cpu", "unrelated", "late", "empty"],
)
def test_a_failure_leaves_the_old_output(profiler, cpu, gpu, message):
    save(profiler, "out", "older")
    process = merge(profiler, cpu, gpu, "-o", "out")
    assert process.returncode == 1 and message in process.stderr
    assert sorted(path.name for path in profiler.folder.iterdir()) == ["a.prof", "b.prof", "out"]
    assert (profiler.folder / "out").read_text() == "older"


def test_an_interrupted_merge_leaves_nothing(profiler):
    command = [VIRGLPROF, "merge", "-cpu", "-", "-gpu", save(profiler, "b", GPU), "-o", "out"]
    with subprocess.Popen(command, cwd=profiler.folder, stdin=subprocess.PIPE) as process:
        # Once it reads, it has opened its output.
        process.stdin.write(b"\n" * 300_000)
        process.stdin.flush()
        assert list(profiler.folder.glob("out.*"))
        process.terminate()
        process.wait()
    assert [path.name for path in profiler.folder.iterdir()] == ["b"]


def test_outputs_that_cannot_be_written(profiler):
    assert "is also an input" in merge(profiler, CPU, GPU, "-o", "a.prof").stderr
    process = merge(profiler, CPU, GPU, "-o", "/dev/full")
    assert process.returncode == 1 and "No space left" in process.stderr


@pytest.mark.unsanitized
def test_memory_does_not_grow_with_the_files(profiler):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (16 << 20, 16 << 20))

    cpu, gpu = (make(sides, frames=2000) * 50 for sides in ("cpu", "gpu"))
    process = merge(profiler, cpu, gpu, "-o", "out", preexec_fn=limit)
    assert process.returncode == 0 and (profiler.folder / "out").stat().st_size > 40 << 20
    process = profiler.command("report", "out", "--by", "function", preexec_fn=limit)
    assert "200,000" in process.stdout


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["-cpu", "a"], "-gpu is missing"),
        (["-cpu", "a", "-gpu", "b", "c"], "'c' is one file too many"),
        (["-cpu", "-", "-gpu", "-"], "only one of the two"),
    ],
)
def test_bad_usage(profiler, arguments, message):
    process = profiler.command("merge", *arguments)
    assert process.returncode == 2 and message in process.stderr


@pytest.mark.parametrize(
    "cpu, gpu, message",
    [
        (GPU, CPU, "the files are swapped"),
        (CPU, CPU, "is a CPU profile too"),
        (GPU, GPU, "has no CPU times"),
        (
            CPU.replace("call 1", "call 91").replace("\ncall ", "\ncall 9"),
            GPU,
            "not profiles of one",
        ),
    ],
    ids=["swapped", "cpu", "gpu", "unrelated"],
)
def test_a_later_trace_is_checked_as_the_first_is(profiler, cpu, gpu, message):
    process = merge(profiler, CPU + cpu, GPU + gpu)
    assert process.returncode == 1 and message in process.stderr
    assert f"begins at line {len(GPU.splitlines()) + 2} of b.prof" in process.stderr


@pytest.mark.parametrize("side", ["cpu", "gpu"])
def test_a_lost_frame_end(profiler, side):
    def lose(text):
        return text.replace("frame_end\n", "", 1)

    process = merge(profiler, *((lose(CPU), GPU) if side == "cpu" else (CPU, lose(GPU))))
    assert (process.stdout, process.stderr) == (BOTH if side == "cpu" else lose(BOTH), "")


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("frame_end", "MESA: slow pathframe_end", 1),
        lambda text: "call 3 of the nightly runs\n#\tnightly run\n" + text,
        lambda text: text + ">>>>>> Extra Tracing Info <<<<<<\nframe_end\n" + text.splitlines()[-1],
    ],
    ids=["glued", "title", "trailer"],
)
def test_text_that_looks_like_data(profiler, change):
    assert merge(profiler, change(CPU), change(GPU)).stdout == BOTH


def test_files_put_end_to_end_with_their_marks(profiler):
    process = merge(profiler, 2 * ("\ufeff" + CPU), 2 * ("\ufeff" + GPU))
    assert (process.stdout, process.stderr) == (2 * BOTH, "")


def test_a_short_cpu_profile_is_not_taken_for_a_filtered_one(profiler):
    errors = merge(profiler, CPU[: len(CPU) // 2], GPU).stderr
    assert "ends before the GPU's" in errors and "--min-cpu-time" not in errors
