// SPDX-License-Identifier: MIT

// The page of `diff`: how the frame changed, and then where, in ever finer tables.

import { type Source, type Text, vocabulary } from '../base/data';
import { type Child, type Field, el, fields, hint, notes, section } from '../base/dom';
import {
  IN_UNITS,
  type Measure,
  count,
  counted,
  duration,
  joined,
  signedDuration,
} from '../base/format';
import { labelOf, lookOf } from '../base/limits';
import { prose } from '../base/prose';
import { sourceLine } from '../base/source';
import { type Column, nsColumn, numberColumn, table, textColumn } from '../base/table';
import { addLines } from './lines';
import { type Interval, addContents, addResult, bounds, headline } from './result';

interface Change extends Interval {
  frame: Measure;
  gl_call: Measure;
  program: Measure;
  name: Text;
  metric: string;
  old_ns: Measure;
  new_ns: Measure;
  ratio: Measure;
  difference_ns: Measure;
  significant: boolean | null;
  outlier: boolean | null;
  note: Text;
}

interface Version {
  file: string;
  frames_timed: number;
  runs: number;
  source: Source;
  per_frame: Record<string, Measure>;
  limits_ns: Record<string, Measure>;
}

/** Of one `--by`. */
interface Result {
  by: Text;
  sentence: Text;
  verdict: Text;
  alerts: string[];
  fields: [heading: string, text: string][];
  old: Version;
  new: Version;
  findings_came: string[];
  findings_went: string[];
  warnings: string[];
  rows: Change[];
}

interface Diff {
  /** The first is what was asked for. */
  results: Result[];
  frames: { step: number; old: number[][]; new: number[][] };
}

const CHARTED = 8;
/** Of the frame. */
const LEAST_SHARE = 0.005;
/** Of the terminal's fields. */
const SHOWN_OTHERWISE = ['Old', 'New', 'Came', 'Went'];

function nameOf(row: Change): string {
  const parts = [
    row.frame !== null && `frame ${row.frame}`,
    row.gl_call !== null && `call ${row.gl_call}`,
    row.program !== null && `program ${row.program}`,
    row.name,
  ];

  return joined([joined(parts), row.metric], ': ');
}

function addChanges(main: HTMLElement, { by, rows }: Result, id: string): void {
  addResult<Change>(main, id, {
    title: by ? `By ${by}` : 'The mean frame',
    about: joined(
      [
        'New minus old, so slower is to the right.',
        !by &&
          "The guest's CPU time, its waits and its idle time add up to the frame. The host and the GPU work meanwhile.",
      ],
      ' ',
    ),
    rows,
    columns: [
      textColumn('What', nameOf),
      numberColumn('Difference', (row) => row.difference_ns, signedDuration),
      nsColumn('Old', (row) => row.old_ns),
      nsColumn('New', (row) => row.new_ns),
      numberColumn(
        'Ratio',
        (row) => row.ratio,
        (ratio) => ratio?.toFixed(2) ?? '-',
      ),
      ...bounds(signedDuration),
      textColumn('Beyond noise', (row) =>
        row.significant === null ? null : row.significant ? 'yes' : 'no',
      ),
      textColumn('Outlier', (row) => (row.outlier ? 'yes' : null)),
      textColumn('Note', (row) => row.note),
    ],
    estimate: (row) => ({
      name: nameOf(row),
      ns: row.difference_ns,
      clear: row.significant ?? false,
    }),
    confidence: '99%',
    charted: CHARTED,
  });
}

function findings({ findings_came: came, findings_went: went }: Result): Child {
  const card = (id: string, isNew: boolean): HTMLElement => {
    const { title, why, fix } = vocabulary.findings[id];
    const text = fields([
      ['Why', el('span', {}, ...prose(why))],
      ['Fix', el('span', {}, ...prose(fix))],
    ]);
    const head = el(
      'summary',
      {},
      el('h3', {}, title),
      ' ',
      el('code', {}, id),
      el('strong', {}, isNew ? 'came' : 'went'),
    );

    return Object.assign(el('details', { class: 'finding', 'data-id': id }, head, text), {
      open: isNew,
    });
  };

  return (
    came.length + went.length > 0 &&
    section(
      'findings',
      'Findings',
      ...came.map((id) => card(id, true)),
      ...went.map((id) => card(id, false)),
    )
  );
}

