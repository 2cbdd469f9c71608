// The inspector's pane: it loads the selection, and shows one entity, several, or advice.
import { ask, Refusal } from "../core/api.js";
import { byId, h, render } from "../core/dom.js";
import { entityIcon } from "../core/icons.js";
import { Refresher } from "../core/refresher.js";
import * as state from "../core/state.js";
import { emptyState, entityLink } from "../core/widgets.js";
import { counted } from "../core/words.js";
import { shownSlots, strandedDrafts } from "./drafts.js";
import { componentAdder, head, selectionButtons, tagAdder } from "./head.js";
import { historySection, startHistory } from "./history.js";
import { componentSections, differenceSection, linkSections } from "./sections.js";

/** @import { Entity, Row } from "../core/answers.js" */

const MOST_LISTED = 100;

const KEYS = [
  ["/", "search by name"],
  ["Ctrl K", "write a query"],
  ["Shift drag", "select a box on the map"],
  ["F", "fit the selection on the map"],
  ["Ctrl Z", "undo"],
];

/** What was last loaded: the selection, and the first few of its rows if it is several. */
let loaded = { ids: /** @type {number[]} */ ([]), rows: /** @type {Row[]} */ ([]) };

/** @param {AbortSignal} signal */
async function load(signal) {
  const ids = state.selection.value;
  const listed = { ids: ids.slice(0, MOST_LISTED) };
  const rows = ids.length > 1 ? (await ask("entities", listed, signal)).rows : [];
  const entity = ids.length === 1 ? await entityOrNull(ids[0], signal) : null;
  loaded = { ids, rows };
  state.inspected.set(entity);
}

/** @param {number} id @param {AbortSignal} signal */
async function entityOrNull(id, signal) {
  try {
    return await ask("entity", { id }, signal);
  } catch (error) {
    if (error instanceof Refusal && error.status === "SCN_NOT_FOUND") return null;
    throw error;
  }
}

/** @param {Entity} entity */
function one(entity) {
  return [
    head(entity),
    differenceSection(entity),
    ...componentSections(entity),
    componentAdder(entity.components),
    ...linkSections(entity),
    historySection(entity.id),
  ];
}

function several() {
  const { ids, rows } = loaded;
  const link = (/** @type {Row} */ row) =>
    h(
      "div.link",
      { key: row.id },
      entityIcon(row),
      entityLink(row.id, { [row.id]: row.name ?? "" }),
    );
  return [
    h(
      "div.head",
      {},
      h("div.title", {}, h("h2", {}, counted(ids.length)), selectionButtons()),
      h("p.remark", {}, "A query reaches them as ", h("code", {}, "$selection"), "."),
      h("div.tags", {}, tagAdder()),
    ),
    componentAdder([]),
    h("section", {}, rows.map(link)),
    ids.length > MOST_LISTED && h("div.more", {}, `and ${ids.length - MOST_LISTED} more`),
  ];
}

function advice() {
  const keys = KEYS.flatMap(([key, use]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, use)]);
  const hint = "Pick an entity in the tree or on the map.";
  return [emptyState("target", "Nothing selected", hint, h("dl.keys", {}, keys))];
}

function content() {
  const [id, ...others] = loaded.ids;
  if (state.inspected.value) return one(state.inspected.value);
  if (others.length) return several();
  if (id) return [emptyState("trash", `@${id} is gone`, "It was destroyed, or never existed.")];
  return advice();
}

function draw() {
  const [id] = loaded.ids;
  shownSlots.clear();
  const shown = content();
  render(byId("inspector"), [h("div", { key: id }, strandedDrafts(id), shown)]);
}

export function startInspector() {
  const refresher = new Refresher(load);
  startHistory();
  state.selection.watch(() => refresher.now());
  state.news.watch(() => state.selection.value.length > 0 && refresher.soon());
  const { inspected, scene, ended, comparison } = state;
  for (const cell of [inspected, scene, ended, comparison]) cell.watch(draw);
}
