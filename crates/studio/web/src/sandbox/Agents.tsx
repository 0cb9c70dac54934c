// Picks the agent that is watched, out of a scene's, a recording's or a game's.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { engine, useAnswer } from "../api";
import { complain } from "../notices";
import type { Play } from "../protocol";
import { cursor, isLive, opened } from "../state";
import { Section } from "../widgets";

/** Watches another agent at the same time, since its thinks have other numbers. */
export function watchFrom(play: Play, request: Promise<unknown>): void {
  if (!isLive.value) cursor.value = { seconds: play.seconds };
  request.catch(complain);
}

export function Agents({ play }: { play: Play }): JSX.Element {
  const [search, setSearch] = useState("");
  const found =
    useAnswer("agents", { search }, `${opened.value} ${play.agents} ${Math.floor(play.span[1])}`, 200).value ?? [];
  const listed =
    play.watched && found.every((agent) => agent.handle !== play.watched?.handle) ? [play.watched, ...found] : found;
  return (
    <Section title="Agent" aside={<span class="faint">{`1 of ${play.agents}`}</span>}>
      {play.agents > 30 && (
        <input
          type="search"
          class="wide"
          aria-label="Filter the agents"
          placeholder="Behavior or #entity"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      )}
      <select
        class="wide"
        aria-label="Watched agent"
        value={play.watched?.handle}
        onChange={(event) => watchFrom(play, engine("watch", { agent: event.currentTarget.value }))}
      >
        {listed.map(({ handle, name, isAlive }) => (
          <option key={handle} value={handle}>
            {isAlive ? name : `${name} (gone)`}
          </option>
        ))}
      </select>
    </Section>
  );
}
