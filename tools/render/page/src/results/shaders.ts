// SPDX-License-Identifier: MIT

// The page of `shaders`.

import type { Text } from '../base/data';
import { fields } from '../base/dom';
import { type Measure, counted, duration, joined } from '../base/format';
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

interface ShaderCost extends Interval {
  shader: string;
  total_ns: Measure;
  draws: Measure;
  per_draw_ns: Measure;
  per_frame_ns: Measure;
  significant: boolean | null;
  program_hash: Text;
  program_label: Text;
  description: Text;
  note: Text;
}

interface ShaderCosts extends Experiment {
  advice: Text;
  frames: number;
  /** What each ending of a name stands for. */
  stages: Record<string, string>;
  rows: ShaderCost[];
}

export function showShaderCosts(main: HTMLElement, data: ShaderCosts): void {
  main.append(headline(data.sentence, data.advice, sourceLine(data.source)));

  const part = addResult<ShaderCost>(main, 'shaders', {
    title: 'Shaders',
    about: `Unstubbed GPU time, for ${counted(data.frames, 'frame')} in all. A name is a GL program's number, and one of these:`,
    rows: data.rows,
    columns: [
      textColumn('Shader', (row) => row.shader),
      {
        ...nsColumn('Total', (row) => row.total_ns),
        cell: (row) => (row.significant === false ? 'below noise' : duration(row.total_ns)),
      },
      ...bounds(),
      nsColumn('A frame', (row) => row.per_frame_ns),
      nsColumn('A draw', (row) => row.per_draw_ns),
      numberColumn('Draws', (row) => row.draws),
      textColumn('Known by', (row) => row.description ?? row.program_label),
      textColumn('Source hash', (row) => row.program_hash),
      textColumn('Note', (row) => row.note),
    ],
    estimate: (row) => ({
      name: joined([row.shader, row.program_label], ' '),
      ns: row.total_ns,
      clear: row.significant,
    }),
  });
  part.querySelector('.hint')?.after(fields(Object.entries(data.stages)));
  main.append(experimentTrust(data));
}
