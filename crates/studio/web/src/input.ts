// Follows a pressed pointer until it is let go.

/** `move` and `end` get the distance from where it was pressed, in pixels. */
export function drag(
  pressed: PointerEvent,
  move: (dx: number, dy: number, event: PointerEvent) => void,
  end?: (hasMoved: boolean) => void,
): void {
  if (pressed.button > 1) return;
  const stop = new AbortController();
  let hasMoved = false;
  const moved = (event: PointerEvent): void => {
    const [dx, dy] = [event.clientX - pressed.clientX, event.clientY - pressed.clientY];
    hasMoved ||= Math.hypot(dx, dy) > 3;
    if (hasMoved) move(dx, dy, event);
  };
  const released = (): void => {
    stop.abort();
    end?.(hasMoved);
  };
  addEventListener("pointermove", moved, stop);
  addEventListener("pointerup", released, stop);
  addEventListener("pointercancel", released, stop);
}

/** The direction of an arrow key, with y downwards. */
export function arrow(event: KeyboardEvent): [number, number] | undefined {
  const directions: Record<string, [number, number]> = {
    ArrowLeft: [-1, 0],
    ArrowRight: [1, 0],
    ArrowUp: [0, -1],
    ArrowDown: [0, 1],
  };
  return directions[event.key];
}

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

/** A handler that does what the table has for a key, unless a modifier other than Shift is down. */
export function keys(table: Record<string, (event: KeyboardEvent) => void>): (event: KeyboardEvent) => void {
  return (event) => {
    const action = Object.hasOwn(table, event.key) ? table[event.key] : undefined;
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    event.preventDefault();
    action(event);
  };
}
