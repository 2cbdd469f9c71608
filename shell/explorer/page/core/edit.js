// Changes to the scene. Each is a statement, and shows once its commit comes back as news.
import { ask, Refusal } from "./api.js";
import { byId, h, render } from "./dom.js";
import { notify } from "./notice.js";
import { SCENE, scene, selection, SHELF } from "./state.js";
import { button } from "./widgets.js";
import { counted, sentence } from "./words.js";

/** Of a commit, in characters of up to three bytes. */
export const LONGEST_LABEL = 80;

/** Shows a refusal, and then gives null.
 * @param {string} label @param {string} text @param {import("./api.js").Form} [more] */
export async function change(label, text, more) {
  try {
    return await ask("query", { text, label: label.slice(0, LONGEST_LABEL), ...more });
  } catch (error) {
    notify(error);
    return null;
  }
}

/** @param {number[]} entities @param {number} parent */
export function move(entities, parent) {
  const place = { [SCENE]: "/", [SHELF]: "~/" }[parent] ?? `@${parent}`;
  const statement = `move $selection to ${place} keep world`;
  return change(`Move ${counted(entities.length)}`, statement, { selection: entities });
}

/** @param {"undo" | "redo"} way @param {string} [conflicts] @returns {Promise<void>} */
export async function travel(way, conflicts) {
  const label = scene.value?.[way];
  try {
    await ask(way, { conflicts });
    notify(`${way === "undo" ? "Undone" : "Redone"}${label ? `: ${label}` : ""}`);
  } catch (error) {
    if (conflicts || !(error instanceof Refusal && error.status === "SCN_CONFLICT"))
      return notify(error);
    const chosen = await offer("This has changed since", error.message, [
      ["keep", "Keep the newer change"],
      ["replace", "Replace it"],
    ]);
    if (chosen) await travel(way, chosen);
  }
}

/** For each refusal, the words of `destroy` that get past it.
 * @type {Record<string, { title: string, ways: Record<string, string> }>} */
const WAYS_OUT = {
  SCN_ORPHANS_CHILD: {
    title: "What about the children?",
    ways: { tree: "Destroy them too", "keep children": "Keep them as roots" },
  },
  SCN_SPLITS_GROUP: {
    title: "This would split a group",
    ways: { "with groups": "Destroy the groups it owns", unlink: "Unlink and destroy" },
  },
};

/** @param {string} title @param {string} message @param {[string, string][]} ways
 * @returns {Promise<string>} the words that were chosen, or "" */
function offer(title, message, ways) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("dialog"));
  render(dialog, [
    h("h2", { id: "dialog-title" }, title),
    h("p", {}, sentence(message)),
    h(
      "footer",
      {},
      button("Cancel", () => dialog.close()),
      ways.map(([words, label]) =>
        button(label, () => dialog.close(words), { is: { danger: true } }),
      ),
    ),
  ]);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}

/** @param {number[]} entities @param {string[]} said @returns {Promise<void>} */
export async function destroy(entities, said = []) {
  const spelled = (/** @type {string[]} */ ...words) => words.filter((w) => said.includes(w));
  const after = spelled("with groups", "unlink", "keep children");
  const text = ["destroy", ...spelled("tree"), "$selection", ...after].join(" ");
  try {
    const label = `Destroy ${counted(entities.length)}`;
    const { changed = 0 } = await ask("query", { text, label, selection: entities });
    selection.set([]);
    notify(`Destroyed ${counted(changed)}.`);
  } catch (error) {
    if (!(error instanceof Refusal && error.status in WAYS_OUT)) return notify(error);
    const { title, ways } = WAYS_OUT[error.status];
    const untried = Object.entries(ways).filter(([words]) => !said.includes(words));
    const chosen = await offer(title, error.message, untried);
    if (chosen) await destroy(entities, [...said, chosen]);
  }
}
