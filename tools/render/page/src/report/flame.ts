// SPDX-License-Identifier: MIT

// The sections on CPU samples: both sides' flame graphs, and the functions that have most time.

import { type Child, button, el, fill, hint, section } from '../base/dom';
import { signedDuration } from '../base/format';
import { type Look, legend } from '../base/limits';
import { type Column, Table, nsColumn, numberColumn, textColumn } from '../base/table';
import type { Choices } from './choices';
import type { Side } from './data';
import { FlameGraph, LAYERS } from './flame_graph';
import { restOf } from './selection';
import { type FunctionTimes, Stacks, type Times } from './stacks';

const SIDES: Side[] = ['guest', 'host'];

function plain(name: string, colour: string, meaning: string): Look {
  return { name, colour, meaning, ink: 'plain' };
}

const CHANGES = [
  plain('more than in the other frames', 'more', ''),
  plain('the same', 'same', ''),
  plain('less', 'less', ''),
];

function functionColumns(
  choices: Choices,
  stacks: Stacks,
  hasRest: boolean,
): Column<FunctionTimes>[] {
  const nameOf = (row: FunctionTimes): string => stacks.nameOf(row.node);
  const open = (row: FunctionTimes): Child =>
    choices.link({ search: nameOf(row), at: 'flame' }, 'jump', nameOf(row));

  return [
    { ...textColumn('Function', nameOf), cell: open },
    {
      ...numberColumn(
        'Change',
        (row) => (hasRest ? row.selfNs - row.restNs : null),
        signedDuration,
      ),
      help: 'Of its own time, against the other frames',
    },
    nsColumn('In itself', (row) => row.selfNs),
    nsColumn('With its calls', (row) => row.totalNs),
    textColumn('Side', (row) => stacks.sideOf(row.node)),
    textColumn('Layer', (row) => stacks.text('layer', row.node)),
    textColumn('Where', (row) => stacks.placeOf(row.node) ?? stacks.text('module', row.node)),
  ];
}

function searchBox(choices: Choices): HTMLElement {
  const box = el('input', {
    type: 'search',
    placeholder: 'Search',
    'aria-label': 'Search the stacks',
  });

  box.addEventListener('input', () => choices.go({ search: box.value, at: 'flame' }, 'adjustment'));
  choices.watch(['search'], ({ search }) => (box.value = search));
  return box;
}

function whyNot(choices: Choices, side: Side): Child {
  const { summary } = choices.context.data;
  const isRecorded = summary.sides === 'both' || summary.sides === side;
  const reason = summary.cpu_sampling[side].why_not;

  return isRecorded && hint(`The ${side} has no CPU samples${reason ? `: ${reason}` : ''}.`);
}

export function addFlameGraphs(parent: HTMLElement, choices: Choices): void {
  const { context } = choices;
  if (!context.tables.samples.rows) return;

  const stacks = new Stacks(context);
  const graphs = SIDES.map((side) =>
    stacks.roots[side].length ? new FlameGraph(stacks, side) : null,
  );
  const layers = new Set([...stacks.parents.keys()].map((node) => stacks.text('layer', node)));
  const looks = Object.entries(LAYERS).flatMap(([name, look]) =>
    layers.has(name) ? [plain(name, ...look)] : [],
  );
  const [keys, about, list] = [el('div'), hint(), new Table<FunctionTimes>('sampled functions')];
  const toggle = button('Against the other frames', () =>
    choices.go({ flame: choices.state.againstRest ? '' : 'rest', at: 'flame' }),
  );
  let times: Times;
  let rest: Times | null;
  let span: string;

  parent.append(
    section(
      'flame',
      'Flame graphs',
      el('div', { class: 'bar' }, keys, el('div', { class: 'tools' }, searchBox(choices), toggle)),
      ...graphs.map((graph, i) => graph?.element ?? whyNot(choices, SIDES[i])),
      hint(
        'A function is under its caller. Click one to zoom, and one above it to zoom out. Keys: arrows, Enter and Escape.',
      ),
    ),
    section('symbols', 'Sampled functions', about, list.element),
  );

  choices.watch(['selection', 'againstRest'], ({ selection, againstRest }) => {
    const canCompare = !!selection.key && restOf(context, selection).length > 0;

    times = stacks.timesOf(selection);
    rest = canCompare && againstRest ? stacks.timesBeside(selection) : null;
    span = (selection.key || selection.isTimed) && selection.rows.length > 1 ? 'a frame' : 'in all';
    Object.assign(toggle, {
      disabled: !canCompare,
      ariaPressed: String(!!rest),
      title: canCompare ? '' : 'Select some frames first',
    });
    fill(keys, legend(rest ? CHANGES : looks));
    fill(about, `CPU time ${span}, on any thread. A row finds its function in the flame graphs.`);
    list.show(
      functionColumns(choices, stacks, !!rest),
      stacks.byFunction(times, rest),
      rest ? 'Change' : 'In itself',
    );
  });
  choices.watch(['selection', 'againstRest', 'search'], ({ search }) => {
    const found = search ? stacks.timesMatching(search, times) : null;

    for (const graph of graphs) graph?.show({ times, rest, found, span });
  });
}
