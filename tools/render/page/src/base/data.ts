// SPDX-License-Identifier: MIT

// The shapes that all pages share: see tools/render/export/html_vocabulary.c, and --format json.

import type { Measure } from './format';

export type Text = string | null;

export interface Source {
  command: string;
  name: string;
  api: Text;
  transport: Text;
  guest_renderer: Text;
  host_renderer: Text;
  width: Measure;
  height: Measure;
  versions: Record<string, Text>;
  environment: Record<string, Text>;
}

export interface Finding {
  id: string;
  title: string;
  who: 'author' | 'admin' | 'driver';
  gain_ns: Measure;
  gain_kind: 'ceiling' | 'modelled' | 'measured' | null;
  low_ns: Measure;
  high_ns: Measure;
  evidence: Text;
  site: Text;
  backtrace: Text;
  fix: Text;
  image: Text;
}

export interface Metric {
  key: string;
  title: string;
  unit: 'ns' | 'count' | 'bytes';
  help: string;
  needs_every_frame: boolean;
}

export interface Vocabulary {
  /** "SUBJECT limits the frame: N% of it is WHAT." */
  limits: { key: string; name: string; subject: Text; what: Text }[];
  metrics: Record<'guest' | 'host' | 'amounts' | 'between' | 'kernel' | 'others', Metric[]>;
  environment: Record<string, string>;
  /** What each removes. */
  stubs: Record<string, string>;
  findings: Record<
    string,
    { title: string; who: string; why: string; fix: string; before: Text; after: Text }
  >;
}

const holder = document.getElementById('data');

/** What the command wrote into this page. */
export const page = {
  kind: holder?.dataset.kind,
  data: JSON.parse(holder?.textContent ?? '') as { vocabulary: Vocabulary },
};
export const { vocabulary } = page.data;

holder?.remove();
