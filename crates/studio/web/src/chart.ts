// One version of a behavior, with its parts as a tree.

import type { BehaviorInfo, Part } from "./protocol";

export class Chart {
  private readonly byKey = new Map<string, Part>();
  private readonly byParent = new Map<string | null, Part[]>();

  constructor(readonly of: BehaviorInfo) {
    for (const part of of.parts) {
      this.byKey.set(part.key, part);
      const siblings = this.byParent.get(part.parent);
      if (siblings) siblings.push(part);
      else this.byParent.set(part.parent, [part]);
    }
  }

  part(key: string | null | undefined): Part | undefined {
    return key ? this.byKey.get(key) : undefined;
  }

  children(key: string | null): Part[] {
    return this.byParent.get(key) ?? [];
  }

  /** The part itself and those that hold it, innermost first. */
  ancestry(key: string | null | undefined): Part[] {
    const line: Part[] = [];
    for (let part = this.part(key); part; part = this.part(part.parent)) line.push(part);
    return line;
  }

  /** In reading order, without what is below the folded ones. */
  unfolded(folded: ReadonlySet<string>): Part[] {
    const order: Part[] = [];
    const waiting = this.children(null).toReversed();
    for (let part; (part = waiting.pop());) {
      order.push(part);
      if (!folded.has(part.key)) waiting.push(...this.children(part.key).toReversed());
    }
    return order;
  }
}

const NOUNS: Record<string, string> = {
  composite: "node",
  decorator: "node",
  leaf: "node",
  name: "tree",
  parallel: "state",
  final: "state",
  anystate: "state",
  step: "plan step",
};

/** What a designer calls a part. */
export function noun(part: Part): string {
  return NOUNS[part.kind] ?? part.kind;
}
