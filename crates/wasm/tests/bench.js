// The combat workload: through the batch interface, as a hand-written tree of node objects, and as plain `if`s.

import { action, Crowd } from "etho";

const [AGENTS, ROUNDS, WARM_UP] = [10_000, 60, 30];
const [SUCCESS, FAILURE, RUNNING] = [0, 1, 2];

class Selector {
  constructor(...children) {
    this.children = children;
  }
  tick(frame, agent) {
    for (let at = 0; at < this.children.length; at++) {
      const status = this.children[at].tick(frame, agent);
      if (status !== FAILURE) return status;
    }
    return FAILURE;
  }
}

class Sequence {
  constructor(...children) {
    this.children = children;
  }
  tick(frame, agent) {
    for (let at = 0; at < this.children.length; at++) {
      const status = this.children[at].tick(frame, agent);
      if (status !== SUCCESS) return status;
    }
    return SUCCESS;
  }
}

class Check {
  constructor(holds) {
    this.holds = holds;
  }
  tick(frame, agent) {
    return this.holds(frame, agent) ? SUCCESS : FAILURE;
  }
}

class Do {
  constructor(chosen, number, status) {
    Object.assign(this, { chosen, number, status });
  }
  tick(_, agent) {
    this.chosen[agent] = this.number;
    return this.status;
  }
}

/** One tree that all agents share. It keeps no running state and sends no aborts. */
function asTree(chosen) {
  const root = new Selector(
    new Sequence(new Check((f, i) => f.health[i] < 20), new Do(chosen, 0, RUNNING)),
    new Sequence(new Check((f, i) => f.hasTarget[i] && f.distance[i] < 5 && f.canAttack[i]), new Do(chosen, 1, SUCCESS)),
    new Sequence(new Check((f, i) => f.hasTarget[i]), new Do(chosen, 2, RUNNING)),
    new Do(chosen, 3, RUNNING),
  );
  return (frame) => {
    for (let agent = 0; agent < AGENTS; agent++) root.tick(frame, agent);
  };
}

function asIfs(chosen) {
  return ({ health, distance, hasTarget, canAttack }) => {
    for (let i = 0; i < AGENTS; i++) {
      if (health[i] < 20) chosen[i] = 0;
      else if (hasTarget[i] && distance[i] < 5 && canAttack[i]) chosen[i] = 1;
      else if (hasTarget[i]) chosen[i] = 2;
      else chosen[i] = 3;
    }
  };
}

async function withEtho(chosen, pack) {
  const noted = (number, succeeds) => {
    const note = (batch) => {
      const { indices } = batch;
      for (let row = 0; row < indices.length; row++) chosen[indices[row]] = number;
      if (succeeds) batch.answerAll("success");
    };
    return action([], { start: note, update: note });
  };
  const crowd = await Crowd.create(pack, { actions: { flee: noted(0), attack: noted(1, true), chase: noted(2), patrol: noted(3) } });
  const combat = crowd.behavior("combat");
  const [health, distance] = [crowd.key("health", "float"), crowd.key("distance", "float")];
  const [hasTarget, canAttack] = [crowd.key("has_target", "bool"), crowd.key("can_attack", "bool")];
  for (let i = 0; i < AGENTS; i++) crowd.spawn(combat);
  let now = 0;
  return (frame) => {
    crowd.setColumn(combat, health, frame.health);
    crowd.setColumn(combat, distance, frame.distance);
    crowd.setColumn(combat, hasTarget, frame.hasTarget);
    crowd.setColumn(combat, canAttack, frame.canAttack);
    crowd.tick((now += 16_667));
  };
}

function drawFrames() {
  let state = 1;
  const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  const [health, distance] = [new Float32Array(AGENTS), new Float32Array(AGENTS)];
  const [hasTarget, canAttack] = [new Uint8Array(AGENTS), new Uint8Array(AGENTS)];
  return Array.from({ length: 16 }, (_, number) => {
    for (let i = 0; i < AGENTS; i++) {
      if (number > 0 && random() >= 0.1) continue;
      [health[i], distance[i], hasTarget[i], canAttack[i]] = [100 * random(), 15 * random(), random() < 0.6, random() < 0.5];
    }
    return { health: health.slice(), distance: distance.slice(), hasTarget: hasTarget.slice(), canAttack: canAttack.slice() };
  });
}

export async function run({ pack }) {
  const chosen = [0, 1, 2].map(() => new Uint8Array(AGENTS));
  const sides = [await withEtho(chosen[0], new Uint8Array(pack)), asTree(chosen[1]), asIfs(chosen[2])];
  const frames = drawFrames();
  for (const frame of frames) {
    sides.forEach((side) => side(frame));
    if (new Set(chosen.map(String)).size > 1) throw new Error("the sides decide differently");
  }
  // Each tick is timed on its own, so that on a busy machine most samples are undisturbed.
  const time = (side) =>
    frames.map((frame) => {
      const began = performance.now();
      side(frame);
      return ((performance.now() - began) * 1e6) / AGENTS;
    });
  const rounds = [];
  while (rounds.length < WARM_UP + ROUNDS) {
    rounds.push(sides.map(time));
    // As between frames, the engine gets a turn to put optimised code in place.
    await new Promise((resolve) => setTimeout(resolve));
  }
  const median = (side) => {
    const samples = rounds.slice(WARM_UP).flatMap((round) => round[side]);
    return samples.sort((a, b) => a - b)[samples.length >> 1].toFixed(1);
  };
  return { lines: [`etho ${median(0)}, tree of node objects ${median(1)}, plain ifs ${median(2)} ns per agent and tick`] };
}
