// SPDX-License-Identifier: MIT

// The top of every page, and the report's account of how far to trust it.

import type { ReportData, Source, Summary } from './data';
import { type Child, type Fact, el, facts, hint, notes, section } from './dom';
import { type Measure, bytes, count, counted, duration, fps, joined, percent } from './format';

const TIMING: Record<string, string> = {
  off: 'off',
  pass: 'by pass, which is approximate where passes overlap',
  draw: 'by draw',
  serial: "in serial, which slows frames; the draws' sum is not the frame time",
};

const OTHERS_LISTED = 8;

const PLACED =
  "A profile's CPU and GPU times may be from two runs, so the timeline draws GPU work as soon after its call as it could have run.";

const NAMES: Record<string, string> = {
  gl_driver: 'GL driver',
  queue: 'queueing',
  others: 'other contexts',
  fence: 'fence latency',
  fence_poll: 'fence latency until the VMM looked',
  submit: 'submits',
};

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

function budget(parts: Record<string, Measure>): string {
  const known = Object.entries(parts).filter(([, ns]) => ns);

  return joined(
    known.map(([key, ns]) => {
      const name = key.replace(/_ns$/, '');
      return `${NAMES[name] ?? name} ${duration(ns)}`;
    }),
  );
}

function between({ between: parts, source }: Summary): string {
  const polled = source.transport === 'device' && !!parts.fence_ns && parts.fence_poll_ns !== null;

  if (parts.fence_ns === null) return budget(parts);
  return joined(
    [
      budget({ ...parts, fence_poll_ns: null }),
      polled && `(${percent(parts.fence_poll_ns, parts.fence_ns)} of it until the VMM looked)`,
    ],
    ' ',
  );
}

function traffic({ per_frame: each }: Summary): string {
  const part = (key: string, noun: string, size?: string): string | false => {
    const amount = each[key];
    return !!amount && joined([counted(amount, noun), !!size && `(${bytes(each[size])})`], ' ');
  };

  return joined([
    part('draws', 'draw'),
    part('submits', 'submit', 'command_bytes'),
    part('round_trips', 'round trip'),
    part('uploads', 'upload', 'upload_bytes'),
    part('readbacks', 'readback', 'readback_bytes'),
    part('links', 'link'),
  ]);
}

export function verdict(summary: Summary): HTMLElement {
  const stats = summary.frame_stats;
  const figures: Fact[] = [
    ['frames', count(summary.frames_timed)],
    ['fps', fps(stats.mean_ns)],
    ['median', duration(stats.median_ns)],
    ['p95', duration(stats.p95_ns)],
    ['p99', duration(stats.p99_ns)],
    ['max', duration(stats.max_ns)],
    ['GPU', summary.gpu_ns !== null && duration(summary.gpu_ns)],
  ];
  const mean: Fact[] = [
    ['A mean frame', traffic(summary)],
    ['Guest', budget(summary.guest_budget)],
    ['Kernel', budget(summary.kernel)],
    ['Between', between(summary)],
    ['Host', budget(summary.host_budget)],
  ];
  const more = summary.frames_timed ? [facts(figures, 'figures'), facts(mean)] : [];
  const run = summary.runs > 1 && hint(`This is run ${summary.run + 1} of ${summary.runs}.`);
  const top = headline(summary.verdict, summary.advice, summary.source, run, ...more);

  if (summary.ending_text !== null) top.prepend(el('p', { class: 'ending' }, summary.ending_text));
  return top;
}

function samples(summary: Summary): string | false {
  const rejected = Object.entries(summary.samples).filter(
    ([status, amount]) => amount && status !== 'valid',
  );
  const why = joined(rejected.map(([status, amount]) => `${count(amount)} ${status}`));
  const all = summary.samples.valid + summary.samples_invalid;

  return (
    all > 0 && joined([`${count(summary.samples_invalid)} of ${count(all)} rejected`, why], ': ')
  );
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

function overhead({ overhead: cost, frame_stats: stats }: Summary): string {
  return joined(
    ['guest', 'host'].map((side) => {
      const ns = cost[`${side}_ns`] ?? null;
      return ns !== null && `${side} about ${duration(ns)} a frame (${percent(ns, stats.mean_ns)})`;
    }),
  );
}

export function trust({ summary, omissions }: ReportData): HTMLElement {
  const versions = Object.entries(summary.source.versions).map(
    ([name, version]) => version && `${name.replace('_gl', ' GL')} ${version}`,
  );
  const hasTwoRuns =
    summary.sides === 'apitrace' && summary.gpu_ns !== null && summary.guest_ns !== null;
  const estimatedNs = summary.compile_estimated_ns;

  return section(
    'trust',
    'How far to trust this',
    facts([
      ['Ending', summary.ending.how === 'exit' && `exit status ${summary.ending.status}`],
      ['GPU timing', summary.gpu_timing && TIMING[summary.gpu_timing]],
      ['Samples', samples(summary)],
      [
        'Draws',
        summary.sides === 'both' &&
          `${count(summary.draws_joined)} of ${count(summary.draws)} joined`,
      ],
      ['Records', summary.sides !== 'apitrace' && `${count(summary.records_dropped)} dropped`],
      [
        'Clocks',
        summary.clock.error_ns !== null && `aligned within ${duration(summary.clock.error_ns)}`,
      ],
      [
        'Compiling',
        !!estimatedNs &&
          `${percent(estimatedNs, summary.host_budget.compile_ns)} estimated from first draws`,
      ],
      ['Cost of recording', overhead(summary)],
      ['Versions', joined(versions)],
    ]),
    notes([...summary.notes, ...omissions, ...(hasTwoRuns ? [PLACED] : [])]),
    otherContexts(summary),
  );
}
