// SPDX-License-Identifier: MIT

// Paints the timeline. The work goes by the pixels and not by the spans, however many are in view.
// It searches for each pixel's first span. This is a plain canvas, since uPlot has no spans.

import { FONT, colour, penOf } from '../base/theme';
import type { View } from './choices';
import { lowerBound } from './columns';
import type { Context, Place } from './context';
import type { TrackName } from './data';

export const LABEL_WIDTH = 104;
const AXIS_HEIGHT = 22;
const ROW_HEIGHT = 26;
const SPAN_HEIGHT = 20;
const MIN_TEXT_WIDTH = 22;
const REACH_PIXELS = 4;
const FADED = 0.25;

/** The colours are those of the frames' legend. A wait has that of its reason. */
const TRACKS: [TrackName, title: string, colour: string | null][] = [
  ['frames', 'Frames', 'idle'],
  ['groups', 'Groups', 'idle'],
  ['calls', 'Guest calls', 'guest-driver'],
  ['waits', 'Guest waits', null],
  ['submits', 'Submits', 'guest-driver'],
  ['hostSubmits', 'Host buffers', 'host-cpu'],
  ['host', 'Host decode', 'host-cpu'],
  ['gpu', 'GPU', 'gpu'],
];

interface Lane {
  track: TrackName;
  title: string;
  colour: string | null;
  top: number;
  /** Of its spans in the track, unless it has them all. */
  rows: Int32Array | null;
  starts: Float64Array;
  durations: Float64Array;
  /** Of the spans before each. */
  busy: Float64Array;
}

function busyBefore(durations: Float64Array): Float64Array {
  const busy = new Float64Array(durations.length + 1);

  for (let row = 0; row < durations.length; row++) busy[row + 1] = busy[row] + durations[row];
  return busy;
}

function tickText(ns: number, stepNs: number): string {
  const [unit, size] = stepNs >= 1e8 ? ['s', 1e9] : stepNs >= 1e3 ? ['ms', 1e6] : ['us', 1e3];
  const decimals = Math.max(0, Math.ceil(Math.log10(size / stepNs) - 1e-9));

  return `${(ns / size).toFixed(decimals)} ${unit}`;
}

export class Painter {
  readonly height: number;
  /** From the first span to the last. */
  readonly whole: View;
  view: View;
  /** The row of the open frame, and the spans to outline. */
  frame = -1;
  outlined: Place[] = [];

  private readonly lanes: Lane[];
  private readonly pen: CanvasRenderingContext2D;
  private highlighted: Lane[] | null = null;
  private width = 0;

  constructor(
    private readonly context: Context,
    private readonly canvas: HTMLCanvasElement,
  ) {
    this.pen = penOf(canvas);
    this.lanes = TRACKS.filter(([track]) => context.tracks[track].rows).map(
      ([track, title, colour], i) => {
        const durations = context.tracks[track].column('duration');
        const starts = context.tracks[track].column('start');
        const top = AXIS_HEIGHT + i * ROW_HEIGHT;

        return {
          track,
          title,
          colour,
          top,
          rows: null,
          starts,
          durations,
          busy: busyBefore(durations),
        };
      },
    );
    this.height = AXIS_HEIGHT + this.lanes.length * ROW_HEIGHT;
    this.view = this.whole = this.around(
      this.lanes.flatMap(({ track, starts }) => [
        { track, row: 0 },
        { track, row: starts.length - 1 },
      ]),
    );
  }

  /** Fades all but the frames and the spans of these calls, or with null none. */
  highlight(calls: Uint8Array | null): void {
    this.highlighted =
      calls &&
      this.lanes.map((lane) => {
        const callOf = this.context.tracks[lane.track].column('call');
        const rows = Int32Array.from(callOf.keys()).filter(
          (row) => lane.track === 'frames' || calls[callOf[row]],
        );
        const [starts, durations] = [lane.starts, lane.durations].map((all) =>
          Float64Array.from(rows, (row) => all[row]),
        );

        return { ...lane, rows, starts, durations, busy: busyBefore(durations) };
      });
  }

