// SPDX-License-Identifier: MIT

// The report's tables of programs, passes and stalls, and those that the command chose.

import type { Hitch, Phase, Ranked, ReportData, Summary, Totals, View } from './data';
import { type Child, hint, section } from './dom';
import { type Measure, bytes, count, duration, joined, programName } from './format';
import { type Column, nsColumn, numberColumn, table, textColumn } from './table';

type Cells = View['rows'][number];

function costColumns(frames: number, gpuFrames: number): Record<keyof Totals, Column<Totals>> {
  const mean =
    (key: keyof Totals, over: number) =>
    (row: Totals): Measure => {
      const total = row[key];
      return total === null ? null : total / over;
    };

  return {
    calls: numberColumn('Calls', mean('calls', frames)),
    draws: numberColumn('Draws', mean('draws', frames)),
    bytes: numberColumn('Bytes', mean('bytes', frames), bytes),
    guest_ns: nsColumn('Guest', mean('guest_ns', frames)),
    wait_ns: nsColumn('Wait', mean('wait_ns', frames)),
    host_ns: nsColumn('Host', mean('host_ns', frames)),
    gpu_ns: nsColumn('GPU', mean('gpu_ns', gpuFrames)),
  };
}

function steadyColumn(frames: number): Column<Ranked> {
  return nsColumn('Steady GPU', (row) =>
    row.steady_gpu_ns === null ? null : row.steady_gpu_ns / (frames - 1),
  );
}

function steadyHint(rows: Ranked[]): string | false {
  return (
    rows.some((row) => row.steady_gpu_ns !== null) &&
    "In order of steady GPU time, which leaves out each row's most expensive frame."
  );
}

function ranking<Row>(title: string, about: string, columns: Column<Row>[], rows: Row[]): Child {
  return rows.length > 0 && section(title.toLowerCase(), title, hint(about), table(columns, rows));
}

function columnOf(view: View, key: string): Column<Cells> {
  const words = (key === 'name' ? view.by : key).replace(/_ns$/, '').replaceAll('_', ' ');
  const title = (words[0].toUpperCase() + words.slice(1)).replace(/\bgpu\b/i, 'GPU');

  if (view.rows.some((row) => typeof row[key] === 'string'))
    return textColumn(title, (row) => row[key] as string | null);
  const show = key.endsWith('_ns') ? duration : key.endsWith('bytes') ? bytes : count;
  return numberColumn(title, (row) => row[key] as Measure, show);
}

function showView(view: View): Child {
  const keys = view.columns.split(' ');
  const times = keys.filter((key) => key.endsWith('_ns'));
  const largest = (row: Cells): number => Math.max(0, ...times.map((key) => Number(row[key])));

  return ranking(
    view.title,
    `${view.hint}, in order of the largest of their times.`,
    [...keys.map((key) => columnOf(view, key)), nsColumn('Largest', largest)],
    [...view.rows].sort((a, b) => largest(b) - largest(a)),
  );
}

function phases(summary: Summary): Child {
  return ranking<Phase>(
    'Phases',
    'Stretches of frames that behave alike, longest first.',
    [
      numberColumn('Phase', (row) => row.phase),
      numberColumn('Context', (row) => row.context),
      textColumn('Frames', (row) => `${row.first_frame}-${row.last_frame}`),
      nsColumn('Time', (row) => row.wall_ns),
      nsColumn('Mean frame', (row) => row.frame_ns),
      textColumn('Limit', (row) => row.limit),
      numberColumn('Hitches', (row) => row.hitches),
    ],
    summary.phases.length > 1 ? summary.phases : [],
  );
}

function hitches(summary: Summary): Child {
  return ranking<Hitch>(
    'Hitches',
    `Frames much longer than their neighbours: ${count(summary.hitch_count)} in all.`,
    [
      numberColumn('Frame', (row) => row.frame),
      nsColumn('Time', (row) => row.frame_ns),
      nsColumn('Excess', (row) => row.excess_ns),
      textColumn('Charged to', (row) => row.limit),
      textColumn('Cause', (row) => row.cause),
      textColumn('From', (row) => row.backtrace),
    ],
    summary.hitches,
  );
}

export function rankings(data: ReportData): Child[] {
  const { summary } = data;
  const frames = Math.max(data.ranked_frames, 1);
  const cost = costColumns(frames, frames);
  // Rejected samples must not make a pass look cheap.
  const gpuFrames = data.ranked_gpu_frames || frames;
  const passGpu = costColumns(frames, gpuFrames).gpu_ns;
  const span = !summary.frames_timed
    ? 'Totals.'
    : `For a mean ${data.ranked_frames < summary.frames_timed ? 'kept ' : ''}frame.`;
  const byPass =
    summary.gpu_timing === 'pass' &&
    "The GPU was timed by pass. For programs' GPU time, record with --gpu-timing serial.";

  return [
    phases(summary),
    hitches(summary),
    ranking<Summary['programs'][number]>(
      'Programs',
      joined([span, byPass, steadyHint(summary.programs)], ' '),
      [
        textColumn('Program', (row) => programName(row.program, row.program_label)),
        textColumn('Source hash', (row) => row.program_hash),
        ...[cost.draws, cost.guest_ns, cost.host_ns, cost.gpu_ns, steadyColumn(frames)],
      ],
      summary.programs,
    ),
    ranking<Summary['passes'][number]>(
      'Passes',
      joined([span, steadyHint(summary.passes)], ' '),
      [
        textColumn('Target', (row) => row.target),
        textColumn('Group', (row) => row.group),
        ...[cost.calls, cost.draws, cost.guest_ns, cost.host_ns, passGpu, steadyColumn(gpuFrames)],
      ],
      summary.passes,
    ),
    ranking<Summary['stalls'][number]>(
      'Stalls',
      span,
      [
        textColumn('Call', (row) => joined([row.name, row.object], ' on ')),
        textColumn('Charged to', (row) => row.why),
        ...[cost.wait_ns, cost.calls, cost.bytes],
        textColumn('From', (row) => row.backtrace),
      ],
      summary.stalls,
    ),
    ...data.tables.map(showView),
  ];
}
