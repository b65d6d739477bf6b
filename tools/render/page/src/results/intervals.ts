// SPDX-License-Identifier: MIT

// A bar for each estimate, with its interval as a whisker. One that may be zero is hollow.

import type uPlot from 'uplot';

import { axis, chart } from '../base/chart';
import { el, hint } from '../base/dom';
import { type Measure, duration } from '../base/format';
import { colour } from '../base/theme';

const MOST = 24;
const ROW_HEIGHT = 28;
const AXIS_HEIGHT = 36;
const LONGEST_NAME = 34;
const LETTER_WIDTH = 7.5;

export interface Estimate {
  name: string;
  ns: Measure;
  low_ns: Measure;
  high_ns: Measure;
  clear: boolean;
}

function paintEstimate(plot: uPlot, estimate: Estimate, place: number): void {
  const pen = plot.ctx;
  const x = (ns: number): number => plot.valToPos(ns, 'x', true);
  const [y, unit] = [plot.valToPos(place, 'y', true), devicePixelRatio];

  pen.lineWidth = 1.5 * unit;
  pen.fillStyle = pen.strokeStyle = colour(estimate.clear ? 'app' : 'quiet');
  if (estimate.ns !== null)
    pen[estimate.clear ? 'fillRect' : 'strokeRect'](
      x(0),
      y - 8 * unit,
      x(estimate.ns) - x(0),
      16 * unit,
    );
  if (estimate.high_ns === null) return;

  const ends = [x(estimate.low_ns ?? 0), x(estimate.high_ns)];
  pen.fillStyle = colour('text');
  pen.fillRect(ends[0], y - unit, ends[1] - ends[0], 2 * unit);
  for (const end of ends) pen.fillRect(end - unit, y - 5 * unit, 2 * unit, 10 * unit);
}

function paint(plot: uPlot, estimates: Estimate[]): void {
  const { ctx: pen, bbox } = plot;

  pen.save();
  pen.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  pen.clip();
  pen.fillStyle = colour('quiet');
  pen.fillRect(plot.valToPos(0, 'x', true), bbox.top, devicePixelRatio, bbox.height);
  estimates.forEach((estimate, place) => paintEstimate(plot, estimate, place));
  pen.restore();
}

export interface Scale {
  /** It reaches at least this far. */
  wholeNs?: Measure;
  confidence?: string;
  /** How many rows it has at most. */
  charted?: number;
}

/** The parent must be in the page already. */
export function addIntervals(parent: HTMLElement, all: Estimate[], scale: Scale): void {
  const { wholeNs, confidence = '95%', charted = MOST } = scale;
  const known = all.filter((estimate) => (estimate.ns ?? estimate.high_ns) !== null);
  const estimates = known.slice(0, charted);
  const cut = known.length > charted ? ` Only the first ${charted} rows are drawn.` : '';
  const ends = estimates.flatMap(({ ns, low_ns, high_ns }) => [ns ?? 0, low_ns ?? 0, high_ns ?? 0]);
  const [leastNs, mostNs] = [Math.min(0, ...ends), Math.max(1, wholeNs ?? 0, ...ends)];
  const marginNs = 0.02 * (mostNs - leastNs);
  const longest = Math.min(LONGEST_NAME, Math.floor(parent.clientWidth / LETTER_WIDTH / 3));
  const names = estimates.map(({ name }) =>
    name.length > longest
      ? `${name.slice(0, longest >> 1)}…${name.slice(1 - Math.ceil(longest / 2))}`
      : name,
  );
  const holder = el('div', {
    class: 'chart',
    role: 'img',
    'aria-label': 'A chart of the values in the table below',
  });

  if (!estimates.length) return;
  parent.append(
    holder,
    hint(
      estimates.some(({ high_ns }) => high_ns !== null)
        ? `Whiskers are ${confidence} intervals. A hollow bar may be noise, or the machine's doing.${cut}`
        : `The bars are hollow, since there were too few runs to show the noise.${cut}`,
    ),
  );
  chart(
    holder,
    {
      height: AXIS_HEIGHT + ROW_HEIGHT * estimates.length,
      padding: [4, 30, 0, 0],
      scales: {
        x: { time: false, range: [leastNs - marginNs, mostNs + marginNs] },
        y: { dir: -1, range: [-0.5, estimates.length - 0.5] },
      },
      axes: [
        axis({ size: AXIS_HEIGHT - 4, space: 90, values: (_, ticks) => ticks.map(duration) }),
        axis({
          size: 24 + LETTER_WIDTH * Math.max(...names.map((name) => name.length)),
          stroke: () => colour('text'),
          grid: { show: false },
          ticks: { show: false },
          splits: names.map((_, place) => place),
          values: () => names,
        }),
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      cursor: { show: false },
      hooks: { draw: [(plot) => paint(plot, estimates)] },
    },
    [
      [leastNs, mostNs],
      [0, 0],
    ],
  );
}
