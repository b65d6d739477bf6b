// SPDX-License-Identifier: MIT

// What the pages of `diagnose`, `shaders`, `diff` and `compare` share.

import type { Source, Text } from '../base/data';
import { type Child, el, fields, hint, notes, section } from '../base/dom';
import { type Measure, counted, duration } from '../base/format';
import { headlineOf, prose } from '../base/prose';
import { environmentOf } from '../base/source';
import { type Column, numberColumn, table } from '../base/table';
import { type Estimate, type Scale, addIntervals } from './intervals';

export interface Interval {
  low_ns: Measure;
  high_ns: Measure;
}

export interface Experiment {
  sentence: string;
  rounds: number;
  elapsed_ns: number;
  notes: string[];
  source: Source | null;
}

export function bounds(show = duration): Column<Interval>[] {
  return [
    numberColumn('From', (row) => row.low_ns, show),
    numberColumn('To', (row) => row.high_ns, show),
  ];
}

export function headline(sentence: string, advice: Text, ...more: Child[]): HTMLElement {
  return el(
    'section',
    { id: 'verdict' },
    el('h1', {}, ...headlineOf(sentence)),
    advice && el('p', {}, ...prose(advice)),
    ...more,
  );
}

interface Result<Row> extends Scale {
  title: string;
  about: string;
  rows: Row[];
  columns: Column<Row>[];
  estimate: (row: Row) => Pick<Estimate, 'name' | 'ns'> & { clear?: boolean | null };
}

/** A chart of estimates, over their table. */
export function addResult<Row extends Interval>(
  main: HTMLElement,
  id: string,
  result: Result<Row>,
): HTMLElement {
  const part = section(id, result.title, hint(result.about));
  const estimates = result.rows.map((row): Estimate => {
    const { name, ns, clear } = result.estimate(row);
    const { low_ns, high_ns } = row;
    return { name, ns, low_ns, high_ns, clear: clear ?? (low_ns ?? 0) * (high_ns ?? 0) > 0 };
  });

  if (!result.rows.length) return part;
  main.append(part);
  addIntervals(part, estimates, result);
  part.append(table(id, result.columns, result.rows));
  return part;
}

export function experimentTrust(experiment: Experiment): HTMLElement {
  const rounds = `${counted(experiment.rounds, 'round')} in ${duration(experiment.elapsed_ns)}`;

  return section(
    'trust',
    'How far to trust this',
    fields([['Experiment', rounds], ...environmentOf(experiment.source)]),
    notes(experiment.notes),
  );
}

/** Links to the sections, for a page that is long. */
export function addContents(main: HTMLElement): void {
  const links = [...main.querySelectorAll('h2')].map(({ parentElement, textContent }) =>
    el('a', { href: `#${parentElement?.id}` }, textContent),
  );

  main.prepend(el('nav', {}, el('div', {}, ...links)));
}
