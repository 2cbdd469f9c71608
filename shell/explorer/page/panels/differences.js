import { h } from "../core/dom.js";
import { shownValue } from "../core/widgets.js";

/** One difference or change, without its entity.
 * @param {Omit<import("../core/answers.js").Difference, "id" | "locator">} difference
 * @param {import("../core/answers.js").Names} [names] */
export function differenceText({ kind, subject, field, old, new: now }, names) {
  const isValue = !/^(tag|component) |^(created|destroyed)$/.test(kind);
  const what = kind === "field" ? `${subject}.${field}` : `${kind} ${subject}`.trim();
  const is = { added: /created|added/.test(kind), removed: /destroyed|removed/.test(kind) };
  return h(
    "span.difference",
    {},
    h("span.what", { is }, what),
    isValue && [h("del", {}, shownValue(old, names)), "→", h("ins", {}, shownValue(now, names))],
  );
}
