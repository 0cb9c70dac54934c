// The diagram's pane: its search, its camera, and moving about in it by pointer and by keyboard.

import { signal } from "@preact/signals";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { engine, latestOnly } from "../api";
import { Camera, useViewport } from "../camera";
import { Chart, Draft, type Parts, noun } from "../chart";
import { COMMANDS, formFocus, isApplicable, paste, shortcutOf, showCommands } from "../edit/commands";
import { isEditable, isUnreadable, selected, toggleSelected } from "../edit/draft";
import { DragHint, dragPart, keyAt } from "../edit/dragging";
import { pending } from "../edit/perform";
import { Toolbar } from "../edit/Toolbar";
import { keys } from "../input";
import type { Area, Layout, Part, Think } from "../protocol";
import { draft, editedFile, foldAll, folded, newest, select, selection, shown, think, toggleFold } from "../state";
import { IconButton, ZoomButtons } from "../widgets";
import { Canvas, NEAR } from "./Canvas";
import { Outline } from "./Outline";

/** The least zoom at which something is shown that is meant to be read. */
const READABLE = 0.8;

/** A behavior with more parts than this opens with its outline, in a window that is at least this wide. */
const [MANY_PARTS, WIDE] = [60, 1200];

/** Whether the outline is shown, once the designer has said. */
const wantsOutline = signal<boolean | null>(null);

/** The key of the box to keep in view: an innermost one that is active, and within a plan's step if there is one. */
function busiestOf(layout: Layout, chart: Parts, think: Think | null): string | undefined {
  // Boxes come after those that hold them, but a planner's goals after its actions.
  const active = layout.boxes.filter((box) => think?.marks[box.key ?? ""] === "active");
  const running = active.findLast((box) => box.kind === "step");
  // Between two steps none is active.
  const next = think?.plans.flatMap((plan) => plan.steps[0] ?? []).at(-1);
  const step = running ?? layout.boxes.find((box) => box.key === next);
  const inside = active.filter((box) => !step || chart.ancestry(box.key).some((part) => part.key === step.key));
  return (inside.at(-1) ?? step)?.key ?? undefined;
}

/** Of a large frame, that is its top; of a transition, its label. */
function areaOf(layout: Layout, key: string): Area | undefined {
  const box = layout.boxes.find((it) => it.key === key);
  if (box) return [box.area[0], box.area[1], Math.min(box.area[2], 640), Math.min(box.area[3], 220)];
  const line = layout.lines.find((it) => it.key === key);
  return line?.label?.area ?? line?.area;
}

export function Diagram(): JSX.Element | null {
  const [parts, own] = [shown.value, isEditable.value ? draft.value : null];
  return parts && <Pane key={`${editedFile.value} ${own?.tree ?? ""}`} chart={parts} />;
}

/** The layout of a version that has run. A draft comes with its own. */
function useLayout(chart: Parts): Layout | undefined {
  const [layout, setLayout] = useState<Layout>();
  const queue = useMemo(latestOnly, []);
  useEffect(() => {
    if (!(chart instanceof Chart)) return;
    const asked = { version: chart.of.version, behavior: chart.of.name, folded: [...folded.value] };
    void queue(() => engine("layout", asked).then(setLayout, () => {}));
  }, [chart, folded.value]);
  const last = useRef<Layout>(undefined);
  return (last.current = chart instanceof Draft ? chart.layout : (layout ?? last.current));
}

