// SPDX-License-Identifier: MIT

// The timeline's controls: panning, zooming and choosing, by pointer and by keyboard.

import type { Capture, Place } from './capture';
import { lowerBound } from './columns';
import { detailsOf } from './details';
import { button, el, fill, hint, onKeys, section } from './dom';
import { duration } from './format';
import { LABEL_WIDTH, Painter, type View } from './painter';
import { onTheme } from './theme';

const MIN_LENGTH_NS = 500;
const MARGIN = 0.03;
const MIN_DRAG_PIXELS = 4;

class Timeline {
  private readonly painter: Painter;
  private due = false;

  constructor(
    private readonly capture: Capture,
    private readonly canvas: HTMLCanvasElement,
    private readonly caption: HTMLElement,
  ) {
    this.painter = new Painter(capture, canvas);
    canvas.style.height = `${this.painter.height}px`;
    this.followPointer();
    this.followKeys();
    capture.onChoice((opened) => (opened ? this.fitFrame() : this.revealCall()));
    addEventListener('resize', () => this.show(this.painter.view));
    onTheme(() => this.show(this.painter.view));
  }

  zoom(factor: number, aroundNs = this.focusNs()): void {
    const { view, whole } = this.painter;
    const lengthNs = Math.min(
      Math.max(view.lengthNs * factor, MIN_LENGTH_NS),
      1.2 * whole.lengthNs,
    );

    this.show({
      startNs: aroundNs - ((aroundNs - view.startNs) * lengthNs) / view.lengthNs,
      lengthNs,
    });
  }

  fitAll(): void {
    this.fit(this.painter.whole);
  }

  /** With the host's work for it, which may come frames later. */
  fitFrame(): void {
    const [first, end] = this.capture.callsOfFrame();
    const places: Place[] = [{ track: 'frames', row: this.capture.frame }];

    if (this.capture.frame < 0) return this.fitAll();
    for (const track of ['host', 'gpu'] as const) {
      const row = this.capture.tracks[track]
        .column('call')
        .findLastIndex((call) => call >= first && call < end);
      if (row >= 0) places.push({ track, row });
    }
    this.fit(this.painter.around(places));
  }

  fitChoice(): void {
    if (this.capture.halves.length) this.fit(this.painter.around(this.capture.halves));
    else this.fitFrame();
  }

  private fit({ startNs, lengthNs }: View): void {
    this.show({ startNs: startNs - MARGIN * lengthNs, lengthNs: (1 + 2 * MARGIN) * lengthNs });
  }

  private show({ startNs, lengthNs }: View): void {
    const { whole } = this.painter;

    startNs = Math.min(
      Math.max(startNs, whole.startNs - lengthNs / 2),
      whole.startNs + whole.lengthNs - lengthNs / 2,
    );
    this.painter.view = { startNs, lengthNs };
    if (this.due) return;
    this.due = true;
    requestAnimationFrame(() => {
      this.due = false;
      this.painter.paint();
    });
  }

  private pan(ns: number): void {
    this.show({ ...this.painter.view, startNs: this.painter.view.startNs + ns });
  }

  private isInView(ns: number): boolean {
    return (
      ns >= this.painter.view.startNs &&
      ns <= this.painter.view.startNs + this.painter.view.lengthNs
    );
  }

  private halvesNs(): number[] {
    return this.capture.halves.map((place) => this.painter.around([place]).startNs);
  }

  /** The chosen call if it is in view, and otherwise the middle. */
  private focusNs(): number {
    const { view } = this.painter;

    return this.halvesNs().find((ns) => this.isInView(ns)) ?? view.startNs + view.lengthNs / 2;
  }

  /** Pans to all of its halves if they fit, and otherwise to the first unless one can be seen. */
  private revealCall(): void {
    const { view } = this.painter;
    const halves = this.painter.around(this.capture.halves);
    const fits = halves.lengthNs <= view.lengthNs;
    const starts = this.halvesNs();
    const seen = starts.filter((ns) => this.isInView(ns)).length;

    if (seen === starts.length || (seen && !fits)) return this.show(view);
    this.show({
      ...view,
      startNs: halves.startNs - (view.lengthNs - (fits ? halves.lengthNs : 0)) / 2,
    });
  }

