# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Unpacks Mesa and virglrenderer under subprojects/ and keeps them patched.
#
# A tree holds a copy of the patches applied to it. When patches/ changes, the
# old ones are reversed and the new ones applied, so that only the files they
# touch are compiled again. A tree without that copy was left half done.

# The series comes first, then the fixes to upstream's own bugs in fixes/.
patches_in() {
   find "$1" -name '*.patch' | LC_ALL=C sort
}

apply_patches() {
   local tree=$1 patches=$2 patch
   while IFS= read -r patch; do
      quietly patch -d "$tree" -p1 -f -F 0 --no-backup-if-mismatch -i "$patch" ||
         die "${patch#"$ROOT"/} does not apply to ${tree#"$ROOT"/}"
   done < <(patches_in "$patches")
   cp -rL "$patches" "$tree/.applied.partial"
   mv "$tree/.applied.partial" "$tree/.applied"
}

reverse_patches() {
   local tree=$1 patch
   [ -d "$tree/.applied" ] || return 1
   mv "$tree/.applied" "$tree/.reversing"
   while IFS= read -r patch; do
      patch -d "$tree" -p1 -f -R -s --no-backup-if-mismatch -i "$patch" >/dev/null || return 1
   done < <(patches_in "$tree/.reversing" | tac)
   rm -r "$tree/.reversing"
}

# prepare_tree NAME FOLDER...: FOLDERs are ours, and appear as src/virglprof/FOLDER.
prepare_tree() {
   local name=$1 directory tree patches tarball folder
   shift
   directory=$(wrap_value "$name" directory)
   tree=$ROOT/subprojects/$directory
   patches=$ROOT/patches/$directory

   ! diff -r "$patches" "$tree/.applied" >/dev/null 2>&1 || return 0
   if ! reverse_patches "$tree"; then
      tarball=$(fetch_tarball "$name")
      step "Unpacking $directory"
      rm -rf "$tree"
      mkdir -p "$tree"
      tar -x -m --no-same-owner --strip-components=1 -C "$tree" -f "$tarball"
   fi

   step "Patching $directory"
   mkdir -p "$tree/src/virglprof"
   for folder in "$@"; do
      ln -sfn "../../../../$folder" "$tree/src/virglprof/$folder"
   done
   apply_patches "$tree" "$patches"
}

prepare_sources() {
   prepare_tree "mesa-$MESA" common gallium hud
   prepare_tree virglrenderer common virgl
   unpack_uplot
}
