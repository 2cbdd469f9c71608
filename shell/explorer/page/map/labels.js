// Chooses which marks get their names, and puts each name where it covers no mark and no other.
import { h } from "../core/dom.js";
import { MOST_DOTS } from "./paint_marks.js";

/** @import { Camera } from "./camera.js" */
/** @import { Projection } from "./marks.js" */
/** @import { NameCache } from "./names.js" */

const CELL = 4;
const HEIGHT = 16;
const [NARROWEST, WIDEST] = [40, 150];
const GAP = 11;
const MOST_TRIED = 300;
const PIXELS_PER_LABEL = 11_000;
const MOST_OF_ONE_NAME = 3;
/** The grid's numbers run along these edges. */
const [RULER_LEFT, RULER_TOP] = [28, 18];

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** Which cells of the map are taken. */
class Room {
  /** @param {Camera} camera */
  constructor({ width, height }) {
    this.width = width;
    this.height = height;
    this.columns = Math.ceil(width / CELL) + 1;
    this.cells = new Uint8Array(this.columns * (Math.ceil(height / CELL) + 1));
  }

  /** @param {number[]} box @param {(cell: number) => unknown} test */
  #some([x, y, width, height], test) {
    for (let row = Math.floor(y / CELL); row * CELL < y + height; row++)
      for (let column = Math.floor(x / CELL); column * CELL < x + width; column++)
        if (test(row * this.columns + column)) return true;
    return false;
  }

  /** @param {number[]} box @param {number} weight */
  take(box, weight) {
    this.#some(box, (cell) => void (this.cells[cell] = weight));
  }

  /** @param {number[]} box @param {number} weight what is lighter may be covered */
  #isFree(box, weight) {
    const [x, y, width, height] = box;
    if (x < RULER_LEFT || y < RULER_TOP || x + width > this.width || y + height > this.height)
      return false;
    return !this.#some(box, (cell) => this.cells[cell] >= weight);
  }

  /** A free box by that point, if there is one.
   * @param {number} x @param {number} y @param {number} width @param {number} weight */
  beside(x, y, width, weight) {
    return [
      [x + GAP, y - HEIGHT / 2],
      [x - GAP - width, y - HEIGHT / 2],
      [x - width / 2, y - GAP - HEIGHT],
      [x - width / 2, y + GAP],
    ]
      .map(([left, top]) => [Math.round(left), Math.round(top), width, HEIGHT])
      .find((box) => this.#isFree(box, weight));
  }
}

const [MARK, LABEL] = [1, 2];

/** One mark of each spot, those of the rarest colour first. @param {Projection} seen */
function ordinaryCandidates({ marks, indices, xs, ys, count }) {
  const spots = new Map();
  for (let n = count > MOST_DOTS ? -1 : count - 1; n >= 0; n--)
    spots.set(Math.round(ys[n] / CELL) * 65536 + Math.round(xs[n] / CELL), indices[n]);
  const commonness = (/** @type {number} */ i) => marks.picture.legend[marks.entries[i]].count;
  return [...spots.values()].sort((a, b) => commonness(a) - commonness(b) || a - b);
}

/** @param {Camera} camera @param {Projection} seen @param {NameCache} names
 * @param {number[]} urgent marks whose labels come first, and may cover other marks
 * @param {number[]} preferred those that come next */
export function placeLabels(camera, seen, names, urgent, preferred) {
  const room = new Room(camera);
  for (let n = 0; n < Math.min(seen.count, MOST_DOTS); n++)
    room.take([seen.xs[n] - 3, seen.ys[n] - 3, 6, 6], MARK);
  ruler.font = `500 11px ${getComputedStyle(document.body).fontFamily}`;
  const candidates = new Set([...urgent, ...preferred, ...ordinaryCandidates(seen)]);
  /** @type {Map<string, number>} */
  const uses = new Map();
  const labels = [];
  const most = (camera.width * camera.height) / PIXELS_PER_LABEL;
  let tried = 0;
  for (const index of candidates) {
    const [x, y] = camera.place(seen.marks, index);
    const isUrgent = urgent.includes(index);
    const weight = isUrgent ? LABEL : MARK;
    const isInView = x >= 0 && y >= 0 && x <= camera.width && y <= camera.height;
    if (!isInView || !room.beside(x, y, NARROWEST, weight)) continue;
    if (++tried > MOST_TRIED || labels.length >= most) break;
    const name = names.get(seen.marks.ids[index])?.name;
    const stem = name?.replace(/[\s\d()_.-]+$/, "") ?? "";
    const isWorn = (uses.get(stem) ?? 0) >= MOST_OF_ONE_NAME && candidates.size > 2 * most;
    if (!name || (isWorn && !isUrgent)) continue;
    const width = Math.min(Math.ceil(ruler.measureText(name.slice(0, 80)).width) + 9, WIDEST);
    const box = room.beside(x, y, width, weight);
    if (!box) continue;
    room.take(box, LABEL);
    room.take([x - GAP / 2, y - GAP / 2, GAP, GAP], LABEL);
    uses.set(stem, (uses.get(stem) ?? 0) + 1);
    const style = { translate: `${box[0]}px ${box[1]}px`, width: `${width}px` };
    labels.push(h("span.label", { key: index, style, is: { urgent: isUrgent } }, name));
  }
  return labels;
}