  get nsPerPixel(): number {
    return this.view.lengthNs / Math.max(this.canvas.clientWidth - LABEL_WIDTH, 1);
  }

  timeAt(x: number): number {
    return this.view.startNs + (x - LABEL_WIDTH) * this.nsPerPixel;
  }

  around(places: Place[]): View {
    let [startNs, endNs] = [Infinity, -Infinity];

    for (const { track, row } of places) {
      const ns = this.context.tracks[track].column('start')[row];
      startNs = Math.min(startNs, ns);
      endNs = Math.max(endNs, ns + this.context.tracks[track].column('duration')[row]);
    }
    return places.length
      ? { startNs, lengthNs: Math.max(endNs - startNs, 1) }
      : { startNs: 0, lengthNs: 1 };
  }

  /** The span under a point, or else one within a few pixels of it. */
  spanAt(x: number, y: number): Place | null {
    const lane = x >= LABEL_WIDTH && this.lanes[Math.floor((y - AXIS_HEIGHT) / ROW_HEIGHT)];
    if (!lane) return null;

    const ns = this.timeAt(x);
    const next = lowerBound(lane.starts, ns);
    const behind = next ? ns - lane.starts[next - 1] - lane.durations[next - 1] : Infinity;
    const ahead = next < lane.starts.length ? lane.starts[next] - ns : Infinity;

    if (Math.min(behind, ahead) > REACH_PIXELS * this.nsPerPixel) return null;
    return { track: lane.track, row: behind <= ahead ? next - 1 : next };
  }

  nameOf({ track, row }: Place): string {
    const { frames, tracks, calls } = this.context;
    const call = tracks[track].column('call')[row];

    if (track === 'frames') return `frame ${frames.number('frame', row)}`;
    if (track === 'hostSubmits') return `buffer ${tracks[track].number('submit', row) ?? ''}`;
    if (track === 'waits' && call >= 0)
      return calls.text('gl_name', call) ?? calls.text('name', call) ?? '';
    return tracks[track].text('name', row) ?? '';
  }

  paint(): void {
    const { pen, canvas } = this;

    this.width = canvas.clientWidth;
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = FONT;
    pen.textBaseline = 'middle';

    pen.fillStyle = colour('quiet');
    for (const lane of this.lanes) pen.fillText(lane.title, 0, lane.top + ROW_HEIGHT / 2);
    pen.rect(LABEL_WIDTH, 0, this.width, this.height);
    pen.clip();

    this.paintAxis();
    for (const lane of this.lanes) this.paintLane(lane, this.highlighted ? FADED : 1);
    for (const lane of this.highlighted ?? []) this.paintLane(lane, 1);
    this.paintOutlines();
  }

  private xOf(ns: number): number {
    return (
      LABEL_WIDTH + ((ns - this.view.startNs) * (this.width - LABEL_WIDTH)) / this.view.lengthNs
    );
  }

  /** Times count from the start of the open frame while that is in view, and else of the capture. */
  private paintAxis(): void {
    const { pen, view, context } = this;
    const frameNs = context.tracks.frames.column('start')[this.frame] ?? this.whole.startNs;
    const near =
      Math.abs(frameNs - view.startNs) < Math.max(2 * context.frameNs(this.frame), view.lengthNs);
    const originNs = near && view.lengthNs < this.whole.lengthNs / 2 ? frameNs : this.whole.startNs;
    const leastNs = 90 * this.nsPerPixel;
    const power = 10 ** Math.floor(Math.log10(leastNs));
    const stepNs = power * ([1, 2, 5].find((factor) => factor * power >= leastNs) ?? 10);

    for (
      let i = Math.ceil((view.startNs - originNs) / stepNs);
      this.xOf(originNs + i * stepNs) < this.width;
      i++
    ) {
      const x = Math.round(this.xOf(originNs + i * stepNs));
      pen.fillStyle = colour('rule');
      pen.fillRect(x, 4, 1, this.height);
      pen.fillStyle = colour('quiet');
      pen.fillText(tickText(i * stepNs, stepNs), x + 4, AXIS_HEIGHT / 2);
    }
  }

