// The query panel: it runs what is typed, and keeps a live query's result fresh.
import { ask, Gone, Refusal } from "../core/api.js";
import { byId, h, render } from "../core/dom.js";
import { LONGEST_LABEL } from "../core/edit.js";
import { IdSet } from "../core/id_set.js";
import { indexAtByte } from "../core/literal.js";
import { notify } from "../core/notice.js";
import { Refresher } from "../core/refresher.js";
import { matches, news, query, scene, selection } from "../core/state.js";
import { button, iconButton, segments } from "../core/widgets.js";
import { counted, sentence } from "../core/words.js";
import { downloadCsv } from "./csv.js";
import { Editor } from "./editor.js";
import { history, remember } from "./history.js";
import { Table } from "./table.js";

/** @import { Result } from "../core/answers.js" */
/** @import { Asked } from "./history.js" */

const ALL_ROWS = 5_000_000;

const editor = new Editor({ run, cancel, changed: draw });
const table = new Table(() => void (result?.more && refresher.now()));
const refresher = new Refresher(execute);

/** What the next execution does. Only a statement that was just entered may write. */
let job = { asked: editor.asked, isNew: false, mayWrite: false };
/** @type {Result | null} */
let result = null;
/** @type {Error | null} */
let problem = null;
let status = "";
let isBusy = false;

/** @param {Asked} asked @param {import("../core/api.js").Form} more @param {AbortSignal} [signal] */
function send({ text, sql }, more, signal) {
  const chosen = text.includes("$selection") ? selection.value : undefined;
  return ask("query", { text, sql: +sql, selection: chosen, ...more }, signal);
}

/** @param {Result} answer @param {number} ms */
function statusOf({ changed, rows = [], more }, ms) {
  if (changed !== undefined) return `Changed ${counted(changed)}`;
  return `${more ? "First " : ""}${counted(rows.length, "row")} · ${Math.round(ms)} ms`;
}

/** @param {Result | null} answer @param {boolean} isNew */
function show(answer, isNew) {
  result = answer;
  table.show(answer ?? {}, isNew);
  const listed = answer?.more && answer.matches ? null : table.entities;
  const found = listed ?? (answer?.matches ? new IdSet(answer.matches) : null);
  matches.set(found, isNew ? "new" : undefined);
}

/** @param {AbortSignal} signal */
async function execute(signal) {
  const { asked, isNew, mayWrite } = job;
  const start = performance.now();
  const limit = !isNew && table.isSorted ? ALL_ROWS : undefined;
  const label = asked.text.slice(0, LONGEST_LABEL);
  job = { asked, isNew: false, mayWrite: false };
  isBusy = isNew || Boolean(limit && result?.more);
  draw();
  try {
    const answer = await send(asked, { limit, read_only: +!mayWrite, label }, signal);
    [problem, status] = [null, statusOf(answer, performance.now() - start)];
    show(answer, isNew);
    if (mayWrite) query.set({ ...query.value, ...(answer.rows ? asked : { text: "" }) });
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Gone)) throw error;
    [problem, status] = [error, ""];
    show(null, isNew);
  }
  isBusy = false;
  draw();
}

function run() {
  const { asked } = editor;
  if (!asked.text.trim()) return clear();
  remember(asked);
  job = { asked, isNew: true, mayWrite: true };
  refresher.now();
}

function cancel() {
  if (!isBusy) return;
  refresher.cancel();
  [isBusy, problem, status] = [false, null, "Cancelled"];
  show(null, true);
  draw();
}

/** @param {string} [cause] */
function clear(cause) {
  refresher.cancel();
  [isBusy, problem, status] = [false, null, ""];
  show(null, true);
  query.set({ ...query.value, text: "" }, cause);
  editor.asked = { text: "", sql: editor.sql };
}

/** The address can hold anything, so what it asks for never writes. @param {string} [cause] */
function followAddress(cause) {
  if (cause !== "address") return draw();
  if (!query.value.text) return clear("keys");
  editor.asked = query.value;
  job = { asked: query.value, isNew: true, mayWrite: false };
  refresher.now();
}

