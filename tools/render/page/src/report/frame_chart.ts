// SPDX-License-Identifier: MIT

// A stacked bar for every frame, under marks for phases and hitches. Where there are too many
// frames, a bar is the longest of its own.

import uPlot from 'uplot';

import { axis, chart } from '../base/chart';
import { type Child, el, fill, placed } from '../base/dom';
import { duration, fps, joined, percent } from '../base/format';
import { lookOf } from '../base/limits';
import { colour, tile } from '../base/theme';
import { type Choices, NO_FRAME } from './choices';
import { type Context, between } from './context';
import { type Part, partsOf } from './figures';
import { rangeKey } from './selection';

const HEIGHT = 220;
/** Above the bars: the hitches' marks, then the lengths of cut bars, then the phases. */
const [MARKS_HEIGHT, LENGTHS_HEIGHT, PHASES_HEIGHT] = [14, 18, 22];
/** How many times the usual frame the scale goes to at most. */
const SPIKE = 3;
const MIN_BAR_PIXELS = 2;
const MIN_DRAG_PIXELS = 6;

export function describeFrame(context: Context, row: number): string {
  const frameNs = context.frameNs(row);
  const shares = partsOf(context)
    .filter((part) => part.ns(row) >= 0.03 * frameNs)
    .sort((a, b) => b.ns(row) - a.ns(row))
    .map((part) => `${part.name} ${percent(part.ns(row), frameNs)}`);

  return `Frame ${context.frameNumber(row)}, ${duration(frameNs)}: ${joined(shares)}`;
}

export class FrameChart {
  framesInBar = 1;

  private readonly context: Context;
  private readonly parts: Part[];
  private readonly marks = el('div', { class: 'marks' });
  private readonly plot: uPlot;
  /** The frame that each bar shows. */
  private rows: number[] = [];
  private topNs = 1;

  constructor(
    private readonly choices: Choices,
    private readonly holder: HTMLElement,
    private readonly caption: HTMLElement,
  ) {
    this.context = choices.context;
    this.parts = partsOf(this.context);
    this.plot = chart(holder, this.options(), this.stack());
    this.plot.over.before(this.marks);

    // uPlot keeps the click that ends a drag to itself.
    this.plot.over.addEventListener('click', (event) => {
      const bar = this.plot.posToIdx(event.clientX - this.plot.over.getBoundingClientRect().left);
      choices.openFrame(this.rows[bar], 'frames');
    });
    choices.watch(['zoom'], () => this.plot.setData(this.stack()));
    choices.watch(['selection', 'frame', 'zoom'], () => {
      this.plot.redraw(false);
      this.showCaption();
    });
  }

  /** A few spikes, or the start-up, would flatten all the rest, so they may be cut off. */
  private chooseBars(): void {
    const { context } = this;
    const [first, end] = this.choices.state.zoom;
    const isLonger = (a: number, b: number): boolean => context.frameNs(a) > context.frameNs(b);

    this.framesInBar = Math.ceil(
      (end - first) / Math.max(this.holder.clientWidth / MIN_BAR_PIXELS, 1),
    );
    this.rows = [];
    for (const row of between(first, end)) {
      const bar = Math.floor((row - first) / this.framesInBar);
      if (bar === this.rows.length || isLonger(row, this.rows[bar])) this.rows[bar] = row;
    }

    const usual = this.rows.filter(
      (row) => context.frames.number('timed', row) && !context.hitches.has(row),
    );
    const heights = Float64Array.from(usual.length ? usual : this.rows, (row) =>
      context.frameNs(row),
    ).sort();
    const mostNs = Math.max(
      ...this.rows.map((row) =>
        context.frames.number('timed', row) || !usual.length ? context.frameNs(row) : 0,
      ),
    );
    this.topNs =
      1.05 * Math.max(1, Math.min(mostNs, SPIKE * heights[Math.floor(0.95 * heights.length)]));
  }

