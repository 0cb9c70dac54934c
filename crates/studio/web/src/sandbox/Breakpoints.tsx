// Breakpoints: setting them on a part or an expression, and going to the thinks that have hit them.

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { cause, engine } from "../api";
import { keys } from "../input";
import { complain } from "../notices";
import type { Breakpoint, Part, Play, Trigger } from "../protocol";
import { chart, newest, play, select } from "../state";
import { scrubToThink } from "../transport";
import { IconButton, Name, Refusal, Section, Sentence } from "../widgets";

type Edge = "start" | "end";

export function breakpointText({ trigger, title }: Breakpoint): string {
  if (trigger.on === "holds") return trigger.text;
  return `${title} ${trigger.on}s`;
}

function breakpointAt(key: string, on: Edge): Breakpoint | undefined {
  return play.value?.breakpoints.find(({ trigger }) => trigger.on === on && trigger.key === key);
}

function add(trigger: Trigger): Promise<null> {
  const isOlder = trigger.on !== "holds" && !newest.value?.part(trigger.key);
  return engine("break", { version: (isOlder ? chart : newest).value?.of.version ?? 0, trigger });
}

export function toggleBreakpoint(key: string | undefined, on: Edge): void {
  if (!key) return;
  const set = breakpointAt(key, on);
  (set ? engine("unbreak", { id: set.id }) : add({ on, key })).catch(complain);
}

/** The buttons that set and clear a part's breakpoints. */
export function PartBreakpoints({ part }: { part: Part }): JSX.Element | null {
  if (part.kind === "consideration") return null;
  const toggle = (on: Edge, label: string): JSX.Element => (
    <button
      title={on === "start" ? "F9" : "Shift+F9"}
      aria-label={`Pause when it ${label}`}
      aria-pressed={breakpointAt(part.key, on) !== undefined}
      onClick={() => toggleBreakpoint(part.key, on)}
    >
      {label}
    </button>
  );
  return (
    <p class="pause-when">
      <span class="faint">Pause when it</span>
      {toggle("start", part.kind === "transition" ? "is taken" : "starts")}
      {part.kind !== "transition" && toggle("end", "ends")}
    </p>
  );
}

export function Breakpoints({ play }: { play: Play }): JSX.Element {
  const [text, setText] = useState("");
  const [error, setError] = useState("");
  const type = (next: string): void => (setText(next), setError(""));
  const enter = (): void => {
    if (text.trim() === "") return;
    add({ on: "holds", text: text.trim() }).then(
      () => setText((latest) => (latest === text ? "" : latest)),
      (refusal) => setError(cause(refusal)),
    );
  };
  return (
    <Section title="Breakpoints">
      {play.breakpoints.map((breakpoint) => (
        <Row key={breakpoint.id} of={breakpoint} />
      ))}
      <input
        type="text"
        class="wide value"
        aria-label="Pause when this holds"
        aria-invalid={error !== ""}
        placeholder="Pause when…"
        title="An expression over the keys, such as hp < 20"
        spellcheck={false}
        autocomplete="off"
        value={text}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={keys({ Enter: enter, Escape: () => type("") })}
      />
      <Refusal text={error} />
    </Section>
  );
}

function Row({ of }: { of: Breakpoint }): JSX.Element {
  const [{ id, trigger, isEnabled, isHit, hits, last, next, problem }, text] = [of, breakpointText(of)];
  return (
    <div class={isHit ? "breakpoint hit" : "breakpoint"} role="group" aria-label={text}>
      <input
        type="checkbox"
        aria-label="Pause here"
        checked={isEnabled}
        onChange={(event) => engine("enableBreak", { id, enabled: event.currentTarget.checked }).catch(complain)}
      />
      {trigger.on === "holds" ? (
        <code>
          <Name text={text} />
        </code>
      ) : (
        <button class="plain" onClick={() => select(trigger.key)}>
          <code>
            <Name text={text} />
          </code>
        </button>
      )}
      <IconButton icon="no" label="Remove" onClick={() => engine("unbreak", { id }).catch(complain)} />
      <p>
        <span class={problem ? "grow refusal" : "grow faint"}>
          <Sentence text={problem ?? (hits === 1 ? "1 time" : `${hits} times`)} />
        </span>
        <IconButton icon="back" label="Last time" disabled={!last} onClick={() => scrubToThink(last?.number)} />
        <IconButton icon="on" label="Next time" disabled={!next} onClick={() => scrubToThink(next?.number)} />
      </p>
    </div>
  );
}
