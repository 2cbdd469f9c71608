// The explorer in Chromium, on the reference scene beside a scene of one zone. It takes the options
// of the C benchmark.
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { parseArgs } from "node:util";
import { folder, launchBrowser, serve, shell, start } from "../browser/support.js";

/** @import { Browser, Page } from "playwright-core" */

const ZONE_SIZE = 1011;
const FRAMES = 30;
const COMMITS = 9;
/** In milliseconds. A frame's is that of 30 frames a second. */
const TARGETS = { first_view: 1000, first_map: 0, commit: 100, frame: 33 };

/** @param {number} zones */
function makeScene(zones) {
  const file = join(folder, `${zones}.scndb`);
  const spread = (/** @type {string} */ selector, /** @type {number} */ size) =>
    `set ${selector} Transform.position = [sin(id() * 7.1), 0, sin(id() * id())] * ${size}`;
  shell(
    file,
    ...["part", "prop", "room", "zone"].map((name) => `create ~/${name} Transform`),
    "instantiate ~/part under ~/prop times 9",
    "instantiate ~/prop under ~/room times 10",
    "instantiate ~/room under ~/zone times 10",
    `instantiate ~/zone under / times ${zones}`,
    "destroy tree ~/*",
    ...["/*", "/*/*", "/*/*/*", "/*/*/*/*"].map((level, depth) => spread(level, 5000 / 6 ** depth)),
    "add [id() % 10 = 0] #enemy",
  );
  return file;
}

/** Resolves, in the page, to when a frame first has that element.
 * @param {Page} page @param {string} selector */
function timeOf(page, selector) {
  return page.evaluate(async (selector) => {
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
    return Date.now();
  }, selector);
}

/** From before another process starts to write, until the tree shows it.
 * @param {Page} page @param {string} file */
async function timeCommits(page, file) {
  const writer = start([file]);
  const times = [];
  for (let i = 0; i < COMMITS; i++) {
    const name = `zone${Math.random()}`;
    const shown = timeOf(page, `#tree [title^="${name}"]`);
    await pause(300);
    const begun = Date.now();
    writer.child.stdin.write(`rename /*[index() = 0] to "${name}"\n`);
    times.push((await shown) - begun);
  }
  await writer.stop("SIGTERM");
  return median(times);
}

/** While the map pans. @param {Page} page */
function timeFrames(page) {
  return page.evaluate(async (frames) => {
    const begun = performance.now();
    for (let i = 0; i < frames; i++) {
      const key = i % 2 ? "ArrowLeft" : "ArrowRight";
      document.getElementById("map")?.dispatchEvent(new KeyboardEvent("keydown", { key }));
      await new Promise(requestAnimationFrame);
    }
    return (performance.now() - begun) / frames;
  }, FRAMES);
}

/** The first two are from starting the program, with the browser already open.
 * @param {Browser} browser @param {string} file */
async function measure(browser, file) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const begun = Date.now();
  const server = await serve(file);
  try {
    await page.goto(server.address, { waitUntil: "commit" });
    const selectors = ["#tree .name", "#map[data-manner]"];
    const [view, map] = await Promise.all(selectors.map((each) => timeOf(page, each)));
    const commit = await timeCommits(page, file);
    return {
      first_view: view - begun,
      first_map: map - begun,
      commit,
      frame: await timeFrames(page),
    };
  } finally {
    await page.close();
    await server.stop();
  }
}

/** @param {number[]} times */
function median(times) {
  return times.toSorted((a, b) => a - b)[times.length >> 1];
}

/** @param {string} name @param {number} entities @param {number} own @param {number} small
 * @param {number} target */
function report(name, entities, own, small, target) {
  const [workload, baseline] = [`explorer_${name}`, `${ZONE_SIZE}_entities`];
  if (options.json)
    return console.log(
      JSON.stringify({ workload, entities, scenedb_ms: own, baseline, baseline_ms: small }),
    );
  const cell = (/** @type {number} */ ms) => `${ms.toFixed(1).padStart(10)} ms`;
  const verdict = target ? ` within ${target} ms: ${own <= target ? "met" : "MISSED"}` : "";
  const ratio = `${(own / small).toFixed(2).padStart(7)}x the time`;
  console.log(
    `${workload.padEnd(24)} ${cell(own)} ${cell(small)} ${baseline.padEnd(14)} ${ratio}${verdict}`,
  );
}

const { values: options } = parseArgs({
  strict: false,
  options: { zones: { type: "string" }, runs: { type: "string" }, only: { type: "string" } },
});
const zones = Number(options.zones ?? 1000);
const tenth = Math.ceil(zones / 10);
const files = new Map([...new Set([1, tenth, zones])].map((count) => [count, makeScene(count)]));
const browser = await launchBrowser();
/** @type {({ zones: number } & typeof TARGETS)[]} */
const results = [];
for (let run = 0; run < Number(options.runs ?? (options.quick ? 1 : 3)); run++)
  for (const [zones, file] of files) results.push({ zones, ...(await measure(browser, file)) });
await browser.close();

if (!options.json) console.log("\nThe explorer, in Chromium. A frame is of a tenth of the scene.");
for (const [name, target] of Object.entries(TARGETS)) {
  const size = name === "frame" ? tenth : zones;
  const [own, small] = [size, 1].map((count) =>
    median(results.filter((r) => r.zones === count).map((r) => r[/** @type {"frame"} */ (name)])),
  );
  report(name, size * ZONE_SIZE, own, small, target);
}
