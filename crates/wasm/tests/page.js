// Compiles in a page, and draws on every frame while a long search runs.

import { action } from "etho";
import { Planner } from "etho/planner";
import { COUNTER, setUp, WALKER } from "./support.js";

/** Draws, and calls `update`, on each frame until the promise of `search` is kept. */
async function drawDuring(search, update = () => {}) {
  const canvas = document.querySelector("canvas").getContext("2d");
  const frames = [performance.now()];
  const draw = () => {
    update();
    canvas.fillRect(frames.push(performance.now()) % 300, 0, 1, 10);
    request = requestAnimationFrame(draw);
  };
  let request = requestAnimationFrame(draw);
  const result = await search();
  cancelAnimationFrame(request);
  const times = [...frames, performance.now()];
  const longestGap = Math.max(...times.slice(1).map((time, at) => time - times[at]));
  return { result, frames: times.length - 2, longestGap, took: times.at(-1) - times[0] };
}

/** Gives the name of what a search is rejected with, when it is cancelled on the next frame. */
function cancel(search) {
  const controller = new AbortController();
  requestAnimationFrame(() => controller.abort());
  return search(controller.signal).catch((error) => error.name);
}

export async function plan() {
  const { crowd, agent } = await setUp(COUNTER);
  const planner = new Planner();
  // This one starts the worker, so that the frames below are all drawn during the search itself.
  await planner.plan(crowd, agent);
  const drawn = await drawDuring(async () => (await planner.plan(crowd, agent, { goal: "never" })).outcome);
  const cancelled = cancel((signal) => planner.plan(crowd, agent, { goal: "never", signal }));
  const steps = (await planner.plan(crowd, agent)).steps.map((step) => step.name);
  return { ...drawn, cancelled: await cancelled, steps };
}

export async function serve() {
  const { crowd, agent } = await setUp(WALKER, { actions: { walk: action([]) }, fault() {} });
  const planner = new Planner();
  const tick = () => crowd.tick(1000 * performance.now());
  crowd.deferPlanning();
  crowd.set(agent, crowd.key("dreams", "bool"), true);
  tick();
  const cancelled = await cancel((signal) => planner.serve(crowd, { signal }));
  await planner.plan(crowd, agent, { goal: "far" });

  const { promise, resolve, reject } = Promise.withResolvers();
  const drawn = await drawDuring(
    () => promise,
    () => {
      tick();
      planner.serve(crowd).catch(reject);
      if (crowd.goalOf(agent) !== null) resolve(crowd.goalOf(agent));
    },
  );
  return { ...drawn, cancelled, steps: crowd.planOf(agent) };
}
