// A consideration's curve, with the present input on it. Letting a handle go writes its numbers to the file.

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { latestOnly, useAnswer } from "../api";
import { addressOf } from "../chart";
import { perform } from "../edit/perform";
import { goTo } from "../editor/open";
import { arrow, clamp, drag } from "../input";
import { complain } from "../notices";
import type { Curve, Part, Point, Score } from "../protocol";
import { draft as files, newest, play } from "../state";
import { short } from "../widgets";
import { type Handle, handles, height } from "./curves";

const [WIDTH, HEIGHT, LEFT, TOP, ACROSS, DOWN] = [300, 132, 26, 8, 248, 100];
const SAMPLES = 150;
/** Milliseconds after the last arrow key before the file is written. */
const SETTLE = 400;

/** Writes those numbers that differ from the plotted ones, as one step. */
function setCurve(key: string, old: Curve, next: Curve): Promise<void> {
  const changed = (field: "range" | "numbers") =>
    next[field].map((number, index) => (number === old[field][index] ? null : number));
  return perform(() => {
    const [behavior, part] = [files.value?.file ?? "", files.value?.part(key)];
    if (!part) throw new Error("That consideration is no longer in the file.");
    return { do: "setCurve", behavior, part: addressOf(part), range: changed("range"), curve: changed("numbers") };
  });
}

function spelt(curve: Curve | null | undefined): string {
  return `${curve?.shape} ${curve?.range.join()} ${curve?.numbers.join()}`;
}

export function CurvePlot({ part, curve, score }: { part: Part; curve: Curve; score: Score | undefined }): JSX.Element {
  const [draft, setDraft] = useState<Curve | null>(null);
  const [picture, timer] = [useRef<SVGSVGElement>(null), useRef(0)];
  const shown = draft ?? curve;
  const plot = useAnswer("curve", { shape: shown.shape, numbers: shown.numbers }, null).value ?? [];
  // The axis is that of the saved range, so that it stands still during a drag.
  const [low, span] = [Math.min(...curve.range), Math.abs(curve.range[1] - curve.range[0]) || 1];
  const across = (value: number): number => LEFT + ((value - low) / span) * ACROSS;
  const valueAt = ({ range: [from, to] }: Curve, x: number): number => from + x * (to - from);
  const scoreAt = (value: number): number =>
    height(plot, (value - shown.range[0]) / (shown.range[1] - shown.range[0] || Infinity));
  const down = (y: number): number => TOP + (1 - y) * DOWN;
  const line = Array.from({ length: SAMPLES + 1 }, (_, step) => {
    const x = (step / SAMPLES) * WIDTH;
    return `${x},${down(scoreAt(low + ((x - LEFT) / ACROSS) * span))}`;
  }).join(" ");

  const written = useRef<Curve | null>(null);
  const queue = useMemo(latestOnly, []);
  const write = (next: Curve): Promise<void> =>
    queue(async () => {
      const giveUp = (error: unknown): void => (complain(error), setDraft(null));
      await setCurve(part.key, written.current ?? curve, next).then(() => (written.current = next), giveUp);
    });
  // What has been dragged stands until a version with another curve is played.
  useLayoutEffect(() => {
    setDraft((latest) => (latest === written.current ? null : latest));
    written.current = null;
  }, [spelt(curve), newest.value]);
  const shifted = ({ at, moved }: Handle, dx: number, dy: number): Curve =>
    moved([at[0] + (dx * span) / (shown.range[1] - shown.range[0] || 1), at[1] - dy]);
  const press = (event: PointerEvent, handle: Handle): void => {
    const scale = WIDTH / (picture.current?.getBoundingClientRect().width ?? WIDTH);
    let latest = shown;
    clearTimeout(timer.current);
    const move = (dx: number, dy: number): void =>
      setDraft((latest = shifted(handle, (dx * scale) / ACROSS, (dy * scale) / DOWN)));
    drag(event, move, (hasMoved) => void ((hasMoved || draft) && write(latest)));
  };
  const nudge = (event: KeyboardEvent, handle: Handle): void => {
    const direction = arrow(event);
    if (!direction) return;
    event.preventDefault();
    const step = (event.shiftKey ? 0.1 : 0.01) * (handle.isEnd && !event.shiftKey ? 2 : 1);
    const next = shifted(handle, direction[0] * step, direction[1] * step);
    setDraft(next);
    clearTimeout(timer.current);
    timer.current = setTimeout(() => void write(next), SETTLE);
  };

  const input = score?.input ?? null;
  const present: Point | null =
    input === null ? null : [clamp(across(input), 4, WIDTH - 4), down(draft ? scoreAt(input) : (score?.score ?? 0))];
  const isOutdated = !draft && spelt(curve) !== spelt(newest.value?.of.curves[part.key]);
  // The files may have another curve than the last good version, which is the one that is plotted.
  const isStuck = !!play.value?.unbuilt;
  const all = isOutdated || isStuck ? [] : handles(shown);
  const numbers = shown.shape === "Points" || shown.numbers.length === 0 ? "" : `(${shown.numbers.join(", ")})`;
  return (
    <figure class="curve" aria-label={`Curve of ${part.title}`}>
      <figcaption>
        <code class="name" title={part.title}>
          {part.title}
        </code>
        <span>
          {score
            ? `${short(input, 4)} → ${short(draft && input !== null ? scoreAt(input) : score.score, 2)}`
            : "not scored"}
        </span>
      </figcaption>
      <svg ref={picture} viewBox={`0 0 ${WIDTH} ${HEIGHT}`}>
        <polygon class="under" points={`${line} ${WIDTH},${down(0)} 0,${down(0)}`} />
        <path class="grid" d={[0, 0.5, 1].map((y) => `M0,${down(y)}H${WIDTH}`).join("")} />
        <polyline points={line} />
        {shown.range.map((end, index) => (
          <text key={index} x={clamp(across(end), 14, WIDTH - 14)} y={HEIGHT - 4}>
            {end}
          </text>
        ))}
        {present && (
          <g class="present">
            <path d={`M${present[0]},${TOP}v${DOWN}`} />
            <circle cx={present[0]} cy={present[1]} r="4" />
          </g>
        )}
        {all.map((handle) => (
          <rect
            key={handle.name}
            class="handle"
            role="slider"
            tabindex={0}
            aria-label={handle.name}
            aria-valuenow={parseFloat(handle.value)}
            aria-valuetext={handle.value}
            x={clamp(across(valueAt(shown, handle.at[0])), 6, WIDTH - 6) - 5}
            y={down(clamp(handle.at[1], 0, 1)) - 5}
            width="10"
            height="10"
            rx={handle.isEnd ? 2 : 5}
            onPointerDown={(event) => press(event, handle)}
            onKeyDown={(event) => nudge(event, handle)}
          >
            <title>{`${handle.name}: ${handle.value}`}</title>
          </rect>
        ))}
      </svg>
      <p class="faint">
        <code>{shown.shape + numbers}</code>
        {all.length === 0 &&
          (isOutdated
            ? " has been edited since this think."
            : isStuck
              ? " can be dragged once the errors are put right."
              : " has no numbers to drag.")}
        {all.length > 0 && curve.isNamed && curve.place && (
          <>
            {" "}
            is shared, from{" "}
            <button
              class="link"
              onClick={() => curve.place && goTo(curve.place)}
            >{`${curve.place.file}:${curve.place.from[0]}`}</button>
          </>
        )}
      </p>
    </figure>
  );
}
