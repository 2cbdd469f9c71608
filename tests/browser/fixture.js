// A small level, and a page on it that may make no error and ask no other server.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { folder, launchBrowser, serve, shell } from "./support.js";

/** @import { TestContext } from "node:test" */

/** Only a test that fails waits this long, so a slow machine changes no result. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 90_000);

export const LEVEL = `
enum Mood { calm, angry }
struct Item { id: string, count: i32 = 1, maker: entity }
component Health { hp: i32 = 100, max: i32 = 100 }
component Target { entity: entity }
component Bag { items: Item[], gold: map<string, i32>, held: Item?, mood: Mood, open: bool, note: string, seed: u64 }
begin
create /Keep Transform
create /Keep/Hall Transform { position: [0, 0, 10] }
create /Keep/Hall/Goblin #enemy Health { hp: 30 } Transform { position: [8, 1, 0] }
create /Keep/Hall/Chest #loot Transform { position: [-9, 2, 3] }
create /Keep/Cellar Transform { position: [0, -5, -12] }
create /Player Health { hp: 80 } Transform { position: [-20, 0, -3] }
create /Keep/Cellar/Ogre #enemy.boss Health Target { entity: /Player } Transform { position: [15, 0, 0] }
create /Aura Transform { position: [22, 3, 4] }
link /Aura to //Ogre
add /Player Bag { items: [{ id: "sword", maker: //Ogre }, { id: "arrow", count: 20 }], seed: 18446744073709551615 }
create ~/Crate Transform
commit`;

export const IDS = { Goblin: 3, Chest: 4, Player: 6, Ogre: 7, Aura: 8 };

let files = 0;

/** @param {string} statements */
export function makeFile(statements = LEVEL) {
  const file = join(folder, `level${++files}.scndb`);
  shell(file, statements);
  return file;
}

/** Reads until the value is as expected. A pattern is matched against its text.
 * @param {() => unknown} read @param {unknown} expected */
export async function eventually(read, expected) {
  for (const end = Date.now() + PATIENCE_MS; ; await pause(25)) {
    const value = await read();
    try {
      if (expected instanceof RegExp) return assert.match(String(value), expected);
      return assert.deepEqual(value, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** @type {ReturnType<typeof launchBrowser> | undefined} */
let browser;
after(async () => (await browser)?.close());

/** @param {TestContext} t
 * @param {{ file?: string, flags?: string[], hash?: string, width?: number }} options */
export async function explore(t, { file = makeFile(), flags, hash = "", width = 1280 } = {}) {
  const server = await serve(file, { flags });
  const page = await (
    await (browser ??= launchBrowser())
  ).newPage({ viewport: { width, height: 800 } });
  /** @type {string[]} */
  const faults = [];
  t.after(async () => {
    await page.close();
    // CivetWeb takes two seconds to stop in good order.
    await server.stop("SIGKILL");
    assert.deepEqual(faults, []);
  });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("console", (line) => /^Failed to load/.test(line.text()) || faults.push(line.text()));
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(server.address).origin)
      faults.push(request.url());
  });
  await page.goto(server.address + hash);
  await page.locator("#tree .name").first().waitFor();

  /** @param {string} selector */
  const texts = (selector) => page.locator(selector).allTextContents();
  return {
    page,
    file,
    server,
    texts,
    /** @param {string[]} statements */
    other: (...statements) => shell(file, ...statements),
    /** Waits for the texts of the elements. @param {string} selector @param {string[] | RegExp} expected */
    shows: (selector, expected) => eventually(() => texts(selector), expected),
    /** Waits for the result of a query on the file. @param {string} query @param {string} expected */
    stores: (query, expected) => eventually(() => shell(file, query), expected),
    /** @param {string} name */
    row: (name) => page.locator("#tree .row", { has: page.getByText(name, { exact: true }) }),
    /** @param {string} label */
    field: (label) => page.getByLabel(label, { exact: true }),
    /** @param {string} name */
    click: (name) => page.getByRole("button", { name, exact: true }).click(),
    /** @param {string} text */
    async ask(text) {
      await page.fill("#query", text);
      await page.press("#query", "Enter");
    },
  };
}
