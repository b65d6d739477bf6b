# SPDX-License-Identifier: MIT

# Every page carries uPlot, and so its licence.
uplot_licence = import('fs').read('../../../subprojects/uplot/LICENSE').replace('\n', ' ')

# esbuild follows the imports itself, in a few milliseconds.
custom_target(
  input : 'src/main.ts',
  output : ['page.js', 'page.css'],
  command : [
    find_program('esbuild'), 'page=@INPUT@', '--outdir=@OUTDIR@', '--bundle', '--minify',
    '--target=es2022', '--log-level=warning', '--banner:js=/* Includes uPlot. ' + uplot_licence + '*/',
  ],
  build_by_default : true,
  build_always_stale : true,
)
