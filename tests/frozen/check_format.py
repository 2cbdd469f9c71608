"""docs/format.md is enough: a reader made from it finds v1.jsonl in v1.scndb, can work out each
index and counter as a writer would have to, and leaves no record unexplained."""

import json
import unittest
from collections import defaultdict
from pathlib import Path

from reader import ALIVE, BUILT_IN, GROUP_OWNERS, SHELF, SHELVED, TAG_SETS, TYPE_SETS, Scene
from structures import Bytes, File, hash_of

FOLDER = Path(__file__).parent


def pair_sets(triples):
    sets = defaultdict(set)
    for owner, key, value in triples:
        sets[owner].add((key, value))
    return {owner: sorted(pairs) for owner, pairs in sets.items()}


def name_hash(name):
    return hash_of(name.encode())


def narrow_children(parent, blob):
    data = Bytes(blob)
    child, children = parent, []
    for low_byte in data.take(data.take(1)[0]):
        half, negative = divmod(data.varint(), 2)
        child += -half - 1 if negative else half
        children.append((child, low_byte))
    assert not data
    return children


def lookups(scene):
    for entity, key in scene.keys.items():
        yield (2, name_hash(key), entity) if isinstance(key, str) else (1, key % 2**64, entity)
    for tag, name in scene.tags.items():
        yield 3, name_hash(name), tag
    for number in scene.types.keys() - BUILT_IN.keys():
        for name in scene.types[number].names:
            yield 4, hash_of(name.encode().lower()) | 1, number
    for slot, blob in scene.meta_blobs.items():
        yield 5, name_hash(Bytes(blob).text()), slot


def expected_indexes(scene, wide):
    members = [(number, entity) for number, ids in scene.sets.items() for entity in ids]
    in_wide = [(parent, child) for parent in wide for child in scene.children.get(parent, [])]
    tags = scene.tags.items()
    return {
        1: ((number, entity // 4096, 0) for number, entity in members),
        2: ((entity // 256, number, 0) for number, entity in members),
        11: ((parent, scene.links[child][1], child) for parent, child in in_wide),
        12: ((p, name_hash(scene.names[c]), c) for p, c in in_wide if c in scene.names),
        14: lookups(scene),
        16: ((m, owner, order) for owner, pairs in scene.groups.items() for order, m in pairs),
        18: ((tag, sub, 0) for tag, a in tags for sub, b in tags if b.startswith(a + ".")),
    }


class FrozenSave(unittest.TestCase):
    def setUp(self):
        self.file = File(str(FOLDER / "v1.scndb"))
        self.scene = Scene(self.file)

    def test_it_holds_the_dump(self):
        expected = (FOLDER / "v1.jsonl").read_bytes().splitlines()
        found = list(self.scene.dump())
        for line, wanted in zip(found, expected):
            self.assertEqual(json.dumps(line), json.dumps(json.loads(wanted)))
        self.assertEqual(len(found), len(expected))

    def test_the_indexes_follow_from_the_rest(self):
        scene, lists = self.scene, self.file.blobs(10)
        wide = {parent for parent, blob in lists.items() if blob == b"\0"}
        self.assertEqual(len(wide), 1)
        self.assertEqual(lists.keys(), scene.children.keys())
        for parent in lists.keys() - wide:
            expected = [
                (child, name_hash(scene.names[child]) & 0xFF if child in scene.names else 0)
                for child in scene.children[parent]
            ]
            self.assertEqual(narrow_children(parent, lists[parent]), expected)
        for column, triples in expected_indexes(scene, wide).items():
            with self.subTest(column=column):
                self.assertEqual(self.file.pairs(column), pair_sets(triples))
        self.assertEqual(self.file.records.keys(), set())

    def test_the_sets_and_counters_follow_too(self):
        scene, head = self.scene, self.scene.head
        self.assertEqual(scene.members(ALIVE), scene.links.keys())
        self.assertEqual(scene.members(SHELVED), set(scene.below(SHELF)))
        self.assertEqual(scene.members(GROUP_OWNERS), scene.groups.keys())
        known = {1, 2, 3, 4, 5} | {TAG_SETS + tag for tag in scene.tags}
        self.assertLessEqual(scene.sets.keys(), known | {TYPE_SETS + n for n in scene.types})
        newest = scene.log[max(scene.log)]
        self.assertEqual(head[:3], (max(scene.log), newest.token, newest.time_ms))
        self.assertEqual(head[3:5], (min(scene.log), sum(c.size for c in scene.log.values())))
        self.assertEqual(head[8:10], (len(scene.tags), len(scene.types) - len(BUILT_IN)))
        self.assertEqual(head[12], len(scene.links))
        self.assertEqual(head[14:], (sum(map(len, scene.meta_blobs.values())), 0, 0))

    def test_the_log_leads_to_the_scene(self):
        log, created, destroyed = self.scene.log, (1, 0), (2, 0)
        self.assertEqual([revision for revision in log if log[revision].reset], [3])
        alive = {1}
        for revision in range(4, max(log) + 1):
            self.assertEqual(log[revision].previous_token, log[revision - 1].token)
            alive |= set(log[revision].topics.get(created, []))
            alive -= set(log[revision].topics.get(destroyed, []))
        self.assertEqual(alive, self.scene.members(ALIVE))
        self.assertEqual((log[8].origin, log[8].label), ("game", "autosave"))
        self.assertEqual(log[7].topics[14, 0], [0])
        self.assertEqual({kind for c in log.values() for kind, _ in c.topics}, set(range(1, 15)))

    def test_it_has_the_rarer_shapes(self):
        self.file.pairs(11)
        shapes = {"patch", "large blob", "pair tree of height 0", "pair tree of height 1"}
        self.assertLessEqual(shapes | {"run of 1", "run of 506", "run of 512"}, self.file.met)


if __name__ == "__main__":
    unittest.main()
