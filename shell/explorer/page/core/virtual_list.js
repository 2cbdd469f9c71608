import { h, render } from "./dom.js";

export const ROW_HEIGHT = 24;

/** Browsers cap an element's height, so a longer list scrolls faster than its bar. */
const TALLEST = 8_000_000;

/** Rows of one height, of which only those in view exist. */
export class VirtualList {
  total = 0;
  #scroller;
  #content;
  #describe;

  /**
   * @param {HTMLElement} scroller
   * @param {(index: number) => import("./dom.js").Description} describe
   * @param {HTMLElement} content the part of the scroller that holds the rows
   */
  constructor(scroller, describe, content = scroller) {
    this.#scroller = scroller;
    this.#content = content;
    this.#describe = describe;
    scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(scroller);
  }

  get #scale() {
    const spare = this.total * ROW_HEIGHT - this.#scroller.clientHeight;
    return Math.max(1, spare / (TALLEST - this.#scroller.clientHeight));
  }

  /** The row at the top, with its fraction. */
  get top() {
    return (this.#scroller.scrollTop * this.#scale) / ROW_HEIGHT;
  }

  set top(row) {
    this.#scroller.scrollTop = Math.round((row * ROW_HEIGHT) / this.#scale);
    this.draw();
  }

  get rowsInView() {
    return this.#scroller.clientHeight / ROW_HEIGHT;
  }

  /** Scrolls just enough for a row nearby, and puts a far one in the middle. @param {number} row */
  show(row) {
    const { top, rowsInView } = this;
    if (row < top - 2 || row > top + rowsInView + 1) this.top = row - Math.floor(rowsInView / 2);
    else this.top = Math.max(Math.min(top, row), row + 1 - rowsInView);
  }

  draw() {
    const { top, total } = this;
    const first = Math.min(Math.floor(top), total);
    const length = Math.min(Math.ceil(this.rowsInView) + 1, total - first);
    const offset = this.#scroller.scrollTop - (top - first) * ROW_HEIGHT;
    const rows = Array.from({ length }, (_, i) => this.#describe(first + i));
    const height = `${Math.min(total * ROW_HEIGHT, TALLEST)}px`;
    const window = h("div", { role: "none", style: { top: `${offset}px` } }, rows);
    render(this.#content, [h("div.virtual", { role: "none", style: { height } }, window)]);
  }
}
