import { h } from "../core/dom.js";
import { change } from "../core/edit.js";
import { canEdit, selection } from "../core/state.js";
import { suggestions } from "../core/widgets.js";

/** A field that adds what is typed in it, on Enter.
 * @param {string} label @param {(text: string) => string} statement @param {string[]} choices */
export function adder(label, statement, choices) {
  if (!canEdit()) return null;
  const list = choices.length ? label.replaceAll(" ", "-") : undefined;
  const add = async (/** @type {HTMLInputElement} */ input) => {
    const text = input.value.trim();
    const more = { selection: selection.value };
    if (text && (await change(`${label}: ${text}`, statement(text), more))) input.value = "";
  };
  return h(
    "span.adder",
    { key: label },
    h("input", {
      list,
      placeholder: `+ ${label}`,
      "aria-label": label,
      spellcheck: "false",
      autocomplete: "off",
      onkeydown: (/** @type {any} */ event) => void (event.key === "Enter" && add(event.target)),
      // Picking a suggestion is the only input that is not typing.
      oninput: (/** @type {any} */ event) =>
        void (/^(undefined|insertReplacementText)$/.test(event.inputType) && add(event.target)),
    }),
    list && suggestions(list, choices),
  );
}
