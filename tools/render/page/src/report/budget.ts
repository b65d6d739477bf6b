// SPDX-License-Identifier: MIT

// Where a mean one of the chosen frames goes.

import { type Metric, vocabulary } from '../base/data';
import { type Child, el, fill, hint, meter } from '../base/dom';
import { IN_UNITS, counted, duration, percent } from '../base/format';
import { labelOf } from '../base/limits';
import { background } from '../base/theme';
import type { Choices } from './choices';
import type { Context } from './context';
import { frameStats, isRare, meanOf, sharesOf } from './figures';
import type { Selection } from './selection';

/** Of the frame. */
const LEAST_SHARE = 0.005;
const WHERE_LARGE = ['host_blocked_ns', 'host_spin_ns', 'driver_thread_ns'];
const LARGE_SHARE = 0.1;

function line(name: Child, value: string, bar: Child, help = ''): HTMLElement {
  return el('div', { title: help }, el('dt', {}, name), el('dd', {}, value), el('dd', {}, bar));
}

function panel(id: string, title: string, lines: Child[], note: Child = null): Child {
  return (
    lines.some((each) => each) &&
    el('div', { id }, el('h3', {}, title), el('dl', {}, ...lines), note)
  );
}

function limits(context: Context, selection: Selection): Child {
  const { verdict, rows } = selection;
  const leftOut = verdict && selection.isTimed ? rows.length - verdict.frames_counted : 0;
  const lines = sharesOf(context, selection)
    .filter(({ share }) => share >= LEAST_SHARE)
    .map(({ look, share }) =>
      line(labelOf(look), percent(share, 1), meter(share, background(look))),
    );

  return (
    context.hasLimits &&
    !context.data.verdict.runs_ahead &&
    panel(
      'limits',
      'What the frame waits for',
      lines,
      leftOut > 0 &&
        hint(`Without ${counted(leftOut, 'hitch that does', 'hitches that do')} not recur.`),
    )
  );
}

function panels(context: Context, selection: Selection): Child[] {
  const { rows } = selection;
  const { guest, host, amounts, between, kernel, others } = vocabulary.metrics;
  const frameNs = frameStats(context, rows).mean;
  const other = (keys: string[]): Metric[] => others.filter(({ key }) => keys.includes(key));
  const mean = (metric: Metric): number => meanOf(context, rows, metric) ?? 0;

  const lineOf = (metric: Metric): Child => {
    const values = context.frames.column(metric.key);
    const having = rows.filter((row) => values[row] > 0);
    const show = IN_UNITS[metric.unit];

    if (!mean(metric)) return null;
    if (isRare(having.length, rows.length)) {
      const total = having.reduce((all, row) => all + values[row], 0);
      return line(
        metric.title,
        show(total),
        `in all, in ${counted(having.length, 'frame')}`,
        metric.help,
      );
    }
    return line(
      metric.title,
      show(mean(metric)),
      metric.unit === 'ns' && meter(mean(metric) / frameNs),
      metric.help,
    );
  };

  const isPart = ({ key }: Metric): boolean => key === 'frontend_ns';
  const inGuest = [
    guest[0],
    ...guest.filter(isPart),
    ...guest.slice(1).filter((metric) => !isPart(metric)),
  ];
  const onHost = [
    ...host,
    ...other(['gpu_ns']),
    ...other(WHERE_LARGE).filter((metric) => mean(metric) >= LARGE_SHARE * frameNs),
  ];
  const inKernel = kernel.map((metric) => ({ ...metric, title: `kernel ${metric.title}` }));
  const hasGuest = context.hasLimits && !context.isHostOnly;
  const which = rows.length > 1 ? 'mean frame' : 'frame';

  return [
    limits(context, selection),
    panel(
      'guest',
      `The guest's ${which}, ${duration(frameNs)}`,
      (hasGuest ? inGuest : other(['guest_ns'])).map(lineOf),
    ),
    panel(
      'host',
      hasGuest ? 'The host meanwhile' : `In a ${which} of ${duration(frameNs)}`,
      onHost.map(lineOf),
    ),
    panel('between', 'Between the two', [...between, ...inKernel].map(lineOf)),
    panel('amounts', `What a ${which} asks for`, amounts.map(lineOf)),
  ];
}

export function budgetOf(choices: Choices): HTMLElement {
  const holder = el('div', { id: 'budget', class: 'budget' });

  choices.watch(['selection'], ({ selection }) =>
    fill(holder, ...panels(choices.context, selection)),
  );
  return holder;
}
