# SPDX-License-Identifier: MIT
"""Checks our C files with the compiler's -Werror and with clang-tidy.

usage: lint_c.py MESON_BUILD_FOLDER CACHE_FOLDER

The build itself only warns, so that a newer compiler cannot stop a user. A file
that passed is remembered by a hash of all that it includes, and not checked again.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OURS = {"common", "gallium", "hud", "scripts", "tests", "tools", "virgl"}
WITH_VALUE = {"-o", "-MQ", "-MF"}
DROPPED = {"ccache", "-c", "-MD"}
GCC_ONLY = ("-mtls-dialect", "-Wno-nonnull-compare", "-Werror=", "-fdiagnostics-color")


def compile_commands(build: Path) -> dict[Path, list[str]]:
    """Returns each of our files' compiler and flags, without its input and outputs."""
    commands: dict[Path, list[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = (build / entry["file"]).resolve()
        if not source.is_relative_to(ROOT) or source.relative_to(ROOT).parts[0] not in OURS:
            continue
        words = shlex.split(entry["command"])
        commands.setdefault(
            source,
            [
                word
                for before, word in zip([""] + words, words)
                if before not in WITH_VALUE and word not in WITH_VALUE | DROPPED | {entry["file"]}
            ],
        )
    return commands


def run(command: list[str], build: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=build,
        text=True,
        errors="replace",
        check=False,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )


def check(source: Path, command: list[str], build: Path, cache: Path, salt: str) -> str:
    """Returns the complaints, or nothing if the file is clean."""
    # With comments, which can hold NOLINT.
    expanded = run(command + ["-E", "-C", "-P", str(source)], build).stdout
    key = (salt + " ".join(command) + expanded).replace(str(ROOT), "")
    passed = cache / hashlib.sha256(key.encode()).hexdigest()
    if passed.exists():
        return ""

    clang_flags = [word for word in command[1:] if not word.startswith(GCC_ONLY)]
    for checker in (
        command + ["-Werror", "-c", "-o", os.devnull, str(source)],
        ["clang-tidy", "--quiet", str(source), "--", "-Wno-unknown-warning-option"] + clang_flags,
    ):
        result = run(checker, build)
        if result.returncode:
            return result.stdout or f"{checker[0]} failed on {source}\n"
    passed.touch()
    return ""


def main() -> int:
    build, cache = Path(sys.argv[1]), Path(sys.argv[2])
    cache.mkdir(parents=True, exist_ok=True)
    salt = (ROOT / ".clang-tidy").read_text() + run(["clang-tidy", "--version"], build).stdout

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [
            pool.submit(check, source, command, build, cache, salt)
            for source, command in compile_commands(build).items()
        ]
        complaints = "".join(job.result() for job in jobs)
    sys.stderr.write(complaints)
    return 1 if complaints or not jobs else 0


if __name__ == "__main__":
    sys.exit(main())
