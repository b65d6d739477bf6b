// SPDX-License-Identifier: MIT

// Builds elements. Text only ever becomes a text node, so nothing in a capture can be markup.

export type Child = Node | string | null | false;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);

  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  fill(element, ...children);
  return element;
}

export function fill(element: HTMLElement, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

export function button(text: string, action: () => void, label = text): HTMLButtonElement {
  const made = el('button', { type: 'button' }, text);

  if (label !== text) made.ariaLabel = made.title = label;
  made.addEventListener('click', action);
  return made;
}

export function section(id: string, title: string, ...children: Child[]): HTMLElement {
  return el('section', { id }, el('h2', { tabindex: '-1' }, title), ...children);
}

export function hint(...children: Child[]): HTMLElement {
  return el('p', { class: 'hint' }, ...children);
}

export type Field = [name: string, value: Child];

/** Leaves out those that have no value. */
export function fields(list: Field[], style = 'fields'): HTMLElement {
  const pairs = list
    .filter(([, value]) => value)
    .map(([name, value]) => el('div', {}, el('dt', {}, name), el('dd', {}, value)));

  return el('dl', { class: style }, ...pairs);
}

export function notes(texts: string[]): Child {
  return texts.length > 0 && el('ul', {}, ...texts.map((text) => el('li', {}, text)));
}

/** Runs the key's action, unless it is part of a shortcut of the browser's. Letters have no case. */
export function onKeys(
  element: HTMLElement,
  actions: Record<string, (event: KeyboardEvent) => void>,
): void {
  element.addEventListener('keydown', (event) => {
    const action = actions[event.key.length === 1 ? event.key.toLowerCase() : event.key];

    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}

/** A bar whose length is a share, from 0 to 1, of its track's. */
export function meter(share: number, background = ''): HTMLElement {
  const bar = el('span');

  bar.style.width = `${100 * Math.min(Math.max(share, 0), 1)}%`;
  bar.style.background = background;
  return el('span', { class: 'meter', 'aria-hidden': 'true' }, bar);
}

/** Lays an element over a part of its parent's width, given in shares of that. */
export function placed<Made extends HTMLElement>(element: Made, left: number, width: number): Made {
  element.style.left = `${100 * left}%`;
  element.style.width = `${100 * width}%`;
  return element;
}

/** Calls back whenever the element has been given a new width. */
export function onWidth(element: HTMLElement, listener: () => void): void {
  let width = element.clientWidth;

  new ResizeObserver(() => {
    if (!element.clientWidth || element.clientWidth === width) return;
    width = element.clientWidth;
    requestAnimationFrame(listener);
  }).observe(element);
}
