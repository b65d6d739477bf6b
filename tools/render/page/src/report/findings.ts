// SPDX-License-Identifier: MIT

// The findings in the chosen frames, each with a way to the frames and calls that show it.

import { type Child, el, fill, hint, section } from '../base/dom';
import { findingCard } from '../base/findings';
import { count, counted, duration } from '../base/format';
import type { Linker } from '../base/prose';
import { type Choices, NO_FRAME } from './choices';
import type { Context } from './context';
import type { LocatedFinding, Verdict } from './data';
import { isRare, sharesOf, sum } from './figures';
import { linkerOf } from './navigation';
import { type Selection, frameTest, framesWith, takesPath } from './selection';

/** Of the selection's time. */
const LEAST_MINOR = 0.1;
/** The table that shows a limit that is itself a slow path. */
const TABLES: Record<string, string> = {
  compile: 'programs',
  upload: 'functions',
  readback: 'stalls',
};

/** Where those that no call is marked with can be seen. */
const SHOWN_IN: Record<string, [id: string, words: string]> = {
  'busy-neighbour': ['overview', 'the other contexts'],
  'debug-flags': ['stalls', 'the stalls'],
  'fence-polling': ['stalls', 'the stalls'],
  'no-blob': ['stalls', 'the stalls'],
  overdraw: ['passes', 'the passes'],
  'present-copy': ['stalls', 'the waits to present'],
  'slow-clock': ['functions', 'the calls'],
  'software-host': ['passes', 'the passes'],
};

