# SPDX-License-Identifier: MIT

with_libfuzzer = meson.get_external_property('virglprof_libfuzzer', false)

renderer_dep = virglrenderer.get_variable('libvirglrenderer_dep').partial_dependency(includes : true)
renderer_dep = declare_dependency(
  dependencies : renderer_dep.as_system(),
  link_with : virglrenderer.get_variable('libvirglrenderer'),
)

foreach name, with : {
  'capture' : 'outputs.c',
  'profile' : 'outputs.c',
  'options' : '',
  'tags' : 'renderer.c',
  'control' : 'renderer.c',
}
  executable(
    'fuzz-' + name,
    [name + '.c', 'fuzz.c', with == '' ? [] : with, with_libfuzzer ? [] : 'replay.c'],
    link_args : with_libfuzzer ? '-fsanitize=fuzzer' : [],
    dependencies : [tools_dep, with == 'renderer.c' ? renderer_dep : []],
  )
endforeach
