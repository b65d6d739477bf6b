// SPDX-License-Identifier: MIT

// The timeline's controls: panning, zooming and choosing, by pointer and by keyboard.

import { button, el, fill, hint, onKeys, onWidth, section } from '../base/dom';
import { duration, joined } from '../base/format';
import { onTheme } from '../base/theme';
import { callListOf } from './call_list';
import { type Choices, type State, type View, viewKey } from './choices';
import type { Context, Place } from './context';
import { detailsOf } from './details';
import { describeFrame } from './frame_chart';
import { LABEL_WIDTH, Painter } from './painter';

const MIN_LENGTH_NS = 500;
const MARGIN = 0.03;
const MIN_DRAG_PIXELS = 4;

function withMargins({ startNs, lengthNs }: View): View {
  const wholeNs = Math.max((1 + 2 * MARGIN) * lengthNs, MIN_LENGTH_NS);

  return { startNs: startNs - (wholeNs - lengthNs) / 2, lengthNs: wholeNs };
}

class Timeline {
  private readonly context: Context;
  private readonly painter: Painter;
  /** The open frame, with the host's work for it, which may come frames later. */
  private usualView: View;
  private due = false;

  constructor(
    private readonly choices: Choices,
    private readonly canvas: HTMLCanvasElement,
    private readonly caption: HTMLElement,
  ) {
    this.context = choices.context;
    this.painter = new Painter(this.context, canvas);
    this.usualView = this.painter.whole;
    canvas.style.height = `${this.painter.height}px`;
    this.followPointer();
    this.followKeys();
    choices.watch(['matches'], ({ matches }) => this.painter.highlight(matches?.has ?? null));
    choices.watch(['frame'], ({ frame }) => this.openFrame(frame));
    choices.watch(['call', 'span'], (state) => (this.painter.outlined = this.placesOf(state)));
    choices.watch(['matches', 'frame', 'call', 'span', 'view'], ({ view }) => {
      this.painter.view = view ?? this.usualView;
      this.repaint();
    });
    onWidth(canvas, () => this.repaint());
    onTheme(() => this.repaint());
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
    this.show(withMargins(this.painter.whole));
  }

  /** The span that was clicked, or else the chosen call's first, or else the frame. */
  fit(): void {
    const { span, frame } = this.choices.state;
    const place =
      span ??
      this.painter.outlined.at(0) ??
      (frame >= 0 && { track: 'frames' as const, row: frame });

    this.show(withMargins(place ? this.painter.around([place]) : this.usualView));
  }

  fitBothSides(): void {
    const { outlined } = this.painter;

    this.show(outlined.length ? withMargins(this.painter.around(outlined)) : this.usualView);
  }

  private placesOf({ call, span }: State): Place[] {
    if (call >= 0) return this.context.halvesOf(call);
    return span?.track === 'hostSubmits' ? this.context.halvesOfBuffer(span) : span ? [span] : [];
  }

  private openFrame(frame: number): void {
    const [first, end] = this.context.callsOfFrame(frame);
    const isOwn = (call: number): boolean => call >= first && call < end;
    const places: Place[] = frame < 0 ? [] : [{ track: 'frames', row: frame }];

    for (const track of ['calls', 'host', 'gpu'] as const) {
      const calls = this.context.tracks[track].column('call');

      if (frame < 0) places.push({ track, row: calls.findIndex(isOwn) });
      if (frame < 0 || track !== 'calls') places.push({ track, row: calls.findLastIndex(isOwn) });
    }
    this.painter.frame = frame;
    this.usualView = withMargins(this.painter.around(places.filter(({ row }) => row >= 0)));
  }

  private show({ startNs, lengthNs }: View): void {
    const { whole } = this.painter;

    startNs = Math.min(
      Math.max(startNs, whole.startNs - lengthNs / 2),
      whole.startNs + whole.lengthNs - lengthNs / 2,
    );
    this.choices.go({ view: viewKey({ startNs, lengthNs }), at: 'timeline' }, 'adjustment');
  }

  private repaint(): void {
    if (this.due) return;
    this.due = true;
    requestAnimationFrame(() => {
      this.due = false;
      if (this.canvas.isConnected) this.painter.paint();
    });
  }

  private pan(ns: number): void {
    this.show({ ...this.painter.view, startNs: this.painter.view.startNs + ns });
  }

  private startsInView(): number[] {
    const { view, outlined } = this.painter;

    return outlined
      .map((place) => this.painter.around([place]).startNs)
      .filter((ns) => ns >= view.startNs && ns <= view.startNs + view.lengthNs);
  }

  /** The chosen call if it is in view, and otherwise the middle. */
  private focusNs(): number {
    const { view } = this.painter;

    return this.startsInView()[0] ?? view.startNs + view.lengthNs / 2;
  }

