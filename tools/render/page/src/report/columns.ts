// SPDX-License-Identifier: MIT

// Unpacks the long tables of tools/render/export/packed.c. A column is decoded when it is first read.

import type { Packed } from './data';
import type { Measure } from '../base/format';

async function inflate(base64: string): Promise<Uint8Array> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);

  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function decode(bytes: Uint8Array, rows: number): Float64Array {
  const values = new Float64Array(rows);

  // With arithmetic, since the bit operators stop at 32 bits.
  for (let row = 0, at = 0, value = 0; row < rows; row++) {
    const negative = bytes[at] & 1;
    let size = (bytes[at] & 0x7f) >> 1;

    for (let weight = 64; bytes[at++] & 0x80; weight *= 128) size += (bytes[at] & 0x7f) * weight;
    value += negative ? -size - 1 : size;
    values[row] = value;
  }
  return values;
}

export class Columns {
  private readonly decoded = new Map<string, Float64Array>();

  private constructor(
    readonly rows: number,
    private readonly bytes: Map<string, Uint8Array>,
    private readonly texts: string[],
  ) {}

  static async unpack(packed: Packed, texts: string[]): Promise<Columns> {
    const entries = Object.entries(packed.columns).map(
      async ([name, base64]) => [name, await inflate(base64)] as const,
    );

    return new Columns(packed.rows, new Map(await Promise.all(entries)), texts);
  }

  /** What is missing is -1. */
  column(name: string): Float64Array {
    const values =
      this.decoded.get(name) ?? decode(this.bytes.get(name) ?? new Uint8Array(), this.rows);

    this.decoded.set(name, values);
    this.bytes.delete(name);
    return values;
  }

  number(name: string, row: number): Measure {
    const value = this.column(name)[row];

    return value >= 0 ? value : null;
  }

  /** The row that has this value, in a column that ascends; or -1. */
  rowOf(name: string, value: number): number {
    const row = lowerBound(this.column(name), value);

    return this.column(name)[row] === value ? row : -1;
  }

  text(name: string, row: number): string | null {
    return this.texts[this.column(name)[row]] ?? null;
  }
}

/** The first place whose value is not below this one, in a column that ascends. */
export function lowerBound(values: Float64Array, wanted: number, low = 0): number {
  let high = values.length;

  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}
