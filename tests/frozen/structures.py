"""Records and structures of a .scndb file, written from docs/format.md and not from the library."""

from __future__ import annotations

import ctypes
import ctypes.util
import struct
from collections.abc import Iterator

FORMAT, ROWS, BLOBS, LARGE_BLOB, BITMAP, PAIR_NODE = 0x00, 0x10, 0x20, 0x21, 0x30, 0x40
LOG, HEAD = 0xE0, 0xE1

_lmdb = ctypes.CDLL(ctypes.util.find_library("lmdb"))
_xxhash = ctypes.CDLL(ctypes.util.find_library("xxhash"))
_xxhash.XXH3_64bits.restype = ctypes.c_uint64
_xxhash.XXH3_64bits.argtypes = [ctypes.c_char_p, ctypes.c_size_t]


def hash_of(data: bytes) -> int:
    return _xxhash.XXH3_64bits(data, len(data))


class _Value(ctypes.Structure):
    _fields_ = (("size", ctypes.c_size_t), ("data", ctypes.c_void_p))


def _lmdb_items(path: str) -> Iterator[tuple[bytes, bytes]]:
    no_subdir, read_only, no_lock, cursor_next, not_found = 0x4000, 0x20000, 0x400000, 8, -30798
    env, txn, cursor = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    tree, key, value, ref = ctypes.c_uint(), _Value(), _Value(), ctypes.byref
    assert _lmdb.mdb_env_create(ref(env)) == 0
    assert _lmdb.mdb_env_open(env, path.encode(), no_subdir | read_only | no_lock, 0) == 0
    assert _lmdb.mdb_txn_begin(env, None, read_only, ref(txn)) == 0
    assert _lmdb.mdb_dbi_open(txn, None, 0, ref(tree)) == 0
    assert _lmdb.mdb_cursor_open(txn, tree, ref(cursor)) == 0
    while (status := _lmdb.mdb_cursor_get(cursor, ref(key), ref(value), cursor_next)) == 0:
        yield ctypes.string_at(key.data, key.size), ctypes.string_at(value.data, value.size)
    assert status == not_found
    _lmdb.mdb_cursor_close(cursor)
    _lmdb.mdb_txn_abort(txn)
    _lmdb.mdb_env_close(env)


class Bytes:
    """Takes things off the front of a byte string."""

    def __init__(self, data: bytes):
        self.data, self.at = data, 0

    def __bool__(self) -> bool:
        return self.at < len(self.data)

    def take(self, size: int) -> bytes:
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size : self.at]

    def unpack(self, codes: str) -> tuple:
        return struct.unpack("<" + codes, self.take(struct.calcsize("<" + codes)))

    def varint(self) -> int:
        number = shift = 0
        while True:
            byte = self.take(1)[0]
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return number

    def sized(self) -> bytes:
        return self.take(self.varint())

    def text(self) -> str:
        return self.take(self.data.index(0, self.at) + 1 - self.at)[:-1].decode()

    def end(self) -> None:
        """Only padding may be left."""
        assert self.data[self.at :] == bytes(-self.at % 8)


def _bits(data: bytes) -> list[int]:
    number = int.from_bytes(data, "little")
    return [bit for bit in range(8 * len(data)) if number >> bit & 1]


def run_length(width: int) -> int:
    lengths = ((pages * 4096 - 88) // width for pages in (4, 3, 2, 1))
    return max(1, next((length for length in lengths if length <= 512), 512))


class File:
    """Each record is taken once, so what is left in `records` has not been understood."""

    def __init__(self, path: str):
        self.records: dict[tuple[int, int], dict[int, bytes]] = {}
        self.met: set[str] = set()  # the rarer shapes that reading came across
        for key, value in _lmdb_items(path):
            place, index = struct.unpack(">QQ", key)
            checksum = hash_of(struct.pack("<QQQ", place, index, hash_of(value[8:])))
            assert value[:8] == struct.pack("<Q", checksum), f"checksum of {key.hex()}"
            assert len(value) > 8 and len(value) % 8 == 0
            self.records.setdefault(divmod(place, 2**56), {})[index] = value[8:]

    def take(self, table: int, structure: int = 0) -> dict[int, bytes]:
        return self.records.pop((table, structure), {})

    def _take_one(self, table: int, structure: int, index: int) -> bytes:
        payload = self.records[table, structure].pop(index)
        if not self.records[table, structure]:
            del self.records[table, structure]
        return payload

    def rows(self, column: int, width: int) -> dict[int, bytes]:
        rows = {}
        for index, payload in self.take(ROWS, column).items():
            run, is_patch = divmod(index, 2)
            data = Bytes(payload)
            for slot in _bits(data.take(64)):
                entity = run * run_length(width) + slot
                assert (entity in rows) == is_patch
                rows[entity] = data.take(width)
            data.end()
            self.met.add("patch" if is_patch else f"run of {run_length(width)}")
        return rows

    def blobs(self, column: int) -> dict[int, bytes]:
        blobs = {}
        for index, payload in self.take(BLOBS, column).items():
            for part, (mask, start, size) in enumerate(struct.iter_unpack("<8sII", payload[:256])):
                owners = [1024 * index + 64 * part + bit for bit in _bits(mask)]
                segment = Bytes(payload[256 + start :][:size])
                ends = segment.unpack(f"{len(owners)}H")
                segment.take(-segment.at % 8)
                heap = segment.at
                for owner, end in zip(owners, ends):
                    blobs[owner] = segment.take(heap + (end & 0x7FFF) - segment.at)
                    if end & 0x8000:
                        blobs[owner] = self._large_blob(column, owner)
                    assert (len(blobs[owner]) > 256) == bool(end & 0x8000)
                segment.end()
        return blobs

    def _large_blob(self, column: int, owner: int) -> bytes:
        self.met.add("large blob")
        data = Bytes(self._take_one(LARGE_BLOB, column, owner))
        value = data.take(*data.unpack("Q"))
        data.end()
        return value

    def pairs(self, column: int) -> dict[int, list[tuple[int, int]]]:
        sets = {}
        for owner, blob in self.blobs(column).items():
            if len(blob) == 24:
                root, count, height = struct.unpack("<QQQ", blob)
                self.met.add(f"pair tree of height {height}")
                sets[owner] = self._pair_node(root, count, height)
            else:
                sets[owner] = list(struct.iter_unpack("<QQ", blob))
            assert sets[owner] == sorted(set(sets[owner]))
        return sets

    def _pair_node(self, node: int, count: int, height: int) -> list[tuple[int, int]]:
        payload = self._take_one(PAIR_NODE, 0, node)
        assert len(payload) <= 4064
        if height == 0:
            pairs = list(struct.iter_unpack("<QQ", payload))
        else:
            pairs = []
            for key, value, child, below in struct.iter_unpack("<QQQQ", payload):
                more = self._pair_node(child, below, height - 1)
                assert not pairs or pairs[-1] < (key, value) <= more[0]
                pairs += more
        assert len(pairs) == count
        return pairs

    def bitmaps(self) -> dict[int, set[int]]:
        sets: dict[int, set[int]] = {}
        for number in [structure for table, structure in self.records if table == BITMAP]:
            for index, payload in self.take(BITMAP, number).items():
                data = Bytes(payload)
                for word in _bits(data.take(8)):
                    first = 4096 * index + 64 * word
                    sets.setdefault(number, set()).update(first + b for b in _bits(data.take(8)))
                data.end()
        return sets
