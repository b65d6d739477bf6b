// SPDX-License-Identifier: MIT

// Draws the page of the kind that the command asked for.

import 'uplot/dist/uPlot.min.css';
import './base/base.css';
import './report/report.css';

import { page } from './base/data';
import { el } from './base/dom';
import { themeButton } from './base/theme';
import { showReport } from './report/report';
import { showComparison } from './results/compare';
import { showDiagnosis } from './results/diagnosis';
import { showDiff } from './results/diff';
import { showShaderCosts } from './results/shaders';

const PAGES: Record<string, (main: HTMLElement, data: never) => void | Promise<void>> = {
  report: showReport,
  diagnose: showDiagnosis,
  shaders: showShaderCosts,
  diff: showDiff,
  compare: showComparison,
};

async function show(main: HTMLElement): Promise<void> {
  await PAGES[page.kind ?? ''](main, page.data as never);
}

const main = el('main');
document.body.append(el('header', {}, el('span', {}, 'virglprof'), themeButton()), main);
show(main).then(
  () => (document.body.dataset.ready = 'yes'),
  (cause: unknown) => {
    main.prepend(el('p', { role: 'alert' }, `This page could not be drawn: ${String(cause)}`));
    throw cause;
  },
);
