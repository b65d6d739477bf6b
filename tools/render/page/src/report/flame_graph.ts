// SPDX-License-Identifier: MIT

// One side's flame graph, with the callers on top. It is made of elements, and only those that are
// wide enough to see. The libraries for this cannot be worked by keyboard.

import { el, fill, onKeys, placed } from '../base/dom';
import { counted, duration, joined, percent, signedDuration } from '../base/format';
import type { Side } from './data';
import type { Stacks, Times } from './stacks';

const ROW_HEIGHT = 18;
/** Of the graph's width. */
const LEAST_SHOWN = 0.002;
const LEAST_NAMED = 0.02;
/** Stands for all of the side's threads. */
const ALL = -1;

/** The colour of each layer, which is that of the limit that it is nearest to. */
export const LAYERS: Record<string, [colour: string, meaning: string]> = {
  program: ['app', "The program's own code"],
  library: ['present', 'Its other libraries'],
  frontend: ['gpu', "Mesa's GL front end"],
  'guest-driver': ['guest-driver', 'The virgl driver'],
  'host-decoder': ['upload', 'virglrenderer'],
  'host-driver': ['host-cpu', "The host's GL driver"],
  profiler: ['readback', 'virglprof'],
  kernel: ['sync', 'The kernel, where its caller is not known'],
};

export interface Shown {
  times: Times;
  /** To colour by the difference from, or null to colour by layer. */
  rest: Times | null;
  found: ReturnType<Stacks['timesMatching']> | null;
  /** As in "a frame". */
  span: string;
}

export class FlameGraph {
  readonly element: HTMLElement;

  private readonly title = el('h3');
  private readonly graph = el('div');
  private readonly caption = el('p', { class: 'caption', role: 'status' });
  private readonly boxes = new Map<number, HTMLElement>();
  private shown!: Shown;
  private root = ALL;
  private focus = ALL;

  constructor(
    private readonly stacks: Stacks,
    private readonly side: Side,
  ) {
    const holder = el(
      'div',
      {
        class: 'flame',
        tabindex: '0',
        role: 'application',
        'aria-label': `Flame graph of the ${side}`,
      },
      this.graph,
    );
    const nodeAt = (event: Event): number =>
      Number((event.target as HTMLElement).dataset.node ?? this.focus);

    this.element = el('div', { id: `flame-${side}` }, this.title, holder, this.caption);
    this.graph.addEventListener('click', (event) => this.zoom(nodeAt(event)));
    this.graph.addEventListener('pointerover', (event) => this.describe(nodeAt(event)));
    this.graph.addEventListener('pointerleave', () => this.describe(this.focus));
    onKeys(holder, {
      ArrowUp: () => this.moveTo(this.stacks.parents[this.focus] ?? ALL),
      ArrowDown: () => this.moveTo(this.childrenOf(this.focus)[0]),
      ArrowLeft: () => this.moveSideways(-1),
      ArrowRight: () => this.moveSideways(1),
      Enter: () => this.zoom(this.focus),
      Escape: () => this.zoom(ALL),
    });
  }

  show(shown: Shown): void {
    const { times, found, span } = (this.shown = shown);
    const foundNs = found && this.valueOf(found.ns, ALL);
    const wholeNs = this.valueOf(times.total, ALL);

    fill(
      this.title,
      `The ${this.side}: ${duration(wholeNs)} of CPU ${span}, in ${counted(times.samples[this.side], 'sample')}`,
      foundNs !== null &&
        el('mark', {}, `${duration(foundNs)} (${percent(foundNs, wholeNs)}) matches`),
    );
    this.zoom(this.valueOf(times.total, this.root) && !found ? this.root : ALL);
  }

  private valueOf(values: Float64Array, node: number): number {
    return node === ALL
      ? this.stacks.roots[this.side].reduce((ns, root) => ns + values[root], 0)
      : values[node];
  }

  /** The widest first. */
  private childrenOf(node: number): number[] {
    const { total } = this.shown.times;
    const all = node === ALL ? this.stacks.roots[this.side] : this.stacks.children[node];

    return all.filter((child) => total[child] > 0).sort((a, b) => total[b] - total[a]);
  }

