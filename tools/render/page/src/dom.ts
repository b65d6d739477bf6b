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
  return el('section', { id }, el('h2', {}, title), ...children);
}

export function hint(text: string): HTMLElement {
  return el('p', { class: 'hint' }, text);
}

export type Field = [name: string, value: string | null | false];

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

/** Runs the action that the key has, unless the key is part of a shortcut of the browser's. */
export function onKeys(
  element: HTMLElement,
  actions: Record<string, (event: KeyboardEvent) => void>,
): void {
  element.addEventListener('keydown', (event) => {
    const action = actions[event.key];

    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  });
}
