// Starts the program and a browser for the tests and the benchmark.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const PROGRAM = resolve(process.env.SCENEDB ?? "build/scenedb");

/** For all that a run makes, the SQL mirrors included. */
export const folder = mkdtempSync(join(tmpdir(), "scenedb-browser-"));
const env = { ...process.env, XDG_CACHE_HOME: folder };
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

/** Runs statements in a process of their own, and gives the results as CSV without headings.
 * @param {string} file @param {string[]} statements */
export function shell(file, ...statements) {
  const options = { env, input: statements.join("\n"), stdio: /** @type {const} */ ("pipe") };
  return execFileSync(PROGRAM, ["--mode", "csv", file], options)
    .toString()
    .replace(/^.*\n/, "")
    .trimEnd();
}

/** @param {string[]} words @param {NodeJS.ProcessEnv} [more] for its environment */
export function start(words, more) {
  const child = spawn(PROGRAM, words, { env: { ...env, ...more } });
  const exited = once(child, "exit");
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  return {
    child,
    exited,
    errors: () => errors,
    lines: createInterface(child.stdout)[Symbol.asyncIterator](),
    /** Gives the exit status. @param {NodeJS.Signals} signal */
    stop: async (signal = "SIGINT") => (child.kill(signal), (await exited)[0]),
  };
}

/** @param {string} file
 * @param {{ flags?: string[], command?: string, env?: NodeJS.ProcessEnv }} options */
export async function serve(file, { flags = [], command = "explore no browser", env } = {}) {
  const server = start([...flags, file, command], env);
  for await (const line of { [Symbol.asyncIterator]: () => server.lines })
    if (line.startsWith("http")) return { ...server, address: line };
  await server.exited;
  throw new Error(server.errors());
}

export function launchBrowser() {
  const places = (process.env.PATH ?? "").split(delimiter).map((each) => join(each, "chromium"));
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? places.find(existsSync),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"],
  });
}
