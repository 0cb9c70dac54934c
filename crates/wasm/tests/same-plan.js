// One problem solved within a think and in a worker, in Node or in a page.

import { action } from "etho";
import { Planner } from "etho/planner";
import { setUp } from "./support.js";

/** The behavior's steps all run the action `work`. */
export async function plans(source) {
  const game = { actions: { work: action([]) } };
  const [thinker, served, planner] = [await setUp(source, game), await setUp(source, game), new Planner()];
  const { steps, proved } = await planner.plan(thinker.crowd, thinker.agent);
  thinker.crowd.tick(0);
  served.crowd.deferPlanning();
  served.crowd.tick(0);
  const searches = await planner.serve(served.crowd);
  served.crowd.tick(1);
  planner.close();
  return {
    thought: thinker.crowd.planOf(thinker.agent),
    served: served.crowd.planOf(served.agent),
    asked: steps.map((step) => step.name),
    searches,
    proved,
  };
}
