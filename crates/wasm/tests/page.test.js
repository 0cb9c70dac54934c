import assert from "node:assert/strict";
import { test } from "node:test";
import { inChromium } from "./chromium.js";

test("a page keeps drawing during a long search, and can cancel one", async (context) => {
  const { outcome, frames, longestGap, took, cancelled, steps } = await inChromium("page.js");
  context.diagnostic(`${frames} frames in a search of ${took.toFixed()} ms; the longest gap was ${longestGap.toFixed()} ms`);
  assert.deepEqual([outcome, cancelled, steps], ["search-too-large", "AbortError", ["A", "A"]]);
  // A search on the page's own thread would be one gap, of about its whole length.
  assert.ok(frames >= 5 && longestGap < 0.75 * took);
});
