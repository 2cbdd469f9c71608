// The tree's pane: its rows, its keys and its search.
import { byId, h, render } from "../core/dom.js";
import { destroy, move } from "../core/edit.js";
import { IdSet } from "../core/id_set.js";
import { notify } from "../core/notice.js";
import * as state from "../core/state.js";
import { VirtualList } from "../core/virtual_list.js";
import { emptyState, segments } from "../core/widgets.js";
import { counted } from "../core/words.js";
import { dragHandlers } from "./dragging.js";
import { Outline } from "./outline.js";
import { treeRow } from "./row.js";
import { FIRST_ABSENT } from "./sources.js";

/** @import { Row } from "../core/answers.js" */

const MOST_REVEALED = 20;

const element = byId("tree");
const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const list = new VirtualList(element, describe);
const outline = new Outline(list, afterLoad);

let hasLoaded = false;
let selected = new IdSet();
/** The row that the keys act on, and the index that it is moving to if that is not loaded yet. */
let cursor = { id: 0, awaited: -1 };
/** @type {number[]} */
let cut = [];

/** @param {Row} row @param {string} cause @param {MouseEvent} [event] */
function point(row, cause, event) {
  const [from, to] = [outline.indexOf(cursor.id), outline.indexOf(row.id)];
  cursor = { id: row.id, awaited: -1 };
  if (event?.shiftKey && from >= 0) {
    const length = Math.abs(to - from) + 1;
    const ids = Array.from({ length }, (_, i) => outline.rowAt(Math.min(from, to) + i)?.id ?? 0);
    state.selection.set(
      [...new Set([...state.selection.value, ...ids])].filter((id) => id > 0),
      cause,
    );
  } else if (row.id > 0) state.choose(row.id, event, cause);
  else state.selection.set([], cause);
}

/** @param {number} index @returns {import("../core/dom.js").Description} */
function describe(index) {
  const row = outline.rowAt(index);
  if (!row) return h("div.row.loading", { key: `at ${index}` });
  const { id } = row;
  const isOpen = outline.open.has(id);
  const toggle = () => outline.setOpen(id, !isOpen);
  return treeRow(
    row,
    { isOpen, toggle, isSelected: selected.has(id), isCursor: id === cursor.id },
    {
      onclick: (/** @type {MouseEvent} */ event) => point(row, "tree", event),
      ondblclick: () => activate(row),
      ...dragHandlers(id, () => outline.setOpen(id, true)),
    },
  );
}

/** A forest goes on the map. An entity comes into view there, and in the hierarchy.
 * @param {Row} row */
function activate({ id }) {
  if (id <= FIRST_ABSENT) return;
  if (id < 0) return state.mapped.set(id);
  if (outline.isFlat) showList("", "All");
  outline.reveal([id], id);
  state.framed.set([id]);
}

/** @param {string} words @param {string} filter */
function showList(words, filter) {
  if (searchBox.value.trim() !== words) searchBox.value = words;
  outline.showList(words, filter);
  const [first] = state.selection.value;
  if (!outline.isFlat && first) outline.reveal([first], first);
  drawFilters();
}

function drawFilters() {
  const filters = ["All"];
  if (state.matches.value) filters.push("Matches");
  if (state.comparison.value) filters.push("Differences");
  if (!filters.includes(outline.filter)) return showList(outline.words, "All");
  const found = outline.words && outline.found;
  render(byId("tree-filters"), [
    filters.length > 1 &&
      !outline.words &&
      segments("Rows", filters, outline.filter, (filter) => showList("", filter)),
    found && h("span.remark", { role: "status" }, `${counted(found.size)} found`),
  ]);
}

function afterLoad() {
  if (!hasLoaded) openLoneRoot();
  hasLoaded = true;
  if (cursor.awaited >= 0) moveCursor(cursor.awaited);
  drawFilters();
  const advice = outline.words ? "Search for part of a name, or for a #tag." : "";
  render(byId("tree-state"), [!list.total && emptyState("search", "Nothing found", advice)]);
}

