// SPDX-License-Identifier: MIT

// The top of every page, and the report's account of how far to trust it.

import type { ReportData, Source, Summary } from './data';
import { type Child, type Field, el, fields, hint, notes, section } from './dom';
import { count, counted, duration, fps, joined } from './format';

const OTHERS_LISTED = 8;

const PLACED =
  "A profile's CPU and GPU times may be from two runs, so the timeline draws GPU work as soon after its call as it could have run.";

export function describeSource(source: Source): string {
  const renderer = source.host_renderer ?? source.guest_renderer;

  return joined([
    source.width !== null && `${source.width}x${source.height}`,
    source.transport !== null && source.transport !== 'none' && `over ${source.transport}`,
    renderer && `on ${renderer}`,
  ]);
}

export function headline(
  sentence: string,
  advice: string | null,
  source: Source | null,
  ...more: Child[]
): HTMLElement {
  document.title = joined([source?.command ?? null, 'virglprof'], ' - ');
  return el(
    'section',
    { id: 'verdict' },
    el('h1', {}, sentence),
    advice !== null && el('p', {}, advice),
    source &&
      el('p', { class: 'source' }, el('code', {}, source.command), ' ', describeSource(source)),
    ...more,
  );
}

export function verdict({ summary, mean_frame: mean }: ReportData): HTMLElement {
  const stats = summary.frame_stats;
  const numbers: Field[] = [
    ['frames', count(summary.frames_timed)],
    ['fps', fps(stats.mean_ns)],
    ['1% low', fps(stats.low_1_percent_ns)],
    ['median', duration(stats.median_ns)],
    ['p95', duration(stats.p95_ns)],
    ['p99', duration(stats.p99_ns)],
    ['max', duration(stats.max_ns)],
    ['GPU', summary.gpu_ns !== null && duration(summary.gpu_ns)],
  ];
  const more = summary.frames_timed ? [fields(numbers, 'numbers'), fields(mean)] : [];
  const run = summary.runs > 1 && hint(`This is run ${summary.run + 1} of ${summary.runs}.`);
  const top = headline(summary.verdict, summary.advice, summary.source, run, ...more);

  if (summary.ending_text !== null) top.prepend(el('p', { class: 'ending' }, summary.ending_text));
  return top;
}

function otherContexts(summary: Summary): Child {
  const others = summary.contexts
    .filter(
      ({ pid, context, frames }) => frames && (pid !== summary.pid || context !== summary.context),
    )
    .sort((a, b) => b.frames - a.frames);
  const listed = others.slice(0, OTHERS_LISTED).map(({ pid, context, run, frames }) => {
    const about = joined([summary.runs > 1 && `run ${run + 1}`, counted(frames, 'frame')]);
    return `${pid ?? 'host'}:${context} (${about})`;
  });
  const more = others.length > listed.length && `${count(others.length - listed.length)} more`;

  return (
    others.length > 0 &&
    hint(`This is one context. Export with --context for another: ${joined([...listed, more])}.`)
  );
}

export function trust({ summary, trust: found, omissions }: ReportData): HTMLElement {
  const versions = Object.entries(summary.source.versions).map(
    ([name, version]) => version && `${name.replace('_gl', ' GL')} ${version}`,
  );
  const hasTwoRuns =
    summary.sides === 'apitrace' && summary.gpu_ns !== null && summary.guest_ns !== null;

  return section(
    'trust',
    'How far to trust this',
    fields([
      ['Ending', summary.ending.how === 'exit' && `exit status ${summary.ending.status}`],
      ...found,
      ['Versions', joined(versions)],
    ]),
    notes([...summary.notes, ...omissions, ...(hasTwoRuns ? [PLACED] : [])]),
    otherContexts(summary),
  );
}
