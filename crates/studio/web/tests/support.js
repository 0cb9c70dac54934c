// Starts the studio on a copy of the examples, and Chromium on its page. `ETHO` is the binary.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ROOT = resolve(import.meta.dirname, "../../../..");
export const ETHO = process.env.ETHO ?? join(ROOT, "target/debug/etho");

/** Milliseconds for which a test waits for the page. */
const TIMEOUT = Number(process.env.ETHO_TEST_TIMEOUT ?? 60_000);

export class Bench {
  folder = mkdtempSync(join(tmpdir(), "etho-studio-"));
  children = [];
  /** What the page has thrown, or fetched from elsewhere. */
  troubles = [];

  constructor({ isEmpty = false } = {}) {
    if (!isEmpty) cpSync(join(ROOT, "behaviors"), this.folder, { recursive: true });
  }

  read(file) {
    return readFileSync(join(this.folder, file), "utf8");
  }

  write(file, text) {
    writeFileSync(join(this.folder, file), text);
  }

  etho(...words) {
    return execFileSync(ETHO, words, { cwd: this.folder, encoding: "utf8", stdio: "pipe" });
  }

  /** Starts a program, and gives the lines that it prints. */
  start(program, ...words) {
    const child = spawn(program, words, { cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    child.stderr.on("data", (text) => /panicked|error/.test(text) && this.troubles.push(String(text)));
    this.children.push(child);
    return createInterface({ input: child.stdout });
  }

  async open(words, options = {}) {
    const [url] = await once(this.start(ETHO, "studio", ...words), "line");
    const folders = process.env.PATH.split(delimiter);
    const executablePath = process.env.CHROMIUM ?? folders.map((folder) => join(folder, "chromium")).find(existsSync);
    this.browser ??= await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
    const page = await this.browser.newPage({ viewport: { width: 1366, height: 768 }, ...options });
    page.setDefaultTimeout(TIMEOUT);
    page.on("pageerror", (error) => this.troubles.push(error.stack));
    page.on("request", (request) => request.url().startsWith(url) || this.troubles.push(request.url()));
    await page.goto(url);
    return page;
  }

  /** Leaves a picture of each page in the folder that `SHOTS` names, if it is set. */
  async shoot() {
    for (const page of process.env.SHOTS ? (this.browser?.contexts().flatMap((it) => it.pages()) ?? []) : []) {
      await page.screenshot({ path: join(process.env.SHOTS, `${Date.now()}.png`) });
    }
  }

  async close() {
    await this.shoot();
    await this.browser?.close();
    for (const child of this.children) child.kill();
    rmSync(this.folder, { recursive: true, force: true });
    assert.deepEqual(this.troubles, []);
  }
}

export function bench(context, options) {
  const made = new Bench(options);
  context.after(() => made.close());
  return made;
}

/** Waits until `probe` gives something, and gives that. */
export async function eventually(probe) {
  for (const end = Date.now() + TIMEOUT; Date.now() < end; await new Promise((wake) => setTimeout(wake, 40))) {
    const found = await probe();
    if (found) return found;
  }
  assert.fail(`it never came true: ${probe}`);
}

export function active(page, title) {
  return page.locator(`.mark[data-mark=active][data-title=${JSON.stringify(title)}]`).first();
}

export function region(page, name) {
  return page.getByRole("region", { name, exact: true });
}

export function button(page, name) {
  return page.getByRole("button", { name, exact: true });
}

/** Types a value into the sandbox, and waits for the think that follows. */
export async function set(page, key, value) {
  const before = await page.getByRole("timer").textContent();
  const field = page.getByRole("textbox", { name: key, exact: true });
  await field.fill(value);
  await field.press("Enter");
  await eventually(async () => (await page.getByRole("timer").textContent()) !== before);
}

export async function find(page, text) {
  await page.getByRole("searchbox", { name: "Search the diagram" }).fill(text);
  await page.keyboard.press("Enter");
  await page.locator(".subject h2", { hasText: text }).waitFor();
}

export async function dragBy(page, handle, dx, dy) {
  await handle.hover();
  const { x, y, width, height } = await handle.boundingBox();
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + dx, y + height / 2 + dy, { steps: 4 });
  await page.mouse.up();
}

/** A machine of trees, with at least this many nodes. */
export function large(nodes) {
  const branch = (n) =>
    `Sequence([Check("hp < ${(n * 7) % 100}"), Check("mood == ${n}"), Cooldown(seconds: 2, run: Do("act(${n})"))])`;
  const count = Math.ceil(nodes / 101);
  const states = Array.from({ length: count }, (_, state) => {
    const branches = Array.from({ length: 20 }, (_, n) => `            ${branch(state * 20 + n)},\n`).join("");
    const transition = `(to: "s${(state + 1) % count}", after: 1)`;
    return `        (name: "s${state}", transitions: [${transition}], run: ReactiveSelector([\n${branches}        ])),\n`;
  });
  return `(\n    inputs: {"hp": "float(0..100) = 50", "mood": "int"},\n    actions: ["act(n: int)"],\n    root: Machine(states: [\n${states.join("")}    ]),\n)\n`;
}
