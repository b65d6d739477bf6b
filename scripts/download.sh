# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Fetches pinned sources, and newer build tools, without changing the system's apt set-up.

# Prints the Debian mirror that this machine's apt uses, or else Debian's own.
debian_mirror() {
   command -v apt-get >/dev/null || return 0
   # shellcheck disable=SC2016 # apt expands these fields
   apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)' 2>/dev/null |
      awk '$1 ~ /^(bookworm|trixie|stable|oldstable)$/ && $2 ~ /\/debian(\.list)?\/?$/ && !found { found = $2 }
           END { print found ? found : "http://deb.debian.org/debian" }'
}

# private_apt TYPE SUITE ARGUMENTS...: apt-get on one suite of the mirror, with lists of its own.
private_apt() {
   local type=$1 suite=$2 mirror state options
   shift 2
   mirror=$(debian_mirror)
   [ -n "$mirror" ] || return 1

   state=$CACHE/apt/$suite
   mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$state/parts"
   echo "$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" \
      >"$state/sources.list"
   options=(-o "Dir::Etc::SourceList=$state/sources.list" -o "Dir::Etc::SourceParts=$state/parts"
      -o "Dir::State::Lists=$state/lists" -o "Dir::Cache=$state/cache"
      -o "APT::Sandbox::User=$(id -un)")
   quietly apt-get "${options[@]}" update && quietly apt-get "${options[@]}" "$@"
}

wrap_value() {
   sed -n "s/^$2 = //p" "$ROOT/subprojects/$1.wrap"
}

has_checksum() {
   [ -f "$1" ] && [ "$(sha256sum <"$1" | cut -d ' ' -f 1)" = "$2" ]
}

# Puts the tarball that subprojects/NAME.wrap pins into the cache, and prints its path.
# A suite drops a version when it gets the next, so the wrap lists several places.
fetch_tarball() {
   local name=$1 file hash url work=$CACHE/sources/partial package suites suite
   file=$(wrap_value "$name" source_filename)
   hash=$(wrap_value "$name" source_hash)

   if ! has_checksum "$CACHE/sources/$file" "$hash"; then
      step "Downloading $file"
      mkdir -p "$work"
      read -r package suites <<<"$(wrap_value "$name" debian_source)"
      for suite in $suites; do
         has_checksum "$work/$file" "$hash" ||
            (cd "$work" && private_apt deb-src "$suite" source --download-only --tar-only "$package") ||
            true
      done
      for url in $(wrap_value "$name" source_url) $(wrap_value "$name" source_fallback_url); do
         has_checksum "$work/$file" "$hash" || curl -f -L -# -o "$work/$file" "$url" || true
      done
      has_checksum "$work/$file" "$hash" ||
         die "could not get $file from Debian's archive or $(wrap_value "$name" source_url)." \
            "Put a copy with SHA-256 $hash in $CACHE/sources/ and try again."
      mv "$work/$file" "$CACHE/sources/$file"
   fi
   echo "$CACHE/sources/$file"
}

# Unpacks a newer package than Debian 12's into the cache, and prints the folder. It must hold no
# compiled code, since it is Debian 13's once the backports have left the archive.
fetch_backport() {
   local package=$1 home=$CACHE/$1 suite

   for suite in bookworm-backports trixie; do
      [ ! -d "$home" ] || break
      step "Downloading $package from $suite into $home"
      rm -rf "$home.partial"
      mkdir -p "$home.partial"
      if (cd "$home.partial" && private_apt deb "$suite" download "$package/$suite" &&
         dpkg-deb -x "$package"_*.deb .); then
         mv "$home.partial" "$home"
      fi
   done
   [ -d "$home" ] || die "could not download $package from bookworm-backports or trixie"
   echo "$home"
}

# Puts a meson that is new enough for Mesa on PATH. Debian 12's is not.
find_meson() {
   local found version home
   while read -r found; do
      version=$("$found" --version 2>/dev/null || echo 0)
      [ "$(printf '%s\n' 1.4 "$version" | sort -V | head -n 1)" = 1.4 ] || continue
      # pip's may come after an older one of the system's.
      if [ "$found" != "$(type -P meson)" ]; then
         mkdir -p "$CACHE/own-meson"
         ln -sf "$found" "$CACHE/own-meson/meson"
         export PATH=$CACHE/own-meson:$PATH
      fi
      return 0
   done < <(type -aP meson | grep -v /shims/)
   [ "$(debian_release)" = bookworm ] || die "meson 1.4 or later is needed, and was not found"

   home=$(fetch_backport meson)
   export PATH=$home/usr/bin:$PATH
   export PYTHONPATH=$home/usr/lib/python3/dist-packages${PYTHONPATH:+:$PYTHONPATH}
}

# Prints a folder of Wayland's protocol files, or nothing if the system's are new enough for Mesa.
find_wayland_protocols() {
   local home
   ! pkgconf --atleast-version=1.41 wayland-protocols || return 0
   [ "$(debian_release)" = bookworm ] ||
      die "wayland-protocols 1.41 or later is needed, and was not found"

   home=$(fetch_backport wayland-protocols) || exit
   echo "$home/usr/share/wayland-protocols"
}
