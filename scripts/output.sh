# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Progress and error messages of ./dev.

step() {
   printf '==> %s\n' "$*" >&2
}

die() {
   printf 'dev: %s\n' "$*" >&2
   exit 1
}

# Runs a command, and shows its output only when it fails.
quietly() {
   local output
   if ! output=$("$@" 2>&1); then
      printf '%s\n' "$output" | tail -n 40 >&2
      return 1
   fi
}
