// Short messages that come and go.

import { signal } from "@preact/signals";
import { cause } from "./api";

export type Notice = { text: string; isBad: boolean };

export const notices = signal<Notice[]>([]);

export function notify(text: string, isBad = false): void {
  const notice = { text, isBad };
  notices.value = [...notices.value.filter((known) => known.text !== text).slice(-2), notice];
  setTimeout(() => dismiss(notice), isBad ? 12_000 : 4000);
}

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((known) => known !== notice);
}

export function complain(error: unknown): void {
  notify(cause(error), true);
}
