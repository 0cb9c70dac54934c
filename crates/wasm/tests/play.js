// node play.js node|chromium bench PACK
// node play.js node|chromium drill PACK boss|squad write|resume SAVE

import { readFileSync, writeFileSync } from "node:fs";

const [host, script, pack, scene, mode, save] = process.argv.slice(2);
const argument = { pack: [...readFileSync(pack)], scene, save: mode === "resume" ? [...readFileSync(save)] : undefined };
const { lines, written } =
  host === "node"
    ? await (await import(`./${script}.js`)).run(argument)
    : await (await import("./chromium.js")).inChromium(`${script}.js`, argument);
if (written) writeFileSync(save, new Uint8Array(written));
console.log(lines.map((line) => (script === "bench" ? `${host}: ${line}` : line)).join("\n"));