async function download() {
  try {
    const all = result?.more ? await send(job.asked, { limit: ALL_ROWS, read_only: 1 }) : null;
    if (all) show(all, false);
    if (all?.more) notify(`Only the first ${counted(table.rows.length, "row")} fit.`);
    downloadCsv(table.columns, table.rows);
  } catch (error) {
    notify(error);
  }
}

/** The mistake's line, with carets under it. An unseen copy of the text lines them up.
 * @param {Refusal} refusal */
function caret({ offset, length }) {
  const { text } = job.asked;
  const [from, to] = [offset, offset + length].map((bytes) => indexAtByte(text, bytes));
  const before = text.slice(0, from).split("\n").at(-1);
  const [rest] = text.slice(from).split("\n");
  const carets = "^".repeat(Math.max(1, [...rest.slice(0, to - from)].length));
  return h("pre", {}, `${before}${rest}\n`, h("span.unseen", {}, before), h("b", {}, carets));
}

function examples() {
  const tag = scene.value?.tags.find(({ name }) => /^[\w.]+$/.test(name))?.name;
  const texts = editor.sql
    ? ["SELECT tag, count(*) FROM tags GROUP BY tag", "SELECT id, name FROM entities LIMIT 100"]
    : [
        tag ? `find #${tag} select id(), name(), world()` : "find /*/*",
        "find //* select name(), count() as n group by name() order by n desc",
        "find [world().y < 0]",
      ];
  const tryOut = (/** @type {string} */ text) => (
    (editor.asked = { text, sql: editor.sql }),
    run()
  );
  return h(
    "div.examples",
    {},
    h("p", {}, "Matches light up in the tree and on the map. Try one:"),
    texts.map((text) => button(text, () => tryOut(text))),
  );
}

function historyMenu() {
  const onchange = (/** @type {any} */ { target }) => {
    editor.asked = history[target.value];
    editor.box.focus();
  };
  return h(
    "select.history",
    { "aria-label": "Earlier queries", value: "", disabled: !history.length, onchange },
    h("option", { value: "", hidden: true }, "History"),
    history.map(({ text }, i) => h("option", { value: String(i) }, text.slice(0, 100))).reverse(),
  );
}

function draw() {
  const language = (/** @type {string} */ name) =>
    (editor.asked = { ...editor.asked, sql: name === "SQL" });
  const onchange = (/** @type {any} */ { target }) => {
    query.set({ ...query.value, live: target.checked }, "keys");
    refreshIfLive();
  };
  render(byId("query-language"), [
    segments("Language", ["scenedb", "SQL"], editor.sql ? "SQL" : "scenedb", language),
  ]);
  render(byId("query-run"), [
    isBusy ? button("Cancel", cancel) : button("Run", run, { is: { primary: true } }),
  ]);
  render(byId("query-tools"), [
    h("span.remark", { role: "status", id: "query-status" }, isBusy ? "Running…" : status),
    h(
      "label",
      { title: "Run it again after each commit" },
      h("input", { type: "checkbox", checked: query.value.live, onchange }),
      "Live",
    ),
    historyMenu(),
    iconButton("download", "Download as CSV", download, { disabled: !table.rows.length }),
    iconButton("close", "Clear the query", clear, { disabled: !result && !problem }),
  ]);
  render(byId("query-state"), [
    problem &&
      h(
        "div.problem",
        { role: "alert" },
        h("span", {}, sentence(problem.message)),
        problem instanceof Refusal && problem.offset >= 0 && caret(problem),
      ),
    result?.rows?.length === 0 && h("div.examples", {}, "No rows."),
    !result && !problem && !isBusy && examples(),
  ]);
}

function refreshIfLive() {
  const { live, text } = query.value;
  if (live && text && text === job.asked.text) refresher.soon();
}

export function startQuery() {
  query.watch(followAddress);
  news.watch(refreshIfLive);
  scene.watch(draw);
  editor.asked = { text: "", sql: false };
}
