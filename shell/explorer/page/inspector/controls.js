// The control that edits one value.
import { h } from "../core/dom.js";
import { entityOf, plain, quoted } from "../core/literal.js";
import { canEdit } from "../core/state.js";
import { entityLink } from "../core/widgets.js";
import { beginDraft, draftOf, dropDraft, submit, submitAtOnce, typeInto } from "./drafts.js";

/** @import { Names, Value } from "../core/answers.js" */
/** @import { Slot } from "./drafts.js" */
/** @typedef {Event & { target: HTMLInputElement }} InputEvent */

/** The arrow keys step a number. @param {string} text @param {number} step */
function stepped(text, step) {
  if (/^-?\d+$/.test(text)) return String(BigInt(text) + BigInt(step));
  return Number.isFinite(+text) ? String(+(+text + step).toPrecision(12)) : text;
}

/** Enter or leaving the field saves it, and Escape takes it back.
 * @param {Slot} slot @param {string} shown @param {Record<string, any>} [more] */
export function textControl(slot, shown, more = {}) {
  const draft = draftOf(slot);
  const steps = more.is?.number ? { ArrowUp: 1, ArrowDown: -1 } : {};
  return h("input", {
    key: slot.path,
    value: draft?.text ?? shown,
    readonly: !canEdit(),
    spellcheck: "false",
    autocomplete: "off",
    "aria-label": slot.path.replaceAll("`", ""),
    "aria-invalid": Boolean(draft?.problem),
    onfocus: () => void (canEdit() && beginDraft(slot, shown)),
    oninput: (/** @type {InputEvent} */ { target }) => typeInto(slot, target.value),
    onkeydown(/** @type {KeyboardEvent & InputEvent} */ event) {
      const step = /** @type {Record<string, number>} */ (steps)[event.key];
      if (event.key === "Enter" && !event.isComposing) submit(slot);
      else if (event.key === "Escape") dropDraft(slot);
      else if (step && canEdit()) {
        event.preventDefault();
        typeInto(slot, (event.target.value = stepped(event.target.value, step)));
      }
    },
    onblur() {
      const left = draftOf(slot);
      // Going to another window, such as the game's, does not finish an edit.
      if (!left || !document.hasFocus()) return;
      if (left.stage === "held") dropDraft(slot);
      else if (!left.problem) submit(slot);
    },
    ...more,
  });
}

/** @param {Slot} slot @param {string} [label] */
export function flagControl(slot, label = slot.path.replaceAll("`", "")) {
  return h("input", {
    type: "checkbox",
    checked: (draftOf(slot)?.text ?? slot.literal) === "true",
    disabled: !canEdit(),
    "aria-label": label,
    onchange: (/** @type {InputEvent} */ { target }) => submitAtOnce(slot, String(target.checked)),
  });
}

/** @param {Slot} slot @param {string[]} choices */
function choiceControl(slot, choices) {
  return h(
    "select",
    {
      value: draftOf(slot)?.text ?? slot.literal,
      disabled: !canEdit(),
      "aria-label": slot.path.replaceAll("`", ""),
      onchange: (/** @type {InputEvent} */ { target }) => submitAtOnce(slot, target.value),
    },
    choices.map((choice) => h("option", { value: quoted(choice) }, choice)),
  );
}

/** An input drops line ends, so a string with control characters is edited as its literal.
 * @param {string} literal */
function isPlainString(literal) {
  return literal.startsWith('"') && !/\p{Cc}/u.test(plain(literal));
}

/** Makes a slot take text without quotes, where its value allows that. @param {Slot} slot */
export function asString(slot) {
  if (!isPlainString(slot.literal)) return slot;
  return { ...slot, statement: (/** @type {string} */ text) => slot.statement(quoted(text)) };
}

/** @param {Slot} slot @param {Record<string, any>} [more] */
export function stringControl(slot, more) {
  return textControl(slot, isPlainString(slot.literal) ? plain(slot.literal) : slot.literal, more);
}

/** @param {Slot} slot @param {Value} value @param {Names} names */
export function control(slot, value, names) {
  const { literal } = slot;
  const kind = literal === "null" && value.optional ? "literal" : value.control;
  if (kind === "bool") return flagControl(slot);
  if (kind === "enum") return choiceControl(slot, value.choices ?? []);
  if (kind === "string") return stringControl(slot);
  const target = entityOf(literal);
  const is = {
    number: kind === "integer" || kind === "float",
    reference: target > 0,
    code: true,
    none: literal === "null",
  };
  return [textControl(slot, literal, { is }), target > 0 && entityLink(target, names)];
}
