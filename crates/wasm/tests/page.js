// Compiles in a page, and draws on every frame while a long search runs.

import { Planner } from "etho/planner";
import { COUNTER, setUp } from "./support.js";

export async function run() {
  const { crowd, agent } = await setUp(COUNTER);
  const planner = new Planner();
  // This one starts the worker, so that the frames below are all drawn during the search itself.
  await planner.plan(crowd, agent);

  const canvas = document.querySelector("canvas").getContext("2d");
  const frames = [performance.now()];
  const draw = () => {
    canvas.fillRect(frames.push(performance.now()) % 300, 0, 1, 10);
    requestAnimationFrame(draw);
  };
  requestAnimationFrame(draw);
  const { outcome } = await planner.plan(crowd, agent, { goal: "never" });
  const times = [...frames, performance.now()];
  const longestGap = Math.max(...times.slice(1).map((time, at) => time - times[at]));

  const controller = new AbortController();
  const cancelled = planner.plan(crowd, agent, { goal: "never", signal: controller.signal }).catch((error) => error.name);
  const next = planner.plan(crowd, agent);
  requestAnimationFrame(() => controller.abort());
  const steps = (await next).steps.map((step) => step.name);
  return { outcome, frames: times.length - 2, longestGap, took: times.at(-1) - times[0], cancelled: await cancelled, steps };
}