  private paintLane(lane: Lane, strength: number): void {
    const { pen, nsPerPixel } = this;
    const { starts, durations, busy } = lane;
    const calls = this.context.tracks[lane.track].column('call');
    const top = lane.top + (ROW_HEIGHT - SPAN_HEIGHT) / 2;

    for (let row = Math.max(lowerBound(starts, this.view.startNs) - 1, 0); row < starts.length;) {
      const left = Math.max(this.xOf(starts[row]), LABEL_WIDTH - 2);
      const width = Math.min(this.xOf(starts[row] + durations[row]), this.width + 2) - left;
      const place = { track: lane.track, row: lane.rows?.[row] ?? row };

      if (left > this.width) break;
      pen.globalAlpha = strength;
      pen.fillStyle = colour(
        lane.colour ?? this.context.calls.text('why', calls[place.row]) ?? 'unknown',
      );
      if (width >= 1) {
        pen.fillRect(left, top, width > 3 ? width - 0.75 : width, SPAN_HEIGHT);
        if (width >= MIN_TEXT_WIDTH) this.paintName(place, left, top, width);
        row++;
        continue;
      }

      // All that start in this pixel, but for a last one that is long. The busier, the darker.
      let end = lowerBound(
        starts,
        this.view.startNs + (Math.floor(left) + 1 - LABEL_WIDTH) * nsPerPixel,
        row + 1,
      );
      if (end - 1 > row && durations[end - 1] >= nsPerPixel) end--;
      pen.globalAlpha = lane.rows
        ? 1
        : strength * Math.min(0.45 + (busy[end] - busy[row]) / nsPerPixel, 1);
      pen.fillRect(Math.floor(left), top, lane.rows ? 2 : 1, SPAN_HEIGHT);
      row = end;
    }
    pen.globalAlpha = 1;
  }

  private paintName(place: Place, left: number, top: number, width: number): void {
    const { pen } = this;

    pen.save();
    pen.beginPath();
    pen.rect(left, top, width - 4, SPAN_HEIGHT);
    pen.clip();
    pen.fillStyle = colour(pen.globalAlpha < 1 ? 'quiet' : 'on-fill');
    pen.globalAlpha = 1;
    pen.fillText(this.nameOf(place), Math.max(left, LABEL_WIDTH) + 4, top + SPAN_HEIGHT / 2 + 1);
    pen.restore();
  }

  /** Outlines the chosen spans, and joins each side's first to the next side's. */
  private paintOutlines(): void {
    const { pen } = this;
    const link = new Path2D();
    let from: { left: number; right: number; bottom: number } | null = null;

    pen.strokeStyle = colour('text');
    for (const lane of this.lanes) {
      const rows = this.outlined.filter(({ track }) => track === lane.track).map(({ row }) => row);
      const top = lane.top + (ROW_HEIGHT - SPAN_HEIGHT) / 2;

      for (const row of rows) {
        const left = Math.max(this.xOf(lane.starts[row]), -10);
        const right = Math.min(this.xOf(lane.starts[row] + lane.durations[row]), this.width + 10);
        pen.lineWidth = 2;
        if (right >= left) pen.strokeRect(left - 1, top - 1, right - left + 2, SPAN_HEIGHT + 2);
      }
      if (!rows.length || !['calls', 'host', 'gpu'].includes(lane.track)) continue;

      const [left, right] = [0, lane.durations[rows[0]]].map((ns) =>
        this.xOf(lane.starts[rows[0]] + ns),
      );
      if (from) {
        link.moveTo(Math.min(Math.max(left, from.left), from.right), from.bottom);
        link.lineTo(left, top);
      }
      from = { left, right, bottom: top + SPAN_HEIGHT };
    }
    pen.lineWidth = 1.5;
    pen.stroke(link);
  }
}
