// A table as CSV, by the shell's rules: null is empty, and no text can pass for a formula.
import { entityOf, plain } from "../core/literal.js";

/** @param {string} text @param {boolean} isString */
function cell(text, isString) {
  const safe = isString && /^[ \n]*[=+\-@\t\r]/.test(text) ? `'${text}` : text;
  return /^$|[,;"\r\n\t]/.test(text) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** @param {string} literal */
function valueCell(literal) {
  if (literal === "null") return "";
  return entityOf(literal) ? literal.slice(1) : cell(plain(literal), literal.startsWith('"'));
}

/** @param {string[]} columns @param {string[][]} rows */
export function downloadCsv(columns, rows) {
  const lines = [columns.map((name) => cell(name, true)), ...rows.map((row) => row.map(valueCell))];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines.map((cells) => `${cells.join()}\n`)));
  link.download = "query.csv";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
