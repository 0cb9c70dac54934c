// The diagram's picture. Only a window around the view is drawn, as a layer of its own, so that a pan within it moves
// that layer and draws nothing.

import { useSignal, useSignalEffect } from "@preact/signals";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Camera } from "../camera";
import { isEditable, selected } from "../edit/draft";
import type { Area, Layout } from "../protocol";
import { chart, draft, folded, lag, play, selection, think } from "../state";
import { names, overlaps } from "./names";
import * as shapes from "./shapes";

/** Pixels that are drawn beyond each edge of the view. */
const SPARE = 320;
/** Below this zoom the text in a box cannot be read, and a name takes its place. */
export const NEAR = 0.6;

type Window = { area: Area; zoom: number };
type Props = { camera: Camera; layout: Layout; found: ReadonlySet<string> };

export function Canvas({ camera, layout, found }: Props): JSX.Element {
  const drawn = useSignal<Window>({ area: [0, 0, 0, 0], zoom: 1 });
  const layer = useRef<HTMLDivElement>(null);
  const placed = useRef(drawn.value);
  const place = (): void => {
    const [{ x, y, zoom }, { area, zoom: own }] = [camera.view.peek(), placed.current];
    const [left, top] = [Math.round((area[0] - x) * zoom), Math.round((area[1] - y) * zoom)];
    layer.current?.style.setProperty("transform", `translate(${left}px, ${top}px) scale(${zoom / own})`);
  };
  useSignalEffect(() => {
    const [{ x, y, zoom }, [width, height], { area, zoom: own }] = [camera.view.value, camera.size.value, drawn.peek()];
    const isCovered =
      x >= area[0] && y >= area[1] && x + width / zoom <= area[0] + area[2] && y + height / zoom <= area[1] + area[3];
    if (zoom !== own || !isCovered) {
      drawn.value = {
        area: [x - SPARE / zoom, y - SPARE / zoom, (width + 2 * SPARE) / zoom, (height + 2 * SPARE) / zoom],
        zoom,
      };
    }
    place();
  });
  const window = drawn.value;
  useLayoutEffect(() => {
    placed.current = window;
    place();
  }, [window]);

  const [isNear, closed] = [window.zoom >= NEAR, folded.value];
  const visible = useMemo(() => {
    const within = <T extends { area: Area }>(all: T[]): [number, T][] =>
      [...all.entries()].filter(([, it]) => overlaps(it.area, window.area));
    return { boxes: within(layout.boxes), lines: within(layout.lines) };
  }, [layout, window]);
  const ground = useMemo(
    () => (
      <g>
        <g>{visible.boxes.map(([index, box]) => shapes.box(box, index, isNear, closed.has(box.key ?? "")))}</g>
        <g>{visible.lines.map(([index, line]) => shapes.line(line, index, isNear))}</g>
      </g>
    ),
    [visible, closed],
  );

  const [marks, scores, picked] = [think.value?.marks ?? {}, think.value?.scores ?? {}, selection.value?.key];
  const [chosen, own] = [new Set(selected.value.map((part) => part.key)), isEditable.value ? draft.value : null];
  const farNames = useMemo(
    () =>
      !isNear && (
        <g>
          {names(
            visible.boxes.map(([, box]) => box),
            window.zoom,
            picked,
          )}
        </g>
      ),
    [visible, picked],
  );
  const isAbsent = (key: string | null): boolean =>
    own !== null && lag.value !== null && !!key && !chart.value?.part(key);
  const stops = new Set(
    play.value?.breakpoints.flatMap(({ trigger, isEnabled }) =>
      isEnabled && trigger.on !== "holds" ? trigger.key : [],
    ),
  );
  const targets = [...visible.boxes, ...visible.lines.filter(([, line]) => line.kind === "transition")].map(
    ([, it]) => ({ key: it.key, kind: it.kind, area: ("label" in it && it.label?.area) || it.area }),
  );
  return (
    <div class="layer" ref={layer}>
      <svg
        aria-hidden="true"
        width={window.area[2] * window.zoom}
        height={window.area[3] * window.zoom}
        viewBox={window.area.join(" ")}
      >
        {ground}
        <g class="overlay">
          <g>{visible.boxes.flatMap(([index, box]) => (isAbsent(box.key) ? shapes.absent(box, index) : []))}</g>
          <g>
            {targets.flatMap((it, index) => {
              if (chosen.has(it.key ?? "")) return shapes.outline(it.area, "picked", index);
              return found.has(it.key ?? "") ? shapes.outline(it.area, "found", index) : [];
            })}
          </g>
          <g>
            {visible.lines.flatMap(([index, line]) => {
              const mark = marks[line.key ?? ""];
              return mark && (line.kind === "transition" || mark === "active")
                ? shapes.markedLine(line, index, mark)
                : [];
            })}
          </g>
          <g>
            {visible.boxes.flatMap(([, box]) => {
              const [mark, score] = [marks[box.key ?? ""], scores[box.key ?? ""]];
              return mark || score ? shapes.markedBox(box, mark, score, isNear) : [];
            })}
          </g>
          <g>{targets.flatMap((it, index) => (stops.has(it.key ?? "") ? shapes.breakpoint(it.area, index) : []))}</g>
          <g>
            {targets.flatMap((it, index) => {
              const [problem] = it.kind === "anystate" ? [] : (own?.problemsOf(it.key) ?? []);
              return problem ? shapes.flaw(it.area, problem, isNear && it.key === picked, index) : [];
            })}
          </g>
        </g>
        {farNames}
      </svg>
    </div>
  );
}
