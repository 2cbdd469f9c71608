// The map's colours, which a canvas cannot take from the style sheets.
import { dark } from "../core/state.js";

const DARK = {
  kinds: ["#5eb1ff", "#ff8f5e", "#4fd6a3", "#ff74b1", "#b79cff", "#f2d45c", "#55d7e8"],
  grades: ["#7a5cf0", "#4f86f7", "#2db5dd", "#35d3a4", "#96df5a", "#f0d548", "#ff9a45"],
  others: "#98a5bd",
  plain: "#5f6c85",
  ground: "#0d1117",
  grid: "#171d28",
  axis: "#273144",
  text: "#7d8aa3",
  selected: "#ffffff",
  match: "#ffd84d",
  flash: "#5cf2a6",
  group: "#b79cff",
  reference: "#55d7e8",
  referrer: "#ff8f5e",
};

/** @type {typeof DARK} */
const LIGHT = {
  kinds: ["#1f7ae0", "#e8642a", "#0f9f6e", "#d93a86", "#7c52e0", "#b88a00", "#0a9bb0"],
  grades: ["#5a35c8", "#2f66dd", "#1296bd", "#12a67c", "#69ab1e", "#cfa200", "#ea6a14"],
  others: "#6b778c",
  plain: "#a3adbd",
  ground: "#fbfcfe",
  grid: "#edf0f5",
  axis: "#d3dae6",
  text: "#68748a",
  selected: "#141a24",
  match: "#d99a00",
  flash: "#0aa862",
  group: "#7c52e0",
  reference: "#0a9bb0",
  referrer: "#e8642a",
};

export function palette() {
  return dark.value ? DARK : LIGHT;
}

/** One for each entry of the legend. @param {boolean} graded */
export function entryColours(graded) {
  const { kinds, grades, others, plain } = palette();
  return [...(graded ? grades : kinds), others, plain];
}
