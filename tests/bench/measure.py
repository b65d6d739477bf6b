# SPDX-License-Identifier: MIT
"""Times a command."""

import subprocess
import tempfile
import time


def time_and_memory(*command):
    """Returns seconds and megabytes. Asked from here, the memory would include Python's own."""
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.monotonic()
        subprocess.run(
            ["time", "-f", "%M", "-o", usage.name, *map(str, command)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        return time.monotonic() - start, int(usage.read()) / 1024
