// Dragging a part to another place, or from one state to another for a transition.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import type { Camera } from "../camera";
import type { Draft } from "../chart";
import { drag } from "../input";
import type { Area, Part, Placement, Point } from "../protocol";
import { connectTo, move } from "./commands";
import { selected } from "./draft";

/** Within so many pixels of the pane's edge, a drag pans. */
const EDGE = 24;

type Drop = { to: Part; area: Area; placement: Placement };
/** `from` and `at` are points of the diagram. */
type Dragging = { label: string | null; from: Point; at: Point; drop?: Drop };

const dragging = signal<Dragging | null>(null);

export function keyAt(element: Element | null): string | null | undefined {
  return element?.closest("[data-key]")?.getAttribute("data-key");
}

function dropAt(draft: Draft, parts: Part[], isLink: boolean, element: Element | null, y: number): Drop | undefined {
  const under = draft.ancestry(keyAt(element));
  const kind = isLink ? "State" : parts[0]?.typeName;
  // Only a node goes into anything; other parts go among their like, or into what holds those.
  const to = isLink
    ? under.find((it) => it.typeName === kind)
    : kind === "Node"
      ? under[0]
      : under.find((it) => it.typeName !== "Node" || ["machine", "utility", "planner"].includes(it.kind));
  if (!to || (!isLink && draft.ancestry(to.key).some((outer) => parts.includes(outer)))) return undefined;
  const line = draft.layout.lines.find((it) => it.kind === "transition" && it.key === to.key);
  const box = draft.layout.boxes.find((it) => it.key === to.key);
  const area = box?.area ?? line?.label?.area;
  if (!area || (to.kind === "transition" && kind !== "Transition")) return undefined;
  const [fromTop, fromBottom] = [y - area[1], area[1] + area[3] - y];
  const isLeaf =
    ["action", "leaf", "transition", "consideration", "goal"].includes(to.kind) || ["Check", "Do"].includes(to.keyword);
  const holds = to.typeName !== kind || kind === "State" || (kind === "Node" && !isLeaf);
  const margin =
    isLink || to.typeName !== kind ? -Infinity : holds || to.keyword === "Idle" ? Math.min(area[3] / 4, 10) : Infinity;
  if (Math.min(fromTop, fromBottom) >= margin) return { to, area, placement: "into" };
  return { to, area, placement: fromTop < fromBottom ? "before" : "after" };
}

/** Follows a press on a part, and tells whether it does. Escape gives the drag up. */
export function dragPart(pressed: PointerEvent, camera: Camera, draft: Draft, click: () => void): boolean {
  const element = pressed.target as Element;
  const part = draft.part(keyAt(element));
  if (!part || pressed.button !== 0 || element.closest(".inside, .fold")) return false;
  const pane = (pressed.currentTarget as Element).getBoundingClientRect();
  const plane = (event: PointerEvent): Point => camera.toPlane([event.clientX - pane.left, event.clientY - pane.top]);
  const isHandle = element.closest(".connector") !== null;
  const parts = selected.value.includes(part) && !isHandle ? selected.value : [part];
  const [from, stop] = [plane(pressed), new AbortController()];
  const finish = (): void => {
    stop.abort();
    dragging.value = null;
  };
  addEventListener("keydown", (event) => event.key === "Escape" && (event.stopPropagation(), finish()), {
    capture: true,
    signal: stop.signal,
  });
  let isLink = isHandle;
  const moved = (_dx: number, _dy: number, event: PointerEvent): void => {
    if (stop.signal.aborted) return;
    const push = (at: number, low: number, high: number): number => (at < low + EDGE ? -10 : at > high - EDGE ? 10 : 0);
    const [dx, dy] = [push(event.clientX, pane.left, pane.right), push(event.clientY, pane.top, pane.bottom)];
    const [under, at] = [document.elementFromPoint(event.clientX, event.clientY), plane(event)];
    // A transition that is dragged onto a state leads there, and onto another transition goes beside that.
    isLink = isHandle || (part.kind === "transition" && draft.part(keyAt(under))?.kind !== "transition");
    const drop = dropAt(draft, parts, isLink, under, at[1]);
    if (!drop && (dx || dy)) camera.pan(dx, dy);
    dragging.value = { label: isLink ? null : parts.length > 1 ? `${parts.length} parts` : part.title, from, at, drop };
  };
  drag(pressed, moved, (hasMoved) => {
    const drop = dragging.value?.drop;
    finish();
    if (!hasMoved) click();
    else if (drop && isLink) connectTo(part, drop.to);
    else if (drop) move(drop.to, drop.placement, parts);
  });
  return true;
}

export function DragHint({ camera }: { camera: Camera }): JSX.Element | null {
  if (!dragging.value) return null;
  const [{ label, from, at, drop }, { x, y, zoom }] = [dragging.value, camera.view.value];
  const [left, top, width, height] = drop?.area ?? [0, 0, 0, 0];
  const level = drop?.placement === "before" ? top - 5 : top + height + 5;
  return (
    <svg class="drag-hint" aria-hidden="true">
      <g transform={`scale(${zoom}) translate(${-x},${-y})`}>
        {drop?.placement === "into" && <rect x={left - 3} y={top - 3} width={width + 6} height={height + 6} rx="8" />}
        {drop && drop.placement !== "into" && <path d={`M${left - 6},${level}h${width + 12}`} />}
        {label === null && <path class="link" d={`M${from.join()}L${at.join()}`} />}
      </g>
      <text x={(at[0] - x) * zoom + 14} y={(at[1] - y) * zoom + 20}>
        {label}
      </text>
    </svg>
  );
}
