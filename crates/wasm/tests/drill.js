// The drill of tests/hosts/README.md. It runs as it is in Node and in a page.

import { action, command, Crowd, query } from "etho";

const AGENTS = 1000;

function draw(a, b, c) {
  const x = (a * 7919 + b * 104729 + c * 1299709 + 12345) % 65521;
  return (x * x + a + 3 * b) % 65521;
}

function gameFor(digests, clock) {
  const note = (kind, code, argument = () => 0) => (batch) =>
    batch.indices.forEach((i, row) => {
      digests[i] = (digests[i] * 31 + 1000 * kind + 100 * code + argument(...batch.arguments(row))) % 1000003;
    });
  const update = (code) => (batch) => {
    if (clock.tick >= 200 && clock.tick < 250) return;
    batch.indices.forEach((i, row) => batch.answer(row, ["success", "failure"][draw(i, clock.tick, code) % 8] ?? "running"));
  };
  const noted = (code, params = [], argument) =>
    action(params, { start: note(1, code, argument), update: update(code), abort: note(2, code) });
  const entity = (who) => (who === null ? 0 : who + 1);
  return {
    actions: {
      approach: noted(1, ["entity"], entity),
      strike: noted(1, ["entity"], entity),
      throw: noted(2, ["entity"], entity),
      slam: noted(3),
      lift_rock: noted(4),
      drink: noted(5),
      go: noted(7, ["vec3"], ([x, , z]) => x + z),
    },
    commands: {
      play: command(["text"], note(3, 6, (text) => text.length)),
      shout: command(["int"], note(3, 8, (count) => count)),
    },
    queries: {
      visible: query(["entity"], "bool", (batch) => {
        const who = batch.column(0);
        batch.replyEach((row) => draw(batch.indices[row], clock.tick, who[row] ?? 0) % 16 !== 0);
      }),
    },
  };
}

function bossFeeder(crowd) {
  const [hp, distance, player] = [crowd.key("hp", "float"), crowd.key("player_distance", "float"), crowd.key("player", "entity")];
  return (agent, i, d) => {
    crowd.set(agent, hp, d(10) % 101);
    crowd.set(agent, distance, d(11) % 41);
    crowd.set(agent, player, d(12) % 4 === 0 ? null : 5000 + i);
  };
}

function squadFeeder(crowd, agents) {
  const squads = Array.from({ length: 200 }, () => crowd.newSquad());
  agents.forEach((agent, i) => crowd.join(agent, squads[i % 200]));
  const [position, mood] = [crowd.key("position", "vec3"), crowd.key("mood", "enum")];
  const [foes, hit] = [crowd.list("foes", ["entity", "float"]), crowd.event("hit", ["entity", "float"])];
  return (agent, i, d) => {
    crowd.set(agent, position, [d(10) % 100, 0, d(11) % 100]);
    crowd.set(agent, mood, d(12) % 5 === 0 ? "angry" : "calm");
    crowd.setList(agent, foes, Array.from({ length: d(13) % 4 }, (_, k) => [2000 + ((i + k) % 7), d(14 + k) % 51]));
    if (d(20) % 8 === 0) crowd.send(agent, hit, 3000 + i, d(21) % 30);
    if (d(22) % 50 === 0) crowd.join(agent, squads[d(23) % 200]);
    if (d(22) % 50 === 1) crowd.leave(agent);
  };
}

/** Resumes from `save` if there is one. Bytes come and go as plain arrays, which can cross into a page. */
export async function run({ pack, scene, save }) {
  const [digests, clock, lines] = [new Uint32Array(AGENTS), { tick: 0 }, []];
  const crowd = await Crowd.create(new Uint8Array(pack), gameFor(digests, clock), { seed: 7 });
  const isBoss = scene === "boss";
  const [behavior, bold] = [crowd.behavior(isBoss ? "boss" : "drill_squad"), crowd.key("bold", "bool")];
  const spawn = (_, i) => crowd.spawn(behavior, { entity: i, params: isBoss ? [] : [bold.with(i % 3 === 0)] });
  const agents = Array.from({ length: AGENTS }, spawn);
  const feed = isBoss ? bossFeeder(crowd) : squadFeeder(crowd, agents);
  const print = () => {
    lines.push(`calls ${digests.reduce((a, b) => a + b)} hash ${crowd.stateHash().toString(16).padStart(16, "0")}`);
    digests.fill(0);
  };
  let written;
  for (let t = save ? 400 : 0; t < 600; t++) {
    clock.tick = t;
    if (t === 200 || t === 250) crowd.setBudget(t === 200 ? 700 : null);
    if (t === 300) crowd.reload(new Uint8Array(pack));
    if (t === 400 && save) crowd.load(new Uint8Array(save));
    if (t === 400 && !save) {
      print();
      written = [...crowd.save()];
    }
    for (let i = (10 - (t % 10)) % 10; i < AGENTS; i += 10) feed(agents[i], i, (c) => draw(i, t, c));
    crowd.tick(t * 50000);
  }
  print();
  return { lines, written };
}
