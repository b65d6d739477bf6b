// SPDX-License-Identifier: MIT

// A table that sorts by any column: amounts downward, names upward, and what is missing last.

import { type Child, button, el, fill } from './dom';
import { type Measure, count, duration } from './format';

const FIRST_SHOWN = 12;

export interface Column<Row> {
  title: string;
  value: (row: Row) => number | string | null;
  cell: (row: Row) => Child;
  isText?: boolean;
}

export function textColumn<Row>(title: string, value: (row: Row) => string | null): Column<Row> {
  return { title, value, cell: (row) => value(row) ?? '-', isText: true };
}

export function numberColumn<Row>(
  title: string,
  value: (row: Row) => Measure,
  show = count,
): Column<Row> {
  return { title, value, cell: (row) => show(value(row)) };
}

export function nsColumn<Row>(title: string, value: (row: Row) => Measure): Column<Row> {
  return numberColumn(title, value, duration);
}

function compare(a: number | string | null, b: number | string | null, direction: number): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === 'number' && typeof b === 'number') return direction * (a - b);
  return direction * String(a).localeCompare(String(b), 'en', { numeric: true });
}

/** The rows start in the order given. Columns in which none has a value are left out. */
export function table<Row>(all: Column<Row>[], given: Row[]): HTMLElement {
  const columns = all.filter((column) => given.some((row) => column.value(row) !== null));
  const styleOf = (column: Column<Row>): string => (column.isText ? 'text' : 'number');
  const body = el('tbody');
  const rows = [...given];
  let shown = rows.length > 1.5 * FIRST_SHOWN ? FIRST_SHOWN : rows.length;

  const more = button(`Show all ${count(rows.length)}`, () => {
    shown = rows.length;
    showRows();
  });

  function showRows(): void {
    const cellsOf = (row: Row): Child[] =>
      columns.map((column) => el('td', { class: styleOf(column) }, column.cell(row)));

    fill(body, ...rows.slice(0, shown).map((row) => el('tr', {}, ...cellsOf(row))));
    more.hidden = shown >= rows.length;
  }

  const headings = columns.map((column) => {
    const heading = el('th', { scope: 'col', class: styleOf(column) });

    heading.append(
      button(column.title, () => {
        const ascending = heading.ariaSort ? heading.ariaSort === 'descending' : column.isText;

        for (const other of headings) other.ariaSort = null;
        heading.ariaSort = ascending ? 'ascending' : 'descending';
        rows.sort((a, b) => compare(column.value(a), column.value(b), ascending ? 1 : -1));
        showRows();
      }),
    );
    return heading;
  });

  showRows();
  return el(
    'div',
    { class: 'table' },
    el('table', {}, el('thead', {}, el('tr', {}, ...headings)), body),
    more,
  );
}
