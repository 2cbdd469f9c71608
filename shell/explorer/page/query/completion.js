// What may finish the word before the caret.
import { ask } from "../core/api.js";
import { indexAtByte, plain } from "../core/literal.js";
import { news, newsHas } from "../core/state.js";

/** @import { Completion } from "../core/answers.js" */

const SQL_KEYWORDS = `AND AS ASC BETWEEN BY CASE DESC DISTINCT ELSE END EXISTS FROM GLOB GROUP HAVING
  IN IS JOIN LEFT LIKE LIMIT NOT NULL ON OR ORDER SELECT THEN UNION USING WHEN WHERE WITH`;
const SQL_NAMES = `SELECT name, 'table' FROM sqlite_schema WHERE type IN ('table', 'view')
  UNION SELECT c.name, 'column' FROM sqlite_schema AS t, pragma_table_info(t.name) AS c`;

/** @type {Promise<Completion[]> | null} */
let sqlWords = null;
news.watch(() => newsHas(({ kind }) => kind === "schema") && (sqlWords = null));

async function loadSqlWords() {
  const { rows = [] } = await ask("query", { text: SQL_NAMES, sql: 1 }).catch(() => ({ rows: [] }));
  return [
    ...SQL_KEYWORDS.split(/\s+/).map((text) => ({ text, kind: "keyword" })),
    ...rows.map(([name, kind]) => ({ text: plain(name), kind: plain(kind) })),
  ];
}

/** An item replaces the text from `start` on.
 * @param {string} text @param {boolean} sql @param {AbortSignal} signal */
export async function complete(text, sql, signal) {
  if (!sql) {
    const { start, items } = await ask("complete", { text }, signal);
    return { start: indexAtByte(text, start), items };
  }
  const start = text.search(/\w*$/);
  const word = text.slice(start).toLowerCase();
  const words = await (sqlWords ??= loadSqlWords());
  signal.throwIfAborted();
  return { start, items: words.filter((item) => item.text.toLowerCase().startsWith(word)) };
}
