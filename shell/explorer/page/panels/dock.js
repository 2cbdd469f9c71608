// The tabs under the map, and the edges that resize the panes.
import { byId, h, render } from "../core/dom.js";
import { drawFeed } from "./feed.js";

const TABS = { queries: "Query", commits: "Commits", compare: "Compare", metadata: "Metadata" };
const KEY_PIXELS = 24;

/** @param {string} chosen */
export function showTab(chosen) {
  const ids = Object.keys(TABS);
  for (const id of ids) byId(id).hidden = id !== chosen;
  byId("query-tools").hidden = chosen !== "queries";
  const onkeydown = (/** @type {KeyboardEvent} */ { key }) => {
    const step = { ArrowRight: 1, ArrowLeft: ids.length - 1 }[key];
    if (!step) return;
    const next = ids[(ids.indexOf(chosen) + step) % ids.length];
    showTab(next);
    byId(`${next}-tab`).focus();
  };
  const tabs = Object.entries(TABS).map(([id, title]) => {
    const state = { "aria-selected": id === chosen, tabindex: id === chosen ? 0 : -1 };
    const actions = { onclick: () => showTab(id), onkeydown };
    return h(
      "button",
      { id: `${id}-tab`, role: "tab", "aria-controls": id, ...state, ...actions },
      title,
    );
  });
  render(byId("tabs"), tabs);
  drawFeed();
}

/** @param {HTMLElement} edge its `data-grows` is the way that makes its pane larger */
function makeResizer(edge) {
  const pane = /** @type {HTMLElement} */ (edge.parentElement);
  const [across, down] =
    { right: [1, 0], left: [-1, 0], up: [0, -1] }[String(edge.dataset.grows)] ?? [];
  const resize = (/** @type {number} */ x, /** @type {number} */ y) => {
    if (across) pane.style.width = `${pane.offsetWidth + across * x}px`;
    else pane.style.height = `${pane.offsetHeight + down * y}px`;
  };
  edge.onpointerdown = (event) => (event.preventDefault(), edge.setPointerCapture(event.pointerId));
  edge.onpointermove = ({ pointerId, offsetX, offsetY }) => {
    if (edge.hasPointerCapture(pointerId))
      resize(offsetX - edge.offsetWidth / 2, offsetY - edge.offsetHeight / 2);
  };
  edge.onkeydown = ({ key }) => {
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key] ?? 0;
    resize(step * KEY_PIXELS, step * KEY_PIXELS);
  };
}

export function startDock() {
  showTab("queries");
  for (const edge of document.querySelectorAll(".edge"))
    makeResizer(/** @type {HTMLElement} */ (edge));
}
