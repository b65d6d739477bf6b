// SPDX-License-Identifier: MIT

// Sums and statistics of some frames, worked out as the command's summary does.

import { type Metric, vocabulary } from '../base/data';
import type { Measure } from '../base/format';
import { LOOKS, type Look, lookOf } from '../base/limits';
import type { Context } from './context';
import type { Selection } from './selection';

/** What a frame's time is split into. */
export interface Part extends Look {
  ns: (row: number) => number;
}

export function sum(rows: number[], valueOf: (row: number) => number): number {
  return rows.reduce((total, row) => total + valueOf(row), 0);
}

/** Whether so few of the frames have a cost that a mean over all would pass it off as steady. */
export function isRare(framesWith: number, frames: number): boolean {
  return framesWith * 10 < frames || (framesWith === 1 && frames > 2);
}

export function frameStats(
  context: Context,
  rows: number[],
): Record<'mean' | 'median' | 'p95' | 'p99' | 'max' | 'slowest', number> {
  const times = Float64Array.from(rows, (row) => context.frameNs(row)).sort();
  const mean = (values: Float64Array): number => values.reduce((a, b) => a + b, 0) / values.length;
  const rank = (percent: number): number => times[Math.ceil((times.length * percent) / 100) - 1];

  return {
    mean: mean(times),
    median: rank(50),
    p95: rank(95),
    p99: rank(99),
    max: rank(100),
    slowest: mean(times.subarray(-Math.ceil(times.length / 100))),
  };
}

/** Over the frames that have it. */
export function meanOf(
  context: Context,
  rows: number[],
  metric: Pick<Metric, 'key'> & Partial<Metric>,
): Measure {
  const values = context.frames.column(metric.key);
  const measured = rows.filter((row) => values[row] >= 0);

  if (!measured.length || (metric.needs_every_frame && measured.length < rows.length)) return null;
  return sum(measured, (row) => values[row]) / measured.length;
}

function profiledParts(context: Context): Part[] {
  const cpu = context.frames.column('guest_ns');
  const inside = (row: number): number => Math.min(Math.max(cpu[row], 0), context.frameNs(row));

  return [
    {
      ...lookOf('host-cpu'),
      name: 'CPU in calls',
      meaning: 'CPU time inside the profiled calls',
      ns: inside,
    },
    {
      name: 'the rest',
      meaning: 'The rest of the frame',
      colour: 'idle',
      ink: 'plain',
      ns: (row) => context.frameNs(row) - inside(row),
    },
  ];
}

function lookIn(context: Context, name: string): Look {
  const meaning = 'The guest as a whole: the host and the GPU have no work';

  return { ...lookOf(name), ...(context.isHostOnly && name === 'app' && { meaning }) };
}

function limitParts(context: Context): Part[] {
  const { frames } = context;
  const hasCap = new Uint8Array(frames.rows);

  for (const phase of context.data.phases)
    hasCap.fill(Number(phase.has_cap), ...context.frameRows(phase.first_frame, phase.last_frame));
  return LOOKS.flatMap((look) => {
    const key = vocabulary.limits.find(({ name }) => name === look.name)?.key;
    const own = frames.column(`share_${key}`);
    const capped =
      `capped_${key}` in context.data.frames.columns ? frames.column(`capped_${key}`) : own;
    const shares = own.map((ns, row) => (hasCap[row] ? capped[row] : ns));

    return shares.some((ns) => ns > 0)
      ? [{ ...lookIn(context, look.name), ns: (row: number) => shares[row] }]
      : [];
  });
}

const known = new WeakMap<Context, Part[]>();

/** They add up to the frame. */
export function partsOf(context: Context): Part[] {
  const parts = known.get(context) ?? (context.hasLimits ? limitParts : profiledParts)(context);

  known.set(context, parts);
  return parts;
}

export interface Share {
  look: Look;
  share: number;
}

/** Where a stage falls behind throughout a phase, that stage has all of its frames' time. */
function ownShares(context: Context, rows: number[]): [Look, number][] {
  const times = new Map<string, number>();
  const add = (name: string, ns: number): unknown => times.set(name, (times.get(name) ?? 0) + ns);
  const parts = partsOf(context);

  for (const row of rows) {
    const phase = context.hitches.has(row) ? undefined : context.phaseOf(row);

    if (phase?.has_backlog && phase.limit) add(phase.limit, context.frameNs(row));
    else for (const part of parts) add(part.name, part.ns(row));
  }
  return [...times].map(([name, ns]) => [
    parts.find((part) => part.name === name) ?? lookOf(name),
    ns,
  ]);
}

/** The largest first. */
export function sharesOf(context: Context, { verdict, rows, isTimed }: Selection): Share[] {
  const times =
    verdict && isTimed && context.hasLimits
      ? verdict.shares_ns.map((ns, i): [Look, number] => [
          lookIn(context, vocabulary.limits[i].name),
          ns,
        ])
      : ownShares(context, rows);
  const wholeNs = times.reduce((total, [, ns]) => total + ns, 0);

  return times
    .filter(([, ns]) => ns > 0)
    .map(([look, ns]) => ({ look, share: ns / wholeNs }))
    .sort((a, b) => b.share - a.share);
}
