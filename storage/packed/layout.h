/* The bytes of a packed save, as docs/format.md gives them: a header, then blocks of records. Each
 * block stands alone, so that damage to one costs no other. */
#ifndef SDB_PACKED_LAYOUT_H
#define SDB_PACKED_LAYOUT_H

#include "storage/packed/seal.h"
#include "storage/records/record.h"
#include "storage/support/hash.h"

#define SDB_PACKED_MAGIC "\x89SCNPAK\n"
enum { SDB_PACKED_MAGIC_SIZE = 8, SDB_PACKED_VERSION = 1 };

/* The first is the header's only flag. Blocks repeat it. */
enum { SDB_PACKED_SEALED = 1, SDB_PACKED_LAST = 2 };

typedef struct sdb_packed_header {
    char magic[SDB_PACKED_MAGIC_SIZE];
    uint32_t version;
    uint32_t flags;
    sdb_save_id save;
    uint64_t unpacked_size;               /* of all blocks */
    uint8_t key_check[SDB_SEAL_TAG_SIZE]; /* seals nothing, and covers the members above */
    uint64_t hash;                        /* of the members above */
} sdb_packed_header;

/* Block 1 is the summary, which is all that a peek reads. The others follow in key order. */
enum { SDB_SUMMARY_BLOCK = 1 };

typedef struct sdb_block_header {
    sdb_save_id save;
    uint32_t number;
    uint32_t flags;
    uint64_t unpacked_size;
    uint64_t body_size; /* a seal covers the members up to here */
    uint64_t body_hash;
    uint64_t hash; /* of the members above */
} sdb_block_header;

/* Unpacked, a block is records: each is this, and then its payload. */
typedef struct sdb_packed_record {
    sdb_key key;
    uint64_t size;
} sdb_packed_record;

static inline sdb_bytes sdb_packed_header_sealed_part(const sdb_packed_header *header) {
    return (sdb_bytes){header, offsetof(sdb_packed_header, key_check)};
}

static inline uint64_t sdb_packed_header_hash(const sdb_packed_header *header) {
    return sdb_hash(header, offsetof(sdb_packed_header, hash));
}

static inline sdb_bytes sdb_block_header_sealed_part(const sdb_block_header *header) {
    return (sdb_bytes){header, offsetof(sdb_block_header, body_hash)};
}

static inline uint64_t sdb_block_header_hash(const sdb_block_header *header) {
    return sdb_hash(header, offsetof(sdb_block_header, hash));
}

#endif
