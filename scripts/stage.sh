#!/usr/bin/env bash
# SPDX-License-Identifier: MIT
# Lays out what meson has built under a prefix: for ./dev, for the packages and for meson install.
#
# usage: stage.sh SOURCE_FOLDER MESON_BUILD_FOLDER MESA_VERSION [PREFIX [guest|host]]
#
# All of Mesa and virglrenderer goes under lib/virglprof, where no loader looks unless it is told
# to. Guest and host have separate folders there: the server must never load our Mesa.
set -euo pipefail

source=$1 built=$2 version=$3 prefix=${4:-$MESON_INSTALL_DESTDIR_PREFIX} side=${5:-both}
private=$prefix/lib/virglprof
doc=$prefix/share/doc/virglprof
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

place_guest() {
   local file
   for file in "$mesa"/gallium/targets/dri/libgallium-*.so "$mesa/glx/libGLX_mesa.so.0" \
      "$mesa/egl/libEGL_mesa.so.0" "$mesa/gbm/libgbm.so.1"; do
      place "$file" "$private/guest/${file##*/}"
   done
   place "$mesa/gbm/backends/dri/dri_gbm.so" "$private/guest/gbm/dri_gbm.so"
   place "$mesa/egl/50_mesa.json" "$private/guest/egl_vendor.json"
   place "$source/subprojects/mesa-$version/src/util/00-mesa-defaults.conf" \
      "$private/guest/drirc.d/00-mesa-defaults.conf"
   place "$source/subprojects/mesa-$version/docs/license.rst" "$doc/LICENSE.mesa"
}

place_host() {
   local file
   for file in src/libvirglrenderer.so.1 vtest/virgl_test_server server/virgl_render_server; do
      place "$virgl/$file" "$private/host/${file##*/}"
   done
   place "$built/tools/supervise" "$private/vm/supervise"
   place_all "$private/vm" "$built"/vm/{kernel,initramfs,origin}
   place "$source/subprojects/${virgl##*/}/COPYING" "$doc/LICENSE.virglrenderer"
}

[ "$side" = host ] || place_guest
[ "$side" = guest ] || place_host

place "$built/tools/probe" "$private/probe"
place "$built/tools/virglprof-sampler" "$private/virglprof-sampler"
place "$built/tools/audit.so" "$private/audit.so"
place "$built/tools/timer.so" "$private/timer.so"
place "$built/tools/virglprof" "$prefix/bin/virglprof"
place_all "$private/page" "$built"/tools/render/page/page.{js,css}

place_all "$prefix/share/man/man1" "$built"/docs/*.1
place_all "$prefix/share/man/man5" "$built"/docs/*.5
place "$source/tools/cli/completion.bash" "$prefix/share/bash-completion/completions/virglprof"
place_all "$doc" "$source"/{README.md,CHANGELOG.md,LICENSE}
place_all "$doc/docs" "$source"/docs/*.{md,png,c}
