# SPDX-License-Identifier: MIT
"""Debian systems to run our packages in. Each is kept in the cache, and changed only on top."""

import functools
import hashlib
import json
import os
import shutil
from pathlib import Path

from checkouts import HOUR, dev_function, succeed
from harness import CACHE, ROOT, execute

AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
# What a machine is given to reach its network.
NETWORK = ["/etc/resolv.conf", "/etc/hosts", "/usr/local/share/ca-certificates"]
# A display, a GL program, and the distribution's own host.
SMALL = "xvfb mesa-utils virgl-server"
ENTER = """set -e
cd "$1"
mount -t overlay overlay -o lowerdir=base,upperdir=upper,workdir=work root
for folder in sys dev; do mount --rbind "/$folder" "root/$folder"; done
mount -t proc proc root/proc
mount --bind home root/home
shift
chroot root "$@"
"""


def prepare(root):
    for path in filter(Path.exists, map(Path, NETWORK)):
        succeed(["cp", "-rL", "--parents", "--remove-destination", path, root])
    # As in any container: a package must not start its daemon.
    (root / "usr/sbin").mkdir(parents=True, exist_ok=True)
    (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
    (root / "usr/sbin/policy-rc.d").chmod(0o755)


def proxies():
    return [f"{name}={value}" for name, value in os.environ.items() if name.endswith("_proxy")]


def base_system(suite, packages):
    home = CACHE / "roots" / f"{suite}-{hashlib.sha256(packages.encode()).hexdigest()[:8]}"
    if not home.exists():
        partial = home.with_suffix(".partial")
        succeed(["rm", "-rf", "--one-file-system", partial])
        home.parent.mkdir(exist_ok=True)
        mirror = dev_function("debian_mirror").stdout.strip()
        succeed(["mmdebstrap", "--variant=apt", f"--include={packages}", suite, partial, mirror])
        partial.rename(home)
    return home


@functools.cache
def packages_of(side):
    """Builds the tarball and the .deb."""
    tarball, deb = map(Path, succeed([ROOT / "dev", "package", side]).splitlines())
    return {"tarball": tarball, "deb": deb}


class System:
    """Its commands run in its /home, which is `home` outside. What they leave running is ended."""

    def __init__(self, folder, suite, packages):
        self.folder, self.home = folder, folder / "home"
        for name in ("upper", "work", "root", "home"):
            (folder / name).mkdir(mode=0o755)
        self.home.chmod(0o777)
        (folder / "base").symlink_to(base_system(suite, packages))
        prepare(folder / "upper")
        self.succeed("apt-get", "update")

    def execute(self, *command):
        apart = ["unshare", "--mount", "--pid", "--kill-child", "sh", "-c", ENTER, "sh"]
        env = ["PATH=/opt/bin:/usr/sbin:/usr/bin", "HOME=/home", "LANG=C.UTF-8", *proxies()]
        inside = ["env", "-i", "-C", "/home", *env, *command]
        return execute([*apart, self.folder, *inside], timeout=HOUR, input="")

    def succeed(self, *command):
        process = self.execute(*command)
        assert process.returncode == 0, (process.stdout + process.stderr)[-6000:]
        return process.stdout

    def as_user(self, *command):
        return self.succeed(*AS_NOBODY, *command)

    def report(self, *arguments):
        return json.loads(self.succeed("virglprof", "report", "--format", "json", *arguments))

    def apt(self, *arguments):
        options = ["-y", "--no-install-recommends"]
        return self.succeed("DEBIAN_FRONTEND=noninteractive", "apt-get", *options, *arguments)

    def copy_in(self, path):
        return f"/home/{Path(shutil.copy(path, self.home)).name}"

    def unpack(self, side):
        """Into /opt, as docs/setup.md says."""
        tarball = self.copy_in(packages_of(side)["tarball"])
        self.succeed("tar", "-xf", tarball, "-C", "/opt", "--strip-components=1")
        self.apt("satisfy", self.succeed("cat", "/opt/share/doc/virglprof/needed-packages").strip())