  /** Pans to all of the chosen call's halves if they fit, and otherwise to the first unless one can be seen. */
  revealCall(): void {
    const { view, outlined } = this.painter;
    const halves = this.painter.around(outlined);
    const fits = halves.lengthNs <= view.lengthNs;
    const seen = this.startsInView().length;

    if (seen === outlined.length || (seen && !fits)) return;
    this.show({
      ...view,
      startNs: halves.startNs - (view.lengthNs - (fits ? halves.lengthNs : 0)) / 2,
    });
  }

  /** What is clicked stays where it is, even if it is of another frame. */
  private choose(place: Place | null): void {
    const { choices } = this;
    const call = place ? this.context.tracks[place.track].column('call')[place.row] : -1;
    const moves = call >= 0 && this.context.frameOfCall(call) !== choices.state.frame;

    if (place?.track === 'frames') choices.openFrame(place.row, 'timeline');
    else
      choices.go({
        ...choices.toCall(call, place),
        ...(moves && { view: viewKey(this.painter.view) }),
      });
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

  /** To the next of the highlighted calls, or else of the draws. The first step is into the open frame. */
  private step(direction: number, takesAll: boolean): void {
    const { context, choices } = this;
    const { call, frame, matches, view } = choices.state;
    const draws = context.calls.column('draws');
    const wanted = matches?.rows.length ? matches.has : context.data.summary.draws ? draws : null;
    let row = call >= 0 ? call + direction : context.callsOfFrame(frame)[0];

    while (wanted && !takesAll && row in draws && !wanted[row]) row += direction;
    if (!(row in draws)) return;
    choices.go(
      { ...choices.toCall(row), view: view ? viewKey(view) : '' },
      call < 0 ? 'step' : 'adjustment',
    );
    this.revealCall();
  }

  private followKeys(): void {
    const panBy = (share: number) => () => this.pan(share * this.painter.view.lengthNs);
    const [closer, further] = [(): void => this.zoom(1 / 1.5), (): void => this.zoom(1.5)];
    const { choices } = this;

    onKeys(this.canvas, {
      ArrowLeft: (event) => this.step(-1, event.shiftKey),
      ArrowRight: (event) => this.step(1, event.shiftKey),
      PageUp: () => choices.openFrame(choices.state.frame - 1, 'timeline', 'adjustment'),
      PageDown: () => choices.openFrame(choices.state.frame + 1, 'timeline', 'adjustment'),
      Escape: () =>
        choices.go({ ...choices.toCall(-1), ...(choices.state.call < 0 && { calls: '' }) }),
      f: () => this.fit(),
      b: () => this.fitBothSides(),
      a: panBy(-0.1),
      d: panBy(0.1),
      w: closer,
      s: further,
      '+': closer,
      '=': closer,
      '-': further,
    });
  }
}

function frameTitle(context: Context, frame: number): string {
  const { frames } = context;
  if (frame < 0) return 'Outside any whole frame';

  const stubs = frames.text('stubs', frame);
  return joined(
    [
      describeFrame(context, frame),
      context.hitches.has(frame) && 'a hitch',
      stubs && `stubbed: ${stubs}`,
      !frames.number('timed', frame) && 'left out of statistics',
    ],
    '; ',
  );
}

export function addTimeline(parent: HTMLElement, choices: Choices): void {
  const { context } = choices;
  if (!context.frames.rows && !context.calls.rows) return;

  const canvas = el('canvas', {
    class: 'timeline',
    tabindex: '0',
    role: 'application',
    'aria-label': 'Timeline',
  });
  const caption = el('p', { class: 'caption' });
  const title = el('strong', { id: 'frame-title', role: 'status' });
  const timeline = new Timeline(choices, canvas, caption);
  const panels = el('div', { class: 'panels' }, callListOf(choices), detailsOf(choices));
  const neighbour = (direction: number) => () => {
    const { frame } = choices.state;
    choices.openFrame(frame < 0 ? Infinity : frame + direction, 'timeline');
  };
  const tools = el(
    'div',
    { class: 'tools' },
    context.frames.rows > 0 && button('‹', neighbour(-1), 'Previous frame'),
    context.frames.rows > 0 && button('›', neighbour(1), 'Next frame'),
    button('−', () => timeline.zoom(2), 'Zoom out'),
    button('+', () => timeline.zoom(0.5), 'Zoom in'),
    button('Fit', () => timeline.fit(), 'Fit what is chosen, or the frame'),
    button('Both sides', () => timeline.fitBothSides(), 'Fit it on both sides'),
    button('Whole run', () => timeline.fitAll()),
  );

  choices.watch(['frame'], ({ frame }) => fill(title, frameTitle(context, frame)));
  panels.addEventListener('click', (event) => {
    if ((event.target as HTMLElement).matches('td button, dd a')) timeline.revealCall();
  });
  parent.append(
    section(
      'timeline',
      'Timeline',
      el('div', { class: 'bar' }, title, tools),
      canvas,
      caption,
      hint(
        'Click a call to light up its halves. Drag to pan, and Ctrl+wheel to zoom. Keys: arrows for draws or ' +
          'highlighted calls, with Shift for all; Page Up and Down for frames; W and S zoom, A and D pan, F and B fit.',
      ),
      panels,
    ),
  );
}
