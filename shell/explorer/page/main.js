// Starts each part of the page, and handles the keys that work anywhere.
import { startAddress } from "./core/address.js";
import { byId } from "./core/dom.js";
import { travel } from "./core/edit.js";
import { followCommits } from "./core/live.js";
import { framed, selection } from "./core/state.js";
import { startInspector } from "./inspector/inspector.js";
import { startMap } from "./map/map.js";
import { followProject } from "./map/project.js";
import { startCompare } from "./panels/compare.js";
import { showTab, startDock } from "./panels/dock.js";
import { startFeed } from "./panels/feed.js";
import { startHeader } from "./panels/header.js";
import { startMetadata } from "./panels/metadata.js";
import { startQuery } from "./query/query.js";
import { startTree } from "./tree/tree.js";

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => byId("search").focus(),
  "Ctrl k": () => (showTab("queries"), byId("query").focus()),
  "Ctrl z": () => travel("undo"),
  "Ctrl Z": () => travel("redo"),
  "Ctrl y": () => travel("redo"),
  f: () => framed.set(selection.value),
  Escape: () => selection.set([]),
};

/** @param {KeyboardEvent} event */
function useShortcut(event) {
  const target = /** @type {Element} */ (event.target);
  const isTyping = target.matches("input:not([type=checkbox]), textarea, select");
  const keys = event.ctrlKey || event.metaKey ? `Ctrl ${event.key}` : event.key;
  if (!SHORTCUTS[keys] || event.altKey || target.closest("dialog")) return;
  if (isTyping && keys !== "Ctrl k") return;
  event.preventDefault();
  SHORTCUTS[keys]();
}

startHeader();
startDock();
startTree();
startMap();
followProject();
startInspector();
startQuery();
startFeed();
startCompare();
startMetadata();
startAddress();
addEventListener("keydown", useShortcut);
followCommits();