/** The function or the GL call that the evidence names. */
function hotName({ site, evidence }: LocatedFinding): string {
  return site?.replace(/ \([^(]*\)$/, '') ?? /gl\w+/.exec(evidence ?? '')?.[0] ?? '';
}

function waysTo(choices: Choices, finding: LocatedFinding, link: Linker): Child {
  const { context } = choices;
  const key = `finding-${finding.id}`;
  const frames = framesWith(context, finding);
  const inSelection = frames.filter((row) => choices.state.selection.has[row]).length;

  if (finding.id === 'cpu-hotspot')
    return choices.link({ search: hotName(finding), at: 'flame' }, 'jump', 'its stacks');
  if (!frames.length) return finding.id in SHOWN_IN && link(...SHOWN_IN[finding.id]);

  const hasCalls = context.calls.column('paths').some((paths) => takesPath(paths, finding));
  return el(
    'span',
    {},
    choices.link(
      { ...NO_FRAME, frames: key, at: 'frames' },
      'jump',
      `its ${counted(frames.length, 'frame')}`,
    ),
    inSelection < frames.length && ` (${count(inSelection)} of them selected)`,
    hasCalls && ', and ',
    hasCalls && choices.link({ ...NO_FRAME, calls: key, at: 'timeline' }, 'jump', 'its calls'),
    finding.hitch_ns > 0 && `. It accounts for ${duration(finding.hitch_ns)} of the hitches.`,
  );
}

function noFinding(context: Context, selection: Selection, link: Linker): Child {
  const limit = sharesOf(context, selection)[0]?.look.name;

  return limit in TABLES
    ? hint(
        `No finding explains the ${limit} time of these frames, which is usual while a program loads. `,
        link(TABLES[limit], 'This table shows where it goes.'),
      )
    : hint(
        'No slow path was found to cost these frames much. The tables below show where their time goes.',
      );
}

interface Cost {
  ns: number;
  frames: number;
}

/** What each slow path's work and latency come to in these frames. */
function costsIn(context: Context, { rows }: Selection): Map<number, Cost> {
  const [frames, paths, times] = ['frame', 'path', 'ns'].map((name) =>
    context.tables.slow_paths.column(name),
  );
  const [isChosen, costs] = [frameTest(context, rows), new Map<number, Cost>()];

  paths.forEach((path, row) => {
    const { ns, frames: before } = costs.get(path) ?? { ns: 0, frames: 0 };

    if (isChosen(frames[row])) costs.set(path, { ns: ns + times[row], frames: before + 1 });
  });
  return costs;
}

function describeCost({ ns, frames }: Cost, chosen: number): string {
  if (chosen === 1) return `costs ${duration(ns)} here`;
  return isRare(frames, chosen)
    ? `costs ${duration(ns)} in all, in ${counted(frames, 'frame')}`
    : `costs ${duration(ns / chosen)} a frame here`;
}

/**
 * For frames that the command has not judged: the findings of their phase, or of the whole, that they
 * show, and any other that is much of them. Those findings' gains are for other frames.
 */
function borrowedCards(choices: Choices, selection: Selection, link: Linker): Child[] {
  const { context } = choices;
  const { rows } = selection;
  const [first, last] = [rows[0], rows[rows.length - 1]].map((row) => context.phaseOf(row));
  const phase = first === last && first?.verdict ? first : null;
  const own = phase?.verdict ?? context.data.verdict;
  const [costs, wholeNs] = [costsIn(context, selection), sum(rows, (row) => context.frameNs(row))];
  const costOf = ({ path }: LocatedFinding): number => costs.get(path)?.ns ?? -1;
  const limit = sharesOf(context, selection)[0]?.look.name;
  const applies = (finding: LocatedFinding): boolean =>
    finding.path
      ? costs.has(finding.path)
      : finding.id !== 'cpu-hotspot' || ['app', 'frontend'].includes(limit);
  const large = [own, ...context.verdicts]
    .flatMap(({ findings, minor }) => [...findings, ...minor])
    .filter((finding) => costOf(finding) >= LEAST_MINOR * wholeNs);
  const shown = [...own.findings.filter(applies), ...large].filter(
    ({ id }, i, all) => all.findIndex((each) => each.id === id) === i,
  );
  const cardOf = (finding: LocatedFinding): Child => {
    const cost = costs.get(finding.path);
    const here = cost?.ns ? describeCost(cost, rows.length) : '';

    return findingCard(finding, {
      frameNs: null,
      link,
      shown: waysTo(choices, finding, link),
      here: finding.gain_ns === null ? undefined : here,
    });
  };

  return [
    shown.some(({ gain_ns }) => gain_ns !== null)
      ? hint(
          'What was seen is of more frames than these. Select a phase, or all frames, for the gains.',
        )
      : noFinding(context, selection, link),
    ...shown.sort((a, b) => costOf(b) - costOf(a)).map(cardOf),
  ];
}

function ownCards(
  choices: Choices,
  { findings, frame_ns: frameNs }: Verdict,
  link: Linker,
): Child[] {
  const { selection } = choices.state;

  return [
    findings.every(({ gain_ns }) => gain_ns === null) &&
      noFinding(choices.context, selection, link),
    ...findings.map((finding) =>
      findingCard(finding, { frameNs, link, shown: waysTo(choices, finding, link) }),
    ),
    ...(selection.key ? [] : inPhases(choices, findings)),
  ];
}

/** Where else to look, when a phase has findings that the whole does not. */
function inPhases(choices: Choices, shown: LocatedFinding[]): Child[] {
  return choices.context.data.phases.flatMap(({ phase, verdict }) => {
    const ids = (verdict?.findings ?? [])
      .map(({ id }) => id)
      .filter((id) => !shown.some((each) => each.id === id));
    const link = choices.link(
      { ...NO_FRAME, frames: `phase-${phase}`, at: 'verdict' },
      'jump',
      `Phase ${phase}`,
    );

    return ids.length ? [el('p', {}, link, ` also has ${ids.join(', ')}.`)] : [];
  });
}

export function addFindings(parent: HTMLElement, choices: Choices): void {
  const { summary } = choices.context.data;
  const [list, link] = [el('div'), linkerOf(parent, choices)];

  if (!summary.frames_timed || !choices.context.hasLimits) return;
  parent.append(section('findings', 'Findings', list));
  choices.watch(['selection'], ({ selection }) => {
    const { verdict } = selection;

    fill(
      list,
      ...(verdict ? ownCards(choices, verdict, link) : borrowedCards(choices, selection, link)),
    );
  });
}
