// The dialogs: playing another file, saving a test, attaching to a game, and the list of keys.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { engine } from "../api";
import { COMMANDS } from "../edit/commands";
import { show, showEditor } from "../editor/open";
import { notify } from "../notices";
import { chart, files, order, think } from "../state";
import { clock } from "../widgets";
import { Dialog } from "./Dialog";
import { Playable } from "./Playable";

export const dialog = signal<"open" | "test" | "attach" | "keys" | null>(null);

export function Dialogs(): JSX.Element | null {
  const Shown = dialog.value && { open: Open, test: SaveTest, attach: Attach, keys: Keys }[dialog.value];
  return Shown && <Shown />;
}

const close = (): void => void (dialog.value = null);

function Open(): JSX.Element {
  return (
    <Dialog closed={close} title="Files">
      <Playable picked={close} />
    </Dialog>
  );
}

function SaveTest(): JSX.Element {
  const [[last, path]] = useState(() => {
    const stem = (chart.peek()?.of.file ?? "").replace(/\.\w+$/, "");
    const free = (number: number): string => {
      const name = `${stem}${number > 1 ? `-${number}` : ""}.test.ron`;
      return files.peek().some((file) => file.path === name) ? free(number + 1) : name;
    };
    return [think.peek(), free(1)] as const;
  });
  const submit = async (field: (name: string) => string): Promise<void> => {
    const saved = await engine("transcribe", { path: field("path"), name: field("name"), think: last?.number ?? 0 });
    notify(
      [`Wrote ${saved.steps} ${saved.steps === 1 ? "step" : "steps"} to \`${saved.path}\`.`, ...saved.notes].join("\n"),
    );
    showEditor();
    await (await show(saved.path)).runTests();
  };
  return (
    <Dialog closed={close} title="Save as test" verb="Save and run" submit={submit}>
      <p>{`All that this agent was given up to ${clock(last?.seconds ?? 0)} becomes the test's steps, and all that it did becomes what they expect.`}</p>
      <label>
        What it shows <input type="text" name="name" required autofocus placeholder="drinks when it is hurt" />
      </label>
      <label>
        New file <input type="text" name="path" required spellcheck={false} defaultValue={path} />
      </label>
    </Dialog>
  );
}

function Attach(): JSX.Element {
  return (
    <Dialog
      closed={close}
      title="Attach to a game"
      verb="Attach"
      submit={(field) => order("attach", { url: field("url") })}
    >
      <p>
        A game that has opened an <code>etho_link::Link</code> prints its URL. Files that you save are then reloaded in
        the game.
      </p>
      <label>
        URL{" "}
        <input
          type="text"
          name="url"
          required
          autofocus
          spellcheck={false}
          autocomplete="off"
          placeholder="etho://127.0.0.1:…"
        />
      </label>
    </Dialog>
  );
}

const KEYS: [string, [string, string][]][] = [
  [
    "Anywhere",
    [
      ["Alt+1 … Alt+5", "blackboard, diagram, editor, reasons, timeline"],
      ["Ctrl+S", "save all files"],
      ["Ctrl+Z, Ctrl+Shift+Z", "undo, redo"],
    ],
  ],
  [
    "Outside text",
    [
      ["Space", "play or pause"],
      [", .", "previous and next think"],
      ["< >", "previous and next change"],
      ["F9, Shift+F9", "pause when the selected part starts, ends"],
      ["[ ]", "previous and next breakpoint hit"],
      ["/", "search the diagram"],
      ["?", "this list"],
    ],
  ],
  [
    "Diagram",
    [
      ["↑ ↓ ← →", "previous, next, outer and inner part"],
      ["Enter", "fold or unfold"],
      ["Z, Shift+Z", "fold all, unfold all"],
      ["O", "show or hide the outline"],
      ["Shift+arrows", "pan"],
      ["+ - 0", "zoom in, out, to all; also Ctrl+wheel"],
    ],
  ],
  [
    "Editing it",
    [["Ctrl+K", "all commands"], ...COMMANDS.map(({ key, name }): [string, string] => [key, name.toLowerCase()])],
  ],
  [
    "Form",
    [
      ["Enter, Escape", "write the field; drop the edit, or go back to the diagram"],
      ["↓, Ctrl+Space", "complete"],
    ],
  ],
  [
    "Editor",
    [
      ["Ctrl+Space", "complete"],
      ["F8", "next problem"],
      ["Ctrl+F", "find and replace"],
      ["Ctrl+] [", "indent"],
    ],
  ],
  ["Elsewhere", [["arrows", "move a curve's handle, a divider or the timeline; pick an agent in the arena"]]],
];

function Keys(): JSX.Element {
  return (
    <Dialog closed={close} title="Keys">
      <table class="keys">
        {KEYS.map(([where, rows]) => (
          <tbody key={where}>
            {rows.map(([key, effect], row) => (
              <tr key={key}>
                <th>{row === 0 && where}</th>
                <td>
                  <kbd>{key}</kbd>
                </td>
                <td>{effect}</td>
              </tr>
            ))}
          </tbody>
        ))}
      </table>
    </Dialog>
  );
}
