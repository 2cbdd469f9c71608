// Small pieces that several parts of the page use.
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { entityOf, isNumber, plain } from "./literal.js";
import { choose } from "./state.js";
import { nameOf } from "./words.js";

/** @import { Names } from "./answers.js" */
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

const LONGEST_SHOWN = 400;

/** @param {IconName} name @param {string} label @param {() => unknown} action
 * @param {Record<string, unknown>} [more] */
export function iconButton(name, label, action, more) {
  const properties = { title: label, "aria-label": label, onclick: () => void action(), ...more };
  return h("button.quiet", { type: "button", ...properties }, icon(name));
}

/** @param {string} label @param {() => unknown} action @param {Record<string, unknown>} [more] */
export function button(label, action, more) {
  return h("button", { type: "button", onclick: () => void action(), ...more }, label);
}

/** Buttons of which one is pressed. @param {string} label @param {string[]} choices
 * @param {string} chosen @param {(choice: string) => void} action */
export function segments(label, choices, chosen, action) {
  return h(
    "div.segments",
    { role: "group", "aria-label": label },
    choices.map((each) => button(each, () => action(each), { "aria-pressed": each === chosen })),
  );
}

/** @param {string} id @param {string[]} choices */
export function suggestions(id, choices) {
  return h(
    "datalist",
    { id },
    choices.map((choice) => h("option", {}, choice)),
  );
}

/** @param {number} id @param {Names} names */
export function entityLink(id, names) {
  if (names[id] === null) return h("span.dead", { title: "destroyed" }, `@${id}`);
  const onclick = (/** @type {MouseEvent} */ event) => {
    event.preventDefault();
    event.stopPropagation();
    choose(id, event);
  };
  return h("a.entity", { href: `#select=${id}`, title: `@${id}`, onclick }, nameOf(id, names[id]));
}

/** @param {string} literal @param {Names} names */
export function shownValue(literal, names = {}) {
  if (entityOf(literal)) return entityLink(entityOf(literal), names);
  const text = plain(literal);
  const is = { number: isNumber(literal), none: literal === "null" };
  const shown = text.length > LONGEST_SHOWN ? `${text.slice(0, LONGEST_SHOWN)}…` : text;
  return h("span.value", { is, title: shown }, shown);
}

/** @param {string} tag @param {Child} [extra] */
export function tagChip(tag, extra) {
  const hue = [...tag.split(".")[0]].reduce((sum, c) => (sum * 31 + c.charCodeAt(0)) % 360, 7);
  return h("span.tag", { style: { "--hue": String(hue) } }, h("span", {}, `#${tag}`), extra);
}

/** @param {IconName} name @param {string} title @param {Child[]} advice */
export function emptyState(name, title, ...advice) {
  return h("div.empty", {}, icon(name), h("strong", {}, title), h("div", {}, ...advice));
}
