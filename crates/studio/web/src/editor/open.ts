// Which file the editor shows, and what makes it show another.

import { EditorView } from "@codemirror/view";
import { computed, effect, signal, untracked } from "@preact/signals";
import { askFiles } from "../api";
import { complain } from "../notices";
import type { SourceRange } from "../protocol";
import { look, newest, refreshed, selection, view } from "../state";
import { Buffer } from "./buffers";
import { offsetOf } from "./positions";
import { recheck, setup } from "./setup";

export const buffers = signal<ReadonlyMap<string, Buffer>>(new Map());
export const current = signal<Buffer | null>(null);
/** Counts requests to show a file, so that a slow one does not undo a later one. */
let requests = 0;

export async function show(path: string): Promise<Buffer> {
  const request = ++requests;
  if (!buffers.value.has(path)) {
    const disk = await askFiles("read", { path });
    if (!disk) throw new Error(`there is no \`${path}\``);
    if (!buffers.value.has(path)) buffers.value = new Map(buffers.value).set(path, new Buffer(path, disk, setup));
  }
  const buffer = buffers.value.get(path) as Buffer;
  if (request === requests) current.value = buffer;
  return buffer;
}

export function showEditor(): void {
  if (view.value === "Diagram") view.value = "Both";
}

/** `isUnsaved`: the place is in the text as it stands, not as it was saved. */
export function goTo(place: SourceRange, { focus = false, isUnsaved = false } = {}): void {
  if (focus) showEditor();
  show(place.file).then((buffer) => {
    // The pane takes a moment to put another buffer up.
    requestAnimationFrame(() => {
      const anchor = isUnsaved ? offsetOf(buffer.state.doc, place.from) : buffer.range(place).from;
      buffer.dispatch({
        selection: { anchor },
        effects: EditorView.scrollIntoView(anchor, { y: "nearest", yMargin: 48, xMargin: 160 }),
      });
      if (focus) buffer.view?.focus();
    });
  }, complain);
}

export function isUnsaved(path: string): boolean {
  return buffers.value.get(path)?.isDirty.value ?? false;
}

export function tieEditor(): void {
  const playing = computed(() => look.value?.unbuilt?.path ?? newest.value?.of.file);
  effect(() => {
    const path = playing.value;
    if (path) untracked(() => show(path).catch(complain));
  });
  effect(() => {
    const part = selection.value?.from === "editor" ? undefined : newest.peek()?.part(selection.value?.key);
    if (part) untracked(() => goTo(part.place));
  });
  effect(() => {
    if (!refreshed.value) return;
    for (const buffer of buffers.peek().values())
      void buffer.reread().then(() => buffer.dispatch({ effects: recheck.of(null) }));
  });
  addEventListener("beforeunload", (event) => {
    if ([...buffers.value.keys()].some(isUnsaved)) event.preventDefault();
  });
}
