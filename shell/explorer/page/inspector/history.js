// Who changed the selected entity, when, and from what, if the file keeps a history.
import { ask } from "../core/api.js";
import { h } from "../core/dom.js";
import { Refresher } from "../core/refresher.js";
import { inspected, news, newsHas, selection } from "../core/state.js";
import { button } from "../core/widgets.js";
import { moment } from "../core/words.js";
import { differenceText } from "../panels/differences.js";
import { section } from "./sections.js";

/** @import { History } from "../core/answers.js" */

/** @type {(History & { id: number }) | null} */
let loaded = null;
let wantsOlder = false;

const refresher = new Refresher(async (signal) => {
  const [id, ...others] = selection.value;
  if (!id || others.length) return;
  const earlier = wantsOlder && loaded?.id === id ? loaded : null;
  wantsOlder = false;
  const answer = await ask("history", { id, from: earlier?.older }, signal);
  const changes = [...(earlier?.changes ?? []), ...answer.changes];
  loaded = { ...answer, id, changes, names: { ...earlier?.names, ...answer.names } };
  inspected.set(inspected.value, "history");
});

/** @param {History} history */
function lines({ changes, names, older }) {
  const byCommit = changes.map((change, i) => {
    const { revision, origin, label, time } = change;
    const who = [origin || "unknown program", moment(time)].join(" · ");
    return h(
      "div",
      {},
      changes[i - 1]?.revision !== revision &&
        h("div.link.when", { title: label }, who, h("span.remark", {}, `revision ${revision}`)),
      h("div.link", {}, differenceText(change, names)),
    );
  });
  const lookFurther = () => ((wantsOlder = true), refresher.now());
  return [
    byCommit,
    !changes.length && h("div.more", {}, "No change in the recent commits."),
    older > 0 && h("div.link", {}, button("Look further back", lookFurther)),
  ];
}

/** @param {number} id */
export function historySection(id) {
  const history = loaded;
  return history?.id === id && history.kept && section("History", () => lines(history));
}

export function startHistory() {
  selection.watch(() => refresher.now());
  news.watch(() => {
    const [id] = selection.value;
    const isTouched = newsHas(({ first, count }) => id >= first && id < first + count);
    if (id && (isTouched || !loaded?.kept)) refresher.soon();
  });
}
