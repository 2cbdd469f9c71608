// Describing elements, and bringing the page in line with a description. Elements that stay are
// kept, so focus, scrolling and a pressed button outlast any number of commits. Strings only ever
// become text.

/** @typedef {{ tag: string, properties: Record<string, any>, children: Child[] }} Description */
/** @typedef {Description | string | false | null | undefined} Single */
/** @typedef {Single | Single[] | (Single | Single[])[]} Child */

const SVG = "http://www.w3.org/2000/svg";

/** @type {WeakMap<Node, { key: string, properties: Record<string, any> }>} */
const rendered = new WeakMap();

/**
 * @param {string} tag such as "div.row.wide"
 * @param {Record<string, any>} properties attributes and handlers; `key` tells siblings apart,
 *   and `is` has the classes that come and go
 * @param {Child[]} children
 * @returns {Description}
 */
export function h(tag, properties = {}, ...children) {
  return { tag, properties, children };
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {any} element @param {string} name @param {any} value */
function setProperty(element, name, value) {
  if (name.startsWith("on")) element[name] = value ?? null;
  else if (value === undefined || (value === false && !name.startsWith("aria-")))
    element.removeAttribute(name);
  else element.setAttribute(name, value);
}

/** @param {any} element @param {Description} description @param {Record<string, any>} before */
function update(element, { tag, properties, children }, before) {
  const { is = {}, style = {}, value, checked } = properties;
  const classes = [...tag.split(".").slice(1), ...Object.keys(is).filter((name) => is[name])];
  if ((element.getAttribute("class") ?? "") !== classes.join(" "))
    element.setAttribute("class", classes.join(" "));
  for (const name of Object.keys({ ...before.style, ...style }))
    if (style[name] !== before.style?.[name]) element.style.setProperty(name, style[name] ?? "");
  for (const name of Object.keys({ ...before, ...properties }))
    if (properties[name] !== before[name] && !/^(key|is|style|value|checked)$/.test(name))
      setProperty(element, name, properties[name]);
  render(element, children);
  if (value !== undefined && element.value !== value) element.value = value;
  if (checked !== undefined) element.checked = checked;
}

/** @param {Description | string} child */
function create(child) {
  if (typeof child === "string") return document.createTextNode(child);
  const name = child.tag.split(".")[0];
  return /^(svg|path)$/.test(name)
    ? document.createElementNS(SVG, name)
    : document.createElement(name);
}

/** @param {Child[]} children */
function keyed(children) {
  /** @type {Map<string, Description | string>} */
  const wanted = new Map();
  /** @type {Map<string, number>} */
  const seen = new Map();
  for (const child of children.flat(2)) {
    if (!child) continue;
    const kind = typeof child === "string" ? "" : `${child.tag} ${child.properties.key}`;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    wanted.set(`${kind} ${seen.get(kind)}`, child);
  }
  return wanted;
}

/** Makes these the parent's children. @param {Element} parent @param {Child[]} children */
export function render(parent, children) {
  const wanted = keyed(children);
  /** @type {Map<string, ChildNode>} */
  const kept = new Map();
  for (const node of [...parent.childNodes]) {
    const key = rendered.get(node)?.key;
    if (key && wanted.has(key)) kept.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const node = kept.get(key) ?? create(child);
    if (typeof child !== "string") update(node, child, rendered.get(node)?.properties ?? {});
    else if (node.nodeValue !== child) node.nodeValue = child;
    rendered.set(node, { key, properties: typeof child === "string" ? {} : child.properties });
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}
