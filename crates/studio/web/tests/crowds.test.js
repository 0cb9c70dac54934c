import assert from "node:assert/strict";
import { once } from "node:events";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ETHO, active, bench, button, eventually, region } from "./support.js";

test("a scene plays, and a click picks an agent with all its past", async (context) => {
  const studio = bench(context);
  studio.write("rover.ron", '(actions: ["wander"], root: Do("wander"))');
  studio.write("still.ron", "(root: Idle)");
  studio.write(
    "two.scene.ron",
    `(map: Rows(["#########", "#.......#", "#.......#", "#.......#", "#########"]), teams: ["all"], spawns: [
      (name: "a", behavior: "rover.ron", team: "all", at: (1, 1)), (name: "b", behavior: "still.ron", team: "all", at: (4, 2))])`,
  );
  const page = await studio.open(["two.scene.ron"]);
  const [canvas, watched] = [
    region(page, "Arena").locator("canvas"),
    page.getByLabel("Watched agent").locator(":checked"),
  ];
  await active(page, "wander").waitFor();
  const picture = () => canvas.evaluate((element) => element.toDataURL());
  const first = await picture();
  await button(page, "Play").click();
  await page
    .getByRole("timer")
    .getByText(/^[1-9]\d*\.\d\d s/)
    .waitFor();
  assert.notEqual(await picture(), first);

  await page.getByRole("slider", { name: "Time" }).press("Home");
  await page.getByRole("timer").getByText("0.00 s").waitFor();
  await canvas.click();
  await eventually(async () => (await watched.textContent()) === "still #2");
  await active(page, "Idle").waitFor();
  await page.keyboard.press("ArrowRight");
  await eventually(async () => (await watched.textContent()) === "rover #1");
});

test("a recording opens, and any of its agents can be asked why", async (context) => {
  const studio = bench(context);
  studio.etho("run", "boss.ron", "--agents", "5", "--ticks", "120", "--record", "fight.rec");
  const page = await studio.open(["."]);
  await page
    .locator("input[type=file]")
    .setInputFiles({ name: "bad.rec", mimeType: "text/plain", buffer: Buffer.from("no") });
  await page.getByText("cannot open bad.rec").waitFor();
  await page.locator("input[type=file]").setInputFiles(join(studio.folder, "fight.rec"));
  await page.getByText("1 of 5").waitFor();
  await eventually(async () => (await page.getByLabel("Watched agent").locator("option").count()) === 5);
  await page.getByLabel("Watched agent").selectOption({ index: 3 });
  await page.getByRole("timer").getByText("think 119").waitFor();
  await region(page, "Why?").getByRole("listitem").first().waitFor();

  await button(page, "Save as test").click();
  await page.keyboard.type("from the fight\n");
  await page.getByText("passed from the fight").waitFor();
});

test("an attached game is watched, and takes an edit", async (context) => {
  const studio = bench(context);
  studio.etho("build", "boss.ron", "--strip", "-o", "game.etho");
  const game = studio.start(join(dirname(ETHO), "examples/linked"), "game.etho");
  const [line] = await once(game, "line");
  const page = await studio.open(["."]);
  await button(page, "Attach to a game").click();
  await page.getByLabel("URL").fill(line.split(" ").at(-1));
  await button(page, "Attach").click();
  await page.locator(".bar", { hasText: "slam" }).first().waitFor();

  const reloaded = once(game, "line");
  studio.write("boss.ron", studio.read("boss.ron").replace("hp < 50", "hp > 50"));
  assert.deepEqual(await reloaded, ["reloaded"]);
  await active(page, "phase2").waitFor();

  studio.children[0].kill();
  await page.getByText("detached").waitFor();
  await page.getByRole("slider", { name: "Time" }).press("Home");
  await active(page, "phase1").waitFor();
});
