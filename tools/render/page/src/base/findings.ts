// SPDX-License-Identifier: MIT

// A finding, with its gain, its evidence and its fix.

import { type Finding, vocabulary } from './data';
import { type Child, el, fields } from './dom';
import { type Measure, duration, joined, percent } from './format';
import { type Linker, prose } from './prose';
import { backtrace } from './table';

const GAINS = {
  ceiling: ['at most ', 'That is all the time that goes on the cause.'],
  modelled: ['about ', 'That is the part of its cost that the frame waits for.'],
  measured: ['', 'The fix was tried.'],
};

const IMAGES: Record<string, string> = {
  same: 'The image stayed the same.',
  changed: 'The image changed, so check the fix.',
  moving: 'The image could not be compared, as the scene moves.',
};

function gainOf(finding: Finding, frameNs: Measure): Child {
  const { gain_ns: ns, low_ns: low, high_ns: high, image } = finding;
  const [prefix, method] = GAINS[finding.gain_kind ?? 'ceiling'];

  return (
    ns !== null &&
    joined(
      [
        `${prefix}${duration(ns)} a frame (${percent(ns, frameNs)}).`,
        method,
        low !== null && `The 95% interval is ${duration(low)} to ${duration(high)}.`,
        finding.gain_kind === 'measured' && IMAGES[image ?? 'moving'],
      ],
      ' ',
    )
  );
}

function explanation(id: string): HTMLElement {
  const { why, before, after } = vocabulary.findings[id];
  const example = (title: string, code: string | null): Child =>
    code && el('div', {}, el('h4', {}, title), el('pre', {}, code));

  return el(
    'details',
    {},
    el('summary', {}, before ? 'Why it is slow, and an example' : 'Why it is slow'),
    el('p', {}, ...prose(why)),
    el('div', { class: 'panels' }, example('Before', before), example('After', after)),
  );
}

export interface Surroundings {
  frameNs: Measure;
  link?: Linker;
  /** Where it can be seen. */
  shown?: Child;
  /** Goes beside the title, for frames that the gain is not of. That is then left out. */
  here?: string;
}

/** One with no gain is of the set-up, and the same in every report, so it starts closed. */
export function findingCard(
  finding: Finding,
  { frameNs, link, shown, here }: Surroundings,
): HTMLElement {
  const sentences = (text: string | null): Child => text && el('span', {}, ...prose(text, link));
  const { gain_ns: ns } = finding;
  const prefix = GAINS[finding.gain_kind ?? 'ceiling'][0];
  const card = el(
    'details',
    { class: 'finding', 'data-id': finding.id },
    el(
      'summary',
      {},
      el('h3', {}, finding.title),
      ' ',
      el('code', {}, finding.id),
      el('strong', {}, here ?? (ns === null ? 'set-up' : `gains ${prefix}${percent(ns, frameNs)}`)),
    ),
    fields([
      ['Seen', sentences(finding.evidence)],
      ['At', backtrace(finding.backtrace ?? finding.site)],
      ['Fix', sentences(finding.fix)],
      ['Gain', here === undefined && gainOf(finding, frameNs)],
      ['Who', finding.who !== 'author' && vocabulary.findings[finding.id].who],
      ['Show', shown ?? null],
    ]),
    explanation(finding.id),
  );

  card.open = ns !== null;
  return card;
}
