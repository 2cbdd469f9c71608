// How a row of the tree looks.
import { h } from "../core/dom.js";
import { entityIcon, icon } from "../core/icons.js";
import { comparison, flashed, matches, SCENE, SHELF } from "../core/state.js";
import { tagChip } from "../core/widgets.js";
import { classOf } from "../core/words.js";
import { FIRST_ABSENT } from "./sources.js";

/** @import { Row } from "../core/answers.js" */

const SHOWN_TAGS = 2;
const DEEPEST_INDENT = 12;
const SIGNS = { added: "+", changed: "~", removed: "−" };

/** @param {number} id */
function differenceOf(id) {
  if (id <= FIRST_ABSENT) return "removed";
  const first = comparison.value?.byEntity.get(id)?.[0];
  return first && (first.kind === "created" ? "added" : "changed");
}

/** @param {Row} row */
function label(row) {
  if (row.id === SCENE) return [icon("scene"), h("span.name.forest", {}, "Scene")];
  if (row.id === SHELF) return [icon("shelf"), h("span.name.forest", {}, "Shelf")];
  const tags = [...new Set(row.tags)];
  return [
    entityIcon(row),
    h("span.name", { is: { none: !row.name } }, row.name || `@${row.id}`),
    ...tags.slice(0, SHOWN_TAGS).map((tag) => tagChip(tag)),
    tags.length > SHOWN_TAGS && h("span.count", {}, `+${tags.length - SHOWN_TAGS}`),
  ];
}

/** @param {Row} row
 * @param {{ isOpen: boolean, isSelected: boolean, isCursor: boolean, toggle: () => void }} view
 * @param {Record<string, unknown>} handlers */
export function treeRow(row, { isOpen, isSelected, isCursor, toggle }, handlers) {
  const { id, depth, locator } = row;
  const opens = depth !== undefined && row.children > 0;
  const difference = differenceOf(id);
  const onclick = (/** @type {Event} */ event) => (event.stopPropagation(), toggle());
  const ondblclick = (/** @type {Event} */ event) => event.stopPropagation();
  return h(
    "div.row",
    {
      key: id,
      id: `row${id}`,
      role: "treeitem",
      title: locator ?? [row.name, classOf(row)].filter(Boolean).join(" · "),
      "aria-level": (depth ?? 0) + 1,
      "aria-selected": isSelected,
      "aria-expanded": opens ? isOpen : undefined,
      style: { "--depth": String(Math.min(depth ?? 0, DEEPEST_INDENT)) },
      is: {
        cursor: isCursor,
        off: row.enabled === false,
        match: matches.value?.has(id),
        flash: flashed.value.has(id),
        [difference || "same"]: difference,
      },
      ...handlers,
    },
    opens ? h("span.twisty", { onclick, ondblclick }, icon("chevron")) : h("span.twisty"),
    label(row),
    h(
      "span.class",
      {},
      h("span", {}, locator ? locator.slice(0, locator.lastIndexOf("/")) : classOf(row)),
    ),
    opens && !isOpen && h("span.count", {}, row.children.toLocaleString("en")),
    difference && h("span.sign", { title: difference }, SIGNS[difference]),
  );
}
