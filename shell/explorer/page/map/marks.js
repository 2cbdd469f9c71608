// The entities on the map, in tree order, as the arrays that the server sends.

/** @import { Picture } from "../core/answers.js" */
/** @import { IdSet } from "../core/id_set.js" */
/** @import { Camera } from "./camera.js" */

/** The last two entries of a legend are the remaining values, and no value. */
export const OTHERS = 7;
export const PLAIN = 8;

/** A sample in steps of this share does not keep time with a grid of entities. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

export class Marks {
  /** @param {Picture & { rest: ArrayBuffer }} picture */
  constructor(picture) {
    const { count, rest } = picture;
    this.picture = picture;
    this.count = count;
    this.ids = new Float64Array(rest, 0, count);
    this.worlds = new Float32Array(rest, 8 * count, 3 * count);
    this.entries = new Uint8Array(rest, 20 * count, count);
  }

  /** The indices of those in the set. @param {IdSet | null} set */
  find(set) {
    const found = [];
    for (let i = 0; set?.size && i < this.count && found.length < set.size; i++)
      if (set.has(this.ids[i])) found.push(i);
    return found;
  }

  /** With `trim`, a few that lie far from the rest are left outside.
   * @param {number} axis @param {number[] | null} indices null for all @param {boolean} trim
   * @returns {[number, number]} */
  range(axis, indices, trim) {
    const count = indices?.length ?? this.count;
    const at = (/** @type {number} */ i) => this.worlds[3 * (indices ? indices[i] : i) + axis];
    let [least, most] = [-Infinity, Infinity];
    if (trim && count > 50) {
      const length = Math.min(count, 1000);
      const sample = Float32Array.from({ length }, (_, i) =>
        at(count > length ? Math.floor(((i * GOLDEN) % 1) * count) : i),
      );
      sample.sort();
      const [low, high] = [0.03, 0.97].map((share) => sample[Math.floor(share * length)]);
      if (high > low) [least, most] = [low - 2 * (high - low), high + 2 * (high - low)];
    }
    let [low, high] = [Infinity, -Infinity];
    for (let i = 0; i < count; i++) {
      const value = at(i);
      if (value < least || value > most) continue;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
    return [low, high];
  }
}

/** The marks that are in view, and where. The arrays are used again for each frame. */
export class Projection {
  count = 0;

  /** @param {Marks} marks */
  constructor(marks) {
    this.marks = marks;
    this.indices = new Uint32Array(marks.count);
    this.xs = new Float32Array(marks.count);
    this.ys = new Float32Array(marks.count);
  }

  /** @param {Camera} camera @param {boolean[]} hidden by entry of the legend */
  update(camera, hidden) {
    const { indices, xs, ys } = this;
    const { worlds, entries, count } = this.marks;
    const { across, down, width, height, scale } = camera;
    const [left, top, rise] = [camera.screenX(0), camera.screenY(0), scale * camera.sign];
    let n = 0;
    for (let i = 0; i < count; i++) {
      const x = left + worlds[3 * i + across] * scale;
      const y = top + worlds[3 * i + down] * rise;
      if (x < 0 || y < 0 || x >= width || y >= height || hidden[entries[i]]) continue;
      indices[n] = i;
      xs[n] = x;
      ys[n++] = y;
    }
    this.count = n;
  }

  /** Those at the nearest spot within reach; a thing comes before its parts.
   * @param {number} x @param {number} y @param {number} reach */
  nearest(x, y, reach) {
    /** @type {number[]} */
    let found = [];
    let best = reach * reach;
    for (let n = 0; n < this.count; n++) {
      const distance = (this.xs[n] - x) ** 2 + (this.ys[n] - y) ** 2;
      if (distance < best) [found, best] = [[], distance];
      if (distance === best) found.push(this.indices[n]);
    }
    return found;
  }

  /** @param {{ x: number, y: number, width: number, height: number }} box */
  idsInside({ x, y, width, height }) {
    const ids = [];
    for (let n = 0; n < this.count; n++)
      if (this.xs[n] >= x && this.xs[n] <= x + width && this.ys[n] >= y && this.ys[n] <= y + height)
        ids.push(this.marks.ids[this.indices[n]]);
    return ids;
  }
}
