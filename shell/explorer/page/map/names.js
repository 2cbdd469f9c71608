// The names of marks, which are fetched only once they are wanted.
import { ask } from "../core/api.js";
import { Refresher } from "../core/refresher.js";
import { news, newsHas } from "../core/state.js";

const MOST_ASKED = 500;
const MOST_KEPT = 50_000;

export class NameCache {
  /** @type {Map<number, import("../core/answers.js").Row | null>} */ #rows = new Map();
  /** @type {Set<number>} */ #fresh = new Set();
  /** @type {Set<number>} */ #wanted = new Set();
  #refresher;

  /** @param {() => void} onLoad */
  constructor(onLoad) {
    this.#refresher = new Refresher(async (signal) => {
      const ids = [...this.#wanted].slice(-MOST_ASKED);
      this.#wanted.clear();
      if (this.#rows.size > MOST_KEPT) [this.#rows, this.#fresh] = [new Map(), new Set()];
      for (const id of ids) this.#fresh.add(id);
      for (const row of (await ask("entities", { ids }, signal)).rows) this.#rows.set(row.id, row);
      onLoad();
    });
    news.watch(() => {
      if (!newsHas(({ kind }) => kind === "renamed" || kind === "tag")) return;
      this.#fresh.clear();
      onLoad();
    });
  }

  /** What is known so far. @param {number} id */
  get(id) {
    if (!this.#fresh.has(id)) {
      this.#wanted.add(id);
      if (this.#wanted.size === 1) queueMicrotask(() => this.#refresher.soon());
    }
    return this.#rows.get(id);
  }
}
