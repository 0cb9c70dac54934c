import assert from "node:assert/strict";
import { test } from "node:test";
import { action, query } from "etho";
import { Planner } from "etho/planner";
import { COUNTER, packOf, setUp, WALKER } from "./support.js";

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

test("a plan says whether it is proved cheapest", async () => {
  const planner = new Planner();
  for (const [nodes, proved, limit] of [["500000", true, null], ["1", false, "max_nodes"]]) {
    const { crowd, agent } = await setUp(COUNTER.replace("500000", nodes));
    const plan = await planner.plan(crowd, agent);
    assert.deepEqual([names(plan), plan.proved, plan.limit], [["A", "A"], proved, limit]);
  }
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
  const hash = crowd.stateHash();
  crowd.load(crowd.save());
  assert.equal(crowd.stateHash(), hash);
  for (let tick = 1; tick < 20; tick++) crowd.tick(tick);
  assert.ok(crowd.get(agent, crowd.key("a", "int")) > 0);
});

async function walker() {
  const faults = [];
  const made = await setUp(WALKER.replace("500000", "5000"), { actions: { walk: action([]) }, fault: ({ message }) => faults.push(message) });
  made.crowd.deferPlanning();
  return { ...made, faults, planner: new Planner() };
}

test("agents adopt the plans that the worker finds for them, as if they had searched themselves", async () => {
  const [{ crowd, behavior, agent, planner }, twin] = [await walker(), await walker()];
  twin.crowd.spreadPlanning(1_000_000);
  let second;
  for (const each of [{ crowd, behavior }, twin]) {
    second = each.crowd.spawn(each.behavior);
    each.crowd.set(second, each.crowd.key("a", "int"), 36);
    each.crowd.tick(0);
  }
  assert.deepEqual([crowd.waitingSearches, crowd.planOf(agent)], [2, []]);
  assert.deepEqual(await Promise.all([planner.serve(crowd), planner.serve(crowd)]), [2, 0]);
  for (const each of [crowd, twin.crowd]) each.tick(1);
  assert.deepEqual([crowd.planOf(agent).length, crowd.planOf(second), crowd.runningActions(agent)], [20, ["A", "A"], ["walk"]]);
  assert.equal(crowd.stateHash(), twin.crowd.stateHash());
  assert.equal(await planner.serve(crowd), 0);
});

test("a result that has gone stale is not adopted", async () => {
  const { crowd, behavior, agent, planner } = await walker();
  crowd.tick(0);
  let served = planner.serve(crowd);
  crowd.set(agent, crowd.key("a", "int"), -10);
  await served;
  crowd.tick(1);
  assert.deepEqual([crowd.waitingSearches, crowd.planOf(agent)], [1, []]);

  served = planner.serve(crowd);
  crowd.reload(await packOf(WALKER.replace("a >= 40", "a >= -8")));
  await served;
  crowd.tick(2);
  await planner.serve(crowd);
  crowd.tick(3);
  assert.deepEqual(crowd.planOf(agent), ["A"]);

  const gone = crowd.spawn(behavior);
  crowd.set(gone, crowd.key("a", "int"), -20);
  crowd.tick(4);
  served = planner.serve(crowd);
  crowd.despawn(gone);
  assert.equal(await served, 0);
});

test("an agent's search that is cancelled goes back to the queue", async () => {
  const { crowd, agent, planner, faults } = await walker();
  crowd.set(agent, crowd.key("dreams", "bool"), true);
  crowd.tick(0);
  const controller = new AbortController();
  const cancelled = planner.serve(crowd, { signal: controller.signal });
  controller.abort("enough");
  await assert.rejects(cancelled, (reason) => reason === "enough");
  const closed = planner.serve(crowd);
  planner.close();
  await assert.rejects(closed, { name: "AbortError" });

  crowd.tick(1);
  assert.deepEqual([faults, await planner.serve(crowd)], [[], 1]);
  crowd.tick(2);
  assert.match(faults.join(), /max_nodes/);
  await planner.serve(crowd);
  crowd.tick(3);
  assert.equal(crowd.goalOf(agent), "far");
});

test("an agent's search asks the worker's queries, with the crowd's own texts", async () => {
  const source = `(
    inputs: {"held": "text"},
    vars: {"side": "enum(west, east)", "done": "bool"},
    queries: ["likes(thing: text, side: enum(west, east)) -> bool"],
    actions: ["walk"],
    root: Planner(
      actions: [
        (name: "cross", effects: ["side = 'east'"], run: Do("walk")),
        (name: "offer", needs: "likes(held, side)", effects: ["done = true"]),
      ],
      goals: [(name: "end", want: "done")],
    ),
  )`;
  const queries = new URL("queries.js", import.meta.url);
  const { crowd, agent } = await setUp(source, { actions: { walk: action([]) }, queries: (await import(queries)).default });
  for (const text of ["one", "two"]) crowd.intern(text);
  crowd.set(agent, crowd.key("held", "text"), "key 1");
  crowd.deferPlanning();
  crowd.tick(0);
  await assert.rejects(new Planner().serve(crowd), { kind: "unbound", message: /`likes`/ });
  assert.equal(await new Planner({ queries }).serve(crowd), 1);
  crowd.tick(1);
  assert.deepEqual(crowd.planOf(agent), ["cross", "offer"]);
});
