// SPDX-License-Identifier: MIT

// All about the chosen call, or the chosen span that is of no one call.

import { vocabulary } from '../base/data';
import { type Child, el, fields, fill, hint } from '../base/dom';
import { bytes, count, counted, duration, joined, programName } from '../base/format';
import { backtrace } from '../base/table';
import { callTable } from './call_list';
import type { Choices } from './choices';
import { lowerBound } from './columns';
import { callContents } from './contents';
import { type Context, type Place, between } from './context';
import { takesPath } from './selection';

function passNs(context: Context, call: number): string | false {
  const { passes } = context.tables;
  const durations = context.tracks.gpu.column('duration');
  const row = passes.column('pass').indexOf(context.calls.column('pass')[call]);

  if (context.data.summary.gpu_timing !== 'pass' || row < 0) return false;
  if (passes.number('untimed', row)) return 'unknown: a sample was rejected or lost';

  const parts = context.halvesOf(call).filter(({ track }) => track === 'gpu');
  return `${duration(parts.reduce((ns, part) => ns + durations[part.row], 0))}, for all of its draws together`;
}

function compiled({ calls }: Context, call: number): string {
  const [guestNs, hostNs] = ['guest_compile_ns', 'host_compile_ns'].map(
    (key) => calls.number(key, call) ?? 0,
  );
  const reason = calls.text('host_reason', call);

  return joined([
    guestNs > 0 && `${duration(guestNs)} in the guest`,
    hostNs > 0 && `${duration(hostNs)} on the host`,
    !!calls.number('estimated_ns', call) && 'judged by how long this first draw took',
    hostNs > 0 && reason && `again, for a change of ${reason}`,
  ]);
}

function findingsOf({ calls, verdicts }: Context, call: number): string {
  const all = verdicts.flatMap(({ findings }) => findings);
  const ids = all
    .filter((finding) => takesPath(calls.column('paths')[call], finding))
    .map(({ id }) => id);

  return joined(
    [...new Set(ids)].map((id) => `${vocabulary.findings[id].title} (${id})`),
    '; ',
  );
}

function callDetails(context: Context, call: number): Child[] {
  const { calls } = context;
  const text = (name: string): string | null => calls.text(name, call);
  const shown = (name: string, show: (value: number) => string, least = 0): string | false => {
    const value = calls.number(name, call);
    return value !== null && value >= least && show(value);
  };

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
      ['Compiled', compiled(context, call)],
      ['Host blocked', shown('host_blocked_ns', duration, 1)],
      ['GPU', shown('gpu_ns', duration)],
      ['GPU pass', passNs(context, call)],
      ['Finding', findingsOf(context, call)],
      ['From', backtrace(text('backtrace'))],
    ]),
    callContents(context, call),
  ];
}

/** The calls of the spans that begin during one, on the track that it sums up. */
function callsWithin(context: Context, { track, row }: Place): number[] {
  const [outer, inner] = [
    context.tracks[track],
    context.tracks[track === 'groups' ? 'calls' : 'host'],
  ];
  const startNs = outer.column('start')[row];
  const [first, end] = [startNs, startNs + outer.column('duration')[row]].map((ns) =>
    lowerBound(inner.column('start'), ns),
  );
  const calls = [...between(first, end)].map((each) => inner.column('call')[each]);

  return [...new Set(calls.filter((call) => call >= 0))];
}

function bufferDetails(choices: Choices, span: Place): Child[] {
  const { tracks, calls } = choices.context;
  const sent = choices.context.halvesOfBuffer(span).find(({ track }) => track === 'submits');
  const sender = sent ? tracks.submits.column('call')[sent.row] : -1;
  const lateNs =
    sent && tracks.hostSubmits.column('start')[span.row] - tracks.submits.column('start')[sent.row];

  return [
    el('h3', {}, `Command buffer ${tracks.hostSubmits.number('submit', span.row) ?? ''}`),
    fields([
      ['Size', bytes(tracks.hostSubmits.number('bytes', span.row))],
      ['On the host', duration(tracks.hostSubmits.number('duration', span.row))],
      ['Sent for', sent ? tracks.submits.text('name', sent.row) : null],
      [
        'Sent by',
        sender >= 0 &&
          choices.link(
            choices.toCall(sender),
            'step',
            `${calls.text('name', sender)}, call ${calls.number('call', sender)}`,
          ),
      ],
      [
        'Taken up',
        lateNs !== undefined && lateNs > 0 && `${duration(lateNs)} after the sending began`,
      ],
    ]),
  ];
}

function spanDetails(choices: Choices, span: Place): Child[] {
  const track = choices.context.tracks[span.track];
  const sumsUp = span.track === 'hostSubmits' || span.track === 'groups';
  const within = sumsUp ? callsWithin(choices.context, span) : [];
  const plain = [
    el('h3', {}, track.text('name', span.row)),
    fields([['Took', duration(track.number('duration', span.row))]]),
  ];

  return [
    ...(span.track === 'hostSubmits' ? bufferDetails(choices, span) : plain),
    within.length
      ? hint(`It has ${counted(within.length, 'call')}.`)
      : hint('It is of no call that was recorded.'),
    within.length > 0 && callTable(choices, within),
  ];
}

export function detailsOf(choices: Choices): HTMLElement {
  const panel = el('div', { id: 'call', 'aria-live': 'polite' });

  choices.watch(['call', 'span'], ({ call, span }) => {
    const nothing = [hint('Choose a call in the timeline, or in the table.')];

    fill(
      panel,
      ...(call >= 0
        ? callDetails(choices.context, call)
        : span
          ? spanDetails(choices, span)
          : nothing),
    );
  });
  return panel;
}
