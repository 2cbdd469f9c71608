// Another process writes, and the server ends.
import assert from "node:assert/strict";
import { test } from "node:test";
import { eventually, explore, IDS, makeFile } from "./fixture.js";
import { serve, start } from "./support.js";

const PLAYER = { hash: `#select=${IDS.Player}` };

test("highlights a commit, and lists it in the feed", async (t) => {
  const { page, field, shows, other } = await explore(t, PLAYER);
  await field("Health.hp").waitFor();
  await page.getByRole("tab", { name: "Commits" }).click();
  // A highlight may come and go between two looks.
  const flashes = await page.evaluateHandle(() => {
    const seen = new Set();
    new MutationObserver(() => {
      for (const name of document.querySelectorAll(".flash > :is(.name, .key)"))
        seen.add(name.textContent);
    }).observe(document.body, { subtree: true, attributes: true });
    return seen;
  });
  other("set /Player Health.hp = 5");
  await eventually(() => field("Health.hp").inputValue(), "5");
  await eventually(() => flashes.evaluate((seen) => [...seen].sort()), ["Player", "hp"]);
  await shows(".commit:first-child", /shell.*1 HealthPlayer$/);
  await shows(".flash", []);
  other("create /Ghost Transform { position: [5, 0, -5] }");
  await shows(".label", /Ghost/);
});

test("keeps the scroll position, the selection and a half-typed edit", async (t) => {
  const file = makeFile(`create ~/Tree
    create /Wood
    instantiate ~/Tree under /Wood times 2000
    rename /Wood/* to "t" + text(index())`);
  const { page, field, shows, other, row, stores, texts } = await explore(t, {
    file,
    hash: "#select=1003",
  });
  await shows("#tree [aria-selected=true] .name", ["t1000"]);
  await field("Name").fill("Oa");
  const before = await row("t1000").boundingBox();
  other(
    "instantiate ~/Tree under /Wood times 500",
    "move /Wood/Tree to /Wood at 0",
    "add @1003 #old",
  );
  await shows("#row1003 .tag", ["#old"]);
  await shows("#inspector .tag", ["#old"]);
  assert.deepEqual(await row("t1000").boundingBox(), before);
  assert.deepEqual(await texts("#tree [aria-selected=true] .name"), ["t1000"]);
  await page.keyboard.type("k\n");
  await stores("find @1003 select name()", "Oak");
});

test("refuses an edit of a value that changed meanwhile, and keeps the text", async (t) => {
  const { page, field, shows, other, stores, click } = await explore(t, PLAYER);
  await field("Health.hp").fill("55");
  other("set /Player Health.hp = 12, Health.max = 13");
  await eventually(() => field("Health.max").inputValue(), "13");
  await page.keyboard.press("Enter");
  await shows("#inspector .problem > span", ["Not saved. Someone else has changed this to 12"]);
  assert.equal(await field("Health.hp").inputValue(), "55");
  assert.equal(other("find /Player select Health.hp"), "12");
  await click("Use mine");
  await stores("find /Player select Health.hp", "55");

  await field("Bag.note").fill("a long letter");
  other("destroy /Player");
  await shows("#inspector", /Bag\.note is gone: a long letter.*@6 is gone/);
});

test("stays usable beside a game that commits all the time", async (t) => {
  const { page, file, field, row, shows, stores } = await explore(t);
  const game = start(["--unsynced", file]);
  const frames = setInterval(
    () => game.child.stdin.write("set /Player Health.hp = Health.hp + 1\n"),
    50,
  );
  t.after(() => (clearInterval(frames), game.child.stdin.end(), game.exited));
  await row("Player").click({ delay: 200 });
  await field("Bag.note").pressSequentially("slow hands", { delay: 40 });
  await page.keyboard.press("Enter");
  await stores("find /Player select Bag.note", "slow hands");
  await shows("#inspector .problem", []);
  clearInterval(frames);
  game.child.stdin.write("set /Player Health.hp = -1\n");
  await eventually(() => field("Health.hp").inputValue(), "-1");
});

test("says when the program has ended, and when another run has its port", async (t) => {
  const { page, field, shows, server, file, other } = await explore(t, PLAYER);
  await field("Health.hp").fill("55");
  await server.stop("SIGKILL");
  await shows(".banner", /has ended/);
  assert.equal(await field("Health.hp").inputValue(), "55");
  assert.equal(await field("Health.max").isEditable(), false);
  other("set /Player Health.hp = 3");
  const next = await serve(file, {
    command: `explore port ${new URL(server.address).port} no browser`,
  });
  t.after(() => next.stop());
  await shows(".banner", /started again/);
  await page.goto(next.address + PLAYER.hash);
  await eventually(() => field("Health.hp").inputValue(), "3");
  assert.equal(await next.stop(), 0);
  await shows(".banner", /has ended/);
});
