// SPDX-License-Identifier: MIT

// The top of the report: how the run ended, what limits the chosen frames, and their times.

import { type Child, type Field, el, fields, fill, hint } from '../base/dom';
import { capitalised, count, counted, duration, fps, joined } from '../base/format';
import { headlineOf, prose } from '../base/prose';
import { sourceLine } from '../base/source';
import { type Choices, NO_FRAME } from './choices';
import type { Context } from './context';
import { frameStats, meanOf } from './figures';
import { describeSelection } from './headline';
import { linkerOf } from './navigation';
import { followedBy, linkTo, titleOf } from './overview';
import type { Selection } from './selection';

function lastCall(choices: Choices): Child {
  const { report, listed, calls } = choices.context;
  const ended = report.contexts[report.ended ?? -1];
  const call = String(calls.column('call').at(-1) ?? '');

  if (ended && ended !== listed)
    return linkTo(choices, ended, 'Open the context that was used last.');
  return ended && call
    ? choices.link(
        { ...NO_FRAME, call, at: 'timeline' },
        'jump',
        'Open the last call that finished.',
      )
    : null;
}

function ending(choices: Choices): Child {
  const { report, data } = choices.context;

  return (
    data.summary.ending_text &&
    el(
      'div',
      { class: 'ending' },
      el('strong', {}, data.summary.ending_text),
      el('p', {}, ...prose(report.ending_advice ?? ''), ' ', lastCall(choices)),
    )
  );
}

function numbers(context: Context, { rows }: Selection): Child {
  const stats = frameStats(context, rows);
  const gpuNs = meanOf(context, rows, { key: 'gpu_ns' });
  const several: Field[] = [
    ['frames', count(rows.length)],
    ['fps', fps(stats.mean)],
    ['1% low', fps(stats.slowest)],
    ['median', duration(stats.median)],
    ['p95', duration(stats.p95)],
    ['p99', duration(stats.p99)],
    ['max', duration(stats.max)],
  ];
  const times: Field[] = rows.length > 1 ? several : [['time', duration(stats.max)]];

  return fields([...times, ['GPU', gpuNs !== null && duration(gpuNs)]], 'numbers');
}

function whichContext(choices: Choices): Child {
  const { report, listed, data } = choices.context;
  const followed = followedBy(choices.context);
  const others = report.contexts.length + report.other_contexts - 1;
  const run = data.summary.runs > 1 && `This is run ${listed.run + 1} of ${data.summary.runs}.`;
  const rest = counted(others, 'other context');

  return (
    others > 0 &&
    hint(
      joined([run, `The figures are of ${titleOf(listed)}.`, ' '], ' '),
      report.other_contexts
        ? `The export left out ${rest}.`
        : choices.link({ at: 'overview' }, 'jump', `The capture has ${rest}.`),
      followed && ' Its tables take in the calls of ',
      followed && linkTo(choices, followed, `context ${followed.context}, which it waits for.`),
    )
  );
}

export function addVerdict(parent: HTMLElement, choices: Choices): void {
  const { context } = choices;
  const [scope, headline] = [el('p', { class: 'scope' }), el('h1', { tabindex: '-1' })];
  const [advice, figures] = [el('p', { id: 'advice' }), el('div')];
  const link = linkerOf(parent, choices);
  const parts = [ending(choices), scope, headline, advice, figures];

  parent.append(
    el(
      'section',
      { id: 'verdict', 'data-short': 'Verdict' },
      ...parts,
      sourceLine(context.data.summary.source),
      whichContext(choices),
    ),
  );
  choices.watch(['selection'], ({ selection }) => {
    const { verdict, key, rows } = selection;
    const [first, second] = verdict
      ? [verdict.headline, verdict.advice]
      : describeSelection(context, selection);

    fill(scope, key && capitalised(selection.title));
    fill(headline, ...headlineOf(first ?? '', link));
    fill(advice, ...prose(second ?? '', link));
    fill(figures, rows.length > 0 && (selection.isTimed || !!key) && numbers(context, selection));
  });
}
