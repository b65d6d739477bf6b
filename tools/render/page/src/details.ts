// SPDX-License-Identifier: MIT

// What is under the timeline: the open frame's most expensive calls, and all about the chosen one.

import { partsOf } from './budget';
import type { Capture } from './capture';
import type { Item } from './data';
import { type Child, button, el, fields, fill, hint } from './dom';
import { bytes, count, counted, duration, joined, programName } from './format';
import { describeFrame } from './frame_chart';
import { type Column, nsColumn, table, textColumn } from './table';

const MOST_EXPENSIVE = 10;
const COSTS = [
  ['Guest', 'guest_ns'],
  ['Wait', 'wait_ns'],
  ['Host', 'host_ns'],
  ['GPU', 'gpu_ns'],
];

function showItem(capture: Capture, item: Item): HTMLElement {
  const data = capture.data.contents.data[item.data];
  const title = joined([item.kind, item.name, item.detail]);

  if (item.kind === 'uniforms' || item.kind === 'shader')
    return el('details', {}, el('summary', {}, title), el('pre', {}, data));
  return el('figure', {}, el('img', { src: data, alt: title }), el('figcaption', {}, title));
}

function showItems(capture: Capture, wanted: (item: Item) => boolean): Child {
  const items = capture.data.contents.items.filter(wanted);

  return (
    items.length > 0 &&
    el('div', { class: 'items' }, ...items.map((item) => showItem(capture, item)))
  );
}

function largestCost(capture: Capture): (row: number) => number {
  const costs = COSTS.map(([, key]) => capture.calls.column(key));

  return (row) => Math.max(costs[0][row], costs[1][row], costs[2][row], costs[3][row]);
}

function mostExpensiveCalls(capture: Capture): number[] {
  const [first, end] = capture.callsOfFrame();
  const costOf = largestCost(capture);
  const ours = capture.calls.column('ours');
  const mostExpensive: number[] = [];

  for (let row = first; row < end; row++) {
    if (ours[row]) continue;
    if (
      mostExpensive.length < MOST_EXPENSIVE ||
      costOf(row) > costOf(mostExpensive[MOST_EXPENSIVE - 1])
    ) {
      mostExpensive.push(row);
      mostExpensive.sort((a, b) => costOf(b) - costOf(a)).splice(MOST_EXPENSIVE);
    }
  }
  return mostExpensive;
}

function frameCalls(capture: Capture): Child[] {
  const { calls } = capture;
  const [first, end] = capture.callsOfFrame();
  const nameOf = (row: number): string => calls.text('name', row) ?? '';
  const columns: Column<number>[] = [
    {
      ...textColumn('Call', nameOf),
      cell: (row) => button(nameOf(row), () => capture.chooseCall(row)),
    },
    {
      title: 'Program',
      value: (row) => calls.number('program', row),
      cell: (row) => String(calls.number('program', row) ?? '-'),
    },
    ...COSTS.map(([title, key]) => nsColumn<number>(title, (row) => calls.number(key, row))),
    nsColumn('Largest', largestCost(capture)),
  ];

  if (first === end) return [hint('No calls of this frame were kept.')];
  return [
    el(
      'h3',
      {},
      end - first > MOST_EXPENSIVE
        ? `The most expensive of its ${counted(end - first, 'call')}`
        : 'Its calls, most expensive first',
    ),
    table(columns, mostExpensiveCalls(capture)),
  ];
}

function passNs(capture: Capture): string | false {
  const durations = capture.tracks.gpu.column('duration');
  const parts = capture.halves.filter(({ track }) => track === 'gpu');

  if (capture.data.untimed_passes.includes(capture.calls.column('pass')[capture.call]))
    return 'unknown: a sample was rejected or lost';
  return (
    capture.data.summary.gpu_timing === 'pass' &&
    parts.length > 0 &&
    `${duration(parts.reduce((ns, { row }) => ns + durations[row], 0))}, for all of its draws together`
  );
}

function callDetails(capture: Capture): Child[] {
  const { calls, call } = capture;
  const text = (name: string): string | null => calls.text(name, call);
  const shown = (name: string, show: (value: number) => string, least = 0): string | false => {
    const value = calls.number(name, call);
    return value !== null && value >= least && show(value);
  };

  if (call < 0) return [hint('Choose a call in the timeline, or in the table.')];
  return [
    el('h3', {}, `${text('name')}, call ${calls.number('call', call)}`),
    fields([
      ['GL call', joined([shown('gl_call', String), text('gl_name')], ' ')],
      ['Program', programName(calls.number('program', call), text('label'))],
      ['Source hash', text('hash')],
      ['Target', text('target')],
      ['Group', text('group')],
      ['Object', text('object')],
      ['Draws', shown('draws', count, 2)],
      ['Bytes', shown('bytes', bytes)],
      ['Vertices', shown('vertices', count)],
      ['Primitives', shown('primitives', count)],
      ['Pixels', shown('pixels', count)],
      ['Guest CPU', shown('guest_ns', duration)],
      ['Waited', joined([shown('wait_ns', duration, 1), text('why')], ': ')],
      ['Host CPU', shown('host_ns', duration)],
      ['Host blocked', shown('host_blocked_ns', duration, 1)],
      ['GPU', shown('gpu_ns', duration)],
      ['GPU pass', passNs(capture)],
      ['From', text('backtrace')],
    ]),
    showItems(capture, (item) =>
      item.kind === 'shader'
        ? item.hash === text('hash')
        : item.call === calls.number('call', call),
    ),
  ];
}

function frameTitle(capture: Capture): string {
  const { frames, frame } = capture;
  if (frame < 0) return 'Outside any whole frame';

  const stubs = frames.text('stubs', frame);
  return joined(
    [
      describeFrame(capture, partsOf(capture), frame),
      stubs && `stubbed: ${stubs}`,
      !frames.number('timed', frame) && 'left out of statistics',
    ],
    '; ',
  );
}

/** Returns the frame's title, and the panels. They follow what is chosen. */
export function detailsOf(capture: Capture): [HTMLElement, HTMLElement] {
  const title = el('strong', { id: 'frame-title', role: 'status' });
  const left = el('div', { id: 'frame-calls' });
  const right = el('div', { id: 'call', 'aria-live': 'polite' });
  let shownFrame: number | null = null;

  capture.onChoice(() => {
    const number = capture.frames.number('frame', capture.frame);

    // Only then, so that a button in the table keeps the focus.
    if (shownFrame !== capture.frame) {
      fill(title, frameTitle(capture));
      fill(
        left,
        ...frameCalls(capture),
        showItems(capture, (item) => item.kind === 'swap-image' && item.frame === number),
      );
    }
    shownFrame = capture.frame;
    fill(right, ...callDetails(capture));
  });
  return [title, el('div', { class: 'panels' }, left, right)];
}
