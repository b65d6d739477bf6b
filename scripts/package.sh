# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Packs the build as a tarball that runs from anywhere, and as a .deb.

# These are loaded at run time, so no file's header names them.
LOADED_PACKAGES="libegl1, libgl1, libgles2, libegl-mesa0, libglx-mesa0, libgl1-mesa-dri"

programs_in() {
   find "$1/bin" "$1/lib/virglprof"/{guest,host,probe,audit.so,virglprof-sampler,vm/supervise} -type f \( -name '*.so*' -o -perm -u+x \) -print0
}

# Prints the Debian packages that the programs under a prefix need.
needed_packages() {
   local prefix=$1 work=$2 programs
   mapfile -d '' programs < <(programs_in "$prefix")
   mkdir -p "$work/debian"
   : >"$work/debian/control"
   # Our own libgbm and libvirglrenderer are no reason to need the system's.
   (cd "$work" && dpkg-shlibdeps -O --ignore-missing-info -xlibvirglrenderer1 \
      "-l$prefix/lib/virglprof/guest" "-l$prefix/lib/virglprof/host" "${programs[@]}" 2>shlibdeps.log) |
      sed -n "s/^shlibs:Depends=\(.*\)/\1, libgbm1, $LOADED_PACKAGES/p" | grep .
}

write_control() {
   local root=$1 version=$2 depends=$3
   mkdir -p "$root/DEBIAN"
   cat >"$root/DEBIAN/control" <<END
Package: virglprof
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: virglprof developers
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: $depends
Recommends: xvfb, libdebuginfod1
Suggests: apitrace, qemu-system-x86, qemu-system-gui, xserver-xorg-core, weston
Description: profiler for GL programs that run over VirGL
 Times every call on the guest's CPU, the host's CPU and the host's GPU in one
 run, and switches pipeline stages off to name the bottleneck. It brings its own
 Mesa $MESA and virglrenderer, which only the programs that it starts will load.
END
   (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
}

# write_deb ROOT VERSION DEPENDS FILE: ROOT holds usr/.
write_deb() {
   write_control "$1" "$2" "$3"
   cp "$1/usr/share/doc/virglprof/LICENSE" "$1/usr/share/doc/virglprof/copyright"
   quietly dpkg-deb --root-owner-group -Zzstd -z6 --build "$1" "$4.partial" ||
      die "dpkg-deb could not write $4"
   mv "$4.partial" "$4"
}

# shellcheck disable=SC2153 # ROOT is the checkout
write_packages() {
   local dist=$ROOT/build/dist work=$BUILD/packing version name depends=
   local prefix=$work/root/usr
   version=$("$BUILD/bin/virglprof" --version | cut -d ' ' -f 2)
   [ "$MESA" = "$DEFAULT_MESA" ] || version+=+mesa$MESA
   name=virglprof-$version-$(uname -m)

   step "Packing"
   umask 022
   rm -rf "$work"
   mkdir -p "$dist" "$prefix"
   stage "$prefix"
   programs_in "$prefix" | xargs -0 strip --strip-debug
   find "$prefix/share/man" -type f -exec gzip -9n {} +

   if command -v dpkg-shlibdeps >/dev/null; then
      depends=$(needed_packages "$prefix" "$work") ||
         die "dpkg-shlibdeps failed: $(tail -n 3 "$work/shlibdeps.log")"
      echo "$depends" >"$prefix/share/doc/virglprof/needed-packages"
   fi

   tar -c -z -f "$dist/$name.tar.gz.partial" --owner=0 --group=0 --numeric-owner --sort=name \
      -C "$work/root" --transform "s/^usr/$name/" usr
   mv "$dist/$name.tar.gz.partial" "$dist/$name.tar.gz"
   echo "$dist/$name.tar.gz"

   if [ -n "$depends" ]; then
      name=virglprof_${version}_$(dpkg --print-architecture).deb
      write_deb "$work/root" "$version" "$depends" "$dist/$name"
      echo "$dist/$name"
   else
      step "This system has no dpkg-shlibdeps, so no .deb is written"
   fi
   rm -rf "$work"
}
