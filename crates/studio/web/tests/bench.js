// Times the page on a behavior of 2,000 nodes: frames during a pan, and the wait for diagnostics.

import { Bench, large } from "./support.js";

const studio = new Bench();
const text = large(2000);
studio.write("large.ron", text);

function summary(name, times) {
  const sorted = times.toSorted((a, b) => a - b);
  const at = (share) => sorted[Math.floor(share * (sorted.length - 1))].toFixed(1);
  console.log(`${name}: median ${at(0.5)} ms, 95% within ${at(0.95)} ms, longest ${at(1)} ms`);
}

/** Pans down and up by 24 pixels a frame, and gives the time between frames. */
async function pan() {
  const [viewport, times, places] = [document.getElementById("diagram"), [], new Set()];
  let last = await new Promise(requestAnimationFrame);
  for (let frame = 0; frame < 240; frame++) {
    viewport.dispatchEvent(new WheelEvent("wheel", { deltaY: frame % 60 < 30 ? 24 : -24, cancelable: true }));
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
    places.add(viewport.querySelector(".layer").style.transform);
  }
  if (places.size < 10) throw new Error("the diagram has not moved");
  return times;
}

async function check(text) {
  const times = [];
  for (let edit = 0; edit < 30; edit++) {
    const body = JSON.stringify({ ask: "check", path: "large.ron", text: text.replace("mood == 7", `mod == ${edit}`) });
    const began = performance.now();
    const problems = await (
      await fetch("files", { method: "POST", headers: { "content-type": "application/json" }, body })
    ).json();
    times.push(performance.now() - began);
    if (!problems.some((problem) => problem.severity === "error")) throw new Error("the mistake was not found");
  }
  return times;
}

try {
  const page = await studio.open(["large.ron"]);
  await page.locator(".box").first().waitFor();
  await page.getByRole("button", { name: "Diagram" }).click();
  await page.waitForTimeout(1500);
  summary("frames in a pan at reading size", await page.evaluate(pan));
  await page.getByRole("button", { name: "Show all" }).click();
  summary("frames in a pan with all in view", await page.evaluate(pan));
  summary("diagnostics", await page.evaluate(check, text));
} finally {
  await studio.close();
}
