// Numbers, names and times as the page writes them.

/** @param {number} count @param {string} [one] @param {string} [many] */
export function counted(count, one = "entity", many = one === "entity" ? "entities" : `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

/** @param {number} id @param {string | null} [name] */
export function nameOf(id, name) {
  return name || `@${id}`;
}

/** Leaves alone a message that starts with a name. @param {string} message */
export function sentence(message) {
  return message.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase());
}

/** The date is left out if it is today's. @param {number | string} time */
export function moment(time) {
  const date = new Date(time);
  const clock = date.toLocaleTimeString([], { hour12: false });
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? clock : `${date.toLocaleDateString()} ${clock}`;
}

/** @param {number | string} number a string if it is not finite */
export function coordinate(number) {
  return typeof number === "string" ? number : String(+number.toFixed(3));
}

/** Its class or its components, less those that nearly all have.
 * @param {import("./answers.js").Row} row */
export function classOf(row) {
  return (row.class ?? "").replace(/(^| )(Post)?Transform(?= |$)/g, "").trim();
}