  private nameOf(node: number): string {
    return node === ALL ? 'all threads' : this.stacks.nameOf(node);
  }

  private changeOf(node: number): number | null {
    const { times, rest } = this.shown;

    return rest && this.valueOf(times.total, node) - this.valueOf(rest.total, node);
  }

  /** A change is as strong as its share of the node's time, then or now. */
  private colourOf(node: number): string {
    const [ns, change] = [this.valueOf(this.shown.times.total, node), this.changeOf(node)];

    if (change === null)
      return `var(--${LAYERS[this.stacks.text('layer', node) ?? '']?.[0] ?? 'idle'})`;
    const strength = Math.abs(change) / Math.max(ns, ns - change, 1);
    return `color-mix(in srgb, var(--${change > 0 ? 'more' : 'less'}) ${100 * strength}%, var(--same))`;
  }

  private addBox(node: number, depth: number, left: number, width: number): void {
    const { found } = this.shown;
    const change = this.changeOf(node);
    const text = joined([change !== null && signedDuration(change), this.nameOf(node)], ' ');
    const box = placed(
      el('div', { 'data-node': String(node) }, width >= LEAST_NAMED && text),
      left,
      width,
    );

    box.style.top = `${depth * ROW_HEIGHT}px`;
    box.style.backgroundColor = this.colourOf(node);
    if (found && node !== ALL)
      box.className = found.matches[node] ? 'found' : found.ns[node] ? '' : 'faded';
    this.boxes.set(node, box);
  }

  private zoom(root: number): void {
    const { total } = this.shown.times;
    const wholeNs = this.valueOf(total, root);
    const callers: number[] = [];

    this.root = root;
    this.boxes.clear();
    for (let node = root; node !== ALL;) callers.unshift((node = this.stacks.parents[node]));
    callers.forEach((node, depth) => this.addBox(node, depth, 0, 1));

    const pending = [{ node: root, depth: callers.length, left: 0 }];
    for (const { node, depth, left } of pending) {
      let next = left;

      this.addBox(node, depth, left, node === root ? 1 : total[node] / wholeNs);
      for (const child of this.childrenOf(node)) {
        const isFound =
          !!this.shown.found?.ns[child] && total[child] >= (LEAST_SHOWN / 4) * wholeNs;

        if (isFound || total[child] >= LEAST_SHOWN * wholeNs)
          pending.push({ node: child, depth: depth + 1, left: next });
        next += total[child] / wholeNs;
      }
    }

    this.graph.style.height = `${(pending[pending.length - 1].depth + 1) * ROW_HEIGHT}px`;
    fill(this.graph, ...this.boxes.values());
    this.mark(root);
  }

  private mark(node: number): void {
    this.boxes.get(this.focus)?.removeAttribute('aria-current');
    this.focus = node;
    this.boxes.get(node)?.setAttribute('aria-current', 'true');
    this.describe(node);
  }

  private moveTo(node: number | undefined): void {
    if (node === undefined) return;
    if (this.boxes.has(node)) this.mark(node);
    else this.zoom(node);
    this.boxes.get(node)?.scrollIntoView({ block: 'nearest' });
  }

  private moveSideways(direction: number): void {
    const siblings = this.focus === ALL ? [] : this.childrenOf(this.stacks.parents[this.focus]);

    this.moveTo(siblings[siblings.indexOf(this.focus) + direction]);
  }

  private describe(node: number): void {
    const {
      stacks,
      shown: { times, span },
    } = this;
    const [ns, change] = [this.valueOf(times.total, node), this.changeOf(node)];
    const where = joined([
      stacks.placeOf(node),
      stacks.text('module', node),
      stacks.text('layer', node),
    ]);

    fill(
      this.caption,
      el('code', {}, this.nameOf(node)),
      where && ` (${where})`,
      ': ',
      joined([
        `${duration(ns)} ${span} (${percent(ns, this.valueOf(times.total, ALL))})`,
        times.self[node] > 0 && `${duration(times.self[node])} in itself`,
        change !== null && `${signedDuration(change)} against the other frames`,
      ]),
    );
  }
}
