// The language's literals. Numbers stay text, so those of 64 bits stay exact.

/** @param {string} text */
export function quoted(text) {
  return JSON.stringify(text);
}

/** The name of a component, as a statement takes it. @param {string} name */
export function identifier(name) {
  return `\`${name.replaceAll("`", "``")}\``;
}

/** A string without its quotes, and anything else as it is. @param {string} literal
 * @returns {string} */
export function plain(literal) {
  return literal.startsWith('"') ? JSON.parse(literal) : literal;
}

/** The id that a literal refers to, or 0. @param {string} [literal] */
export function entityOf(literal = "") {
  return /^@\d+$/.test(literal) ? Number(literal.slice(1)) : 0;
}

/** @param {string} literal */
export function isNumber(literal) {
  return /^-?(\d|inf$)/.test(literal);
}

/** Null comes first, then numbers and entities, then text. @param {string} literal */
export function sortKey(literal) {
  if (literal === "null") return { rank: 0, value: 0 };
  if (/^[@-]?\d+$/.test(literal)) return { rank: 1, value: BigInt(literal.replace("@", "")) };
  if (isNumber(literal)) return { rank: 1, value: Number(literal.replace("inf", "Infinity")) };
  return { rank: 2, value: plain(literal) };
}

const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {ReturnType<typeof sortKey>} a @param {ReturnType<typeof sortKey>} b */
export function compareKeys(a, b) {
  if (a.rank !== b.rank) return a.rank - b.rank;
  if (typeof a.value === "string" || typeof b.value === "string")
    return collator.compare(String(a.value), String(b.value));
  return Number(a.value > b.value) - Number(a.value < b.value);
}

/** The server counts places in bytes of UTF-8. @param {string} text @param {number} bytes */
export function indexAtByte(text, bytes) {
  return new TextDecoder().decode(new TextEncoder().encode(text).subarray(0, bytes)).length;
}
