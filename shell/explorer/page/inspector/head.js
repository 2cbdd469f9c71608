// The top of the inspector: what an entity is and where, its flags and its tags.
import { h } from "../core/dom.js";
import { change, destroy } from "../core/edit.js";
import { entityIcon } from "../core/icons.js";
import { identifier, plain, quoted } from "../core/literal.js";
import { notify } from "../core/notice.js";
import { canEdit, framed, mapped, scene, selection } from "../core/state.js";
import { button, entityLink, iconButton, shownValue, tagChip } from "../core/widgets.js";
import { classOf, coordinate } from "../core/words.js";
import { adder } from "./adder.js";
import { asString, flagControl, stringControl } from "./controls.js";
import { draftProblem, shown } from "./drafts.js";

/** @import { Entity } from "../core/answers.js" */
/** @import { Child } from "../core/dom.js" */

export function tagAdder() {
  const statement = (/** @type {string} */ tag) =>
    `add $selection #${quoted(tag.replace(/^#/, ""))}`;
  return adder("Add a tag", statement, scene.value?.tags.map((tag) => tag.name) ?? []);
}

/** @param {string[]} held */
export function componentAdder(held) {
  const choices = scene.value?.components.filter((name) => !held.includes(name)) ?? [];
  const statement = (/** @type {string} */ name) => `add $selection ${identifier(name)}`;
  return canEdit() && h("div.foot", {}, adder("Add a component", statement, choices));
}

export function selectionButtons() {
  return [
    iconButton("target", "Show on the map", () => framed.set(selection.value)),
    canEdit() && iconButton("trash", "Destroy", () => destroy(selection.value)),
  ];
}

/** @param {number} id */
async function addChild(id) {
  const created = (await change("Add a child", `create @${id}/New`))?.created;
  if (created) selection.set([created]);
}

/** @param {string} text */
function copy(text) {
  navigator.clipboard.writeText(text).then(() => notify(`Copied ${text}`), notify);
}

/** @param {Entity} entity @param {string} flag @param {boolean} isSet @param {string[]} verbs */
function flagBox({ id }, flag, isSet, [set, clear]) {
  const slot = shown({
    entity: id,
    path: `${flag}()`,
    literal: String(isSet),
    statement: (text) => `${text === "true" ? set : clear} @${id}`,
    label: `Set ${flag}`,
  });
  return [h("label", {}, flagControl(slot, flag), flag), draftProblem(slot)];
}

/** @param {Entity} entity */
function tags({ id, tags }) {
  return [...new Set(tags)].map((tag) => {
    const label = `Remove #${tag}`;
    const remove = () => change(label, `remove @${id} #=${quoted(tag)}`);
    return tagChip(tag, canEdit() && iconButton("close", label, remove));
  });
}

/** Such as "levels/cave.tscn:12". @param {Entity} entity */
function sourceOf({ values }) {
  const parts = values.find(({ name }) => name === "Source")?.parts;
  const [file, line] = [".file", ".line"].map((step) => parts?.find((p) => p.step === step)?.text);
  return file && `${plain(file)}${Number(line) ? `:${line}` : ""}`;
}

/** @param {string} name @param {Child} content */
function fact(name, content) {
  return h("div.field", {}, h("span.key", {}, name), h("div.editor.fact", {}, content));
}

/** @param {Entity} entity */
export function head(entity) {
  const { id, names } = entity;
  const name = shown(
    asString({
      entity: id,
      path: "name()",
      literal: entity.name_text,
      statement: (literal) => `rename @${id} to ${literal}`,
      label: "Rename",
    }),
  );
  const path = entity.ancestors.links.toReversed().flatMap((a) => [entityLink(a.id, names), " / "]);
  const source = sourceOf(entity);
  return h(
    "div.head",
    {},
    h("nav.path", { "aria-label": "Ancestors" }, entity.shelved ? "~/ " : "/ ", path),
    h(
      "div.title",
      {},
      entityIcon(entity),
      stringControl(name, { id: "entity-name", "aria-label": "Name", placeholder: "unnamed" }),
      canEdit() && iconButton("plus", "Add a child", () => addChild(id)),
      entity.children > 0 && iconButton("frame", "Map only this", () => mapped.set(id)),
      selectionButtons(),
    ),
    draftProblem(name),
    h(
      "div.flags",
      {},
      button(`@${id}`, () => copy(entity.locator), { title: "Copy its path", is: { id: true } }),
      h("span.remark", { title: classOf(entity) }, classOf(entity)),
      flagBox(entity, "enabled", entity.enabled, ["enable", "disable"]),
      flagBox(entity, "static", entity.static, ["static", "dynamic"]),
    ),
    h("div.tags", {}, tags(entity), tagAdder()),
    fact("world", h("span.value.number", {}, entity.world.map(coordinate).join(", "))),
    entity.key !== "null" && fact("key", shownValue(entity.key)),
    source &&
      fact(
        "source",
        button(source, () => copy(source), { title: source, is: { id: true } }),
      ),
  );
}
