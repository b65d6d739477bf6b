# SPDX-License-Identifier: MIT
"""What CPU sampling costs, and whether it agrees with planted shares and with perf."""

from collections import Counter

from harness import SANDBOX, chunks, execute
from overhead import GLMARK2_SCENES, glmark2_command, measure, slowdown
from sampling import SHARES, profiler_for, shares_in

OFF = ["--sample", "off"]
SAMPLE_LANES = (7, 8, 9)


def cost(profiler, rounds):
    print(f"\n{'frame against --sample off':30}{'by default':18}with perf refused")
    for scene in GLMARK2_SCENES:
        command = glmark2_command(scene)
        variants = {
            "bare": (OFF, command),
            "perf": ([], command),
            "timer": ([], command, None, [SANDBOX, "no-perf"]),
        }
        pairs = measure(profiler, 2 * rounds, variants)
        print(f"  {scene:28}" + "".join(f"{slowdown(found):18}" for found in pairs.values()))
    print("  (the aim is 1%)")


def size(profiler):
    capture = profiler.run("--", "glmark2", "-b", "ideas:duration=20")
    data = capture.path.read_bytes()
    stored = sum(length for _, lane, length in chunks(data) if lane in SAMPLE_LANES)
    minutes = sum(row["self_ns"] for row in capture.rows("symbol")) / 60e9
    print(f"\n{stored / minutes / 1e6:.2f} MB a minute for each busy thread   (the aim is 1)")


def planted(profiler, rounds):
    print(f"\n{'shares of 1:2:4, in 4 s':30}the worst error")
    for method in ("perf", "timer"):
        for scene in ("shares", "worker-shares"):
            errors = []
            for _ in range(rounds):
                capture = profiler_for(method, profiler.folder).scene(scene, "--frames", 270)
                found = shares_in(capture.rows("symbol"))
                errors.append(max(abs(found[name] / SHARES[name] - 1) for name in SHARES))
            print(f"  {f'{method}, {scene}':28}{max(errors):.0%}")
    print("  (the aim is 15%)")


def against_perf(profiler):
    """Both sample the one run, and only user space is compared."""
    data = profiler.folder / "perf.data"
    record = ["perf", "record", "-N", "-e", "cpu-clock:u", "-F", 1999, "-o", data]
    capture = profiler.run("--sample", 2003, "--", *record, "glmark2", "-b", "buffer:duration=15")
    script = ["perf", "script", "-i", data, "--comms", "glmark2", "-F", "ip,sym,dso"]
    lines = [line.split(None, 1)[1].rsplit(" (", 1) for line in execute(script).stdout.splitlines()]
    rows = [row for row in capture.rows("symbol") if row["side"] == "guest"]
    ours, theirs = Counter(), Counter()
    for symbol, path in lines:
        theirs[path.rstrip(")").rpartition("/")[2]] += 1 / len(lines)
        theirs[symbol] += (symbol != "[unknown]") / len(lines)
    rows = [row for row in rows if row["module"] != "[kernel]"]
    total_ns = sum(row["self_ns"] for row in rows)
    for row in rows:
        ours[row["module"]] += row["self_ns"] / total_ns
        # The C library has both names for one function.
        ours[row["symbol"].replace("__memcpy_", "__memmove_")] += row["self_ns"] / total_ns

    print(f"\n{'glmark2 buffer':50}{'perf record':16}virglprof")
    for name, share in theirs.most_common(8):
        print(f"  {name:48}{share:<16.1%}{ours[name]:.1%}")


def cpu_samples(profiler, rounds):
    cost(profiler, rounds)
    size(profiler)
    planted(profiler, rounds)
    against_perf(profiler)
