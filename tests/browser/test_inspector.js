import assert from "node:assert/strict";
import { mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, explore, IDS, LEVEL, makeFile } from "./fixture.js";
import { folder } from "./support.js";

const PLAYER = { hash: `#select=${IDS.Player}` };
const OGRE = { hash: `#select=${IDS.Ogre}` };

/** @param {import("playwright-core").Locator} input @param {string} text */
async function enter(input, text) {
  await input.fill(text);
  await input.press("Enter");
}

test("links to references, referrers and members", async (t) => {
  const { page, shows } = await explore(t, OGRE);
  await shows("#inspector .path a", ["Keep", "Cellar"]);
  await shows("[aria-label=Target] a", ["Player"]);
  await shows('[aria-label="Referred to by"] .link', ["PlayerBag.items[0].maker"]);
  await page.click('[aria-label="Its group"] a');
  await shows("#tree [aria-selected=true] .name", ["Aura"]);
  await shows('[aria-label="In the group of"] a', ["Ogre"]);
});

test("edits each type with its own control, and keeps 64 bits exact", async (t) => {
  const { field, stores, shows, click } = await explore(t, PLAYER);
  assert.equal(await field("Bag.seed").inputValue(), "18446744073709551615");
  await field("Bag.seed").press("ArrowDown");
  await field("Bag.seed").press("Enter");
  await field("Bag.open").click();
  await field("Bag.mood").selectOption("angry");
  await enter(field("Bag.note"), 'say "hi", 1');
  await enter(field("Transform.position[1]"), "0.1");
  await field("Health.max").fill("7");
  await field("Health.hp").focus();
  await stores(
    "find /Player select Bag.seed, Bag.open, Bag.mood, Bag.note, Transform.position.y, Health.max",
    '18446744073709551614,true,angry,"say ""hi"", 1",0.1,7',
  );
  await enter(field("Health.hp"), "1e30");
  await shows("#inspector .problem", /Not saved.*i32/);
  await click("Discard");
  await eventually(() => field("Health.hp").inputValue(), "80");
});

test("takes one edit after another in the same field", async (t) => {
  const { field, stores, texts } = await explore(t, PLAYER);
  for (const hp of ["1", "2", "3", "4"]) await enter(field("Health.hp"), hp);
  await stores("find /Player select Health.hp", "4");
  assert.deepEqual(await texts(".problem"), []);
});

test("unfolds nested values, and changes their parts", async (t) => {
  const { page, field, stores, click } = await explore(t, PLAYER);
  await field("Bag.note").waitFor();
  assert.equal(await field("Bag.items[1].count").count(), 0);
  for (const title of ["items: Item[]", "1: Item", "gold: map"])
    await page.getByTitle(title).click();
  await enter(field("Bag.items[1].count"), "19");
  await enter(field("Bag.items[1].maker"), "//Goblin");
  await stores("find /Player select Bag.items[1].count, name(Bag.items[1].maker)", "19,Goblin");
  await click("Remove Bag.items[0]");
  await eventually(() => field("Bag.items[1].count").count(), 0);
  await click("Add an element");
  await enter(field("Add a key"), "in hand");
  await enter(field('Bag.gold["in hand"]'), "5");
  await click("Give it a value");
  await stores(
    'find /Player select total(Bag.items[*].count), Bag.gold["in hand"], Bag.held.count',
    "20,5,1",
  );
  await click("Make it null");
  await stores("count [Bag.held is not null]", "0");
});

test("renames, tags, adds and removes components, and undoes only its own commits", async (t) => {
  const { page, field, stores, shows, click, other } = await explore(t, PLAYER);
  const facts = `find @${IDS.Player} select name(), #hero, Target, Health, enabled()`;
  await enter(field("Name"), "Knight");
  await enter(field("Add a tag"), "#hero");
  await enter(field("Add a component"), "Target");
  await field("enabled").click();
  await stores(facts, "Knight,true,true,true,false");
  await click("Remove Health");
  await stores(facts, "Knight,true,true,false,false");
  await click("Remove #hero");
  await stores(facts, "Knight,false,true,false,false");
  other("set //Goblin Health.hp = 1");
  await click("Undo");
  await stores(facts, "Knight,true,true,false,false");
  await page.press("#tree", "Control+z");
  await stores("find [Health] select Health.hp", "1\n100\n80");
  await click("Redo");
  await stores(facts, "Knight,true,true,false,false");

  await enter(field("Name"), "Squire");
  await stores("count /Squire", "1");
  other('rename /Squire to "Page"');
  await click("Undo");
  await shows("dialog[open] p", /Page/);
  await click("Keep the newer change");
  await shows(".notice", /Undone/);
  await click("Undo");
  await stores(facts, "Page,true,true,true,false");
  await click("Add a child");
  await stores("count /Page/New", "1");
});

test("offers the ways out when destroying is refused", async (t) => {
  const { page, row, shows, stores, click } = await explore(t, OGRE);
  await click("Destroy");
  await shows("dialog[open] button", [
    "Cancel",
    "Destroy the groups it owns",
    "Unlink and destroy",
  ]);
  await shows("dialog[open] p", /Aura/);
  await click("Destroy the groups it owns");
  await stores("count //Ogre union /Aura", "0");
  await click("Undo");
  await row("Aura").waitFor();
  await row("Keep").click();
  await page.keyboard.press("Delete");
  await click("Destroy them too");
  await click("Unlink and destroy");
  await stores("find //* select name()", "Player\nAura");
});

test("lists the history where it is kept", async (t) => {
  const file = makeFile(
    `${LEVEL}\nhistory on\nset /Player Health.hp = 70\nset //Ogre Health.hp = 1`,
  );
  const { field, shows } = await explore(t, { file, ...PLAYER });
  await enter(field("Health.hp"), "60");
  await shows("[aria-label=History] .difference", ["Health.hp70→60", "Health.hp80→70"]);
  await shows("[aria-label=History] .when", /^explorer.*,shell/);
});

test("shows a project one scene at a time, with each node's class, file and line", async (t) => {
  const file = mkdtempSync(join(folder, "game"));
  const start = '[gd_scene format=3]\n\n[node name="Lamp" type="OmniLight3D"]\n';
  writeFileSync(join(file, "project.godot"), "config_version=5\n");
  writeFileSync(join(file, "cave.tscn"), start);
  writeFileSync(join(file, "town.tscn"), `${start}[node name="Post" type="Node3D" parent="."]\n`);
  const { row, shows } = await explore(t, { file });
  await shows("#header .chip", /not saved/);
  await shows("#map-tools .chip", ["town.tscn"]);
  await row("cave.tscn").locator(".twisty").click();
  await shows("#tree .class", /,OmniLight3D,/);
  await row("Lamp").click();
  await shows("#inspector .head", /cave\.tscn:3/);
  await shows("#map-tools .chip", ["cave.tscn"]);
});
