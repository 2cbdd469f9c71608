// Dragging rows to another parent.
import { move } from "../core/edit.js";
import { canEdit, selection } from "../core/state.js";
import { FIRST_ABSENT } from "./sources.js";

/** @type {number[]} */
let dragged = [];

/** @param {DragEvent} event @param {boolean} isOver */
function markTarget(event, isOver) {
  /** @type {Element} */ (event.currentTarget).toggleAttribute("data-drop", isOver);
}

/** @param {number} id @param {() => void} onDrop */
export function dragHandlers(id, onDrop) {
  return {
    draggable: id > 0 && canEdit(),
    ondragstart(/** @type {DragEvent} */ event) {
      dragged = selection.value.includes(id) ? selection.value : [id];
      event.dataTransfer?.setData("text/plain", `@${id}`);
    },
    ondragend() {
      dragged = [];
    },
    ondragover(/** @type {DragEvent} */ event) {
      if (!dragged.length || dragged.includes(id) || id <= FIRST_ABSENT) return;
      event.preventDefault();
      markTarget(event, true);
    },
    ondragleave: (/** @type {DragEvent} */ event) => markTarget(event, false),
    async ondrop(/** @type {DragEvent} */ event) {
      event.preventDefault();
      markTarget(event, false);
      if (await move(dragged, id)) onDrop();
    },
  };
}
