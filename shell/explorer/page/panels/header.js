// The bar at the top: the file, its state, undo and the theme.
import { byId, h, render } from "../core/dom.js";
import { travel } from "../core/edit.js";
import { canEdit, dark, ended, flashed, scene } from "../core/state.js";
import { iconButton } from "../core/widgets.js";
import { counted } from "../core/words.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function applyTheme() {
  const theme = localStorage.getItem("theme") ?? (systemIsDark.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  dark.set(theme === "dark");
}

function switchTheme() {
  localStorage.setItem("theme", dark.value ? "light" : "dark");
  applyTheme();
}

/** @param {import("../core/answers.js").Scene} facts */
function describe({ file, entities, shelved, revision, read_only, in_memory }) {
  const is = { ended: ended.value, busy: flashed.value.size };
  return [
    h("h1", {}, file),
    h(
      "span.remark",
      {},
      counted(entities),
      shelved > 0 && `, ${shelved.toLocaleString("en")} on the shelf`,
    ),
    read_only && h("span.chip", { title: "Nothing can be changed from here" }, "Read-only"),
    in_memory && !read_only && h("span.chip.warning", {}, "In memory: changes are not saved"),
    h(
      "span.pulse",
      { is },
      ended.value ? "Ended" : "Live",
      h("span.remark", {}, `revision ${revision}`),
    ),
  ];
}

/** @param {"undo" | "redo"} way @param {string} name */
function travelButton(way, name) {
  const step = scene.value?.[way] ?? null;
  const more = { disabled: step === null, title: step ? `${name}: ${step}` : name };
  return canEdit() && iconButton(way, name, () => travel(way), more);
}

function draw() {
  if (scene.value) document.title = `${scene.value.file} · scenedb`;
  render(byId("header"), [
    scene.value ? describe(scene.value) : h("span.pulse.ended", {}, "Loading…"),
    travelButton("undo", "Undo"),
    travelButton("redo", "Redo"),
    iconButton(dark.value ? "sun" : "moon", dark.value ? "Light theme" : "Dark theme", switchTheme),
  ]);
  render(byId("banner"), [ended.value && h("div.banner", { role: "alert" }, ended.value)]);
}

export function startHeader() {
  for (const cell of [scene, ended, flashed, dark]) cell.watch(draw);
  systemIsDark.onchange = applyTheme;
  applyTheme();
}