  /**
   * The running sums, the largest first, since each series is drawn over the last. A bar that is cut
   * off keeps its proportions: cutting would leave only its lowest parts.
   */
  private stack(): uPlot.AlignedData {
    this.chooseBars();

    const { context, rows } = this;
    const scales = rows.map((row) => Math.min(1, this.topNs / context.frameNs(row)));
    let sums = rows.map(() => 0);
    const stacked = this.parts.map(
      (part) => (sums = sums.map((ns, bar) => ns + scales[bar] * part.ns(rows[bar]))),
    );
    const gpu = rows.map((row) => context.frames.number('gpu_ns', row));

    return [rows.map((_, bar) => bar), ...stacked.reverse(), gpu];
  }

  private options(): Omit<uPlot.Options, 'width'> {
    const { context } = this;
    const bars = uPlot.paths.bars?.({
      size: [1, Infinity],
      gap: context.frames.rows < 150 ? 1 : 0,
    });
    const numberOf = (bar: number): string =>
      bar in this.rows
        ? String(context.frameNumber(this.choices.state.zoom[0] + bar * this.framesInBar))
        : '';
    const above =
      MARKS_HEIGHT + LENGTHS_HEIGHT + (context.data.phases.length > 1 ? PHASES_HEIGHT : 0);

    return {
      height: HEIGHT + above,
      padding: [above, 12, 0, 0],
      scales: {
        x: { time: false, range: () => [-0.5, this.rows.length - 0.5] },
        y: { range: () => [0, this.topNs] },
      },
      axes: [
        axis({
          size: 30,
          grid: { show: false },
          incrs: [1, 2, 5, 10, 20, 50, 100, 200, 500],
          values: (_, bars) => bars.map(numberOf),
        }),
        axis({ size: 66, values: (_, ticks) => ticks.map(duration) }),
      ],
      series: [
        {},
        ...[...this.parts].reverse().map((part): uPlot.Series => ({
          paths: bars,
          width: 0,
          points: { show: false },
          fill: (plot) => plot.ctx.createPattern(tile(part), 'repeat') ?? colour(part.colour),
        })),
        { show: !context.hasLimits, stroke: () => colour('text'), points: { show: false } },
      ],
      cursor: {
        y: false,
        points: { show: false },
        drag: { setScale: false, dist: MIN_DRAG_PIXELS },
        bind: { dblclick: () => null },
      },
      hooks: {
        draw: [
          (plot) => this.fadeRest(plot),
          (plot) => this.markSpikes(plot),
          (plot) => this.markOpenFrame(plot),
          (plot) => this.placeMarks(plot),
        ],
        setCursor: [(plot) => this.showCaption(plot.cursor.idx)],
        setSelect: [(plot) => this.selectDragged(plot)],
      },
    };
  }

  /** Where a frame begins, as a share of the chart's width. */
  private shareAt(row: number): number {
    return (row - this.choices.state.zoom[0]) / this.framesInBar / this.rows.length;
  }

  private fadeRest({ ctx: pen, bbox }: uPlot): void {
    const { selection, zoom } = this.choices.state;
    const edge = (bar: number): number =>
      Math.round(bbox.left + (bar * bbox.width) / this.rows.length);

    pen.save();
    pen.fillStyle = colour('page');
    pen.globalAlpha = 0.7;
    for (const bar of this.rows.keys()) {
      const first = zoom[0] + bar * this.framesInBar;

      if (!selection.has.subarray(first, first + this.framesInBar).includes(1))
        pen.fillRect(edge(bar), bbox.top, edge(bar + 1) - edge(bar), bbox.height);
    }
    pen.restore();
  }

  /** Writes the lengths of the longest that are cut off, where there is room. */
  private markSpikes(plot: uPlot): void {
    const { context, rows } = this;
    const [pen, room] = [plot.ctx, 70 * devicePixelRatio];
    const taken: number[] = [];
    const cut = rows
      .filter((row) => context.frameNs(row) > this.topNs)
      .sort((a, b) => context.frameNs(b) - context.frameNs(a));

    pen.save();
    pen.fillStyle = colour('text');
    pen.textBaseline = 'bottom';
    pen.textAlign = 'center';
    for (const row of cut) {
      const x = Math.min(plot.valToPos(rows.indexOf(row), 'x', true), pen.canvas.width - room / 2);

      if (taken.some((other) => Math.abs(other - x) < room)) continue;
      taken.push(x);
      pen.fillText(
        `↑${duration(context.frameNs(row))}`,
        x,
        plot.bbox.top - MARKS_HEIGHT * devicePixelRatio,
      );
    }
    pen.restore();
  }

