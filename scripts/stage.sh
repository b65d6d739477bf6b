#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Lays out what meson has built under a prefix: for ./dev, for the packages and for meson install.
#
# usage: stage.sh SOURCE_FOLDER MESON_BUILD_FOLDER MESA_VERSION [PREFIX]
#
# All of Mesa and virglrenderer goes under lib/virglprof, where no loader looks unless it is told
# to. Guest and host have separate folders there: the server must never load our Mesa.
set -euo pipefail

source=$1 built=$2 version=$3 prefix=${4:-$MESON_INSTALL_DESTDIR_PREFIX}
private=$prefix/lib/virglprof
mesa=$built/subprojects/mesa-$version/src
virgl=$built/subprojects/$(sed -n 's/^directory = //p' "$source/subprojects/virglrenderer.wrap")

# Replaces the file instead of writing into it, which a running program would not survive.
place() {
   local mode=644
   [ ! -x "$1" ] || [[ $2 == *.so* ]] || mode=755
   if [ ! -e "$2" ] || [ "$1" -nt "$2" ] || [ -n "${MESON_INSTALL_PREFIX:-}" ]; then
      install -D -m $mode "$1" "$2.partial"
      mv "$2.partial" "$2"
   fi
}

place_all() {
   local folder=$1 file
   for file in "${@:2}"; do
      [ ! -e "$file" ] || place "$file" "$folder/${file##*/}"
   done
}

# meson has put both trees' own files there, as they would go on a system.
rm -rf "$private/upstream"

for file in "$mesa"/gallium/targets/dri/libgallium-*.so "$mesa/glx/libGLX_mesa.so.0" \
   "$mesa/egl/libEGL_mesa.so.0" "$mesa/gbm/libgbm.so.1"; do
   place "$file" "$private/guest/${file##*/}"
done
place "$mesa/gbm/backends/dri/dri_gbm.so" "$private/guest/gbm/dri_gbm.so"
place "$mesa/egl/50_mesa.json" "$private/guest/egl_vendor.json"
place "$source/subprojects/mesa-$version/src/util/00-mesa-defaults.conf" \
   "$private/guest/drirc.d/00-mesa-defaults.conf"

place "$virgl/src/libvirglrenderer.so.1" "$private/host/libvirglrenderer.so.1"
place "$virgl/vtest/virgl_test_server" "$private/host/virgl_test_server"
place "$built/tools/probe" "$private/probe"
place "$built/tools/virglprof-sampler" "$private/virglprof-sampler"
place "$built/tools/audit.so" "$private/audit.so"
place "$built/tools/supervise" "$private/vm/supervise"
place "$built/tools/virglprof" "$prefix/bin/virglprof"
place_all "$private/page" "$built"/tools/render/page/page.{js,css}
place_all "$private/vm" "$built"/vm/{kernel,initramfs,origin}

place_all "$prefix/share/man/man1" "$built"/docs/*.1
place_all "$prefix/share/man/man5" "$built"/docs/*.5
place "$source/tools/cli/completion.bash" "$prefix/share/bash-completion/completions/virglprof"
place_all "$prefix/share/doc/virglprof" "$source"/{README.md,CHANGELOG.md,LICENSE}
place_all "$prefix/share/doc/virglprof/docs" "$source"/docs/*.{md,png}
place "$source/subprojects/mesa-$version/docs/license.rst" "$prefix/share/doc/virglprof/LICENSE.mesa"
place "$source/subprojects/${virgl##*/}/COPYING" "$prefix/share/doc/virglprof/LICENSE.virglrenderer"
