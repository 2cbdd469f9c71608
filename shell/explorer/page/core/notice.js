// A message at the foot of the page. That of a failure stays until it is dismissed.
import { byId, h, render } from "./dom.js";
import { sentence } from "./words.js";
import { iconButton } from "./widgets.js";

const SHOWN_MS = 3000;
let timer = 0;

function dismiss() {
  render(byId("notice"), []);
}

/** @param {unknown} what a string, or an error */
export function notify(what) {
  const failed = what instanceof Error;
  clearTimeout(timer);
  if (!failed) timer = window.setTimeout(dismiss, SHOWN_MS);
  render(byId("notice"), [
    h(
      "div.notice",
      { is: { failed } },
      h("span", {}, failed ? sentence(what.message) : String(what)),
      iconButton("close", "Dismiss", dismiss),
    ),
  ]);
}
