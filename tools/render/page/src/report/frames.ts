// SPDX-License-Identifier: MIT

// The section of frames: the chart, the ways to select from it, and the budget of what is selected.

import { button, el, fill, hint, onKeys, section } from '../base/dom';
import { legend } from '../base/limits';
import { budgetOf } from './budget';
import type { Choices } from './choices';
import { partsOf } from './figures';
import { FrameChart } from './frame_chart';
import { rangeKey } from './selection';

function zoom(choices: Choices, first: number, end: number): void {
  const { context } = choices;
  const [from, to] = [Math.max(first, 0), Math.min(end, context.frames.rows)];
  const isAll = to - from === context.frames.rows;

  choices.go({ zoom: isAll ? '' : rangeKey(context, from, to), at: 'frames' }, 'adjustment');
}

function zoomToSelection(choices: Choices): void {
  const { has } = choices.state.selection;
  const [first, end] = [has.indexOf(1), has.lastIndexOf(1) + 1];
  const margin = Math.max(Math.ceil((end - first) / 10), 5);

  zoom(choices, first - margin, end + margin);
}

function zoomBy(choices: Choices, factor: number): void {
  const {
    frame,
    zoom: [first, end],
  } = choices.state;
  const middle = frame >= first && frame < end ? frame : (first + end) >> 1;
  const half = Math.max(2, Math.ceil((factor * (end - first)) / 2));
  const from = Math.max(Math.min(middle - half, choices.context.frames.rows - 2 * half), 0);

  zoom(choices, from, from + 2 * half);
}

function followKeys(holder: HTMLElement, choices: Choices, chart: FrameChart): void {
  const { context } = choices;
  let anchor = -1;

  /** With Shift, it selects from where the first such key found it. */
  const moveTo = (target: () => number) => (event: KeyboardEvent) => {
    const row = Math.min(Math.max(target(), 0), context.frames.rows - 1);
    const [first, end] = choices.state.zoom;
    const move = event.shiftKey && anchor < 0 ? 'step' : 'adjustment';

    anchor = !event.shiftKey ? -1 : anchor < 0 ? Math.max(choices.state.frame, 0) : anchor;
    if (anchor >= 0)
      choices.select(rangeKey(context, Math.min(anchor, row), Math.max(anchor, row) + 1), move);
    choices.openFrame(row, 'frames', 'adjustment');
    if (row < first) zoom(choices, row, row + end - first);
    if (row >= end) zoom(choices, row + 1 - (end - first), row + 1);
  };
  const moveBy = (rows: () => number): ReturnType<typeof moveTo> =>
    moveTo(() => choices.state.frame + rows());
  const nextHitch = (): void => {
    const rows = [...context.hitches.keys()];
    const row = rows.find((each) => each > choices.state.frame) ?? rows[0];

    if (rows.length) choices.select(`hitch-${context.frameNumber(row)}`);
  };

  holder.addEventListener('pointerdown', () => (anchor = -1));
  onKeys(holder, {
    ArrowLeft: moveBy(() => -1),
    ArrowRight: moveBy(() => 1),
    PageUp: moveBy(() => -10 * chart.framesInBar),
    PageDown: moveBy(() => 10 * chart.framesInBar),
    Home: moveTo(() => 0),
    End: moveTo(() => Infinity),
    Enter: () => choices.go({ at: 'timeline' }, 'jump'),
    Escape: () => {
      anchor = -1;
      choices.select('');
    },
    h: nextHitch,
    z: () => zoomToSelection(choices),
    '+': () => zoomBy(choices, 0.5),
    '=': () => zoomBy(choices, 0.5),
    '-': () => zoomBy(choices, 2),
  });
}

/** For exact numbers, and for screens on which a drag scrolls. */
function rangeForm(choices: Choices): HTMLElement {
  const { context } = choices;
  const [min, max] = [0, context.frames.rows - 1].map((row) => String(context.frameNumber(row)));
  const inputs = ['First frame', 'Last frame'].map((label) =>
    el('input', { type: 'number', min, max, required: '', 'aria-label': label }),
  );
  const form = el('form', {}, inputs[0], ' to ', inputs[1], ' ', el('button', {}, 'Select'));

  form.addEventListener('submit', (event) => {
    const numbers = inputs.map((input) => input.valueAsNumber);

    event.preventDefault();
    choices.select(`${Math.min(...numbers)}-${Math.max(...numbers)}`);
  });
  choices.watch(['selection'], ({ selection: { has } }) => {
    [has.indexOf(1), has.lastIndexOf(1)].forEach(
      (row, i) => (inputs[i].value = String(context.frameNumber(row))),
    );
  });
  return form;
}

function openWorst(choices: Choices): void {
  const { context, state } = choices;
  const worst = state.selection.rows.reduce((a, b) =>
    context.frameNs(b) >= context.frameNs(a) ? b : a,
  );

  choices.openFrame(worst, 'frames');
}

export function addFrames(parent: HTMLElement, choices: Choices): void {
  const { context } = choices;
  if (!context.frames.rows) return;

  const holder = el('div', {
    class: 'chart',
    tabindex: '0',
    role: 'application',
    'aria-label': 'Frames',
  });
  const caption = el('p', { class: 'caption', role: 'status' });
  const keys = legend(partsOf(context));
  const tools = el('div', { class: 'tools' });

  if (!context.hasLimits && context.data.summary.gpu_ns !== null)
    keys.append(el('li', {}, el('span', { class: 'swatch line' }), 'GPU'));
  if (context.hitches.size) keys.append(el('li', {}, '▼ hitch'));
  parent.append(
    section(
      'frames',
      'Frames',
      el('div', { class: 'bar' }, keys, tools),
      holder,
      caption,
      hint(
        'Drag over frames, or click a phase or a hitch, and the whole page describes those. Click a frame to open it. ' +
          'Keys: arrows, Home and End, with Shift to select; H next hitch; Escape all; Z, + and - zoom; Enter timeline.',
      ),
      budgetOf(choices),
    ),
  );

  followKeys(holder, choices, new FrameChart(choices, holder, caption));
  fill(
    tools,
    rangeForm(choices),
    button('Worst frame', () => openWorst(choices)),
    button('Zoom to selection', () => zoomToSelection(choices)),
    button('Zoom out', () => zoom(choices, 0, Infinity)),
  );
}
