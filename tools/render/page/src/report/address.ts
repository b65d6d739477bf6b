// SPDX-License-Identifier: MIT

// All that the reader has chosen is in the address, so that it can be linked to and gone back to.

const KEYS = [
  'context', // a selector, as for --context
  'frames', // FIRST-LAST, phase-N, hitch-FRAME, hitches or finding-ID
  'calls', // RANKING-ROW or finding-ID
  'frame',
  'call',
  'span', // TRACK-ROW
  'zoom', // of the frame chart: FIRST-LAST
  'view', // of the timeline: START_LENGTH, in nanoseconds
  'search',
  'flame', // `rest`, to set the selection against the other frames
  'at', // the section to show
] as const;

/** An empty value is no value. */
export type Address = Partial<Record<(typeof KEYS)[number], string>>;

export function readAddress(problems: string[]): Address {
  const address: Address = {};

  for (const [name, value] of new URLSearchParams(location.hash.slice(1))) {
    const key = KEYS.find((each) => each === name);

    if (key) address[key] = value;
    else if (!value) address.at = name;
    else problems.push(`"${name}" means nothing in an address.`);
  }
  return address;
}

export function hashOf(address: Address): string {
  const pairs = KEYS.flatMap((key) => (address[key] ? [[key, address[key]]] : []));

  return `#${new URLSearchParams(pairs).toString().replaceAll('%3A', ':')}`;
}

/** Browsers limit how often an address may change, and a held key or a drag goes past that. */
const SETTLING_MS = 200;
let unwritten: { hash: string; timer: number } | null = null;

function forget(): void {
  clearTimeout(unwritten?.timer);
  unwritten = null;
}

function write(): void {
  if (unwritten) history.replaceState(true, '', unwritten.hash);
  forget();
}

/** Changes the present entry of the history. */
export function amendAddress(address: Address): void {
  forget();
  unwritten = { hash: hashOf(address), timer: setTimeout(write, SETTLING_MS) };
}

/** Makes an entry that Back returns from. */
export function pushAddress(address: Address): void {
  write();
  if (hashOf(address) !== (location.hash || '#')) history.pushState(true, '', hashOf(address));
}

/** The listener is told whether the address is one that the page has not been at. */
export function onAddress(listener: (isNew: boolean) => void): void {
  addEventListener('popstate', (event) => {
    forget();
    listener(!event.state);
  });
}
