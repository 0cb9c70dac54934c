// The frame of a dialog.

import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { cause } from "../api";
import { Refusal } from "../widgets";

type Props = {
  title: string;
  verb?: string;
  submit?: (field: (name: string) => string) => Promise<void>;
  isWide?: boolean;
  closed: () => void;
  children: ComponentChildren;
};

export function Dialog({ title, verb, submit, isWide, closed, children }: Props): JSX.Element {
  const element = useRef<HTMLDialogElement>(null);
  const [error, setError] = useState("");
  const [isBusy, setBusy] = useState(false);
  useLayoutEffect(() => element.current?.showModal(), []);
  const close = (): void => element.current?.close();
  const send = (event: SubmitEvent): void => {
    event.preventDefault();
    if (!submit || isBusy) return;
    const form = new FormData(event.target as HTMLFormElement);
    setBusy(true);
    void submit((name) => form.get(name) as string)
      .then(close, (refusal) => setError(cause(refusal)))
      .finally(() => setBusy(false));
  };
  return (
    <dialog ref={element} aria-label={title} class={isWide ? "broad" : ""} onClose={closed}>
      <form onSubmit={send}>
        <h2>{title}</h2>
        {children}
        <Refusal text={error} />
        <footer>
          <button type="button" onClick={close}>
            {verb ? "Cancel" : "Close"}
          </button>
          {verb && (
            <button class="primary" aria-busy={isBusy}>
              {verb}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
