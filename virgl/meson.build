# SPDX-License-Identifier: MIT

# Part of virglrenderer's build, which reaches it as src/virglprof/virgl.

# As system headers, so that our stricter warnings apply to our code alone.
vprof_virgl_headers = declare_dependency(
  include_directories : [inc_gallium, inc_configuration, inc_src],
).as_system()

libvirglprof = static_library(
  'virglprof',
  files(
    'core/vprof_contention.c',
    'core/vprof_context_registry.c',
    'core/vprof_driver_threads.c',
    'core/vprof_host_experiment.c',
  'core/vprof_host_samples.c',
    'core/vprof_host_settings.c',
    'core/vprof_machine.c',
    'core/vprof_recorder.c',
    'core/vprof_render_server.c',
    'core/vprof_sample.c',
    'core/vprof_sinks.c',
    'vrend/vprof_commands.c',
    'vrend/vprof_counters.c',
    'vrend/vprof_first_draws.c',
    'vrend/vprof_frame_guess.c',
    'vrend/vprof_gl.c',
    'vrend/vprof_gpu.c',
    'vrend/vprof_host.c',
    'vrend/vprof_host_slow_paths.c',
    'vrend/vprof_host_stubs.c',
    'vrend/vprof_query_pool.c',
    'vrend/vprof_self_test.c',
    'vrend/vprof_stub_draws.c',
    'vrend/vprof_stub_fragment.c',
    'vrend/vprof_stub_geometry.c',
    'vrend/vprof_stub_textures.c',
    'vrend/vprof_stub_tgsi.c',
    'vrend/vprof_stub_viewport.c',
    'vrend/vprof_vrend_recorder.c',
  ),
  files_vprof_common,
  c_args : vprof_c_args,
  include_directories : include_directories('..'),
  dependencies : [vprof_virgl_headers, gallium_dep.as_system(), epoxy_dep, thread_dep],
)

virglprof_dep = declare_dependency(link_with : libvirglprof)
