// SPDX-License-Identifier: MIT

// A capture as the page holds it, and what in it has been chosen.

import { Columns, lowerBound } from './columns';
import type { ReportData, TrackName } from './data';

export interface Place {
  track: TrackName;
  row: number;
}

export class Capture {
  /** Rows of `frames` and of `calls`, or -1. */
  frame = -1;
  call = -1;
  /** The chosen call's spans, on every track. */
  halves: Place[] = [];

  private readonly listeners: ((opened: boolean) => void)[] = [];

  private constructor(
    readonly data: ReportData,
    /** Its rows are those of the track of frames too. */
    readonly frames: Columns,
    readonly calls: Columns,
    readonly tracks: Record<TrackName, Columns>,
  ) {}

  static async unpack(data: ReportData): Promise<Capture> {
    const tracks = Object.entries(data.tracks).map(
      async ([name, packed]) => [name, await Columns.unpack(packed, data.texts)] as const,
    );
    const [frames, calls, entries] = await Promise.all([
      Columns.unpack(data.frames, data.texts),
      Columns.unpack(data.calls, data.texts),
      Promise.all(tracks),
    ]);

    return new Capture(data, frames, calls, Object.fromEntries(entries) as Capture['tracks']);
  }

  /** The listener is told whether a frame was asked for, and did not only come with a call. */
  onChoice(listener: (opened: boolean) => void): void {
    this.listeners.push(listener);
  }

  frameNs(row: number): number {
    return this.tracks.frames.column('duration')[row];
  }

  /** The row of the frame with this number, or -1. */
  frameRow(number: number): number {
    const numbers = this.frames.column('frame');
    const row = lowerBound(numbers, number);

    return numbers[row] === number ? row : -1;
  }

  /** The rows of the chosen frame's calls: the first, and one past the last. */
  callsOfFrame(): [number, number] {
    const frames = this.calls.column('frame');
    const number = this.frames.column('frame')[this.frame];

    return this.frame < 0
      ? [0, this.frames.rows ? 0 : frames.length]
      : [lowerBound(frames, number), lowerBound(frames, number + 1)];
  }

  openFrame(row: number): void {
    this.frame = Math.min(Math.max(row, 0), this.frames.rows - 1);
    this.call = -1;
    this.halves = [];
    for (const listener of this.listeners) listener(true);
  }

  chooseCall(row: number): void {
    this.call = row >= 0 && row < this.calls.rows ? row : -1;
    this.halves = this.call < 0 ? [] : this.findHalves();
    if (this.call >= 0) this.frame = this.frameRow(this.calls.column('frame')[row]);
    for (const listener of this.listeners) listener(false);
  }

  /** Where only passes are timed, a draw's half on the GPU is its whole pass. */
  private findHalves(): Place[] {
    const passes = this.calls.column('pass');
    const pass = this.data.summary.gpu_timing === 'pass' ? passes[this.call] : 0;
    const found: Place[] = [];

    for (const track of ['calls', 'waits', 'submits', 'host', 'gpu'] as const) {
      const calls = this.tracks[track].column('call');
      const byPass = track === 'gpu' && pass > 0;

      for (let row = 0; row < calls.length; row++) {
        if (byPass ? calls[row] >= 0 && passes[calls[row]] === pass : calls[row] === this.call)
          found.push({ track, row });
      }
    }
    return found;
  }
}
