// SPDX-License-Identifier: MIT

// The shapes of a report's page: see tools/render/export/html*.c.

import type { Finding, Source, Text } from '../base/data';
import type { Measure } from '../base/format';

export interface Packed {
  rows: number;
  columns: Record<string, string>;
}

export interface LocatedFinding extends Finding {
  /** Its bit in the `paths` of frames and calls, or 0 if it is not of a slow path. */
  path: number;
  hitch_ns: number;
}

/** What the command says of a context, or of one of its phases. */
export interface Verdict {
  headline: Text;
  advice: Text;
  findings: LocatedFinding[];
  /** Those that gain too little for a report to list them. */
  minor: LocatedFinding[];
  /** Of the frames that count for the limit, in the vocabulary's order. */
  shares_ns: number[];
  frame_ns: Measure;
  frames_counted: number;
  runs_ahead: boolean;
}

export interface Phase {
  phase: number;
  first_frame: number;
  last_frame: number;
  start_ns: number;
  wall_ns: number;
  frame_ns: number;
  limit: Text;
  hitches: number;
  has_cap: boolean;
  has_backlog: boolean;
  verdict: Verdict | null;
}

export interface Hitch {
  frame: number;
  start_ns: number;
  frame_ns: number;
  usual_ns: number;
  excess_ns: number;
  limit: Text;
  cause: Text;
  function: Text;
  backtrace: Text;
}

export interface Summary {
  sides: 'both' | 'guest' | 'host' | 'apitrace';
  runs: number;
  ending: { how: 'exit' | 'signal' | 'host-lost' | 'unknown'; status: Measure };
  /** Null for an ending that needs no mention. */
  ending_text: Text;
  notes: string[];
  limit: Text;
  frames_timed: number;
  draws: number;
  frame_stats: { mean_ns: Measure };
  guest_ns: Measure;
  gpu_ns: Measure;
  gpu_timing: Text;
  waits_for: { context: Measure };
  cpu_sampling: Record<Side, { why_not: Text }>;
  source: Source;
}

export type Side = 'guest' | 'host';
export type RankingName = 'passes' | 'programs' | 'stalls' | 'functions' | 'groups';
export type TrackName =
  'frames' | 'groups' | 'calls' | 'waits' | 'submits' | 'hostSubmits' | 'host' | 'gpu';

export interface Detail {
  summary: Summary;
  verdict: Verdict;
  phases: Phase[];
  hitches: Hitch[];
  /** Null unless they take much time. */
  hitches_verdict: Verdict | null;
  mixes_gpu_and_host: boolean;
  trust: [heading: string, text: string][];
  omissions: string[];

  frames: Packed;
  calls: Packed;
  /** The export left out the calls of frames after this. */
  last_with_calls: Measure;
  /** What each cost in each frame. */
  slow_paths: Packed;
  tracks: Record<TrackName, Packed>;

  rankings: Record<RankingName, { keys: Packed; sums: Packed }>;
  passes: Packed;
  /** Frames after these are in no table, and in no flame graph. */
  last_ranked: Measure;
  last_sampled: Measure;

  nodes: Packed;
  samples: Packed;
  places: { name: string; module: string; place: string }[];
}

export interface ListedContext {
  selector: string;
  name: string;
  pid: Measure;
  context: number;
  /** Of those that `run --repeat` made, from 0. */
  run: number;
  frames: number;
  calls: number;
  process?: { host_share: Measure; gpu_share: Measure };
  detail: Detail | null;
}

export interface Variable {
  role: string;
  type: string;
  name: string;
  count: number;
  values: string[];
}

export interface Item {
  kind: string;
  /** Its place in the list of contexts. */
  context: Measure;
  frame: Measure;
  call: Measure;
  hash: Text;
  name: string;
  detail: string;
  /** Its place in the contents' data: an image's address, a shader's text, or uniforms. */
  data: number;
}

export interface ReportData {
  /** The first is the one that a report describes. */
  contexts: ListedContext[];
  /** How many the export was told to leave out. */
  other_contexts: number;
  /** The place of the context that has the last call. */
  ended: Measure;
  ending_advice: Text;
  is_anonymous: boolean;
  texts: string[];
  contents: { items: Item[]; data: (string | Variable[])[] };
  omissions: string[];
}
