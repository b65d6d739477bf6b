// SPDX-License-Identifier: MIT

// The most expensive calls of the open frame, or of those that a row or a finding stands for.

import { type Child, button, el, fill, hint } from '../base/dom';
import { counted } from '../base/format';
import { type Column, nsColumn, table, textColumn } from '../base/table';
import type { Choices } from './choices';
import { frameContents, programSource } from './contents';
import { COSTS, type Context, between } from './context';
import type { Matches } from './matches';
import { followedBy, linkTo } from './overview';

const MOST_EXPENSIVE = 10;

export function callTable(
  choices: Choices,
  rows: Iterable<number>,
  withFrames = false,
): HTMLElement {
  const { context } = choices;
  const { calls } = context;
  const nameOf = (row: number): string => calls.text('name', row) ?? '';
  const idColumn = (title: string, key: string): Column<number> => ({
    title,
    value: (row) => calls.number(key, row),
    cell: (row) => String(calls.number(key, row) ?? '-'),
  });
  const columns: Column<number>[] = [
    {
      ...textColumn('Call', nameOf),
      cell: (row) => button(nameOf(row), () => choices.go(choices.toCall(row))),
    },
    nsColumn('Largest', context.largestCost()),
    withFrames ? idColumn('Frame', 'frame') : idColumn('Program', 'program'),
    ...COSTS.map(([title, key]) => nsColumn<number>(title, (row) => calls.number(key, row))),
  ];

  return table('calls', columns, context.mostExpensive(rows, MOST_EXPENSIVE), 'Largest');
}

function whyCut(context: Context, row: number): string | null {
  const last = context.data.last_with_calls;

  return last !== null && context.frameNumber(row) > last
    ? `This page has calls only up to frame ${last}. Export with --frames for later ones.`
    : null;
}

function ofFrame(choices: Choices, frame: number): Child[] {
  const [first, end] = choices.context.callsOfFrame(frame);
  const title =
    end - first > MOST_EXPENSIVE
      ? `The most expensive of its ${counted(end - first, 'call')}`
      : 'Its calls';

  if (first === end)
    return [hint(whyCut(choices.context, frame) ?? 'No calls of this frame were kept.')];
  return [el('h3', {}, title), callTable(choices, between(first, end))];
}

function ofMatches(choices: Choices, { title, rows, hash }: Matches): Child[] {
  const { context, state } = choices;
  const followed = followedBy(context);
  const source =
    hash !== undefined &&
    (programSource(context, hash) ||
      (!context.report.is_anonymous &&
        !context.isHostOnly &&
        hint('For its source, record with --contents shaders.')));
  const elsewhere =
    followed &&
    !state.matches?.has.includes(1) &&
    linkTo(
      choices,
      followed,
      `They are in context ${followed.context}.`,
      '',
      state.matches?.ranking ?? 'timeline',
    );

  return [
    el(
      'div',
      { class: 'bar' },
      el('h3', {}, `${title}: ${counted(rows.length, 'call')} in ${state.selection.title}`),
      button('Show all calls', () =>
        choices.go({ ...choices.toCall(choices.state.call), calls: '' }),
      ),
    ),
    rows.length
      ? callTable(choices, rows, true)
      : hint(
          whyCut(context, state.selection.rows.at(-1) ?? 0) ?? 'The timeline has none of them. ',
          elsewhere,
        ),
    source,
  ];
}

/** It is drawn anew only if its rows change, so that a button in it keeps the focus. */
export function callListOf(choices: Choices): HTMLElement {
  const [list, contents] = [el('div'), el('div')];

  choices.watch(
    ['matches'],
    ({ matches }) => matches && fill(list, ...ofMatches(choices, matches)),
  );
  choices.watch(['matches', 'frame'], ({ matches, frame }) => {
    if (!matches) fill(list, ...ofFrame(choices, frame));
    fill(contents, frameContents(choices.context, frame));
  });
  return el('div', { id: 'frame-calls' }, list, contents);
}