function Pane({ chart }: { chart: Parts }): JSX.Element {
  const camera = useMemo(() => new Camera([0.002, 3]), []);
  const viewport = useRef<HTMLDivElement>(null);
  useViewport(camera, viewport);
  const layout = useLayout(chart);
  const editable = chart instanceof Draft && !isUnreadable.value ? chart : null;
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
  const isRefolded = useRef(false);
  const last = useRef<{ layout: Layout; chart: Parts }>(undefined);
  useLayoutEffect(() => {
    if (!layout) return;
    // The innermost part around the selection that has neither been made nor moved.
    const anchor = chart.ancestry(picked?.key).find(({ key, path }) => last.current?.chart.part(key)?.path === path);
    const [before, now] = [last.current?.layout, layout].map((one) => one && anchor && areaOf(one, anchor.key));
    if (!last.current) {
      camera.fit([0, 0, ...layout.size], READABLE, 1);
      const root = areaOf(layout, layout.boxes[0]?.key ?? "");
      if (root) camera.reveal(root);
    } else if (isRefolded.current) {
      isRefolded.current = false;
      camera.fit([0, 0, ...layout.size], 0, 1);
    } else if (before && now) {
      // What was folded or edited stays where it was on the screen.
      const { x, y, zoom } = camera.view.peek();
      camera.view.value = { x: x + now[0] - before[0], y: y + now[1] - before[1], zoom };
    }
    last.current = { layout, chart };
  }, [layout]);
  const target = layout && picked && areaOf(layout, picked.key);
  useLayoutEffect(() => {
    if (!target || selection.value?.from === "diagram") return;
    if (camera.view.peek().zoom < NEAR) camera.fit(target, READABLE, READABLE);
    camera.reveal(target);
  }, [selection.value, target === undefined]);

  const isFollowing = camera.isFollowing.value && !picked;
  const busiest = isFollowing && layout && busiestOf(layout, chart, think.value);
  useLayoutEffect(() => {
    const area = layout && busiest && areaOf(layout, busiest);
    if (area && !camera.shows([0, 0, ...layout.size]))
      camera.reveal([area[0] - 40, area[1] - 60, area[2] + 80, area[3] + 120]);
  }, [busiest, layout, camera.size.value.join()]);

  const fit = (): void => {
    if (layout) camera.fit([0, 0, ...layout.size], 0, 1.5);
  };
  const refold = (isOpen: boolean): void => {
    isRefolded.current = true;
    if (isOpen) folded.value = new Set();
    else foldAll();
  };
  const [isLarge] = useState(() => chart.all.length > MANY_PARTS && innerWidth >= WIDE);
  const hasOutline = wantsOutline.value ?? isLarge;
  const toggleOutline = (): void => void (wantsOutline.value = !hasOutline);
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
    z: () => refold(false),
    Z: () => refold(true),
    o: toggleOutline,
  });
  const press = (event: PointerEvent): void => {
    const element = event.target as Element;
    const key = keyAt(element);
    const click = (): void => {
      if (key && (event.shiftKey || event.ctrlKey || event.metaKey)) toggleSelected(key);
      else if (key) select(key, "diagram");
      else selection.value = null;
      if (key && element.closest(".fold")) toggleFold(key);
    };
    if (event.button === 2 && !selected.value.some((part) => part.key === key)) click();
    if (!editable || !dragPart(event, camera, editable, click)) camera.press(event, click);
  };
  const showMenu = (event: MouseEvent): void => {
    if (!editable) return;
    event.preventDefault();
    showCommands([event.clientX, event.clientY]);
  };
  const openPicked = (): void => {
    const jump = COMMANDS.find((command) => command.key === "J");
    if (jump && isApplicable(jump)) jump.run();
    else formFocus.value = "first";
  };
  const onCommand = (event: KeyboardEvent): void => {
    const key = shortcutOf(event);
    const command = key === "Ctrl+K" ? { key, name: "", run: showCommands } : COMMANDS.find((it) => it.key === key);
    // Pasting waits for the event that has the clipboard. A gesture under way may yet change the selection.
    if (!editable || !command || key === "Ctrl+V" || !(isApplicable(command) || pending.value > 0)) return;
    event.preventDefault();
    command.run();
  };
  useEffect(() => {
    const pasted = (event: ClipboardEvent): void => {
      if (isEditable.value && document.activeElement === viewport.current)
        paste(event.clipboardData?.getData("text/plain"));
    };
    addEventListener("paste", pasted);
    return () => removeEventListener("paste", pasted);
  }, []);

  const isNamed = ({ kind }: Part): boolean => ["state", "parallel", "option", "step", "name"].includes(kind);
  const trail = chart
    .ancestry(picked?.key ?? (busiest || null))
    .filter(isNamed)
    .toReversed();
  const position = [...found].indexOf(picked?.key ?? "") + 1;
  return (
    <section class="pane diagram" aria-label="Diagram">
      <header>
        <IconButton icon="indented" label="Outline" shortcut="O" isPressed={hasOutline} onClick={toggleOutline} />
        <h2 title={newest.value?.of.about}>
          {chart instanceof Chart ? chart.of.name : (newest.value?.of.name ?? editedFile.value)}
          {chart instanceof Draft && chart.tree && ` › tree ${chart.tree}`}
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
        <IconButton icon="collapse" label="Fold all" shortcut="Z" onClick={() => refold(false)} />
        <IconButton
          icon="expand"
          label="Unfold all"
          shortcut="Shift+Z"
          disabled={folded.value.size === 0}
          onClick={() => refold(true)}
        />
        <ZoomButtons camera={camera} fit={fit} />
      </header>
      <div class="beside">
        {hasOutline && <Outline chart={chart} height={camera.size.value[1]} found={found} />}
        <div
          class={`viewport${editable ? " editable" : ""}${isUnreadable.value ? " unreadable" : ""}`}
          aria-busy={pending.value > 0}
          aria-multiselectable
          id="diagram"
          ref={viewport}
          role="tree"
          tabIndex={0}
          aria-label="Parts of the behavior"
          aria-activedescendant={picked && `part-${picked.key}`}
          onPointerDown={press}
          onContextMenu={showMenu}
          onDblClick={() => editable && picked && openPicked()}
          onWheel={camera.wheel}
          onKeyDown={(event) => [onCommand, camera.key, onKey].forEach((handle) => handle(event))}
        >
          {layout && <Canvas camera={camera} layout={layout} found={found} />}
          {picked && <Spoken chart={chart} part={picked.key} />}
          <DragHint camera={camera} />
        </div>
      </div>
      <Toolbar />
    </section>
  );
}

/** The selected part, for a screen reader. */
function Spoken({ chart, part: key }: { chart: Parts; part: string }): JSX.Element {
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
