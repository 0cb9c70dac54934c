// Runs the RON grammar in the tokenizer that VS Code uses.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import test from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

const read = (path) => readFileSync(new URL(path, import.meta.url));
await oniguruma.loadWASM(read("../node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(read("../ron.tmLanguage.json")),
}).loadGrammar("source.ron");

/** Each token that is not white space, with the first word of its innermost scope. */
function tokens(text) {
  let state = textmate.INITIAL;
  const all = text.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens.map((it) => [line.slice(it.startIndex, it.endIndex), it.scopes.at(-1).split(".")[0]]);
  });
  assert.equal(state.depth, 1, "a string or comment is still open");
  return all.filter(([written]) => written.trim());
}

test("each kind of token has its scope", () => {
  const scopes = new Map(tokens('(größe: Wait(-1.5e-3), /* a /* b */ c */ on: [r#"x"y"#, "\\u{e9}", true]) // d'));
  const expected = {
    größe: "variable",
    Wait: "entity",
    "-1.5e-3": "constant",
    " c ": "comment",
    'x"y': "string",
    "\\u{e9}": "constant",
    true: "constant",
    "// d": "comment",
  };
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((it) => [it, scopes.get(it)])), expected);
});

test("nothing in the example behaviors is left without a scope", () => {
  const folder = "../../../../../behaviors/";
  const names = readdirSync(new URL(folder, import.meta.url), { recursive: true }).filter((it) => it.endsWith(".ron"));
  assert.ok(names.length > 10);
  for (const name of names) {
    assert.deepEqual(tokens(read(folder + name).toString()).filter(([, scope]) => scope === "source"), [], name);
  }
});
