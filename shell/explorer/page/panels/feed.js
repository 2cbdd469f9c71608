// The recent commits, newest first.
import { byId, h, render } from "../core/dom.js";
import { IdSet } from "../core/id_set.js";
import { news } from "../core/state.js";
import { emptyState, entityLink } from "../core/widgets.js";
import { moment } from "../core/words.js";

/** @import { Description } from "../core/dom.js" */

const MOST_KEPT = 100;
const MOST_NAMED = 3;

/** @type {Description[]} */
let lines = [];

/** @param {import("../core/answers.js").Commit} commit */
function line({ revision, time, origin, label, summary, changes }) {
  const { names } = news.value;
  const touched = new IdSet(changes.flatMap(({ first, count }) => [first, count]));
  const named = touched.slice(0, MOST_NAMED).filter((id) => id in names);
  return h(
    "div.commit",
    { key: revision, role: "listitem" },
    h("span.count", {}, String(revision)),
    h("span.remark", {}, moment(time)),
    h("span", {}, origin && h("span.chip", {}, h("span", {}, origin))),
    h(
      "span",
      { title: summary },
      label && h("strong", {}, `${label} `),
      h("span.remark", {}, summary),
    ),
    h(
      "span.touched",
      {},
      named.map((id) => entityLink(id, names)),
      touched.size > named.length && "…",
    ),
  );
}

export function drawFeed() {
  if (byId("commits").hidden) return;
  const advice = "What any program commits to this file appears here at once.";
  render(byId("commits"), [
    lines.length
      ? h("div", { role: "list" }, lines)
      : emptyState("clock", "No commits yet", advice),
  ]);
}

export function startFeed() {
  news.watch(() => {
    const { reset, commits } = news.value;
    lines = [...commits.map(line), ...(reset ? [] : lines)].slice(0, MOST_KEPT);
    drawFeed();
  });
}
