import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { check, compile } from "etho/compiler";

test("the pack is the command line's, byte for byte", async () => {
  const sources = { "boss.ron": readFileSync("boss.ron"), "fighter.ron": readFileSync("fighter.ron") };
  const { pack } = await compile(sources, { entries: ["boss.ron"] });
  assert.deepEqual(pack, new Uint8Array(readFileSync("boss.etho")));
  assert.ok((await compile(sources, { entries: ["boss.ron"], strip: true })).pack.length < pack.length);
});

test("a mistake in a file that is used comes with its place and help", async () => {
  const sources = {
    "ai/guard.ron": `(use: ["común.ron"], root: Do("rounds"))`,
    "ai/común.ron": `(actions: ["patrol"],\n trees: {"rounds": Do("patroll")})`,
  };
  const { pack, diagnostics } = await compile(sources, { entries: ["ai/guard.ron"] });
  const { help, location } = diagnostics.find((diagnostic) => diagnostic.severity === "error");
  assert.deepEqual([pack, help, location.file, location.line], [null, "did you mean `patrol`?", "ai/común.ron", 2]);
  assert.match((await check({}, { entries: ["gone.ron"] }))[0].text, /gone\.ron/);
});

test("sources nested up to the limits compile, and deeper ones are refused", async () => {
  const nested = (depth) => `(actions: ["go"], root: ${"Sequence([".repeat(depth)}Do("go")${"])".repeat(depth)})`;
  assert.notEqual((await compile({ "deep.ron": nested(245) })).pack, null);
  assert.equal((await compile({ "deep.ron": nested(5000) })).pack, null);
  const sum = `(inputs: {"x": "int"}, root: Check("${"(x + ".repeat(120)}1${")".repeat(120)} > 0"))`;
  assert.notEqual((await compile({ "sum.ron": sum })).pack, null);
});
