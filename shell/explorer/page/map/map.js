// The map's pane: it loads the marks, and draws at most once for each frame.
import { ask, Refusal } from "../core/api.js";
import { byId, h, render } from "../core/dom.js";
import { IdSet } from "../core/id_set.js";
import { notify } from "../core/notice.js";
import { Refresher } from "../core/refresher.js";
import * as state from "../core/state.js";
import { emptyState, iconButton, segments, suggestions } from "../core/widgets.js";
import { counted, nameOf, sentence } from "../core/words.js";
import { Camera, VIEWS } from "./camera.js";
import { Gestures, ZOOM_STEP } from "./gestures.js";
import { Highlighter } from "./highlights.js";
import { placeLabels } from "./labels.js";
import { Marks, Projection } from "./marks.js";
import { NameCache } from "./names.js";
import { densityLegend, legend, lineLegend, tip } from "./overlays.js";
import { paint } from "./paint.js";

const REACH = 10;
const MOST_URGENT = 12;
const CLASS_COLOURS = "GodotNode.type";

const canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
const camera = new Camera();
const names = new NameCache(redraw);
const highlighter = new Highlighter(redraw);
const refresher = new Refresher(load);
const gestures = new Gestures(canvas, camera, {
  moved: () => ((isFitted = false), redraw()),
  pointed: drawPointer,
  clicked,
  boxed,
});

/** @type {Projection | null} */
let seen = null;
/** The expression that colours the marks, or "" for tags. Null until the scene has suggested one.
 * @type {string | null} */
let by = null;
let problem = "";
/** @type {boolean[]} */
let hidden = [];
/** Until the user moves the camera, a resized map fits the marks again. */
let isFitted = false;
/** What the marks that are loaded lie under. */
let loadedUnder = 0;
let request = 0;

/** @param {AbortSignal} signal */
async function load(signal) {
  const under = state.mapped.value;
  try {
    const marks = new Marks(await ask("map", { under, by: by ?? "" }, signal));
    const isNew = under !== loadedUnder || !seen?.marks.count;
    [seen, loadedUnder, problem] = [new Projection(marks), under, ""];
    const { plane } = marks.picture;
    if (isNew) look(Object.keys(VIEWS).find((view) => VIEWS[view] === plane) ?? "Side");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (error.offset < 0 && under > 0) return state.mapped.set(state.SCENE);
    problem = sentence(error.message);
  }
  redraw();
}

/** @param {string} view */
function look(view) {
  if (seen) camera.look(view, seen.marks.picture);
  frame([]);
}

/** All, if none of them is on the map. @param {number[]} ids */
function frame(ids) {
  if (!seen) return;
  const indices = seen.marks.find(IdSet.of(ids));
  isFitted = !indices.length;
  camera.frame(seen.marks, isFitted ? null : indices);
  redraw();
}

/** Another click on one spot goes on to the next entity there. @param {MouseEvent} event */
function clicked(event) {
  const there = seen?.nearest(event.offsetX, event.offsetY, REACH) ?? [];
  const ids = there.map((index) => seen?.marks.ids[index] ?? 0);
  const isAdding = event.shiftKey || event.ctrlKey || event.metaKey;
  const next = isAdding ? 0 : (ids.indexOf(state.selection.value[0]) + 1) % ids.length;
  if (ids.length) state.choose(ids[next], event);
  else if (!isAdding) state.selection.set([]);
}

/** @param {import("./gestures.js").Box} box @param {MouseEvent} event */
function boxed(box, event) {
  const kept = event.ctrlKey || event.metaKey ? state.selection.value : [];
  const ids = [...new Set([...kept, ...(seen?.idsInside(box) ?? [])])];
  if (ids.length <= state.MOST_SELECTED) state.selection.set(ids);
  else notify(`A selection holds at most ${counted(state.MOST_SELECTED)}. Use a query for more.`);
}

function drawPointer() {
  const { hover, box } = gestures;
  const there = (hover && seen?.nearest(hover.x, hover.y, REACH)) ?? [];
  canvas.classList.toggle("pointing", there.length > 0);
  const [left, top, width, height] = Object.values(box ?? {}).map((size) => `${size}px`);
  render(byId("map-pointer"), [
    seen && there.length > 0 && tip(camera, seen.marks, there, names),
    box && h("div.box", { style: { left, top, width, height } }),
  ]);
}

/** @param {string} expression */
function colourBy(expression) {
  [by, hidden] = [expression, []];
  refresher.now();
}

