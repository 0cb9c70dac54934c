// The behaviors and scenes of the folder, to pick one to play.

import type { JSX } from "preact";
import { command, files } from "../state";
import { Section } from "../widgets";

export function Playable({ picked }: { picked?: () => void }): JSX.Element {
  const open = (path: string): void => {
    picked?.();
    command("open", { path });
  };
  const cards = (kind: string, title: string): JSX.Element | false => {
    const own = files.value.filter((file) => file.kind === kind);
    const buttons = own.map(({ path }) => (
      <button key={path} type="button" title={path} onClick={() => open(path)}>
        {path}
      </button>
    ));
    return (
      own.length > 0 && (
        <Section title={title}>
          <div class="cards">{buttons}</div>
        </Section>
      )
    );
  };
  return (
    <div class="playable scroll">
      {files.value.length === 0 && (
        <p>
          This folder has no behavior yet. <code>etho init DIR</code> writes one to start from.
        </p>
      )}
      {cards("behavior", "Behaviors")}
      {cards("scene", "Scenes")}
    </div>
  );
}
