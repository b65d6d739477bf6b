// SPDX-License-Identifier: MIT

// Times along frames or rounds, for two things that are compared. They differ in more than colour.

import type uPlot from 'uplot';

import { axis, chart } from '../base/chart';
import { el } from '../base/dom';
import { duration } from '../base/format';
import { colour } from '../base/theme';

const HEIGHT = 220;
/** How many times the usual the scale goes to at most. */
const SPIKE = 3;
const STYLES = [
  { colour: 'quiet', dash: [5, 3], line: 'dashed' },
  { colour: 'link', dash: [], line: 'solid' },
];

export interface Lines {
  name: string;
  /** A line's points are `step` apart, from 1. */
  lines: number[][];
}

/** The parent must be in the page already. */
export function addLines(parent: HTMLElement, both: Lines[], step: number, label: string): void {
  const all = both.flatMap(({ lines }) => lines);
  const sorted = Float64Array.from(all.flat()).sort();
  const topNs = Math.min(
    sorted[sorted.length - 1],
    SPIKE * sorted[Math.floor(0.95 * sorted.length)],
  );
  const places = Array.from(
    { length: Math.max(...all.map(({ length }) => length)) },
    (_, i) => 1 + i * step,
  );
  const holder = el('div', { class: 'chart', role: 'img', 'aria-label': label });
  const keys = both.map(({ name }, i) => {
    const style = `background: none; border-top: 2px ${STYLES[i].line} var(--${STYLES[i].colour})`;
    return el('li', {}, el('span', { class: 'swatch line', style }), name);
  });
  const series = both.flatMap(({ lines }, i) =>
    lines.map((): uPlot.Series => ({
      stroke: () => colour(STYLES[i].colour),
      dash: STYLES[i].dash,
      width: 1.5,
    })),
  );

  parent.append(el('ul', { class: 'legend' }, ...keys), holder);
  chart(
    holder,
    {
      height: HEIGHT,
      scales: { x: { time: false }, y: { range: [0, 1.05 * topNs] } },
      axes: [
        axis({
          size: 30,
          values: (_, ticks) => ticks.map((tick) => (Number.isInteger(tick) ? String(tick) : '')),
        }),
        axis({ size: 66, values: (_, ticks) => ticks.map(duration) }),
      ],
      series: [{}, ...series],
      cursor: { show: false },
    },
    [places, ...all.map((line) => places.map((_, i) => line[i] ?? null))],
  );
}
