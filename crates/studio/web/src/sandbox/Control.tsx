// A control for one value. What it holds is the value as it is written in a test.

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { cause } from "../api";
import { keys } from "../input";
import type { Field } from "../protocol";
import { epoch } from "../state";
import { Refusal } from "../widgets";

type Props = {
  field: Field;
  label: string;
  value: string;
  /** It takes any expression, so it is only a text box. */
  isFree?: boolean;
  /** What could be written, shown while it has the focus. */
  example?: string;
  /** A slider reports while it is being dragged. */
  isEager?: boolean;
  /** A rejection is shown under the control. */
  change: (value: string) => Promise<unknown> | void;
};

export function Control({ field, label, value, isFree, example, isEager, change }: Props): JSX.Element {
  // What is being typed or dragged stands until the server has taken it.
  const [draft, setDraft] = useState<string | null>(null);
  const [error, setError] = useState("");
  const giveUp = (): void => (setDraft(null), setError(""));
  // A refused text stays to be mended, until something else has been done.
  useEffect(() => void (error && giveUp()), [epoch.value]);
  const shown = draft ?? value;
  /** What has been entered since the last input, and what was shown before the first. */
  const [entered, before] = [useRef<string | null>(null), useRef(value)];
  const edit = (next: string, isDeletion = false): void => {
    if (draft === null) before.current = value;
    entered.current = null;
    if (isDeletion && next === before.current && !error) giveUp();
    else setDraft(next);
  };
  // An edit that ends where it began gives no `change`. One that does comes before the timer.
  const settle = (): void => void setTimeout(() => entered.current === null && giveUp());
  const commit = async (next: string): Promise<void> => {
    entered.current = next;
    setDraft(next);
    try {
      await change(next);
      setError("");
      setDraft((latest) => (latest === next ? null : latest));
    } catch (refusal) {
      setError(cause(refusal));
    }
  };
  const type = isFree ? "" : field.type;
  const [low, high] = field.range ?? [0, 0];
  return (
    <>
      {type === "bool" ? (
        <input
          type="checkbox"
          aria-label={label}
          checked={shown === "true"}
          onChange={(event) => commit(String(event.currentTarget.checked))}
        />
      ) : type === "enum" ? (
        <select aria-label={label} value={shown} onChange={(event) => commit(event.currentTarget.value)}>
          {field.variants.map((variant) => (
            <option key={variant} value={`'${variant}'`}>
              {variant}
            </option>
          ))}
        </select>
      ) : (
        <input
          type="text"
          class="value"
          aria-label={label}
          aria-invalid={error !== ""}
          spellcheck={false}
          autocomplete="off"
          title={field.type === "entity" ? "#7, or none" : field.type}
          value={shown}
          onInput={(event) => edit(event.currentTarget.value, /^delete|^history/.test(event.inputType))}
          onBlur={settle}
          onChange={(event) => commit(event.currentTarget.value)}
          onKeyDown={(event) => (event.key === "Enter" ? settle() : keys({ Escape: giveUp })(event))}
        />
      )}
      {type !== "" && field.range && Number.isFinite(high - low) && (
        <input
          type="range"
          aria-label={`${label} slider`}
          min={low}
          max={high}
          step={type === "int" ? 1 : 10 ** Math.floor(Math.log10((high - low) / 100 || 1))}
          value={shown}
          onInput={({ currentTarget }) => (isEager ? commit(currentTarget.value) : edit(currentTarget.value))}
          onPointerUp={settle}
          onPointerCancel={settle}
          onBlur={settle}
          onChange={({ currentTarget }) => isEager || commit(currentTarget.value)}
        />
      )}
      {example && (
        <p class="example faint">
          like <code>{example}</code>
        </p>
      )}
      <Refusal text={error} />
    </>
  );
}
