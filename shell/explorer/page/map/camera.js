// From the world to the map's pixels, and back.

/** @import { Marks } from "./marks.js" */

/** The axes that run across and down. @type {Record<string, string>} */
export const VIEWS = { Top: "xz", Front: "xy", Side: "zy" };

const MARGIN = 32;

export class Camera {
  view = "Top";
  across = 0;
  down = 2;
  /** 1 if that axis grows downwards. */ sign = 1;
  /** The world's point in the middle. */ x = 0;
  y = 0;
  /** Pixels to a unit. */ scale = 10;
  width = 0;
  height = 0;

  /** The server knows which way up the scene's own editor shows its usual plane.
   * @param {string} view @param {import("../core/answers.js").Picture} picture */
  look(view, { plane, upwards }) {
    this.view = view;
    [this.across, this.down] = [...VIEWS[view]].map((axis) => "xyz".indexOf(axis));
    this.sign = (plane[1] === VIEWS[view][1] ? upwards : view !== "Top") ? -1 : 1;
  }

  /** @param {number} x */
  screenX(x) {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  /** @param {number} y */
  screenY(y) {
    return this.height / 2 + (y - this.y) * this.scale * this.sign;
  }

  /** @param {Marks} marks @param {number} index */
  place({ worlds }, index) {
    return [
      this.screenX(worlds[3 * index + this.across]),
      this.screenY(worlds[3 * index + this.down]),
    ];
  }

  /** @param {number} x @param {number} y */
  worldAt(x, y) {
    return [
      this.x + (x - this.width / 2) / this.scale,
      this.y + (y - this.height / 2) / (this.scale * this.sign),
    ];
  }

  /** In pixels. @param {number} x @param {number} y */
  pan(x, y) {
    [this.x, this.y] = this.worldAt(this.width / 2 - x, this.height / 2 - y);
  }

  /** The point at that pixel stays there. @param {number} factor */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [worldX, worldY] = this.worldAt(x, y);
    this.scale = Math.min(Math.max(this.scale * factor, 1e-40), 1e5);
    this.pan(x - this.screenX(worldX), y - this.screenY(worldY));
  }

  /** A single spot keeps the scale.
   * @param {Marks} marks @param {number[] | null} indices null for all but those far out */
  frame(marks, indices) {
    if (!(indices?.length ?? marks.count)) return;
    const [left, right] = marks.range(this.across, indices, !indices);
    const [low, high] = marks.range(this.down, indices, !indices);
    const room = (/** @type {number} */ size) => Math.max(size - 2 * MARGIN, size / 2, 1);
    const scale = Math.min(room(this.width) / (right - left), room(this.height) / (high - low));
    if (scale < 1e5) this.scale = scale;
    [this.x, this.y] = [(left + right) / 2, (low + high) / 2];
  }
}
