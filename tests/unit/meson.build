# SPDX-License-Identifier: MIT

# Each NAME.c is a cmocka program. It can call all of common/ and tools/, and the files beside its name.
unit_tests = {
  'boundary' : [],
  'compare' : [],
  'control' : [],
  'cpu_timer' : [],
  'experiment' : [],
  'findings' : [],
  'gate' : [],
  'limits' : ['script.c'],
  'meter' : ['script.c'],
  'phases' : [],
  'placer' : [],
  'records' : [],
  'ring' : [],
  'runs' : [],
  'timing' : ['../../virgl/core/vprof_sample.c'],
}

unit_programs = []
foreach name, sources : unit_tests
  unit_programs += executable(
    name,
    [name + '.c', sources],
    dependencies : [tools_dep, dependency('cmocka')],
  )
endforeach
alias_target('unit-tests', unit_programs)
