// SPDX-License-Identifier: MIT

// A table that filters by its columns of text, and sorts by any column: amounts downward, names upward, and
// what is missing last. The column that ranks the rows should come second, so that it is seen at any
// width.

import { type Child, button, el, fill, hint } from './dom';
import { type Measure, count, duration } from './format';

const FIRST_SHOWN = 10;
const MORE_SHOWN = 200;
const LEAST_FILTERED = 3;

export interface Column<Row> {
  title: string;
  value: (row: Row) => number | string | null;
  cell: (row: Row) => Child;
  isText?: boolean;
  help?: string;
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

/** Shows the innermost function, and the callers on request. */
export function backtrace(text: string | null): Child {
  const [first, ...callers] = text?.split(' < ') ?? [];

  if (!callers.length) return text && el('code', {}, text);
  return el(
    'details',
    { class: 'backtrace' },
    el('summary', {}, el('code', {}, first)),
    ...callers.map((caller) => el('code', {}, caller)),
  );
}

export function backtraceColumn<Row>(value: (row: Row) => string | null): Column<Row> {
  return { ...textColumn('From', value), cell: (row) => backtrace(value(row)) ?? '-' };
}

const collator = new Intl.Collator('en', { numeric: true });

function compare(a: number | string | null, b: number | string | null, direction: number): number {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  if (typeof a === 'number' && typeof b === 'number') return direction * (a - b);
  return direction * collator.compare(String(a), String(b));
}

/** The reader's order and filter outlast the rows. */
export class Table<Row> {
  readonly element: HTMLElement;

  private readonly filter: HTMLInputElement;
  private readonly head = el('tr');
  private readonly body = el('tbody');
  private readonly foot = el('div');
  private columns: Column<Row>[] = [];
  private rows: Row[] = [];
  private ranked: string | null = null;
  private order: { title: string; ascending: boolean } | null = null;
  private shown = FIRST_SHOWN;

  constructor(label: string) {
    this.filter = el('input', {
      type: 'search',
      placeholder: 'Filter',
      'aria-label': `Filter ${label}`,
    });
    this.filter.addEventListener('input', () => this.showRows());
    this.element = el(
      'div',
      { class: 'table' },
      this.filter,
      el('div', {}, el('table', { 'aria-label': label }, el('thead', {}, this.head), this.body)),
      this.foot,
    );
  }

  /**
   * The rows start in the order given, or with the most in the column that has the title `ranked`.
   * Columns in which none has a value are left out.
   */
  show(columns: Column<Row>[], rows: Row[], ranked: string | null = null): HTMLElement {
    this.columns = columns.filter((column) => rows.some((row) => column.value(row) !== null));
    [this.rows, this.ranked] = [rows, ranked];
    this.filter.hidden = rows.length < LEAST_FILTERED && !this.filter.value;
    fill(this.head, ...this.columns.map((column) => this.heading(column)));
    this.showRows();
    return this.element;
  }

  private heading(column: Column<Row>): HTMLElement {
    const heading = el('th', { scope: 'col', class: column.isText ? 'text' : 'number' });

    heading.title = column.help ?? '';
    heading.append(
      button(column.title, () => {
        const ascending = heading.ariaSort ? heading.ariaSort === 'descending' : !!column.isText;

        this.order = { title: column.title, ascending };
        this.showRows();
      }),
    );
    return heading;
  }

  private filtered(): Row[] {
    const wanted = this.filter.value.trim().toLowerCase();
    const texts = this.columns.filter((column, i) => column.isText || !i);
    const has = (row: Row): boolean =>
      texts.some((column) => `${column.value(row) ?? ''}`.toLowerCase().includes(wanted));

    return wanted ? this.rows.filter(has) : this.rows;
  }

  private sorted(rows: Row[]): Row[] {
    const chosen = this.columns.find(({ title }) => title === this.order?.title);
    const by = chosen ?? this.columns.find(({ title }) => title === this.ranked);
    const ascending = !!chosen && !!this.order?.ascending;

    this.columns.forEach((column, i) => {
      this.head.children[i].ariaSort =
        column !== by ? null : ascending ? 'ascending' : 'descending';
    });
    if (!by) return rows;
    return rows
      .map((row) => ({ row, value: by.value(row) }))
      .sort((a, b) => compare(a.value, b.value, ascending ? 1 : -1))
      .map(({ row }) => row);
  }

  private showRows(): void {
    const rows = this.sorted(this.filtered());
    const shown = rows.length > 1.5 * this.shown ? this.shown : rows.length;
    const cellsOf = (row: Row): Child[] =>
      this.columns.map((column) =>
        el('td', { class: column.isText ? 'text' : 'number' }, column.cell(row)),
      );
    const showMore = (): void => {
      this.shown += MORE_SHOWN;
      this.showRows();
      this.body.children[shown]?.querySelector('a')?.focus();
    };

    fill(this.body, ...rows.slice(0, shown).map((row) => el('tr', {}, ...cellsOf(row))));
    fill(
      this.foot,
      shown < rows.length && button(`Show more of the ${count(rows.length)}`, showMore),
      !rows.length && this.rows.length > 0 && hint('No row has that text.'),
    );
  }
}

export function table<Row>(label: string, ...shown: Parameters<Table<Row>['show']>): HTMLElement {
  return new Table<Row>(label).show(...shown);
}
