// SPDX-License-Identifier: MIT

// The pages of `diagnose`, `shaders` and `diff`.

import type {
  Change,
  Comparison,
  Diagnosis,
  Interval,
  ShaderCosts,
  Source,
  Experiment,
} from './data';
import { type Field, el, fields, hint, notes, section } from './dom';
import { type Measure, counted, duration, fps, joined } from './format';
import { type Estimate, addIntervals } from './intervals';
import { type Column, nsColumn, numberColumn, table, textColumn } from './table';
import { describeSource, headline } from './verdict';

const BOUNDS: Column<Interval>[] = [
  nsColumn('From', (row) => row.low_ns),
  nsColumn('To', (row) => row.high_ns),
];

interface Result<Row> {
  title: string;
  about: string;
  rows: Row[];
  columns: Column<Row>[];
  estimate: (row: Row) => Pick<Estimate, 'name' | 'ns'> & { clear?: boolean | null };
  wholeNs?: Measure;
}

function addResult<Row extends Interval>(main: HTMLElement, id: string, result: Result<Row>): void {
  const part = section(id, result.title, hint(result.about));
  const estimates = result.rows.map((row): Estimate => {
    const { name, ns, clear } = result.estimate(row);
    const { low_ns, high_ns } = row;
    return { name, ns, low_ns, high_ns, clear: clear ?? (low_ns ?? 0) * (high_ns ?? 0) > 0 };
  });

  if (!result.rows.length) return;
  main.append(part);
  addIntervals(part, estimates, result.wholeNs);
  part.append(table(result.columns, result.rows));
}

function experimentTrust(experiment: Experiment): HTMLElement {
  const rounds = `${counted(experiment.rounds, 'round')} in ${duration(experiment.elapsed_ns)}`;

  return section(
    'trust',
    'How far to trust this',
    fields([['Experiment', rounds]]),
    notes(experiment.notes),
  );
}

export function showDiagnosis(main: HTMLElement, data: Diagnosis): void {
  const sentence = joined([data.verdict === 'inconclusive' && 'Inconclusive.', data.sentence], ' ');
  const frame =
    data.frame_ns !== null &&
    fields(
      [
        ['frame, with no stub', duration(data.frame_ns)],
        ['fps', fps(data.frame_ns)],
      ],
      'numbers',
    );

  main.append(headline(sentence, data.advice, data.source, frame));
  addResult<Diagnosis['rows'][number]>(main, 'stubs', {
    title: 'What each stub saves',
    about:
      'A + is on top of the stubs above it. The placebo changes nothing, and so shows the noise.',
    rows: data.rows,
    columns: [
      textColumn('Stub', (row) => row.stub),
      nsColumn('Saves', (row) => row.saving_ns),
      ...BOUNDS,
      textColumn('Note', (row) => row.note),
    ],
    estimate: (row) => ({
      name: `${row.stubs.includes(',') ? '+ ' : ''}${row.stub}`,
      ns: row.saving_ns,
    }),
    wholeNs: data.frame_ns,
  });
  addResult<Diagnosis['parts'][number]>(main, 'parts', {
    title: 'Where the frame goes',
    about:
      'From the savings above, and from the waits in frames with no stub. Texture is part of fragment, and lights of vertex.',
    rows: data.parts.filter((part) => part.high_ns).sort((a, b) => b.cost_ns - a.cost_ns),
    columns: [
      textColumn('Part', (row) => row.part),
      nsColumn('Cost', (row) => row.cost_ns),
      ...BOUNDS,
    ],
    estimate: (row) => ({ name: row.part, ns: row.cost_ns }),
    wholeNs: data.frame_ns,
  });
  main.append(experimentTrust(data));
}

export function showShaderCosts(main: HTMLElement, data: ShaderCosts): void {
  main.append(headline(data.sentence, null, data.source));
  addResult<ShaderCosts['rows'][number]>(main, 'shaders', {
    title: 'Shaders',
    about: `Unstubbed GPU time, for ${counted(data.frames, 'frame')} in all.`,
    rows: data.rows,
    columns: [
      textColumn('Shader', (row) => row.shader),
      textColumn('Label', (row) => row.program_label),
      {
        ...nsColumn('Total', (row) => row.total_ns),
        cell: (row) => (row.significant === false ? 'below noise' : duration(row.total_ns)),
      },
      ...BOUNDS,
      numberColumn('Draws', (row) => row.draws),
      nsColumn('A draw', (row) => row.per_draw_ns),
      nsColumn('A frame', (row) => row.per_frame_ns),
      textColumn('Source hash', (row) => row.program_hash),
      textColumn('Note', (row) => row.note),
    ],
    estimate: (row) => ({
      name: joined([row.shader, row.program_label], ' '),
      ns: row.total_ns,
      clear: row.significant,
    }),
  });
  main.append(experimentTrust(data));
}

function nameOf(row: Change): string | null {
  const parts = [
    row.frame !== null && `frame ${row.frame}`,
    row.gl_call !== null && `call ${row.gl_call}`,
    row.program !== null && `program ${row.program}`,
    row.name,
  ];

  return joined(parts) || null;
}

export function showComparison(main: HTMLElement, data: Comparison): void {
  const sources: Record<string, Source> = { Old: data.old.source, New: data.new.source };
  const described = data.fields.map(([name, text]): Field => [
    name,
    joined([text, name in sources && describeSource(sources[name])]),
  ]);
  const sentence = data.sentence ?? 'There is no frame time to compare.';
  const top = headline(sentence, data.verdict, null, fields(described));

  top.prepend(...data.alerts.map((text) => el('p', { class: 'ending' }, text)));
  main.append(top);
  addResult<Change>(main, 'changes', {
    title: data.by ? `What changed, by ${data.by}` : 'What changed',
    about: 'New minus old, so slower is to the right.',
    rows: data.rows,
    columns: [
      textColumn('What', nameOf),
      textColumn('Measure', (row) => row.metric),
      nsColumn('Old', (row) => row.old_ns),
      nsColumn('New', (row) => row.new_ns),
      numberColumn(
        'Ratio',
        (row) => row.ratio,
        (ratio) => ratio?.toFixed(2) ?? '-',
      ),
      nsColumn('Difference', (row) => row.difference_ns),
      ...BOUNDS,
      textColumn('Beyond noise', (row) =>
        row.significant === null ? null : row.significant ? 'yes' : 'no',
      ),
      textColumn('Outlier', (row) => (row.outlier ? 'yes' : null)),
      textColumn('Note', (row) => row.note),
    ],
    estimate: (row) => ({
      name: joined([nameOf(row), row.metric], ': '),
      ns: row.difference_ns,
      clear: row.significant ?? false,
    }),
  });
  if (data.warnings.length)
    main.append(section('trust', 'How far to trust this', notes(data.warnings)));
}
