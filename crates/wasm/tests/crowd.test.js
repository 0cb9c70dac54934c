import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { action, command, Crowd, indexOf, query, task } from "etho";
import { packOf, setUp } from "./support.js";

const GUARD = `(
  inputs: {"alarm": "bool"},
  actions: ["chase(who: entity)", "patrol"],
  root: ReactiveSelector([Guard(when: "alarm", run: Do("chase(self)")), Do("patrol")]),
)`;
const guard = (patrol = {}) => ({ actions: { chase: action(["entity"]), patrol: action([], patrol) } });

test("the runtime module is under 200 kB gzipped", (context) => {
  const size = gzipSync(readFileSync(new URL(import.meta.resolve("etho/runtime.wasm"))), { level: 9 }).length;
  context.diagnostic(`${size} bytes`);
  assert.ok(size < 200_000);
});

test("a missing or mistyped call is named when binding", async () => {
  const pack = await packOf(GUARD);
  const patrol = action([]);
  await assert.rejects(Crowd.create(pack, { actions: { patrol } }), { kind: "unbound", message: /chase/ });
  await assert.rejects(Crowd.create(pack, { actions: { patrol, chase: action(["vec3"]) } }), { kind: "wrong-type", message: /chase/ });
  await assert.rejects(Crowd.create(pack, { actions: { patrol, chase() {} } }), { kind: "wrong-type", message: /chase/ });
  await assert.rejects(Crowd.create(pack.slice(0, -1), guard()), { kind: "damaged" });
  const crowd = await Crowd.create(pack.buffer, guard());
  assert.throws(() => crowd.key("alarm", "float"), { kind: "wrong-type", message: /alarm/ });
  assert.throws(() => crowd.behavior("gone"), { kind: "unknown-name" });
  assert.deepEqual(JSON.parse(crowd.manifest()).actions.chase, { params: ["entity"] });
});

test("every type goes in and comes out, and a wrong value changes nothing", async () => {
  const cases = {
    bool: [true, 1],
    int: [-(2 ** 31), 2 ** 31],
    float: [-0.5, "1"],
    vec3: [[1, 2, 3], [1, 2]],
    entity: [2 ** 53 - 1, -1],
    text: ["\ufeffé😀", null],
    moment: [0, undefined],
    enum: ["b", "c"],
  };
  const declared = Object.keys(cases).map((type) => `"the_${type}": "${type === "enum" ? "enum(a, b)" : type}"`);
  const { crowd, behavior, agent } = await setUp(`(inputs: {${declared}}, root: Check("the_bool"))`);
  const other = crowd.spawn(behavior);
  for (const [type, [right, wrong]] of Object.entries(cases)) {
    const key = crowd.key(`the_${type}`, type);
    crowd.set(agent, key, right);
    crowd.setColumn(behavior, key, [right], indexOf(other));
    assert.throws(() => crowd.set(agent, key, wrong), { name: "EthoError", message: new RegExp(`the_${type}`) });
    assert.throws(() => crowd.setColumn(behavior, key, [wrong]), { name: "EthoError" });
    assert.deepEqual([crowd.get(agent, key), crowd.get(other, key)], [right, right]);
  }
  const [vector, flag] = [crowd.key("the_vec3", "vec3"), crowd.key("the_bool", "bool")];
  crowd.setColumn(behavior, vector, new Float32Array([9, 0, 0, 0, 4, 5, 6]).subarray(1));
  assert.deepEqual(crowd.get(other, vector), [4, 5, 6]);
  assert.throws(() => crowd.setColumn(behavior, vector, new Float64Array(3)), /Float32Array/);
  const bytes = Uint8Array.from({ length: 259 }, (_, at) => at);
  while (crowd.size < bytes.length) crowd.spawn(behavior);
  crowd.setColumn(behavior, flag, bytes);
  assert.deepEqual(crowd.agents().map((each) => crowd.get(each, flag)), Array.from(bytes, Boolean));
});

test("between ticks, list vars and the fields of record keys are read and written", async () => {
  const { crowd, agent } = await setUp(`(
    records: ["noise(at: vec3, power: float)"],
    inputs: {"heard": "noise"},
    vars: {"noises": "list(noise, 4)", "first": "noise"},
    root: Sequence([Do("first = noises[0]"), Do("push(noises, heard)")]),
  )`);
  const noises = crowd.list("noises", ["vec3", "float"]);
  const fields = (name) => [crowd.key(`${name}.at`, "vec3"), crowd.key(`${name}.power`, "float")];
  const [old, fresh] = [[[1, 2, 3], 0.5], [[4, 5, 6], 2]];
  crowd.setList(agent, noises, [old]);
  fields("heard").forEach((key, field) => crowd.set(agent, key, fresh[field]));
  crowd.tick(0);
  assert.deepEqual(crowd.getList(agent, noises), [old, fresh]);
  assert.deepEqual(fields("first").map((key) => crowd.get(agent, key)), old);
});

