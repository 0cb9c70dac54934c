import assert from "node:assert/strict";
import { test } from "node:test";
import { query } from "etho";
import { Planner } from "etho/planner";
import { COUNTER, packOf, setUp } from "./support.js";

const names = (plan) => plan.steps.map((step) => step.name);

test("a search starts from the agent as it was when asked, under the pack of that time", async () => {
  const { crowd, agent } = await setUp(COUNTER);
  const [planner, a] = [new Planner(), crowd.key("a", "int")];
  const first = planner.plan(crowd, agent);
  crowd.set(agent, a, 2);
  const second = planner.plan(crowd, agent, { goal: "near" });
  crowd.reload(await packOf(COUNTER.replace("a >= 4", "a >= 8")));
  const hash = crowd.stateHash();
  const plans = await Promise.all([first, second, planner.plan(crowd, agent)]);
  assert.deepEqual(plans.map((plan) => [plan.outcome, plan.cost]), [["found", 2], ["found", 1], ["found", 3]]);
  assert.deepEqual(plans[0].steps.map((step) => step.facts.a), [2, 4]);
  assert.equal(crowd.stateHash(), hash);
});

test("cancelling ends one search, running or waiting, and the others go on", async () => {
  const { crowd, agent } = await setUp(COUNTER);
  const planner = new Planner();
  const [running, waiting] = [new AbortController(), new AbortController()];
  const searches = Promise.allSettled([running, waiting].map(({ signal }) => planner.plan(crowd, agent, { goal: "never", signal })));
  const last = planner.plan(crowd, agent);
  waiting.abort("second");
  running.abort("first");
  assert.deepEqual((await searches).map((search) => search.reason), ["first", "second"]);
  assert.deepEqual(names(await last), ["A", "A"]);
  await assert.rejects(planner.plan(crowd, agent, { signal: AbortSignal.abort() }), { name: "AbortError" });

  const closed = planner.plan(crowd, agent, { goal: "never" });
  planner.close();
  await assert.rejects(closed, { name: "AbortError" });
  await assert.rejects(planner.plan(crowd, agent, { goal: "far" }), { kind: "unknown-name", message: /`far`/ });
});

test("queries are answered by a module in the worker", async () => {
  const source = `(
    vars: {"at": "int(0..4)"},
    queries: ["open(place: int) -> bool"],
    root: Planner(
      actions: [(name: "step", needs: "open(at + 1)", effects: ["at += 1"]), (name: "jump", effects: ["at += 2"], cost: 5)],
      goals: [(name: "end", want: "at == 3")],
    ),
  )`;
  const { crowd, agent } = await setUp(source, { queries: { open: query(["int"], "bool", () => {}) } });
  const planner = new Planner({ queries: new URL("queries.js", import.meta.url) });
  assert.deepEqual(names(await planner.plan(crowd, agent)), ["jump", "step"]);
  await assert.rejects(new Planner().plan(crowd, agent), { kind: "unbound", message: /`open`/ });
  await assert.rejects(new Planner({ queries: new URL("gone.js", import.meta.url) }).plan(crowd, agent), /gone\.js/);
});

test("a crowd's own searches can be spread over ticks", async () => {
  const { crowd, agent } = await setUp(COUNTER.replace("a >= 4", "a >= 40"));
  crowd.spreadPlanning(3);
  crowd.tick(0);
  assert.deepEqual([crowd.waitingSearches, crowd.planOf(agent)], [1, []]);
  for (let tick = 1; tick < 20; tick++) crowd.tick(tick);
  assert.ok(crowd.get(agent, crowd.key("a", "int")) > 0);
});
