// SPDX-License-Identifier: MIT

// The frames that the headline, the budget, the tables and the flame graphs describe.

import { counted } from '../base/format';
import { type Context, between } from './context';
import type { Hitch, LocatedFinding, Phase, Verdict } from './data';

export interface Selection {
  /** As the address has it. Empty for all. */
  key: string;
  /** A noun phrase. */
  title: string;
  /** By row. */
  has: Uint8Array;
  /** The rows that figures are taken over: its timed frames, or if it has none all of them. */
  rows: number[];
  isTimed: boolean;
  /** The command's own, where it gave one for just these frames. */
  verdict: Verdict | null;
  phase?: Phase;
  hitch?: Hitch;
}

function selectionOf(
  context: Context,
  key: string,
  title: string,
  chosen: Iterable<number>,
): Selection {
  const all = [...chosen];
  const timed = all.filter((row) => context.frames.column('timed')[row]);
  const has = new Uint8Array(context.frames.rows);

  for (const row of all) has[row] = 1;
  return {
    key,
    title,
    has,
    rows: timed.length ? timed : all,
    isTimed: timed.length > 0,
    verdict: null,
  };
}

export function selectAll(context: Context): Selection {
  const all = selectionOf(context, '', 'all frames', between(0, context.frames.rows));

  return { ...all, verdict: context.data.verdict };
}

export function takesPath(paths: number, finding: LocatedFinding): boolean {
  return finding.path > 0 && (paths & (1 << finding.path)) !== 0;
}

/** Of the context's, or of any of its phases'. */
export function findingNamed(context: Context, id: string): LocatedFinding | undefined {
  return context.verdicts
    .flatMap(({ findings, minor }) => [...findings, ...minor])
    .find((finding) => finding.id === id);
}

export function framesWith(context: Context, finding: LocatedFinding): number[] {
  const paths = context.frames.column('paths');

  return [...between(0, paths.length)].filter((row) => takesPath(paths[row], finding));
}

/** The rows of the frames that FIRST-LAST names, or null. */
export function parseRange(context: Context, text: string): [number, number] | null {
  const [, first, last] = /^(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  const rows = context.frameRows(Number(first), Number(last ?? first));

  return first && rows[0] < rows[1] ? rows : null;
}

export function rangeKey(context: Context, first: number, end: number): string {
  return `${context.frameNumber(first)}-${context.frameNumber(end - 1)}`;
}

/** Null if the key names no frame. */
export function select(context: Context, key: string): Selection | null {
  const { phases, hitches } = context.data;
  const range = parseRange(context, key);
  const phase = phases.find(({ phase }) => key === `phase-${phase}`);
  const hitch = hitches.find(({ frame }) => key === `hitch-${frame}`);
  const finding = key.startsWith('finding-') && findingNamed(context, key.slice('finding-'.length));

  if (range) {
    const [first, last] = [range[0], range[1] - 1].map((row) => context.frameNumber(row));
    const title = first === last ? `frame ${first}` : `frames ${first} to ${last}`;
    return selectionOf(context, key, title, between(...range));
  }
  if (phase) {
    const rows = between(...context.frameRows(phase.first_frame, phase.last_frame));
    const title = `phase ${phase.phase} (frames ${phase.first_frame} to ${phase.last_frame})`;
    const verdict = phases.length === 1 ? context.data.verdict : phase.verdict;
    return { ...selectionOf(context, key, title, rows), phase, verdict };
  }
  if (hitch) {
    const rows = [context.frameRow(hitch.frame)];
    return { ...selectionOf(context, key, `the hitch at frame ${hitch.frame}`, rows), hitch };
  }
  if (key === 'hitches' && hitches.length) {
    const title = `the ${counted(hitches.length, 'hitch', 'hitches')}`;
    const verdict = context.data.hitches_verdict;
    return { ...selectionOf(context, key, title, context.hitches.keys()), verdict };
  }

  const rows = finding ? framesWith(context, finding) : [];
  if (!finding || !rows.length) return null;
  return selectionOf(context, key, `the ${counted(rows.length, 'frame')} with ${finding.id}`, rows);
}

/** The timed frames that a selection leaves. */
export function restOf(context: Context, { has }: Selection): number[] {
  const timed = context.frames.column('timed');

  return [...between(0, timed.length)].filter((row) => timed[row] && !has[row]);
}

/** Gives a function for whether a frame's number is that of one of these rows. */
export function frameTest(context: Context, rows: number[]): (number: number) => boolean {
  const numbers = new Set(rows.map((row) => context.frameNumber(row)));
  let [last, answer] = [NaN, false];

  return (number) => {
    if (number !== last) [last, answer] = [number, numbers.has(number)];
    return answer;
  };
}

/** The same for a selection. Where no frame is timed, all that was recorded counts. */
export function selectionTest(context: Context, selection: Selection): (number: number) => boolean {
  return selection.key || selection.isTimed ? frameTest(context, selection.rows) : () => true;
}