/** @param {number} index */
function moveCursor(index) {
  index = Math.max(0, Math.min(Math.round(index), list.total - 1));
  list.show(index);
  const row = outline.rowAt(index);
  if (row) point(row, "keys");
  else cursor.awaited = index;
}

/** @param {Row} row @param {number} index */
function stepOut(row, index) {
  if (outline.open.has(row.id) && row.children) return outline.setOpen(row.id, false);
  if (!row.parent || index < 0) return;
  point({ id: row.parent, children: 1 }, "keys");
  outline.reveal([], row.parent);
}

/** @param {KeyboardEvent} event @returns {(() => unknown) | false | undefined} */
function actionOf(event) {
  const loadedAt = outline.indexOf(cursor.id);
  const index = cursor.awaited >= 0 ? cursor.awaited : loadedAt;
  const from = index >= 0 ? index : Math.floor(list.top) - 1;
  const row = outline.rowAt(index);
  const chosen = state.selection.value;
  const edits = state.canEdit() && chosen.length > 0;
  switch (event.ctrlKey || event.metaKey ? `Ctrl ${event.key}` : event.key) {
    case "ArrowDown":
      return () => moveCursor(from + 1);
    case "ArrowUp":
      return () => moveCursor(from - 1);
    case "PageDown":
      return () => moveCursor(from + list.rowsInView - 1);
    case "PageUp":
      return () => moveCursor(from - list.rowsInView + 1);
    case "Home":
      return () => moveCursor(0);
    case "End":
      return () => moveCursor(list.total - 1);
    case "ArrowRight":
      if (!row?.children || outline.isFlat) return false;
      return () =>
        outline.open.has(row.id) ? moveCursor(index + 1) : outline.setOpen(row.id, true);
    case "ArrowLeft":
      return row && !outline.isFlat && (() => stepOut(row, index));
    case "Enter":
      return row && (() => activate(row));
    case "F2":
      return () => /** @type {HTMLInputElement | null} */ (byId("entity-name"))?.select();
    case "Delete":
      return edits && (() => destroy(chosen));
    case "Ctrl x":
      return edits && (() => ((cut = chosen), notify("Choose the new parent, and paste.")));
    case "Ctrl v":
      return row && cut.length > 0 && (() => paste(row.id));
  }
}

/** @param {number} parent */
async function paste(parent) {
  if (!(await move(cut, parent))) return;
  cut = [];
  outline.setOpen(parent, true);
}

/** @param {string} [cause] */
function followSelection(cause) {
  const ids = state.selection.value;
  selected = IdSet.of(ids);
  if (ids.length && cause !== "tree" && cause !== "keys") {
    cursor = { id: ids[0], awaited: -1 };
    outline.reveal([ids[0]], ids[0]);
  }
  element.setAttribute("aria-activedescendant", `row${cursor.id}`);
  list.draw();
}

/** Opens the way to a new result's first few entities. @param {number[]} ids @param {string} [cause] */
function followResult(ids, cause) {
  drawFilters();
  if (cause === "new") outline.reveal(ids.slice(0, MOST_REVEALED));
  else if (outline.filter !== "All") outline.refresher.soon();
  list.draw();
}

/** A level that is one root would otherwise start as a single row. */
function openLoneRoot() {
  const root = outline.rowAt(1);
  if (outline.rowAt(0)?.children === 1 && root && !outline.isFlat) outline.setOpen(root.id, true);
}

export function startTree() {
  element.addEventListener("scroll", () => outline.keepUp());
  element.onkeydown = (event) => {
    const action = !event.altKey && actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  };
  searchBox.oninput = () => showList(searchBox.value.trim(), outline.filter);
  searchBox.onkeydown = (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    element.focus();
    moveCursor(0);
  };
  state.news.watch(() => {
    outline.found = null;
    outline.refresher.soon();
  });
  state.selection.watch(followSelection);
  state.matches.watch((cause) =>
    followResult(state.matches.value?.slice(0, MOST_REVEALED) ?? [], cause),
  );
  state.comparison.watch((cause) =>
    followResult([...(state.comparison.value?.byEntity.keys() ?? [])], cause),
  );
  for (const cell of [state.flashed, state.scene, state.ended]) cell.watch(() => list.draw());
}
