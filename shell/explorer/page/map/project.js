// The scenes of a project all lie round one origin, so the map shows one at a time: the largest at
// first, and then the one that the selection is in.
import { ask } from "../core/api.js";
import { Refresher } from "../core/refresher.js";
import { inspected, mapped, SCENE, scene } from "../core/state.js";

const IS_SCENE = 'Asset.kind in ["scene", "prefab", "model"] and not shelved() and has(./*)';

/** The entity that was last asked about, and the file that the map last followed. */
const last = { entity: -1, file: 0 };

const refresher = new Refresher(async (signal) => {
  const entity = inspected.value;
  const selection = entity ? [entity.id, ...entity.ancestors.links.map(({ id }) => id)] : [];
  const among = entity ? "$selection" : "";
  const text = `find ${among}[${IS_SCENE}] select id() order by count(.//*) desc limit 1`;
  const file = Number((await ask("query", { text, selection }, signal)).rows?.[0]?.[0]);
  const isChosen = !last.file && mapped.value !== SCENE;
  if (!file || file === last.file) return;
  last.file = file;
  if (!isChosen) mapped.set(file, "keys");
});

function follow() {
  const entity = inspected.value?.id ?? 0;
  const isNew = entity ? entity !== last.entity : last.entity < 0;
  if (!isNew || !scene.value?.components.includes("ImportState")) return;
  last.entity = entity;
  refresher.now();
}

export function followProject() {
  scene.watch(follow);
  inspected.watch(follow);
}
