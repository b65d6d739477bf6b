# SPDX-License-Identifier: MIT
"""Builds for another processor, against Debian's libraries unpacked into the cache."""

import re
import shutil
from pathlib import Path

import pytest

from checkouts import dev_function, succeed
from harness import CACHE

PACKAGES = """libdrm-dev libexpat1-dev zlib1g-dev libglvnd-dev libepoxy-dev libgbm-dev
    libx11-xcb-dev libxext-dev libxfixes-dev libxrandr-dev libxshmfence-dev libxxf86vm-dev
    libxcb-dri2-0-dev libxcb-dri3-dev libxcb-glx0-dev libxcb-present-dev libxcb-randr0-dev
    libxcb-shm0-dev libxcb-sync-dev libxcb-xfixes0-dev mesa-utils-bin""".split()
# The cross compiler has its own C library, and Debian's Mesa must not stand in for ours.
LEFT_OUT = re.compile(r"libc6|libc-|libgcc|libstdc|linux-libc|libllvm|libglapi|lib\w+-mesa[0-]")


class Processor:
    def __init__(self, debian, family, triplet, multiarch, loader):
        self.debian, self.family, self.triplet = debian, family, triplet
        self.root = CACHE / "sysroots" / debian
        self.toolchain = Path("/usr") / triplet
        self.loader = self.toolchain / "lib" / loader
        self.folders = [self.root / parent / multiarch for parent in ("usr/lib", "lib")]

    def prepare(self):
        if not shutil.which(f"{self.triplet}-g++"):
            pytest.skip(f"{self.triplet}-g++ is not installed")
        done = self.root / "packages"
        if done.exists() and done.read_text().split() == PACKAGES:
            return

        shutil.rmtree(self.root, ignore_errors=True)
        state = self.root / "state"
        state.mkdir(parents=True)
        (state / "status").touch()
        (state / "apt.conf").write_text(
            f'APT::Architecture "{self.debian}"; APT::Architectures "{self.debian}";\n'
            f'Dir::State::status "{state}/status";\n'
        )
        process = dev_function(
            'private_apt deb "$(debian_release)" install -dy --no-install-recommends '
            + " ".join(PACKAGES),
            cache=state,
            env={"APT_CONFIG": str(state / "apt.conf")},
        )
        assert process.returncode == 0, process.stderr
        for package in state.glob("apt/*/cache/archives/*.deb"):
            if not LEFT_OUT.match(package.name):
                succeed(["dpkg-deb", "-x", package, self.root])
        for link in self.folders[0].iterdir():
            if link.is_symlink() and link.readlink().is_absolute():
                target = self.root / link.readlink().relative_to("/")
                link.unlink()
                link.symlink_to(target)
        shutil.rmtree(state)
        done.write_text("\n".join(PACKAGES))

    @property
    def flags(self):
        found = [f"-Wl,-rpath-link,{folder}" for folder in self.folders]
        return [f"-I{self.root}/usr/include", f"-L{self.folders[0]}", *found]

    def meson_options(self, folder):
        self.prepare()
        path = folder / f"{self.debian}.ini"
        pkgconfig = [str(self.folders[0] / "pkgconfig"), str(self.root / "usr/share/pkgconfig")]
        path.write_text(
            f"[binaries]\nc = ['ccache', '{self.triplet}-gcc']\n"
            f"cpp = ['ccache', '{self.triplet}-g++']\n"
            f"ar = '{self.triplet}-ar'\nstrip = '{self.triplet}-strip'\npkg-config = 'pkgconf'\n"
            f"[properties]\nsys_root = '{self.root}'\npkg_config_libdir = {pkgconfig}\n"
            "needs_exe_wrapper = true\n"
            f"[built-in options]\nc_link_args = {self.flags[1:]}\n"
            f"cpp_link_args = {self.flags[1:]}\n"
            f"[host_machine]\nsystem = 'linux'\ncpu_family = '{self.family}'\n"
            f"cpu = '{self.triplet.split('-')[0]}'\nendian = 'little'\n"
        )
        return ["--cross-file", path]

    @property
    def library_path(self):
        return ":".join(map(str, [self.toolchain / "lib", *self.folders]))


I386 = Processor("i386", "x86", "i686-linux-gnu", "i386-linux-gnu", "ld-linux.so.2")
ARM64 = Processor(
    "arm64", "aarch64", "aarch64-linux-gnu", "aarch64-linux-gnu", "ld-linux-aarch64.so.1"
)
