// SPDX-License-Identifier: MIT

// A stacked bar for every frame. Where there are too many, a bar is the longest of its frames.

import uPlot from 'uplot';

import { type Part, isOneSided, partsOf } from './budget';
import type { Capture } from './capture';
import { axis, chart } from './chart';
import { button, el, fill, hint, onKeys, section } from './dom';
import { duration, joined, percent } from './format';
import { colour, swatch, tile } from './theme';

const HEIGHT = 230;
/** How many times the usual frame the scale goes to at most. */
const SPIKE = 3;
const MIN_BAR_PIXELS = 2;
const MIN_DRAG_PIXELS = 6;

export function describeFrame(capture: Capture, parts: Part[], row: number): string {
  const frameNs = capture.frameNs(row);
  const shares = parts
    .filter((part) => part.ns(row) >= 0.03 * frameNs)
    .sort((a, b) => b.ns(row) - a.ns(row))
    .map((part) => `${part.name} ${percent(part.ns(row), frameNs)}`);

  return `Frame ${capture.frames.number('frame', row)}, ${duration(frameNs)}: ${joined(shares)}`;
}

class FrameChart {
  private first = 0;
  private end: number;
  /** The frame that each bar shows. */
  private rows: number[] = [];
  private readonly parts: Part[];
  private readonly plot: uPlot;

  constructor(
    private readonly capture: Capture,
    private readonly holder: HTMLElement,
    private readonly caption: HTMLElement,
  ) {
    this.end = capture.frames.rows;
    this.parts = partsOf(capture);
    this.plot = chart(holder, this.options(), this.stack());
    this.listen();
  }

  zoom(first: number, end: number): void {
    [this.first, this.end] = [Math.max(first, 0), Math.min(end, this.capture.frames.rows)];
    this.plot.setData(this.stack());
    this.showCaption();
  }

  private get framesInBar(): number {
    return Math.ceil(
      (this.end - this.first) / Math.max(this.holder.clientWidth / MIN_BAR_PIXELS, 1),
    );
  }

  /** The running sums, the largest first, since each series is drawn over the last. */
  private stack(): uPlot.AlignedData {
    const { capture, framesInBar } = this;

    this.rows = [];
    for (let first = this.first; first < this.end; first += framesInBar) {
      let longest = first;
      for (let row = first; row < Math.min(first + framesInBar, this.end); row++)
        longest = capture.frameNs(row) > capture.frameNs(longest) ? row : longest;
      this.rows.push(longest);
    }

    let sums = this.rows.map(() => 0);
    const stacked = this.parts.map(
      (part) => (sums = sums.map((ns, bar) => ns + part.ns(this.rows[bar]))),
    );
    const gpu = this.rows.map((row) => capture.frames.number('gpu_ns', row));
    return [this.rows.map((_, bar) => bar), ...stacked.reverse(), gpu];
  }

  /** A few spikes, or the start-up, would flatten all the rest, so they may be cut off. */
  private top(): number {
    const timed = this.rows.filter((row) => this.capture.frames.number('timed', row));
    const heights = (timed.length ? timed : this.rows)
      .map((row) => this.capture.frameNs(row))
      .sort((a, b) => a - b);

    return (
      1.08 *
      Math.max(
        1,
        Math.min(heights[heights.length - 1], SPIKE * heights[Math.floor(0.95 * heights.length)]),
      )
    );
  }

  /** Writes the lengths of the longest that are cut off, where there is room. */
  private markSpikes(plot: uPlot): void {
    const { capture, rows } = this;
    const [pen, topNs, room] = [plot.ctx, this.top(), 70 * devicePixelRatio];
    const taken: number[] = [];
    const cut = rows
      .filter((row) => capture.frameNs(row) > topNs)
      .sort((a, b) => capture.frameNs(b) - capture.frameNs(a));

    pen.save();
    pen.fillStyle = colour('text');
    pen.textBaseline = 'bottom';
    for (const row of cut) {
      const x = plot.valToPos(rows.indexOf(row), 'x', true);

      if (taken.some((other) => Math.abs(other - x) < room)) continue;
      taken.push(x);
      pen.textAlign = x + room > pen.canvas.width ? 'right' : 'center';
      pen.fillText(`↑${duration(capture.frameNs(row))}`, x, plot.bbox.top);
    }
    pen.restore();
  }

