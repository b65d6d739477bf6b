# shellcheck shell=bash
# SPDX-License-Identifier: MIT
# Runs the linters on our own code. Upstream's trees are left alone.

c_sources() {
   (cd "$ROOT" && find common docs gallium hud scripts tests tools virgl -name node_modules -prune -o -name '*.[ch]' -print | sort)
}

format_sources() {
   (cd "$ROOT" && c_sources | xargs clang-format -i)
   page_tool prettier --log-level warn --write src eslint.config.js
}

# Other versions lay some lines out differently, so only one can be the judge.
check_format() {
   if clang-format --version | grep -q 'version 14\.'; then
      c_sources | xargs clang-format --dry-run --Werror || die "run './dev format'"
   else
      step "Formatting is defined by clang-format 14, so it is not checked with this one"
   fi
}

lint_all() {
   step "Linting"
   (
      cd "$ROOT" || exit
      check_format
      shellcheck -x dev .ci/run scripts/*.sh tools/cli/completion.bash
      python3 -m flake8 scripts tests
      python3 -m mypy scripts/*.py
      python3 scripts/lint_layers.py
      lint_page
      python3 scripts/lint_c.py "$BUILD/meson" "$CACHE/lint"
   )
}
