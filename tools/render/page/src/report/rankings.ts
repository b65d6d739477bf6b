// SPDX-License-Identifier: MIT

// The most expensive passes, programs, stalls, calls and groups of the chosen frames. A row opens its
// calls in the timeline.

import { type Child, el, fill, hint, meter, section } from '../base/dom';
import { type Measure, bytes, count, duration, joined, percent } from '../base/format';
import { labelOf, lookOf } from '../base/limits';
import {
  type Column,
  Table,
  backtraceColumn,
  nsColumn,
  numberColumn,
  textColumn,
} from '../base/table';
import { type Choices, NO_FRAME } from './choices';
import type { Context } from './context';
import type { RankingName } from './data';
import { isRare, sharesOf, sum } from './figures';
import { nameOfEntry, whyOf } from './matches';
import type { Selection } from './selection';
import { type Total, totalsOf } from './sums';

const TITLES: Record<RankingName, [section: string, row: string]> = {
  passes: ['Passes', 'Pass'],
  programs: ['Programs', 'Program'],
  stalls: ['Stalls', 'Call'],
  functions: ['Calls', 'Function'],
  groups: ['Debug groups', 'Group'],
};

/** The frames that have their calls in the tables, and how many of those have GPU time. */
interface Divisors {
  frames: number;
  gpuFrames: number;
  frameNs: Measure;
  isPartial: boolean;
}

function divisorsOf(context: Context, selection: Selection): Divisors {
  const { frames, data } = context;
  const isRanked = (row: number): boolean =>
    !!frames.number('kept', row) && context.frameNumber(row) <= (data.last_ranked ?? Infinity);
  const rows = selection.key || selection.isTimed ? selection.rows.filter(isRanked) : [];

  return {
    frames: rows.length,
    gpuFrames: rows.filter((row) => frames.number('gpu_ns', row) !== null).length,
    frameNs: rows.length ? sum(rows, (row) => context.frameNs(row)) / rows.length : null,
    isPartial: rows.length < selection.rows.length,
  };
}

type Cost = 'guest_ns' | 'wait_ns' | 'host_ns' | 'gpu_ns';

/** A row that few frames have shows its total, since a mean would pass it off as steady. */
function meanColumn(
  title: string,
  total: (row: Total) => Measure,
  frames: number,
  show = duration,
): Column<Total> {
  const mean = (row: Total): Measure => {
    const value = total(row);
    return value === null ? null : value / Math.max(frames, 1);
  };
  const cell = (row: Total): Child =>
    isRare(row.frames, frames) && total(row)
      ? el('span', {}, show(total(row)), el('small', {}, ' in all'))
      : show(mean(row));

  return { title, value: mean, cell };
}

function compileColumn(name: RankingName): Column<Total> {
  const totalNs = (row: Total): Measure =>
    (name !== 'stalls' && (row.guest_compile_ns ?? 0) + (row.host_compile_ns ?? 0)) || null;

  return { ...nsColumn('Compiling', totalNs), help: 'In all. No other column has this time' };
}

/** The one that best ranks the rows comes first. */
function timeColumns(
  name: RankingName,
  rows: Total[],
  over: Divisors,
  isSteady: boolean,
): Column<Total>[] {
  // Rejected samples must not make a pass look cheap.
  const gpuFrames = (name === 'passes' && over.gpuFrames) || over.frames;
  const costs: Record<Cost, Column<Total>> = {
    gpu_ns: meanColumn('GPU', (row) => row.gpu_ns, gpuFrames),
    host_ns: meanColumn('Host', (row) => row.host_ns, over.frames),
    guest_ns: meanColumn('Guest', (row) => row.guest_ns, over.frames),
    wait_ns: meanColumn('Wait', (row) => row.wait_ns || null, over.frames),
  };
  const all = Object.values(costs);
  const steady: Column<Total> = {
    ...nsColumn('Steady GPU', (row) =>
      row.gpu_ns === null ? null : (row.gpu_ns - row.peak_ns) / (gpuFrames - 1),
    ),
    cell: (row) => (isRare(row.frames, gpuFrames) ? '-' : duration(steady.value(row) as Measure)),
    help: 'Without the frame in which it was most expensive',
  };
  const largest = meanColumn(
    'Largest',
    (row) => Math.max(row.gpu_ns ?? 0, row.host_ns ?? 0, row.guest_ns ?? 0, row.wait_ns ?? 0),
    over.frames,
  );
  const best =
    all.find((column) => rows.some((row) => column.value(row) !== null)) ?? costs.guest_ns;

  if (name === 'stalls') return [costs.wait_ns];
  if (name === 'functions' || name === 'groups') return [largest, ...all];
  if (best === costs.gpu_ns && isSteady && gpuFrames > 1) return [steady, ...all];
  return [best, ...all.filter((column) => column !== best)];
}

