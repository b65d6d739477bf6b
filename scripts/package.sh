# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Packs the guest's side, the host's, or both, as a tarball that runs from anywhere and as a .deb.

# These are loaded at run time, so no file's header names them.
LOADED_PACKAGES="libegl1, libgl1, libgles2"
HOST_GL_PACKAGES="libegl-mesa0, libglx-mesa0, libgl1-mesa-dri"

programs_in() {
   find "$1/bin" "$1/lib/virglprof" -type f \( -name '*.so*' -o -perm -u+x \) ! -name kernel -print0
}

package_name() {
   [ "$1" = both ] && echo virglprof || echo "virglprof-$1"
}

# needed_packages SIDE PREFIX WORK_FOLDER: prints the Debian packages that its programs need.
# Debian 13's renamed libraries, such as libglib2.0-0t64, provide Debian 12's names.
needed_packages() {
   local side=$1 prefix=$2 work=$3 programs loaded=$LOADED_PACKAGES
   [ "$side" = guest ] || loaded+=", libgbm1, $HOST_GL_PACKAGES"
   mapfile -d '' programs < <(programs_in "$prefix")
   mkdir -p "$work/debian"
   : >"$work/debian/control"
   # Our own libgbm and libvirglrenderer are no reason to need the system's.
   (cd "$work" && dpkg-shlibdeps -O --ignore-missing-info -xlibvirglrenderer1 -xlibgbm1 \
      "-l$prefix/lib/virglprof/guest" "-l$prefix/lib/virglprof/host" "${programs[@]}" 2>shlibdeps.log) |
      sed -n "s/^shlibs:Depends=\(.*\)/\1, $loaded/p" | grep .
}

# All three have the command, so each takes the place of the others.
describe_package() {
   local side=$1 others
   others=$(printf '%s\n' virglprof{,-guest,-host} | grep -vx "$(package_name "$side")" | paste -sd ,)
   echo "Conflicts: $others"
   echo "Replaces: $others"
   if [ "$side" = guest ]; then
      echo "Suggests: apitrace, libdebuginfod1, virgl-server, xvfb"
   else
      echo "Recommends: xvfb, libdebuginfod1"
      echo "Suggests: apitrace, qemu-system-x86, qemu-system-gui, xserver-xorg-core, weston"
   fi
   cat <<END
Description: profiler for GL programs that run over VirGL
 Times every call on the guest's CPU, the host's CPU and the host's GPU in one
 run, and switches pipeline stages off to name the bottleneck. Only the programs
 that it starts will load the libraries that it brings:
END
   [ "$side" = host ] || echo "  * Mesa $MESA, for a guest"
   [ "$side" = guest ] || echo "  * virglrenderer, for a host"
}

# write_deb SIDE ROOT VERSION DEPENDS FILE: ROOT holds usr/.
write_deb() {
   local side=$1 root=$2 version=$3 depends=$4 file=$5
   install -D -m 644 "$root/usr/share/doc/virglprof/LICENSE" \
      "$root/usr/share/doc/$(package_name "$side")/copyright"
   mkdir -p "$root/DEBIAN"
   cat >"$root/DEBIAN/control" <<END
Package: $(package_name "$side")
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: virglprof developers
Section: devel
Priority: optional
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: $depends
$(describe_package "$side")
END
   (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
   quietly dpkg-deb --root-owner-group -Zzstd -z6 --build "$root" "$file.partial" ||
      die "dpkg-deb could not write $file"
   mv "$file.partial" "$file"
}

# pack SIDE MESON_FOLDER
# shellcheck disable=SC2153 # ROOT is the checkout
pack() {
   local side=$1 built=$2 dist=$ROOT/build/dist work=$BUILD/packing version name depends=
   local prefix=$work/root/usr
   version=$("$built/tools/virglprof" --version | cut -d ' ' -f 2)
   [ "$MESA" = "$DEFAULT_MESA" ] || [ "$side" = host ] || version+=+mesa$MESA
   name=$(package_name "$side")-$version-$(uname -m)

   step "Packing $name"
   umask 022
   rm -rf "$work"
   mkdir -p "$dist" "$prefix"
   stage "$built" "$prefix" "$side"
   programs_in "$prefix" | xargs -0 strip --strip-debug
   find "$prefix/share/man" -type f -exec gzip -9n {} +

   if command -v dpkg-shlibdeps >/dev/null; then
      depends=$(needed_packages "$side" "$prefix" "$work") ||
         die "dpkg-shlibdeps failed: $(tail -n 3 "$work/shlibdeps.log")"
      echo "$depends" >"$prefix/share/doc/virglprof/needed-packages"
   fi

   tar -c -z -f "$dist/$name.tar.gz.partial" --owner=0 --group=0 --numeric-owner --sort=name \
      -C "$work/root" --transform "s/^usr/$name/" usr
   mv "$dist/$name.tar.gz.partial" "$dist/$name.tar.gz"
   echo "$dist/$name.tar.gz"

   if [ -n "$depends" ]; then
      name=$(package_name "$side")_${version}_$(dpkg --print-architecture).deb
      write_deb "$side" "$work/root" "$version" "$depends" "$dist/$name"
      echo "$dist/$name"
   else
      step "This system has no dpkg-shlibdeps, so no .deb is written"
   fi
   rm -rf "$work"
}

# Builds no more than the side needs. virgl needs no LLVM, whose soname differs between systems.
write_packages() {
   case $1 in
      both)
         build_all build vm
         stage_vm
         pack both "$BUILD/meson"
         ;;
      guest)
         install_packages core build
         build_with_mesa "$BUILD/no-llvm" -Dllvm=false
         pack guest "$BUILD/no-llvm"
         ;;
      host)
         install_packages core vm
         configure_without_mesa
         step "Building without Mesa"
         compile "$BUILD/quick"
         build_vm "$BUILD/quick"
         pack host "$BUILD/quick"
         ;;
   esac
}
