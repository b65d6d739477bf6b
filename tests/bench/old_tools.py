# SPDX-License-Identifier: MIT
"""Times `merge` and `report` on large apitrace profiles, beside `paste` of the same pair."""

import os
import random
import shutil
from statistics import median

from harness import VIRGLPROF
from measure import time_and_memory
from profiles import HEADER

CALLS = 5_000_000
TIMES = 10
NAMES = [
    *("glUseProgram", "glBindVertexArray", "glBindBuffer", "glBufferSubData", "glUniform2f"),
    *("glEnableVertexAttribArray", "glVertexAttribPointer", "glBindBuffer", "glBufferSubData"),
    *("glEnableVertexAttribArray", "glVertexAttribPointer", "glDisable", "glFrontFace"),
    *("glBindTexture", "glDrawArrays"),
]


def write_pair(cpu_path, gpu_path):
    """With a draw in every 15 calls, and 1,200 calls to a frame."""
    chance, now = random.Random(1), 10**7
    with open(cpu_path, "w") as cpu, open(gpu_path, "w") as gpu:
        for file in (cpu, gpu):
            file.write(HEADER)
        for number in range(CALLS):
            name = NAMES[number % len(NAMES)]
            duration = int(chance.lognormvariate(6, 1.2))
            now += duration + 20_000
            rest = f"0 0 0 0 0 {number // len(NAMES) % 7} {name}\n"
            rest += "frame_end\n" * (number % 1200 == 1199)
            on_gpu = f"{now} {duration * 9}" if name == "glDrawArrays" else "0 0"
            cpu.write(f"call {number} 0 0 {now} {duration} {rest}")
            gpu.write(f"call {number} {on_gpu} 0 0 {rest}")
        for file in (cpu, gpu):
            file.write(f"Rendered {CALLS // 1200} frames in {now / 1e9} secs, average of 40 fps\n")


def repeat(path):
    """The same trace again and again, in one file."""
    longer = path.with_suffix(".long")
    with open(longer, "wb") as out:
        for _ in range(TIMES):
            with open(path, "rb") as source:
                shutil.copyfileobj(source, out)
    return longer


def measure_all(cpu, gpu, merged, rounds):
    commands = {
        "paste": ["paste", cpu, gpu],
        "merge": [VIRGLPROF, "merge", "-cpu", cpu, "-gpu", gpu],
        "report --by program": [VIRGLPROF, "report", merged, "--by", "program"],
        "report --by function": [VIRGLPROF, "report", merged, "--by", "function"],
    }
    os.sync()
    runs = [
        {name: time_and_memory(*command) for name, command in commands.items()}
        for _ in range(rounds)
    ]
    return {
        name: (
            median(run[name][0] for run in runs),
            median(run[name][0] / run["paste"][0] for run in runs),
            max(run[name][1] for run in runs),
        )
        for name in commands
    }


def apitrace_profiles(profiler, rounds):
    files = [profiler.folder / name for name in ("cpu.prof", "gpu.prof", "merged.prof")]
    write_pair(*files[:2])
    time_and_memory(VIRGLPROF, "merge", "-cpu", files[0], "-gpu", files[1], "-o", files[2])
    short = measure_all(*files, rounds)

    room = shutil.disk_usage(profiler.folder).free > 1.3 * TIMES * sum(
        path.stat().st_size for path in files
    )
    long = measure_all(*map(repeat, files), 1) if room else {}

    print(
        f"\n{f'apitrace profiles, {CALLS:,} calls':36}{'to paste':10}{'':18}{TIMES} times as many"
    )
    aims = {"paste": "", "merge": "(aim: 0.5)"}
    for name, (seconds, ratio, megabytes) in short.items():
        scaled = (
            f"{long[name][0] / seconds:.1f} times, {long[name][1]:.2f}, {long[name][2]:.0f} MB"
            if long
            else "no room on the disk"
        )
        figures = f"{seconds:.2f} s, {megabytes:.0f} MB"
        print(f"  {name:22}{figures:16}{ratio:<6.2f}{aims.get(name, '(aim: 1)'):18}{scaled}")
