// node order-functions.js MODULE: names a module's functions so that, in the order of their names, each follows those
// that are most like it. gzip looks back only 32 kB, so it then finds more repeats.

import { appendFileSync, readFileSync } from "node:fs";

/** Functions are alike by the runs of so many bytes that they share. */
const RUN = 4;
/** Over so many bytes, what came before loses most of its weight. */
const MEMORY = 12_000;
const [CUSTOM_SECTION, CODE_SECTION, FUNCTION_NAMES] = [0, 10, 1];

const file = process.argv[2];
const module = readFileSync(file);
const imported = WebAssembly.Module.imports(new WebAssembly.Module(module)).filter(({ kind }) => kind === "function").length;
const functions = bodies().map((body, position) => ({ index: imported + position, size: body.length, runs: runs(body), score: 0 }));
const order = byLikeness(new Set(functions));
const names = functions.flatMap((each) => [...leb128(each.index), ...text(`f${String(order.indexOf(each)).padStart(6, "0")}`)]);
appendFileSync(file, Buffer.from([CUSTOM_SECTION, ...sized([...text("name"), FUNCTION_NAMES, ...sized([...leb128(functions.length), ...names])])]));

/** Takes next the function that shares most, for its size, with those just taken. Rare runs count for more. */
function byLikeness(left) {
  const holders = new Map();
  for (const each of left) {
    for (const run of each.runs) (holders.get(run) ?? holders.set(run, []).get(run)).push(each);
  }
  const likeness = (each) => each.score / (each.runs.size + 30) ** 0.8;
  const taken = [];
  while (left.size > 0) {
    const next = [...left].reduce((best, each) => (likeness(each) > likeness(best) ? each : best));
    left.delete(next);
    taken.push(next);
    for (const each of left) each.score *= MEMORY / (MEMORY + next.size);
    for (const sharers of [...next.runs].map((run) => holders.get(run))) {
      for (const each of sharers) each.score += 1 / sharers.length;
    }
  }
  return taken;
}

function runs(body) {
  return new Set(Array.from(body.subarray(RUN - 1), (_, at) => body.readUIntLE(at, RUN)));
}

function bodies() {
  let at = 8;
  const number = () => (module[at] < 128 ? module[at++] : module[at++] - 128 + 128 * number());
  const contents = (length = number()) => module.subarray(at, (at += length));
  while (module[at++] !== CODE_SECTION) contents();
  number();
  return Array.from({ length: number() }, () => contents());
}

function leb128(number) {
  return number < 128 ? [number] : [128 + (number % 128), ...leb128(number >> 7)];
}

function sized(bytes) {
  return [...leb128(bytes.length), ...bytes];
}

function text(string) {
  return sized(Buffer.from(string));
}
