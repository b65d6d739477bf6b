# SPDX-License-Identifier: MIT

# Part of Mesa's build, which reaches it as src/virglprof/gallium.

# As system headers, so that our stricter warnings apply to our code alone.
vprof_mesa_headers = declare_dependency(
  include_directories : [
    inc_include, inc_src, inc_mesa, inc_gallium, inc_gallium_aux, inc_virtio,
    get_variable('inc_mapi', []),
  ],
).as_system()

vprof_mesa_version = meson.project_version().split('.')
vprof_mesa_version = vprof_mesa_version[0].to_int() * 100 + vprof_mesa_version[1].to_int()

libvirglprof = static_library(
  'virglprof',
  files(
    'contents/vprof_contents.c',
    'contents/vprof_images.c',
    'contents/vprof_sources.c',
    'contents/vprof_store.c',
    'contents/vprof_uniforms.c',
    'contents/vprof_vertices.c',
    'control/vprof_guest_control.c',
    'control/vprof_own_file.c',
    'core/vprof_attachment.c',
    'core/vprof_backtrace.c',
    'core/vprof_context_info.c',
    'core/vprof_describe.c',
    'core/vprof_desired_state.c',
    'core/vprof_frame_timer.c',
    'core/vprof_gpu_timer.c',
    'core/vprof_guest_samples.c',
    'core/vprof_host_channel.c',
    'core/vprof_labels.c',
    'core/vprof_mappings.c',
    'core/vprof_pinger.c',
    'core/vprof_programs.c',
    'core/vprof_recording.c',
    'core/vprof_replay.c',
    'core/vprof_resources.c',
    'core/vprof_scope.c',
    'core/vprof_settings.c',
    'core/vprof_sleep.c',
    'core/vprof_slow_path_timer.c',
    'core/vprof_stamp_pool.c',
    'core/vprof_strings.c',
    'core/vprof_tagger.c',
    'core/vprof_trace_names.c',
    'core/vprof_tracer.c',
    'driver/vprof_activities.c',
    'driver/vprof_branches.c',
    'driver/vprof_context.c',
    'driver/vprof_draw_paths.c',
    'driver/vprof_entry_points.c',
    'driver/vprof_entry_resource.c',
    'driver/vprof_entry_transfer.c',
    'driver/vprof_frame_ends.c',
    'driver/vprof_gl_hooks.c',
    'driver/vprof_process.c',
    'driver/vprof_screen.c',
    'driver/vprof_transfer_paths.c',
    'driver/vprof_winsys.c',
    'stubs/vprof_fixes.c',
    'stubs/vprof_stub_draws.c',
    'stubs/vprof_stub_fragment.c',
    'stubs/vprof_stub_geometry.c',
    'stubs/vprof_stub_host.c',
    'stubs/vprof_stub_lights.c',
    'stubs/vprof_stub_state.c',
    'stubs/vprof_stub_textures.c',
    'stubs/vprof_stub_viewport.c',
  ),
  files_vprof_common,
  files_vprof_guest,
  files_vprof_hud,
  c_args : [vprof_c_args, '-DVPROF_MESA_VERSION=@0@'.format(vprof_mesa_version)],
  include_directories : include_directories('..'),
  dependencies : [
    vprof_mesa_headers, idep_nir_headers.as_system(), idep_mesautil.as_system(), dep_dl, dep_thread,
  ],
  gnu_symbol_visibility : 'hidden',
)
