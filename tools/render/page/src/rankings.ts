// SPDX-License-Identifier: MIT

// The report's tables of programs, passes, stalls and functions.

import type { Ranked, ReportData, Summary, Totals } from './data';
import { type Child, hint, section } from './dom';
import { type Measure, bytes, joined, programName } from './format';
import { type Column, nsColumn, numberColumn, table, textColumn } from './table';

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

function functions(data: ReportData): Child {
  const total = costColumns(1, 1);
  const costOf = (row: Totals): number =>
    Math.max(row.guest_ns ?? 0, row.wait_ns ?? 0, row.host_ns ?? 0, row.gpu_ns ?? 0);

  return ranking<ReportData['functions'][number]>(
    'Functions',
    'Totals, the start-up included, in order of the largest of their times.',
    [
      textColumn('Function', (row) => row.name),
      total.calls,
      total.guest_ns,
      total.wait_ns,
      total.host_ns,
      total.gpu_ns,
      nsColumn('Largest', costOf),
    ],
    [...data.functions].sort((a, b) => costOf(b) - costOf(a)),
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
    functions(data),
  ];
}
