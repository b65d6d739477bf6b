# SPDX-License-Identifier: MIT

# Read three times: by this project, by Mesa and by virglrenderer.
files_vprof_common = files(
  'vprof_budget.c',
  'vprof_clock.c',
  'vprof_container.c',
  'vprof_experiment.c',
  'vprof_log.c',
  'vprof_options.c',
  'vprof_output.c',
  'vprof_ring.c',
  'vprof_stream.c',
  'vprof_stubs.c',
  'vprof_tag.c',
  'vprof_writer.c',
)

vprof_warnings = ['-Wall', '-Wextra', '-Wshadow', '-Wmissing-prototypes']
