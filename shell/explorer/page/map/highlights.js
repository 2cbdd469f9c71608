// Which marks the selection, the query and the latest commits pick out.
import { IdSet } from "../core/id_set.js";
import { entityOf } from "../core/literal.js";
import { flashed, inspected, matches, selection } from "../core/state.js";

/** @import { Value } from "../core/answers.js" */
/** @import { Marks } from "./marks.js" */
/** @import { Highlights, LineKind } from "./paint.js" */

/** @param {{ text?: string, parts?: Value[] }} value @returns {number[]} */
function referencesIn({ text, parts }) {
  return parts ? parts.flatMap(referencesIn) : [entityOf(text)].filter(Boolean);
}

/** @param {Marks} marks */
function linesOf(marks) {
  const entity = inspected.value;
  if (!entity) return [];
  /** @type {(kind: LineKind, from: number, to: number) => { kind: LineKind, ends: number[] }} */
  const line = (kind, from, to) => ({ kind, ends: [from, to] });
  const wanted = [
    ...entity.members.links.map(({ id }) => line("group", entity.id, id)),
    ...entity.owners.links.map(({ id }) => line("group", id, entity.id)),
    ...entity.values.flatMap(referencesIn).map((id) => line("reference", entity.id, id)),
    ...entity.referrers.links.map(({ id }) => line("referrer", id, entity.id)),
  ];
  const found = marks.find(IdSet.of(wanted.flatMap(({ ends }) => ends)));
  const indices = new Map(found.map((index) => [marks.ids[index], index]));
  return wanted.flatMap(({ kind, ends }) => {
    const [from, to] = ends.map((id) => indices.get(id));
    return from === undefined || to === undefined ? [] : [{ kind, from, to }];
  });
}

/** Each search reads all the marks, so it runs again only when its answer may have changed. */
export class Highlighter {
  /** @type {Partial<Highlights>} */ #found = {};
  /** @type {Marks | null} */ #marks = null;

  /** @param {() => void} onChange */
  constructor(onChange) {
    const forget = (/** @type {keyof Highlights} */ part) => () => {
      delete this.#found[part];
      onChange();
    };
    selection.watch(forget("selected"));
    matches.watch(forget("match"));
    flashed.watch(forget("flash"));
    inspected.watch(forget("lines"));
  }

  /** @param {Marks} marks @returns {Highlights} */
  of(marks) {
    if (marks !== this.#marks) [this.#marks, this.#found] = [marks, {}];
    const found = this.#found;
    return {
      selected: (found.selected ??= marks.find(IdSet.of(selection.value))),
      match: (found.match ??= marks.find(matches.value)),
      flash: (found.flash ??= marks.find(flashed.value)),
      lines: (found.lines ??= linesOf(marks)),
    };
  }
}
