import { Gone } from "./api.js";
import { notify } from "./notice.js";

const SHORTEST_REST_MS = 25;

/** @param {number} ms @returns {Promise<void>} */
export function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Loads something again and again, never twice at once. It rests as long as it has worked, so a
 * game that commits on each frame does not keep the server busy. */
export class Refresher {
  /** @type {AbortController | null} */ #running = null;
  #isStale = false;
  #work;

  /** @param {(signal: AbortSignal) => Promise<void>} work */
  constructor(work) {
    this.#work = work;
  }

  /** For when the scene has changed. */
  soon() {
    if (this.#running) this.#isStale = true;
    else this.now();
  }

  /** For when the question has changed. */
  async now() {
    this.cancel();
    const mine = (this.#running = new AbortController());
    const start = performance.now();
    try {
      await this.#work(mine.signal);
    } catch (error) {
      if (!mine.signal.aborted && !(error instanceof Gone)) notify(error);
    }
    await pause(Math.max(performance.now() - start, SHORTEST_REST_MS));
    if (this.#running !== mine) return;
    this.#running = null;
    if (this.#isStale) this.now();
  }

  cancel() {
    this.#running?.abort();
    this.#running = null;
    this.#isStale = false;
  }
}
