# SPDX-License-Identifier: MIT

project(
  'virglprof',
  'c',
  version : '0.1.0',
  license : 'MIT',
  meson_version : '>= 1.3.0',
  default_options : [
    'buildtype=release', 'c_std=gnu11', 'b_ndebug=if-release', 'prefix=/opt/virglprof',
    # Only the two subprojects install through these. scripts/stage.sh says why.
    'bindir=lib/virglprof/upstream/bin', 'libdir=lib/virglprof/upstream/lib',
    'datadir=lib/virglprof/upstream/share', 'includedir=lib/virglprof/upstream/include',
    'libexecdir=lib/virglprof/upstream/libexec',
  ],
)

foreach folder : ['bindir', 'libdir', 'datadir', 'includedir', 'libexecdir']
  assert(
    get_option(folder).startswith('lib/virglprof/upstream/'),
    f'@folder@ cannot be set, or our Mesa would be installed over the system\'s; set only the prefix',
  )
endforeach

cc = meson.get_compiler('c')
subdir('common')
add_project_arguments('-D_GNU_SOURCE', language : 'c')

common_dep = declare_dependency(
  link_with : static_library('common', files_vprof_common, c_args : vprof_c_args),
  compile_args : vprof_c_args,
  include_directories : '.',
  dependencies : dependency('threads'),
)

subdir('tools')
subdir('docs')

if get_option('wayland_protocols') != ''
  meson.override_dependency(
    'wayland-protocols',
    declare_dependency(version : '1.41', variables : {'pkgdatadir' : get_option('wayland_protocols')}),
  )
endif

# Both trees are unpacked and patched by scripts/sources.sh. They compile
# common/, gallium/, hud/ and virgl/ themselves, through a link.
mesa_version = get_option('mesa_version')
mesa_options = {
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
  'valgrind' : 'disabled',
  'libunwind' : 'disabled',
  'lmsensors' : 'disabled',
}
if mesa_version.version_compare('< 26')
  mesa_options += {'gallium-vdpau' : 'disabled', 'gallium-xa' : 'disabled'}
endif
if not get_option('llvm')
  mesa_options += {'gallium-drivers' : ['virgl', 'softpipe'], 'llvm' : 'disabled'}
endif
if mesa_version != 'none'
  subproject('mesa-' + mesa_version, default_options : mesa_options)
endif
# With all that Debian 13's has, so that a VMM loses nothing by loading ours.
virglrenderer = subproject(
  'virglrenderer',
  default_options : {'virglprof' : true, 'platforms' : ['egl', 'glx'], 'venus' : true, 'video' : true},
)

subdir('tests')

meson.add_install_script(
  'scripts/stage.sh', meson.current_source_dir(), meson.current_build_dir(), mesa_version,
)
