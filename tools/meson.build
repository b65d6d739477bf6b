# SPDX-License-Identifier: MIT

tools_dependencies = [
  dependency('glib-2.0', version : '>= 2.70', include_type : 'system'),
  dependency('jansson'),
  dependency('libdw'),
  dependency('libzstd'),
  cc.find_library('m'),
  cc.find_library('stdc++'),
]

libtools = static_library(
  'tools',
  files(
    'analysis/passes.c',
    'analysis/stalls.c',
    'analysis/summary.c',
    'analysis/tally.c',
    'analysis/verdict.c',
    'analysis/views_events.c',
    'analysis/views_totals.c',
    'capture/capture.c',
    'capture/cursor.c',
    'capture/pack.c',
    'cli.c',
    'error.c',
    'experiment/diagnosis.c',
    'experiment/diagnosis_words.c',
    'experiment/estimate.c',
    'experiment/series.c',
    'experiment/shader_costs.c',
    'experiment/trial.c',
    'launch/bypass.c',
    'launch/children.c',
    'launch/descendants.c',
    'launch/display.c',
    'launch/install.c',
    'launch/session.c',
    'launch/trace.c',
    'model/clock_fit.c',
    'model/join.c',
    'model/names.c',
    'model/profile.c',
    'model/replay.c',
    'model/replay_host.c',
    'model/replay_parts.c',
    'model/replay_submits.c',
    'model/symbols.c',
    'model/timeline.c',
    'output/diagnosis_output.c',
    'output/format.c',
    'output/progress.c',
    'output/shaders_output.c',
    'output/source.c',
    'output/summary_output.c',
    'output/summary_text.c',
    'output/table.c',
    'output/text.c',
    'output/trial_output.c',
    'target.c',
  ),
  dependencies : [common_dep, tools_dependencies],
)

tools_dep = declare_dependency(
  link_with : libtools,
  include_directories : '.',
  dependencies : [common_dep, tools_dependencies],
)

executable(
  'virglprof',
  files(
    'cmd_diagnose.c',
    'cmd_doctor.c',
    'cmd_merge.c',
    'cmd_report.c',
    'cmd_run.c',
    'cmd_shaders.c',
    'main.c',
  ),
  dependencies : tools_dep,
)

executable('probe', 'probe.c', dependencies : [dependency('egl'), dependency('glesv2')])
