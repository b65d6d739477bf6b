# SPDX-License-Identifier: MIT

# Read three times: by this project, by Mesa and by virglrenderer.
files_vprof_common = files(
  'base/vprof_backup.c',
  'base/vprof_clock.c',
  'base/vprof_log.c',
  'base/vprof_machine_facts.c',
  'base/vprof_options.c',
  'base/vprof_tasks.c',
  'base/vprof_threads.c',
  'control/vprof_command.c',
  'control/vprof_control.c',
  'control/vprof_control_state.c',
  'control/vprof_listener.c',
  'control/vprof_reply.c',
  'format/vprof_container.c',
  'format/vprof_contents.c',
  'format/vprof_experiment.c',
  'format/vprof_metrics.c',
  'format/vprof_option_table.c',
  'format/vprof_run.c',
  'format/vprof_stubs.c',
  'format/vprof_tag.c',
  'meter/vprof_budget.c',
  'meter/vprof_cursor.c',
  'meter/vprof_host_live_meter.c',
  'meter/vprof_host_shares.c',
  'meter/vprof_join.c',
  'meter/vprof_live_stats.c',
  'meter/vprof_meter.c',
  'meter/vprof_meter_host.c',
  'record/vprof_batch.c',
  'record/vprof_capture_file.c',
  'record/vprof_overhead.c',
  'record/vprof_ring.c',
  'record/vprof_stream.c',
  'record/vprof_watch.c',
  'record/vprof_writer.c',
  'sample/vprof_cpu_timer.c',
  'sample/vprof_sampler.c',
  'sample/vprof_spawn.c',
)

# The host needs none of these.
files_vprof_guest = files(
  'meter/vprof_block_queue.c',
  'meter/vprof_clock_fit.c',
  'meter/vprof_live_meter.c',
  'meter/vprof_meter_guest.c',
  'meter/vprof_slow_frame_filter.c',
  'meter/vprof_timeline.c',
  'record/vprof_boundary.c',
  'record/vprof_journal.c',
  'record/vprof_pass_placer.c',
)

# A machine file can add flags for our code alone, such as a sanitizer's.
vprof_c_args = ['-Wall', '-Wextra', '-Wshadow', '-Wmissing-prototypes']
vprof_c_args += meson.get_external_property('virglprof_c_args', [])
