/* How keys, checksums and the format record look on disk. */
#ifndef SDB_RECORD_H
#define SDB_RECORD_H

#include "storage/lmdb/file.h"

#include <string.h>

enum { SDB_KEY_SIZE = 16, SDB_CHECKSUM_SIZE = 8 };

typedef struct sdb_stored_key {
    uint64_t big_endian[2];
} sdb_stored_key;

static inline sdb_stored_key sdb_key_encode(sdb_key key) {
    return (sdb_stored_key){{sdb_swap_bytes(key.space), sdb_swap_bytes(key.index)}};
}

static inline sdb_key sdb_key_decode(const void *bytes) {
    sdb_stored_key stored;
    memcpy(&stored, bytes, sizeof stored);
    return (sdb_key){sdb_swap_bytes(stored.big_endian[0]), sdb_swap_bytes(stored.big_endian[1])};
}

static inline bool sdb_value_size_is_valid(size_t size) {
    return size > SDB_CHECKSUM_SIZE && size % 8 == 0;
}

static inline sdb_bytes sdb_value_payload(const void *value, size_t size) {
    return (sdb_bytes){(const char *)value + SDB_CHECKSUM_SIZE, size - SDB_CHECKSUM_SIZE};
}

uint64_t sdb_record_checksum(sdb_key key, sdb_bytes payload);

/* Gives SCN_DAMAGED: "record KEY" and then `fault`. */
scn_status sdb_record_damaged(sdb_key key, const char *fault, scn_error *error);

/* The first record of every file. */
sdb_record sdb_format_record(void);

/* Refuses a file whose first record, with a sound checksum, is not that one. */
scn_status sdb_format_verify(sdb_record first, const char *path, scn_error *error);

#endif
