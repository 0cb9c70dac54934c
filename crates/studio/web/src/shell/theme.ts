// Light or dark: the system's choice, until the designer makes another.

import { effect, signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import type { Palette } from "../arena/draw";

const system = matchMedia("(prefers-color-scheme: dark)");
export const isDark = signal(system.matches);

system.addEventListener("change", () => (isDark.value = system.matches));
effect(() => document.documentElement.setAttribute("data-theme", isDark.value ? "dark" : "light"));

/** For canvases, which the style sheet does not reach. It is another function after a change of theme. */
export function usePalette(): Palette {
  return useMemo(() => {
    const style = getComputedStyle(document.documentElement);
    return (name) => style.getPropertyValue(`--${name}`);
  }, [isDark.value]);
}
