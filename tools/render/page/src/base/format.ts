// SPDX-License-Identifier: MIT

// Numbers as the command prints them.

/** Null is what was not measured. */
export type Measure = number | null;

const FRACTION = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 1 });
const TENTHS = new Intl.NumberFormat('en-US', { maximumFractionDigits: 1 });
const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });

function scaled(value: Measure, step: number, units: string[]): string {
  if (value === null) return '-';

  let amount = Math.abs(Math.round(value));
  let unit = 0;
  for (; amount >= 999.5 && unit < units.length - 1; unit++) amount /= step;

  const decimals = !unit || amount >= 99.95 ? 0 : amount >= 9.995 ? 1 : 2;
  return `${value <= -0.5 ? '-' : ''}${amount.toFixed(decimals)} ${units[unit]}`;
}

export function duration(ns: Measure): string {
  return ns !== null && Math.abs(ns) < 0.5 ? '0' : scaled(ns, 1000, ['ns', 'us', 'ms', 's']);
}

export function signedDuration(ns: Measure): string {
  return `${(ns ?? 0) >= 0.5 ? '+' : ''}${duration(ns)}`;
}

export function bytes(size: Measure): string {
  return scaled(size, 1024, ['B', 'KiB', 'MiB', 'GiB']);
}

export function count(amount: Measure): string {
  if (amount === null) return '-';
  return (Math.abs(amount) < 1 ? FRACTION : Math.abs(amount) < 100 ? TENTHS : WHOLE).format(amount);
}

export function counted(amount: number, noun: string, plural = `${noun}s`): string {
  return `${count(amount)} ${amount === 1 ? noun : plural}`;
}

export function percent(part: Measure, whole: Measure): string {
  return part === null || !whole ? '-' : `${Math.round((100 * part) / whole)}%`;
}

export function fps(frameNs: Measure): string {
  const rate = 1e9 / Math.max(frameNs ?? 1, 1);

  return frameNs === null ? '-' : rate.toFixed(rate < 99.95 ? 1 : 0);
}

export function programName(program: Measure, label: string | null): string | null {
  if (program === null) return null;
  if (program === 0) return 'fixed function';
  return label ? `program ${program} "${label}"` : `program ${program}`;
}

export function joined(parts: (string | null | false)[], separator = ', '): string {
  return parts.filter((part) => part).join(separator);
}

export const IN_UNITS = { ns: duration, count, bytes };

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
