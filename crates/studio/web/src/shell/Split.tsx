// Two panes with a divider that can be moved.

import type { ComponentChildren, JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { arrow, clamp, drag } from "../input";

/** `start` is the first pane's share. A pane that is `null` or `false` leaves all the room to the other. */
type Props = { label: string; isColumn?: boolean; start: number; first: ComponentChildren; second: ComponentChildren };

export function Split({ label, isColumn = false, start, first, second }: Props): JSX.Element {
  const [share, setShare] = useState(start);
  const whole = useRef<HTMLDivElement>(null);
  const move = (by: number): void => setShare(clamp(share + by, 0.1, 0.9));
  const press = (event: PointerEvent): void => {
    event.preventDefault();
    drag(
      event,
      (dx, dy) => whole.current && move(isColumn ? dy / whole.current.clientHeight : dx / whole.current.clientWidth),
    );
  };
  return (
    <div class={isColumn ? "split column" : "split"} ref={whole}>
      {first && <div style={{ flexGrow: 100 * share }}>{first}</div>}
      {first && second && (
        <hr
          tabIndex={0}
          aria-label={label}
          aria-orientation={isColumn ? "horizontal" : "vertical"}
          aria-valuenow={Math.round(share * 100)}
          onPointerDown={press}
          onKeyDown={(event) => move((arrow(event)?.[Number(isColumn)] ?? 0) * 0.03)}
        />
      )}
      {second && <div style={{ flexGrow: 100 * (1 - share) }}>{second}</div>}
    </div>
  );
}
