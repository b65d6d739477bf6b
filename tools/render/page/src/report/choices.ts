// SPDX-License-Identifier: MIT

// What the reader has chosen in one context. Each part of the page watches what it depends on, and
// changes it only through the address.

import { type Child, el } from '../base/dom';
import { type Address, hashOf } from './address';
import type { Context, Place } from './context';
import type { TrackName } from './data';
import { type Matches, match } from './matches';
import { type Selection, parseRange, select, selectAll } from './selection';

/** A stretch of the timeline. */
export interface View {
  startNs: number;
  lengthNs: number;
}

export interface State {
  selection: Selection;
  matches: Matches | null;
  /** Rows, or -1. */
  frame: number;
  call: number;
  /** The one that was clicked. */
  span: Place | null;
  /** The rows that the frame chart shows: the first, and one past the last. */
  zoom: [number, number];
  /** Null for the open frame. */
  view: View | null;
  search: string;
  againstRest: boolean;
}

/**
 * A `step` makes an entry in the history, and a `jump` also scrolls to the address's section. An
 * `adjustment` makes none, unless it is the first move.
 */
export type Move = 'step' | 'jump' | 'adjustment';

const NO_CALL: Address = { call: '', span: '' };
export const NO_FRAME: Address = { ...NO_CALL, frame: '', view: '' };

export class Choices {
  state: State;

  private address: Address = {};
  private readonly watchers: { keys: (keyof State)[]; listener: (state: State) => void }[] = [];
  private readonly resolved = new Map<string, { inputs: unknown[]; value: unknown }>();
  private shown = false;

  constructor(
    readonly context: Context,
    private readonly navigate: (address: Address, move: Move) => void,
  ) {
    this.state = this.resolve({}, []);
  }

  watch(keys: (keyof State)[], listener: (state: State) => void): void {
    this.watchers.push({ keys, listener });
  }

  /** What is wrong with the address is added to the problems, and left out of what this returns. */
  follow(address: Address, problems: string[]): Address {
    const before = this.state;

    this.address = { ...address };
    this.state = this.resolve(this.address, problems);
    for (const { keys, listener } of this.watchers) {
      if (!this.shown || keys.some((key) => before[key] !== this.state[key])) listener(this.state);
    }
    this.shown = true;
    return this.address;
  }

  go(changes: Address, move: Move = 'step'): void {
    this.navigate({ ...this.address, ...changes }, move);
  }

  /** A link to another context takes nothing along. */
  link(changes: Address, move: Move, ...children: Child[]): HTMLAnchorElement {
    const target = (): Address =>
      'context' in changes ? changes : { ...this.address, ...changes };
    const made = el('a', { href: hashOf(target()) }, ...children);

    for (const event of ['pointerenter', 'focus'])
      made.addEventListener(event, () => (made.href = hashOf(target())));
    made.addEventListener('click', (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.navigate(target(), move);
    });
    return made;
  }

  /** The chart zooms out if it would not show them. */
  select(key: string, move: Move = 'step'): void {
    const isHidden =
      select(this.context, key)
        ?.has.subarray(...this.state.zoom)
        .includes(1) === false;

    this.go({ ...NO_FRAME, frames: key, at: 'frames', ...(isHidden && { zoom: '' }) }, move);
  }

  openFrame(row: number, at: string, move: Move = 'step'): void {
    const number = this.context.frameNumber(
      Math.min(Math.max(row, 0), this.context.frames.rows - 1),
    );

    this.go({ ...NO_FRAME, frame: String(number ?? ''), at }, move);
  }

  /** The changes that choose a call, or with -1 none. */
  toCall(row: number, span: Place | null = null): Address {
    const { context, state } = this;
    const frame = row < 0 ? state.frame : context.frameOfCall(row);

    return {
      frame: String(context.frameNumber(frame) ?? ''),
      call: String(context.calls.column('call')[row] ?? ''),
      span: span ? `${span.track}-${span.row}` : '',
      ...(frame !== state.frame && !span && { view: '' }),
      at: 'timeline',
    };
  }

