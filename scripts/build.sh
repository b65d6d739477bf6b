# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Configures and builds everything in build/meson, then lays it out in build/bin and build/lib.

# Paths are hashed relative to the checkout, so that another clone hits the same cache.
use_compiler_cache() {
   export CCACHE_DIR=${CCACHE_DIR:-$CACHE/ccache} CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1
}

# Mesa tries python3.NN by name, and stops at a version manager's shim for one that is not in use.
without_shims() {
   PATH=$(tr : '\n' <<<"$PATH" | grep -v '/shims/\?$' | paste -sd :) "$@"
}

# Only our own code is instrumented: the rest then runs as fast as ever.
describe_machine() {
   [ -n "$SANITIZE" ] || return 0
   cat <<END
[properties]
virglprof_c_args = ['-fsanitize=$SANITIZE', '-g', '-fno-omit-frame-pointer']
[built-in options]
c_link_args = ['-fsanitize=$SANITIZE']
cpp_link_args = ['-fsanitize=$SANITIZE']
END
}

# configure FOLDER OPTION...
# meson reads default options only once, so a change to the file that holds them starts afresh.
configure() {
   local folder=$1
   ! cmp -s "$ROOT/meson.build" "$folder/configured-from" || return 0
   step "Configuring"
   rm -rf "$folder"
   mkdir -p "$BUILD"
   describe_machine >"$BUILD/machine.ini"
   quietly without_shims meson setup --wrap-mode=nodownload "${@:2}" \
      --native-file "$BUILD/machine.ini" "$folder" "$ROOT" ||
      die "meson could not configure the build; the whole log is in $folder/meson-logs/"
   cp "$ROOT/meson.build" "$folder/configured-from"
}

# Shows how far ninja has got: in place on a terminal, and otherwise every hundredth step.
show_progress() {
   local line
   while IFS= read -r line; do
      [[ $line =~ ^\[([0-9]+)/([0-9]+)\] ]] || continue
      if [ -t 2 ]; then
         printf '\r\033[K    %d of %d' "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" >&2
      elif ((BASH_REMATCH[1] % 100 == 0)); then
         printf '    %d of %d\n' "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" >&2
      fi
   done
   [ ! -t 2 ] || printf '\r\033[K' >&2
}

# compile FOLDER [TARGET]
# Warnings go to the log alone: upstream's are not ours to mend, and the linters show ours.
compile() {
   local log=$BUILD/build.log
   if ! without_shims ninja -C "$@" 2>&1 | tee "$log" | show_progress; then
      { grep -A 60 -m 1 -E '^FAILED|ERROR' "$log" || tail -n 20 "$log"; } >&2
      die "the build failed; its whole output is in $log"
   fi
}

# stage MESON_FOLDER PREFIX [SIDE]
stage() {
   "$ROOT/scripts/stage.sh" "$ROOT" "$1" "$MESA" "${@:2}"
}

# build_with_mesa FOLDER OPTION...
build_with_mesa() {
   local protocols
   find_meson
   use_compiler_cache
   prepare_sources
   protocols=$(find_wayland_protocols)
   configure "$1" "-Dwayland_protocols=$protocols" "-Dmesa_version=$MESA" "${@:2}"
   step "Building in ${1#"$ROOT"/} (Mesa takes about 8 minutes on 2 cores, the first time)"
   compile "$1"
}

# Installs the package groups given, then builds.
build_all() {
   install_packages core "$@"
   build_with_mesa "$BUILD/meson"
   stage "$BUILD/meson" "$BUILD"
}

# The folder is as deep as the whole build's, so the two share the compiler cache.
configure_without_mesa() {
   find_meson
   use_compiler_cache
   prepare_tree virglrenderer common virgl
   unpack_uplot
   configure "$BUILD/quick" -Dmesa_version=none
}

build_unit_tests() {
   install_packages core unit
   configure_without_mesa
   step "Building the unit tests"
   compile "$BUILD/quick" unit-tests
}

# The manual's tables that follow from a list in the source.
write_reference() {
   build_unit_tests
   compile "$BUILD/quick" docs/reference
   "$BUILD/quick/docs/reference" "$ROOT"/docs/*.md
}
