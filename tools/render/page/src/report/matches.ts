// SPDX-License-Identifier: MIT

// The calls that a row of a table, or a finding, stands for.

import { vocabulary } from '../base/data';
import { joined, programName } from '../base/format';
import { type Context, between } from './context';
import type { RankingName } from './data';
import { type Selection, findingNamed, selectionTest, takesPath } from './selection';

export interface Matches {
  title: string;
  /** In the selection, in order. */
  rows: number[];
  /** By row, whether selected or not. */
  has: Uint8Array;
  /** The table that it is a row of. */
  ranking?: RankingName;
  /** Of its sources, if it is a program's. */
  hash?: string | null;
}

export function whyOf(limit: number): string {
  return vocabulary.limits[limit].name;
}

export function nameOfEntry(context: Context, ranking: RankingName, entry: number): string {
  const { keys } = context.rankings[ranking];
  const [first, second] = [keys.text('first', entry), keys.text('second', entry)];

  switch (ranking) {
    case 'programs': {
      const numbers = keys.column('number');
      const isReused = numbers.indexOf(numbers[entry]) !== numbers.lastIndexOf(numbers[entry]);
      const name = programName(keys.number('number', entry), keys.text('label', entry));

      return joined([name, isReused && first && `(${first.slice(0, 6)})`], ' ');
    }
    case 'passes':
      return joined([second, first ?? 'unknown'], ': ');
    default:
      return joined([first, second], ' on ');
  }
}

function rankingTest(
  context: Context,
  ranking: RankingName,
  entry: number,
): (row: number) => boolean {
  const { passes } = context.tables;
  const column = context.calls.column(ranking === 'passes' ? 'pass' : `in_${ranking}`);

  if (ranking !== 'passes') return (row) => column[row] === entry;

  const entries = passes.column('entry');
  const numbers = new Set(passes.column('pass').filter((_, row) => entries[row] === entry));
  return (row) => numbers.has(column[row]);
}

/** Null if the key names nothing. */
export function match(context: Context, selection: Selection, key: string): Matches | null {
  const [, kind, rest] = /^([a-z]+)-(.+)$/.exec(key) ?? [];
  const ranking = Object.hasOwn(context.rankings, kind) && (kind as RankingName);
  const finding = kind === 'finding' && findingNamed(context, rest);
  const entry = /^\d+$/.test(rest) ? Number(rest) : Infinity;

  const collect = (title: string, test: (row: number) => boolean): Matches => {
    const [frames, isChosen] = [context.calls.column('frame'), selectionTest(context, selection)];
    const found: Matches = { title, rows: [], has: new Uint8Array(frames.length) };

    for (const row of between(0, frames.length)) {
      found.has[row] = Number(test(row));
      if (found.has[row] && isChosen(frames[row])) found.rows.push(row);
    }
    return found;
  };

  if (finding) {
    const paths = context.calls.column('paths');
    return collect(finding.id, (row) => takesPath(paths[row], finding));
  }
  if (!ranking || entry >= context.rankings[ranking].keys.rows) return null;

  const { keys } = context.rankings[ranking];
  const why = ranking === 'stalls' && `(${whyOf(keys.column('number')[entry])})`;
  const title = joined([nameOfEntry(context, ranking, entry), why], ' ');
  const found = { ...collect(title, rankingTest(context, ranking, entry)), ranking };
  return ranking === 'programs' ? { ...found, hash: keys.text('first', entry) } : found;
}