  /** It stays among the bars, where there is no text to cover. */
  private markOpenFrame(plot: uPlot): void {
    const { frame, zoom } = this.choices.state;
    const { ctx: pen, bbox } = plot;
    const bar = Math.floor((frame - zoom[0]) / this.framesInBar);
    const x = plot.valToPos(bar, 'x', true);
    const barTop = plot.valToPos(
      Math.min(this.context.frameNs(this.rows[bar]), this.topNs),
      'y',
      true,
    );
    const [bottom, size] = [bbox.top + bbox.height, 6 * devicePixelRatio];

    if (frame < zoom[0] || frame >= zoom[1]) return;
    pen.fillStyle = colour('text');
    pen.fillRect(x - devicePixelRatio / 2, bbox.top, devicePixelRatio, barTop - bbox.top);
    pen.beginPath();
    pen.moveTo(x - size, bottom);
    pen.lineTo(x + size, bottom);
    pen.lineTo(x, bottom - 1.5 * size);
    pen.fill();
  }

  /** Their tables are the way to them by keyboard. */
  private mark(key: string, style: string, title: string, ...text: Child[]): HTMLElement {
    const made = this.choices.link({ ...NO_FRAME, frames: key, at: 'frames' }, 'step', ...text);

    made.ariaCurrent = String(key === this.choices.state.selection.key);
    return Object.assign(made, { className: style, title, ariaLabel: title, tabIndex: -1 });
  }

  private placeMarks({ over }: uPlot): void {
    const { context } = this;
    const { phases } = context.data;

    const bands = (phases.length > 1 ? phases : []).flatMap((phase) => {
      const [left, right] = context
        .frameRows(phase.first_frame, phase.last_frame)
        .map((row) => Math.min(Math.max(this.shareAt(row), 0), 1));
      const text = joined([`Phase ${phase.phase}`, phase.limit, `${fps(phase.frame_ns)} fps`]);
      const made = this.mark(`phase-${phase.phase}`, 'phase', text, text);

      made.style.backgroundColor = `var(--${lookOf(phase.limit).colour})`;
      return right > left ? [placed(made, left, right - left)] : [];
    });
    const [first, end] = this.choices.state.zoom;
    const worst = new Map<number, number>();
    for (const [row, hitch] of context.hitches) {
      const bar = Math.floor((row - first) / this.framesInBar);
      if (
        row >= first &&
        row < end &&
        hitch.excess_ns > (context.hitches.get(worst.get(bar) ?? -1)?.excess_ns ?? 0)
      )
        worst.set(bar, row);
    }
    const hitches = [...worst].map(([bar, row]) => {
      const title = joined(
        [`Hitch at frame ${context.frameNumber(row)}`, context.hitches.get(row)?.cause ?? null],
        ': ',
      );
      return placed(
        this.mark(`hitch-${context.frameNumber(row)}`, 'hitch', title),
        (bar + 0.5) / this.rows.length,
        0,
      );
    });

    Object.assign(this.marks.style, {
      left: over.style.left,
      width: over.style.width,
      height: over.style.top,
    });
    fill(this.marks, ...bands, ...hitches);
  }

  /** Of the bar under the pointer, or else of the open frame. */
  private showCaption(bar?: number | null): void {
    const { frame } = this.choices.state;
    const row = this.rows[bar ?? -1] ?? frame;

    fill(
      this.caption,
      row >= 0 && `${describeFrame(this.context, row)}. `,
      this.framesInBar > 1 && `Each bar is the longest of ${this.framesInBar} frames. `,
      row >= 0 && row === frame && this.choices.link({ at: 'timeline' }, 'jump', 'Its timeline'),
    );
  }

  private selectDragged(plot: uPlot): void {
    const { left, width } = plot.select;
    const [first, end] = this.choices.state.zoom;
    const rowAt = (pixel: number, more: number): number => {
      const bar = Math.min(
        Math.max(Math.round(plot.posToVal(pixel, 'x')), 0),
        this.rows.length - 1,
      );
      return Math.min(first + (bar + more) * this.framesInBar, end);
    };

    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width >= MIN_DRAG_PIXELS)
      this.choices.select(rangeKey(this.context, rowAt(left, 0), rowAt(left + width, 1)));
  }
}
