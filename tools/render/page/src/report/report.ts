// SPDX-License-Identifier: MIT

// Puts the report together, and shows what the address asks for.

import { el, fill } from '../base/dom';
import { type Address, amendAddress, onAddress, pushAddress, readAddress } from './address';
import { Choices, type Move } from './choices';
import { Context } from './context';
import type { Detail, ListedContext, ReportData } from './data';
import { addEvents } from './events';
import { addFindings } from './findings';
import { addFlameGraphs } from './flame';
import { addFrames } from './frames';
import { addNavigation } from './navigation';
import { addOverview } from './overview';
import { addRankings } from './rankings';
import { addTimeline } from './timeline';
import { addTrust } from './trust';
import { addVerdict } from './verdict';

/** In the page's order. */
const PARTS = [
  addVerdict,
  addFindings,
  addOverview,
  addFrames,
  addEvents,
  addTimeline,
  addRankings,
  addFlameGraphs,
  addTrust,
];

interface Shown {
  element: HTMLElement;
  choices: Choices;
}

function usualSection({
  frames,
  calls,
  frame,
  call,
  span,
  view,
  zoom,
  search,
  flame,
}: Address): string {
  if (calls || frame || call || span || view) return 'timeline';
  return search || flame ? 'flame' : frames || zoom ? 'frames' : '';
}

function focusOn(section: Element | null): void {
  const control =
    section?.querySelector<HTMLElement>('canvas[tabindex], .chart[tabindex]') ??
    section?.querySelector<HTMLElement>('h1, h2');

  control?.focus({ preventScroll: true });
}

function reveal(section: HTMLElement): void {
  const match = section.querySelector('.flame .found');

  section.scrollIntoView();
  match?.scrollIntoView({ block: 'nearest' });
  focusOn(section);
}

/** As --context has it. */
function isNamed({ selector, name, pid, context }: ListedContext, wanted?: string): boolean {
  return [selector, name, `${context}`, `${pid ?? 'host'}:${context}`].includes(wanted ?? '');
}

class Report {
  private readonly problems = el('div', { class: 'problems', role: 'alert' });
  private readonly holder = el('div');
  private readonly contexts = new Map<ListedContext, Promise<Context>>();
  private readonly built = new Map<ListedContext, Shown>();
  private latest: Address = {};

  constructor(
    main: HTMLElement,
    private readonly data: ReportData,
  ) {
    main.append(this.problems, this.holder);
    onAddress((isNew) => void this.followAddress(isNew));
  }

  async followAddress(isNew: boolean): Promise<void> {
    const problems: string[] = [];

    await this.show(readAddress(problems), isNew ? 'jump' : 'history', problems);
  }

  private readonly navigate = (address: Address, move: Move): void => {
    (move === 'adjustment' && history.state ? amendAddress : pushAddress)(address);
    void this.show(address, move, []);
  };

  /** It waits only for a context that has not been opened before. */
  private async show(wanted: Address, move: Move | 'history', problems: string[]): Promise<void> {
    const { contexts } = this.data;
    const named = contexts.find((each) => each.detail && isNamed(each, wanted.context));
    const listed = named ?? contexts[0];

    const focused = document.activeElement;

    this.latest = wanted;
    if (wanted.context && !named) problems.push(`This page has no context "${wanted.context}".`);

    const { element, choices } =
      this.built.get(listed) ?? this.build(await this.unpack(listed), wanted) ?? {};
    if (!element || !choices) return;
    if (!element.isConnected) fill(this.holder, element);

    const held = wanted.at ? document.getElementById(wanted.at) : null;
    const heldTop = held?.getBoundingClientRect().top ?? 0;
    const address = choices.follow(wanted.context && !named ? {} : wanted, problems);
    const at = address.at || usualSection(address);
    const target = at ? document.getElementById(at) : null;
    if (address.at && !target) problems.push(`This page has no section "${address.at}".`);

    fill(
      this.problems,
      ...problems.map((text) => el('p', {}, `${text} That part of the address is ignored.`)),
    );
    if (problems.length) scrollTo(0, 0);
    else if (move === 'jump' && target) reveal(target);
    // What is being worked with stays under the pointer, though all above it may have changed.
    else if (held && move !== 'history') scrollBy(0, held.getBoundingClientRect().top - heldTop);
    if (!focused?.isConnected && document.activeElement === document.body)
      focusOn(target ?? element);
  }

  private unpack(listed: ListedContext): Promise<Context> {
    const context =
      this.contexts.get(listed) ?? Context.unpack(this.data, listed, listed.detail as Detail);

    this.contexts.set(listed, context);
    return context;
  }

  /** Null if the reader has gone on meanwhile. Charts need to be in the page to be made. */
  private build(context: Context, wanted: Address): Shown | null {
    const shown = { element: el('div'), choices: new Choices(context, this.navigate) };

    if (wanted !== this.latest) return null;
    fill(this.holder, shown.element);
    for (const add of PARTS) add(shown.element, shown.choices);
    addNavigation(shown.element, shown.choices);
    this.built.set(context.listed, shown);
    return shown;
  }
}

export function showReport(main: HTMLElement, data: ReportData): Promise<void> {
  return new Report(main, data).followAddress(true);
}
