// What the user has typed and the scene does not hold yet. A draft remembers the value that it
// started from, and the server refuses it if that has changed since.
import { ask, Gone, Refusal } from "../core/api.js";
import { h } from "../core/dom.js";
import { LONGEST_LABEL } from "../core/edit.js";
import { notify } from "../core/notice.js";
import { inspected } from "../core/state.js";
import { button } from "../core/widgets.js";
import { sentence } from "../core/words.js";

/**
 * A value that can be edited.
 * @typedef {object} Slot
 * @property {number} entity
 * @property {string} path an expression that reads it
 * @property {string} literal what it holds now
 * @property {(text: string) => string} statement sets it to what was typed
 * @property {string} label of that commit
 */

/**
 * @typedef {object} Draft
 * @property {Slot} slot as it was when the draft began
 * @property {string} text
 * @property {boolean} [isTyped]
 * @property {boolean} [isSent]
 * @property {Error} [problem]
 */

/** @type {Map<string, Draft>} */
const drafts = new Map();

/** @param {Slot} slot */
const keyOf = ({ entity, path }) => `${entity} ${path}`;

function redraw() {
  inspected.set(inspected.value, "draft");
}

/** @param {Slot} slot */
export function draftOf(slot) {
  return drafts.get(keyOf(slot));
}

/** @param {Slot} slot @param {string} text @param {boolean} isTyped */
export function keepDraft(slot, text, isTyped) {
  const draft = draftOf(slot) ?? { slot, text };
  drafts.set(keyOf(slot), isTyped ? { ...draft, text, isTyped, isSent: false } : draft);
}

/** @param {Slot} slot */
export function dropDraft(slot) {
  if (drafts.delete(keyOf(slot))) queueMicrotask(redraw);
}

/** @param {Slot} slot */
export async function submit(slot) {
  const draft = draftOf(slot);
  if (!draft?.isTyped || draft.isSent) return;
  const { entity, path, literal, statement, label } = draft.slot;
  const check = `find @${entity} select ${path}`;
  draft.isSent = true;
  try {
    const form = { label: label.slice(0, LONGEST_LABEL), check, was: literal };
    await ask("query", { text: statement(draft.text), ...form });
    await settled.refresh();
    const next = draftOf(slot);
    if (next === draft) drafts.delete(keyOf(slot));
    else if (next) next.slot = settled.slots.get(keyOf(slot)) ?? next.slot;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Gone)) throw error;
    Object.assign(draftOf(slot) ?? draft, { problem: error, isSent: false });
    if (inspected.value?.id !== entity) notify(new Error(`${label} failed: ${error.message}`));
  }
  redraw();
}

/** For controls that have no half-way state. @param {Slot} slot @param {string} text */
export function submitAtOnce(slot, text) {
  drafts.delete(keyOf(slot));
  keepDraft(slot, text, true);
  return submit(slot);
}

/** The inspector's side: it reloads, and notes each slot that it shows. */
export const settled = {
  refresh: async () => {},
  /** @type {Map<string, Slot>} */ slots: new Map(),
  /** @param {Slot} slot */
  show(slot) {
    this.slots.set(keyOf(slot), slot);
    return slot;
  },
};

/** Why a draft was refused, and the ways on. @param {Slot} slot */
export function draftProblem(slot) {
  const { problem, text = "" } = draftOf(slot) ?? {};
  if (!problem) return null;
  const isConflict = problem instanceof Refusal && problem.status === "SCN_CONFLICT";
  return h(
    "div.problem",
    { role: "alert" },
    h("span", {}, `Not saved. ${sentence(problem.message)}`),
    isConflict && button("Use mine", () => submitAtOnce(slot, text)),
    button(isConflict ? "Keep theirs" : "Discard", () => dropDraft(slot)),
  );
}

/** Typed text whose field has gone from under it. @param {number} entity */
export function strandedDrafts(entity) {
  return [...drafts]
    .filter(([key, d]) => d.slot.entity === entity && d.isTyped && !settled.slots.has(key))
    .map(([key, { slot, text }]) =>
      h(
        "div.problem",
        { key, role: "alert" },
        h("span", {}, `Not saved, as ${slot.path.replaceAll("`", "")} is gone: ${text}`),
        button("Discard", () => dropDraft(slot)),
      ),
    );
}
