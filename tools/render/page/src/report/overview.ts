// SPDX-License-Identifier: MIT

// Every process and context of the run, with its phases and hitches along one axis of time.

import { type Child, el, hint, placed, section } from '../base/dom';
import { type Measure, counted, duration, fps, joined, percent } from '../base/format';
import { LOOKS, labelOf, legend, lookOf } from '../base/limits';
import { type Column, numberColumn, table, textColumn } from '../base/table';
import { background } from '../base/theme';
import type { Choices } from './choices';
import type { Context } from './context';
import type { ListedContext } from './data';

/** Hitches that are nearer than this part of the run share a mark. */
const MARKS = 200;

export function titleOf({ name, pid, context }: ListedContext): string {
  return `${name}${pid === null ? '' : ` (${pid})`}, context ${context}`;
}

/** The context that it waits for, if the page has that. */
export function followedBy({ report, listed, data }: Context): ListedContext | null {
  const isFollowed = ({ pid, run, context, detail }: ListedContext): boolean =>
    !!detail &&
    pid === listed.pid &&
    run === listed.run &&
    context === data.summary.waits_for.context;

  return report.contexts.find(isFollowed) ?? null;
}

export function linkTo(
  choices: Choices,
  listed: ListedContext,
  text: string,
  frames = '',
  at = 'verdict',
): HTMLAnchorElement {
  const isFirst = listed === choices.context.report.contexts[0];

  return choices.link({ context: isFirst ? '' : listed.selector, frames, at }, 'jump', text);
}

function startOf(listed: ListedContext): Measure {
  return listed.detail?.phases[0]?.start_ns ?? null;
}

function strip(choices: Choices, listed: ListedContext, startNs: number, lengthNs: number): Child {
  const { phases = [], hitches = [] } = listed.detail ?? {};
  const taken = new Set<number>();
  const mark = (frames: string, title: string, style: string): HTMLElement => {
    const made = linkTo(choices, listed, '', frames, 'frames');
    return Object.assign(made, { title, ariaLabel: title, className: style, tabIndex: -1 });
  };

  const bars = phases.map((phase) => {
    const title = joined([`Phase ${phase.phase}`, `${fps(phase.frame_ns)} fps`, phase.limit]);
    const made = mark(`phase-${phase.phase}`, title, 'phase');

    made.style.background = background(lookOf(phase.limit));
    return placed(made, (phase.start_ns - startNs) / lengthNs, phase.wall_ns / lengthNs);
  });
  const marks = [...hitches]
    .sort((a, b) => b.excess_ns - a.excess_ns)
    .flatMap((hitch) => {
      const left = (hitch.start_ns + hitch.frame_ns / 2 - startNs) / lengthNs;
      const title = `Hitch at frame ${hitch.frame}, ${duration(hitch.frame_ns)}`;

      if (taken.has(Math.round(left * MARKS))) return [];
      taken.add(Math.round(left * MARKS));
      return [placed(mark(`hitch-${hitch.frame}`, title, 'hitch'), left, 0)];
    });
  return el('div', { class: 'strip' }, ...bars, ...marks);
}

function nameCell(choices: Choices, listed: ListedContext): Child {
  if (listed === choices.context.listed)
    return el('strong', { 'aria-current': 'true' }, titleOf(listed));
  return listed.detail ? linkTo(choices, listed, titleOf(listed)) : titleOf(listed);
}

export function addOverview(parent: HTMLElement, choices: Choices): void {
  const { contexts } = choices.context.report;
  const phases = contexts.flatMap(({ detail }) => detail?.phases ?? []);
  const startNs = phases.reduce((ns, phase) => Math.min(ns, phase.start_ns), Infinity);
  const lengthNs = phases.reduce(
    (ns, phase) => Math.max(ns, phase.start_ns + phase.wall_ns - startNs),
    0,
  );
  const limitOf = (row: ListedContext): string | null => row.detail?.summary.limit ?? null;
  const shareColumn = (title: string, key: 'host_share' | 'gpu_share'): Column<ListedContext> => ({
    ...numberColumn(
      title,
      (row) => row.process?.[key] ?? null,
      (share) => percent(share, 1),
    ),
    help: 'What all the contexts of its process took, as a share of the whole run',
  });

  const columns: Column<ListedContext>[] = [
    { ...textColumn('Context', titleOf), cell: (row) => nameCell(choices, row) },
    {
      ...textColumn('When', () => null),
      value: startOf,
      cell: (row) => strip(choices, row, startNs, lengthNs),
    },
    numberColumn('Run', (row) => (contexts.some(({ run }) => run) ? row.run + 1 : null)),
    numberColumn('Frames', (row) => row.frames),
    {
      title: 'fps',
      value: (row) => 1e9 / (row.detail?.summary.frame_stats.mean_ns ?? NaN) || null,
      cell: (row) => fps(row.detail?.summary.frame_stats.mean_ns ?? null),
    },
    {
      ...textColumn('Limit', limitOf),
      cell: (row) => (limitOf(row) ? labelOf(lookOf(limitOf(row))) : '-'),
    },
    numberColumn('Hitches', (row) =>
      row.detail?.summary.frames_timed ? row.detail.hitches.length : null,
    ),
    numberColumn('Calls', (row) => row.calls || null),
    shareColumn("Process's host", 'host_share'),
    shareColumn("Process's GPU", 'gpu_share'),
  ];
  const listedOnly = contexts.filter(({ detail }) => !detail).length;

  if (contexts.length < 2) return;
  parent.append(
    section(
      'overview',
      'Overview',
      hint(
        joined(
          [
            `Every context${lengthNs ? `, over ${duration(lengthNs)}: a bar is a phase, and ▼ a hitch` : ''}.`,
            listedOnly > 0 &&
              `${counted(listedOnly, 'context')} can be opened only by exporting with --context.`,
          ],
          ' ',
        ),
      ),
      legend(LOOKS.filter((look) => phases.some(({ limit }) => lookOf(limit) === look))),
      table('contexts', columns, contexts),
    ),
  );
}
