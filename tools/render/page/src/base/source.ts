// SPDX-License-Identifier: MIT

// What was measured, and on what.

import { type Source, vocabulary } from './data';
import { type Child, type Field, el } from './dom';
import { joined } from './format';

/** A longer command has to be asked for. */
const LONGEST_SHOWN = 160;

function describe(source: Source): string {
  const renderer = source.host_renderer ?? source.guest_renderer;

  return joined([
    source.width !== null && `${source.width}x${source.height}`,
    source.transport !== null && source.transport !== 'none' && `over ${source.transport}`,
    renderer && `on ${renderer}`,
  ]);
}

export function sourceLine(source: Source | null): Child {
  if (!source) return null;

  const command = el('code', {}, source.command);
  return source.command.length <= LONGEST_SHOWN
    ? el('p', { class: 'source' }, command, ' ', describe(source))
    : el(
        'details',
        { class: 'source' },
        el('summary', {}, `${source.name}, ${describe(source)}`),
        command,
      );
}

export function environmentOf(source: Source | null): Field[] {
  return Object.entries(vocabulary.environment).map(([key, title]) => [
    title,
    source?.environment[key] ?? null,
  ]);
}