test("handles that are stale, another crowd's or of another kind are refused", async () => {
  const [{ crowd, behavior, agent }, other] = [await setUp(GUARD, guard()), await setUp(GUARD, guard())];
  assert.throws(() => crowd.set(agent, other.crowd.key("alarm", "bool"), true), { kind: "stale-handle" });
  assert.throws(() => crowd.get(agent, behavior), { kind: "wrong-type" });
  assert.throws(() => crowd.despawn(0), { kind: "wrong-type" });
  assert.throws(() => crowd.tick(NaN), { kind: "wrong-type" });
  crowd.despawn(agent);
  assert.equal(indexOf(crowd.spawn(behavior)), indexOf(agent));
  assert.equal(crowd.has(agent), false);
  assert.throws(() => crowd.nudge(agent), { kind: "stale-handle" });
});

test("an exception comes out of the finished tick, and the crowd goes on", async () => {
  let kept;
  const start = (batch) => {
    kept = batch;
    assert.throws(() => batch.crowd.tick(5), { kind: "busy" });
    assert.throws(() => batch.answer(1, "success"), /row/);
    assert.throws(() => batch.answer(0, "done"), /status/);
    throw new Error("mine");
  };
  const { crowd, agent } = await setUp(GUARD, guard({ start }));
  assert.throws(() => crowd.tick(0), /^Error: mine$/);
  assert.deepEqual(crowd.runningActions(agent), ["patrol"]);
  assert.throws(() => kept.answer(0, "success"), { kind: "stale-handle" });
  assert.throws(() => kept.answerAll("success"), { kind: "stale-handle" });
  assert.deepEqual(crowd.tick(1), { thinks: 1, putOff: 0, faults: 0 });
});

test("a callback reads keys, writes outputs, replies, sends, spawns and despawns", async () => {
  const source = `(
    inputs: {"foes": "list(entity, 2)"}, vars: {"spot": "vec3"}, events: ["hello(n: int)"],
    actions: ["find(out spot: vec3)"], commands: ["say(what: text, place: vec3)"], queries: ["name() -> text"],
    root: Sequence([Do("find(spot)"), Do("say(name(), spot)")]),
  )`;
  const log = [];
  const { crowd, behavior, agent } = await setUp(source, {
    actions: {
      find: action(["vec3"], {
        start(batch) {
          log.push(batch.behavior.name, batch.getList(0, foes));
          batch.set(0, batch.output(0), [1, 2, 3]);
          batch.send(0, batch.agent(0), hello, 4);
          batch.spawn(0, behavior, { entity: 2, params: [foes.with([[7]])] });
          batch.despawn(0, batch.agent(0));
          batch.answerAll("success");
        },
      }),
    },
    commands: { say: command(["text", "vec3"], (batch) => log.push(batch.arguments(0))) },
    queries: {
      name: query([], "text", (batch) => {
        assert.throws(() => batch.reply(0, "Bob"), /intern/);
        batch.reply(0, "Ann");
      }),
    },
    fault: (fault) => log.push(fault.entity),
    spawned: (entity) => log.push(entity),
  });
  const [foes, hello] = [crowd.list("foes", ["entity"]), crowd.event("hello", ["int"])];
  assert.throws(() => crowd.send(agent, hello), { kind: "wrong-type", message: /hello/ });
  crowd.intern("Ann");
  crowd.setList(agent, foes, [[5], [null], [6]]);
  crowd.tick(0);
  assert.deepEqual(log, [1, "it", [[5], [null]], ["Ann", [1, 2, 3]], 2]);
  assert.deepEqual(crowd.agents().map((each) => [crowd.entityOf(each), crowd.getList(each, foes)]), [[2, [[7]]]]);
});

