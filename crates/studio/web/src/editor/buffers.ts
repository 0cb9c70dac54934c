// The files that are open in the editor, and how they stand to the disk.

import {
  ChangeSet,
  type ChangeSpec,
  EditorState,
  type Extension,
  type Text,
  type Transaction,
  type TransactionSpec,
} from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { signal } from "@preact/signals";
import { askFiles } from "../api";
import { complain } from "../notices";
import type { OnDisk, SourceRange, Position, Problem, TestResult } from "../protocol";
import { offsetOf, positionOf } from "./positions";

export class Buffer {
  state: EditorState;
  /** While it is the one shown. */
  view: EditorView | null = null;
  readonly isDirty = signal(false);
  /** What is on the disk, if that has changed under unsaved edits. `disk` is `null` for a file that is gone. */
  readonly conflict = signal<{ disk: OnDisk | null } | null>(null);
  readonly problems = signal<Problem[]>([]);
  readonly results = signal<TestResult[] | null>(null);
  /** The text on the disk, which the server's places refer to, and the edits since. */
  private saved: Text;
  private edits: ChangeSet;
  private stamp: string | null;
  /** Saves and reads take turns, so that a buffer never takes its own save for another editor's. */
  private turn: Promise<void> = Promise.resolve();

  constructor(
    readonly path: string,
    disk: OnDisk,
    extensions: (buffer: Buffer) => Extension,
  ) {
    this.state = EditorState.create({ doc: disk.text, extensions: extensions(this) });
    [this.saved, this.edits, this.stamp] = [this.state.doc, ChangeSet.empty(this.state.doc.length), disk.stamp];
  }

  dispatch(spec: TransactionSpec): void {
    if (this.view) this.view.dispatch(spec);
    else this.follow(this.state.update(spec));
  }

  follow(transaction: Transaction): void {
    this.state = transaction.state;
    if (!transaction.docChanged) return;
    this.edits = this.edits.compose(transaction.changes);
    this.isDirty.value = !this.state.doc.eq(this.saved);
    this.results.value = null;
  }

  /** Changes only what differs, so that the cursor and the scroll stay. */
  replace(text: string): void {
    this.dispatch({ changes: difference(this.state.doc.toString(), text) });
  }

  range(place: SourceRange): { from: number; to: number } {
    const from = this.edits.mapPos(offsetOf(this.saved, place.from), 1);
    return { from, to: Math.max(from, this.edits.mapPos(offsetOf(this.saved, place.to), -1)) };
  }

  savedPosition(offset: number): Position {
    return positionOf(this.saved, this.edits.invertedDesc.mapPos(offset));
  }

  save(): Promise<void> {
    return this.inTurn(async () => {
      if (this.conflict.value || !(this.isDirty.value || this.stamp === null)) return;
      const text = this.state.doc;
      const stamp = await askFiles("save", { path: this.path, text: text.toString(), stamp: this.stamp });
      if (stamp === null) this.conflict.value = { disk: await askFiles("read", { path: this.path }) };
      else this.rebase(text, stamp);
    });
  }

  /** Takes what another editor has saved, unless that would lose edits. */
  reread(): Promise<void> {
    return this.inTurn(async () => {
      const disk = await askFiles("read", { path: this.path });
      if ((disk?.stamp ?? null) === this.stamp) this.conflict.value = null;
      else if (disk && (!this.isDirty.value || disk.text === this.state.doc.toString())) this.take(disk);
      else this.conflict.value = { disk };
    });
  }

  /** Undo brings back what it replaces. */
  take(disk: OnDisk): void {
    this.replace(disk.text);
    this.rebase(this.state.doc, disk.stamp);
  }

  /** The designer has been told of this version of the file, and wants it replaced. */
  overwrite(disk: OnDisk | null): Promise<void> {
    this.rebase(this.state.toText(disk?.text ?? ""), disk?.stamp ?? null);
    return this.save();
  }

  async runTests(): Promise<void> {
    await this.save();
    // The tests are run from the disk.
    if (this.isDirty.value || this.conflict.value) throw new Error("The tests cannot run until this file is saved.");
    this.results.value = await askFiles("test", { path: this.path });
  }

  private rebase(saved: Text, stamp: string | null): void {
    [this.saved, this.stamp, this.conflict.value] = [saved, stamp, null];
    this.edits = ChangeSet.of(difference(saved.toString(), this.state.doc.toString()), saved.length);
    this.isDirty.value = !this.state.doc.eq(saved);
  }

  private inTurn(job: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(job).catch(complain));
  }
}

function difference(old: string, text: string): ChangeSpec {
  const most = Math.min(old.length, text.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head] === text[head]) head++;
  while (tail < most - head && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
  return { from: head, to: old.length - tail, insert: text.slice(head, text.length - tail) };
}
