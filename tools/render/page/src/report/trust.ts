// SPDX-License-Identifier: MIT

// How far to trust the report, and what it was recorded on.

import { fields, notes, section } from '../base/dom';
import { environmentOf } from '../base/source';
import type { Choices } from './choices';

const PLACED =
  "A profile's CPU and GPU times may be from two runs, so the timeline draws GPU work as soon after its call as it could have run.";

export function addTrust(parent: HTMLElement, { context: { data, report } }: Choices): void {
  const { summary } = data;
  const hasTwoRuns =
    summary.sides === 'apitrace' && summary.gpu_ns !== null && summary.guest_ns !== null;
  const made = section(
    'trust',
    'How far to trust this',
    fields([
      ['Ending', summary.ending.how === 'exit' && `exit status ${summary.ending.status}`],
      ...data.trust,
      ...environmentOf(summary.source),
    ]),
    notes([
      ...summary.notes,
      ...data.omissions,
      ...report.omissions,
      ...(hasTwoRuns ? [PLACED] : []),
    ]),
  );

  made.dataset.short = 'Trust';
  parent.append(made);
}
