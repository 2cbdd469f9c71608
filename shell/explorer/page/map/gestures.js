// What the pointer and the keys do on the map.

/** @import { Camera } from "./camera.js" */
/** @typedef {{ x: number, y: number, width: number, height: number }} Box */

const DRAG_PIXELS = 4;
const KEY_PIXELS = 60;
export const ZOOM_STEP = 1.5;

export class Gestures {
  /** @type {{ x: number, y: number } | null} */ hover = null;
  /** @type {Box | null} */ box = null;
  /** @type {{ x: number, y: number, isDrag: boolean, isBox: boolean } | null} */ #press = null;

  /**
   * @param {HTMLElement} element
   * @param {Camera} camera
   * @param {object} actions
   * @param {() => void} actions.moved the camera has
   * @param {() => void} actions.pointed the hover or the box has changed
   * @param {(event: MouseEvent) => void} actions.clicked
   * @param {(box: Box, event: MouseEvent) => void} actions.boxed
   */
  constructor(element, camera, actions) {
    this.camera = camera;
    this.actions = actions;
    element.onpointerdown = (event) => {
      if (event.button > 1) return;
      this.#press = { x: event.offsetX, y: event.offsetY, isDrag: false, isBox: event.shiftKey };
      element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = (event) => this.#move(event);
    element.onpointerup = (event) => this.#release(event);
    element.onpointerleave = element.onpointercancel = () => {
      this.hover = this.box = this.#press = null;
      actions.pointed();
    };
    element.onkeydown = (event) => this.#key(event);
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  /** @param {PointerEvent} event */
  #move({ offsetX: x, offsetY: y }) {
    const press = this.#press;
    if (press) press.isDrag ||= Math.hypot(x - press.x, y - press.y) > DRAG_PIXELS;
    this.hover = press?.isDrag ? null : { x, y };
    if (press?.isDrag && !press.isBox) {
      this.camera.pan(x - press.x, y - press.y);
      Object.assign(press, { x, y });
      return this.actions.moved();
    }
    if (press?.isDrag) {
      const [width, height] = [Math.abs(x - press.x), Math.abs(y - press.y)];
      this.box = { x: Math.min(x, press.x), y: Math.min(y, press.y), width, height };
    }
    this.actions.pointed();
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (this.box) this.actions.boxed(this.box, event);
    else if (this.#press?.isDrag === false) this.actions.clicked(event);
    this.box = this.#press = null;
    this.actions.pointed();
  }

  /** A pinch comes as a wheel with Ctrl, in smaller steps. @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    this.camera.zoom(2 ** (-pixels / 300), event.offsetX, event.offsetY);
    this.actions.moved();
  }

  /** @param {KeyboardEvent} event */
  #key(event) {
    const { camera } = this;
    /** @type {Record<string, () => void>} */
    const keys = {
      ArrowLeft: () => camera.pan(KEY_PIXELS, 0),
      ArrowRight: () => camera.pan(-KEY_PIXELS, 0),
      ArrowUp: () => camera.pan(0, KEY_PIXELS),
      ArrowDown: () => camera.pan(0, -KEY_PIXELS),
      "+": () => camera.zoom(ZOOM_STEP),
      "=": () => camera.zoom(ZOOM_STEP),
      "-": () => camera.zoom(1 / ZOOM_STEP),
    };
    if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
    event.preventDefault();
    keys[event.key]();
    this.actions.moved();
  }
}