interface Pair {
  name: string;
  old: number;
  new: number;
  show: (value: Measure) => string;
}

function pairTable(title: string, rows: Pair[], first: Column<Pair>): Child {
  const columns: Column<Pair>[] = [
    first,
    {
      title: 'Difference',
      value: (row) => row.new - row.old,
      cell: (row) => `${row.new > row.old ? '+' : ''}${row.show(row.new - row.old)}`,
    },
    { title: 'Old', value: (row) => row.old, cell: (row) => row.show(row.old) },
    { title: 'New', value: (row) => row.new, cell: (row) => row.show(row.new) },
  ];

  return rows.length > 0 && el('div', {}, el('h3', {}, title), table(title, columns, rows));
}

function causes({ old, new: now }: Result): Child {
  const frameNs = Object.values(old.limits_ns).reduce((all: number, ns) => all + (ns ?? 0), 0);
  const pairOf = (name: string, before: Measure, after: Measure, show: Pair['show']): Pair[] =>
    before === null || after === null ? [] : [{ name, old: before, new: after, show }];
  const limits = Object.keys(old.limits_ns)
    .flatMap((name) => pairOf(name, old.limits_ns[name], now.limits_ns[name], duration))
    .filter((row) => Math.max(row.old, row.new) > LEAST_SHARE * frameNs)
    .sort((a, b) => Math.abs(b.new - b.old) - Math.abs(a.new - a.old));
  const amounts = vocabulary.metrics.amounts
    .flatMap(({ key, title, unit }) =>
      pairOf(title, old.per_frame[key], now.per_frame[key], IN_UNITS[unit]),
    )
    .filter((row) => row.old || row.new);
  const tables = [
    pairTable('What a frame waits for', limits, {
      ...textColumn('Limit', (row) => row.name),
      cell: (row) => labelOf(lookOf(row.name)),
    }),
    pairTable(
      'What a frame asks for',
      amounts,
      textColumn('Count', (row) => row.name),
    ),
  ];

  return (
    tables.some((each) => each) &&
    section('causes', 'Limits and counts', el('div', { class: 'panels' }, ...tables))
  );
}

function environment({ old, new: now }: Result): Field[] {
  return Object.entries(vocabulary.environment).map(([key, title]) => {
    const [before, after] = [old, now].map(({ source }) => source.environment[key]);

    return [
      title,
      before === after
        ? after
        : `old: ${before ?? 'not recorded'}; new: ${after ?? 'not recorded'}`,
    ];
  });
}

function top(result: Result): HTMLElement {
  const version = ({ file, frames_timed: frames, runs, source }: Version): Child =>
    el(
      'div',
      {},
      `${file}: ${counted(frames, 'timed frame')} in ${counted(runs, 'run')}`,
      sourceLine(source),
    );
  const described: Field[] = [
    ['Old', version(result.old)],
    ['New', version(result.new)],
    ...result.fields.filter(([name]) => !SHOWN_OTHERWISE.includes(name)),
  ];
  const fails = result.verdict?.includes('Fails: ');
  const alerts = [...(fails ? [result.verdict] : []), ...result.alerts];
  const made = headline(
    result.sentence ?? 'There is no frame time to compare.',
    fails ? null : result.verdict,
    fields(described),
  );

  made.prepend(...alerts.map((text) => el('p', { class: 'ending' }, text)));
  return made;
}

export function showDiff(main: HTMLElement, { results, frames }: Diff): void {
  const [asked] = results;
  const warnings = asked.warnings.filter((text) => !asked.alerts.includes(text));
  const bundled = frames.step > 1 && `A point is the longest of ${count(frames.step)} frames.`;

  main.append(top(asked), findings(asked) || '');
  if (frames.old[0].length && frames.new[0].length) {
    const part = section(
      'frames',
      'Frames',
      hint(joined(['The timed frames of each run, in order.', bundled], ' ')),
    );

    main.append(part);
    addLines(
      part,
      [
        { name: 'old', lines: frames.old },
        { name: 'new', lines: frames.new },
      ],
      frames.step,
      'Frame times',
    );
  }
  main.append(causes(asked) || '');
  for (const result of results)
    addChanges(main, result, result === asked ? 'changes' : `by-${result.by ?? 'whole'}`);
  main.append(
    section('trust', 'How far to trust this', notes(warnings), fields(environment(asked))),
  );
  addContents(main);
}
