# SPDX-License-Identifier: MIT

gl_dependencies = [dependency('epoxy'), dependency('x11'), dependency('threads')]

# With line numbers and every frame, for the tests of backtraces.
executable(
  'scene',
  files(
    'scenes/costs.c',
    'scenes/draw.c',
    'scenes/features.c',
    'scenes/main.c',
    'scenes/platform.c',
    'scenes/processes.c',
  ),
  c_args : [vprof_warnings, '-g', '-fno-optimize-sibling-calls'],
  dependencies : gl_dependencies,
)

shared_module('faults', 'faults/faults.c', c_args : vprof_warnings, dependencies : gl_dependencies)

foreach name : ['records', 'ring', 'timing']
  executable(
    'unit-' + name,
    files('unit' / name + '.c', '../virgl/vprof_sample.c'),
    dependencies : [tools_dep, dependency('cmocka')],
  )
endforeach
