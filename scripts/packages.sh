# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Installs the Debian packages that a ./dev command needs.

# Prints the packages of the named groups of packages.txt.
packages_in() {
   awk -v wanted=" $* " '
      /^#/ { next }
      /^\[/ { take = index(wanted, " " substr($1, 2, length($1) - 2) " "); next }
      take { for (i = 1; i <= NF; i++) print $i }
   ' "$ROOT/scripts/packages.txt"
}

# Prints "bookworm" or "trixie", and nothing on any other system.
debian_release() {
   sed -n -E 's/^VERSION_CODENAME="?(bookworm|trixie)"?$/\1/p' /etc/os-release 2>/dev/null || true
}

is_installed() {
   dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

as_root() {
   if [ "$(id -u)" = 0 ]; then
      "$@"
   elif command -v sudo >/dev/null; then
      sudo "$@"
   else
      die "this needs root and there is no sudo. Run it as root, then try again: $*"
   fi
}

install_packages() {
   local package wanted missing=()
   mapfile -t wanted < <(packages_in "$@")

   if [ -z "$(debian_release)" ]; then
      step "This is not Debian 12 or 13, so nothing is installed for you."
      echo "Install meson 1.4 or later and your system's equivalents of:" >&2
      echo "${wanted[*]}" | fold -s -w 76 | sed 's/^/  /' >&2
      return
   fi

   [ "$(debian_release)" = bookworm ] || wanted+=(meson)
   for package in "${wanted[@]}"; do
      is_installed "$package" || missing+=("$package")
   done
   [ ${#missing[@]} -gt 0 ] || return 0

   step "Installing ${#missing[@]} packages with apt-get:"
   echo "${missing[*]}" | fold -s -w 76 | sed 's/^/    /' >&2
   # Finishes an installation that was interrupted, which apt-get refuses to.
   [ -z "$(dpkg --audit 2>/dev/null)" ] ||
      as_root env DEBIAN_FRONTEND=noninteractive dpkg --configure -a >&2 || true
   as_root apt-get -qq update >&2 || step "Some package lists could not be updated; going on"
   as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get -q -y --no-install-recommends --no-upgrade install "${missing[@]}" >&2 ||
      die "apt-get failed, as shown above. Mend that and run the same command again."
}
