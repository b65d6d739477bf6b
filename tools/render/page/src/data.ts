// SPDX-License-Identifier: MIT

// The shapes of what the command writes into a page: see tools/render/export/html.c, and --format json.

import type { Measure } from './format';

type Text = string | null;

export interface Packed {
  rows: number;
  columns: Record<string, string>;
}

export interface Source {
  command: string;
  api: Text;
  transport: Text;
  guest_renderer: Text;
  host_renderer: Text;
  width: Measure;
  height: Measure;
  versions: Record<string, Text>;
}

export interface Totals {
  calls: Measure;
  draws: Measure;
  bytes: Measure;
  guest_ns: Measure;
  wait_ns: Measure;
  host_ns: Measure;
  gpu_ns: Measure;
}

export interface Ranked extends Totals {
  steady_gpu_ns: Measure;
}

export interface Phase {
  phase: number;
  context: number;
  first_frame: number;
  last_frame: number;
  wall_ns: number;
  frame_ns: number;
  limit: Text;
  hitches: number;
}

export interface Hitch {
  frame: number;
  frame_ns: number;
  excess_ns: number;
  limit: Text;
  cause: Text;
  backtrace: Text;
}

export interface Summary {
  pid: Measure;
  context: number;
  sides: 'both' | 'guest' | 'host' | 'apitrace';
  /** Of those that `run --repeat` made, from 0. */
  run: number;
  runs: number;
  ending: { how: 'exit' | 'signal' | 'host-lost' | 'unknown'; status: Measure; signal: Text };
  /** Null for an ending that needs no mention. */
  ending_text: Text;
  verdict: string;
  advice: Text;
  notes: string[];
  frames_timed: number;
  draws: number;
  frame_stats: Record<
    'mean_ns' | 'median_ns' | 'p95_ns' | 'p99_ns' | 'max_ns' | 'low_1_percent_ns',
    Measure
  >;
  guest_ns: Measure;
  gpu_ns: Measure;
  gpu_timing: Text;
  worst_frame: { frame: Measure };
  passes: (Ranked & { target: Text; group: Text })[];
  programs: (Ranked & { program: number; program_hash: Text; program_label: Text })[];
  stalls: (Totals & { name: string; object: Text; why: Text; backtrace: Text })[];
  phases: Phase[];
  hitches: Hitch[];
  hitch_count: Measure;
  source: Source;
  contexts: { pid: Measure; context: number; run: number; frames: number; command: string }[];
}

export interface Item {
  kind: string;
  frame: Measure;
  call: Measure;
  hash: Text;
  name: string;
  detail: string;
  /** Its place in the contents' data: an image's address, or text. */
  data: number;
}

export type TrackName =
  'frames' | 'groups' | 'calls' | 'waits' | 'submits' | 'hostSubmits' | 'host' | 'gpu';

/** A table of `report --by`. */
export interface View {
  by: string;
  title: string;
  hint: string;
  /** The keys to show, with spaces between. */
  columns: string;
  rows: Record<string, Measure | string>[];
}

export interface ReportData {
  summary: Summary;
  mean_frame: [heading: string, text: string][];
  trust: [heading: string, text: string][];
  ranked_frames: number;
  ranked_gpu_frames: number;
  texts: string[];
  tracks: Record<TrackName, Packed>;
  calls: Packed;
  frames: Packed;
  tables: View[];
  contents: { items: Item[]; data: string[] };
  omissions: string[];
  /** Those with a sample that was rejected or lost. */
  untimed_passes: number[];
}

export interface Interval {
  low_ns: Measure;
  high_ns: Measure;
}

export interface Experiment {
  sentence: string;
  rounds: number;
  elapsed_ns: number;
  notes: string[];
  source: Source | null;
}

export interface Diagnosis extends Experiment {
  verdict: string;
  advice: Text;
  frame_ns: Measure;
  parts: (Interval & { part: string; cost_ns: number })[];
  rows: (Interval & { stub: string; stubs: string; saving_ns: Measure; note: Text })[];
}

export interface ShaderCosts extends Experiment {
  frames: number;
  rows: (Interval & {
    shader: string;
    total_ns: Measure;
    draws: Measure;
    per_draw_ns: Measure;
    per_frame_ns: Measure;
    significant: boolean | null;
    program_hash: Text;
    program_label: Text;
    note: Text;
  })[];
}

export interface Change extends Interval {
  frame: Measure;
  gl_call: Measure;
  program: Measure;
  name: Text;
  metric: string;
  old_ns: Measure;
  new_ns: Measure;
  ratio: Measure;
  difference_ns: Measure;
  significant: boolean | null;
  outlier: boolean | null;
  note: Text;
}

export interface Comparison {
  by: Text;
  sentence: Text;
  verdict: Text;
  alerts: string[];
  fields: [heading: string, text: string][];
  old: { file: string; frames_timed: number; source: Source };
  new: { file: string; frames_timed: number; source: Source };
  warnings: string[];
  rows: Change[];
}
