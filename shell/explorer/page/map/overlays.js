// What lies over and under the map's canvas: the tip at the pointer, and the legend.
import { h } from "../core/dom.js";
import { entityIcon } from "../core/icons.js";
import { tagChip } from "../core/widgets.js";
import { classOf, coordinate, counted, nameOf } from "../core/words.js";
import { entryColours, palette } from "./palette.js";

/** @import { Camera } from "./camera.js" */
/** @import { Marks } from "./marks.js" */
/** @import { NameCache } from "./names.js" */

/** @param {Camera} camera @param {Marks} marks @param {number[]} indices those at one spot
 * @param {NameCache} names */
export function tip(camera, marks, [index, ...others], names) {
  const [x, y] = camera.place(marks, index);
  const row = names.get(marks.ids[index]);
  const world = [...marks.worlds.subarray(3 * index, 3 * index + 3)].map(coordinate);
  const is = { left: x > camera.width / 2, above: y > camera.height / 2 };
  return h(
    "div.hover",
    { style: { translate: `${x}px ${y}px` } },
    h(
      "div.tip",
      { is, role: "tooltip" },
      h("strong", {}, row && entityIcon(row), nameOf(marks.ids[index], row?.name)),
      h(
        "div",
        {},
        row && classOf(row),
        [...new Set(row?.tags)].slice(0, 4).map((tag) => tagChip(tag)),
      ),
      h("div.remark", {}, world.join(", "), others.length > 0 && ` · ${others.length} more here`),
    ),
  );
}

/** @param {string} colour */
function swatch(colour) {
  return h("span.swatch", { style: { background: colour } });
}

/** @param {Marks} marks @param {boolean[]} hidden @param {(entry: number) => void} toggle */
export function legend({ picture }, hidden, toggle) {
  const colours = entryColours(picture.graded);
  return picture.legend.map(
    ({ name, count }, entry) =>
      count > 0 &&
      h(
        "button.quiet.entry",
        {
          key: entry,
          title: `${counted(count)}; click to show or hide them`,
          "aria-pressed": !hidden[entry],
          onclick: () => toggle(entry),
        },
        swatch(colours[entry]),
        h("span", {}, name),
        h("span.count", {}, count.toLocaleString("en")),
      ),
  );
}

/** @param {number} count */
export function densityLegend(count) {
  const scale = swatch(`linear-gradient(to right, ${palette().grades})`);
  return h("span.entry.density", {}, scale, `Density of ${counted(count)}. Zoom in for colours.`);
}

/** @param {import("./paint.js").Line[]} lines */
export function lineLegend(lines) {
  const words = { group: "group", reference: "refers to", referrer: "referred to by" };
  return [...new Set(lines.map(({ kind }) => kind))].map((kind) =>
    h("span.entry.line", {}, swatch(palette()[kind]), words[kind]),
  );
}
