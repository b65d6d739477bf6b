// SPDX-License-Identifier: MIT

// The command's sentences, with what they quote set as code. One that sends the reader to a command
// for what the page holds leads there instead.

import { type Child, el } from './dom';
import { capitalised } from './format';

/** Makes a link to a part of the page, or gives null if the page lacks it. */
export type Linker = (id: string, text: string) => Child;

const HELD: Record<string, [id: string, words: string]> = {
  "'report --by symbol'": ['symbols', 'the table of sampled functions'],
  "'report --by function'": ['functions', 'the table of calls'],
  "'report --by program'": ['programs', 'the table of programs'],
  "'report --by process'": ['overview', 'the overview'],
  "'report --by submit'": ['timeline', 'the timeline'],
  "'report --hitches'": ['hitches', 'the table of hitches'],
  "'virglprof inspect'": ['contents', 'the timeline'],
  'the most expensive pass below': ['passes', 'the most expensive pass'],
  'the stalls': ['stalls', 'the stalls'],
};

const PIECE = /('(?:virglprof|report|run|dmesg)\b[^']*'|the most expensive pass below|the stalls)/;

export function prose(text: string, link: Linker = () => null): Child[] {
  return text.split(PIECE).map((piece, i, pieces) => {
    const [id, words] = HELD[piece] ?? [];
    const opens = i % 2 === 1 && /(^|\. )$/.test(pieces[i - 1]);

    if (i % 2 === 0) return piece;
    return (
      (id && link(id, opens ? capitalised(words) : words)) ||
      (piece.startsWith("'") ? el('code', {}, piece) : piece)
    );
  });
}

/** The first sentence is the answer, and the others are set lighter. */
export function headlineOf(text: string, link?: Linker): Child[] {
  const [, first = text, rest] = /^(.{20,}?\.)( [A-Z0-9].*)$/s.exec(text) ?? [];

  return [...prose(first, link), !!rest && el('span', {}, ...prose(rest, link))];
}
