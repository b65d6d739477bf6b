# SPDX-License-Identifier: MIT

# The other pages appear beside this one. They take a moment, so they are made every time.
if find_program('lowdown', required : false).found() and meson.can_run_host_binaries()
  custom_target(
    output : 'virglprof.1',
    command : [find_program('python3'), files('../scripts/manual.py'), virglprof, '@OUTDIR@'],
    build_by_default : true,
    build_always_stale : true,
  )
endif

executable('reference', '../scripts/reference.c', dependencies : tools_dep)
