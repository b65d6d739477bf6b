# SPDX-License-Identifier: MIT

# Part of virglrenderer's build, which reaches it as src/virglprof/virgl.

# As system headers, so that our stricter warnings apply to our code alone.
vprof_virgl_headers = declare_dependency(
  include_directories : [inc_gallium, inc_configuration, inc_src],
).as_system()

libvirglprof = static_library(
  'virglprof',
  files(
    'control/vprof_host_control.c',
    'control/vprof_roster.c',
    'control/vprof_scorer.c',
    'stubs/vprof_host_stubs.c',
    'stubs/vprof_stand_ins.c',
    'stubs/vprof_stub_tgsi.c',
    'vprof_commands.c',
    'vprof_counters.c',
    'vprof_gl.c',
    'vprof_gpu.c',
    'vprof_host.c',
    'vprof_host_settings.c',
    'vprof_machine.c',
    'vprof_occupancy.c',
    'vprof_outline.c',
    'vprof_query_pool.c',
    'vprof_recorder.c',
    'vprof_sample.c',
    'vprof_self_test.c',
    'vprof_sinks.c',
  ),
  files_vprof_common,
  c_args : vprof_c_args,
  include_directories : include_directories('..'),
  dependencies : [vprof_virgl_headers, gallium_dep.as_system(), epoxy_dep, thread_dep],
)

virglprof_dep = declare_dependency(link_with : libvirglprof)
