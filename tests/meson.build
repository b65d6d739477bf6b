# SPDX-License-Identifier: MIT

gl_dependencies = [dependency('epoxy'), dependency('x11'), dependency('threads'), cc.find_library('m')]

# With line numbers and every frame, for the tests of backtraces.
executable(
  'scene',
  files(
    'scenes/boundaries.c',
    'scenes/costs.c',
    'scenes/draw.c',
    'scenes/endings.c',
    'scenes/features.c',
    'scenes/fragile.c',
    'scenes/functions.c',
    'scenes/images.c',
    'scenes/live.c',
    'scenes/main.c',
    'scenes/mix.c',
    'scenes/passes.c',
    'scenes/phases.c',
    'scenes/platform.c',
    'scenes/processes.c',
    'scenes/replayed.c',
    'scenes/slow_draws.c',
    'scenes/slow_transfers.c',
    'scenes/stages.c',
    'scenes/supplied.c',
    'scenes/threads.c',
  ),
  c_args : [vprof_c_args, '-g', '-fno-optimize-sibling-calls'],
  dependencies : gl_dependencies,
)

executable('sandbox', 'scenes/sandbox.c', c_args : vprof_c_args)

executable('unload', 'scenes/unload.c', c_args : vprof_c_args, dependencies : dependency('dl'))

shared_module('faults', 'faults/faults.c', c_args : vprof_c_args, dependencies : gl_dependencies)

shared_module('model_gpu', 'faults/model_gpu.c', c_args : vprof_c_args, dependencies : gl_dependencies)

shared_module('shims', 'shims.c', c_args : vprof_c_args)

subdir('unit')
subdir('fuzz')
