// The queries that were run, oldest first. The browser keeps them.

/** @typedef {{ text: string, sql: boolean }} Asked */

const MOST_KEPT = 100;

/** @type {Asked[]} */
export let history = JSON.parse(localStorage.getItem("queries") ?? "[]");

/** @param {Asked} asked */
export function remember({ text, sql }) {
  history = [...history.filter((old) => old.text !== text), { text, sql }].slice(-MOST_KEPT);
  localStorage.setItem(
    "queries",
    JSON.stringify(history.filter((old) => old.text.length < 10_000)),
  );
}
