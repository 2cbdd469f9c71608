// Keeps the selection, the query and what is mapped in the address, so Back and reload work.
import { IdSet } from "./id_set.js";
import { mapped, MOST_SELECTED, query, SCENE, selection } from "./state.js";

function fragment() {
  const { text, sql, live } = query.value;
  const parts = [
    selection.value.length && `select=${IdSet.of(selection.value)}`,
    mapped.value !== SCENE && `map=${mapped.value}`,
    text && `${sql ? "sql" : "query"}=${encodeURIComponent(text.toWellFormed())}`,
    text && live && "live",
  ];
  return `#${parts.filter(Boolean).join("&")}`;
}

/** Back does not retrace each step of the arrow keys. @param {string} [cause] */
function write(cause) {
  if (cause === "address" || fragment() === (location.hash || "#")) return;
  if (cause === "keys") history.replaceState(null, "", fragment());
  else history.pushState(null, "", fragment());
}

function read() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const under = Number(parts.get("map")) || SCENE;
  const asked = {
    text: parts.get("sql") ?? parts.get("query") ?? "",
    sql: parts.has("sql"),
    live: parts.has("live"),
  };
  selection.set(IdSet.parse(parts.get("select") ?? "").slice(0, MOST_SELECTED), "address");
  if (under !== mapped.value) mapped.set(under, "address");
  if (JSON.stringify(asked) !== JSON.stringify(query.value)) query.set(asked, "address");
}

export function startAddress() {
  read();
  addEventListener("popstate", read);
  for (const cell of [selection, mapped, query]) cell.watch(write);
}
