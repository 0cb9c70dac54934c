// What a call can refuse, and why.

/** The cause of an {@link EthoError}. Later versions may add more. */
export type ErrorKind =
  | "damaged"
  | "newer-version"
  | "unknown-name"
  | "wrong-type"
  | "stale-handle"
  | "read-only"
  | "unbound"
  | "limit"
  | "busy";

/** A refused call. It has changed nothing. */
export class EthoError extends Error {
  override readonly name = "EthoError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}

/** The error for a value that is not what `what` must be. */
export function mistyped(what: string, expected: string, value: unknown): EthoError {
  const shown = typeof value === "string" ? JSON.stringify(value) : Array.isArray(value) ? `[${value}]` : String(value);
  return new EthoError("wrong-type", `${what} must be ${expected}, not ${shown}`);
}

/** Gives back a whole number, both ends included, and refuses anything else. */
export function whole(what: string, value: unknown, least = 0, most = Number.MAX_SAFE_INTEGER): number {
  if (Number.isInteger(value) && (value as number) >= least && (value as number) <= most) return value as number;
  throw mistyped(what, `a whole number from ${least} to ${most}`, value);
}
