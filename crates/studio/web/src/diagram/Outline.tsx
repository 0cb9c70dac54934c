// The parts of the diagram as an indented list. Only the rows in view are drawn.

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Parts } from "../chart";
import { selected, toggleSelected } from "../edit/draft";
import type { Part } from "../protocol";
import { folded, select, selection, think, toggleFold } from "../state";

/** A row's height, in pixels, and the depth from which rows are indented no further. */
const [ROW, DEEPEST] = [20, 9];

type Props = { chart: Parts; height: number; found: ReadonlySet<string> };

/** The keyboard moves through it from the diagram, whose selection it shares. */
export function Outline({ chart, height, found }: Props): JSX.Element {
  const list = useRef<HTMLElement>(null);
  const [top, setTop] = useState(0);
  const closed = folded.value;
  const rows = useMemo(() => chart.unfolded(closed), [chart, closed]);
  useLayoutEffect(() => {
    const [element, at] = [list.current, ROW * rows.findIndex((part) => part.key === selection.value?.key)];
    if (!element || at < 0) return;
    element.scrollTop = Math.min(Math.max(element.scrollTop, at + ROW - element.clientHeight), at);
    setTop(element.scrollTop);
  }, [selection.value]);

  const [first, chosen] = [Math.floor(top / ROW), new Set(selected.value.map((part) => part.key))];
  const click = (event: MouseEvent, key: string): void => {
    if ((event.target as Element).closest(".twisty")) toggleFold(key);
    else if (event.shiftKey || event.ctrlKey || event.metaKey) toggleSelected(key);
    else select(key);
    document.getElementById("diagram")?.focus();
  };
  const row = (part: Part, index: number): JSX.Element => {
    const { key, kind, title, details, isDisabled } = part;
    const depth = Math.min(chart.ancestry(key).length - 1, DEEPEST);
    return (
      <li
        key={key}
        class={`hue ${kind}${isDisabled ? " disabled" : ""}${found.has(key) ? " match" : ""}`}
        title={[title, ...details].join("\n")}
        aria-current={chosen.has(key)}
        data-state={think.value?.marks[key]}
        style={{ top: `${(first + index) * ROW}px`, paddingLeft: `${depth * 9}px` }}
        onClick={(event) => click(event, key)}
      >
        {chart.children(key).length > 0 ? <i class={closed.has(key) ? "twisty closed" : "twisty"} /> : <i />}
        <span class="name">
          {title} <span class="faint">{details[0]}</span>
        </span>
      </li>
    );
  };
  return (
    <nav
      class="outline scroll"
      aria-label="Outline"
      tabIndex={-1}
      ref={list}
      onScroll={(event) => setTop(event.currentTarget.scrollTop)}
    >
      <ol style={{ height: `${rows.length * ROW}px` }}>{rows.slice(first, first + height / ROW + 2).map(row)}</ol>
    </nav>
  );
}
