// The rows of a component: its fields, and the parts of those that are unfolded.
import { h } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { canEdit, comparison, inspected } from "../core/state.js";
import { iconButton, shownValue } from "../core/widgets.js";
import { counted } from "../core/words.js";
import { asString, control, textControl } from "./controls.js";
import { draftProblem, shown, submitAtOnce } from "./drafts.js";
import { adder } from "./adder.js";

/** @import { Entity, Value } from "../core/answers.js" */
/** @import { Description } from "../core/dom.js" */
/** @import { Slot } from "./drafts.js" */

const FLASH_MS = 1500;
const MOST_IN_PLACE = 4;

/** Paths, so the same parts stay open from one entity to the next. @type {Set<string>} */
const unfolded = new Set();

/** The literals of the inspected entity as they were last drawn, and those that are new. */
let seen = { entity: 0, literals: new Map(), fresh: new Map() };

/** @param {Slot} slot */
function hasJustChanged({ entity, path, literal }) {
  if (seen.entity !== entity) seen = { entity, literals: new Map(), fresh: new Map() };
  const { literals, fresh } = seen;
  if ((literals.get(path) ?? literal) !== literal) {
    clearTimeout(fresh.get(path));
    fresh.set(
      path,
      setTimeout(() => (fresh.delete(path), inspected.set(inspected.value, "flash")), FLASH_MS),
    );
  }
  literals.set(path, literal);
  return fresh.has(path);
}

/** @param {Entity} entity @param {string} path @param {Value} value @returns {Slot} */
function slotOf({ id }, path, value) {
  return {
    entity: id,
    path,
    literal: value.text ?? "",
    statement: (text) => `set @${id} ${path} = ${text}`,
    label: `Set ${path.replaceAll("`", "")}`,
  };
}

/** @param {string} step */
function stepName(step) {
  return step.replace(/^\.`?|`$/g, "").replace(/^\["?(.*?)"?\]$/s, "$1");
}

/** What the compared save has there. @param {Entity} entity @param {string} path */
function savedValue(entity, path) {
  const wanted = path.replaceAll("`", "");
  const found = comparison.value?.byEntity
    .get(entity.id)
    ?.find((d) => d.kind === "field" && `${d.subject}.${d.field}`.replaceAll("`", "") === wanted);
  return found && h("div.saved", {}, "in the save ", shownValue(found.old));
}

/** @param {Slot} slot @param {Value} value */
function partAdder(slot, value) {
  const { entity, path } = slot;
  const blank = value.blank_part;
  if (!canEdit() || value.text === undefined) return null;
  if (value.control === "list") {
    const statement = () => `set @${entity} ${path} = append(${path}, ${blank})`;
    const add = () => submitAtOnce({ ...slot, statement }, "");
    return h("button.quiet.add", { onclick: add }, icon("plus"), "Add an element");
  }
  const hasTextKeys = !/^map<([iu]\d+|entity),/.test(value.type);
  const statement = (/** @type {string} */ key) => {
    const part = `${path}[${hasTextKeys ? JSON.stringify(key) : key}]`;
    return `set @${entity} ${part} = coalesce(${part}, ${blank})`;
  };
  return value.control === "map" && adder("Add a key", statement, []);
}

/** @param {Slot} slot @param {Value} value @param {Slot} [holder] the list or map that it is in */
function fieldButtons(slot, value, holder) {
  if (!canEdit()) return [];
  const isNull = slot.literal === "null";
  const statement = () => `remove @${slot.entity} ${slot.path}`;
  const label = `Remove ${slot.path.replaceAll("`", "")}`;
  const toggle = () =>
    submitAtOnce(
      { ...slot, statement: (text) => `set @${slot.entity} ${slot.path} = ${text}` },
      isNull ? String(value.blank) : "null",
    );
  return [
    value.optional &&
      iconButton(isNull ? "plus" : "minus", isNull ? "Give it a value" : "Make it null", toggle),
    holder && iconButton("close", label, () => submitAtOnce({ ...slot, statement, label }, "")),
  ];
}

/** @param {Entity} entity @param {string} path @param {Value[]} parts */
function vectorSlots(entity, path, parts) {
  return parts.map((part) => shown(slotOf(entity, path + part.step, part)));
}

/** @param {Slot[]} slots */
function vectorControl(slots) {
  const axes = slots.length <= MOST_IN_PLACE ? "xyzw" : "";
  const cell = (/** @type {Slot} */ slot, /** @type {number} */ i) =>
    h(
      "span.axis",
      { "data-axis": axes[i] },
      textControl(slot, slot.literal, { is: { number: true }, title: slot.literal }),
    );
  const style = { "--columns": String(Math.min(slots.length, MOST_IN_PLACE)) };
  return h("div.vector", { style }, slots.map(cell));
}

/** @param {Value} value */
function summaryOf({ control, size = 0, text = "" }) {
  const size_ = counted(size, control === "list" || control === "array" ? "element" : "part");
  return h("span.folded", {}, text ? text.slice(0, 120) : size_);
}

/** @param {Entity} entity @param {string} parent the path that leads to it @param {Value} value
 * @param {number} depth @param {Slot} [holder] @returns {Description} */
export function field(entity, parent, value, depth, holder) {
  const path = parent + value.step;
  const { parts = [], size = 0 } = value;
  const general = slotOf(entity, path, value);
  const slot = shown(value.control === "string" ? asString(general) : general);
  const axes = value.control === "vector" ? vectorSlots(entity, path, parts) : [];
  const folds = value.parts !== undefined && !axes.length;
  const isOpen = folds && unfolded.has(path);
  const fold = () => {
    if (!unfolded.delete(path)) unfolded.add(path);
    inspected.set(inspected.value, "fold");
  };
  const name = h("span", {}, stepName(value.step));
  const title = `${stepName(value.step)}: ${value.type}`;
  const removable = value.control === "list" || value.control === "map" ? slot : undefined;
  const saved = savedValue(entity, path);

  let editor;
  if (axes.length) editor = vectorControl(axes);
  else if (folds && (value.control !== "literal" || value.text === undefined))
    editor = summaryOf(value);
  else if (value.text === undefined) editor = h("span.folded", {}, `too long to show (${size})`);
  else editor = control(slot, value, entity.names);

  return h(
    "div",
    { key: path, style: { "--depth": String(depth) } },
    h(
      "div.field",
      { is: { flash: hasJustChanged(slot), changed: saved, wide: axes.length > 0 } },
      folds
        ? h(
            "button.quiet.key",
            { title, "aria-expanded": isOpen, onclick: fold },
            icon("chevron"),
            name,
            removable && h("span.count", {}, `(${size})`),
          )
        : h("span.key", { title }, name),
      h("div.editor", {}, editor, fieldButtons(slot, value, holder)),
    ),
    saved,
    [slot, ...axes].map(draftProblem),
    isOpen && parts.map((part) => field(entity, path, part, depth + 1, removable)),
    isOpen &&
      size > parts.length &&
      h("div.more", {}, `${size - parts.length} more; a query reaches them`),
    isOpen && h("div.more", {}, partAdder(slot, value)),
  );
}
