/** Ids as sorted runs, so a million matches take a few numbers. */
export class IdSet {
  /** @type {number[]} */ #firsts = [];
  /** @type {number[]} */ #ends = [];
  size = 0;

  /** @param {number[]} runs each as a first id and then a count, in any order */
  constructor(runs = []) {
    const starts = Array.from({ length: runs.length / 2 }, (_, i) => 2 * i);
    for (const at of starts.sort((a, b) => runs[a] - runs[b])) {
      const last = this.#ends.length - 1;
      const end = runs[at] + runs[at + 1];
      if (last >= 0 && runs[at] <= this.#ends[last]) {
        this.#ends[last] = Math.max(this.#ends[last], end);
      } else {
        this.#firsts.push(runs[at]);
        this.#ends.push(end);
      }
    }
    this.#ends.forEach((end, i) => (this.size += end - this.#firsts[i]));
  }

  /** @param {number[]} ids */
  static of(ids) {
    return new IdSet(ids.flatMap((id) => [id, 1]));
  }

  /** Reads what toString writes, and passes over anything else. @param {string} text */
  static parse(text) {
    const runs = [...text.matchAll(/([1-9]\d{0,14})(?:-(\d{1,15}))?/g)];
    return new IdSet(
      runs.flatMap(([, first, last = first]) => [+first, Math.max(1, +last - +first + 1)]),
    );
  }

  /** Such as "3,7-9". */
  toString() {
    const run = (/** @type {number} */ first, /** @type {number} */ i) =>
      this.#ends[i] === first + 1 ? first : `${first}-${this.#ends[i] - 1}`;
    return this.#firsts.map(run).join();
  }

  /** @param {number} id */
  has(id) {
    let low = 0;
    for (let high = this.#ends.length; low < high;) {
      const middle = (low + high) >> 1;
      if (this.#ends[middle] <= id) low = middle + 1;
      else high = middle;
    }
    return low < this.#ends.length && this.#firsts[low] <= id;
  }

  /** @param {number} skipped @param {number} count */
  slice(skipped, count) {
    const ids = [];
    for (let i = 0; i < this.#ends.length && ids.length < count; i++) {
      const [first, end] = [this.#firsts[i], this.#ends[i]];
      for (let id = first + skipped; id < end && ids.length < count; id++) ids.push(id);
      skipped = Math.max(0, skipped - (end - first));
    }
    return ids;
  }
}
