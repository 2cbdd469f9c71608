// Follows the commits, and notices when the program has ended.
import { ask, Gone, Refusal } from "./api.js";
import { IdSet } from "./id_set.js";
import { notify } from "./notice.js";
import { pause, Refresher } from "./refresher.js";
import { ended, flashed, news, scene } from "./state.js";

const FLASH_MS = 1500;
const RETRY_MS = 1000;
const REST_MS = 15;

const ENDED = "The program has ended. This is the last that it showed.";
const REPLACED = "The program was started again. Open the new address that it printed.";

/** @type {number[][]} */
const flashes = [];

/** @param {import("./answers.js").Commit[]} commits */
async function flash(commits) {
  flashes.push(commits.flatMap((commit) => commit.changes.flatMap((c) => [c.first, c.count])));
  flashed.set(new IdSet(flashes.flat()));
  await pause(FLASH_MS);
  flashes.shift();
  flashed.set(new IdSet(flashes.flat()));
}

/** A browser opens only a few connections to a server, so hidden tabs must not hold them. */
async function untilVisible() {
  while (document.hidden)
    await new Promise((resolve) => addEventListener("visibilitychange", resolve, { once: true }));
}

const sceneRefresher = new Refresher(async (signal) => scene.set(await ask("scene", {}, signal)));

/** The first news is a reset, on which each part of the page loads. */
export async function followCommits() {
  news.watch(() => sceneRefresher.soon());
  /** @type {{ since?: number, token?: string }} */
  let place = {};
  while (ended.value !== REPLACED) {
    try {
      const answer = await ask("commits", place);
      if (ended.value) ended.set("");
      news.set(answer);
      if (place.since !== undefined) flash(answer.commits);
      place = { since: answer.revision, token: answer.commits[0]?.token };
      await pause(REST_MS);
    } catch (error) {
      if (error instanceof Gone) ended.set(error.isReplaced ? REPLACED : ENDED);
      else if (!(error instanceof Refusal && error.status === "SCN_CANCELLED")) notify(error);
      place = {};
      await pause(RETRY_MS);
    }
    await untilVisible();
  }
}