test("a callback writes a list that is a var, and a record is one key for each field", async () => {
  const source = `(
    records: ["noise(who: entity, power: float)"], vars: {"noises": "list(noise, 2)", "loudest": "noise"},
    commands: ["listen"], root: Sequence([Do("listen"), Do("loudest = best(n in noises, n.power)")]),
  )`;
  const listen = command([], (batch) => {
    assert.throws(() => batch.setList(0, noises, [[1, 1], [2, 2], [3, 3]]), /at most 2/);
    batch.setList(0, noises, [[5, 1], [6, 9]]);
  });
  const { crowd, agent } = await setUp(source, { commands: { listen } });
  const noises = crowd.list("noises", ["entity", "float"]);
  crowd.tick(0);
  assert.equal(crowd.get(agent, crowd.key("loudest.who", "entity")), 6);
});

test("a reload may use what the game has offered, and nothing else", async () => {
  const log = [];
  const game = guard({ abort: () => log.push("abort") });
  game.actions.rest = action([], { start: (batch) => log.push(batch.name) });
  const { crowd } = await setUp(GUARD, game);
  crowd.tick(0);
  const [unbound, offered] = await Promise.all(["dance", "rest"].map((name) => packOf(GUARD.replaceAll("patrol", name))));
  assert.throws(() => crowd.reload(unbound), { kind: "unbound", message: /dance/ });
  const report = crowd.reload(offered);
  crowd.tick(1);
  assert.deepEqual([report.keptEverything, log], [false, ["abort", "rest"]]);
  assert.match(report.text, /patrol/);
});

test("saves bring back a crowd or an agent, with entities remapped", async () => {
  const { crowd, agent } = await setUp(GUARD, guard());
  const squad = crowd.newSquad();
  crowd.join(agent, squad);
  crowd.tick(0);
  const [save, hash] = [crowd.save(), crowd.stateHash()];
  const copy = crowd.loadAgent(crowd.saveAgent(agent), { entities: (saved) => Number(saved) + 10 });
  assert.deepEqual([crowd.entityOf(copy), crowd.runningActions(copy), crowd.squadOf(copy)], [11, ["patrol"], null]);
  assert.throws(() => crowd.load(save.slice(0, -1)), { kind: "damaged" });
  assert.equal(crowd.size, 2);
  assert.equal(crowd.load(save).keptEverything, true);
  assert.deepEqual([crowd.stateHash(), crowd.members(squad)], [hash, [agent]]);
});

test("a task runs until its promise settles, hears of aborts, and begins again after a load", async () => {
  const runs = [];
  const patrol = task([], ({ signal }) => new Promise((resolve, reject) => runs.push({ signal, resolve, reject })));
  const { crowd, agent } = await setUp(GUARD, { actions: { chase: action(["entity"]), patrol } });
  let now = 0;
  const step = async () => {
    await turn();
    crowd.tick(now++);
    await turn();
    return [runs.length, crowd.runningActions(agent).join()];
  };
  assert.deepEqual([await step(), await step()], [[1, "patrol"], [1, "patrol"]]);
  runs[0].resolve();
  assert.deepEqual([await step(), await step()], [[1, ""], [2, "patrol"]]);
  runs[1].reject(new Error("lost"));
  await assert.rejects(step(), /lost/);
  assert.deepEqual(await step(), [3, "patrol"]);
  crowd.load(crowd.save());
  assert.deepEqual(await step(), [4, "patrol"]);
  crowd.set(agent, crowd.key("alarm", "bool"), true);
  assert.deepEqual(await step(), [4, "chase"]);
  assert.deepEqual(runs.map((run) => run.signal.aborted), [false, false, true, true]);
});

test("without a handler, each kind of fault is warned of once", async (context) => {
  const warn = context.mock.method(console, "warn", () => {});
  const { crowd } = await setUp(`(vars: {"n": "int"},
    root: Machine(states: [(name: "a", transitions: [(to: "a", immediate: true, when: "n >= 0", do: ["n += 1"])])]))`);
  assert.deepEqual([0, 1, 2].map((now) => crowd.tick(now).faults), [2, 1, 1]);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /it\.ron:2: .*settled/);
});

test("a load shifts saved times, by itself or as it is told", async () => {
  let rings = 0;
  const source = `(commands: ["ring"], root: Sequence([Wait(1), Do("ring")]))`;
  const { crowd } = await setUp(source, { commands: { ring: command([], () => rings++) } });
  crowd.tick(3_600e6);
  const save = crowd.save();
  for (const [start, shiftTime] of [[0, 0], [7_200e6, 3_600e6]]) {
    crowd.load(save, { shiftTime });
    rings = 0;
    assert.deepEqual([0, 999_999, 1e6].map((passed) => crowd.tick(start + passed) && rings), [0, 0, 1]);
  }
});
