// The inspector's sections below its head.
import { h } from "../core/dom.js";
import { change } from "../core/edit.js";
import { icon } from "../core/icons.js";
import { identifier } from "../core/literal.js";
import { canEdit, comparison, inspected } from "../core/state.js";
import { entityLink, iconButton } from "../core/widgets.js";
import { differenceText } from "../panels/differences.js";
import { field } from "./fields.js";

/** @import { Entity, Links } from "../core/answers.js" */
/** @import { Child } from "../core/dom.js" */

const NOTES = ["Source", "ImportState"];
const closed = new Set(NOTES);

/** @param {string} title @param {() => Child} content @param {Child} [extra] */
export function section(title, content, extra) {
  const isOpen = !closed.has(title);
  const onclick = () => {
    if (!closed.delete(title)) closed.add(title);
    inspected.set(inspected.value, "fold");
  };
  const heading = [icon("chevron"), h("span", {}, title)];
  return h(
    "section",
    { key: title, "aria-label": title },
    h("h3", {}, h("button.quiet.key", { "aria-expanded": isOpen, onclick }, heading), extra),
    isOpen && content(),
  );
}

/** @param {Entity} entity */
export function componentSections(entity) {
  // Its place comes first, then its own class, and what an import notes for itself comes last.
  const rank = (/** @type {string} */ name) =>
    name.endsWith("Transform")
      ? 0
      : NOTES.includes(name)
        ? 3
        : name === entity.class.split(" ")[0]
          ? 1
          : 2;
  return entity.values
    .toSorted((a, b) => rank(a.name) - rank(b.name))
    .map(({ name, parts }) => {
      const label = `Remove ${name}`;
      const remove = () => change(label, `remove @${entity.id} ${identifier(name)}`);
      const fields = () => parts.map((part) => field(entity, identifier(name), part, 0));
      return section(name, fields, canEdit() && iconButton("close", label, remove));
    });
}

/** @param {Entity} entity */
export function linkSections({ members, owners, referrers, names }) {
  const list = (/** @type {string} */ title, /** @type {Links} */ { total, links }) => {
    const rows = () => [
      ...links.map(({ id, through }) =>
        h("div.link", {}, entityLink(id, names), h("span.remark", {}, through)),
      ),
      total > links.length && h("div.more", {}, `and ${total - links.length} more`),
    ];
    return total > 0 && section(title, rows, h("span.count", {}, total.toLocaleString("en")));
  };
  return [
    list("Its group", members),
    list("In the group of", owners),
    list("Referred to by", referrers),
  ];
}

/** @param {Entity} entity */
export function differenceSection({ id }) {
  const differences = comparison.value?.byEntity.get(id);
  const rows = () => differences?.slice(0, 100).map((d) => h("div.link", {}, differenceText(d)));
  return differences && section("Since the save", rows);
}
