// SPDX-License-Identifier: MIT

// Reads the JSON that the command put in the page, and draws the page of its kind.

import 'uplot/dist/uPlot.min.css';
import './page.css';

import type { Comparison, Diagnosis, ReportData, ShaderCosts } from './data';
import { el } from './dom';
import { showComparison, showDiagnosis, showShaderCosts } from './experiments';
import { showReport } from './report';
import { themeButton } from './theme';

async function show(main: HTMLElement): Promise<void> {
  const holder = document.getElementById('data');
  const data: unknown = JSON.parse(holder?.textContent ?? '');

  holder?.remove();
  switch (holder?.dataset.kind) {
    case 'diagnose':
      return showDiagnosis(main, data as Diagnosis);
    case 'shaders':
      return showShaderCosts(main, data as ShaderCosts);
    case 'diff':
      return showComparison(main, data as Comparison);
    default:
      return showReport(main, data as ReportData);
  }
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
