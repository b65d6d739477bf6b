# SPDX-License-Identifier: MIT

# Read three times: by this project, by Mesa and by virglrenderer.
files_vprof_common = files(
  'control/vprof_closing.c',
  'control/vprof_control.c',
  'control/vprof_listener.c',
  'control/vprof_request.c',
  'meter/vprof_board.c',
  'vprof_batch.c',
  'vprof_budget.c',
  'vprof_clock.c',
  'vprof_container.c',
  'vprof_experiment.c',
  'vprof_log.c',
  'vprof_options.c',
  'vprof_output.c',
  'vprof_overhead.c',
  'vprof_ring.c',
  'vprof_stream.c',
  'vprof_stubs.c',
  'vprof_tag.c',
  'vprof_threads.c',
  'vprof_writer.c',
)

# The host needs none of these.
files_vprof_guest = files(
  'meter/vprof_clock_fit.c',
  'meter/vprof_cursor.c',
  'meter/vprof_feed.c',
  'meter/vprof_figures.c',
  'meter/vprof_held.c',
  'meter/vprof_join.c',
  'meter/vprof_meter.c',
  'meter/vprof_thinner.c',
  'meter/vprof_timeline.c',
  'vprof_boundary.c',
  'vprof_contents.c',
  'vprof_journal.c',
)

# A machine file can add flags for our code alone, such as a sanitizer's.
vprof_c_args = ['-Wall', '-Wextra', '-Wshadow', '-Wmissing-prototypes']
vprof_c_args += meson.get_external_property('virglprof_c_args', [])
