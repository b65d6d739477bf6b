// SPDX-License-Identifier: MIT

// The tree of sampled stacks, and the CPU time of its nodes in some frames.

import type { Context } from './context';
import type { Side } from './data';
import { type Selection, frameTest, restOf, selectionTest } from './selection';

/** For a mean frame, by node. */
export interface Times {
  self: Float64Array;
  total: Float64Array;
  samples: Record<Side, number>;
}

export interface FunctionTimes {
  node: number;
  selfNs: number;
  totalNs: number;
  /** Its own time in the other frames. */
  restNs: number;
}

export class Stacks {
  readonly parents: Float64Array;
  readonly children: number[][];
  /** The threads. */
  readonly roots: Record<Side, number[]> = { guest: [], host: [] };

  constructor(private readonly context: Context) {
    const { nodes } = context.tables;

    this.parents = nodes.column('parent');
    this.children = Array.from(this.parents, () => []);
    this.parents.forEach((parent, node) =>
      (parent < 0 ? this.roots[this.sideOf(node)] : this.children[parent]).push(node),
    );
  }

  text(column: 'name' | 'module' | 'layer' | 'side', node: number): string | null {
    return this.context.tables.nodes.text(column, node);
  }

  nameOf(node: number): string {
    return this.parents[node] < 0
      ? `thread ${this.text('name', node) ?? ''}`
      : (this.text('name', node) ?? '');
  }

  sideOf(node: number): Side {
    return this.text('side', node) as Side;
  }

  /** Its line, if it is one of the functions that have most time. */
  placeOf(node: number): string | null {
    const [name, module] = [this.text('name', node), this.text('module', node)];

    return (
      this.context.data.places.find((each) => each.name === name && each.module === module)
        ?.place ?? null
    );
  }

  timesOf(selection: Selection): Times {
    return this.timesIn(
      selection.key || selection.isTimed ? selection.rows : [],
      selectionTest(this.context, selection),
    );
  }

  timesBeside(selection: Selection): Times {
    const rows = restOf(this.context, selection);

    return this.timesIn(rows, frameTest(this.context, rows));
  }

  private timesIn(rows: number[], isChosen: (frame: number) => boolean): Times {
    const { context, parents } = this;
    const [frames, nodes, times] = ['frame', 'node', 'ns'].map((name) =>
      context.tables.samples.column(name),
    );
    const sampled = (side: Side): number =>
      rows.filter(
        (row) =>
          context.frames.number(`sampled_${side}`, row) &&
          context.frameNumber(row) <= (context.data.last_sampled ?? Infinity),
      ).length ||
      rows.length ||
      1;
    const divisors = { guest: sampled('guest'), host: sampled('host') };
    const [self, counts] = [new Float64Array(parents.length), new Float64Array(parents.length)];
    const samples = { guest: 0, host: 0 };

    for (let row = 0; row < frames.length; row++) {
      if (!isChosen(frames[row])) continue;
      self[nodes[row]] += times[row];
      counts[nodes[row]]++;
    }
    for (let node = 0; node < parents.length; node++) {
      if (!counts[node]) continue;
      self[node] /= divisors[this.sideOf(node)];
      samples[this.sideOf(node)] += counts[node];
    }

    const total = self.slice();
    for (let node = parents.length; node--;)
      if (parents[node] >= 0) total[parents[node]] += total[node];
    return { self, total, samples };
  }

  /** The time in stacks with a name that has the text: all of a node's if its own name has. */
  timesMatching(text: string, { total }: Times): { ns: Float64Array; matches: Uint8Array } {
    const { parents } = this;
    const wanted = text.toLowerCase();
    const matches = Uint8Array.from(parents, (_, node) =>
      Number(this.nameOf(node).toLowerCase().includes(wanted)),
    );
    const ns = new Float64Array(parents.length);

    for (let node = parents.length; node--;) {
      if (matches[node]) ns[node] = total[node];
      if (parents[node] >= 0) ns[parents[node]] += ns[node];
    }
    return { ns, matches };
  }

  /** One that calls itself counts once in its total. */
  byFunction(times: Times, rest: Times | null): FunctionTimes[] {
    const { nodes } = this.context.tables;
    const [names, modules, sides, layers] = ['name', 'module', 'side', 'layer'].map((name) =>
      nodes.column(name),
    );
    const isSame = (a: number, b: number): boolean =>
      names[a] === names[b] && modules[a] === modules[b];
    const found = new Map<string, FunctionTimes>();

    this.parents.forEach((parent, node) => {
      if (parent < 0 || !(times.total[node] || rest?.self[node])) return;

      const key = `${names[node]} ${modules[node]} ${sides[node]} ${layers[node]}`;
      const sums = found.get(key) ?? { node, selfNs: 0, totalNs: 0, restNs: 0 };
      let outer = parent;

      while (outer >= 0 && !isSame(outer, node)) outer = this.parents[outer];
      if (times.self[node] > times.self[sums.node]) sums.node = node;
      sums.selfNs += times.self[node];
      sums.totalNs += outer < 0 ? times.total[node] : 0;
      sums.restNs += rest?.self[node] ?? 0;
      found.set(key, sums);
    });
    return [...found.values()];
  }
}
