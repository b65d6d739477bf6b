# SPDX-License-Identifier: MIT

project(
  'virglprof',
  'c',
  version : '0.1.0',
  license : 'MIT',
  meson_version : '>= 1.3.0',
  default_options : ['buildtype=release', 'c_std=gnu11', 'b_ndebug=if-release', 'prefix=/opt/virglprof'],
)

cc = meson.get_compiler('c')
subdir('common')
add_project_arguments('-D_GNU_SOURCE', language : 'c')

common_dep = declare_dependency(
  link_with : static_library('common', files_vprof_common, c_args : vprof_warnings),
  compile_args : vprof_warnings,
  include_directories : '.',
  dependencies : dependency('threads'),
)

subdir('tools')
subdir('tests')

if get_option('wayland_protocols') != ''
  meson.override_dependency(
    'wayland-protocols',
    declare_dependency(version : '1.38', variables : {'pkgdatadir' : get_option('wayland_protocols')}),
  )
endif

# Both trees are unpacked and patched by scripts/sources.sh. They compile
# common/, gallium/, hud/ and virgl/ themselves, through a link.
subproject(
  'mesa',
  default_options : {
    'virglprof' : true,
    'gallium-drivers' : ['virgl', 'llvmpipe', 'softpipe'],
    'vulkan-drivers' : [],
    'platforms' : ['x11', 'wayland'],
    'glx' : 'dri',
    'egl' : 'enabled',
    'gbm' : 'enabled',
    'glvnd' : 'enabled',
    'llvm' : 'enabled',
    'shared-llvm' : 'enabled',
    'video-codecs' : [],
    'gallium-va' : 'disabled',
    'gallium-vdpau' : 'disabled',
    'gallium-xa' : 'disabled',
    'valgrind' : 'disabled',
    'libunwind' : 'disabled',
    'lmsensors' : 'disabled',
  },
)
subproject(
  'virglrenderer',
  default_options : {'virglprof' : true, 'platforms' : ['egl', 'glx']},
)
