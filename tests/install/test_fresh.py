# SPDX-License-Identifier: MIT
"""The README's commands in a new clone, on the second Mesa, and on a system with nothing on it."""

import re
import shutil

import pytest

from checkouts import SECOND_MESA, clone, dev_function, needs_root, passed, succeed, tarball
from harness import CACHE, ROOT
from roots import prepare, proxies

pytestmark = pytest.mark.slow

ENTER = """set -e
for folder in proc sys dev; do mount --rbind "/$folder" "$1/$folder"; done
mount --bind "$2" "$1/ccache"
root=$1; shift 2; exec chroot "$root" "$@"
"""


def test_demo_in_a_clone_with_a_space_in_its_path(tmp_path):
    checkout = clone(tmp_path / "my clone")
    succeed(["./dev", "demo"], cwd=checkout)
    report = succeed(["build/bin/virglprof", "report", "build/demo.vprof"], cwd=checkout)
    assert "limits the frame" in report and "glmark2" in report
    assert succeed(["git", "status", "--porcelain"], cwd=checkout) == ""
    shutil.rmtree(checkout)


def test_everything_passes_on_the_second_mesa():
    tarball(SECOND_MESA)
    version = SECOND_MESA.removeprefix("mesa-")
    assert passed(succeed([ROOT / "dev", "test", "--mesa", version])) > 500


@needs_root
def test_the_readme_s_two_commands_on_a_fresh_system(tmp_path):
    mirror, suite = dev_function("debian_mirror; debian_release").stdout.split()
    root = tmp_path / "root"
    succeed(["/usr/sbin/debootstrap", "--variant=minbase", suite, root, mirror])
    prepare(root)

    clone(root / "home/virglprof")
    # The compiler's cache saves minutes, and cannot stand in for anything that is missing.
    (root / "ccache").mkdir()
    commands = re.findall(r"^    (\./dev \w+) ", (ROOT / "README.md").read_text(), re.MULTILINE)[:2]
    assert commands == ["./dev demo", "./dev test"]

    env = ["env", "-i", "HOME=/root", "PATH=/usr/sbin:/usr/bin", "CCACHE_DIR=/ccache", *proxies()]
    enter = ["unshare", "--mount", "sh", "-c", ENTER, "sh", root, CACHE / "ccache", *env]
    demo, test = (
        succeed([*enter, "sh", "-c", f"cd /home/virglprof && {c} 2>&1"]) for c in commands
    )
    assert "limits the frame" in demo
    assert passed(test) > 500
    succeed(["rm", "-rf", "--one-file-system", root])
