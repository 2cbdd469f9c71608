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
 * @property {Slot} slot as the user last saw it
 * @property {string} text
 * @property {"held" | "typed" | "sent"} stage
 * @property {number} [saved] the revision that has the text
 * @property {Promise<void>} sending each try waits for the one before
 * @property {Error} [problem]
 */

/** @type {Map<string, Draft>} */
const drafts = new Map();

/** The slots that the inspector shows. @type {Set<string>} */
export const shownSlots = new Set();

/** @param {Slot} slot */
const keyOf = ({ entity, path }) => `${entity} ${path}`;

function redraw() {
  inspected.set(inspected.value, "draft");
}

/** Notes that the inspector shows it. A draft ends once the scene that is shown has its text.
 * @param {Slot} slot */
export function shown(slot) {
  shownSlots.add(keyOf(slot));
  if ((draftOf(slot)?.saved ?? Infinity) <= (inspected.value?.revision ?? 0))
    drafts.delete(keyOf(slot));
  return slot;
}

/** @param {Slot} slot */
export function draftOf(slot) {
  return drafts.get(keyOf(slot));
}

/** Holds a value still while the user is in its field. @param {Slot} slot @param {string} text */
export function beginDraft(slot, text) {
  const draft = draftOf(slot) ?? { slot, text, stage: "held", sending: Promise.resolve() };
  drafts.set(keyOf(slot), draft);
  return draft;
}

/** @param {Slot} slot @param {string} text */
export function typeInto(slot, text) {
  Object.assign(beginDraft(slot, text), { text, stage: "typed", saved: undefined });
}

/** @param {Slot} slot */
export function dropDraft(slot) {
  if (drafts.delete(keyOf(slot))) queueMicrotask(redraw);
}

/** @param {Draft} draft @param {string} text */
async function send(draft, text) {
  const { entity, path, literal, statement, label } = draft.slot;
  const form = {
    label: label.slice(0, LONGEST_LABEL),
    check: `find @${entity} select ${path}`,
    was: literal,
  };
  try {
    const { now = "", revision } = await ask("query", { text: statement(text), ...form });
    Object.assign(draft, { slot: { ...draft.slot, literal: now }, problem: undefined });
    if (draft.stage === "sent" && draft.text === text) draft.saved = revision;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Gone)) throw error;
    Object.assign(draft, { problem: error, stage: "typed" });
    if (inspected.value?.id !== entity) notify(new Error(`${label} failed: ${error.message}`));
  }
  redraw();
}

/** @param {Slot} slot */
export function submit(slot) {
  const draft = draftOf(slot);
  if (draft?.stage !== "typed") return;
  const { text } = draft;
  draft.stage = "sent";
  draft.sending = draft.sending.then(() => send(draft, text));
}

/** For controls that have no half-way state. @param {Slot} slot @param {string} text */
export function submitAtOnce(slot, text) {
  const draft = beginDraft(slot, text);
  draft.slot = draft.stage === "sent" ? { ...slot, literal: draft.slot.literal } : slot;
  typeInto(slot, text);
  submit(slot);
}

/** Why a draft was refused, and the ways on. @param {Slot} slot */
export function draftProblem(slot) {
  const draft = draftOf(slot);
  if (!draft?.problem) return null;
  const { problem, text } = draft;
  const insist = () => submitAtOnce({ ...draft.slot, literal: slot.literal }, text);
  const isConflict = problem instanceof Refusal && problem.status === "SCN_CONFLICT";
  return h(
    "div.problem",
    { role: "alert" },
    h("span", {}, `Not saved. ${sentence(problem.message)}`),
    isConflict && button("Use mine", insist),
    button(isConflict ? "Keep theirs" : "Discard", () => dropDraft(slot)),
  );
}

/** Typed text whose field has gone from under it. @param {number} entity */
export function strandedDrafts(entity) {
  return [...drafts]
    .filter(([key, d]) => d.slot.entity === entity && d.stage === "typed" && !shownSlots.has(key))
    .map(([key, { slot, text }]) =>
      h(
        "div.problem",
        { key, role: "alert" },
        h("span", {}, `Not saved, as ${slot.path.replaceAll("`", "")} is gone: ${text}`),
        button("Discard", () => dropDraft(slot)),
      ),
    );
}
