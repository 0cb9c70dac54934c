// The combat workload: through the batch interface, as a hand-written tree of node objects, and as plain `if`s.

import { action, Crowd } from "etho";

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
    for (let agent = 0; agent < chosen.length; agent++) root.tick(frame, agent);
  };
}

function asIfs(chosen) {
  return ({ health, distance, hasTarget, canAttack }) => {
    for (let i = 0; i < chosen.length; i++) {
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
  for (let i = 0; i < chosen.length; i++) crowd.spawn(combat);
  return (frame, tick) => {
    crowd.setColumn(combat, health, frame.health);
    crowd.setColumn(combat, distance, frame.distance);
    crowd.setColumn(combat, hasTarget, frame.hasTarget);
    crowd.setColumn(combat, canAttack, frame.canAttack);
    crowd.tick((tick * 1e6) / 60);
  };
}

let frames, chosen, sides;
const ticks = { etho: 0, tree: 0, hand: 0 };

/** Takes the files in base 64, and gives the names of the sides. */
export async function setUp(files) {
  const [pack, bytes] = [files.pack, files.frames].map((text) => Uint8Array.from(atob(text), (byte) => byte.charCodeAt(0)));
  chosen = new Uint8Array(bytes.length / 160);
  const column = (Type, offset) => new Type(bytes.buffer, offset * chosen.length, chosen.length);
  frames = Array.from({ length: 16 }, (_, number) => ({
    health: column(Float32Array, 10 * number),
    distance: column(Float32Array, 10 * number + 4),
    hasTarget: column(Uint8Array, 10 * number + 8),
    canAttack: column(Uint8Array, 10 * number + 9),
  }));
  sides = { etho: await withEtho(chosen, pack), tree: asTree(chosen), hand: asIfs(chosen) };
  return Object.keys(sides).join(" ");
}

export function answer(request) {
  const [name, count] = request.split(" ");
  const [side, first] = [sides[name], ticks[name]];
  ticks[name] += Number(count);
  chosen.fill(9);
  const began = performance.now();
  for (let tick = first; tick < ticks[name]; tick++) side(frames[tick % 16], tick);
  return `${Math.round((performance.now() - began) * 1e6)} ${chosen.join("")}`;
}