  private options(): Omit<uPlot.Options, 'width'> {
    const bars = uPlot.paths.bars?.({ size: [1, 60], gap: this.capture.frames.rows < 150 ? 1 : 0 });
    const numberOf = (bar: number): string =>
      bar in this.rows ? String(this.capture.frames.number('frame', this.rows[bar])) : '';

    return {
      height: HEIGHT,
      scales: {
        x: { time: false, range: () => [-0.5, this.rows.length - 0.5] },
        y: { range: () => [0, this.top()] },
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
        { show: isOneSided(this.capture), stroke: () => colour('text'), points: { show: false } },
      ],
      cursor: {
        y: false,
        points: { show: false },
        drag: { setScale: false, dist: MIN_DRAG_PIXELS },
        bind: { dblclick: () => null },
      },
      hooks: {
        draw: [(plot) => this.markSpikes(plot), (plot) => this.markChoice(plot)],
        setCursor: [(plot) => this.showCaption(plot.cursor.idx)],
        setSelect: [(plot) => this.zoomToSelection(plot)],
      },
    };
  }

  private markChoice(plot: uPlot): void {
    const bar = Math.floor((this.capture.frame - this.first) / this.framesInBar);
    const { ctx: pen, bbox } = plot;
    const [x, size] = [plot.valToPos(bar, 'x', true), 6 * devicePixelRatio];

    if (!(bar in this.rows)) return;
    pen.fillStyle = colour('text');
    pen.fillRect(x - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
    pen.beginPath();
    pen.moveTo(x - size, bbox.top - size);
    pen.lineTo(x + size, bbox.top - size);
    pen.lineTo(x, bbox.top + size / 2);
    pen.fill();
  }

  private showCaption(bar?: number | null): void {
    const row = this.rows[bar ?? -1] ?? -1;
    const bundled = this.framesInBar > 1 && `Each bar is the longest of ${this.framesInBar} frames`;

    fill(
      this.caption,
      joined([row >= 0 && describeFrame(this.capture, this.parts, row), bundled], '. '),
    );
  }

  private zoomToSelection(plot: uPlot): void {
    const { left, width } = plot.select;
    const frameAt = (pixel: number, more: number): number =>
      this.first + (Math.round(plot.posToVal(pixel, 'x')) + more) * this.framesInBar;

    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width >= MIN_DRAG_PIXELS) this.zoom(frameAt(left, 0), frameAt(left + width, 1));
  }

  private keepChoiceInView(): void {
    const [row, width] = [this.capture.frame, this.end - this.first];

    if (row >= 0 && row < this.first) this.zoom(row, row + width);
    else if (row >= this.end) this.zoom(row + 1 - width, row + 1);
    else this.plot.redraw(false);
    this.showCaption();
  }

  private zoomAroundChoice(factor: number): void {
    const half = Math.max(2, Math.round((factor * (this.end - this.first)) / 2));

    this.zoom(this.capture.frame - half, this.capture.frame + half);
  }

  private listen(): void {
    const { capture, plot } = this;

    // uPlot keeps the click that ends a drag to itself.
    plot.over.addEventListener('click', (event) => {
      const bar = plot.posToIdx(event.clientX - plot.over.getBoundingClientRect().left);
      capture.openFrame(this.rows[bar]);
    });
    onKeys(this.holder, {
      ArrowLeft: () => capture.openFrame(capture.frame - 1),
      ArrowRight: () => capture.openFrame(capture.frame + 1),
      PageUp: () => capture.openFrame(capture.frame - 10 * this.framesInBar),
      PageDown: () => capture.openFrame(capture.frame + 10 * this.framesInBar),
      Home: () => capture.openFrame(0),
      End: () => capture.openFrame(Infinity),
      '+': () => this.zoomAroundChoice(0.5),
      '-': () => this.zoomAroundChoice(2),
    });
    capture.onChoice(() => this.keepChoiceInView());
  }
}

export function addFrameChart(main: HTMLElement, capture: Capture): void {
  const holder = el('div', {
    class: 'chart',
    tabindex: '0',
    role: 'application',
    'aria-label': 'Frames',
  });
  const caption = el('p', { class: 'caption' });
  const worst = capture.frameRow(capture.data.summary.worst_frame.frame ?? -1);
  const legend = partsOf(capture).map((part) =>
    el('li', { title: part.meaning }, swatch(part), part.name),
  );
  const tools = el('div', { class: 'tools' });

  if (isOneSided(capture) && capture.data.summary.gpu_ns !== null)
    legend.push(el('li', {}, el('span', { class: 'swatch line' }), 'GPU'));
  main.append(
    section(
      'frames',
      'Frames',
      el('div', { class: 'bar' }, el('ul', { class: 'legend' }, ...legend), tools),
      holder,
      caption,
      hint('Click a frame to open it, or drag to zoom. Keys: arrows, Home, End, + and -.'),
    ),
  );

  const frames = new FrameChart(capture, holder, caption);
  fill(
    tools,
    worst >= 0 && button('Worst frame', () => capture.openFrame(worst)),
    button('All frames', () => frames.zoom(0, Infinity)),
  );
}
