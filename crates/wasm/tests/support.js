// Behaviors that several tests use, in Node and in a page.

import { Crowd } from "etho";
import { compile } from "etho/compiler";

export async function packOf(source) {
  const { pack, diagnostics } = await compile({ "it.ron": source });
  if (pack === null) throw new Error(diagnostics.map((diagnostic) => diagnostic.text).join("\n"));
  return pack;
}

/** A crowd with one agent, whose entity is 1. */
export async function setUp(source, game = {}) {
  const crowd = await Crowd.create(await packOf(source), game);
  const behavior = crowd.behavior("it");
  return { crowd, behavior, agent: crowd.spawn(behavior, { entity: 1 }) };
}

/** The search for `never` goes through half a million states and fails. The one for `far` then finds 20 steps. */
export const WALKER = `(
  vars: {"a": "int", "b": "int", "c": "int"},
  inputs: {"dreams": "bool"},
  actions: ["walk"],
  root: Planner(
    max_nodes: 500000,
    actions: [
      (name: "A", effects: ["a += 2"], run: Do("walk")),
      (name: "B", effects: ["b += 2"], cost: 2),
      (name: "C", effects: ["c += 2"], cost: 3),
    ],
    goals: [(name: "never", when: "dreams", want: "a + b + c == 1"), (name: "far", want: "a >= 40")],
  ),
)`;

/** Its goal `near` takes two steps, and `never` goes through half a million states. */
export const COUNTER = `(
  vars: {"a": "int", "b": "int", "c": "int"},
  root: Planner(
    max_nodes: 500000,
    actions: [(name: "A", effects: ["a += 2"]), (name: "B", effects: ["b += 2"], cost: 2), (name: "C", effects: ["c += 2"], cost: 3)],
    goals: [(name: "near", want: "a >= 4"), (name: "never", want: "a + b + c == 1")],
  ),
)`;
