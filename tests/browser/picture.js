// Makes docs/images/explorer.png, of a level that it builds. Run it with node, then pngquant.
import { join } from "node:path";
import { folder, launchBrowser, serve, shell } from "./support.js";

const statements = `
enum Stance { idle, patrol, attack }
struct Item { id: string, count: i32 = 1 }
component Health { hp: i32 = 100, max: i32 = 100 }
component Brain { stance: Stance, target: entity, awake: bool = true }
component Bag { items: Item[], gold: u32 }
component Light { range: f32 = 8 }
component Mesh
history on
begin`.split("\n");

let seed = 7;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

/** @param {string} path @param {string} holds @param {number[]} at */
function place(path, holds, [x, z]) {
  const position = [x, 0, z].map((n) => n.toFixed(1));
  statements.push(`create /Valley/${path} ${holds} Transform { position: [${position}] }`);
}

/** @param {number[]} middle @param {number} radius @param {number} turns */
function round([x, z], radius, turns) {
  return [x + radius * Math.cos(2 * Math.PI * turns), z + radius * Math.sin(2 * Math.PI * turns)];
}

/** @param {number[]} middle @param {number} radius */
const near = (middle, radius) => round(middle, radius * Math.sqrt(random()), random());

/** @param {number} count @param {(i: number, share: number) => void} make */
function repeat(count, make) {
  for (let i = 0; i < count; i++) make(i + 1, i / count);
}

const [keep, camp, village] = [
  [-62, -6],
  [76, -22],
  [42, 34],
];
const river = (/** @type {number} */ z) => 6 + 9 * Math.sin(z / 17) - z / 6;

place("Player", '#player Health { hp: 64 } Bag { items: [{ id: "sword" }], gold: 120 }', [-18, 16]);
repeat(7, (i, share) =>
  place(
    `Camp/Orc${i}`,
    `#enemy Health { hp: ${100 - 11 * i} } Brain`,
    round(camp, 9 + 7 * random(), share),
  ),
);
place(
  "Camp/Warlord",
  '#enemy #boss Health { hp: 340, max: 500 } Brain { stance: "attack", target: //Player } Bag { items: [{ id: "axe" }, { id: "key", count: 2 }], gold: 75 }',
  [40, -12],
);
place("Camp/Bonfire", "#light Light { range: 20 }", camp);
repeat(34, (i, share) =>
  place(`Camp/Stakes/Stake${i}`, "#wall Mesh", round(camp, 21, 0.53 + 0.86 * share)),
);
repeat(6, (i, side) => {
  const [from, to] = [round(keep, 33, side + 1 / 12), round(keep, 33, side + 3 / 12)];
  place(`Keep/Tower${i}`, "#light Light", from);
  repeat(9, (n, share) =>
    place(`Keep/Walls/Turret${i}-${n}`, "#wall Mesh", round(from, 4.2, share)),
  );
  repeat(10, (n, share) => {
    const at = from.map((start, axis) => start + (to[axis] - start) * (0.2 + share * 0.67));
    if (i < 6 || n < 4 || n > 7) place(`Keep/Walls/Wall${i}-${n}`, "#wall Mesh", at);
  });
});
repeat(26, (i, share) =>
  place(`Keep/Walls/Hall${i}`, "#wall Mesh", round(keep, 11, 0.05 + 0.93 * share)),
);
place("Keep/Crown", "#loot Bag", keep);
repeat(4, (i, share) => place(`Keep/Guard${i}`, "#npc Health", round(keep, 20, share + 0.1)));
repeat(7, (i) => place(`Village/Farmer${i}`, "#npc Health", near(village, 15)));
repeat(5, (i) => place(`Village/Chest${i}`, "#loot Bag", near([70, 30], 22)));
repeat(34, (i, share) =>
  place(`Road/Stone${i}`, "Mesh", [-30 + 86 * share, -6 + 9 * Math.sin(6 * share)]),
);
repeat(240, (i, share) => {
  const z = 132 * share - 66;
  place(`River/Water${i}`, "#water", [river(z) + (i % 4) * 2.6, z]);
});
const woods = [
  [-106, 46],
  [-30, 50],
  [-22, -50],
  [48, -54],
  [110, 20],
  [-108, -48],
  [94, 52],
];
for (const [wood, middle] of woods.entries())
  repeat(23, (i) =>
    place(
      `Forest/Pine${23 * wood + i}`,
      "#tree Mesh",
      round(middle, 2.9 * Math.sqrt(i) + random(), 0.382 * i + random() / 20),
    ),
  );
shell(
  join(folder, "valley.scndb"),
  ...statements,
  "link /Valley/Camp/Orc* to //Warlord",
  "commit",
  "set //Warlord Health.hp = 315",
);

const server = await serve(join(folder, "valley.scndb"));
const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1440, height: 840 }, colorScheme: "dark" });
const query = "find #enemy[Health.hp < 70] select id(), name(), Health.hp, world()";
const warlord = shell(join(folder, "valley.scndb"), "find //Warlord select id()");
await page.goto(`${server.address}#select=${warlord}&query=${encodeURIComponent(query)}&live`);
await page.waitForSelector(".label.urgent");
await page.press("#query", "Enter");
await page.click("h1");
await page.waitForTimeout(5000);
await page.screenshot({ path: "docs/images/explorer.png" });
await browser.close();
await server.stop();
