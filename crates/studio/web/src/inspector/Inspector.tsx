// All about the selected part, or else about the action that runs.

import type { JSX } from "preact";
import { type Chart, noun } from "../chart";
import { goTo } from "../editor/open";
import { clamp } from "../input";
import type { Part, Think } from "../protocol";
import { newest, play, select, selection } from "../state";
import { scrub } from "../transport";
import { Section, clock, short } from "../widgets";
import { CurvePlot } from "./CurvePlot";
import { Why } from "./Why";
import { WinnerMap, optionColour } from "./WinnerMap";

export function Inspector({ chart, think }: { chart: Chart; think: Think }): JSX.Element | null {
  const part = chart.part(selection.value?.key) ?? chart.part(think.running[0]?.key) ?? chart.of.parts[0];
  const { gone = null, seconds = 0 } = play.value ?? {};
  if (gone !== null && gone <= seconds) {
    return (
      <Section title="Gone">
        <p>{`This agent was despawned at ${clock(gone)}.`}</p>
        <button class="link" onClick={() => scrub({ think: think.number })}>
          Go to its last think
        </button>
      </Section>
    );
  }
  if (!part) return null;
  const [mark, place] = [think.marks[part.key], newest.value?.part(part.key)?.place];
  const utility = ["utility", "option", "consideration"].includes(part.kind)
    ? chart.ancestry(part.key).find((it) => it.kind === "utility")
    : undefined;
  const element = think.scores[part.kind === "consideration" ? (part.parent ?? "") : part.key]?.element;
  const curves = part.kind === "option" ? chart.children(part.key) : [part];
  return (
    <>
      <div class="subject">
        <p>
          <span class="faint">{noun(part)}</span>
          {mark && (
            <span class="pill" data-mark={mark}>
              {mark === "refused" && part.kind !== "transition" ? "not chosen" : mark}
            </span>
          )}
          {place && (
            <button
              class="link"
              onClick={() => goTo(place, { focus: true })}
            >{`${place.file}:${place.from[0]}`}</button>
          )}
        </p>
        <h2>{part.title}</h2>
      </div>
      <Why part={part.key} think={think.number} />
      {curves.some((it) => it.curve) && (
        <Section title="Curves" aside={element && <span>{`for ${element}`}</span>}>
          {curves.map(
            (it) => it.curve && <CurvePlot key={it.key} part={it} curve={it.curve} score={think.scores[it.key]} />,
          )}
        </Section>
      )}
      {utility && <Scores options={chart.children(utility.key)} think={think} />}
      {utility && (
        <Section title="Who wins where">
          <WinnerMap key={utility.key} chart={chart} utility={utility} think={think} />
        </Section>
      )}
    </>
  );
}

function Scores({ options, think }: { options: Part[]; think: Think }): JSX.Element {
  const most = Math.max(1, ...options.map(({ key }) => think.scores[key]?.score ?? 0));
  return (
    <Section title="Scores">
      {options.map(({ key, title }, position) => {
        const score = think.scores[key];
        const bar = {
          width: `${clamp((score?.score ?? 0) / most, 0, 1) * 100}%`,
          background: `var(--${optionColour(position)})`,
        };
        return (
          <button key={key} class="plain score" data-mark={think.marks[key]} onClick={() => select(key)}>
            <span class="name">{score?.element ? `${title} ${score.element}` : title}</span>
            <span class="track">
              <i style={bar} />
            </span>
            <span class="figure">{score ? (score.barred ?? short(score.score, 2)) : "–"}</span>
          </button>
        );
      })}
    </Section>
  );
}
