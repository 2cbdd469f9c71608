import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, explore, IDS, makeFile } from "./fixture.js";

/** @import { Page } from "playwright-core" */

/** @param {Page} page @param {string} selector */
async function boxOf(page, selector) {
  const box = await page.locator(selector).boundingBox();
  assert.ok(box);
  return {
    ...box,
    middle: /** @type {[number, number]} */ ([box.x + box.width / 2, box.y + box.height / 2]),
  };
}

/** Of some names, in the order of their labels. @param {Page} page @param {"x" | "y"} axis
 * @param {string[]} names */
function order(page, axis, names) {
  return page.evaluate(
    ({ axis, names }) =>
      [...document.querySelectorAll(".label")]
        .sort((a, b) => a.getBoundingClientRect()[axis] - b.getBoundingClientRect()[axis])
        .map((label) => label.textContent)
        .filter((name) => names.includes(name)),
    { axis, names },
  );
}

/** @param {Page} page */
const said = (page) => () => page.getAttribute("#map", "aria-label");

test("has top, front and side views", async (t) => {
  const { page, click } = await explore(t);
  const names = ["Player", "Chest", "Ogre"];
  await eventually(() => order(page, "x", names), ["Player", "Chest", "Ogre"]);
  await eventually(() => order(page, "y", names), ["Ogre", "Player", "Chest"]);
  await click("Front");
  await eventually(() => order(page, "y", names), ["Chest", "Player", "Ogre"]);
  await click("Side");
  await eventually(() => order(page, "x", [...names, "Cellar"]), ["Cellar", "Player", "Chest"]);
});

test("hovers, clicks, pans, zooms and selects a box", async (t) => {
  const { page, shows, click } = await explore(t, { hash: `#select=${IDS.Chest}` });
  await shows(".label.urgent", ["Chest"]);
  await click("Show on the map");
  await page.press("#map", "Escape");
  const map = await boxOf(page, "#map");
  const [x, y] = map.middle;
  await page.mouse.move(x, y + 90);
  await page.mouse.down();
  await page.mouse.move(x + 50, y + 60, { steps: 3 });
  await page.mouse.up();
  await page.mouse.move(x + 50, y - 30);
  await shows(".tip", /Chest#loot-9, 2, 13/);
  await page.mouse.click(x + 50, y - 30);
  await shows("#tree [aria-selected=true] .name", ["Chest"]);
  await page.mouse.wheel(0, -1500);
  await eventually(said(page), /^Map: 1 entity in view/);

  await click("Fit all");
  await eventually(said(page), /8 entities in view/);
  await page.keyboard.down("Shift");
  await page.mouse.move(x + 40, map.y + 5);
  await page.mouse.down();
  await page.mouse.move(map.x + map.width - 8, map.y + map.height - 5, { steps: 3 });
  await page.mouse.up();
  await shows("#inspector .link", ["Goblin", "Ogre", "Aura"]);
});

test("colours by tag or by an expression, and hides a colour", async (t) => {
  const { page, shows } = await explore(t);
  await shows("#legend button", ["#enemy1", "#enemy.boss1", "#loot1", "untagged5"]);
  await page.fill("#colour-by", "Health.hq");
  await page.keyboard.press("Enter");
  await shows("#map-state", /hq/);
  await page.fill("#colour-by", "Health.hp");
  await page.keyboard.press("Enter");
  await shows("#legend button", ["301", "801", "1001", "null5"]);
  await page.locator("#legend button").last().click();
  await eventually(said(page), /3 entities in view/);
});

test("draws the selection's group and references, and maps one subtree", async (t) => {
  const { page, shows, row, click } = await explore(t, { hash: `#select=${IDS.Ogre}` });
  await eventually(said(page), /3 lines/);
  await shows("#map-lines .line", ["group", "refers to", "referred to by"]);
  await row("Cellar").click();
  await eventually(() => page.inputValue("#entity-name"), "Cellar");
  await click("Map only this");
  await eventually(said(page), /2 entities in view/);
  await row("Shelf").dblclick();
  await shows(".label", ["Crate"]);
});

test("keeps labels apart in a crowd", async (t) => {
  const file = makeFile(`create ~/Tree Transform
    instantiate ~/Tree under / times 400
    set /* Transform.position = [sin(id() * 7) * id(), 0, cos(id() * 7) * id()]
    rename /* to text(id()) + " paces off"`);
  const { page, texts } = await explore(t, { file });
  await eventually(async () => (await texts(".label")).length > 10, true);
  const boxes = await page.$$eval(".label", (all) =>
    all.map((l) => l.getBoundingClientRect().toJSON()),
  );
  for (const [i, a] of boxes.entries())
    for (const b of boxes.slice(0, i))
      assert.ok(a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top);
});
