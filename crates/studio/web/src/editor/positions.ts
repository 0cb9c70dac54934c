// Between the server's lines and characters and the editor's offsets, which count UTF-16 units.

import type { Text } from "@codemirror/state";
import type { SourceRange, Position } from "../protocol";

export function offsetOf(text: Text, [line, column]: Position): number {
  if (line > text.lines) return text.length;
  const found = text.line(line);
  let units = 0;
  for (let left = column - 1; left > 0 && units < found.length; left--)
    units += (found.text.codePointAt(units) ?? 0) > 0xffff ? 2 : 1;
  return found.from + units;
}

export function positionOf(text: Text, offset: number): Position {
  const line = text.lineAt(offset);
  return [line.number, Array.from(line.text.slice(0, offset - line.from)).length + 1];
}

/** Negative if `a` comes first. */
export function compare(a: Position, b: Position): number {
  return a[0] - b[0] || a[1] - b[1];
}

export function holds(place: SourceRange, position: Position): boolean {
  return compare(place.from, position) <= 0 && compare(position, place.to) <= 0;
}
