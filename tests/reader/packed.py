"""The records of a packed save, written from docs/format.md and not from the library."""

from __future__ import annotations

import ctypes
import ctypes.util
import struct
from collections.abc import Iterator
from pathlib import Path

from structures import Bytes, File, hash_of

SEALED, LAST = 1, 2
TAG_SIZE = 16


def library(name: str) -> ctypes.CDLL:
    return ctypes.CDLL(ctypes.util.find_library(name))


def decompress(frame: bytes, size: int) -> bytes:
    out = ctypes.create_string_buffer(size)
    call = library("zstd").ZSTD_decompress
    call.restype = ctypes.c_size_t
    assert call(out, ctypes.c_size_t(size), frame, ctypes.c_size_t(len(frame))) == size
    return out.raw


def unseal(key: bytes, save_id: bytes, number: int, additional: bytes, body: bytes) -> bytes:
    out, size = ctypes.create_string_buffer(len(body) - TAG_SIZE), ctypes.c_ulonglong
    nonce = save_id + struct.pack("<Q", number)
    call = library("sodium").crypto_aead_xchacha20poly1305_ietf_decrypt
    arguments = (body, size(len(body)), additional, size(len(additional)), nonce, key)
    assert call(out, None, None, *arguments) == 0
    return out.raw


def take_hashed(data: Bytes, size: int) -> bytes:
    part = data.take(size)
    assert data.unpack("Q") == (hash_of(part),)
    return part


def blocks(data: Bytes, key: bytes | None) -> Iterator[bytes]:
    header = take_hashed(data, 56)
    magic, version, flags, save_id, left, key_check = struct.unpack("<8sII16sQ16s", header)
    assert (magic, version, flags) == (b"\x89SCNPAK\n", 1, SEALED if key else 0)
    if key:
        unseal(key, save_id, 0, header[:40], key_check)
    expected_number = 1
    while data:
        start = take_hashed(data, 48)
        of_save, number, block_flags, size, body_size, body_hash = struct.unpack("<16sIIQQQ", start)
        body = data.take(body_size)
        assert (of_save, number, body_hash) == (save_id, expected_number, hash_of(body))
        assert block_flags == flags | (0 if data else LAST)
        block = decompress(unseal(key, save_id, number, start[:40], body) if key else body, size)
        if number == 1 and not key:
            assert save_id + key_check == struct.pack("<Q24x", hash_of(block))
        yield block
        left, expected_number = left - size, number + 1
    assert left == 0


class PackedFile(File):
    def __init__(self, path: str, key: bytes | None = None):
        self.records, self.met, self.block_count = {}, set(), 0
        for block in map(Bytes, blocks(Bytes(Path(path).read_bytes()), key)):
            self.block_count, before = self.block_count + 1, (-1, -1)
            while block:
                place, index, size = block.unpack("QQQ")
                structure = self.records.setdefault(divmod(place, 2**56), {})
                assert (place, index) > before and index not in structure
                structure[index], before = block.take(size), (place, index)
