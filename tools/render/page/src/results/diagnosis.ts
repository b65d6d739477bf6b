// SPDX-License-Identifier: MIT

// The page of `diagnose`.

import { type Finding, type Text, vocabulary } from '../base/data';
import { fields, section } from '../base/dom';
import { findingCard } from '../base/findings';
import { type Measure, capitalised, duration, fps, joined, percent } from '../base/format';
import { sourceLine } from '../base/source';
import { nsColumn, numberColumn, textColumn } from '../base/table';
import {
  type Experiment,
  type Interval,
  addResult,
  bounds,
  experimentTrust,
  headline,
} from './result';

interface Saving extends Interval {
  stub: string;
  stubs: string;
  saving_ns: Measure;
  note: Text;
}

interface Part extends Interval {
  part: string;
  meaning: string;
  cost_ns: number;
}

interface Diagnosis extends Experiment {
  verdict: string;
  advice: Text;
  frame_ns: Measure;
  findings: Finding[];
  parts: Part[];
  rows: Saving[];
}

const PLACEBO = 'Nothing. What it seems to save is the noise';

function nameOf(row: Saving): string {
  return `${row.stubs.includes(',') ? '+ ' : ''}${row.stub}`;
}

export function showDiagnosis(main: HTMLElement, data: Diagnosis): void {
  const { frame_ns: frameNs } = data;
  const sentence = joined([data.verdict === 'inconclusive' && 'Inconclusive.', data.sentence], ' ');
  const numbers = fields(
    [
      ['frame, with no stub', duration(frameNs)],
      ['fps', fps(frameNs)],
    ],
    'numbers',
  );

  main.append(
    headline(sentence, data.advice, frameNs !== null && numbers, sourceLine(data.source)),
  );
  if (data.findings.length)
    main.append(
      section(
        'findings',
        'Findings',
        ...data.findings.map((finding) => findingCard(finding, { frameNs })),
      ),
    );
  addResult<Part>(main, 'parts', {
    title: 'Where the frame goes',
    about:
      'From the savings below, and from the waits in frames with no stub. Texture is part of fragment, and lights of vertex.',
    rows: data.parts.filter((part) => part.high_ns).sort((a, b) => b.cost_ns - a.cost_ns),
    columns: [
      textColumn('Part', (row) => row.part),
      nsColumn('Cost', (row) => row.cost_ns),
      numberColumn(
        'Share',
        (row) => row.cost_ns,
        (ns) => percent(ns, frameNs),
      ),
      ...bounds(),
      textColumn('It is', (row) => capitalised(row.meaning)),
    ],
    estimate: (row) => ({ name: row.part, ns: row.cost_ns }),
    wholeNs: frameNs,
  });
  addResult<Saving>(main, 'stubs', {
    title: 'What each stub saves',
    about:
      'A stub takes a stage out of the pipeline for a few frames. One with a + is on top of those above it, and its saving includes theirs.',
    rows: data.rows,
    columns: [
      textColumn('Stub', nameOf),
      nsColumn('Saves', (row) => row.saving_ns),
      ...bounds(),
      textColumn('It removes', (row) =>
        (vocabulary.stubs[row.stub] ?? PLACEBO).replaceAll('`', "'"),
      ),
      textColumn('Note', (row) => row.note),
    ],
    estimate: (row) => ({ name: nameOf(row), ns: row.saving_ns }),
    wholeNs: frameNs,
  });
  main.append(experimentTrust(data));
}
