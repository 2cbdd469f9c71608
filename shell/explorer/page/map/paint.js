// Paints one frame of the map: the grid, the marks, and what is said about some of them.
import { coordinate } from "../core/words.js";
import { MOST_DOTS, paintMarks, paintSpecks } from "./paint_marks.js";
import { palette } from "./palette.js";

/** @import { Camera } from "./camera.js" */
/** @import { Marks, Projection } from "./marks.js" */
/** @typedef {CanvasRenderingContext2D} Context */
/** @typedef {"group" | "reference" | "referrer"} LineKind */
/** @typedef {{ from: number, to: number, kind: LineKind }} Line */

/**
 * Indices of marks.
 * @typedef {object} Highlights
 * @property {number[]} selected
 * @property {number[]} match
 * @property {number[]} flash
 * @property {Line[]} lines
 */

const GRID_PIXELS = 70;

/** The smallest of 1, 2 or 5 times a power of ten that is at least `least`. @param {number} least */
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @param {number} one @param {number} other @param {number} step */
function ticks(one, other, step) {
  const first = Math.ceil(Math.min(one, other) / step);
  const length = Math.min(Math.floor(Math.max(one, other) / step) - first + 1, 200);
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/** @param {Context} context @param {Camera} camera */
function paintGrid(context, camera) {
  const { width, height } = camera;
  const { grid, axis, text } = palette();
  const step = roundStep(GRID_PIXELS / camera.scale);
  const [[left, top], [right, bottom]] = [camera.worldAt(0, 0), camera.worldAt(width, height)];
  const columns = ticks(left, right, step).map((x) => [x, Math.round(camera.screenX(x))]);
  const rows = ticks(top, bottom, step).map((y) => [y, Math.round(camera.screenY(y))]);
  for (const [x, at] of columns) {
    context.fillStyle = x ? grid : axis;
    context.fillRect(at, 0, 1, height);
  }
  for (const [y, at] of rows) {
    context.fillStyle = y ? grid : axis;
    context.fillRect(0, at, width, 1);
  }
  context.fillStyle = text;
  context.font = `10px ${getComputedStyle(context.canvas).fontFamily}`;
  for (const [x, at] of columns) if (at > 40) context.fillText(coordinate(x), at + 4, 13);
  for (const [y, at] of rows) if (at > 30) context.fillText(coordinate(y), 5, at - 4);
}

/** Each bends to its left, so two between the same marks both show.
 * @param {Context} context @param {Camera} camera @param {Marks} marks @param {Line[]} lines */
function paintLines(context, camera, marks, lines) {
  context.lineWidth = 1.5;
  for (const { from, to, kind } of lines) {
    const [[x, y], [endX, endY]] = [camera.place(marks, from), camera.place(marks, to)];
    const [bendX, bendY] = [(x + endX) / 2 + (endY - y) / 7, (y + endY) / 2 - (endX - x) / 7];
    context.strokeStyle = context.fillStyle = palette()[kind];
    context.beginPath();
    context.moveTo(x, y);
    context.quadraticCurveTo(bendX, bendY, endX, endY);
    context.stroke();
    if (kind === "group" || Math.hypot(endX - x, endY - y) < 20) continue;
    context.save();
    context.translate(endX, endY);
    context.rotate(Math.atan2(endY - bendY, endX - bendX));
    context.fill(new Path2D("M-5 0l-9 -4v8z"));
    context.restore();
  }
}

/** @param {Context} context @param {Camera} camera @param {Marks} marks @param {number[]} indices
 * @param {string} colour @param {number} radius */
function paintRings(context, camera, marks, indices, colour, radius) {
  if (indices.length > MOST_DOTS) return paintSpecks(context, camera, marks, indices, colour);
  context.strokeStyle = colour;
  context.lineWidth = 1.5;
  for (const index of indices) {
    const [x, y] = camera.place(marks, index);
    context.beginPath();
    context.arc(x, y, radius, 0, 2 * Math.PI);
    context.stroke();
  }
}

/** @param {HTMLCanvasElement} canvas @param {Camera} camera @param {Projection} seen
 * @param {Highlights} highlights */
export function paint(canvas, camera, seen, { selected, match, flash, lines }) {
  const context = /** @type {Context} */ (canvas.getContext("2d"));
  const [width, height] = [camera.width, camera.height].map((n) =>
    Math.round(n * devicePixelRatio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  const colours = palette();
  context.fillStyle = colours.ground;
  context.fillRect(0, 0, camera.width, camera.height);
  if (!seen.marks.count) return "nothing";

  paintGrid(context, camera);
  paintLines(context, camera, seen.marks, lines);
  context.globalAlpha = match.length > MOST_DOTS ? 0.35 : 1;
  const manner = paintMarks(context, seen);
  context.globalAlpha = 1;
  paintRings(context, camera, seen.marks, match, colours.match, 6.5);
  paintRings(context, camera, seen.marks, flash, colours.flash, 11);
  paintRings(context, camera, seen.marks, selected, colours.selected, 8.5);
  return manner;
}
