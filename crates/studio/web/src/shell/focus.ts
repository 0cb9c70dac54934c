// When the element with the focus is taken off the page, the keyboard goes on from the nearest place that is left.

const FOCUSABLE = '[tabindex], button:enabled, select, input:not([hidden]), [contenteditable="true"]';

export function keepFocus(): void {
  /** The element that has the focus, and all that hold it. */
  let line: HTMLElement[] = [];
  addEventListener(
    "focusin",
    (event) => (line = event.composedPath().filter((target) => target instanceof HTMLElement)),
  );
  new MutationObserver(() => {
    const [lost] = line;
    if (!lost || lost.isConnected || document.activeElement !== document.body) return;
    const holder = line.find((element) => element.isConnected);
    const next =
      document.getElementById(lost.id) ??
      holder?.closest<HTMLElement>("[tabindex]") ??
      holder?.querySelector<HTMLElement>(FOCUSABLE);
    line = [];
    next?.focus({ preventScroll: true });
  }).observe(document.body, { childList: true, subtree: true });
}
