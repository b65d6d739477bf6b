// SPDX-License-Identifier: MIT

// Puts the report together, and keeps what is chosen in the address, so that it can be pointed to.

import { Capture } from './capture';
import { lowerBound } from './columns';
import type { ReportData } from './data';
import { el } from './dom';
import { addFrameChart } from './frame_chart';
import { rankings } from './rankings';
import { addTimeline } from './timeline';
import { trust, verdict } from './verdict';

/** Of the frames that have calls, if any has, the one whose time is nearest the median. */
function typicalFrame(capture: Capture): number {
  const medianNs = capture.data.summary.frame_stats.median_ns ?? 0;
  const framesOfCalls = capture.calls.column('frame');
  let [best, bestNs] = [-1, Infinity];

  capture.frames.column('frame').forEach((number, row) => {
    const offNs = Math.abs(capture.frameNs(row) - medianNs);
    const hasCalls = (): boolean => framesOfCalls[lowerBound(framesOfCalls, number)] === number;

    if (offNs < bestNs && (!framesOfCalls.length || hasCalls())) [best, bestNs] = [row, offNs];
  });
  return best;
}

function followAddress(capture: Capture): void {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const frame = capture.frameRow(Number(wanted.get('frame') ?? -1));

  capture.openFrame(frame >= 0 ? frame : typicalFrame(capture));
  if (wanted.has('call'))
    capture.chooseCall(lowerBound(capture.calls.column('call'), Number(wanted.get('call'))));
}

function writeAddress(capture: Capture): void {
  const chosen = new URLSearchParams();

  if (capture.frame >= 0)
    chosen.set('frame', String(capture.frames.number('frame', capture.frame)));
  if (capture.call >= 0) chosen.set('call', String(capture.calls.number('call', capture.call)));
  history.replaceState(null, '', `#${chosen.toString()}`);
}

export async function showReport(main: HTMLElement, data: ReportData): Promise<void> {
  main.append(verdict(data));

  const capture = await Capture.unpack(data);
  if (capture.frames.rows) addFrameChart(main, capture);
  if (capture.frames.rows || capture.calls.rows) addTimeline(main, capture);
  main.append(el('div', {}, ...rankings(data)), trust(data));

  followAddress(capture);
  addEventListener('hashchange', () => followAddress(capture));

  // Browsers limit how often an address may change, and a held key goes past that.
  let timer = 0;
  capture.onChoice(() => {
    clearTimeout(timer);
    timer = setTimeout(() => writeAddress(capture), 200);
  });
}
