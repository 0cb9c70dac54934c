// Serves a folder and the package on localhost, and runs modules in a page of Chromium or Firefox.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, delimiter, dirname, extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import puppeteer from "puppeteer-core";

const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };
const PACKAGE = dirname(fileURLToPath(import.meta.resolve("etho")));
const imports = Object.fromEntries(
  ["etho", "etho/compiler", "etho/full", "etho/planner"].map((name) => [name, `/etho/${basename(import.meta.resolve(name))}`]),
);
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script><canvas></canvas>`;

function onPath(...names) {
  return process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}

const TIMEOUT = 120_000;
const BROWSERS = {
  chromium: { browser: "chrome", executablePath: process.env.CHROMIUM ?? onPath("chromium"), args: ["--no-sandbox", "--disable-gpu", "--disable-quic"] },
  firefox: { browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr", "firefox") },
};

export function launch(name) {
  return puppeteer.launch({ ...BROWSERS[name], timeout: TIMEOUT });
}

export async function openPage(browser, address) {
  const page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT);
  await page.goto(address);
  return page;
}

/** Lends `work` the address of a server. It has the package under `/etho/`, and an empty page that imports from there. */
export async function withServer({ folder = import.meta.dirname, headers = {} }, work) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const file = pathname.startsWith("/etho/") ? join(PACKAGE, pathname.slice("/etho".length)) : join(folder, pathname);
    const body = pathname === "/" ? PAGE : await readFile(file).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { ...headers, "content-type": TYPES[extname(pathname)] ?? "text/html" }).end(body);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  try {
    return await work(`http://127.0.0.1:${server.address().port}/`);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}

/** Lends `work` a function that calls the module's exports, by name and with one argument. */
export async function withPage(module, work, { browser: name = "chromium", headers } = {}) {
  const browser = await launch(name);
  try {
    return await withServer({ headers }, async (address) => {
      const page = await openPage(browser, address);
      const inPage = async (url, name, argument) => (await import(url))[name](argument);
      return work((name, argument) => page.evaluate(inPage, address + module, name, argument));
    });
  } finally {
    await browser.close();
  }
}
