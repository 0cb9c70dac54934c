// Serves this folder on localhost, and runs one of its modules in a page of Chromium.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { chromium } from "playwright-core";

const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };
const imports = Object.fromEntries(
  ["etho", "etho/compiler", "etho/planner"].map((name) => [name, import.meta.resolve(name).replace(/.*\/node_modules/, "/node_modules")]),
);
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script><canvas></canvas>`;

/** These give a page a finer clock. Only the benchmark gets them, as the package must not need them. */
const ISOLATION = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

async function serve(request, response, headers) {
  const { pathname } = new URL(request.url, "http://localhost");
  const body = pathname === "/" ? PAGE : await readFile(join(import.meta.dirname, pathname)).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { ...headers, "content-type": TYPES[extname(pathname)] ?? "text/html" }).end(body);
}

export async function inChromium(module, argument) {
  const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const server = createServer((request, response) => serve(request, response, module === "bench.js" ? ISOLATION : {}));
  try {
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`, { timeout: 120_000 });
    return await page.evaluate(async ([module, argument]) => (await import(`/${module}`)).run(argument), [module, argument]);
  } finally {
    await browser.close();
    server.close();
  }
}
