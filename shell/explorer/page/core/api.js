// The routes of docs/explorer.md.

/** @import { Routes } from "./answers.js" */
/** @typedef {Record<string, string | number | number[] | undefined>} Form */

/** The server has understood, and says no. */
export class Refusal extends Error {
  /** @param {{ status: string, message: string, offset: number, length: number }} error */
  constructor({ status, message, offset, length }) {
    super(message);
    this.status = status;
    this.offset = offset;
    this.length = length;
  }
}

/** This run's server does not answer. */
export class Gone extends Error {
  /** @param {boolean} isReplaced another run has the port */
  constructor(isReplaced) {
    super("The program has ended.");
    this.isReplaced = isReplaced;
  }
}

/** @param {Form} form */
function encode(form) {
  const body = new URLSearchParams();
  for (const [name, value] of Object.entries(form))
    if (value !== undefined) body.set(name, String(value));
  return body;
}

/**
 * @template {keyof Routes} Route
 * @param {Route} route
 * @param {Form | Blob} form
 * @param {AbortSignal} [signal]
 * @returns {Promise<Routes[Route] & { rest: ArrayBuffer }>} with the bytes after the JSON's line
 */
export async function ask(route, form = {}, signal) {
  let response, buffer;
  try {
    const body = form instanceof Blob ? form : encode(form);
    response = await fetch(`api/${route}`, { method: "POST", body, signal });
    buffer = await response.arrayBuffer();
  } catch {
    buffer = new ArrayBuffer(0);
  }
  signal?.throwIfAborted();
  const end = new Uint8Array(buffer).indexOf(10);
  if (response?.headers.get("Content-Type")?.startsWith("text/")) throw new Gone(true);
  if (end < 0) throw new Gone(false);
  const answer = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 0, end)));
  if (answer.error) throw new Refusal(answer.error);
  return { ...answer, rest: buffer.slice(end + 1) };
}