function shareColumn(time: Column<Total>, wholeNs: Measure): Column<Total> {
  const share = (row: Total): Measure =>
    wholeNs && time.value(row) !== null ? Number(time.value(row)) / wholeNs : null;

  return {
    title: 'Share',
    help: `${time.title}, as a share of the frames' time`,
    value: share,
    cell: (row) => el('span', { class: 'share' }, percent(share(row), 1), meter(share(row) ?? 0)),
  };
}

function columnsOf(
  choices: Choices,
  name: RankingName,
  times: Column<Total>[],
  over: Divisors,
): Column<Total>[] {
  const { context } = choices;
  const { keys } = context.rankings[name];
  const nameOf = (row: Total): string => nameOfEntry(context, name, row.entry);
  const why = (row: Total): string | null =>
    name === 'stalls' ? whyOf(keys.column('number')[row.entry]) : null;
  const open = (row: Total): Child =>
    choices.link(
      { ...NO_FRAME, calls: `${name}-${row.entry}`, at: 'timeline' },
      'jump',
      nameOf(row),
    );
  const wholeNs = over.frameNs && over.frameNs * (times[0].title === 'Compiling' ? over.frames : 1);

  return [
    { ...textColumn(TITLES[name][1], nameOf), cell: open },
    shareColumn(times[0], wholeNs),
    times[0],
    { ...textColumn('Charged to', why), cell: (row) => labelOf(lookOf(why(row))) },
    ...times.slice(1),
    meanColumn(
      name === 'stalls' ? 'Waits' : 'Calls',
      (row) => (name === 'programs' ? null : row.calls),
      over.frames,
      count,
    ),
    meanColumn('Draws', (row) => (name !== 'stalls' && row.draws) || null, over.frames, count),
    meanColumn('Bytes', (row) => row.bytes || null, over.frames, bytes),
    {
      ...numberColumn('Frames', (row) =>
        over.frames > 1 ? Math.min(row.frames, over.frames) : null,
      ),
      help: 'How many of the frames have it',
    },
    textColumn('Source hash', (row) =>
      name === 'programs' ? keys.text('first', row.entry) : null,
    ),
    backtraceColumn((row) => keys.text('backtrace', row.entry)),
  ];
}

function describe(
  context: Context,
  name: RankingName,
  selection: Selection,
  over: Divisors,
): string {
  const which = over.isPartial
    ? `one of the ${count(over.frames)} frames that have their calls`
    : `one of ${selection.title}`;

  return joined(
    [
      !over.frames
        ? 'Totals.'
        : over.frames > 1
          ? `For a mean ${selection.key || over.isPartial ? which : 'frame'}.`
          : `For ${selection.title}.`,
      name === 'stalls' && 'A call has a row for each thing that it waited for.',
      name === 'programs' &&
        context.data.summary.gpu_timing === 'pass' &&
        "The GPU was timed by pass. For programs' GPU time, record with --gpu-timing serial.",
    ],
    ' ',
  );
}

function addRanking(parent: HTMLElement, choices: Choices, name: RankingName): void {
  const { context } = choices;
  const [about, list] = [hint(), new Table<Total>(name)];

  parent.append(section(name, TITLES[name][0], about, list.element));
  choices.watch(['selection'], ({ selection }) => {
    const [rows, over] = [totalsOf(context, name, selection), divisorsOf(context, selection)];
    const [steady, compiling] = [
      timeColumns(name, rows, over, !!selection.verdict),
      compileColumn(name),
    ];
    const isCompiling =
      sharesOf(context, selection)[0]?.look.name === 'compile' &&
      rows.some((row) => compiling.value(row));
    const times = isCompiling ? [compiling, ...steady] : [...steady, compiling];

    fill(
      about,
      rows.length
        ? describe(context, name, selection, over)
        : `There are none in ${selection.key ? selection.title : 'the timed frames'}.`,
    );
    list.show(columnsOf(choices, name, times, over), rows, over.frameNs ? 'Share' : times[0].title);
  });
}

export function addRankings(parent: HTMLElement, choices: Choices): void {
  for (const name of Object.keys(TITLES) as RankingName[]) {
    if (choices.context.rankings[name].keys.rows) addRanking(parent, choices, name);
  }
}
