# SPDX-License-Identifier: MIT
"""A profile reads the same however it was saved, and anything else is named."""

import gzip
import json
import lzma
import random
import subprocess

import pytest

from profiles import HEADER, as_merged, make, save

TRAILER = ">>>>>> Extra Tracing Info <<<<<<\ncall 3 was slow\n#\tCPU\nerror: none\nend"


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def with_columns(text, change):
    """Applies a change to the words after "call", in the header and in each call."""

    def changed(line):
        start, found, rest = line.partition("call ")
        return f"{start}{found}{' '.join(change(rest.split(), bool(start)))}\n" if found else line

    return "".join(map(changed, text.splitlines(True)))


FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "blank-lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "spaces": lambda text: " " + text.replace(" ", "   ").replace("\n", "  \n "),
    "title": lambda text: "# call me later\nRun of 3 May, naïve build\n" + text,
    "stderr": lambda text: text.replace("frame_end\n", "frame_end\n12: warning: a call failed\n"),
    "run-on": lambda text: text.replace("frame_end\ncall", "frame_end\nloading...call"),
    "finished": lambda text: text.replace("frame_end\n", "rendering_finished 7\nframe_end\n"),
    "trailer": lambda text: text + TRAILER,
    "no-header": lambda text: text.replace(HEADER, ""),
    "no-last-newline": lambda text: text.rstrip(),
    "reordered": lambda text: with_columns(text, lambda words, _: words[::-1]),
    "unknown-column": lambda text: with_columns(
        text, lambda words, header: [words[0], "thread" if header else "main", *words[1:]]
    ),
    "older-columns": lambda text: with_columns(text, lambda words, _: words[:5] + words[9:]),
    "gzip": lambda text: gzip.compress(text[:999].encode()) + gzip.compress(text[999:].encode()),
    "padded-gzip": lambda text: b"".join(
        gzip.compress(part.encode()) + bytes(512) for part in (text[:999], text[999:])
    ),
    "xz": lambda text: lzma.compress(text.encode()),
    "zstd": lambda text: zstd(text.encode()),
    "gzip-of-utf-16": lambda text: gzip.compress(text.encode("utf-16")),
}
# Longer than the reader's buffers.
FRAMES = 1500
GZIPPED = gzip.compress(make().encode(), mtime=0)


def calls(profiler, content, **settings):
    path = save(profiler, "a.prof", content)
    process = profiler.command("report", path.name, "--by", "call", "--format", "csv", **settings)
    assert process.returncode == 0, process.stderr
    return process


@pytest.fixture(scope="module")
def clean(module_profiler):
    return calls(module_profiler, make(frames=FRAMES)).stdout


@pytest.mark.parametrize("form", FORMS)
def test_the_same_result(profiler, clean, form):
    process = calls(profiler, FORMS[form](make(frames=FRAMES)))
    assert process.stdout == clean and "cut off" not in process.stderr

    cpu, gpu = (save(profiler, side, FORMS[form](make(side, FRAMES))) for side in ("cpu", "gpu"))
    assert profiler.command("merge", "-cpu", cpu, "-gpu", gpu).stdout == as_merged(
        make(frames=FRAMES)
    )


def test_compressed_standard_input(profiler, clean):
    path = save(profiler, "a", lzma.compress(make(frames=FRAMES).encode()))
    with subprocess.Popen(["cat", path], stdout=subprocess.PIPE) as cat:
        process = profiler.command(
            "report", "-", "--by", "call", "--format", "csv", stdin=cat.stdout
        )
    assert process.stdout == clean


def test_other_text_is_counted(profiler):
    assert "a.prof: 10 lines of other text left out, from line 10 on" in (
        calls(profiler, FORMS["stderr"](make())).stderr
    )


@pytest.mark.parametrize(
    "kept", ["c", "call 26 -3", "call 26 -31999992000000 50000 8000000 2000 0 0 0 0 0 0 glCl"]
)
def test_a_file_cut_in_mid_line(profiler, kept):
    whole = "".join(make().splitlines(True)[:9])
    assert make().startswith(whole + kept)
    process = calls(profiler, whole + kept)
    assert "a.prof is cut off in line 10" in process.stderr
    assert json.loads(profiler.command("report", "a.prof", "--format", "json").stdout)["truncated"]
    assert process.stdout == calls(profiler, whole).stdout


