// Where the tree's rows come from: the hierarchy, or a flat list of some entities.
import { ask } from "../core/api.js";
import { IdSet } from "../core/id_set.js";
import { quoted } from "../core/literal.js";

/** @import { Rows } from "../core/answers.js" */
/** @import { Comparison } from "../core/state.js" */

export const WINDOW = 300;

/** The ids from here down stand for entities that only the compared save has. */
export const FIRST_ABSENT = -3;

/** @param {IdSet} ids @param {string[]} absent locators to list after them
 * @param {number} first @param {AbortSignal} signal @returns {Promise<Rows>} */
export async function listedRows(ids, absent, first, signal) {
  const total = ids.size + absent.length;
  first = Math.max(0, Math.min(first, total - WINDOW));
  const wanted = ids.slice(first, WINDOW);
  const found = await ask("entities", { ids: wanted, paths: 1 }, signal);
  const byId = new Map(found.rows.map((row) => [row.id, row]));
  const rows = wanted.map((id) => byId.get(id) ?? { id, children: 0, name: "", enabled: false });
  for (let i = Math.max(0, first - ids.size); i < absent.length && rows.length < WINDOW; i++)
    rows.push({ id: FIRST_ABSENT - i, children: 0, name: absent[i] });
  return { total, first, rows };
}

/** @param {Comparison} compared @param {number} first @param {AbortSignal} signal */
export function differingRows({ byEntity, differences }, first, signal) {
  const absent = differences.filter((d) => d.kind === "destroyed").map((d) => d.locator);
  return listedRows(IdSet.of([...byEntity.keys()]), absent, first, signal);
}

/** `#name` looks for a tag. @param {string} words @param {AbortSignal} signal */
export async function search(words, signal) {
  const named = `~~[name() ilike ${quoted(`*${words}*`)}]`;
  const tagged = /^#[\w-]+(\.[\w-]+)*$/.test(words) ? ` union ~~#${quoted(words.slice(1))}` : "";
  const text = `find ${named}${tagged} select 1 limit 0`;
  return new IdSet((await ask("query", { text }, signal)).matches);
}
