// A line of text that is written when it is entered or left. In an expression it completes names, and shows errors as you type.

import type { JSX } from "preact";
import { useId, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { cause, latestOnly } from "../api";
import { ask } from "../edit/draft";
import { gesture } from "../edit/perform";
import { keys } from "../input";
import { complain } from "../notices";
import type { Address, Completion, FieldProblem, TypedText } from "../protocol";
import { editedFile } from "../state";
import { Refusal, Sentence } from "../widgets";

const MOST_COMPLETIONS = 8;

type Props = {
  label: string;
  value: string;
  /** It changes whenever `value` has been read anew. */
  version: unknown;
  commit: (text: string) => Promise<void>;
  /** The field to complete and check the text in. */
  code?: Address;
  placeholder?: string;
  isUnfilled?: boolean;
  isInvalid?: boolean;
};

export function TextBox({
  label,
  value,
  version,
  commit,
  code,
  placeholder,
  isUnfilled,
  isInvalid,
}: Props): JSX.Element {
  const [typed, setTyped] = useState<string | null>(null);
  const [hints, setHints] = useState<TypedText | null>(null);
  const [position, setPosition] = useState(-1);
  const [refusal, setRefusal] = useState("");
  const [input, id, queue] = [useRef<HTMLInputElement>(null), useId(), useMemo(latestOnly, [])];
  /** The text that was last sent, and whether it has been written. */
  const sent = useRef<{ text: string; isWritten: boolean } | null>(null);
  const isGone = useRef(false);
  /** The value over which the typing began, and the texts sent since. Any other value is someone else's edit. */
  const known = useRef([value]);
  if (typed === null) known.current = [value];
  /** Why the text in the box has not been written. That must still be told if the box goes. */
  const untold = useRef("");
  const tell = (): void => void (untold.current && complain(untold.current));
  const refuse = (reason: string): void => {
    untold.current = reason && `\`${input.current?.value ?? typed}\` has not been written: ${reason}`;
    if (isGone.current) tell();
    else setRefusal(reason);
  };
  useLayoutEffect(
    () => () => {
      isGone.current = true;
      tell();
    },
    [],
  );
  useLayoutEffect(() => {
    if (!sent.current?.isWritten && sent.current?.text !== value) return;
    sent.current = null;
    refuse("");
    setTyped(null);
  }, [version]);

  const hint = (isExplicit: boolean): void => {
    const [box, behavior] = [input.current, editedFile.value];
    if (!box || !code || !behavior) return;
    void queue(async () => {
      const [text, cursor] = [box.value, box.selectionStart ?? 0];
      const found = await ask("type", {
        behavior,
        field: code,
        before: text.slice(0, cursor),
        after: text.slice(cursor),
      }).catch(() => null);
      if (!found || box.value !== text || document.activeElement !== box || sent.current) return;
      const begun = found.completions.typed.toLowerCase();
      const fits = ({ label: name }: Completion): boolean =>
        name.toLowerCase().startsWith(begun) && name !== found.completions.typed;
      const items =
        begun || isExplicit || text[cursor - 1] === "."
          ? found.completions.items.filter(fits).slice(0, MOST_COMPLETIONS)
          : [];
      setHints({ completions: { ...found.completions, items }, errors: text.trim() ? found.errors : [] });
      setPosition(isExplicit ? 0 : -1);
    });
  };
  const change = (text: string): void => {
    sent.current = null;
    setTyped(text);
    refuse("");
    setPosition(-1);
    hint(false);
  };
  const enter = (isAsked: boolean): void => {
    const text = input.current?.value ?? value;
    setHints(null);
    if (isGone.current || sent.current) return;
    // Entering nothing takes out a field that was put there to be filled in.
    if (text === value && !(isAsked && isUnfilled)) return (refuse(""), setTyped(null));
    if (!known.current.includes(value) && !(isAsked && refusal))
      return refuse(`this has meanwhile become \`${value}\`. Enter in the box replaces that, and Escape keeps it.`);
    refuse("");
    const own = { text, isWritten: false as boolean };
    sent.current = own;
    known.current.push(value, text.trim());
    commit(text).then(
      () => (own.isWritten = true),
      (error) => refuse(cause(error)),
    );
  };
  const items = hints?.completions.items ?? [];
  const accept = ({ before, after }: Completion): void => {
    const box = input.current;
    if (!box) return;
    const end = box.selectionStart ?? 0;
    const start = end - (hints?.completions.typed.length ?? 0);
    box.setRangeText(before + after, start, end);
    box.setSelectionRange(start + before.length, start + before.length);
    setHints(null);
    change(box.value);
  };
  const escape = (): void => {
    if (items.length > 0) return setHints(null);
    if (typed !== null && !(sent.current && !refusal)) {
      if (input.current) input.current.value = value;
      sent.current = null;
      setTyped(null);
      refuse("");
      setHints(null);
    } else if (input.current?.closest("dialog")) input.current.closest("dialog")?.close();
    else document.getElementById("diagram")?.focus();
  };
  const onKey = (event: KeyboardEvent): void => {
    const picked = items[position];
    if (event.key === " " && event.ctrlKey) hint(true);
    keys({
      ...(picked && { Tab: () => accept(picked) }),
      ArrowDown: () => (items.length > 0 ? setPosition((position + 1) % items.length) : hint(true)),
      ArrowUp: () => setPosition(Math.max(position - 1, -1)),
      Enter: () => (picked ? accept(picked) : enter(true)),
      Escape: escape,
    })(event);
  };
  const errors = refusal ? [refusal] : (hints?.errors.map((error) => error.message) ?? []);
  return (
    <div class="text-box" data-is-typed={typed !== null && !sent.current ? "" : undefined}>
      <input
        ref={input}
        type="text"
        role="combobox"
        class="value"
        aria-label={label}
        aria-autocomplete="list"
        aria-expanded={items.length > 0}
        aria-controls={id}
        aria-activedescendant={position < 0 ? undefined : `${id}-${position}`}
        aria-invalid={errors.length > 0 || (isInvalid && !hints)}
        data-unfilled={isUnfilled ? "" : undefined}
        spellcheck={false}
        autocomplete="off"
        placeholder={placeholder}
        value={typed ?? value}
        onInput={(event) => change(event.currentTarget.value)}
        onBlur={() => enter(false)}
        onKeyDown={onKey}
      />
      <Refusal key={errors[0]} text={errors[0]} />
      {items.length > 0 && (
        <ul class="completions" id={id} role="listbox" onPointerDown={(event) => event.preventDefault()}>
          {items.map((item, index) => (
            <li
              key={index}
              id={`${id}-${index}`}
              role="option"
              aria-selected={index === position}
              title={item.hint.about}
              onClick={() => accept(item)}
            >
              <code>{item.label}</code> <span>{item.hint.kind}</span>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

/** The problems of the fields of `parts`, each with a button for every fix. */
export function Problems({ problems, parts }: { problems: FieldProblem[]; parts: Address[] }): JSX.Element {
  const fix = (title: string): void => gesture(() => ({ do: "fix", behavior: editedFile.value ?? "", parts, title }));
  return (
    <>
      {problems.map(({ message, isError, fixes }, index) => (
        <div key={index} class={isError ? "problem" : "problem warning"}>
          <p>
            <Sentence text={message} />
          </p>
          {fixes.map((title) => (
            <button key={title} type="button" onClick={() => fix(title)}>
              <Sentence text={title} />
            </button>
          ))}
        </div>
      ))}
    </>
  );
}