  /** Gives the same object for the same inputs, so that a watcher can tell that nothing changed. */
  private once<Value>(name: string, inputs: unknown[], make: () => Value): Value {
    const known = this.resolved.get(name);

    if (!known || inputs.some((input, i) => input !== known.inputs[i]))
      this.resolved.set(name, { inputs, value: make() });
    return this.resolved.get(name)?.value as Value;
  }

  private resolve(address: Address, problems: string[]): State {
    const { context } = this;
    const read = <Value>(
      key: keyof Address,
      parse: (text: string) => Value | null,
      also?: unknown,
    ): Value | null => {
      const text = address[key];
      const value = text ? this.once(key, [text, also], () => parse(text)) : null;

      if (text && value === null) {
        problems.push(`This page has nothing for "${key}=${text}".`);
        delete address[key];
      }
      return value;
    };

    const selection =
      read('frames', (key) => select(context, key)) ??
      this.once('all', [], () => selectAll(context));
    const matches = read('calls', (key) => match(context, selection, key), selection);
    const frame = read('frame', (text) => rowOf(text, (number) => context.frameRow(number)));
    const call = read('call', (text) =>
      rowOf(text, (number) => context.calls.column('call').indexOf(number)),
    );
    const [usualFrame, usualCall] = this.once('usual', [selection, matches], () =>
      typical(context, selection, matches),
    );

    return {
      selection,
      matches,
      frame: call === null ? (frame ?? usualFrame) : context.frameOfCall(call),
      call: call ?? (frame === null ? usualCall : -1),
      span: read('span', (text) => parseSpan(context, text)),
      zoom:
        read('zoom', (text) => parseRange(context, text)) ??
        this.once('unzoomed', [], () => [0, context.frames.rows]),
      view: read('view', parseView),
      search: address.search ?? '',
      againstRest: read('flame', (text) => text === 'rest' || null) ?? false,
    };
  }
}

function rowOf(text: string, find: (number: number) => number): number | null {
  const row = /^\d+$/.test(text) ? find(Number(text)) : -1;

  return row < 0 ? null : row;
}

function parseSpan({ tracks }: Context, text: string): Place | null {
  const [, name, row] = /^(\w+)-(\d+)$/.exec(text) ?? [];
  const track = name as TrackName;

  return Object.hasOwn(tracks, track) && Number(row) < tracks[track].rows
    ? { track, row: Number(row) }
    : null;
}

function parseView(text: string): View | null {
  const [, start, length] = /^(-?\d{1,18})_([1-9]\d{0,17})$/.exec(text) ?? [];

  return start ? { startNs: Number(start), lengthNs: Number(length) } : null;
}

export function viewKey({ startNs, lengthNs }: View): string {
  return `${Math.round(startNs)}_${Math.max(Math.round(lengthNs), 1)}`;
}

/**
 * The frame and the call to open when the address names none. The frame has the median time of those
 * that have any of the wanted calls, and the call is the most expensive match in it.
 */
function typical(
  context: Context,
  selection: Selection,
  matches: Matches | null,
): [number, number] {
  const hasCalls = (row: number): boolean => {
    const [first, end] = context.callsOfFrame(row);
    return matches?.rows.length ? matches.has.subarray(first, end).includes(1) : first < end;
  };
  const wanted = selection.rows.filter(hasCalls);
  const rows = (wanted.length ? wanted : [...selection.rows]).sort(
    (a, b) => context.frameNs(a) - context.frameNs(b),
  );
  const frame = rows[(rows.length - 1) >> 1] ?? -1;
  const [first, end] = context.callsOfFrame(frame);
  const inFrame = matches?.rows.filter((row) => row >= first && row < end) ?? [];
  const [call = -1] = context.mostExpensive(inFrame.length ? inFrame : (matches?.rows ?? []), 1);

  return [call < 0 ? frame : context.frameOfCall(call), call];
}
