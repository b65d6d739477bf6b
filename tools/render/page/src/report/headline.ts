// SPDX-License-Identifier: MIT

// What limits the chosen frames, where the command has given no verdict on just those.

import { vocabulary } from '../base/data';
import { counted, duration, joined, percent } from '../base/format';
import type { Context } from './context';
import type { Hitch } from './data';
import { frameStats, meanOf, sharesOf, sum } from './figures';
import type { Selection } from './selection';

function describeHitch(context: Context, hitch: Hitch): string {
  const what =
    context.isHostOnly && hitch.limit === 'app'
      ? 'in the guest'
      : vocabulary.limits.find(({ name }) => name === hitch.limit)?.what;

  return joined(
    [
      `Frame ${hitch.frame} takes ${duration(hitch.frame_ns)}, where its neighbours take ${duration(hitch.usual_ns)}.`,
      what ? `The largest part of the excess is ${what}.` : null,
      hitch.cause && `What grew most is ${hitch.cause}.`,
    ],
    ' ',
  );
}

/** Whether most of the time is in frames that are on time, in phases whose cap holds. */
function isCapped(context: Context, rows: number[]): boolean {
  const isHeld = (row: number): boolean =>
    !context.hitches.has(row) && context.phaseOf(row)?.limit === 'capped';
  const lengthOf = (row: number): number => context.frameNs(row);

  return sum(rows.filter(isHeld), lengthOf) > sum(rows, lengthOf) / 2;
}

function describeLimit(context: Context, selection: Selection): string {
  const { rows } = selection;
  const shares = sharesOf(context, selection);
  const largest = shares.find(({ look }) => look.name !== 'capped');
  const words = vocabulary.limits.find(({ name }) => name === largest?.look.name);
  const time = (key: string, where: string): string | false => {
    const ns = meanOf(context, rows, { key });
    return ns !== null && `${duration(ns)} ${where}`;
  };

  if (!context.hasLimits) {
    const times = [time('guest_ns', 'of CPU in calls'), time('gpu_ns', 'of the GPU')];
    return `A frame of ${duration(frameStats(context, rows).mean)} takes ${joined(times, ' and ') || 'no time that was measured'}.`;
  }
  if (context.data.verdict.runs_ahead)
    return 'The program never waits for its frames, so what limits them is not known.';
  if (isCapped(context, rows)) {
    const spare = shares.find(({ look }) => look.name === 'capped')?.share ?? 0;
    return `Vsync or a limiter sets the pace: ${percent(spare, 1)} of the frame is time to spare.`;
  }
  if (context.isHostOnly && largest?.look.name === 'app')
    return `The guest limits the frame: for ${percent(largest.share, 1)} of it, the host and the GPU have no work.`;
  if (context.data.mixes_gpu_and_host && largest?.look.name === 'gpu')
    return `The host or its GPU limits the frame: ${percent(largest.share, 1)} of it is spent issuing passes and rendering them, which a guest cannot tell apart here.`;
  return words?.subject
    ? `${words.subject} limits the frame: ${percent(largest?.share ?? 0, 1)} of it is ${words.what}.`
    : `The limit is not known: ${percent(largest?.share ?? 0, 1)} of the frame is a wait for work that was not timed.`;
}

/** A headline, and a sentence to follow it. */
export function describeSelection(context: Context, selection: Selection): [string, string | null] {
  const { rows, hitch } = selection;
  const hitches = rows.flatMap((row) => context.hitches.get(row) ?? []);
  const [worst] = [...hitches].sort((a, b) => b.excess_ns - a.excess_ns);
  const lostNs = hitches.reduce((ns, { excess_ns }) => ns + excess_ns, 0);
  const wholeNs = sum(rows, (row) => context.frameNs(row));

  if (hitch)
    return [
      describeHitch(context, hitch),
      hitch.function && `The CPU spent much of it in ${hitch.function}.`,
    ];
  if (!selection.isTimed)
    return [
      describeLimit(context, selection),
      `A report's statistics leave out ${selection.title}.`,
    ];
  return [
    describeLimit(context, selection),
    worst
      ? `${percent(lostNs, wholeNs)} of the time goes on ${counted(hitches.length, 'hitch', 'hitches')}. ${describeHitch(context, worst)}`
      : null,
  ];
}
