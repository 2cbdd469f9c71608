import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, explore, IDS, makeFile } from "./fixture.js";
import { folder } from "./support.js";

const SELECTED = "#tree [aria-selected=true] .name";

test("opens rows, the shelf's too, and shows tags and components", async (t) => {
  const { row, shows } = await explore(t);
  await shows("#tree .name", ["Scene", "Keep", "Player", "Aura", "Shelf"]);
  for (const name of ["Keep", "Hall", "Shelf"]) await row(name).locator(".twisty").click();
  await shows(
    "#tree .name",
    "Scene Keep Hall Goblin Chest Cellar Player Aura Shelf Crate".split(" "),
  );
  await shows(`#row${IDS.Goblin} :is(.tag, .class)`, ["#enemy", "Health"]);
});

test("shows each imported node's own class", async (t) => {
  const scene = join(folder, "cave.tscn");
  const nodes = [
    '"Cave" type="Node3D"',
    '"Lamp" type="OmniLight3D" parent="."',
    '"Eye" type="Camera3D" parent="."',
  ];
  writeFileSync(
    scene,
    `[gd_scene format=3]\n${nodes.map((node) => `[node name=${node}]\n`).join("")}`,
  );
  for (const manner of ["", "full"]) {
    const { shows } = await explore(t, { file: makeFile(`import "${scene}" ${manner}`) });
    await shows("#tree .class", ["", "Node3D", "OmniLight3D", "Camera3D", ""]);
  }
});

test("works by keyboard", async (t) => {
  const { page, shows, stores } = await explore(t);
  /** @param {string} key @param {string} name */
  const reaches = async (key, name) => {
    await page.keyboard.press(key);
    await shows(SELECTED, [name]);
  };
  await page.press("#tree", "Home");
  await reaches("ArrowDown", "Keep");
  await page.keyboard.press("ArrowRight");
  await shows("#tree .name", /Hall/);
  await reaches("ArrowRight", "Hall");
  await reaches("ArrowDown", "Cellar");
  await page.keyboard.press("Control+x");
  await reaches("ArrowLeft", "Keep");
  await page.keyboard.press("ArrowLeft");
  await shows("#tree .name", /Keep,Player/);
  await reaches("ArrowDown", "Player");
  await page.keyboard.press("Control+v");
  await stores("find //Cellar select locator()", "/Player/Cellar");
  await eventually(() => page.inputValue("#entity-name"), "Player");
  await page.keyboard.press("F2");
  await page.keyboard.type("Hero\n");
  await stores(`find @${IDS.Player} select name()`, "Hero");
});

test("searches by name and by tag, and shows a result in its place", async (t) => {
  const { page, shows, row } = await explore(t);
  await page.keyboard.press("/");
  await page.keyboard.type("CR");
  await shows("#tree .name", ["Crate"]);
  await page.fill("#search", '"]');
  await shows("#tree-state strong", ["Nothing found"]);
  await page.fill("#search", "#enemy");
  await shows("#tree .name", ["Goblin", "Ogre"]);
  await row("Ogre").dblclick();
  await shows("#tree .name", /Keep,Hall,Cellar,Ogre,Player/);
  await shows(SELECTED, ["Ogre"]);
});

test("selects several, and drags them to another parent", async (t) => {
  const { row, shows, stores } = await explore(t);
  await row("Player").click();
  await row("Aura").click({ modifiers: ["Shift"] });
  await shows("#inspector h2", ["2 entities"]);
  await row("Aura").dragTo(row("Keep"));
  await stores("find /Keep/* select name()", "Hall\nCellar\nPlayer\nAura");
  await row("Keep").dragTo(row("Hall"));
  await shows(".notice.failed", /Keep/);
});

test("scrolls through a million children with few rows, and maps them as density", async (t) => {
  const file = makeFile(`create ~/Tree Transform
    create /Wood/First
    instantiate ~/Tree under /Wood times 1000000
    set /Wood/* Transform.position = [id() % 1000, 0, id() / 1000]
    create /Wood/Last`);
  const { page, shows, texts } = await explore(t, { file });
  await shows("#tree .name", /Wood,First,Tree/);
  await page.press("#tree", "End");
  await shows("#tree .name", /Tree,Last,Shelf$/);
  await page
    .locator("#tree")
    .evaluate((tree) => (tree.scrollTop = (tree.scrollHeight - tree.clientHeight) / 2));
  await eventually(
    () => page.locator("#tree .row").first().getAttribute("id"),
    /^row(499|500)\d\d\d$/,
  );
  assert.ok((await texts("#tree .row")).length < 40);
  await shows("#legend", /Density of 1,000,00\d entities/);
  for (let i = 0; i < 4; i++) await page.press("#map", "+");
  await eventually(() => page.getAttribute("#map", "data-manner"), "pixels");
});
