# SPDX-License-Identifier: MIT
"""Drives the built virglprof as a user would."""

import contextlib
import itertools
import json
import os
import struct
import subprocess
import tempfile
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("VIRGLPROF_BUILD", ROOT / "build"))
CACHE = Path(os.environ.get("VIRGLPROF_CACHE", Path.home() / ".cache/virglprof"))
MESA_VERSION = BUILD.name.removeprefix("mesa-") if BUILD.name.startswith("mesa-") else "25.0.7"
SANITIZER = BUILD.name if BUILD.name in ("address", "thread") else None
VIRGLPROF = BUILD / "bin/virglprof"
GUEST = BUILD / "lib/virglprof/guest"
HOST = BUILD / "lib/virglprof/host"
BUILT_TESTS = BUILD / "meson/tests"
SCENE = BUILT_TESTS / "scene"
SANDBOX = BUILT_TESTS / "sandbox"
TRACES = ROOT.parent / "shared/data/traces"

MS = 1_000_000
TIMEOUT = 300

GLES_HOST = ["--host-env", "VTEST_USE_GLES=1"]
SOFTPIPE_HOST = ["--host-env", "GALLIUM_DRIVER=softpipe"]
OFFSCREEN = ["--platform", "offscreen", "--end", "finish"]

HOSTILE = """</script><!--<script><img src=x onerror=alert(1)><b>"'); DROP TABLE runs; \\ &amp; é"""

# The scene for each verdict, in which that is the one cost.
PLANTED = {
    "fragment": ["fragment", "--amount", 80],
    "texture": ["texture"],
    "raster": ["hidden"],
    "overdraw": ["raster", "--amount", 70],
    "multisample": ["multisample"],
    "blit": ["mipmaps"],
    "compute": ["dispatch"],
    "state": ["switches"],
    "vertex": ["vertex", "--amount", 18000],
    "lights": ["lights", "--amount", 60000],
    "draw-calls": ["draws", "--amount", 10000],
    "app": ["app", "--amount", 8],
    "frontend": ["lookups"],
    "upload": ["upload"],
    "readback": ["download"],
    "compile": ["compile"],
}


def fault(name):
    """Options of `run` that inject a fault into the host."""
    # By name alone, since LD_PRELOAD cannot hold a path with a space.
    settings = [f"LD_LIBRARY_PATH={HOST}:{BUILT_TESTS}", "LD_PRELOAD=libfaults.so", f"FAULT={name}"]
    return [word for setting in settings for word in ("--host-env", setting)]


def execute(command, env=None, timeout=TIMEOUT, **options):
    return subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **(env or {})},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
        **options,
    )


def wait_until(condition, seconds=120, interval=0.01):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(interval)


def chunks(data):
    """Yields each chunk's offset, lane and payload size, by docs/format.md."""
    offset = 16
    while offset + 40 <= len(data):
        lane, size = struct.unpack_from("<4xB11xI", data, offset)
        yield offset, lane, size
        offset += 40 + size


class Capture:
    def __init__(self, path, process=None):
        self.path = path
        self.process = process

    @property
    def scene(self):
        """What the scene measured itself."""
        return json.loads(self.process.stdout.splitlines()[-1])

    def report(self, *options):
        result = execute([VIRGLPROF, "report", self.path, *options])
        assert result.returncode == 0, result.stderr
        return result.stdout

    def summary(self, *options):
        return json.loads(self.report("--format", "json", *options))

    def frames_so_far(self):
        """Of a capture that is still being written, and may not open yet."""
        result = execute([VIRGLPROF, "report", self.path, "--format", "json"])
        return 0 if result.returncode else json.loads(result.stdout)["frames"]

    def least(self, column):
        """Of the frames after the first. Other load on the machine only ever adds time."""
        return min(row[column] for row in self.rows("frame")[1:] if row[column] is not None)

    def rows(self, key, *options):
        return self.summary("--by", key, *options)["rows"]

    def export(self, kind, *options, folder=None):
        path = (folder or self.path.parent) / f"{self.path.name}.{kind}"
        result = execute([VIRGLPROF, "export", self.path, "--to", kind, "-o", path, *options])
        assert result.returncode == 0, result.stderr
        return path

    def words(self, *options):
        """The text summary, without its line breaks."""
        return " ".join(self.report(*options).split())


class Profiler:
    def __init__(self, folder, prefix=()):
        self.folder = folder
        self.prefix = prefix
        self.numbers = itertools.count()

    def command(self, *arguments, **options):
        return execute([*self.prefix, VIRGLPROF, *arguments], cwd=self.folder, **options)

    def run(self, *arguments, env=None, status=0):
        path = self.folder / f"capture-{next(self.numbers)}.vprof"
        process = self.command("run", "-o", path, *arguments, env=env)
        assert process.returncode == status, process.stderr
        return Capture(path, process)

    def scene(self, *arguments, options=(), env=None):
        return self.run(*options, "--", SCENE, *arguments, env=env)

    def experiment(self, command, *arguments, options=(), env=None):
        """Runs `diagnose` or `shaders` on a scene that does not end, and returns its JSON."""
        target = ["--", SCENE, "--frames", 10**9, *arguments]
        process = self.command(command, "--format", "json", *options, *target, env=env)
        assert process.returncode == 0, process.stderr
        return json.loads(process.stdout)


def guest_environment(socket, driver="virglprof:virpipe"):
    """The variables that docs/setup.md gives for use without the command."""
    return {
        "LD_LIBRARY_PATH": str(GUEST),
        "__EGL_VENDOR_LIBRARY_FILENAMES": str(GUEST / "egl_vendor.json"),
        "__GLX_VENDOR_LIBRARY_NAME": "mesa",
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "VTEST_SOCKET_NAME": str(socket),
        "GALLIUM_DRIVER": driver,
    }


def is_listening(socket):
    """The file appears a moment before connections are accepted."""
    lines = Path("/proc/net/unix").read_text(errors="replace").splitlines()
    return any(line.endswith(str(socket)) and line.split()[3] == "00010000" for line in lines)


@contextlib.contextmanager
def vtest_server(env=None, stock=False):
    """Yields the socket of our server, or of the distribution's."""
    program = "/usr/bin/virgl_test_server" if stock else HOST / "virgl_test_server"
    libraries = {} if stock else {"LD_LIBRARY_PATH": str(HOST)}
    with tempfile.TemporaryDirectory() as folder:
        socket = Path(folder) / "socket"
        server = subprocess.Popen(
            [program, "--use-egl-surfaceless", f"--socket-path={socket}"],
            env={**os.environ, **libraries, **(env or {})},
            stdout=subprocess.PIPE,
        )
        # Each client adds two lines, and a child of the server cannot exit into a full pipe.
        reader = threading.Thread(target=server.communicate, daemon=True)
        reader.start()
        try:
            wait_until(lambda: is_listening(socket))
            yield socket
        finally:
            server.terminate()
            # The pipe closes when its children, too, have finished their captures.
            reader.join(TIMEOUT)
            assert not reader.is_alive(), "a child of the server did not exit"
