// SPDX-License-Identifier: MIT

// Adds up what each pass, program, stall, function or group cost in the chosen frames.
// The page cannot run the analysis, so it gets each row's cost in each frame, and only adds up.

import type { Measure } from '../base/format';
import type { Context } from './context';
import type { RankingName } from './data';
import { type Selection, selectionTest } from './selection';

const SUMMED = [
  'calls',
  'draws',
  'bytes',
  'guest_ns',
  'wait_ns',
  'host_ns',
  'gpu_ns',
  'guest_compile_ns',
  'host_compile_ns',
] as const;

/** The CPU times are without compiling, which says nothing of what the next frame will cost. */
export interface Total extends Record<(typeof SUMMED)[number], Measure> {
  entry: number;
  /** That it occurs in. */
  frames: number;
  /** Its GPU time in the one in which that is most. */
  peak_ns: number;
}

export function totalsOf(context: Context, ranking: RankingName, selection: Selection): Total[] {
  const { keys, sums } = context.rankings[ranking];
  const [entries, frames] = [sums.column('entry'), sums.column('frame')];
  const isChosen = selectionTest(context, selection);
  const rows = Int32Array.from(entries.keys()).filter((row) => isChosen(frames[row]));
  const totals: Total[] = new Array<Total>(keys.rows);

  for (const row of rows) {
    const total = (totals[entries[row]] ??= {
      entry: entries[row],
      frames: 0,
      peak_ns: 0,
    } as Total);

    total.frames++;
    total.peak_ns = Math.max(total.peak_ns, sums.column('gpu_ns')[row]);
  }

  const found = totals.filter(() => true);
  for (const key of SUMMED) {
    const [values, added] = [sums.column(key), new Float64Array(keys.rows).fill(-1)];

    for (const row of rows) {
      if (values[row] >= 0) added[entries[row]] = Math.max(added[entries[row]], 0) + values[row];
    }
    for (const total of found) total[key] = added[total.entry] < 0 ? null : added[total.entry];
  }
  for (const total of found) {
    total.guest_ns &&= Math.max(total.guest_ns - (total.guest_compile_ns ?? 0), 0);
    total.host_ns &&= Math.max(total.host_ns - (total.host_compile_ns ?? 0), 0);
  }
  return found;
}
