// The tree's rows as data: which are open, which are loaded, and which list is shown.
import { ask } from "../core/api.js";
import { Refresher } from "../core/refresher.js";
import { comparison, matches, SCENE } from "../core/state.js";
import { differingRows, listedRows, search, WINDOW } from "./sources.js";

/** @import { Rows } from "../core/answers.js" */
/** @import { VirtualList } from "../core/virtual_list.js" */

const MARGIN = 30;

export class Outline {
  open = new Set([SCENE]);
  words = "";
  /** "All", "Matches" or "Differences". */
  filter = "All";
  /** @type {Rows | null} */ loaded = null;
  /** The search's result, until the words or the scene change.
   * @type {import("../core/id_set.js").IdSet | null} */ found = null;
  /** @type {number[]} */ #revealed = [];
  /** The entity to scroll to. */ #sought = 0;
  refresher = new Refresher((signal) => this.#load(signal));

  /** @param {VirtualList} list @param {() => void} onLoad */
  constructor(list, onLoad) {
    this.list = list;
    this.onLoad = onLoad;
  }

  get isFlat() {
    return this.words !== "" || this.filter !== "All";
  }

  /** @param {number} index */
  rowAt(index) {
    return this.loaded?.rows[index - this.loaded.first];
  }

  /** -1 if it is not loaded. @param {number} id */
  indexOf(id) {
    const at = this.loaded?.rows.findIndex((row) => row.id === id) ?? -1;
    return at < 0 ? -1 : at + (this.loaded?.first ?? 0);
  }

  /** @param {number} id @param {boolean} isOpen */
  setOpen(id, isOpen) {
    if (isOpen) this.open.add(id);
    else this.open.delete(id);
    this.refresher.now();
  }

  /** Opens their ancestors. @param {number[]} ids @param {number} sought one to scroll to */
  reveal(ids, sought = 0) {
    this.#revealed.push(...ids);
    this.#sought = sought || this.#sought;
    this.refresher.now();
  }

  /** @param {string} words @param {string} filter */
  showList(words, filter) {
    Object.assign(this, { words, filter, found: null });
    this.list.top = 0;
    this.refresher.now();
  }

  /** Loads the rows that scrolling is about to need. */
  keepUp() {
    const { top, rowsInView, total } = this.list;
    const ends = [Math.max(0, top - MARGIN), Math.min(total - 1, top + rowsInView + MARGIN)];
    if (total && !ends.every((end) => this.rowAt(Math.floor(end)))) this.refresher.soon();
  }

  /** @param {number} first @param {number | undefined} anchor @param {AbortSignal} signal */
  async #fetch(first, anchor, signal) {
    if (this.words) {
      this.found ??= await search(this.words, signal);
      return listedRows(this.found, [], first, signal);
    }
    if (this.filter === "Matches" && matches.value)
      return listedRows(matches.value, [], first, signal);
    if (this.filter === "Differences" && comparison.value)
      return differingRows(comparison.value, first, signal);
    const form = { open: [...this.open], reveal: this.#revealed, first, count: WINDOW, anchor };
    const answer = await ask("tree", form, signal);
    this.#revealed = [];
    return answer;
  }

  /** The top row is the anchor: it stays where it is while rows above it come and go.
   * @param {AbortSignal} signal */
  async #load(signal) {
    const top = Math.floor(this.list.top);
    const anchor = this.#sought || (top ? this.rowAt(top)?.id : undefined);
    const answer = await this.#fetch(Math.max(0, top - WINDOW / 3), anchor, signal);
    for (const id of answer.opened ?? []) this.open.add(id);
    const before = this.list.top;
    this.loaded = answer;
    this.list.total = answer.total;
    this.list.draw();
    if (answer.anchor !== undefined && this.#sought) this.list.show(answer.anchor);
    else if (answer.anchor !== undefined && answer.anchor !== top)
      this.list.top = before + answer.anchor - top;
    this.#sought = 0;
    this.onLoad();
    this.keepUp();
  }
}
