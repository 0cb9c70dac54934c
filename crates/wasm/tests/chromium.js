// Serves this folder and the package on localhost, and runs one of its modules in a page of Chromium.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, delimiter, dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };
const PACKAGE = dirname(fileURLToPath(import.meta.resolve("etho")));
const imports = Object.fromEntries(
  ["etho", "etho/compiler", "etho/planner"].map((name) => [name, `/etho/${basename(import.meta.resolve(name))}`]),
);
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script><canvas></canvas>`;

/** These give a page a finer clock. Only the benchmark gets them, as the package must not need them. */
const ISOLATION = { "cross-origin-opener-policy": "same-origin", "cross-origin-embedder-policy": "require-corp" };

async function serve(request, response, headers) {
  const { pathname } = new URL(request.url, "http://localhost");
  const file = join(pathname.startsWith("/etho/") ? PACKAGE : import.meta.dirname, basename(pathname));
  const body = pathname === "/" ? PAGE : await readFile(file).catch(() => undefined);
  response.writeHead(body ? 200 : 404, { ...headers, "content-type": TYPES[extname(pathname)] ?? "text/html" }).end(body);
}

/** Lends `work` a function that calls the module's exports, by name and with one argument. */
export async function withPage(module, work) {
  const executablePath = process.env.CHROMIUM ?? process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
  const server = createServer((request, response) => serve(request, response, module === "bench.js" ? ISOLATION : {}));
  try {
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`, { timeout: 120_000 });
    const inPage = async ([module, name, argument]) => (await import(`/${module}`))[name](argument);
    return await work((name, argument) => page.evaluate(inPage, [module, name, argument]));
  } finally {
    await browser.close();
    server.close();
  }
}
