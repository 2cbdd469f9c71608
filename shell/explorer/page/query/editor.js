// The box that a query is typed in, with its list of completions and its way back through history.
import { byId, h, render } from "../core/dom.js";
import { Refresher } from "../core/refresher.js";
import { complete } from "./completion.js";
import { history } from "./history.js";

/** @import { Asked } from "./history.js" */

const MOST_OFFERED = 50;
const EXAMPLES = {
  language: "find //* select name(), world()",
  sql: "SELECT name, count(*) FROM entities GROUP BY name",
};

export class Editor {
  box = /** @type {HTMLTextAreaElement} */ (byId("query"));
  sql = false;
  /** @type {import("../core/answers.js").Completion[]} */ #items = [];
  #start = 0;
  /** -1 until the user picks one, so Enter still runs what is typed. */ #picked = -1;
  /** How far back the box is in the history, and what was in it before. */ #back = 0;
  /** @type {Asked} */ #unsent = { text: "", sql: false };
  #completer = new Refresher((signal) => this.#offer(signal));

  /** @param {{ run: () => void, cancel: () => void, changed: () => void }} actions */
  constructor(actions) {
    this.actions = actions;
    this.box.oninput = () => {
      this.#fit();
      this.#close();
      if (/[^\s,;)\]"']$/.test(this.#before)) this.#completer.now();
    };
    this.box.onkeydown = (event) => {
      if (!event.isComposing && this.#key(event)) event.preventDefault();
    };
    this.box.onblur = this.box.onclick = () => this.#close();
  }

  get #before() {
    return this.box.value.slice(0, this.box.selectionStart);
  }

  /** @returns {Asked} */
  get asked() {
    return { text: this.box.value, sql: this.sql };
  }

  set asked({ text, sql }) {
    this.box.value = text;
    this.sql = sql;
    this.box.placeholder = EXAMPLES[sql ? "sql" : "language"];
    this.#fit();
    this.#close();
    this.actions.changed();
  }

  #fit() {
    this.box.rows = Math.min(this.box.value.split("\n").length, 6);
  }

  /** @param {AbortSignal} signal */
  async #offer(signal) {
    const before = this.#before;
    const { start, items } = await complete(before, this.sql, signal);
    this.#items = items.filter(({ text }) => text !== before.slice(start)).slice(0, MOST_OFFERED);
    [this.#start, this.#picked] = [start, -1];
    this.#draw();
  }

  #close() {
    this.#completer.cancel();
    [this.#items, this.#picked] = [[], -1];
    this.#draw();
  }

  /** @param {number} index */
  #accept(index) {
    this.box.setRangeText(this.#items[index].text, this.#start, this.box.selectionStart, "end");
    this.#close();
  }

  #draw() {
    const list = byId("completions");
    const column = this.#start - this.box.value.lastIndexOf("\n", this.#start - 1) - 1;
    list.style.setProperty("--column", String(column));
    list.hidden = !this.#items.length;
    this.box.ariaExpanded = String(!list.hidden);
    this.box.setAttribute("aria-activedescendant", `completion${this.#picked}`);
    const option = (/** @type {{ text: string, kind: string }} */ { text, kind }, i = 0) => {
      const onmousedown = (/** @type {Event} */ event) => (event.preventDefault(), this.#accept(i));
      const properties = { id: `completion${i}`, role: "option", onmousedown };
      const parts = [h("span", {}, text), h("span.remark", {}, kind)];
      return h("div", { ...properties, "aria-selected": i === this.#picked }, parts);
    };
    render(list, this.#items.map(option));
    list.children[this.#picked]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} step 1 for an older query */
  #travel(step) {
    const back = this.#back + step;
    if (back < 0 || back > history.length) return false;
    if (!this.#back) this.#unsent = this.asked;
    const isShown = history.at(-back)?.text === this.box.value && back > 0;
    this.#back = back;
    this.asked = back ? history[history.length - back] : this.#unsent;
    if (isShown) this.#travel(step);
    return true;
  }

  /** Whether it has used the key. @param {KeyboardEvent} event */
  #key({ key, shiftKey, ctrlKey }) {
    const count = this.#items.length;
    const after = this.box.value.slice(this.box.selectionEnd);
    if (count && (key === "ArrowDown" || key === "ArrowUp")) {
      this.#picked =
        (key === "ArrowDown" ? this.#picked + 1 : Math.max(this.#picked, 0) - 1 + count) % count;
      this.#draw();
    } else if (count && ((key === "Tab" && !shiftKey) || (key === "Enter" && this.#picked >= 0))) {
      this.#accept(Math.max(this.#picked, 0));
    } else if (key === "Enter" && !shiftKey) {
      this.#back = 0;
      this.#close();
      this.actions.run();
    } else if (key === "Escape") {
      if (!count) this.actions.cancel();
      this.#close();
    } else if (key === " " && ctrlKey) this.#completer.now();
    else if (key === "ArrowUp") return !this.#before.includes("\n") && this.#travel(1);
    else if (key === "ArrowDown") return !after.includes("\n") && this.#travel(-1);
    else {
      if (/^(Arrow|Home|End)/.test(key)) this.#close();
      return false;
    }
    return true;
  }
}
