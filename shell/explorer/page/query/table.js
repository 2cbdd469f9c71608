// A result's rows, which sort by a click on a column and select their entities.
import { byId, h, render } from "../core/dom.js";
import { icon } from "../core/icons.js";
import { IdSet } from "../core/id_set.js";
import { compareKeys, entityOf, isNumber, plain, sortKey } from "../core/literal.js";
import { choose, flashed, selection } from "../core/state.js";
import { VirtualList } from "../core/virtual_list.js";
import { shownValue } from "../core/widgets.js";

/** @import { Result } from "../core/answers.js" */

const SAMPLED_ROWS = 100;
const [NARROWEST, WIDEST] = [6, 64];

export class Table {
  /** @type {string[]} */ columns = [];
  /** In the order that is shown. @type {string[][]} */ rows = [];
  /** @type {Result} */ #result = {};
  #order = { column: -1, sign: 1 };
  #idColumn = -1;
  #selected = new IdSet();
  #element = byId("table");
  #list = new VirtualList(this.#element, (index) => this.#describe(index), byId("table-rows"));

  /** @param {() => void} onSort */
  constructor(onSort) {
    this.onSort = onSort;
    selection.watch(() => {
      this.#selected = IdSet.of(selection.value);
      this.#list.draw();
    });
    flashed.watch(() => this.#list.draw());
  }

  get isSorted() {
    return this.#order.column >= 0;
  }

  /** The entities that the rows are about, if a column says so. */
  get entities() {
    const ids = this.#idColumn < 0 ? null : this.rows.map((row) => this.#entityOf(row));
    return ids && IdSet.of(ids.filter(Boolean));
  }

  /** @param {Result} result @param {boolean} isNew false for the same query again */
  show(result, isNew) {
    this.#result = result;
    this.columns = result.columns ?? [];
    this.#idColumn = this.columns.findIndex((name) => /^(id|id\(\)|_?entity)$/.test(name));
    if (isNew) [this.#order, this.#list.top] = [{ column: -1, sign: 1 }, 0];
    this.#arrange();
  }

  /** @param {string[]} row */
  #entityOf(row) {
    const literal = row[this.#idColumn] ?? "";
    return /^\d{1,15}$/.test(literal) ? Number(literal) : entityOf(literal);
  }

  /** Rising, then falling, then as the query gave them. @param {number} column */
  #sortBy(column) {
    const { column: before, sign } = this.#order;
    this.#order =
      before !== column ? { column, sign: 1 } : { column: sign > 0 ? column : -1, sign: -1 };
    this.#arrange();
    this.onSort();
  }

  #arrange() {
    const { column, sign } = this.#order;
    this.rows = this.#result.rows ?? [];
    if (this.isSorted)
      this.rows = this.rows
        .map((row) => ({ row, key: sortKey(row[column]) }))
        .sort((a, b) => sign * compareKeys(a.key, b.key))
        .map(({ row }) => row);
    this.#element.hidden = !this.rows.length;
    this.#element.style.setProperty(
      "--columns",
      this.columns.map((_, i) => this.#width(i)).join(" "),
    );
    render(
      byId("table-head"),
      this.columns.map((name, i) => this.#heading(name, i)),
    );
    this.#list.total = this.rows.length;
    this.#list.draw();
  }

  /** @param {number} column */
  #width(column) {
    const { rows = [], names = {} } = this.#result;
    const lengths = rows
      .slice(0, SAMPLED_ROWS)
      .map((row) => (names[entityOf(row[column])] ?? plain(row[column])).length);
    const letters = Math.max(NARROWEST, this.columns[column].length + 2, ...lengths);
    return `${Math.min(letters, WIDEST) + 3.5}ch`;
  }

  /** @param {string} name @param {number} column */
  #heading(name, column) {
    const isSorted = column === this.#order.column;
    const order = this.#order.sign > 0 ? "ascending" : "descending";
    const is = { number: isNumber(this.#result.rows?.[0]?.[column] ?? "") };
    return h(
      "div",
      { role: "columnheader", "aria-sort": isSorted ? order : undefined, is },
      h(
        "button.quiet",
        { onclick: () => this.#sortBy(column) },
        h("span", {}, name),
        isSorted && icon("chevron"),
      ),
    );
  }

  /** @param {number} index */
  #describe(index) {
    const row = this.rows[index];
    const id = this.#entityOf(row);
    const names = this.#result.names;
    return h(
      "div.line",
      {
        key: index,
        role: "row",
        "aria-selected": this.#selected.has(id),
        is: { flash: flashed.value.has(id) },
        onclick: id ? (/** @type {MouseEvent} */ event) => choose(id, event) : undefined,
      },
      row.map((literal) => h("div", { role: "cell" }, shownValue(literal, names))),
    );
  }
}
