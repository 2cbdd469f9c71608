// Comparing with a save that the user picks. The page sends its bytes, and never a path.
import { ask, Refusal } from "../core/api.js";
import { byId, h, render } from "../core/dom.js";
import { Refresher } from "../core/refresher.js";
import { comparison, news } from "../core/state.js";
import { VirtualList } from "../core/virtual_list.js";
import { button, emptyState, entityLink } from "../core/widgets.js";
import { counted, moment, sentence } from "../core/words.js";
import { differenceText } from "./differences.js";
import { metadataCard } from "./metadata.js";

/** @import { Difference } from "../core/answers.js" */

const LARGEST_MIB = 512;

const picker = /** @type {HTMLInputElement} */ (byId("save-picker"));
const list = new VirtualList(byId("differences"), describe);
const refresher = new Refresher(load);

/** A copy, as the game may write the file again. @type {File | null} */
let save = null;
let problem = "";

/** @param {number} index */
function describe(index) {
  const difference = /** @type {Difference} */ (comparison.value?.differences[index]);
  const { id, locator } = difference;
  const where = id ? entityLink(id, { [id]: locator }) : h("span.dead", {}, locator);
  return h(
    "div.line",
    { key: index },
    h("div.locator", { title: locator }, h("bdi", { dir: "ltr" }, where)),
    differenceText(difference),
  );
}

/** @param {AbortSignal} signal */
async function load(signal) {
  if (!save) return;
  try {
    const answer = await ask("compare", save, signal);
    /** @type {Map<number, Difference[]>} */
    const byEntity = new Map();
    for (const d of answer.differences)
      if (d.id && !byEntity.get(d.id)?.push(d)) byEntity.set(d.id, [d]);
    comparison.set({ ...answer, file: save.name, byEntity }, comparison.value ? undefined : "new");
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    stop(sentence(error.message));
  }
}

function stop(reason = "") {
  refresher.cancel();
  [save, problem] = [null, reason];
  comparison.set(null);
}

async function pick() {
  const file = picker.files?.[0];
  if (!file) return;
  stop(file.size > LARGEST_MIB << 20 ? `A save to compare has at most ${LARGEST_MIB} MiB.` : "");
  if (!problem) save = new File([await file.arrayBuffer()], file.name);
  picker.value = "";
  draw();
  refresher.now();
}

function summary() {
  const choose = button("Choose a save…", () => picker.click(), { is: { primary: true } });
  const advice = h("p", {}, "What has changed since then shows in the tree and the inspector.");
  if (!save) return emptyState("file", "Compare with a save", advice, choose);
  if (!comparison.value) return h("div.empty.waiting", {}, "Comparing…");
  const { file, differences, more, save: facts } = comparison.value;
  const count = `${more ? "More than " : ""}${counted(differences.length, "difference")}`;
  return [
    h(
      "div.bar",
      {},
      h("strong", { role: "status" }, count),
      button("Stop comparing", () => stop()),
    ),
    metadataCard(facts, [
      ["file", file],
      ["saved", moment(facts.time)],
      ["revision", String(facts.revision)],
      ["entities", facts.entities.toLocaleString("en")],
    ]),
  ];
}

function draw() {
  render(byId("compared"), [problem && h("div.problem", { role: "alert" }, problem), summary()]);
  list.total = comparison.value?.differences.length ?? 0;
  byId("differences").hidden = !list.total;
  list.draw();
}

export function startCompare() {
  picker.onchange = pick;
  comparison.watch(draw);
  news.watch(() => save && refresher.soon());
  draw();
}