@pytest.mark.parametrize("form", ["gzip", "xz", "zstd", "powershell"])
def test_a_packed_file_that_is_cut(profiler, clean, form):
    data = FORMS[form](make(frames=FRAMES))
    process = calls(profiler, data[: len(data) * 3 // 4 | 1])
    assert clean.startswith(process.stdout) and len(process.stdout) > len(clean) / 3
    assert "is cut off" in process.stderr


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "a.prof is empty"),
        (HEADER, "a.prof holds no calls in its 1 line"),
        (b"at\x10\x00\x00\x00\x06\x05", "a.prof is a trace, not a profile"),
        (b"\x7fELF\x02\x00\x00", "line 1 has binary data"),
        (gzip.compress(b"\x89VPROF\r\n\x01\x00"), "is a virglprof capture"),
        (b"\x1f\x8b\x08\x00" + bytes(range(200)), "its gzip data is damaged"),
        (GZIPPED + b"X" + GZIPPED[1:], "its gzip data is damaged"),
        (GZIPPED[:-8] + bytes(4) + GZIPPED[-4:], "its gzip data is damaged"),
        (lzma.compress(lzma.compress(make().encode())), "is compressed more than once"),
        (
            "/bin/gears\n#\tcall no\tprogram\tname\tCPU Start\ncall\t3\t0\tglViewport\t119\n",
            "a.prof, line 2: this is the tab-separated format",
        ),
        ("#\tCPU Duration\nframe\t13457575\n", "line 1: this is the tab-separated format"),
        (
            HEADER + "error: cannot profile, GL_ARB_timer_query is not supported\n",
            "glretrace failed. Line 2 says: error: cannot profile, GL_ARB_timer_query",
        ),
        ("\nDear diary\x1b[2J\n", "Line 2 reads: Dear diary\\x1b[2J"),
        (
            make().replace(" 2000 ", " 2,000 ", 1),
            "line 2: cpu_dura is '2,000', which is not a whole",
        ),
        (make().replace(" 300 ", f" {2**63} ", 1), f"line 3: cpu_dura is '{2**63}'"),
        (make().replace(" 3 glDrawB", " -3 glDrawB", 1), "line 4: program is '-3'"),
        (
            make().replace(" 100 0", " 100", 1),
            "line 4: this call has 11 columns, and should have 12",
        ),
        (make().replace(" name", ""), "line 1: the header has no column named name"),
        (make().replace("rss_dura", "cpu_dura"), "two columns named cpu_dura"),
        (make() + "x" * 300_000, "line 83: this line is longer than 256 KiB"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_anything_else_is_named(profiler, content, message):
    process = profiler.command("report", save(profiler, "a.prof", content).name)
    assert (process.returncode, process.stdout) == (1, "") and message in process.stderr


def test_a_name_cannot_become_a_formula_or_drive_a_terminal(profiler):
    text = make().replace("glClear", '=HYPERLINK("x",1)').replace("glDrawBuffer", "a\u202eb")
    assert '"\'=HYPERLINK(""x"",1)"' in calls(profiler, text).stdout
    assert "a\\u202eb" in profiler.command("report", "a.prof", "--by", "function").stdout


def test_every_length_of_number(profiler):
    values = [
        sign * int("9182736450918273645"[:length]) for length in range(1, 20) for sign in (1, -1)
    ]
    text = HEADER + "".join(f"call {abs(n)} {n} 5 0 0 0 0 0 0 0 0 glClear\n" for n in values)
    assert profiler.command(
        "export", save(profiler, "a", text), "--to", "apitrace"
    ).stdout.startswith(text)


def test_no_damage_crashes_a_command(profiler):
    chance = random.Random(1)
    for _ in range(40):
        data = bytearray(make(frames=6).encode())
        for _ in range(chance.randint(1, 4)):
            place = chance.randrange(len(data))
            data[place : place + chance.randint(0, 3)] = chance.choice(
                [b"", b"-", b"\n", b" ", b"9" * 15, b"9" * 18, b"\xff", b"frame_end\n"]
            )
        save(profiler, "a", bytes(data)), save(profiler, "b", make(frames=6))
        for command in (
            "report a",
            "report a --plot gpu",
            "diff a b --by draw",
            "merge -cpu a -gpu b",
        ):
            assert profiler.command(*command.split()).returncode in (0, 1), (command, data)
