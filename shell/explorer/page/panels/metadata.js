// A file's metadata, with any picture in it shown as one.
import { ask } from "../core/api.js";
import { byId, h, render } from "../core/dom.js";
import { Refresher } from "../core/refresher.js";
import { news, newsHas, scene } from "../core/state.js";
import { shownValue } from "../core/widgets.js";
import { counted } from "../core/words.js";

/** @import { Meta } from "../core/answers.js" */
/** @import { Child } from "../core/dom.js" */

/** By how their bytes begin. None of these formats can hold a script. */
const PICTURES = { png: /^x"89504e47/, jpeg: /^x"ffd8ff/, webp: /^x"52494646.{8}57454250/ };

/** The addresses of the pictures that were shown last. @type {Map<string, string>} */
const addresses = new Map();
const MOST_PICTURES = 16;

/** @param {string} literal */
function pictureAddress(literal) {
  const type = Object.entries(PICTURES).find(([, start]) => start.test(literal))?.[0];
  if (!type || addresses.has(literal)) return addresses.get(literal);
  const bytes = Uint8Array.from(literal.slice(2, -1).match(/../g) ?? [], (b) => parseInt(b, 16));
  addresses.set(literal, URL.createObjectURL(new Blob([bytes], { type: `image/${type}` })));
  for (const [old, address] of [...addresses].slice(0, -MOST_PICTURES)) {
    URL.revokeObjectURL(address);
    addresses.delete(old);
  }
  return addresses.get(literal);
}

/** @param {Meta} meta @param {[string, string][]} facts to list before it */
export function metadataCard({ meta, user_version }, facts) {
  const shown = (/** @type {string} */ value) =>
    value.startsWith('x"') ? counted((value.length - 3) / 2, "byte") : shownValue(value);
  /** @type {[string, Child][]} */
  const rows = [...facts, ["user version", String(user_version)]];
  for (const { name, value } of meta) rows.push([name, shown(value)]);
  const pictures = meta.map(({ name, value }) => {
    const src = pictureAddress(value);
    return src && h("img", { src, alt: name });
  });
  const list = rows.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return h("div.card", {}, pictures, h("dl", {}, list));
}

/** @type {Meta | null} */
let loaded = null;

function draw() {
  if (!loaded || !scene.value) return;
  const { file, revision, entities } = scene.value;
  /** @type {[string, string][]} */
  const facts = [
    ["file", file],
    ["revision", String(revision)],
    ["entities", entities.toLocaleString("en")],
  ];
  const advice = "A game can store a thumbnail and other values here, for its load screen.";
  render(byId("metadata"), [
    metadataCard(loaded, facts),
    !loaded.meta.length && h("p.examples", {}, advice),
  ]);
}

export function startMetadata() {
  const refresher = new Refresher(async (signal) => {
    loaded = await ask("meta", {}, signal);
    draw();
  });
  news.watch(() => newsHas(({ kind }) => kind === "meta") && refresher.soon());
  scene.watch(draw);
}