function scopeChip() {
  const under = state.mapped.value;
  if (under === state.SCENE) return null;
  return h(
    "span.chip",
    {},
    h("span", {}, under === state.SHELF ? "Shelf" : nameOf(under, names.get(under)?.name)),
    iconButton("close", "Map the whole scene", () => state.mapped.set(state.SCENE)),
  );
}

function drawTools() {
  const zoom = (/** @type {number} */ factor) => () => {
    camera.zoom(factor);
    gestures.actions.moved();
  };
  const input = /** @type {HTMLInputElement | null} */ (document.getElementById("colour-by"));
  const hasClasses = state.scene.value?.components.includes("GodotNode");
  render(byId("map-tools"), [
    segments("View", Object.keys(VIEWS), camera.view, look),
    scopeChip(),
    h(
      "label.colour",
      {},
      "Colour",
      h("input", {
        id: "colour-by",
        list: "colourings",
        placeholder: "by tag, or type an expression",
        spellcheck: "false",
        autocomplete: "off",
        "aria-invalid": problem !== "",
        value: input && input === document.activeElement ? undefined : (by ?? ""),
        onchange: (/** @type {any} */ event) => colourBy(event.target.value.trim()),
      }),
    ),
    suggestions("colourings", [
      ...(hasClasses ? [CLASS_COLOURS] : []),
      ...["world().y", "depth()", "enabled()", "name()", "parent()"],
    ]),
    iconButton("minus", "Zoom out", zoom(1 / ZOOM_STEP)),
    iconButton("plus", "Zoom in", zoom(ZOOM_STEP)),
    iconButton("frame", "Fit all", () => frame([])),
  ]);
}

function drawState() {
  const advice = "Entities appear here at their places in the world.";
  render(byId("map-state"), [
    problem && h("div.problem", { role: "alert" }, problem),
    !seen && !problem && !state.ended.value && h("div.empty.waiting", {}, "Loading the map…"),
    seen?.marks.count === 0 && emptyState("scene", "Nothing to map", advice),
  ]);
}

function draw() {
  request = 0;
  drawTools();
  drawState();
  if (!seen || !camera.width || !camera.height) return;
  const { marks } = seen;
  const highlights = highlighter.of(marks);
  const { selected, match, lines } = highlights;
  seen.update(camera, hidden);
  const manner = (canvas.dataset.manner = paint(canvas, camera, seen, highlights));
  const counts = [`${counted(seen.count)} in view`, `${match.length} matching`];
  canvas.ariaLabel = `Map: ${[...counts, counted(lines.length, "line")].join(", ")}`;
  const urgent = selected.length > MOST_URGENT ? [] : selected;
  const preferred = [...lines.flatMap(({ from, to }) => [from, to]), ...match.slice(0, 200)];
  render(byId("map-labels"), placeLabels(camera, seen, names, urgent, preferred));
  const toggle = (/** @type {number} */ entry) => ((hidden[entry] = !hidden[entry]), redraw());
  render(byId("legend"), [
    manner === "density" ? densityLegend(seen.count) : legend(marks, hidden, toggle),
    marks.picture.remark && h("span.entry.remark", {}, marks.picture.remark),
  ]);
  render(byId("map-lines"), lineLegend(lines));
  drawPointer();
}

function redraw() {
  request ||= requestAnimationFrame(draw);
}

/** @param {{ kind: string, subject: string }} change */
function altersMarks({ kind, subject }) {
  if (by) return kind !== "meta";
  return kind === "component"
    ? subject.endsWith("Transform")
    : ["created", "destroyed", "moved", "shelved", "tag"].includes(kind);
}

/** Few nodes of a Godot scene have tags, and all have a class. */
function chooseColours() {
  const { components = [], tags = [], entities = 0 } = state.scene.value ?? {};
  const tagged = tags.reduce((sum, tag) => sum + tag.entities, 0);
  if (by === null)
    colourBy(components.includes("GodotNode") && tagged < entities / 3 ? CLASS_COLOURS : "");
}

export function startMap() {
  new ResizeObserver(() => {
    [camera.width, camera.height] = [canvas.clientWidth, canvas.clientHeight];
    if (isFitted) frame([]);
    draw();
  }).observe(canvas);
  state.scene.watch(chooseColours);
  state.news.watch(() => by !== null && state.newsHas(altersMarks) && refresher.soon());
  state.mapped.watch(() => by !== null && refresher.now());
  state.framed.watch(() => frame(state.framed.value));
  state.dark.watch(redraw);
  state.ended.watch(redraw);
}
