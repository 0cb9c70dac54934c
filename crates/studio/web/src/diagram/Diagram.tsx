// The diagram's pane: its search, its camera, and moving about in it by pointer and by keyboard.

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { useAnswer } from "../api";
import { Camera, useViewport } from "../camera";
import { type Chart, noun } from "../chart";
import { keys } from "../input";
import type { Area, Layout, Part } from "../protocol";
import { folded, select, selection, think, toggleFold } from "../state";
import { ZoomButtons } from "../widgets";
import { Canvas } from "./Canvas";

/** The least zoom at which something is shown that is meant to be read. */
const READABLE = 0.8;

/** Of a large frame, that is its top; of a transition, its label. */
function areaOf(layout: Layout, key: string): Area | undefined {
  const box = layout.boxes.find((it) => it.key === key);
  if (box) return [box.area[0], box.area[1], Math.min(box.area[2], 640), Math.min(box.area[3], 220)];
  const line = layout.lines.find((it) => it.key === key);
  return line?.label?.area ?? line?.area;
}

export function Diagram({ chart }: { chart: Chart }): JSX.Element {
  const camera = useMemo(() => new Camera([0.002, 3]), []);
  const viewport = useRef<HTMLDivElement>(null);
  useViewport(camera, viewport);
  const asked = { version: chart.of.version, behavior: chart.of.name, folded: [...folded.value] };
  const layout = useAnswer("layout", asked, chart).value;
  const [search, setSearch] = useState("");
  const found = useMemo(() => {
    const wanted = search.trim().toLowerCase();
    const fits = (texts: string[]): boolean =>
      wanted !== "" && texts.some((text) => text.toLowerCase().includes(wanted));
    const all = chart.unfolded(new Set());
    const byTitle = all.filter((part) => part.kind !== "transition" && fits([part.title]));
    return new Set([...byTitle, ...all.filter((part) => fits([part.title, ...part.details]))].map((part) => part.key));
  }, [chart, search]);

  const picked = chart.part(selection.value?.key);
  const last = useRef<Layout>(undefined);
  useLayoutEffect(() => {
    if (!layout) return;
    const [before, now] = [last.current, layout].map((one) => one && picked && areaOf(one, picked.key));
    if (!last.current) {
      camera.fit([0, 0, ...layout.size], READABLE, 1);
      const root = areaOf(layout, layout.boxes[0]?.key ?? "");
      if (root) camera.reveal(root);
    } else if (before && now) {
      // What was folded or edited stays where it was on the screen.
      const { x, y, zoom } = camera.view.peek();
      camera.view.value = { x: x + now[0] - before[0], y: y + now[1] - before[1], zoom };
    }
    last.current = layout;
  }, [layout]);
  const target = layout && picked && areaOf(layout, picked.key);
  useLayoutEffect(() => {
    if (!target || selection.value?.from === "diagram") return;
    if (camera.view.peek().zoom < READABLE / 2) camera.fit(target, READABLE, READABLE);
    camera.reveal(target);
  }, [selection.value, target === undefined]);

  // Boxes come after those that hold them, so the last that is active is an innermost one.
  const marks = think.value?.marks ?? {};
  const isFollowing = camera.isFollowing.value && !picked;
  const busiest = isFollowing && layout?.boxes.findLast((box) => marks[box.key ?? ""] === "active")?.key;
  useLayoutEffect(() => {
    const area = layout && busiest && areaOf(layout, busiest);
    if (area) camera.reveal([area[0] - 40, area[1] - 60, area[2] + 80, area[3] + 120]);
  }, [busiest]);

  const fit = (): void => {
    if (layout) camera.fit([0, 0, ...layout.size], 0, 1.5);
  };
  const go = (order: string[], by: number): void => {
    const at = order.indexOf(picked?.key ?? "");
    const next = at < 0 ? order[0] : order.at((at + by) % order.length);
    if (next) select(next);
  };
  const walk = (by: number): void =>
    go(
      chart.unfolded(folded.value).map((part) => part.key),
      by,
    );
  const onKey = keys({
    ArrowDown: () => walk(1),
    ArrowUp: () => walk(-1),
    ArrowLeft: () => (picked?.parent ? select(picked.parent) : walk(0)),
    ArrowRight: () =>
      go(
        chart.children(picked?.key ?? null).map((part) => part.key),
        0,
      ),
    Enter: () => picked && chart.children(picked.key).length > 0 && toggleFold(picked.key),
    Escape: () => (selection.value = null),
    "0": fit,
  });
  const press = (event: PointerEvent): void =>
    camera.press(event, () => {
      const element = event.target as Element;
      const key = element.closest("[data-key]")?.getAttribute("data-key");
      if (key) select(key, "diagram");
      else selection.value = null;
      if (key && element.closest(".fold")) toggleFold(key);
    });

  const isNamed = ({ kind }: Part): boolean => ["state", "parallel", "option", "step", "name"].includes(kind);
  const trail = chart
    .ancestry(picked?.key ?? (busiest || null))
    .filter(isNamed)
    .toReversed();
  const position = [...found].indexOf(picked?.key ?? "") + 1;
  return (
    <section class="pane diagram" aria-label="Diagram">
      <header>
        <h2 title={chart.of.about}>
          {chart.of.name}
          <span class="faint">{trail.map((part) => ` › ${part.title}`)}</span>
        </h2>
        <output class="faint">{search && (position ? `${position} of ${found.size}` : `${found.size} found`)}</output>
        <input
          type="search"
          id="search"
          aria-label="Search the diagram"
          placeholder="Search  /"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
          onKeyDown={keys({
            Enter: (event) => go([...found], event.shiftKey ? -1 : 1),
            ArrowDown: () => viewport.current?.focus(),
          })}
        />
        <button
          title="Keep what is active in view"
          aria-pressed={isFollowing}
          onClick={() => ([camera.isFollowing.value, selection.value] = [!isFollowing, null])}
        >
          Follow
        </button>
        <ZoomButtons camera={camera} fit={fit} />
      </header>
      <div
        class="viewport"
        id="diagram"
        ref={viewport}
        role="tree"
        tabIndex={0}
        aria-label="Parts of the behavior"
        aria-activedescendant={picked && `part-${picked.key}`}
        onPointerDown={press}
        onWheel={camera.wheel}
        onKeyDown={(event) => [camera.key, onKey].forEach((handle) => handle(event))}
      >
        {layout && <Canvas camera={camera} layout={layout} found={found} />}
        {picked && <Spoken chart={chart} part={picked.key} />}
      </div>
    </section>
  );
}

/** The selected part, for a screen reader. */
function Spoken({ chart, part: key }: { chart: Chart; part: string }): JSX.Element {
  const ancestry = chart.ancestry(key);
  const isOpen = chart.children(key).length > 0 ? !folded.value.has(key) : undefined;
  return (
    <div
      class="unseen"
      id={`part-${key}`}
      role="treeitem"
      aria-selected
      aria-level={ancestry.length}
      aria-expanded={isOpen}
    >
      {ancestry[0] && `${noun(ancestry[0])} ${ancestry[0].title}, ${think.value?.marks[key] ?? "not reached"}`}
    </div>
  );
}
