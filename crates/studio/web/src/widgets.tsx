// Small pieces that several panes use.

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Camera } from "./camera";

const ICONS = {
  play: "M5 3l8 5-8 5z",
  pause: "M5.5 3.5v9M10.5 3.5v9",
  back: "M10 3.5L5.5 8l4.5 4.5",
  on: "M6 3.5L10.5 8 6 12.5",
  earlier: "M12 3.5L7.5 8l4.5 4.5M4 3.5v9",
  later: "M4 3.5L8.5 8 4 12.5M12 3.5v9",
  restart: "M3.5 8a4.5 4.5 0 1 0 1.5-3.4M4.5 2v3h3",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
  fit: "M3 6V3h3M10 3h3v3M13 10v3h-3M6 13H3v-3",
  indented: "M3 4h10M6 8h7M6 12h7M3.5 6.5V12",
  collapse: "M4.5 2.5L8 6l3.5-3.5M4.5 13.5L8 10l3.5 3.5",
  expand: "M4.5 6L8 2.5 11.5 6M4.5 10L8 13.5l3.5-3.5",
  download: "M8 2.5V10M4.5 7L8 10.5 11.5 7M3 13.5h10",
  up: "M3.5 10L8 5.5l4.5 4.5",
  undo: "M6 3L3 6l3 3M3 6h6.5a3.5 3.5 0 0 1 0 7H7",
  redo: "M10 3l3 3-3 3M13 6H6.5a3.5 3.5 0 0 0 0 7H9",
  yes: "M3.5 8.5l3 3 6-7",
  no: "M4 4l8 8M12 4l-8 8",
  theme: "M8 2.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zv11M8 5.5h4.5M8 8h5.5M8 10.5h4.5",
  keys: "M2 4.5h12v7H2zM5.5 9.3h5M4.5 7h.1M6.8 7h.1M9.1 7h.1M11.4 7h.1",
};

type IconButtonProps = {
  icon: keyof typeof ICONS;
  label: string;
  shortcut?: string;
  class?: string;
  disabled?: boolean;
  isPressed?: boolean;
  onClick: (event: MouseEvent) => void;
};

export function IconButton({
  icon,
  label,
  shortcut,
  disabled,
  isPressed,
  onClick,
  ...rest
}: IconButtonProps): JSX.Element {
  const title = shortcut ? `${label} (${shortcut})` : label;
  return (
    <button
      type="button"
      class={`icon ${icon} ${rest.class ?? ""}`}
      aria-label={label}
      title={title}
      disabled={disabled}
      aria-pressed={isPressed}
      onClick={onClick}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={ICONS[icon]} />
      </svg>
    </button>
  );
}

/** The second click of a double click is ignored, since by then the next row may have moved under the pointer. */
export function RemoveButton({ label, onClick }: { label: string; onClick: () => void }): JSX.Element {
  return <IconButton icon="no" label={label} onClick={(event) => event.detail < 2 && onClick()} />;
}

export function ZoomButtons({ camera, fit }: { camera: Camera; fit: () => void }): JSX.Element {
  return (
    <>
      <IconButton icon="minus" label="Zoom out" shortcut="-" onClick={() => camera.zoomBy(0.8)} />
      <IconButton icon="plus" label="Zoom in" shortcut="+" onClick={() => camera.zoomBy(1.25)} />
      <IconButton icon="fit" label="Show all" shortcut="0" onClick={fit} />
    </>
  );
}

/** What is being typed stands until it is entered, however often the page is drawn meanwhile. */
export function NumberField({
  label,
  value,
  change,
}: {
  label: string;
  value: number | string;
  change: (value: number) => void;
}): JSX.Element {
  const [draft, setDraft] = useState<string | null>(null);
  const enter = (text: string): void => {
    setDraft(null);
    if (text.trim() !== "" && Number.isFinite(Number(text))) change(Number(text));
  };
  return (
    <input
      type="text"
      class="number"
      inputMode="decimal"
      aria-label={label}
      value={draft ?? value}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onChange={(event) => enter(event.currentTarget.value)}
      onBlur={() => setDraft(null)}
      onKeyUp={(event) => ["Enter", "Escape"].includes(event.key) && setDraft(null)}
    />
  );
}

/** A name or an expression that breaks, if it must, after an underscore. */
export function Name({ text }: { text: string }): JSX.Element {
  return <>{text.split(/(?<=_)/).flatMap((piece, index) => (index ? [<wbr key={index} />, piece] : piece))}</>;
}

/** A sentence from the server, in which code stands between backticks. */
export function Sentence({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</>;
}

/** Why an entry was refused, if it was. */
export function Refusal({ text }: { text: string | undefined }): JSX.Element | null {
  return text ? (
    <p class="refusal" role="alert">
      <Sentence text={text} />
    </p>
  ) : null;
}

/** A section that is left out while it has no rows. */
export function Rows({ title, rows }: { title: string; rows: JSX.Element[] }): JSX.Element | null {
  return rows.length > 0 ? <Section title={title}>{rows}</Section> : null;
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="section" aria-label={title}>
      <h2>
        {title}
        {aside}
      </h2>
      {children}
    </section>
  );
}

/** With at most `digits` significant ones. */
export function short(value: number | null | undefined, digits = 3): string {
  return typeof value === "number" ? String(Number(value.toPrecision(digits))) : "NaN";
}

/** A value as the server spells it, with its long fractions cut short. */
export function rounded(value: string): string {
  return value.replace(/'(?:\\.|[^'])*'|(\d+\.\d{4,})/g, (text, number?: string) =>
    number ? short(Number(number), Math.max(4, number.indexOf(".") + 1)) : text,
  );
}

export function clock(seconds: number): string {
  return `${seconds.toFixed(2)} s`;
}
