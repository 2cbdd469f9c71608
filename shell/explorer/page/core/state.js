// What the parts of the page share. They talk to each other only through these.
import { IdSet } from "./id_set.js";

/** @import { Commit, Difference, Entity, Names, Save, Scene } from "./answers.js" */

/** @template T */
class Cell {
  /** @type {((cause?: string) => void)[]} */ #watchers = [];

  /** @param {T} value */
  constructor(value) {
    this.value = value;
  }

  /** @param {T} value @param {string} [cause] */
  set(value, cause) {
    this.value = value;
    for (const watcher of this.#watchers) watcher(cause);
  }

  /** @param {(cause?: string) => void} watcher */
  watch(watcher) {
    this.#watchers.push(watcher);
  }
}

export const SCENE = -1;
export const SHELF = -2;
export const MOST_SELECTED = 100_000;

export const scene = new Cell(/** @type {Scene | null} */ (null));

/** The commits that have just arrived, newest first. After a reset, anything may have changed. */
export const news = new Cell({
  reset: false,
  commits: /** @type {Commit[]} */ ([]),
  names: /** @type {Names} */ ({}),
});

/** What has changed in the last moments. */
export const flashed = new Cell(new IdSet());

/** Why the server does not answer, or "". */
export const ended = new Cell("");

export const selection = new Cell(/** @type {number[]} */ ([]));

/** The details of a selection of one. */
export const inspected = new Cell(/** @type {Entity | null} */ (null));

/** The last query that only read. */
export const query = new Cell({ text: "", sql: false, live: false });
export const matches = new Cell(/** @type {IdSet | null} */ (null));

/** The entity or forest whose descendants the map shows. */
export const mapped = new Cell(SCENE);

/** Set to bring these entities into the map's view. */
export const framed = new Cell(/** @type {number[]} */ ([]));

/**
 * @typedef {object} Comparison
 * @property {string} file
 * @property {Save} save
 * @property {Difference[]} differences
 * @property {boolean} more
 * @property {Map<number, Difference[]>} byEntity
 */
export const comparison = new Cell(/** @type {Comparison | null} */ (null));

export const dark = new Cell(false);

export function canEdit() {
  return scene.value?.read_only === false && !ended.value;
}

/** Selects an entity. With Ctrl, Cmd or Shift held, it joins the selection or leaves it.
 * @param {number} id @param {MouseEvent} [event] @param {string} [cause] */
export function choose(id, event, cause) {
  const others = selection.value.filter((other) => other !== id);
  if (!event || !(event.ctrlKey || event.metaKey || event.shiftKey)) selection.set([id], cause);
  else selection.set(others.length < selection.value.length ? others : [...others, id], cause);
}

/** Whether the news may hold a change that passes the test.
 * @param {(change: Commit["changes"][number]) => boolean} test */
export function newsHas(test) {
  const { reset, commits } = news.value;
  return reset || commits.some((commit) => commit.partial || commit.changes.some(test));
}
