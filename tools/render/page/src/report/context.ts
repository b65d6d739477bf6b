// SPDX-License-Identifier: MIT

// One context, unpacked. Frames and calls are known by their rows.

import { Columns, lowerBound } from './columns';
import type {
  Detail,
  Hitch,
  ListedContext,
  Packed,
  Phase,
  RankingName,
  ReportData,
  TrackName,
  Verdict,
} from './data';

/** Of a span. */
export interface Place {
  track: TrackName;
  row: number;
}

export const COSTS = [
  ['Guest', 'guest_ns'],
  ['Wait', 'wait_ns'],
  ['Host', 'host_ns'],
  ['GPU', 'gpu_ns'],
] as const;

async function mapValues<Key extends string, From, To>(
  record: Record<Key, From>,
  convert: (value: From) => Promise<To>,
): Promise<Record<Key, To>> {
  const entries = Object.entries<From>(record).map(async ([key, value]) => [
    key,
    await convert(value),
  ]);

  return Object.fromEntries(await Promise.all(entries)) as Record<Key, To>;
}

type Tables = Record<'frames' | 'calls' | 'slow_paths' | 'passes' | 'nodes' | 'samples', Columns>;

export class Context {
  /** Its rows are those of the track of frames too. */
  readonly frames: Columns;
  readonly calls: Columns;
  /** By the rows of their frames. */
  readonly hitches: Map<number, Hitch>;

  private constructor(
    readonly report: ReportData,
    readonly listed: ListedContext,
    readonly data: Detail,
    readonly tables: Tables,
    readonly tracks: Record<TrackName, Columns>,
    readonly rankings: Record<RankingName, Record<'keys' | 'sums', Columns>>,
  ) {
    this.frames = tables.frames;
    this.calls = tables.calls;
    this.hitches = new Map(data.hitches.map((hitch) => [this.frameRow(hitch.frame), hitch]));
  }

  static async unpack(report: ReportData, listed: ListedContext, data: Detail): Promise<Context> {
    const unpack = (packed: Packed): Promise<Columns> => Columns.unpack(packed, report.texts);
    const { frames, calls, slow_paths, passes, nodes, samples } = data;
    const unpacked = await Promise.all([
      mapValues({ frames, calls, slow_paths, passes, nodes, samples }, unpack),
      mapValues(data.tracks, unpack),
      mapValues(data.rankings, (ranking) => mapValues(ranking, unpack)),
    ]);

    return new Context(report, listed, data, ...unpacked);
  }

  /** The whole context's, its hitches', and each phase's. */
  get verdicts(): Verdict[] {
    const { verdict, hitches_verdict: ofHitches, phases } = this.data;

    return [verdict, ofHitches, ...phases.map((phase) => phase.verdict)].flatMap(
      (each) => each ?? [],
    );
  }

  /** Of an apitrace profile, all that is known is the time inside the calls. */
  get hasLimits(): boolean {
    return this.data.summary.sides !== 'apitrace';
  }

  get isHostOnly(): boolean {
    return this.data.summary.sides === 'host';
  }

  frameNs(row: number): number {
    return this.tracks.frames.column('duration')[row];
  }

  frameNumber(row: number): number {
    return this.frames.column('frame')[row];
  }

  /** The row of the frame with this number, or -1. */
  frameRow(number: number): number {
    return this.frames.rowOf('frame', number);
  }

  /** The rows of the frames with numbers in this range: the first, and one past the last. */
  frameRows(first: number, last: number): [number, number] {
    const numbers = this.frames.column('frame');

    return [lowerBound(numbers, first), lowerBound(numbers, last + 1)];
  }

  phaseOf(row: number): Phase | undefined {
    const number = this.frameNumber(row);

    return this.data.phases.find(
      (phase) => phase.first_frame <= number && number <= phase.last_frame,
    );
  }

  /** Likewise, of a frame's calls. Row -1 has those after the last whole frame. */
  callsOfFrame(row: number): [number, number] {
    const frames = this.calls.column('frame');

    if (row < 0)
      return [
        lowerBound(frames, (this.frameNumber(this.frames.rows - 1) ?? -1) + 1),
        frames.length,
      ];
    return [
      lowerBound(frames, this.frameNumber(row)),
      lowerBound(frames, this.frameNumber(row) + 1),
    ];
  }

  frameOfCall(row: number): number {
    return this.frameRow(this.calls.column('frame')[row]);
  }

  /** Gives a function for the largest of a call's times. */
  largestCost(): (row: number) => number {
    const [guest, wait, host, gpu] = COSTS.map(([, key]) => this.calls.column(key));

    return (row) => Math.max(guest[row], wait[row], host[row], gpu[row]);
  }

  /** The rows of the most expensive of these calls, other than the profiler's own. */
  mostExpensive(rows: Iterable<number>, count: number): number[] {
    const [costOf, ours] = [this.largestCost(), this.calls.column('ours')];
    const found: number[] = [];

    for (const row of rows) {
      if (ours[row] || (found.length === count && costOf(row) <= costOf(found[count - 1])))
        continue;
      found.push(row);
      found.sort((a, b) => costOf(b) - costOf(a)).splice(count);
    }
    return found;
  }

  /** A call's spans, on every track. Where only passes are timed, the GPU's are its whole pass's. */
  halvesOf(call: number): Place[] {
    const passes = this.calls.column('pass');
    const pass = this.data.summary.gpu_timing === 'pass' ? passes[call] : 0;
    const found: Place[] = [];

    for (const track of ['calls', 'waits', 'submits', 'host', 'gpu'] as const) {
      const calls = this.tracks[track].column('call');
      const byPass = track === 'gpu' && pass > 0;

      for (let row = 0; row < calls.length; row++) {
        if (byPass ? calls[row] >= 0 && passes[calls[row]] === pass : calls[row] === call)
          found.push({ track, row });
      }
    }
    return found;
  }

  /** A command buffer's spans, in the guest and on the host. */
  halvesOfBuffer({ track, row }: Place): Place[] {
    const number = this.tracks[track].column('submit')[row];

    return (['submits', 'hostSubmits'] as const)
      .map((track) => ({ track, row: this.tracks[track].column('submit').indexOf(number) }))
      .filter(({ row }) => row >= 0);
  }
}

export function* between(first: number, end: number): Generator<number> {
  for (let row = first; row < end; row++) yield row;
}
