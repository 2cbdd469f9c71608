// The command, and each thing that the server refuses.
import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { eventually, makeFile } from "./fixture.js";
import { folder, serve, shell } from "./support.js";

const ROUTES =
  "commits compare complete entities entity history map meta query redo scene tree undo";

/** @param {import("node:test").TestContext} t @param {Parameters<typeof serve>[1]} [options] */
async function served(t, options, file = makeFile()) {
  const server = await serve(file, options);
  t.after(() => server.stop("SIGKILL"));
  const { port, pathname: root } = new URL(server.address);

  /** @param {string} path @param {string | Buffer} [body] @param {Record<string, string>} [headers] */
  async function send(path, body, headers) {
    const method = body === undefined ? "GET" : "POST";
    const [answer] = await once(
      request({ host: "127.0.0.1", port, path, method, headers }).end(body),
      "response",
    );
    return { status: answer.statusCode, headers: answer.headers, body: await text(answer) };
  }

  /** @param {string} route @param {Record<string, string>} [form] */
  async function api(route, form) {
    return JSON.parse(
      (await send(`${root}api/${route}`, String(new URLSearchParams(form)))).body.split("\n")[0],
    );
  }
  return { ...server, file, port, root, send, api };
}

test("opens the browser unless told not to, and stops on Ctrl-C", async (t) => {
  const programs = mkdtempSync(join(folder, "bin"));
  const opened = join(programs, "opened");
  writeFileSync(join(programs, "xdg-open"), `#!/bin/sh\necho "$1" >>"${opened}"\n`, {
    mode: 0o755,
  });
  const env = { PATH: programs + delimiter + process.env.PATH };
  const quiet = await served(t, { env });
  const usual = await served(t, { env, command: "explore" });
  await eventually(() => existsSync(opened) && readFileSync(opened, "utf8"), `${usual.address}\n`);
  assert.match(usual.address, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  assert.notEqual(usual.root, quiet.root);
  assert.equal(await usual.stop(), 0);
});

test("listens on loopback only, and explains a port or a file that it cannot have", async (t) => {
  const { port, file } = await served(t);
  const listening = new RegExp(`(\\w+):${(+port).toString(16).padStart(4, "0")} 0+:0000 0A`, "gi");
  const sockets = readFileSync("/proc/net/tcp", "utf8").matchAll(listening);
  assert.deepEqual(
    [...sockets].map(([, address]) => address),
    ["0100007F"],
  );
  await assert.rejects(
    serve(file, { command: `explore port ${port} no browser` }),
    /may be in use/,
  );
  await assert.rejects(serve(file, { command: "explore port 70000 no browser" }), /at most 65535/);
  await assert.rejects(serve(join(folder, "absent.scndb")), /absent\.scndb/);
});

test("refuses a missing or wrong token, a foreign Host and a foreign Origin", async (t) => {
  const { send, root, port, file } = await served(t);
  const wrong = `${root.slice(0, -2)}${root.at(-2) === "0" ? 1 : 0}/`;
  const attempts = ["", "main.js", ...ROUTES.split(" ").map((route) => `api/${route}`)];
  for (const path of attempts) {
    const body = path.startsWith("api") ? "text=destroy+/Player" : undefined;
    /** @type {(start: string, headers: Record<string, string>, why: RegExp) => Promise<void>} */
    const refuses = async (start, headers, why) => {
      const answer = await send(start + path, body, headers);
      assert.equal(answer.status, 403);
      assert.match(answer.body, why);
    };
    for (const start of ["/", "//", wrong, `${root.slice(0, 17)}/`])
      await refuses(start, {}, /token/);
    for (const Host of [
      `site.test:${port}`,
      `localhost.site.test:${port}`,
      "127.0.0.1:1",
      "127.0.0.1",
    ])
      await refuses(root, { Host }, /Host/);
    for (const Origin of [
      "http://site.test",
      "null",
      "http://127.0.0.1:1",
      `https://127.0.0.1:${port}`,
    ])
      await refuses(root, { Origin }, /Origin/);
  }
  assert.equal((await send(`${root}api/query?text=destroy+/Player`)).status, 404);
  assert.equal(shell(file, "count /Player"), "1");
  const own = { Host: `localhost:${port}`, Origin: `http://localhost:${port}` };
  const page = await send(root, undefined, own);
  assert.equal(page.status, 200);
  assert.match(page.headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
});

test("reaches no file", async (t) => {
  const { api, send, root, file } = await served(t);
  const [made, script, dump] = ["made.scndb", "script.txt", "dump.jsonl"].map((name) =>
    join(folder, name),
  );
  writeFileSync(script, "create /FromScript");
  shell(file, `export "${dump}"`);
  const commands = [
    ...["save", "export", "mirror", "map //* to", ".once"].map((words) => `${words} "${made}"`),
    ...["import", "restore", "diff", "merge"].map((word) => `${word} "${dump}"`),
    `.read ${script}`,
    `-- a comment\n.read ${script}`,
  ];
  for (const text of commands)
    assert.match((await api("query", { text })).error.message, /command of the shell/, text);
  for (const text of [`ATTACH '${made}' AS a`, `VACUUM INTO '${made}'`, "DELETE FROM entities"])
    assert.equal((await api("query", { text, sql: "1" })).error.status, "SCN_READ_ONLY", text);
  assert.ok((await api("query", { text: `count /*; save "${made}"` })).error);
  await api("map", { by: `name() to "${made}.svg"` });
  assert.ok(!existsSync(made) && !existsSync(`${made}.svg`));
  assert.equal((await send(`${root}../${root.slice(1)}${script}`)).status, 404);
  for (const body of [dump, readFileSync(dump)])
    assert.equal((await send(`${root}api/compare`, body)).status, 422);
  assert.equal(shell(file, "count //*"), "8");
});

test("enforces --readonly", async (t) => {
  const { api, file } = await served(t, { flags: ["--readonly"] });
  for (const text of ["destroy /Player", "component New", "meta a = 1"])
    assert.equal((await api("query", { text })).error.status, "SCN_READ_ONLY");
  assert.ok((await api("undo")).error);
  assert.ok((await api("query", { text: "begin" })).error);
  assert.equal(shell(file, "count /Player"), "1");
});

test("refuses a request that is too large, cut short or holds a NUL", async (t) => {
  const { api, send, root, port, file } = await served(t);
  for (const [route, mebibytes] of [
    ["query", 8],
    ["compare", 512],
  ]) {
    const answer = await send(`${root}api/${route}`, "", {
      "Content-Length": `${(+mebibytes << 20) + 1}`,
    });
    assert.equal(answer.status, 413);
    assert.match(answer.body, new RegExp(`at most ${mebibytes} MiB`));
  }
  const head = `POST ${root}api/query HTTP/1.1\r\nHost: 127.0.0.1:${port}\r\nContent-Length: 99\r\n\r\n`;
  assert.match(
    await text(connect(+port, "127.0.0.1").end(`${head}text=destroy+/Player`)),
    /cut short/,
  );
  assert.match((await api("query", { text: "destroy /Player\0[false]" })).error.message, /NUL/);
  assert.match((await api("entities", { ids: "1,".repeat(1001) })).error.message, /at most 1000/);
  assert.equal(shell(file, "count /Player"), "1");
});

test("answers nonsense in every parameter, and goes on", async (t) => {
  const { send, api, root, stop } = await served(t);
  const names =
    "id ids open reveal anchor first count under by text limit selection from check label";
  for (const route of ROUTES.split(" "))
    for (const value of [
      "",
      "0",
      "-1",
      "-2",
      "7",
      "99",
      "18446744073709551615",
      ",,",
      "%ff%",
      "x",
    ]) {
      const form = names.split(" ").map((name) => `${name}=${value}`);
      const { body } = await send(`${root}api/${route}`, form.join("&"));
      assert.equal(typeof JSON.parse(body.split("\n")[0]), "object");
    }
  assert.equal((await api("scene")).entities, 9);
  assert.equal(await stop(), 0);
});

test("holds no snapshot while it waits for commits", async (t) => {
  const { api, file, stop } = await served(t);
  const { revision } = await api("scene");
  for (const route of ["map", "tree", "entity"]) await api(route, { id: "6" });
  await api("query", { text: "SELECT * FROM entities", sql: "1", limit: "1" });
  await api("query", { text: "find //*", limit: "1" });
  const waiting = api("commits", { since: revision });
  await eventually(() => shell(file, ".mode json", "stats"), /"oldest_reader_process":null/);
  shell(file, "create /New");
  assert.equal((await waiting).commits[0].summary, "1 created");
  assert.equal(await stop(), 0);
});
