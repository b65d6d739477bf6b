// SPDX-License-Identifier: MIT

// What the uPlot charts share: their axes' style, and following the page's width and theme.

import uPlot from 'uplot';

import { onWidth } from './dom';
import { FONT, colour, onTheme } from './theme';

export function axis(options: uPlot.Axis): uPlot.Axis {
  const line = { stroke: () => colour('rule'), width: 1 };

  return { font: FONT, stroke: () => colour('quiet'), grid: line, ticks: line, ...options };
}

/** The holder must be in the page already. */
export function chart(
  holder: HTMLElement,
  options: Omit<uPlot.Options, 'width'>,
  data: uPlot.AlignedData,
): uPlot {
  const plot = new uPlot(
    { width: holder.clientWidth, legend: { show: false }, ...options },
    data,
    holder,
  );

  // uPlot takes its size only later, by when the page may have been scrolled to a section below.
  holder.style.height = `${options.height}px`;
  onWidth(holder, () => plot.setSize({ width: holder.clientWidth, height: options.height }));
  onTheme(() => plot.redraw(false, true));
  return plot;
}
