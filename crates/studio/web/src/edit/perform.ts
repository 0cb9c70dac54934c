// Carries gestures out, one at a time: the server gives the edits, and the page takes them as one step and saves.

import { signal } from "@preact/signals";
import { type Draft, addressOf } from "../chart";
import { type Step, record, travel } from "../editor/history";
import { buffers, open } from "../editor/open";
import { complain, notify } from "../notices";
import type { Change, Gesture, Part } from "../protocol";
import { draft, editedFile } from "../state";
import { ask, redraft, selected } from "./draft";

/** How many gestures are waiting or under way. */
export const pending = signal(0);
let turn: Promise<unknown> = Promise.resolve();

/** Runs a job once the gestures before it are drawn, so that it sees their selection. */
export function inTurn<T>(job: () => T | Promise<T>): Promise<T> {
  pending.value++;
  const result = turn.then(() => redraft()).then(job);
  turn = result.catch(() => {}).finally(() => pending.value--);
  return result;
}

/** Rejects with the reason for a refusal. `make` is given the selected parts, and may decline. */
export function perform(make: (parts: Part[]) => Gesture | undefined | Promise<Gesture | undefined>): Promise<void> {
  return inTurn(async () => {
    const [gesture, before] = [await make(selected.value), selected.value];
    if (!gesture) return;
    const { changes, selection } = await answer(gesture);
    const files = changes.flatMap(apply);
    const step: Step = { files, selections: [before.map(addressOf), selection] };
    if (files.length > 0) record(step);
    try {
      await redraft(selection);
    } finally {
      save(step);
    }
    const elsewhere = files.map(({ buffer }) => buffer.path).filter((path) => path !== editedFile.value);
    const place =
      gesture.do !== "setCurve" && draft.value && definition(draft.value, selected.value.at(-1) ?? before.at(-1));
    if (files.length > 0 && place && gesture.do !== "set") notify(`Changed ${place}.`);
    else if (elsewhere.length > 0) notify(`Changed \`${elsewhere.join("`, `")}\`.`);
  });
}

/** The same, with a refusal shown as a notice. */
export function gesture(make: Parameters<typeof perform>[0]): void {
  perform(make).catch(complain);
}

export function undo(isBack: boolean): void {
  inTurn(async () => {
    const step = travel(isBack);
    if (!step) return;
    try {
      await redraft(step.selections?.[isBack ? 0 : 1]);
    } finally {
      if (step.selections) save(step);
    }
  }).catch(complain);
}

/** Where a part is written, if that is not in the root of the edited file. */
export function definition(of: Draft, part: Part | undefined): string | undefined {
  if (!part) return undefined;
  const file = part.place.file === of.file ? "" : `\`${part.place.file}\``;
  const call = of.ancestry(part.parent).find((outer) => outer.keyword === "Do");
  const tree = call?.title.replace(/^tree /, "") ?? of.tree;
  const section = part.path.split("/")[0];
  const what = section === "trees" ? `the tree \`${tree}\`` : section === "action_sets" ? "an action set" : "";
  if (!what && !file) return undefined;
  return `${[what, file].filter(Boolean).join(" in ")}, for all who use it`;
}

/** Asks again if the files that are changed were not all open, or if one has been typed in meanwhile. */
async function answer(asked: Gesture) {
  for (;;) {
    const sent = new Map([...buffers.value].map(([path, buffer]) => [path, buffer.state.doc]));
    const result = await ask("gesture", { gesture: asked });
    const isFresh = ({ path }: Change): boolean =>
      sent.has(path) && sent.get(path) === buffers.value.get(path)?.state.doc;
    if (result.changes.every(isFresh)) return result;
    await Promise.all(result.changes.map(({ path }) => open(path)));
  }
}

function apply({ path, lines, text }: Change): Step["files"] {
  const buffer = buffers.value.get(path);
  if (!buffer || !lines) return [];
  const before = buffer.state.doc;
  const [from, to] = lines.map((line) => (line < before.lines ? before.line(line + 1).from : before.length));
  buffer.replace(before.sliceString(0, from) + text + before.sliceString(to ?? 0), { isRecorded: false });
  return [{ buffer, before, after: buffer.state.doc }];
}

/** The next gesture need not wait for the reload. */
function save(step: Step): void {
  for (const { buffer } of step.files) void buffer.save();
}
