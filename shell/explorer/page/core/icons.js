// Outlines on a grid of 16 by 16.
import { h } from "./dom.js";

const CIRCLE = "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8";

const OUTLINES = {
  area: "M2.5 5V2.5H5M11 2.5h2.5V5M13.5 11v2.5H11M5 13.5H2.5V11M7.5 2.5h1M7.5 13.5h1M2.5 7.5v1M13.5 7.5v1",
  body: `${CIRCLE}M5 7.5a3 3 0 0 1 2.5-2.5`,
  camera: "M1.5 4.5h9v7h-9zM10.5 7l4-2v6l-4-2",
  chevron: "M6 4l4 4-4 4",
  clock: `${CIRCLE}M8 4.5V8l2.5 1.5`,
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2.5v8M4.5 7L8 10.5 11.5 7M3 13.5h10",
  entity: "M4.5 8a3.5 3.5 0 1 0 7 0 3.5 3.5 0 1 0-7 0",
  file: "M3.5 2h6l3 3v9h-9zM9 2v3.5h3.5",
  folder: "M2 3.5h4.5L8 5.5h6v7H2z",
  frame: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  group: "M8 2l6 3-6 3-6-3zM2 8l6 3 6-3M2 11l6 3 6-3",
  light: "M6 11.5C6 9.5 4 9 4 6a4 4 0 0 1 8 0c0 3-2 3.5-2 5.5zM6.5 14h3",
  mesh: "M8 1.8l5.5 3v6.4l-5.5 3-5.5-3V4.8zM2.5 4.8L8 8l5.5-3.2M8 8v6.2",
  minus: "M3.5 8h9",
  moon: "M13.5 9.5A6 6 0 1 1 6.5 2.5a5.2 5.2 0 0 0 7 7z",
  panel: "M2 3h12v10H2zM2 6h12",
  picture: "M2 3h12v10H2zM2 11l4-4 3 3 2-1.5 3 2.5",
  plus: "M8 3.5v9M3.5 8h9",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h3",
  scene: `${CIRCLE}M2 8h12M8 2c-3.3 3.3-3.3 8.7 0 12 3.3-3.3 3.3-8.7 0-12`,
  search: "M2.5 7a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M10.5 10.5L14 14",
  shelf: "M2 3h12v3H2zM3 6v7h10V6M6.5 8.5h3",
  sound: "M2 6h2.5L8 3v10l-3.5-3H2zM10.5 6a3 3 0 0 1 0 4M12.5 4a6 6 0 0 1 0 8",
  spark: "M8 2c.5 4 2 5.5 6 6-4 .5-5.5 2-6 6-.5-4-2-5.5-6-6 4-.5 5.5-2 6-6z",
  sun: "M5 8a3 3 0 1 0 6 0 3 3 0 1 0-6 0M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  target: "M3.5 8a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0M8 1.5v4M8 10.5v4M1.5 8h4M10.5 8h4",
  trash: "M2.5 4.5h11M6 4.5v-2h4v2M4 4.5l.7 9h6.6l.7-9",
  undo: "M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
};

/** @typedef {keyof typeof OUTLINES} IconName */

/** @param {IconName} name */
export function icon(name) {
  return h(
    `svg.icon.icon-${name}`,
    { viewBox: "0 0 16 16", "aria-hidden": true },
    h("path", { d: OUTLINES[name] }),
  );
}

/** The first that fits a class or component wins. @type {[RegExp, IconName][]} */
const KINDS = [
  [/^Asset (scene|prefab)/, "scene"],
  [/^Asset model/, "mesh"],
  [/^Asset /, "file"],
  [/Light|Environment/, "light"],
  [/Camera/, "camera"],
  [/Audio/, "sound"],
  [/Particle/, "spark"],
  [/Anim|Timer|Tween/, "clock"],
  [/Body|Rigidbody/, "body"],
  [/Collision|Collider|Area|Shape|RayCast/, "area"],
  [/Sprite|Texture|Tile|Image/, "picture"],
  [/Mesh|CSG|Material/, "mesh"],
  [/Control|Label|Button|Container|Canvas|Panel|Rect/, "panel"],
];

/** @param {import("./answers.js").Row} row */
export function entityIcon(row) {
  const words = row.components?.includes("Asset") ? `Asset ${row.class}` : (row.class ?? "");
  const kind = KINDS.find(([pattern]) => pattern.test(words));
  const holder = row.components?.length ? "group" : "folder";
  return icon(kind?.[1] ?? (row.children ? holder : "entity"));
}
