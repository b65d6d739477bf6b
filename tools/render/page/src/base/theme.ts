// SPDX-License-Identifier: MIT

// Colours for canvases, which follow the style sheet's; and patterns, so that none stands alone.

import { button, el } from './dom';

export const FONT = '12px system-ui, sans-serif';

const prefersDark = matchMedia('(prefers-color-scheme: dark)');
const root = document.documentElement;
const listeners: (() => void)[] = [];
const colours = new Map<string, string>();
const inks = new Map<string, string>();

function apply(dark: boolean): void {
  root.dataset.theme = dark ? 'dark' : 'light';
  colours.clear();
  for (const listener of listeners) listener();
}

apply(prefersDark.matches);
prefersDark.addEventListener('change', () => apply(prefersDark.matches));

export function themeButton(): HTMLElement {
  const made = button('', () => apply(root.dataset.theme !== 'dark'));
  const show = (): void => {
    made.textContent = `Theme: ${root.dataset.theme}`;
  };

  show();
  onTheme(show);
  return made;
}

export function onTheme(listener: () => void): void {
  listeners.push(listener);
}

export function colour(name: string): string {
  const value = colours.get(name) ?? getComputedStyle(root).getPropertyValue(`--${name}`).trim();

  colours.set(name, value);
  return value;
}

const TILE = 8;

/** Each says whether a point of the tile is inked. */
const INKS = {
  plain: () => false,
  rising: (x, y) => (x + y) % 8 === 0,
  falling: (x, y) => x === y,
  dots: (x, y) => x % 4 === 1 && y % 4 === 1,
  level: (_, y) => y % 4 === 0,
  upright: (x) => x % 4 === 0,
  crossed: (x, y) => x === y || x + y === 7,
  grid: (x, y) => x === 0 || y === 0,
  blocks: (x, y) => x < 2 && y < 2,
  dashes: (x, y) => y % 4 === 0 && (x + y) % 8 < 3,
  dense: (x, y) => (x + y) % 4 === 0,
  rings: (x, y) => Math.abs(x - 3) + Math.abs(y - 3) === 2,
  steps: (x, y) => x % 4 === 0 && (x + y) % 8 < 3,
  sparse: (x, y) => x === 3 && y < 4,
} satisfies Record<string, (x: number, y: number) => boolean>;

export interface Pattern {
  colour: string;
  ink: keyof typeof INKS;
}

export function tile(pattern: Pattern): HTMLCanvasElement {
  const canvas = document.createElement('canvas');
  const scale = Math.ceil(devicePixelRatio);

  canvas.width = canvas.height = TILE * scale;
  const pen = penOf(canvas);
  pen.scale(scale, scale);
  pen.fillStyle = colour(pattern.colour);
  pen.fillRect(0, 0, TILE, TILE);
  pen.fillStyle = colour('ink');
  for (let i = 0; i < TILE * TILE; i++) {
    const [x, y] = [i % TILE, Math.floor(i / TILE)];
    if (INKS[pattern.ink](x, y)) pen.fillRect(x, y, 1, 1);
  }
  return canvas;
}

/** As a background, which follows the theme. */
export function background(pattern: Pattern): string {
  const key = pattern.ink;

  if (!inks.has(key)) inks.set(key, tile({ colour: 'none', ink: key }).toDataURL());
  return `url(${inks.get(key)}) 0 0 / ${TILE}px, var(--${pattern.colour})`;
}

export function swatch(pattern: Pattern): HTMLElement {
  const made = el('span', { class: 'swatch' });

  made.style.background = background(pattern);
  return made;
}

export function penOf(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  const pen = canvas.getContext('2d');

  if (!pen) throw new Error('the browser has no canvas');
  return pen;
}
