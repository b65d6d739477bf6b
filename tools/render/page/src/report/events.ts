// SPDX-License-Identifier: MIT

// The tables of phases and hitches. A row selects its frames.

import { type Child, fill, hint, section } from '../base/dom';
import { count, counted, duration, fps } from '../base/format';
import { labelOf, lookOf } from '../base/limits';
import {
  type Column,
  Table,
  backtraceColumn,
  nsColumn,
  numberColumn,
  table,
  textColumn,
} from '../base/table';
import { type Choices, NO_FRAME } from './choices';
import type { Hitch, Phase } from './data';

function selects(choices: Choices, frames: string, text: string): Child {
  return choices.link({ ...NO_FRAME, frames, at: 'verdict' }, 'jump', text);
}

function limitColumn<Row extends { limit: string | null }>(title: string): Column<Row> {
  return { ...textColumn(title, (row) => row.limit), cell: (row) => labelOf(lookOf(row.limit)) };
}

function addPhases(parent: HTMLElement, choices: Choices): void {
  const columns: Column<Phase>[] = [
    {
      title: 'Phase',
      isText: true,
      value: (row) => row.phase,
      cell: (row) => selects(choices, `phase-${row.phase}`, `phase ${row.phase}`),
    },
    nsColumn('Time', (row) => row.wall_ns),
    limitColumn('Limit'),
    {
      title: 'Frames',
      value: (row) => -row.first_frame,
      cell: (row) => `${row.first_frame}-${row.last_frame}`,
    },
    nsColumn('Mean frame', (row) => row.frame_ns),
    { title: 'fps', value: (row) => 1 / row.frame_ns, cell: (row) => fps(row.frame_ns) },
    numberColumn('Hitches', (row) => row.hitches),
  ];

  parent.append(
    section(
      'phases',
      'Phases',
      hint('Stretches of frames that behave alike.'),
      table('phases', columns, choices.context.data.phases, 'Time'),
    ),
  );
}

function addHitches(parent: HTMLElement, choices: Choices): void {
  const { hitches } = choices.context;
  const [about, list] = [hint(), new Table<Hitch>('hitches')];
  const columns: Column<Hitch>[] = [
    {
      title: 'Hitch',
      isText: true,
      value: (row) => row.frame,
      cell: (row) => selects(choices, `hitch-${row.frame}`, `frame ${row.frame}`),
    },
    nsColumn('Excess', (row) => row.excess_ns),
    limitColumn('Charged to'),
    textColumn('Cause', (row) => row.cause),
    nsColumn('Time', (row) => row.frame_ns),
    textColumn('Function', (row) => row.function),
    backtraceColumn((row) => row.backtrace),
  ];

  parent.append(section('hitches', 'Hitches', about, list.element));
  choices.watch(['selection'], ({ selection }) => {
    // One hitch is looked at as one of them all.
    const rows = [...hitches]
      .filter(([row]) => selection.hitch || selection.has[row])
      .map(([, hitch]) => hitch);
    const lostNs = rows.reduce((ns, row) => ns + row.excess_ns, 0);

    list.show(columns, rows, 'Excess');
    fill(
      about,
      'Frames much longer than their neighbours. ',
      rows.length < hitches.size
        ? `The selection has ${count(rows.length)} of the ${count(hitches.size)}. `
        : `${counted(rows.length, 'hitch loses', 'hitches lose')} ${duration(lostNs)}. `,
      hitches.size > 1 && selects(choices, 'hitches', 'Select them all.'),
    );
  });
}

export function addEvents(parent: HTMLElement, choices: Choices): void {
  if (choices.context.data.phases.length > 1) addPhases(parent, choices);
  if (choices.context.hitches.size) addHitches(parent, choices);
}
