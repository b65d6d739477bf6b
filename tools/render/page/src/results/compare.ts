// SPDX-License-Identifier: MIT

// The page of `compare`.

import type { Text } from '../base/data';
import { fields, hint, section } from '../base/dom';
import { type Measure, capitalised, fps, joined, signedDuration } from '../base/format';
import { sourceLine } from '../base/source';
import { type Column, nsColumn, numberColumn, table, textColumn } from '../base/table';
import { addLines } from './lines';
import {
  type Experiment,
  type Interval,
  addResult,
  bounds,
  experimentTrust,
  headline,
} from './result';

interface Row {
  variant: string;
  frame_ns: Measure;
  ratio: Measure;
  low: Measure;
  high: Measure;
  start_up_ns: Measure;
}

interface Variant {
  variant: string;
  description: string;
  renderer: Text;
  width: Measure;
  height: Measure;
  rounds: { frame_ns: number }[];
}

interface Part extends Interval {
  part: string;
  meaning: string;
  base_ns: Measure;
  with_ns: Measure;
  difference_ns: Measure;
}

/** Both lists have the base first. */
interface Comparison extends Experiment {
  advice: Text;
  rows: Row[];
  variants: Variant[];
  parts: Part[];
}

function ratio(value: Measure): string {
  return value?.toFixed(2) ?? '-';
}

function variantTable({ rows, variants }: Comparison): HTMLElement {
  const columns: Column<Row & Variant>[] = [
    textColumn('Variant', (row) => row.variant),
    nsColumn('Frame', (row) => row.frame_ns),
    numberColumn('Ratio', (row) => row.ratio, ratio),
    numberColumn('From', (row) => row.low, ratio),
    numberColumn('To', (row) => row.high, ratio),
    nsColumn('Start-up', (row) => row.start_up_ns),
    textColumn('It is', (row) =>
      joined([row.description, row.width !== null && `${row.width}x${row.height}`]),
    ),
    textColumn('Renderer', (row) => row.renderer),
  ];

  return table(
    'variants',
    columns,
    rows.map((row, i) => ({ ...row, ...variants[i] })),
  );
}

export function showComparison(main: HTMLElement, data: Comparison): void {
  const { rows, variants } = data;
  const [base, other] = rows.map(({ variant }) => variant);
  const numbers = fields(
    rows.map((row) => [row.variant, `${fps(row.frame_ns)} fps`]),
    'numbers',
  );

  main.append(
    headline(data.sentence, data.advice, numbers, sourceLine(data.source)),
    section(
      'variants',
      'The two variants',
      hint("A ratio is of frame times, over the base's: 2 is half as fast."),
      variantTable(data),
    ),
  );
  addResult<Part>(main, 'parts', {
    title: 'Where the difference goes',
    about: `In a frame, ${other} minus ${base}, so slower is to the right.`,
    rows: data.parts,
    columns: [
      textColumn('Part', (row) => row.part),
      numberColumn('Difference', (row) => row.difference_ns, signedDuration),
      ...bounds(signedDuration),
      nsColumn(base, (row) => row.base_ns),
      nsColumn(other, (row) => row.with_ns),
      textColumn('It is', (row) => capitalised(row.meaning)),
    ],
    estimate: (row) => ({ name: row.part, ns: row.difference_ns }),
  });
  if (variants[0].rounds.length > 1) {
    const part = section(
      'rounds',
      'Rounds',
      hint('The mean frame of each. Where the lines move together, the machine changed.'),
    );
    const lines = variants.map(({ variant, rounds }) => ({
      name: variant,
      lines: [rounds.map(({ frame_ns }) => frame_ns)],
    }));

    main.append(part);
    addLines(part, lines, 1, 'Frame times by round');
  }
  main.append(experimentTrust(data));
}