  private choose(place: Place | null): void {
    if (place?.track === 'frames') this.capture.openFrame(place.row);
    else
      this.capture.chooseCall(
        place ? this.capture.tracks[place.track].column('call')[place.row] : -1,
      );
  }

  private followPointer(): void {
    const { canvas, painter } = this;
    let grip: { x: number; moved: boolean } | null = null;

    canvas.addEventListener('pointerdown', (event) => {
      grip = event.button === 0 ? { x: event.offsetX, moved: false } : null;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', (event) => {
      if (grip && (grip.moved || Math.abs(event.offsetX - grip.x) >= MIN_DRAG_PIXELS)) {
        this.pan((grip.x - event.offsetX) * painter.nsPerPixel);
        grip = { x: event.offsetX, moved: true };
        return;
      }
      const place = painter.spanAt(event.offsetX, event.offsetY);
      fill(
        this.caption,
        place && `${painter.nameOf(place)}, ${duration(painter.around([place]).lengthNs)}`,
      );
    });
    canvas.addEventListener('pointerup', (event) => {
      if (grip && !grip.moved) this.choose(painter.spanAt(event.offsetX, event.offsetY));
      grip = null;
    });
    canvas.addEventListener('pointercancel', () => (grip = null));

    // The wheel alone scrolls the page, until the timeline has been clicked.
    canvas.addEventListener(
      'wheel',
      (event) => {
        const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);

        if (!sideways && !event.ctrlKey && document.activeElement !== canvas) return;
        event.preventDefault();
        if (sideways) this.pan(event.deltaX * painter.nsPerPixel);
        else
          this.zoom(
            Math.exp(event.deltaY / 400),
            painter.timeAt(Math.max(event.offsetX, LABEL_WIDTH)),
          );
      },
      { passive: false },
    );
  }

  /** To the next call, or the next draw. The first step is into the open frame. */
  private step(direction: number, drawsOnly: boolean): void {
    const { calls, call, frames, frame } = this.capture;
    const draws = calls.column('draws');
    let row =
      call >= 0
        ? call + direction
        : lowerBound(calls.column('frame'), frames.column('frame')[frame] ?? 0);

    while (drawsOnly && row in draws && !draws[row]) row += direction;
    if (row in draws) this.capture.chooseCall(row);
  }

  private followKeys(): void {
    const panBy = (share: number) => () => this.pan(share * this.painter.view.lengthNs);
    const [closer, further] = [(): void => this.zoom(1 / 1.5), (): void => this.zoom(1.5)];

    onKeys(this.canvas, {
      ArrowLeft: (event) => this.step(-1, !event.shiftKey && this.capture.data.summary.draws > 0),
      ArrowRight: (event) => this.step(1, !event.shiftKey && this.capture.data.summary.draws > 0),
      Escape: () => this.capture.chooseCall(-1),
      f: () => this.fitChoice(),
      a: panBy(-0.1),
      d: panBy(0.1),
      w: closer,
      s: further,
      '+': closer,
      '-': further,
    });
  }
}

export function addTimeline(main: HTMLElement, capture: Capture): void {
  const canvas = el('canvas', {
    class: 'timeline',
    tabindex: '0',
    role: 'application',
    'aria-label': 'Timeline',
  });
  const caption = el('p', { class: 'caption' });
  const timeline = new Timeline(capture, canvas, caption);
  const [title, panels] = detailsOf(capture);
  const tools = el(
    'div',
    { class: 'tools' },
    button('‹', () => capture.openFrame(capture.frame - 1), 'Previous frame'),
    button('›', () => capture.openFrame(capture.frame + 1), 'Next frame'),
    button('−', () => timeline.zoom(2), 'Zoom out'),
    button('+', () => timeline.zoom(0.5), 'Zoom in'),
    button('Fit', () => timeline.fitChoice(), 'Fit the chosen call, or the frame'),
    button('Whole run', () => timeline.fitAll()),
  );

  main.append(
    section(
      'timeline',
      'Timeline',
      el('div', { class: 'bar' }, title, tools),
      canvas,
      caption,
      hint(
        'Click a call to light up its halves. Drag to pan, and Ctrl+wheel to zoom. Keys: arrows for ' +
          'draws, with Shift for all calls; W and S zoom, A and D pan, F fits.',
      ),
      panels,
    ),
  );
}
