// The handles by which a curve's numbers are dragged. `x` runs from 0 to 1 over the range.

import { clamp } from "../input";
import type { Curve, Point } from "../protocol";

/** Reads a curve's height off the points that the server has given for it. */
export function height(plot: Point[], unclamped: number): number {
  const x = clamp(unclamped, 0, 1);
  const [before, after] = [plot.findLast(([at]) => at < x), plot.find(([at]) => at >= x)];
  if (!before || !after) return (before ?? after)?.[1] ?? 0;
  return before[1] + ((after[1] - before[1]) * (x - before[0])) / (after[0] - before[0]);
}

function points(numbers: number[]): Point[] {
  return numbers.flatMap((x, index): Point[] => (index % 2 ? [] : [[x, numbers[index + 1] ?? 0]]));
}

export type Handle = {
  name: string;
  value: string;
  at: Point;
  isEnd?: boolean;
  /** The curve with this handle there. */
  moved: (to: Point) => Curve;
};

function round(value: number, digits = 2): number {
  return digits >= 0 ? Number(value.toFixed(Math.min(digits, 20))) : Math.round(value / 10 ** -digits) * 10 ** -digits;
}

function share(value: number): number {
  return round(clamp(value, 0, 1));
}

export function handles(curve: Curve): Handle[] {
  return [...ends(curve), ...shapeHandles(curve)];
}

function ends(curve: Curve): Handle[] {
  const [from, to] = curve.range;
  if (!curve.hasRange || from === to) return [];
  const digits = -Math.floor(Math.log10(Math.abs(to - from) / 50));
  return [0, 1].map((end) => ({
    name: end ? "end of the range" : "start of the range",
    value: String(end ? to : from),
    at: [end, 0],
    isEnd: true,
    moved: ([x]) => {
      const value = round(from + (end ? Math.max(x, 0.05) : Math.min(x, 0.95)) * (to - from), digits);
      return { ...curve, range: end ? [from, value] : [value, to] };
    },
  }));
}

function shapeHandles(curve: Curve): Handle[] {
  const [a = 0, b = 0] = curve.numbers;
  const handle = (name: string, index: number, at: Point, value: (to: Point) => number): Handle => ({
    name,
    value: String(curve.numbers[index]),
    at,
    moved: (to) => ({ ...curve, numbers: curve.numbers.with(index, value(to)) }),
  });
  switch (curve.shape) {
    case "Power":
      return [
        handle("power", 0, [0.5, 0.5 ** a], ([, y]) =>
          y === 0.5 ** a ? a : round(Math.log(clamp(y, Math.min(0.002, 0.5 ** a), 0.99)) / Math.log(0.5)),
        ),
      ];
    case "Step":
      return [handle("step", 0, [a, 0.5], ([x]) => share(x))];
    case "Logistic": {
      // The handle is where the curve has gone most of its way, however steep that is.
      const aside = (b > 0.8 ? -1 : 1) * Math.min(0.2, 1.5 / Math.abs(a));
      const level = 1 / (1 + Math.exp(-a * aside));
      const steepness = ([, y]: Point): number =>
        y === level ? a : round(-Math.log(1 / clamp(y, 0.002, 0.998) - 1) / aside, 1);
      return [
        handle("midpoint", 1, [b, 0.5], ([x]) => share(x)),
        handle("steepness", 0, [b + aside, level], steepness),
      ];
    }
    case "Bell": {
      const flank: Point = [a > 0.5 ? a - Math.abs(b) : a + Math.abs(b), 1 / Math.E];
      return [
        handle("center", 0, [a, 1], ([x]) => share(x)),
        handle("width", 1, flank, ([x]) => Math.max(0.01, round(Math.abs(x - a)))),
      ];
    }
    case "Points":
      return points(curve.numbers).map((at, index, all) => ({
        name: `point ${index + 1}`,
        value: at.join(", "),
        at,
        moved: ([x, y]) => {
          const across = x === at[0] ? x : clamp(share(x), all[index - 1]?.[0] ?? 0, all[index + 1]?.[0] ?? 1);
          return { ...curve, numbers: all.with(index, [across, y === at[1] ? y : share(y)]).flat() };
        },
      }));
    default:
      return [];
  }
}
