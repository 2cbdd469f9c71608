// Comparing, metadata, and the page as a whole.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { eventually, explore, IDS, LEVEL, makeFile } from "./fixture.js";
import { folder } from "./support.js";

for (const kind of ["", "packed"])
  test(`compares with a ${kind || "plain"} save, and shows its thumbnail`, async (t) => {
    const { page, other, shows, click, row } = await explore(t, { hash: `#select=${IDS.Player}` });
    const save = join(folder, `slot${kind}.scndb`);
    const picture = await page.screenshot({ clip: { x: 0, y: 0, width: 48, height: 32 } });
    other(
      `meta thumbnail = x"${picture.toString("hex")}"`,
      "meta play_time = 3600",
      `save "${save}" ${kind}`,
    );
    other("set /Player Health.hp = 5", "destroy //Chest", "create /Camp");
    /** @param {string} selector */
    const widthOf = (selector) => () =>
      page.locator(selector).evaluate((/** @type {HTMLImageElement} */ img) => img.naturalWidth);
    await page.getByRole("tab", { name: "Metadata" }).click();
    await shows("#metadata", /play_time3600/);
    await eventually(widthOf("#metadata img"), 48);

    await page.getByRole("tab", { name: "Compare" }).click();
    await page.setInputFiles("#save-picker", {
      name: "a.txt",
      mimeType: "text/plain",
      buffer: Buffer.from("no"),
    });
    await shows("#compared .problem", /chosen file/);
    await page.setInputFiles("#save-picker", save);
    await shows("#compared [role=status]", ["3 differences"]);
    await eventually(widthOf("#compared img"), 48);
    await shows("#inspector .saved", ["in the save 80"]);
    await shows("#tree :is(.changed, .added) :is(.name, .sign)", ["Player", "~", "Camp", "+"]);
    await click("Differences");
    await shows("#tree .name", ["Player", "Camp", "/Keep/Hall/Chest"]);
    other("set /Player Health.hp = 80");
    await shows("#compared [role=status]", ["2 differences"]);
    await click("Stop comparing");
    await row("Aura").waitFor();
    await shows("#tree .sign", []);
  });

test("keeps names full of markup as text", async (t) => {
  const name = `<img src=x onerror="alert(1)"></span><u>&amp;'`;
  const literal = JSON.stringify(name);
  const file = makeFile(`${LEVEL}
    component \`<u>\` { \`<u>x\`: string = ${literal} }
    add /Player #${literal} \`<u>\`
    meta note = ${literal}
    rename /Player to ${literal}`);
  const { page, ask, shows, field, stores, click } = await explore(t, {
    file,
    hash: `#select=${IDS.Player}`,
  });
  await shows("#tree [aria-selected=true] .name", [name]);
  await shows(".label.urgent", [name]);
  await shows("#inspector .tag", [`#${name}`]);
  assert.equal(await field("Name").inputValue(), name);
  await ask(`find @${IDS.Player} select name(), Bag.items[0].maker->Target.entity`);
  await shows("#table [role=cell]", [name, name]);
  await field("<u>.<u>x").fill(`"; destroy tree /Keep --`);
  await page.keyboard.press("Enter");
  await click(`Remove #${name}`);
  await stores(
    `find @${IDS.Player} select len(tags()), len(\`<u>\`.\`<u>x\`), count(/Keep)`,
    "0,24,1",
  );
  await page.getByRole("tab", { name: "Commits" }).click();
  await shows("#commits", /Remove #<img/);
  assert.equal(await page.locator("main :is(img, u)").count(), 0);
});

test("offers no edits when read-only", async (t) => {
  const { page, field, shows, ask } = await explore(t, {
    flags: ["--readonly"],
    hash: `#select=${IDS.Player}`,
  });
  await shows("#header .chip", ["Read-only"]);
  assert.equal(await field("Health.hp").isEditable(), false);
  assert.equal(await page.getByRole("button", { name: /Destroy|Remove|Undo/ }).count(), 0);
  await ask("destroy /Player");
  await shows("#query-state .problem", /read-only/);
});

test("explains an empty scene, and shows its first entity", async (t) => {
  const { shows, other } = await explore(t, { file: makeFile("component Health") });
  await shows(".stage .empty strong, #inspector strong", ["Nothing to map", "Nothing selected"]);
  other("create /First");
  await shows(".label", ["First"]);
});

test("fits 1024 pixels, in light and dark", async (t) => {
  const { page, ask, shows, click } = await explore(t, {
    width: 1024,
    hash: `#select=${IDS.Player}`,
  });
  await ask("find //*");
  await shows("#query-status", /8 rows/);
  const overflowing = await page.$$eval("body, header, .bar, .tabs, #inspector", (all) =>
    all
      .filter((each) => each.scrollWidth > each.clientWidth)
      .map((each) => each.id || each.className || each.tagName),
  );
  assert.deepEqual(overflowing, []);
  const ground = () => page.$eval("html", (html) => getComputedStyle(html).backgroundColor);
  assert.equal(await ground(), "rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  await eventually(ground, "rgb(19, 24, 33)");
  await click("Light theme");
  await page.reload();
  await eventually(ground, "rgb(255, 255, 255)");
});
