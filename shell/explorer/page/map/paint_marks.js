// Paints the marks in view: as dots, as pixels when they are many, and then as density.
import { OTHERS, PLAIN } from "./marks.js";
import { entryColours, palette } from "./palette.js";

/** @import { Projection } from "./marks.js" */
/** @typedef {CanvasRenderingContext2D} Context */

export const MOST_DOTS = 3000;
const MOST_PIXELS = 150_000;
const BIN = 3;

const sheet = document.createElement("canvas");
let image = new ImageData(1, 1);

/** As ImageData holds it. @param {string} colour @param {number} alpha */
function pixelOf(colour, alpha) {
  const channels = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return new Uint32Array(Uint8Array.of(...channels, 255 * alpha).buffer)[0];
}

/** Lets `fill` set the pixels of a picture, each `size` wide, that is then laid on the map.
 * @param {Context} context @param {number} size
 * @param {(pixels: Uint32Array, columns: number) => void} fill */
function withPixels(context, size, fill) {
  const columns = Math.ceil(context.canvas.clientWidth / size) + 4;
  const rows = Math.ceil(context.canvas.clientHeight / size) + 4;
  if (image.width !== columns || image.height !== rows) {
    image = new ImageData(columns, rows);
    Object.assign(sheet, { width: columns, height: rows });
  }
  fill(new Uint32Array(image.data.buffer).fill(0), columns);
  sheet.getContext("2d")?.putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(sheet, 0, 0, columns * size, rows * size);
}

/** @param {Uint32Array} pixels @param {number} columns @param {number} x @param {number} y
 * @param {number} size @param {number} pixel */
function plot(pixels, columns, x, y, size, pixel) {
  const corner = (y | 0) * columns + (x | 0);
  for (let row = 0; row < size; row++)
    for (let column = 0; column < size; column++) pixels[corner + row * columns + column] = pixel;
}

/** For more highlights than there is time to draw rings round.
 * @param {Context} context @param {import("./camera.js").Camera} camera
 * @param {import("./marks.js").Marks} marks @param {number[]} indices @param {string} colour */
export function paintSpecks(context, camera, { worlds }, indices, colour) {
  const pixel = pixelOf(colour, 1);
  withPixels(context, 1, (pixels, columns) => {
    for (const index of indices) {
      const x = camera.screenX(worlds[3 * index + camera.across]);
      const y = camera.screenY(worlds[3 * index + camera.down]);
      if (x >= 0 && y >= 0 && x < camera.width && y < camera.height)
        plot(pixels, columns, x, y, 2, pixel);
    }
  });
}

/** Of marks at one spot, the first that has a colour shows. @param {Projection} seen */
function spotsOf({ marks, indices, xs, ys, count }) {
  /** @type {Map<number, { x: number, y: number, entry: number }>} */
  const spots = new Map();
  for (let n = 0; n < count; n++) {
    const key = Math.round(ys[n]) * 65536 + Math.round(xs[n]);
    const entry = marks.entries[indices[n]];
    const earlier = spots.get(key)?.entry;
    if (earlier === undefined || (earlier >= OTHERS && entry < earlier))
      spots.set(key, { x: xs[n], y: ys[n], entry });
  }
  return [...spots.values()];
}

/** Smaller where they crowd each other. @param {{ x: number, y: number }[]} spots */
function dotRadius(spots) {
  const cells = new Set(spots.map(({ x, y }) => (y >> 3) * 65536 + (x >> 3)));
  return spots.length > 1000 || spots.length > 1.7 * cells.size ? 2.75 : 4;
}

/** The commonest colours go underneath, and each has a faint halo that shows its ground.
 * @param {Context} context @param {Projection} seen @param {string[]} colours */
function paintDots(context, seen, colours) {
  const spots = spotsOf(seen);
  const radius = dotRadius(spots);
  const strength = context.globalAlpha;
  const layers = [PLAIN, OTHERS, ...Array(OTHERS).keys()].map((entry) => ({
    entry,
    dots: spots.filter((spot) => spot.entry === entry),
  }));
  context.globalAlpha = 0.12 * strength;
  for (const { entry, dots } of spots.length > 1000 ? [] : layers.slice(2)) {
    context.fillStyle = colours[entry];
    context.beginPath();
    for (const { x, y } of dots) {
      context.moveTo(x, y);
      context.arc(x, y, radius + 5, 0, 2 * Math.PI);
    }
    context.fill();
  }
  context.globalAlpha = strength;
  context.strokeStyle = palette().ground;
  context.lineWidth = 0.75;
  for (const { entry, dots } of layers) {
    context.fillStyle = colours[entry];
    for (const { x, y } of dots) {
      context.beginPath();
      context.arc(x, y, entry < OTHERS ? radius : 0.8 * radius, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }
}

/** @param {Context} context @param {Projection} seen @param {string[]} colours */
function paintPixels(context, { marks, indices, xs, ys, count }, colours) {
  const byEntry = colours.map((colour, entry) => pixelOf(colour, entry === PLAIN ? 0.7 : 1));
  const size = count > 30_000 ? 2 : 3;
  withPixels(context, 1, (pixels, columns) => {
    for (const isPlain of [true, false])
      for (let n = 0; n < count; n++) {
        const entry = marks.entries[indices[n]];
        if ((entry === PLAIN) === isPlain)
          plot(pixels, columns, xs[n], ys[n], size, byEntry[entry]);
      }
  });
}

/** The colour of a bin rises with the square root of its count.
 * @param {Context} context @param {Projection} seen */
function paintDensity(context, { xs, ys, count }) {
  const { grades } = palette();
  const scale = grades.map((colour, i) => pixelOf(colour, Math.min(1, 0.45 + 0.11 * i)));
  withPixels(context, BIN, (bins, columns) => {
    let fullest = 2;
    for (let n = 0; n < count; n++)
      fullest = Math.max(fullest, ++bins[((ys[n] / BIN) | 0) * columns + ((xs[n] / BIN) | 0)]);
    const step = (scale.length - 1) / Math.sqrt(fullest);
    for (let i = 0; i < bins.length; i++)
      if (bins[i]) bins[i] = scale[Math.round(Math.sqrt(bins[i]) * step)];
  });
}

/** Says which of the three it chose. @param {Context} context @param {Projection} seen */
export function paintMarks(context, seen) {
  const colours = entryColours(seen.marks.picture.graded);
  const manner =
    seen.count <= MOST_DOTS ? "dots" : seen.count <= MOST_PIXELS ? "pixels" : "density";
  const painters = { dots: paintDots, pixels: paintPixels, density: paintDensity };
  painters[manner](context, seen, colours);
  return manner;
}
