// SPDX-License-Identifier: MIT

// How each limit looks, and what it means.

import { el } from './dom';
import { type Pattern, swatch } from './theme';

export interface Look extends Pattern {
  name: string;
  meaning: string;
}

/** In the order in which they are stacked. */
export const LOOKS: Look[] = (
  [
    ['app', 'plain', "The program; and Mesa's GL front end, if the CPU was not sampled"],
    ['frontend', 'steps', "Mesa's GL front end"],
    ['guest-driver', 'level', "The virgl driver's own work"],
    ['host-cpu', 'rising', "The host's decoding and GL driver"],
    ['gpu', 'dots', 'Rendering'],
    ['compile', 'crossed', 'Compiling and linking shaders'],
    ['upload', 'upright', 'Sending data to the host'],
    ['readback', 'grid', 'Fetching data from the host'],
    ['sync', 'falling', 'Waiting while the host has no work'],
    ['present', 'dashes', 'Getting the image to the window'],
    ['idle', 'blocks', 'Off the CPU, outside the driver'],
    ['starved', 'sparse', 'Ready to run, with no CPU to run on'],
    ['capped', 'rings', 'Waiting for vsync or a frame limiter'],
    ['unknown', 'dense', 'Waiting for a side that was not measured'],
  ] as const
).map(([name, ink, meaning]) => ({ name, colour: name, ink, meaning }));

export function lookOf(limit: string | null): Look {
  return LOOKS.find(({ name }) => name === limit) ?? LOOKS[LOOKS.length - 1];
}

export function labelOf(look: Look): HTMLElement {
  return el('span', { class: 'limit', title: look.meaning }, swatch(look), look.name);
}

export function legend(looks: Look[]): HTMLElement {
  return el('ul', { class: 'legend' }, ...looks.map((look) => el('li', {}, labelOf(look))));
}
