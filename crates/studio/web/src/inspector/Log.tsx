// What passed between the agent and the game in the think at the cursor, and its plans.

import type { JSX } from "preact";
import type { Chart } from "../chart";
import type { Think } from "../protocol";
import { select } from "../state";
import { Section } from "../widgets";

export function Log({ chart, think }: { chart: Chart; think: Think }): JSX.Element {
  const plans = think.plans.map(({ goal, steps }) => ({
    kind: "plan",
    key: goal,
    text: steps.map((step) => chart.part(step)?.title).join(" → "),
  }));
  const lines = [...think.log, ...plans];
  return (
    <Section title="In this think">
      {lines.length === 0 && <p class="faint">No event and no call.</p>}
      <ol class="log">
        {lines.map(({ kind, text, key }, index) => (
          <li key={index} data-kind={kind}>
            {["event", "fault", "plan"].includes(kind) && <span class="faint">{kind} </span>}
            {key ? (
              <button class="plain" onClick={() => select(key)}>
                {text}
              </button>
            ) : (
              text
            )}
          </li>
        ))}
      </ol>
    </Section>
  );
}
