// SPDX-License-Identifier: MIT

// Captured images, uniforms and shaders.

import { type Child, button, el } from '../base/dom';
import { count, joined } from '../base/format';
import type { Context } from './context';
import type { Item, Variable } from './data';

function enlarge(address: string, title: string): void {
  const dialog = el('dialog', { 'aria-label': title });

  dialog.append(
    el(
      'div',
      { class: 'bar' },
      title,
      button('Close', () => dialog.close()),
    ),
    el('img', { src: address, alt: title }),
  );
  dialog.addEventListener('click', () => dialog.close());
  dialog.addEventListener('close', () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

function image(address: string, title: string): HTMLElement {
  const opener = button('', () => enlarge(address, title), `Enlarge ${title}`);

  opener.append(el('img', { src: address, alt: title }));
  return el('figure', {}, opener, el('figcaption', {}, title));
}

/** GL stores a matrix column by column. */
function variable({ role, type, name, values, count: all }: Variable): HTMLElement {
  const [, columns, rows = columns] = /mat(\d)(?:x(\d))?/.exec(type) ?? [];
  const shown = columns ? values.slice(0, Number(columns) * Number(rows)) : values;
  const grid = el(
    'dd',
    { class: columns ? 'matrix' : 'values' },
    ...shown.map((value) => el('span', {}, value)),
  );

  if (columns) grid.style.gridTemplateRows = `repeat(${rows}, auto)`;
  return el(
    'div',
    {},
    el(
      'dt',
      {},
      `${role} ${type} `,
      el('strong', {}, name),
      shown.length < all && `, the first ${shown.length} of ${count(all)} values`,
    ),
    grid,
  );
}

function showItem({ report }: Context, item: Item, isOpen: boolean): HTMLElement {
  const data = report.contents.data[item.data];
  const title = joined([item.kind, item.name, item.detail]);

  if (typeof data === 'string' && item.kind !== 'shader') return image(data, title);

  const body =
    typeof data === 'string'
      ? el('pre', { tabindex: '0' }, data)
      : el('dl', { class: 'uniforms' }, ...data.map(variable));
  return Object.assign(el('details', {}, el('summary', {}, title), body), { open: isOpen });
}

function showItems(context: Context, items: Item[], areOpen = false): Child {
  return (
    items.length > 0 &&
    el('div', { class: 'items' }, ...items.map((item) => showItem(context, item, areOpen)))
  );
}

/** Contexts that link the same program each record its source. */
function sourcesOf({ report }: Context, hash: string | null): Item[] {
  const all = report.contents.items.filter((item) => item.kind === 'shader' && item.hash === hash);

  return all.filter((item, i) => all.findIndex(({ data }) => data === item.data) === i);
}

function ownItems({ report, listed }: Context, wanted: (item: Item) => boolean): Item[] {
  const place = report.contexts.indexOf(listed);

  return report.contents.items.filter(
    (item) => item.context === place && item.kind !== 'shader' && wanted(item),
  );
}

export function programSource(context: Context, hash: string | null): Child {
  return showItems(context, sourcesOf(context, hash), true);
}

export function frameContents(context: Context, row: number): Child {
  return showItems(
    context,
    ownItems(
      context,
      (item) => item.kind === 'swap-image' && item.frame === context.frameNumber(row),
    ),
  );
}

export function callContents(context: Context, row: number): Child {
  const own = ownItems(context, (item) => item.call === context.calls.number('call', row));

  return showItems(context, [...own, ...sourcesOf(context, context.calls.text('hash', row))]);
}
