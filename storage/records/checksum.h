/* How a record lies in a database file. Its key is 16 bytes, `space` then `index`, both big-endian.
 * Its value is a checksum of key and payload, and then the payload. */
#ifndef SDB_CHECKSUM_H
#define SDB_CHECKSUM_H

#include "storage/records/record.h"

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

uint64_t sdb_checksum_of(sdb_key key, uint64_t payload_hash);
uint64_t sdb_record_checksum(sdb_key key, sdb_bytes payload);

/* Checks the checksum of a value whose size is valid. */
scn_status sdb_value_verify(sdb_key key, sdb_bytes value, scn_error *error);

#endif
