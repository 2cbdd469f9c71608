import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { eventually, explore, IDS, makeFile } from "./fixture.js";

const CELLS = "#table [role=cell]";

/** @param {import("playwright-core").Page} page */
async function download(page) {
  const [file] = await Promise.all([
    page.waitForEvent("download"),
    page.getByLabel("Download as CSV").click(),
  ]);
  return text(await file.createReadStream());
}

test("lights up matches, and selects from the table", async (t) => {
  const { page, ask, shows, click } = await explore(t);
  await ask("find #enemy");
  await shows(CELLS, /Goblin.*Ogre/);
  await shows("#tree .match .name", ["Goblin", "Ogre"]);
  await eventually(() => page.getAttribute("#map", "aria-label"), /2 matching/);
  await page.locator(CELLS).last().click();
  await shows("#tree [aria-selected=true] .name", ["Ogre"]);
  await ask("set $selection Health.hp = 9");
  await shows("#query-status", ["Changed 1 entity"]);
  await ask("count [Health.hp < 50]");
  await click("Matches");
  await shows("#tree .name", ["Goblin", "Ogre"]);
});

test("runs SQL over several lines, with completion", async (t) => {
  const { page, ask, shows, click } = await explore(t);
  await ask("sql SELECT 6 * 7");
  await shows(CELLS, ["42"]);
  await click("SQL");
  await page.fill("#query", "SELECT _entity, hp\nFROM c_He");
  await shows("#completions span:first-child", ["c_Health"]);
  await page.keyboard.press("Tab");
  await page.keyboard.type(" WHERE hp = 30\n");
  await shows(CELLS, ["3", "30"]);
  await shows("#tree .match .name", ["Goblin"]);
});

test("completes, points at a mistake, and remembers", async (t) => {
  const { page, ask, shows } = await explore(t);
  await page.keyboard.press("Control+k");
  await page.keyboard.type('count [name() = "é" or Hea');
  await shows("#completions span:first-child", ["Health"]);
  await page.keyboard.press("Tab");
  await page.keyboard.type(".hq > 1]\n");
  await shows("#query-state .problem > span", /hp/);
  await shows("#query-state :is(.unseen, b)", ['count [name() = "é" or Health.', "^^"]);
  await ask("count //*");
  await shows(CELLS, ["8"]);
  await page.reload();
  await shows(CELLS, ["8"]);
  await page.press("#query", "ArrowUp");
  assert.match(await page.inputValue("#query"), /Health\.hq/);
});

test("cancels a query that would never end", async (t) => {
  const { ask, shows, click, server } = await explore(t);
  const threads = `/proc/${server.child.pid}/task`;
  const isWorking = () =>
    readdirSync(threads).some((id) =>
      readFileSync(`${threads}/${id}/stat`, "utf8").includes(") R "),
    );
  await ask(
    "sql WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n",
  );
  await eventually(isWorking, true);
  await click("Cancel");
  await eventually(isWorking, false);
  await shows("#query-status", ["Cancelled"]);
  await ask("sql SELECT count(*) FROM entities");
  await shows(CELLS, ["9"]);
});

test("sorts exactly, and downloads what the shell would write", async (t) => {
  const file = makeFile(`component Big { n: u64, note: string }
    create /a Big { n: 18446744073709551615, note: "=1+1" }
    create /b Big { n: 18446744073709551614, note: "x,\\"y\\"" }
    create /c Big { n: 9 }
    create /d`);
  const { page, ask, shows, click, other } = await explore(t, { file });
  const query = "find /* select Big.n as n, Big.note as note, -1 as less, parent() as up";
  await ask(query);
  await click("n");
  await shows(`${CELLS}:first-child`, [
    "null",
    "9",
    "18446744073709551614",
    "18446744073709551615",
  ]);
  await click("n");
  await shows(`${CELLS}:first-child`, /^18446744073709551615/);
  assert.equal(await download(page), `n,note,less,up\n${other(`${query} order by n desc`)}\n`);
});

test("sorts and downloads all of a long result", async (t) => {
  const file = makeFile("create ~/Tree\ninstantiate ~/Tree under / times 12000");
  const { page, ask, shows, click } = await explore(t, { file });
  await ask("find /* select -index() as n");
  await shows("#query-status", /First 10,000 rows/);
  assert.equal((await download(page)).split("\n").length, 12002);
  await ask("find /* select -index() as m");
  await click("m");
  await shows(CELLS, /^-11999,-11998/);
});

test("keeps a query live", async (t) => {
  const { page, ask, shows, other } = await explore(t);
  await ask("find [Health.hp < 50] select name()");
  await shows(CELLS, ["Goblin"]);
  await page.getByLabel("Live").check();
  other("set /Player Health.hp = 1");
  await shows(CELLS, ["Goblin", "Player"]);
  await shows("#tree .match .name", ["Goblin", "Player"]);
});

test("keeps the selection and the query in the address, which cannot write", async (t) => {
  const { page, ask, shows, row, server, other } = await explore(t);
  await row("Player").click();
  await ask("find #loot select name()");
  await shows(CELLS, ["Chest"]);
  await row("Aura").click();
  await page.reload();
  await shows(CELLS, ["Chest"]);
  await shows("#tree [aria-selected=true] .name", ["Aura"]);
  await page.goBack();
  await shows("#tree [aria-selected=true] .name", ["Player"]);
  await page.goBack();
  await shows(CELLS, []);
  assert.equal(new URL(page.url()).hash, `#select=${IDS.Player}`);
  await page.goto(`${server.address}#query=destroy%20/Player&live`);
  await shows("#query-state .problem", /changes the scene/);
  assert.equal(other("count /Player"), "1");
});
