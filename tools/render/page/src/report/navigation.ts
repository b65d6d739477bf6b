// SPDX-License-Identifier: MIT

// The bar that stays at the top: where to go, and which frames all figures are of.

import { type Child, button, el, fill } from '../base/dom';
import type { Linker } from '../base/prose';
import { type Choices, NO_FRAME } from './choices';

/** Links to the sections that have anything in them. */
export function linkerOf(parent: HTMLElement, choices: Choices): Linker {
  return (id, text): Child => {
    const hasContents = id === 'contents' && choices.context.report.contents.items.length > 0;
    const at = hasContents ? 'timeline' : id;

    return parent.querySelector(`#${at}`) && choices.link({ at }, 'jump', text);
  };
}

export function addNavigation(parent: HTMLElement, choices: Choices): void {
  const [links, chosen] = [el('div'), el('div', { id: 'selection', role: 'status' })];
  const sections = [...parent.querySelectorAll('section')];

  const sectionInView = (): string | undefined =>
    sections.find(
      (each) => each.getBoundingClientRect().bottom > 2 * chosen.getBoundingClientRect().bottom,
    )?.id;

  parent.prepend(el('nav', {}, links, chosen));
  fill(
    links,
    ...sections.map(({ id, dataset, firstChild }) =>
      choices.link({ at: id }, 'jump', dataset.short ?? firstChild?.textContent ?? id),
    ),
  );
  choices.watch(['selection'], ({ selection }) => {
    fill(
      chosen,
      selection.key && el('strong', {}, `Showing ${selection.title}`),
      selection.key &&
        button('Show all frames', () =>
          choices.go({ ...NO_FRAME, frames: '', at: sectionInView() }),
        ),
    );
  });
}
